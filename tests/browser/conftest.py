import pytest

from blocks.services.browser import targets


@pytest.fixture
def impatient(monkeypatch):
    """For tests of what never appears."""
    monkeypatch.setattr(targets, "PATIENCE", 0.7)
