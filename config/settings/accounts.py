"""Sign-in, mail and webhooks. docs/accounts.md and docs/notifications.md explain the variables."""

import os
from ipaddress import ip_network
from urllib.parse import urlsplit

from config.errors import OperatorError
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

# Only SMTP: Django's other backends would write links that open accounts into a log or a file.
_mail_url = env.str("ANCHORGATE_EMAIL_URL", default="")
if _mail_url and urlsplit(_mail_url).scheme not in ("smtp", "smtp+tls", "smtp+ssl"):
    raise OperatorError("ANCHORGATE_EMAIL_URL must start with smtp://, smtp+tls:// or smtp+ssl://.")
MAIL_IS_SET_UP = bool(_mail_url)
vars().update(env.email_url_config(_mail_url or "dummymail://"))
DEFAULT_FROM_EMAIL = env.str("ANCHORGATE_EMAIL_FROM", default=f"anchorgate@{urlsplit(PUBLIC_URL).hostname}")
EMAIL_TIMEOUT = 20

SOCIALACCOUNT_ADAPTER = "organizations.views.single_sign_on.SingleSignOnAdapter"
# A link and not a form: the content security policy would stop a form's redirect to the provider.
SOCIALACCOUNT_LOGIN_ON_GET = True
SOCIALACCOUNT_PROVIDERS = {}
if _issuer := env.str("ANCHORGATE_OIDC_ISSUER", default=""):
    if not env.str("ANCHORGATE_OIDC_CLIENT_ID", default=""):
        raise OperatorError("ANCHORGATE_OIDC_ISSUER needs ANCHORGATE_OIDC_CLIENT_ID too.")
    SOCIALACCOUNT_PROVIDERS["openid_connect"] = {
        "APP": {
            "provider_id": "sso",
            "name": env.str("ANCHORGATE_OIDC_NAME", default="single sign-on"),
            "client_id": env.str("ANCHORGATE_OIDC_CLIENT_ID"),
            # Not through `env`, which takes a value that starts with "$" for the name of another variable.
            "secret": os.environ.get("ANCHORGATE_OIDC_CLIENT_SECRET", ""),
            "settings": {
                "server_url": _issuer.rstrip("/"),
                "oauth_pkce_enabled": True,
                "verified_email": env.list("ANCHORGATE_OIDC_TRUSTED_DOMAINS", default=[]),
            },
        }
    }

try:
    WEBHOOK_ALLOWED_NETWORKS = [
        ip_network(network.strip(), strict=False)
        for network in env.list("ANCHORGATE_WEBHOOK_ALLOWED_NETWORKS", default=[])
    ]
except ValueError as error:
    raise OperatorError(f"ANCHORGATE_WEBHOOK_ALLOWED_NETWORKS lists networks such as 10.0.0.0/8: {error}.") from None
