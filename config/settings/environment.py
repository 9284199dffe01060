from typing import Any

import environ

from config.errors import OperatorError


class Environment(environ.Env):
    def int(self, var: str, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().int(var, *args, **kwargs)
        except ValueError:
            raise OperatorError(f"{var} must be a whole number, not {self.ENVIRON[var]!r}.") from None


env = Environment()
