"""A block's only way to the world. The engine implements it."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import datetime
from email.message import EmailMessage
from pathlib import Path
from typing import Any, ClassVar, Literal, NotRequired, TypedDict, TypeVar

from blocks.connections import C
from blocks.errors import BlockError
from blocks.fields import BlockData
from blocks.language.scope import Scope
from blocks.language.workflow import Workflow
from blocks.live_channel import LiveChannel
from blocks.network import Network
from blocks.rows import Rows
from blocks.secrets import Secrets

OnInterrupt = Literal["retry", "ask", "fail"]
RequestKind = Literal["approval", "input", "tool", "code", "interrupted", "timer", "child"]
Footprint = Literal["", "page", "outside"]
"""Where a block's work lives: nowhere but in its value, only on a page, or out in the world."""
ArtifactType = Literal["download", "screenshot", "captured"]
UNFINISHED_SENDS = ("receipts", "of unfinished items")
"""Where `recall` finds the receipts of `skip_seen` items that sent something and then failed."""
LaneId = tuple[str, ...]
"""Names a parallel branch or item. The main flow is `()`; a lane's parent is `lane[:-1]`."""


class File(TypedDict):
    filename: str
    file_size: int
    checksum: str
    url: str
    artifact_id: str
    given_name: NotRequired[str]  # If it was numbered, as the run had a file of that name.


@dataclass(frozen=True)
class Settings:
    """The installation's settings, as far as blocks need them. Empty means not set."""

    url: str = ""
    smtp_url: str = ""
    mail_from: str = ""
    model: str = ""
    model_url: str = ""
    model_key: str = ""
    allow_hosts: str = ""
    browser: str = ""
    retention_days: str = ""
    max_browsers: str = ""
    max_browsers_per_site: str = ""
    proxy: str = ""
    no_proxy: str = ""
    mail_connection: str = ""  # A workspace's id, a slash and a connection's name.

    def network(self, also_allowed: str = "") -> Network:
        return Network(f"{self.allow_hosts},{also_allowed}", self.proxy, self.no_proxy)

    @property
    def has_mail(self) -> bool:
        return bool(self.smtp_url or self.mail_connection)


@dataclass(frozen=True)
class RunInfo:
    id: str
    url: str
    workflow_id: str
    workflow: Workflow
    is_test: bool  # Writes nothing that later runs would remember.
    captures: bool  # Emails, messages, uploads and HTTP writes are shown in place of being sent.


@dataclass(frozen=True)
class Request:
    """Something that a run waits for."""

    id: str
    expires_at: datetime
    link_for: Callable[[str], str]  # A signed link with which an email address can answer.


@dataclass
class Item:
    """One item of a loop, or one parallel branch."""

    blocks: list[BlockData]
    first: Any  # What its first block sees as `_`.
    names: dict[str, Any]
    title: str
    collect: Callable[[Scope], Any] | None = None  # Its value, in place of its last block's.


@dataclass
class ItemResult:
    value: Any
    error: BlockError | None = None


class Resource:
    """Something that the blocks of one run share, such as its browser session."""

    keep_while_paused: ClassVar[float] = 0  # Seconds for which a paused run keeps it.

    def paused(self) -> None:
        """The run has paused and left its worker, which keeps this for it."""

    async def lane_ended(self, lane: LaneId) -> None:
        """Free what belonged to a parallel branch or item."""

    async def close(self) -> None:
        """Free everything."""


R = TypeVar("R", bound=Resource)
T = TypeVar("T")


