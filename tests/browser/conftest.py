import pytest

from blocks.services.browser import targets
from tests.blocks.conftest import authority, dovecot  # noqa: F401


@pytest.fixture
def impatient(monkeypatch):
    """For tests of what never appears."""
    monkeypatch.setattr(targets, "PATIENCE", 0.7)
