"""Joins the views of a listing that scrolls into one list of rows, each once."""

from dataclasses import dataclass, field, replace
from typing import Any

from blocks.services.browser.listings.views import Column, Line, View


@dataclass
class Sheet:
    """A row's `top` and `bottom` count from the top of the first view."""

    columns: dict[str, Column] = field(default_factory=dict)
    rows: list[Line] = field(default_factory=list)
    others: set[int] = field(default_factory=set)
    banners: int = 0
    stated: int | None = None
    travelled: float = 0  # How far the last view is below the first.
    goes_on: bool = False  # Scrolling to its end brought rows that are not in it.

    @classmethod
    def of(cls, view: View) -> "Sheet":
        sheet = cls()
        sheet.join(view, view.rows, 0)
        return sheet

    @property
    def names(self) -> list[str]:
        taken: dict[str, None] = {}
        for number, column in enumerate(self.columns.values(), 1):
            name, copy = column.heading or f"Column {number}", 2
            while name in taken:
                name, copy = f"{column.heading or 'Column'} {copy}", copy + 1
            taken[name] = None
        return list(taken)

    @property
    def guessed(self) -> list[str]:
        named = zip(self.names, self.columns.values(), strict=True)
        return [name for name, column in named if column.is_guessed]

    @property
    def texts(self) -> list[list[str]]:
        return [row.texts for row in self.rows]

    @property
    def lines(self) -> int:
        return len(self.rows) + max(len(self.others), self.banners)

    @property
    def has_holes(self) -> bool:
        """Whether the rows' own numbers show that some are missing between them."""
        numbers = {row.index for row in self.rows if row.index is not None}
        steps = {number + 1 in numbers for number in numbers}
        if True not in steps:  # They do not count in ones.
            return False
        return bool(set(range(min(numbers), max(numbers))) - numbers - self.others)

    def join(self, view: View, rows: list[Line], moved: float) -> bool:
        """Add the rows of a view that is about `moved` pixels on. False if they do not follow."""
        start = self._start_of(rows, moved, view.row_height) if self.rows and rows else 0
        if start is None:
            return False
        if self.rows and rows:
            known, drawn = (start, 0) if start >= 0 else (0, -start)
            self.travelled = self.rows[known].top - rows[drawn].top
        for place, row in enumerate(rows, start):
            placed = replace(row, top=row.top + self.travelled, bottom=row.bottom + self.travelled)
            if place >= len(self.rows):
                self.rows.append(placed)
            elif place >= 0:
                self.rows[place] = replace(placed, values=self.rows[place].values | row.values)
        self._add_columns(view.columns)
        self.others.update(view.others)
        self.banners = max(self.banners, view.banners)
        self.stated = view.stated
        return True

    def _add_columns(self, columns: list[Column]) -> None:
        has_other_values = self.columns.keys() != {it.key for it in columns}
        for column in columns:
            known = self.columns.setdefault(column.key, column)
            has_changed = has_other_values and known.kind != column.kind
            if column.is_guessed or (has_changed and not column.key.endswith(" 1")):
                self.columns[column.key] = replace(known, is_guessed=True)

    def _start_of(self, rows: list[Line], moved: float, row_height: float) -> int | None:
        """Which known row the first of these is. Equal rows are told apart by where they stand."""

        def overlap(start: int) -> list[tuple[Line, Line]]:
            return list(zip(self.rows[max(start, 0) :], rows[max(-start, 0) :], strict=False))

        def distance(start: int) -> float:
            known, drawn = overlap(start)[0]
            return abs(known.top - self.travelled - moved - drawn.top)

        def agrees(start: int) -> bool:
            return self.rows[max(start, 0)].agrees_with(rows[max(-start, 0)]) and all(
                known.agrees_with(drawn) for known, drawn in overlap(start)
            )

        starts = range(1 - len(rows), len(self.rows))
        fitting = [start for start in starts if agrees(start)]
        # Some grids number the rows that they draw from 1, wherever those are in the list.
        numbered = [it for it in fitting if overlap(it)[0][0].index == overlap(it)[0][1].index]
        nearest = min(fitting, key=distance, default=None)
        if nearest is not None and distance(nearest) < row_height / 2:
            return nearest
        if rows[0].index is not None and len(numbered) == 1:
            return numbered[0]
        if len(fitting) == 1:
            return nearest
        # A cell may change as it is read, such as a price or "2 minutes ago".
        in_place = min(starts, key=distance)
        is_same_row = all(
            len(set(known.texts) & set(drawn.texts)) > len(set(drawn.texts)) / 2
            for known, drawn in overlap(in_place)
        )
        return in_place if distance(in_place) < 2 and is_same_row and not fitting else None

    def place_of(self, view: View) -> int | None:
        """Which of these rows a view begins with."""
        rows = view.in_one_run()
        starts = [
            start
            for start in range(len(self.rows) - len(rows) + 1)
            if rows and all(self.rows[start + at].agrees_with(row) for at, row in enumerate(rows))
        ]
        top = rows[0].top + view.down.offset if rows else 0
        return min(starts, key=lambda start: abs(self.rows[start].top - top), default=None)

    def as_objects(self) -> list[dict[str, list[Any]]]:
        named = dict(zip(self.names, self.columns, strict=True))
        return [
            {name: row.values.get(key, ["", None]) for name, key in named.items()}
            for row in self.rows
        ]
