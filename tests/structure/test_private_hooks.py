"""We lean on these private parts of libraries. A test that fails here names what changed."""

import asyncio
import threading

import httpx2
import pytest
from kombu import Connection

from blocks.network import HostRefusedError, Network
from blocks.services.http.pool import CheckedTransport
from blockwright import in_process_broker


def test_kombu_still_sends_each_message_through_put(monkeypatch):
    arrived = threading.Event()
    monkeypatch.setattr(in_process_broker, "_arrived", arrived)
    with (
        Connection(transport=in_process_broker.InProcess) as connection,
        connection.SimpleQueue("hook") as queue,
    ):
        assert not arrived.is_set()
        queue.put("look now")
        assert arrived.is_set()
        queue.clear()


def test_httpx_still_connects_through_the_pool_that_we_give_it(web):
    async def get(allowed):
        async with httpx2.AsyncClient(transport=CheckedTransport(Network(allowed))) as client:
            return await client.get(web.url)

    assert set(vars(httpx2.AsyncHTTPTransport())) == {"_pool"}
    assert asyncio.run(get("127.0.0.1")).status_code == 404
    with pytest.raises(HostRefusedError):
        asyncio.run(get(""))
