"""No SQL Server can be had on loopback, so this shows only what is said to one."""

import pytest

from tests.blocks.one import failure_of, result_of
from tests.support.sql_server import SqlServer

LOOK_UP = {"query": "SELECT n FROM [a:b] WHERE n LIKE '5%' + :n", "values": {"n": "it's"}}


@pytest.fixture
def server(engine, tls):
    with SqlServer(tls) as server:
        server.url = f"mssql://ada:secret@127.0.0.1:{server.port}"
        engine.credential("reader", type="database", url=server.url)
        engine.credential("writer", type="database", url=server.url, read_only=False)
        yield server


def test_only_a_change_is_committed(engine, server):
    assert len(result_of(engine, "sql_query", connection="reader", **LOOK_UP)) == 1
    assert "FROM [a:b] WHERE n LIKE '5%' +  @" in server.heard[-1]
    hidden = "SELECT 1 UPDATE a SET b = 1"
    assert "read-only" in failure_of(engine, "sql_query", connection="reader", query=hidden)
    assert "COMMIT" not in server.heard

    assert result_of(engine, "sql_query", connection="writer", query=hidden) == {"rows_changed": 3}
    assert server.heard[-2:] == [hidden, "COMMIT"]


def test_a_read_only_connection_needs_an_account_that_cannot_write(engine, server):
    server.permission = "DELETE"
    assert "right to DELETE" in failure_of(engine, "sql_query", connection="reader", **LOOK_UP)


def test_the_certificate_is_checked_and_no_other_address_is_followed(engine, server, web):
    engine.credential("other", type="database", url=server.url.replace("127.0.0.1", "localhost"))
    assert "does not match" in failure_of(engine, "sql_query", connection="other", **LOOK_UP)
    server.sends_on_to = web.port
    assert "sends its clients on" in failure_of(engine, "sql_query", connection="reader", **LOOK_UP)
