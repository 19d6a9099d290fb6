"""A workbook holds each formula's last result. Those that a change has outdated must go."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator

from blocks.services.sheets.formulas import Area, Names, areas_in
from blocks.services.sheets.package import WORKBOOK, Package, new_element
from blocks.services.sheets.worksheet import Place, Worksheet

BEFORE_SETTINGS = ("sheets", "functionGroups", "externalReferences", "definedNames")


class Outdated:
    """Cells whose value is no longer the one that formulas have read."""

    def __init__(self) -> None:
        self._lines: dict[tuple[str, int], list[int]] = defaultdict(list)

    def add(self, sheet: str, line: int, at: int) -> None:
        insort(self._lines[sheet.lower(), at], line)

    def any_in(self, area: Area) -> bool:
        return any(
            bisect_left(lines, area.top) < bisect_left(lines, area.bottom + 1)
            for (sheet, at), lines in self._lines.items()
            if area.sheet in (None, sheet) and area.left <= at <= area.right
        )


def forget_results(package: Package, changed: Worksheet, places: Iterable[Place]) -> None:
    outdated, parts, names = Outdated(), package.sheets(), names_in(package)
    for line, at in places:
        outdated.add(changed.name, line, at)
    waiting = [
        (sheet, line, at, list(areas_in(formula, sheet.name.lower(), line, names)))
        for sheet, line, at, formula in formulas_in(package, changed)
    ]
    if not waiting:
        return
    arrays = {
        (sheet, area.top, area.left): area
        for sheet in {sheet for sheet, *_ in waiting}
        for area in sheet.arrays()
    }
    count = None
    while len(waiting) != count:
        # Turning round each time, a balance that runs up the sheet takes no more than two passes.
        count, untouched = len(waiting), []
        for sheet, line, at, areas in waiting:
            if not any(map(outdated.any_in, areas)):
                untouched.append((sheet, line, at, areas))
                continue
            package.changing(parts[sheet.name])
            filled = arrays.get((sheet, line, at), Area(None, line, at, line, at))
            for row in range(filled.top, filled.bottom + 1):
                for column in sheet.cells.get(row, ()):
                    if filled.holds(row, column):
                        sheet.forget_result(row, column)
                        outdated.add(sheet.name, row, column)
        waiting = untouched[::-1]
    package.drop_calculation_order()
    _calculate_on_opening(package)


def formulas_in(package: Package, opened: Worksheet) -> Iterator[tuple[Worksheet, int, int, str]]:
    """Those of every sheet, each after its sheet, line and position."""
    others = (
        Worksheet(name, package.xml(part))
        for name, part in package.sheets().items()
        if name != opened.name and package.xml(part).find(".//{*}f") is not None
    )
    for sheet in (opened, *others):
        for line, at in sheet.formula_places():
            if formula := sheet.formula(line, at):
                yield sheet, line, at, formula


def names_in(package: Package) -> Names:
    defined: dict[str, str] = defaultdict(str)
    for entry in package.xml(WORKBOOK).iter("{*}definedName"):
        defined[entry.get("name", "").lower()] += f",{entry.text}"  # Each sheet may have its own.
    tables = {}
    for sheet, sheet_part in package.sheets().items():
        for _, kind, part in package.links(sheet_part):
            if kind == "table":
                table = package.xml(part)
                columns = [it.get("name", "").lower() for it in table.iter("{*}tableColumn")]
                area = Area.of(table.get("ref", ""), sheet.lower())
                tables[table.get("displayName", "").lower()] = area, columns
    return Names(dict(defined), tables)


def _calculate_on_opening(package: Package) -> None:
    book = package.changing(WORKBOOK)
    settings = book.find("{*}calcPr")
    if settings is None:
        settings = new_element(book, "calcPr")
        earlier = list(book.iterchildren(*(f"{{*}}{name}" for name in BEFORE_SETTINGS)))
        earlier[-1].addnext(settings)
    settings.set("fullCalcOnLoad", "1")
