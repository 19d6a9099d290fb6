"""The cells of one sheet's XML."""

import re
from bisect import bisect
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from blocks.services.documents.cell_details import column_number
from blocks.services.documents.writer import MAX_CELL
from blocks.services.sheets.formulas import Area, moved
from blocks.services.sheets.grid import SheetError
from blocks.services.sheets.package import Element, new_element
from blocks.services.sheets.values import letters

Place = tuple[int, int]
"""A line, from 1, and a position in it, from 0."""
# What XML cannot hold is written as _x0007_, and so is the start of a text that looks like that.
NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
PRESERVE = "{http://www.w3.org/XML/1998/namespace}space"


class Worksheet:
    def __init__(self, name: str, root: Element) -> None:
        self.name, self.root = name, root
        self.lines: dict[int, Element] = {}
        self.cells: dict[int, dict[int, Element]] = {}
        self._shared: dict[str | None, tuple[Place, str]] = {}
        line = 0
        for row in root.iterfind("{*}sheetData/{*}row"):
            line, at = int(row.get("r") or line + 1), -1
            row.set("r", str(line))
            self.lines[line], self.cells[line] = row, {}
            for cell in row.iterchildren("{*}c"):
                if address := cell.get("r"):
                    at = column_number(address.rstrip("0123456789"))
                else:
                    at += 1
                    cell.set("r", f"{letters(at)}{line}")
                self.cells[line][at] = cell
        self._order = sorted(self.lines)
        for place, formula in self._formula_elements():
            if formula.get("t") == "shared" and formula.text:
                self._shared[formula.get("si")] = place, formula.text

    def cell(self, line: int, at: int) -> Element | None:
        return self.cells.get(line, {}).get(at)

    def formula(self, line: int, at: int) -> str | None:
        cell = self.cell(line, at)
        formula = None if cell is None else cell.find("{*}f")
        if formula is None:
            return None
        if formula.get("t") == "shared" and formula.get("si") in self._shared:
            (top, left), text = self._shared[formula.get("si")]
            return moved(text, line - top, at - left)
        return formula.text or ""

    def formula_places(self) -> list[Place]:
        return [place for place, _ in self._formula_elements()]

    def arrays(self) -> list[Area]:
        """Where one formula fills several cells."""
        elements = (
            it for _, it in self._formula_elements() if it.get("t") in ("array", "dataTable")
        )
        return [Area.of(it.get("ref", "A1"), self.name.lower()) for it in elements]

    def merged(self) -> list[Area]:
        return [Area.of(it.get("ref", ""), None) for it in self.root.iter("{*}mergeCell")]

    def array_places(self) -> Iterator[Place]:
        for area in self.arrays():
            for line in range(area.top, area.bottom + 1):
                yield from ((line, at) for at in self.cells.get(line, ()) if area.holds(line, at))

    def has_result(self, line: int, at: int) -> bool:
        cell = self.cells[line][at]
        value = cell.findtext("{*}v")
        return bool(value) or cell.get("t") in ("str", "inlineStr")

    def forget_result(self, line: int, at: int) -> None:
        cell = self.cells[line][at]
        cell.attrib.pop("t", None)
        for value in cell.findall("{*}v"):
            cell.remove(value)

    def made(self, line: int, at: int) -> Element:
        """The cell, which is made if it is not there."""
        if line not in self.lines:
            data = next(self.root.iterchildren("{*}sheetData"))
            row, index = new_element(data, "row", r=str(line)), bisect(self._order, line)
            if index:
                self.lines[self._order[index - 1]].addnext(row)
            else:
                data.insert(0, row)
            self._order.insert(index, line)
            self.lines[line], self.cells[line] = row, {}
        row, cells = self.lines[line], self.cells[line]
        if at not in cells:
            row.attrib.pop("spans", None)
            index = sum(other < at for other in cells)
            cells[at] = new_element(row, "c", r=f"{letters(at)}{line}")
            row.insert(index, cells[at])
        return cells[at]

    def write(self, line: int, at: int, value: Any) -> None:
        """`value` is what `typed` gives. The cell keeps its format."""
        cell = self._emptied(line, at)
        if isinstance(value, bool):
            cell.set("t", "b")
            _add(cell, "v").text = str(int(value))
        elif isinstance(value, Decimal):
            _add(cell, "v").text = str(value)
        elif value is not None:
            if len(value) > MAX_CELL:
                raise SheetError(f"A text is longer than the {MAX_CELL:,} characters of a cell.")
            cell.set("t", "inlineStr")
            text = _add(_add(cell, "is"), "t")
            text.text = escaped(value)
            text.set(PRESERVE, "preserve")

    def write_formula(self, line: int, at: int, formula: str) -> None:
        _add(self._emptied(line, at), "f").text = formula

    def reword_formula(self, line: int, at: int, text: str) -> None:
        """The cell keeps its result."""
        for formula in self.cells[line][at].iterfind("{*}f"):
            self._unshare(formula)
            formula.text = text

    def move(self, line: int, at: int, to: int) -> None:
        """A cell goes to another line as it is, in place of what is there."""
        if (cell := self.cell(line, at)) is None:
            return
        address = f"{letters(at)}{to}"
        for formula in cell.iterfind("{*}f"):
            self._unshare(formula)
            if formula.get("ref"):
                formula.set("ref", address)
        replaced = self.made(to, at)
        self.lines[to].replace(replaced, cell)
        cell.set("r", address)
        self.cells[to][at] = self.cells[line].pop(at)

    def _unshare(self, formula: Element) -> None:
        """Each cell that shares it gets a text of its own."""
        if formula.get("t") != "shared":
            return
        group = formula.get("si")
        for place, other in self._formula_elements():
            if other.get("t") == "shared" and other.get("si") == group:
                other.text = self.formula(*place)
                other.attrib.clear()

    def remove_lines(self, lines: list[int]) -> None:
        """Those below move up. Only for a workbook in which nothing refers to a cell."""
        gone, removed = set(lines), 0
        for line in self._order:
            row = self.lines[line]
            if line in gone:
                next(row.iterancestors()).remove(row)
                removed += 1
            elif removed:
                row.set("r", str(line - removed))
                for at, cell in self.cells[line].items():
                    cell.set("r", f"{letters(at)}{line - removed}")

    def _emptied(self, line: int, at: int) -> Element:
        cell = self.made(line, at)
        for attribute in ("t", "cm", "vm"):
            cell.attrib.pop(attribute, None)
        del cell[:]
        return cell

    def _formula_elements(self) -> Iterator[tuple[Place, Element]]:
        for formula in self.root.iterfind("{*}sheetData/{*}row/{*}c/{*}f"):
            address = next(formula.iterancestors()).get("r", "")
            column = address.rstrip("0123456789")
            yield (int(address[len(column) :]), column_number(column)), formula


def escaped(text: str) -> str:
    return NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _add(parent: Element, name: str) -> Element:
    parent.append(child := new_element(parent, name))
    return child
