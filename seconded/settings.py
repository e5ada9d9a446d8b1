"""Django's settings. What an operator can change comes from the environment; see docs/running.md."""

import atexit
import gc
import os
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url
import django_stubs_ext
from django.conf import global_settings

from inference.language_model import LanguageModel
from seconded import env, logs, redis_urls
from seconded.instance import Instance
from seconded.sign_in_settings import ALLAUTH_APPS, ALLAUTH_MIDDLEWARE, sign_in_settings

django_stubs_ext.monkeypatch()
# Every process passes here first. At Python's default, a fifth of its start would go to looking for garbage.
gc.set_threshold(20_000)
# And a command would spend a quarter of its time on its way out, freeing what the system is about to take back.
atexit.register(gc.freeze)

_package = Path(__file__).resolve().parent
_instance = Instance.from_environment()

SECONDED_PUBLIC_URL = _instance.public_url()
SECONDED_HOME = _instance.home
SECONDED_MODELS = _instance.models
SECONDED_EMBEDDER = os.environ.get("SECONDED_EMBEDDER", "").strip() or "default"
SECONDED_EMBEDDER_OPTIONS = {name: text for name, text in os.environ.items() if name.startswith("SECONDED_EMBEDDER_")}
SECONDED_RERANKER = os.environ.get("SECONDED_RERANKER", "").strip() or "default"
SECONDED_ENTAILMENT = env.switch(os.environ, "SECONDED_ENTAILMENT", default=True)
SECONDED_LANGUAGE_MODEL = LanguageModel.from_environment(os.environ)
SECONDED_PRIVATE_NETWORKS = env.private_networks(os.environ)
SECONDED_ADMINS_MAKE_WORKSPACES = env.switch(os.environ, "SECONDED_ADMINS_MAKE_WORKSPACES", default=True)
SECONDED_LIMIT_CAPS = env.limit_caps(os.environ)
SECONDED_METRICS_TOKEN = env.secret(os.environ, "SECONDED_METRICS_TOKEN", length=16)
SECONDED_PROXIES = env.number(os.environ, "SECONDED_PROXIES")
SECONDED_REDIS_URL = redis_urls.for_redis_py(_instance.redis_url)
SECONDED_REDIS_TIMEOUT = 0.5  # A hook waits a second and a half for its pack.
SECONDED_SENDS_EMAIL = False
SECONDED_WEB_THREADS = env.web_threads(os.environ)
# How long a request waits for its turn to write, and then for each lock, before it is answered “busy”.
SECONDED_TURN_SECONDS, SECONDED_LOCK_SECONDS = 10, 5
# How long a request works on an import's preview before it leaves that to a job.
SECONDED_PREVIEW_SECONDS = 4
globals().update(env.email_settings(os.environ))

_public = urlsplit(SECONDED_PUBLIC_URL)

# Security

SECRET_KEY = env.secret(os.environ, "SECONDED_SECRET_KEY", length=50) or _instance.secret_key()
_old_secret = env.secret(os.environ, "SECONDED_OLD_SECRET_KEY", length=50)
SECRET_KEY_FALLBACKS = [_old_secret] if _old_secret else []
ALLOWED_HOSTS = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    _public.hostname or "",
    *os.environ.get("SECONDED_ALLOWED_HOSTS", "").replace(",", " ").split(),
]
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
if _public.scheme == "https":
    # Seconded speaks no TLS itself, so there is a proxy.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_SSL_HOST = _public.netloc
    # Programs follow no redirects, and those on this machine have no need of the proxy.
    SECURE_REDIRECT_EXEMPT = [r"^api/v1/", r"^mcp/?$", r"^compat/"]
# Cookies ignore the port, and other Django sites on this host use the default names.
SESSION_COOKIE_NAME = "seconded_session"
CSRF_COOKIE_NAME = "seconded_csrf"
LANGUAGE_COOKIE_NAME = "seconded_language"
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 1024 * 1024
DATA_UPLOAD_MAX_NUMBER_FILES = 500
DATA_UPLOAD_MAX_NUMBER_FIELDS = 2000

