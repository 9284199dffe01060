pytest_plugins = ["tests.support.browser", "tests.support.cast", "tests.support.database", "tests.support.server"]
