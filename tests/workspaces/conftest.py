import pytest

from accounts.workspaces import Workspace


@pytest.fixture
def hr(engine):
    """The id of a second workspace."""
    return Workspace.objects.create(name="HR").pk