AUTH_USER_MODEL = "governance.User"
SECONDED_OIDC: dict[str, str] | None = None
globals().update(sign_in_settings(os.environ, SECONDED_PUBLIC_URL))
ANONYMOUS_USER_NAME = None
AUTHENTICATION_BACKENDS = [
    "knowledge.backends.RightsBackend",
    "guardian.backends.ObjectPermissionBackend",  # guardian asks to be listed, even behind a subclass.
    "allauth.account.auth_backends.AuthenticationBackend",
]
# Browsers' preload list takes a whole domain, and for good. That is for its owner to ask, not for one application.
SILENCED_SYSTEM_CHECKS = ["security.W021"]

# Django

INSTALLED_APPS = [
    "seconded",
    "transfer.exports",
    "transfer.imports",
    "gateways",
    "accounts",
    "assistant",
    "reviews",
    "recall",
    "knowledge",
    "memory",
    "search",
    "governance",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    *ALLAUTH_APPS,
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "guardian",
    "pgtrigger",
    "rest_framework",
]
MIDDLEWARE = [
    "seconded.monitoring.middleware.log_and_measure",
    "seconded.monitoring.middleware.monitoring_first",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "seconded.middleware.guards.admit_request",
    "seconded.middleware.guards.strict_headers",
    "seconded.middleware.double_submit.answered_once",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "seconded.middleware.guards.bad_keys_throttled",
    "seconded.middleware.guards.bounded_uploads",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "seconded.middleware.guards.typed_text_kept",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    *ALLAUTH_MIDDLEWARE,
]
ROOT_URLCONF = "seconded.urls"
APPEND_SLASH = False
FORM_RENDERER = "governance.forms.base.ConsoleRenderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The wheel carries the templates inside the package; a checkout keeps them beside it.
        "DIRS": [_package / "templates" if (_package / "templates").is_dir() else _package.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.i18n", "governance.templatetags.console"],
            "context_processors": [
                "django.template.context_processors.i18n",
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

DATABASES = {"default": dj_database_url.parse(_instance.database_url, conn_health_checks=True)}
# As many as a worker has threads, and two to spare. `governance.admission` keeps a web process to fewer.
DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {"min_size": 1, "max_size": 26, "timeout": 5}
DATABASES["default"]["OPTIONS"]["prepare_threshold"] = 0  # It applies to `governance.db.prepared` alone.
# Throttles are counted here, so that every web process sees the same counts.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": SECONDED_REDIS_URL,
        "KEY_PREFIX": "seconded",
        "OPTIONS": {"socket_connect_timeout": 1, "socket_timeout": 1},
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [_package / "locale"]
TIME_ZONE = "UTC"

# Served straight from the installed packages, so that there is no build step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
STORAGES = {**global_settings.STORAGES, "snapshots": env.snapshot_storage(os.environ, _instance.home)}

LOGGING = logs.configuration(logs.Options.from_environment())

# REST

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["governance.api.authentication.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["governance.api.parsers.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "governance.api.pagination.Pagination",
    "DEFAULT_SCHEMA_CLASS": "governance.api.schema.Schema",
    "EXCEPTION_HANDLER": "governance.api.problems.handle",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Seconded",
    "DESCRIPTION": "Private memories, signed-off knowledge, and recall with receipts.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_AUTHENTICATION": [],
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    # Without the default hook, choices stay inline instead of becoming components with clashing names.
    "POSTPROCESSING_HOOKS": [],
}

# Celery

CELERY_BROKER_URL, CELERY_BROKER_USE_SSL = redis_urls.for_kombu(_instance.redis_url)
# A request that cannot reach Redis gives up at once, and the scheduler finds the work later.
CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 2}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_TASK_ACKS_LATE = True
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_QUEUES = {name: {"exchange": name, "routing_key": name} for name in env.QUEUES}
# A job's queue is in `governance.jobs.lanes`. These are for the tasks that are not jobs.
CELERY_TASK_DEFAULT_QUEUE, CELERY_TASK_ROUTES = "routine", {"search.tasks.*": {"queue": "models"}}
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_BEAT_SCHEDULE = {
    # As if long overdue, or a new scheduler would begin by waiting.
    task: {"task": task, "schedule": 30, "options": {"expires": 30}, "last_run_at": datetime(2000, 1, 1, tzinfo=UTC)}
    for task in [
        *("governance.tasks.tick", "governance.tasks.resume_jobs", "governance.tasks.read_unread_ledgers"),
        *("search.tasks.resume_embedding", "search.tasks.resume_entailment"),
    ]
}
