import socket
import socketserver
import threading

import pytest

from tests.blocks.one import failure_of


@pytest.fixture(params=["closed", "hangs up"])
def port(request):
    """The second is what a container or a load balancer does for a server that is down."""
    if request.param == "closed":
        with socket.socket() as held:
            held.bind(("127.0.0.1", 0))
            yield held.getsockname()[1]
        return
    with socketserver.TCPServer(("127.0.0.1", 0), socketserver.BaseRequestHandler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


def test_a_server_that_is_down_is_not_taken_for_a_refusal(engine, port):
    account = {"host": "127.0.0.1", "port": port, "username": "ada", "password": "s3cret"}
    query = ("sql_query", {"query": "SELECT 1"})
    email = ("send_email", {"recipients": "a@example.com", "subject": "S", "body": "B"})
    mailbox = {"type": "mailbox", "username": "ada@example.com", "password": "s3cret"}
    mailbox |= {"imap_host": "127.0.0.1", "imap_port": port}
    mailbox |= {"smtp_host": "127.0.0.1", "smtp_port": port}
    cases = [
        ({"type": "smb", "share": "files"} | account, ("list_files", {})),
        ({"type": "sftp"} | account, ("list_files", {})),
        (mailbox, ("email_inbox", {})),
        (mailbox, email),
    ]
    for kind in ("postgresql", "mysql", "mssql"):
        cases.append(({"type": "database", "url": f"{kind}://a:s3cret@127.0.0.1:{port}/x"}, query))

    for number, (connection, (block_type, fields)) in enumerate(cases):
        engine.credential(f"server{number}", **connection)
        reason = failure_of(engine, block_type, connection=f"server{number}", **fields)
        assert "could not be reached. It may be down" in reason, connection
