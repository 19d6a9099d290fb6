"""Real applications on loopback, each with a way to look into its database."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.browser.portal import PASSWORD
from tests.support.daemon import Daemon

REDMINE = Path("/usr/share/redmine")
needs_redmine = pytest.mark.skipif(not REDMINE.exists(), reason="Installing Redmine takes apt-get")


class SqliteApp(Daemon):
    def query(self, statement, *values):
        with closing(sqlite3.connect(self.folder / "site.sqlite3")) as database, database:
            return database.execute(statement, values).fetchall()


class DjangoAdmin(SqliteApp):
    """`ada` signs in at /admin/. Suppliers are at /admin/sites/supplier/, in the table `supplier`."""

    def command(self):
        script = Path(__file__).with_name("django_site.py")
        return ["env", "-u", "DJANGO_SETTINGS_MODULE", sys.executable, script, self.port, PASSWORD]


class Redmine(SqliteApp):
    """`admin` signs in at /login. There is one project, at /projects/books."""

    def command(self):
        home = self.folder / "redmine"
        own = shutil.ignore_patterns("instances", "Gemfile.lock", "database.yml", "secret_key.txt")
        shutil.copytree(REDMINE, home, ignore=own)
        database = f"production: {{adapter: sqlite3, database: {self.folder}/site.sqlite3}}\n"
        # Debian's build keeps each instance's settings, log and files in a folder of its own.
        for config in (home / "config", home / "instances/default/config"):
            config.mkdir(parents=True, exist_ok=True)
            (config / "database.yml").write_text(database)
        (home / "Gemfile.local").write_text('gem "webrick"\n')
        variables = [
            "RAILS_ENV=production",
            "REDMINE_LANG=en",
            "SECRET_KEY_BASE=for-a-test",
            f"DATABASE_URL=sqlite3:{self.folder}/site.sqlite3",
        ]
        rails = ["env", "-C", home, *variables, "bin/rails"]
        seed = (
            "Redmine::DefaultData::Loader.load('en');"
            f"User.find(1).update!(password: '{PASSWORD}', must_change_passwd: false);"
            "Project.create!(name: 'Books', identifier: 'books', is_public: false);"
            "Setting.login_required = '1'"
        )
        for arguments in (["db:migrate"], ["runner", seed]):
            done = subprocess.run([*rails, *arguments], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
        return [*rails, "server", "-u", "webrick", "-b", "127.0.0.1", "-p", self.port]
