import re
import sys
import tomllib
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parents[2]
PACKAGES = ["blockwright", "runs", "builder", "accounts", "blocks"]
# Django, uvicorn or Python itself load these by name, or they run as programs.
LOADED_FOR_US = {
    "boto3",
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
