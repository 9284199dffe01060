"""The product's settings, cut off from the developer's own installation."""

import os

os.environ.pop("DATABASE_URL", None)
os.environ.pop("DATABASE_OWNER_URL", None)
os.environ.pop("ANCHORGATE_PUBLIC_URL", None)
os.environ["ANCHORGATE_SECRET_KEY"] = "only-for-tests-" * 4

from config.settings import *  # noqa: F403
from config.settings.runtime import DATABASES

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

# tests.support.database fills in the address. Without a pool, a test may race as many threads as it likes.
DATABASES["default"] |= {"HOST": "/no-database-was-asked-for", "OPTIONS": {}}
