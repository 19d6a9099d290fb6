import os
import re
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import grimp
import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
PACKAGES = ["blockwright", "runs", "builder", "accounts", "blocks"]
# Django, uvicorn or Python itself load these by name, or they run as programs.
LOADED_FOR_US = {
    "boto3",
    "packaging",
    "pyopenssl",
    "sqlalchemy-pytds",
    "django-htmx",
    "django-storages",
    "httptools",
    "psycopg",
    "tzdata",
    "whitenoise",
    "pillow",
    "markdown2",
}


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph(*PACKAGES, include_external_packages=True, cache_dir=None)


def test_no_file_imports_itself_by_way_of_others(graph):
    """The graph has typing and local imports too. A cycle raises, and names its files."""
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def normal(name):
    return re.match(r"[\w.-]+", name)[0].lower().replace("_", "-").replace(".", "-")


def test_what_is_imported_is_declared_and_the_other_way_round(graph):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [
        name
        for extra, names in project["optional-dependencies"].items()
        if extra != "dev"
        for name in names
    ]
    declared = {normal(name) for name in project["dependencies"] + extras}
    outside = {module for module in graph.modules if "." not in module} - {
        *PACKAGES,
        *sys.stdlib_module_names,
    }
    providers = packages_distributions()
    imported = {
        module: {normal(name) for name in [module, *providers.get(module, [])]}
        for module in outside
    }

    assert {module: names for module, names in imported.items() if not names & declared} == {}
    assert declared - set().union(*imported.values()) - LOADED_FOR_US == set()


LOADED_BY_NAME = [
    "kombu.transport.redis",
    "celery.apps.worker",
    "django.db.backends.postgresql.base",
    "psycopg_pool",
    "storages.backends.s3",
    "uvicorn.protocols.http.httptools_impl",
    "sqlalchemy_pytds.dialect",
]
IMPORT_WITHOUT = """
import importlib, sys
sys.modules.update(dict.fromkeys({absent!r}))
from blockwright.startup import prepare
prepare()
for name in {modules!r}:
    importlib.import_module(name)
"""


def installed_with(name, extras=(), seen=None):
    seen = set() if seen is None else seen
    for extra in ["", *extras]:
        if (name, extra) not in seen:
            seen.add((name, extra))
            for needed in map(Requirement, requires(name) or []):
                if not needed.marker or needed.marker.evaluate({"extra": extra}):
                    installed_with(normal(needed.name), needed.extras, seen)
    return {name for name, _ in seen}


@pytest.mark.slow
def test_it_all_loads_without_what_only_the_tests_install(graph, tmp_path):
    installed = installed_with("blockwright")
    providers = packages_distributions()
    absent = [it for it, names in providers.items() if not set(map(normal, names)) & installed]
    wanted = {it for it in graph.modules if it in providers or it.partition(".")[0] in PACKAGES}
    modules = sorted(it for it in wanted - set(absent) if not it.endswith("__main__"))
    source = IMPORT_WITHOUT.format(absent=absent, modules=[*modules, *LOADED_BY_NAME])
    variables = os.environ | {"BLOCKWRIGHT_HOME": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", source], env=variables, capture_output=True, text=True
    )
    assert ("pytest" in absent, done.returncode) == (True, 0), done.stderr
