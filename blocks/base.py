"""What every block type is made from."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Any, ClassVar

from pydantic import Field

from blocks.context import Context
from blocks.context import OnInterrupt as OnInterrupt
from blocks.fields import (
    Advanced,
    BlockData,
    Control,
    Jump,
    Lazy,
    Model,
    Note,
    RefersTo,
    ToDo,
    Verbatim,
)


class Group(StrEnum):
    """The palette's headings, in order."""

    WEBSITE = "Use a website"
    DATA = "Work with files and data"
    FLOW = "Decide and repeat"
    PERSON = "Ask a person"
    CONNECT = "Send and connect"
    MORE = "More"


@dataclass(frozen=True)
class Spec:
    """How a block type is known to files and to people."""

    block_type: str  # Saved workflows store this, so it never changes.
    name: str
    group: Group
    icon: str  # The name of a Lucide icon.
    position: int = 50  # Within its group in the palette.
    starts_with: BlockData = field(default_factory=dict)  # The fields of a new block.
    sample: Any = None  # A typical value, for the data picker before any run.
    uses_browser: bool = False  # It works on the run's page, where earlier blocks left off.
    waits_for_person: bool = False
    is_common: bool = False  # The palette shows it before any search.
    keywords: str = ""  # Everyday words by which the palette's search finds it.


@dataclass
class Result:
    """What `run` returns when the block's output is not simply its value."""

    value: Any
    output: Any
    next_label: str | None = None


class Block(Model):
    """A block with its fields evaluated. Subclasses set `spec`, add fields and write `run`."""

    spec: ClassVar[Spec]
    # Set by blocks that wait for a person: there, `timeout_seconds` is the time to answer.
    times_itself: ClassVar[bool] = False

    block_type: Annotated[str, Verbatim()]
    label: Annotated[str, Verbatim(), Advanced()] = Field(
        title="Short name in formulas", description="Later blocks use this block's result by it."
    )
    title: Annotated[str | None, Verbatim()] = Field(None, title="Name")
    disabled: Annotated[bool, Verbatim(), Advanced()] = Field(False, title="Skip this block")
    continue_on_failure: Annotated[bool, Verbatim()] = Field(
        False, title="Go on with the next block"
    )
    next_loop_on_failure: Annotated[bool, Verbatim()] = Field(
        False, title="Go on with the loop's next item"
    )
    max_retries: Annotated[int, Verbatim()] = Field(
        0, ge=0, le=100, title="Try again this many times", description="Each wait is longer."
    )
    timeout_seconds: Annotated[float | None, Control("seconds")] = Field(
        None, gt=0, le=10**9, title="Give up after"
    )
    on_interrupt: Annotated[OnInterrupt | None, Verbatim()] = Field(
        None,
        title="If it is not known whether it happened",
        description="After a crash, or a timeout once something was sent.",
    )
    parameters: Annotated[list[str], Verbatim(), RefersTo("names"), Advanced()] = Field(
        [], title="Earlier data that it uses", description="Parameters and earlier blocks, by name."
    )
    next_block_label: Annotated[Jump, Advanced()] = Field(
        None, title="Then skip to", description="A later block of the same list, or END."
    )
    transform: Annotated[Any, Lazy(), Advanced()] = Field(
        None,
        title="Change the result",
        description="A formula in which _ is the result: $ _[0] keeps only the first row.",
    )
    needs: Annotated[str | None, Verbatim(), Advanced()] = Field(
        None, title="Stop runs here, because", description="Clear it once the block is ready."
    )
    note: Note = Field(None, title="Note", description="For the people who look after it.")
    todo: ToDo = Field([], title="Left to do", description="Shown in the checklist until ticked.")

    async def run(self, ctx: Context) -> Any:
        """Do the work and return the value, or a `Result`. Raise `BlockError` to fail."""
        raise NotImplementedError

    @classmethod
    def summary(cls, data: BlockData) -> str:
        """A few words for the block's card, from fields that may be incomplete or wrong."""
        return ""

    @classmethod
    def uses_browser(cls, data: BlockData) -> bool:
        """Whether a block with these fields works on the run's page."""
        return cls.spec.uses_browser

    @classmethod
    def needs_model(cls, data: BlockData) -> bool:
        """Whether a block with these fields cannot run without a model."""
        return False

    @classmethod
    def reads_scans(cls, data: BlockData) -> bool:
        """Whether a block with these fields is meant for scans, which need OCR."""
        return bool(data.get("ocr_language"))


class Unavailable(Block):
    """Stands for a block whose type this installation does not have."""

    spec = Spec("unavailable", "Unavailable block", Group.MORE, "circle-slash")
