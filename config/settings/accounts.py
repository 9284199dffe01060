"""Sign-in, mail and webhooks. docs/accounts.md and docs/notifications.md explain the variables."""

from urllib.parse import urlsplit

from config.settings.base import INSTALLED_APPS, MIDDLEWARE
from config.settings.environment import env
from config.settings.runtime import PUBLIC_URL

INSTALLED_APPS += [
    "django.contrib.admin.apps.SimpleAdminConfig",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
]
MIDDLEWARE += ["allauth.account.middleware.AccountMiddleware"]

AUTHENTICATION_BACKENDS = ["django.contrib.auth.backends.ModelBackend", "guardian.backends.ObjectPermissionBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "/accounts/login/"
LOGIN_REDIRECT_URL = "/calibration"
LOGOUT_REDIRECT_URL = LOGIN_URL

ACCOUNT_ADAPTER = "organizations.views.adapters.AccountAdapter"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None

# An office shares one network address, so the limit that stops guessing is the one on each account.
ACCOUNT_RATE_LIMITS = {"login": "120/m/ip", "login_failed": "30/m/ip,5/5m/key", "reset_password": "20/m/ip,5/h/key"}
# An https address means a proxy, since Anchorgate speaks plain HTTP. Without one, X-Forwarded-For is anybody's word.
ALLAUTH_TRUSTED_PROXY_COUNT = env.int("ANCHORGATE_TRUSTED_PROXIES", default=int(PUBLIC_URL.startswith("https:")))
# Attempts are counted in the database, where every web process sees them. A full cache would forget some.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "organizations_attemptcount",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

MAIL_IS_SET_UP = bool(env.str("ANCHORGATE_EMAIL_URL", default=""))
vars().update(env.email_url_config(env.str("ANCHORGATE_EMAIL_URL", default="") or "dummymail://"))
DEFAULT_FROM_EMAIL = env.str("ANCHORGATE_EMAIL_FROM", default=f"anchorgate@{urlsplit(PUBLIC_URL).hostname}")
EMAIL_TIMEOUT = 20
