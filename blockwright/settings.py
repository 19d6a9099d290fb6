"""Django's settings. Users change them only through environment variables."""

import os
import secrets
import warnings
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from cryptography.fernet import Fernet

from blockwright.home import data_folder, generated_key
from blockwright.storage_url import storage_from_url

HOME = data_folder()
# A wheel carries these folders inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DEBUG = False
SECRET_KEY = os.environ.get("BLOCKWRIGHT_SECRET_KEY") or generated_key(
    HOME / "secret.key", lambda: secrets.token_urlsafe(50)
)
# The first key encrypts; all of them decrypt.
ENCRYPTION_KEYS = os.environ.get("BLOCKWRIGHT_ENCRYPTION_KEY", "").split()
ENCRYPTION_KEY_FILE = None if ENCRYPTION_KEYS else HOME / "encryption.key"
if ENCRYPTION_KEY_FILE:
    generated_key(ENCRYPTION_KEY_FILE, lambda: Fernet.generate_key().decode())
CONCURRENCY = int(os.environ.get("BLOCKWRIGHT_CONCURRENCY") or 16)
REDIS_URL = os.environ.get("REDIS_URL", "")

_PUBLIC = urlsplit(os.environ.get("BLOCKWRIGHT_URL", ""))
ALLOWED_HOSTS = ["*"]  # Our links come from BLOCKWRIGHT_URL, never from a Host header.
CSRF_TRUSTED_ORIGINS = [f"{_PUBLIC.scheme}://{_PUBLIC.netloc}"] if _PUBLIC.netloc else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _PUBLIC.scheme == "https"
# Cookies ignore ports, and other Django sites may live on this host.
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "blockwright_session", "blockwright_csrf"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "ninja",
    "accounts",
    "builder",
    "runs",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "accounts.middleware.WorkspaceMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "accounts.middleware.SignInRequiredMiddleware",
    "accounts.middleware.PageMiddleware",
    "accounts.repeats.RepeatMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
ROOT_URLCONF = "blockwright.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["accounts.templatetags.ui", "django.templatetags.static"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "runs.views.navigation.inbox_count",
            ],
        },
    }
]

_DATABASE: Any = (
    dj_database_url.parse(os.environ["DATABASE_URL"])
    if os.environ.get("DATABASE_URL")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "blockwright.sqlite3"}
)
if _DATABASE["ENGINE"].endswith("sqlite3"):
    _DATABASE["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        "transaction_mode": "IMMEDIATE",
        "timeout": 10,
    }
else:
    _DATABASE["CONN_HEALTH_CHECKS"] = True
    _DATABASE.setdefault("OPTIONS", {})["pool"] = {"min_size": 1, "max_size": 20, "timeout": 10}
    _DATABASE["DISABLE_SERVER_SIDE_CURSORS"] = True  # A pooler may change connection under them.
    if "options" not in _DATABASE["OPTIONS"]:
        from blockwright.postgres import Connection

        _DATABASE["OPTIONS"]["pool"]["connection_class"] = Connection
DATABASES = {"default": _DATABASE}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

STORAGES = {
    "default": storage_from_url(os.environ.get("BLOCKWRIGHT_STORAGE_URL", ""), HOME / "files"),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # So that there is nothing to collect before the first start.
WHITENOISE_MAX_AGE = 60
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")
DATA_UPLOAD_MAX_MEMORY_SIZE = 20_000_000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000  # An approval's table has one for each cell.

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL, LOGIN_REDIRECT_URL, LOGOUT_REDIRECT_URL = "sign_in", "home", "sign_in"

# Single sign-on. Its provider comes from the installation's settings, at each sign-in.
_SOCIAL = "allauth.socialaccount"
INSTALLED_APPS += ["allauth", "allauth.account", _SOCIAL, f"{_SOCIAL}.providers.openid_connect"]
MIDDLEWARE += ["allauth.account.middleware.AccountMiddleware"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_LOGIN_METHODS, ACCOUNT_SIGNUP_FIELDS = {"email"}, ["email*"]
ACCOUNT_DEFAULT_HTTP_PROTOCOL = _PUBLIC.scheme or "http"
SOCIALACCOUNT_ADAPTER = "accounts.single_sign_on.InvitedOnly"
SOCIALACCOUNT_LOGIN_ON_GET = True  # The content policy keeps forms from leading elsewhere.

USE_I18N = False
TIME_ZONE = "UTC"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}},
}
