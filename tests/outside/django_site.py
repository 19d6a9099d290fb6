"""A whole Django project: its admin, over suppliers. Usage: django_site.py PORT PASSWORD"""

import sys

import django
from django.conf import settings
from django.core.management import call_command

APPS = "admin auth contenttypes sessions messages staticfiles".split()
settings.configure(
    DEBUG=True,
    SITE_ID=1,
    SECRET_KEY="for a test",
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.sqlite3"}},
    INSTALLED_APPS=[*(f"django.contrib.{name}" for name in APPS), "django.contrib.sites"],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "django.contrib.messages.context_processors.messages",
                ]
            },
        }
    ],
)
django.setup()

from django.contrib import admin  # noqa: E402
from django.contrib.auth.models import User  # noqa: E402
from django.db import connection, models  # noqa: E402
from django.urls import path  # noqa: E402


class Supplier(models.Model):
    name = models.CharField(max_length=40)
    email = models.EmailField()
    country = models.CharField(
        max_length=2, choices={"FR": "France", "DE": "Germany", "NL": "Netherlands"}
    )
    credit_limit = models.DecimalField(max_digits=8, decimal_places=2)
    since = models.DateField()
    approved = models.BooleanField(default=False)

    class Meta:
        app_label, db_table = "sites", "supplier"

    def __str__(self):
        return self.name


admin.site.register(
    Supplier,
    list_display=("name", "email", "country", "credit_limit"),
    search_fields=("name",),
    list_per_page=20,
)
urlpatterns = [path("admin/", admin.site.urls)]

if __name__ == "__main__":
    call_command("migrate", verbosity=0)
    with connection.schema_editor() as editor:
        editor.create_model(Supplier)
    User.objects.create_superuser("ada", password=sys.argv[2])
    call_command("runserver", f"127.0.0.1:{sys.argv[1]}", use_reloader=False)