class Context(ABC):
    """One attempt at one block.

    After a crash or a pause, `run` is called again from its start. Whatever must not happen or be
    decided twice belongs in `decide` or `memo`.
    """

    run: RunInfo
    settings: Settings
    network: Network
    secrets: Secrets
    scope: Scope
    data: BlockData  # This block as it stands in the file.
    path: str
    lane: LaneId
    attempt: int
    built_in_sites: Mapping[str, Callable[[], int]]  # By host name: its port on this machine.

    # Values

    @abstractmethod
    def evaluate(self, raw: Any, **names: Any) -> Any:
        """Evaluate a `Lazy` field."""

    @abstractmethod
    def handed(self) -> dict[str, Any]:
        """The values of the block's `parameters`, by name."""

    @abstractmethod
    async def breathe(self) -> None:
        """Let other runs have a turn. Call it inside a long loop that awaits nothing else."""

    # What the run page shows

    @abstractmethod
    def log(self, message: str) -> None: ...

    def warn(self, text: str) -> None:
        """Say what may be incomplete or wrong. It is shown beside the run's status."""
        self.log(text)

    @abstractmethod
    def summarize(self, text: str) -> None:
        """Say in a few words what happened, such as "12 rows"."""

    @abstractmethod
    def expect_items(self, count: int) -> None:
        """Say how many items or branches this block will run."""

    @abstractmethod
    def count_model_call(self, input_tokens: int, output_tokens: int) -> None: ...

    @abstractmethod
    async def capture(self, kind: str, fields: dict[str, Any], files: Sequence[File] = ()) -> None:
        """Show what would have been sent, where `run.captures`. `fields` maps caption to value."""

    # Surviving a crash

    @abstractmethod
    def decide(self, key: str, make: Callable[[], T]) -> T:
        """`make()` as JSON the first time, and the recorded answer whenever the run resumes."""

    @abstractmethod
    def recorded(self, key: str) -> Any:
        """What `decide` or `record` stored under `key` in this attempt, or None."""

    @abstractmethod
    def record(self, key: str, value: Any) -> None: ...

    @abstractmethod
    async def begin_effect(self, question: str, default: OnInterrupt) -> None:
        """Commit that something outside is about to change. Call it just before it does.

        If the outcome is then unknown, `on_interrupt` (else `default`) applies, and `question`
        is what a person is asked: "Did the email to … go out?"
        """

    @abstractmethod
    def end_effect(self) -> None:
        """Say that the effect's outcome is known, in a block that goes on after it."""

    @property
    def checkpoint(self) -> Any:
        """What `save_checkpoint` last stored. Unlike `recorded`, it outlasts a failed attempt,
        and passes to a retried run."""
        raise NotImplementedError

    async def save_checkpoint(self, value: Any, *, in_doubt: bool = False) -> None:
        """For a block with several effects, which settles an unknown outcome by itself.

        With `in_doubt` it is committed at once, and after an `OutcomeUnknownError` or a timeout
        the block runs again, to settle it. If a retried run does a block afresh that had ended,
        the list under the value's `receipts` joins `kept["receipts"]`.
        """
        raise NotImplementedError

    def leave_footprint(self, footprint: Footprint) -> None:
        """A retry runs a block again whose work was only on a page, and never one that changed
        the world. `begin_effect` and a person's answer leave "outside" by themselves."""
        raise NotImplementedError

    @property
    def carried(self) -> Any:
        """What the blocks before this one last gave to `carry`, also in a resumed or retried
        run. A failed attempt or loop item passes nothing on, nor does a parallel branch."""
        raise NotImplementedError

    def carry(self, value: Any) -> None:
        raise NotImplementedError

    @property
    @abstractmethod
    def idempotency_key(self) -> str:
        """The same for every attempt at this block, also in a retried run."""

    # Waiting

    @abstractmethod
    async def sleep_until(self, moment: datetime) -> None:
        """Wait. More than a few seconds free the worker."""

    async def take_turn(self, name: str, limit: int, words: str, *, shared: bool = False) -> None:
        """Wait until fewer than `limit` other runs at work have a turn of that name: on this
        worker, or with `shared` on any. The run keeps it until it ends or pauses.

        Meanwhile it is queued for `words`, such as "a browser", and no time limit runs.
        """
        raise NotImplementedError

    def lock(self, name: str, words: str) -> AbstractAsyncContextManager[None]:
        """A turn that no other block of any run has meanwhile, and that ends with the `with`."""
        raise NotImplementedError

    @abstractmethod
    async def open_request(
        self,
        kind: RequestKind,
        info: Any,
        seconds: float,
        key: str = "request",
        form: dict[str, Any] | None = None,
    ) -> Request:
        """Put a question in the inbox, once per `key`, to be answered within `seconds`.

        `info` is shown. `form` may hold `fields` (parameters that the answer's `data` must fit),
        `question` (the inbox's heading), `approvers` (the addresses that may answer), `files` and
        `browser` (true if the answer may be a `decision`: take_over, retry or fail).
        """

    @abstractmethod
    async def answer_to(self, request: Request, until: datetime | None = None) -> Any:
        """`{data, by, …}`, or None if the request expires, or `until` passes, unanswered."""

    @abstractmethod
    async def start_workflow(self, workflow: str, inputs: dict[str, Any], wait: bool) -> Any:
        """Start a child run, once, and describe it: at its end with `wait`, else at once."""

    @property
    @abstractmethod
    def line(self) -> LiveChannel:
        """To the people who watch or drive this run's browser."""

    # Files

    @abstractmethod
    async def save_file(
        self,
        filename: str,
        content: bytes | Path,
        artifact_type: ArtifactType = "download",
        details: dict[str, Any] | None = None,
    ) -> File:
        """Store a file of this run. A screenshot's `details` are its `caption` and `url`."""

    @abstractmethod
    async def read_file(self, file: File) -> bytes: ...

    # Things that outlast the block

    async def connection(self, name: str | None, offer: type[C]) -> C:
        """The workspace's connection of that name, which must be an `offer`, such as
        `OffersFiles`. Its secrets are masked from now on."""
        raise NotImplementedError

    async def send_mail(
        self,
        message: EmailMessage,
        message_id: str | None = None,
        before_sending: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        """Send it as the installation sends its own mail, also where `run.captures`."""
        raise NotImplementedError

    async def with_workspace(self, subject: str) -> str:
        """An email's subject, led by the workspace's name if there are several."""
        return subject

    def table(self, name: str) -> Rows:
        """The workspace's built-in table of that name, which need not be there yet."""
        raise NotImplementedError

    @abstractmethod
    def resource(self, kind: type[R]) -> R:
        """The run's one instance of `kind`, made on first use and closed with the run."""

    @property
    @abstractmethod
    def kept(self) -> dict[str, Any]:
        """JSON that later blocks of this run can read, saved encrypted with the journal."""

    @abstractmethod
    async def recall(self, topic: str, key: str, default: Any = None) -> Any:
        """What an earlier block or run of this workflow remembered."""

    @abstractmethod
    def remember(self, topic: str, key: str, value: Any) -> None:
        """Keep JSON, encrypted, for later runs of this workflow. It is saved with the journal."""

    @abstractmethod
    async def claim_items(self, names: list[str], memory: str | None = None) -> set[str]:
        """Reserve loop items for this run, except those that another has done or is at.

        They are remembered under `memory`, or else under the block's label.
        """

    @abstractmethod
    def item_done(self, name: str, *, at_once: bool, memory: str | None = None) -> None:
        """Count a claimed item as done: when the run completes, or at once."""

    def item_changed_the_world(self, index: int) -> bool:
        """Whether a block of a finished item left the footprint "outside"."""
        raise NotImplementedError

    async def completed_items(self) -> set[int]:
        """The places of this loop's items that the journal has as completed."""
        raise NotImplementedError

    # Blocks inside this one
    @abstractmethod
    async def run_blocks(self, blocks: list[BlockData]) -> Any:
        """Run a list in this block's scope and give its last value."""

    @abstractmethod
    def skip_blocks(self, blocks: list[BlockData]) -> None: ...

    @abstractmethod
    async def run_subflow(self, name: str, argument: Any) -> Any: ...

    @abstractmethod
    async def run_in_turn(
        self,
        next_item: Callable[[int, Scope], Awaitable[Item | None]],
        *,
        pass_over: bool,
        chained: bool = False,
        done: Callable[[int], None] | None = None,
    ) -> list[ItemResult]:
        """Run items one after another, until `next_item(index, scope)` gives None.

        With `pass_over` a failed item does not stop the rest. With `chained`, `scope` and the
        next item see the item before. `done(index)` is called as each one completes.
        """

    @abstractmethod
    async def run_at_once(
        self,
        count: int,
        item_at: Callable[[int], Item],
        *,
        limit: int,
        pass_over: bool | None,
        done: Callable[[int], None] | None = None,
    ) -> list[ItemResult]:
        """Run `count` items, `limit` at a time, each from the same `state`.

        `pass_over` is None where the items are no loop's, so that none can be passed over.
        """
