"""A package outside the project, which imports only the public modules."""

from typing import Annotated

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.connections import ConnectionName, ConnectionSpec, OAuth, OffersHttp, SecretText, Uses
from blocks.triggers import Arrival, Poll, Trigger, TriggerSpec


class Helpdesk(OffersHttp):
    """Tickets in a helpdesk."""

    spec = ConnectionSpec("helpdesk", "Helpdesk", "life-buoy", guide=("Register {redirect}",))

    address: str = Field(title="Address")
    client_id: str = Field(title="Client id")
    client_secret: SecretText = Field(title="Client secret")

    def oauth(self):
        token, consent = f"{self.address}/token", f"{self.address}/authorize"
        return OAuth(token, self.client_id, self.client_secret, consent)

    def signs_for(self):
        return [self.address]

    async def call(self, method, path, **options):
        reply = await self.request(method, self.address + path, **options)
        if not reply.ok:
            raise reply.failure()
        return reply.json()

    async def test(self):
        return f"It has {len(await self.call('GET', '/tickets'))} ticket."


class CloseTicket(Block):
    """Close a ticket."""

    spec = Spec("close_ticket", "Close a ticket", Group.CONNECT, "check")

    connection: Annotated[ConnectionName, Uses(Helpdesk)] = Field(title="Helpdesk")
    ticket: int = Field(title="Ticket")

    async def run(self, ctx):
        helpdesk = await ctx.connection(self.connection, Helpdesk)
        if ctx.run.captures:
            return await ctx.capture("Closed ticket", {"Ticket": self.ticket})
        await ctx.begin_effect("Was the ticket closed?", "retry")
        return await helpdesk.call("POST", "/close", json={"id": self.ticket})


class NewTicket(Trigger):
    """Starts a run for each new ticket."""

    spec = TriggerSpec("new_ticket", "A new ticket", "ticket")

    connection: Annotated[ConnectionName, Uses(Helpdesk)] = Field(title="Helpdesk")

    async def poll(self, ctx, cursor):
        helpdesk = await ctx.connection(self.connection, Helpdesk)
        tickets = await helpdesk.call("GET", "/tickets", params={"after": cursor or 0})
        items = [Arrival(str(it["id"]), it["subject"], it) for it in tickets]
        return Poll(items, max((it["id"] for it in tickets), default=cursor))
