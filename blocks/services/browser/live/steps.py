"""What the recorder reports. Texts are as the page had them: the editor makes blocks of these."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field


class Row(BaseModel):
    """A row of a table, or a loop's item."""

    values: dict[str, str] = Field(min_length=1)  # Those that are its own. The first names it.
    cells: dict[str, str] = {}  # All of them.
    also: str = ""  # The column that tells two rows of one name apart.
    heading: str = ""  # Over its name in the site's list.
    files: list[str] = []  # The columns that hold a file.
    count: int = 0  # The table's rows.
    table: Any = None  # The table's target.
    columns: list[str] = []  # The headings by which a run knows the table.

    @property
    def key(self) -> str:
        return next(iter(self.values.values()))

    @property
    def parts(self) -> dict[str, str]:
        """What a target needs to mean this row."""
        also = self.values[self.also] if self.also else ""
        parts = {"row": self.key, "column": self.heading, "also": also}
        return {key: text for key, text in parts.items() if text}


class Done(BaseModel):
    """An action."""

    do: str
    target: dict[str, Any] | None = None
    value: str | list[str] | dict[str, Any] | None = None
    secret: str = ""  # The name of the credential that holds the value.
    called: str = ""  # What people would call its control.
    appends: bool = False  # Its value was typed after the field's own text.
    repeats_text: bool = False  # Its value has kept some of the field's own text.
    is_picked_day: bool = False  # Its value was chosen in a calendar.
    is_amount: bool = False  # Its field is for a number with decimals.
    is_choice: bool = False  # Its target is its value, as a radio button's is.
    # Inside a loop: the item's column that gives the value, or that none does.
    column: str | None = None
    is_fixed: bool = False
    is_guess: bool = False  # Another column fits as well, or this one may fit by chance.
    parts: list[str] = []  # The columns whose values stand in a longer text.
    date_format: str = ""  # In which the column's date is typed.
    asked_format: str = ""  # Of a date, if its field shows one.
    code: str = ""  # What the form sends for the option that was chosen.


class Opened(BaseModel):
    did: Literal["open"] = "open"
    url: str


class Acted(BaseModel):
    did: Literal["act"] = "act"
    actions: list[Done] = Field(min_length=1)
    row: Row | None = None  # Set by the first action in a row, and by one that uses more of it.
    is_same_row: bool = False


class SignedIn(BaseModel):
    did: Literal["sign_in"] = "sign_in"
    credential: str
    site: str


class Downloaded(BaseModel):
    did: Literal["download"] = "download"


class Uploaded(BaseModel):
    """The last click asked for a file."""

    did: Literal["upload"] = "upload"
    action: Done


class ReadTable(BaseModel):
    did: Literal["table"] = "table"
    table: Any
    heading: str = ""
    columns: list[str] = []


class ReadValue(BaseModel):
    did: Literal["value"] = "value"
    name: str
    target: dict[str, Any]


class LeftList(BaseModel):
    """Inside a loop over rows, the table's page is no longer open."""

    did: Literal["leave_list"] = "leave_list"


class LeftRow(BaseModel):
    """The person has gone on to other pages, so the last row is no longer on offer."""

    did: Literal["leave_row"] = "leave_row"


class Saw(BaseModel):
    """The page confirmed the last click in these words."""

    did: Literal["see"] = "see"
    words: str


class Picked(BaseModel):
    did: Literal["pick"] = "pick"
    target: Any
    row: Row | None = None


Step = Annotated[
    Opened
    | Acted
    | SignedIn
    | Downloaded
    | Uploaded
    | ReadTable
    | ReadValue
    | LeftList
    | LeftRow
    | Saw
    | Picked,
    Field(discriminator="did"),
]
