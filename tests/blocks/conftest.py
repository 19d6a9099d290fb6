"""The servers that the blocks are tried against, each started once for the files that use it."""

import pytest


@pytest.fixture(scope="session")
def azurite():
    from tests.support.stores import Azurite

    with Azurite() as server:
        yield server


@pytest.fixture(scope="session")
def sshd():
    from tests.support.stores import Sshd

    with Sshd() as server:
        yield server


@pytest.fixture(scope="session")
def mcp_server():
    from tests.support.mcp_server import McpServer

    with McpServer() as server:
        yield server
