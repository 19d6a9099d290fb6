"""A driver who may open any address, and point at things in place of clicking them."""

from urllib.parse import urlsplit

from blocks.errors import BlockError
from blocks.language.scope import MISSING
from blocks.live_channel import Gesture
from blocks.secrets import PLACEHOLDER
from blocks.services.browser.block_session import BlockSession, web_address
from blocks.services.browser.inpage import Element
from blocks.services.browser.live.following import followed, row_of
from blocks.services.browser.live.hits import under_pointer
from blocks.services.browser.live.picks import Table, name_value
from blocks.services.browser.live.remote_control import Driver
from blocks.services.browser.live.selectors import name_control
from blocks.services.browser.live.steps import Acted, Done, Picked, Row, Step, Uploaded
from blocks.services.browser.targets import purpose_of

NO_TARGET = "That cannot be told from other things on the page"


class Pointer(Driver):
    def __init__(self, browser: BlockSession) -> None:
        super().__init__(browser)
        self.pointing = ""  # "table", "value" or "control"; empty while clicks are clicks.
        item = browser.ctx.scope.look_up("current_item")
        self.item = None if item is MISSING else row_of(item)
        self._columns_used: dict[str, str] = {}  # By the target that follows each.

    async def report(self, step: Step) -> None:
        if self.item and isinstance(step, Acted):
            step.actions = [self._followed(action, self.item) for action in step.actions]
        elif self.item and isinstance(step, Uploaded):
            step.action = self._followed(step.action, self.item)
        data = step.model_dump(mode="json")
        if PLACEHOLDER.search(str(self.browser.ctx.secrets.mask(data))):
            raise BlockError("That was not recorded, because it holds a password or secret.")
        await self.tell(step=data, item=self.item and self.item.model_dump())

    def _followed(self, action: Done, item: Row) -> Done:
        target = str(action.target)
        self._columns_used.pop(target, None)
        action = followed(action, item, frozenset(self._columns_used.values()))
        if action.column is not None:
            self._columns_used[target] = action.column
        return action

    async def pointed_at(self, element: Element) -> None:
        raise NotImplementedError

    def point(self, kind: str) -> None:
        self.pointing = kind
        self.cast.show(pointing=kind, outline=None)

    async def on_point(self, gesture: Gesture) -> None:
        self.point(gesture.text)

    async def on_open(self, gesture: Gesture) -> None:
        await self.browser.go(address_to_open(gesture.text))

    async def on_move(self, gesture: Gesture) -> None:
        await super().on_move(gesture)
        size = self.tab.page.viewport_size
        if not (self.pointing and size):
            return
        hit = await under_pointer(self.tab.page, *self.point_of(gesture))
        outline = None
        if hit and (box := await hit.element.call("outlined", self.pointing)):
            left, top = box[0] + hit.offset[0], box[1] + hit.offset[1]
            width, height = size["width"], size["height"]
            outline = [left / width, top / height, box[2] / width, box[3] / height]
        self.cast.show(outline=outline)

    async def on_down(self, gesture: Gesture) -> None:
        if not self.pointing:
            await super().on_down(gesture)
        elif hit := await under_pointer(self.tab.page, *self.point_of(gesture)):
            await self.pointed_at(hit.element)

    async def table_at(self, element: Element) -> tuple[Table, object]:
        """The table, and its target."""
        table = await Table.around(element)
        if table is None:
            hint = "Point inside a row or a card, or read single values."
            raise BlockError("That is not a table or a list.", hint=hint)
        if not (target := await table.target(self.tab)):
            raise BlockError(f"{NO_TARGET}.")
        return table, target


class Picker(Pointer):
    """Finds one target for a field of a block."""

    mode = "pick"

    def __init__(self, browser: BlockSession, purpose: str) -> None:
        super().__init__(browser)
        self.purpose = purpose  # "table", "value", or what an action does.
        self.kind = purpose if purpose in ("table", "value") else "control"

    async def begin(self) -> None:
        await super().begin()
        self.point("" if self.tab.page.url == "about:blank" else self.kind)

    async def on_point(self, gesture: Gesture) -> None:
        self.point(gesture.text and self.kind)

    async def pointed_at(self, element: Element) -> None:
        if self.kind == "table":
            picked = Picked(target=(await self.table_at(element))[1])
        elif self.kind == "value":
            value = await name_value(self.tab, element)
            picked = Picked(target=value.named.target, row=value.row)
        else:
            control = Element(element.frame, await element.call("meaning"))
            table = await Table.around(control)
            row = table.row() if table else None
            purpose = purpose_of(self.purpose)
            named = await name_control(
                self.tab, control, purpose, row, table.column if table else ""
            )
            if named is None:
                raise BlockError(f'That is nothing that a "{self.purpose}" step can use.')
            picked = Picked(target=named.target, row=row)
        await self.report(picked)
        self.is_finished = True


def address_to_open(text: str) -> str:
    url = web_address(text)
    if urlsplit(url).password:
        hint = "Leave it out, and send it with the workflow's extra browser headers."
        raise BlockError("That address has a password in it.", hint=hint)
    return url
