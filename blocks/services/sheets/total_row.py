"""Moves the Total Row of one of Excel's tables down, to make room for new rows."""

from blocks.services.sheets.formulas import Area, following
from blocks.services.sheets.grid import SheetError
from blocks.services.sheets.package import WORKBOOK, Package
from blocks.services.sheets.results import formulas_in
from blocks.services.sheets.values import letters
from blocks.services.sheets.workbook import Workbook
from blocks.services.sheets.worksheet import Worksheet


def move_total_row(book: Workbook, to: int) -> None:
    """Only the table's own columns move, and what refers to their totals follows them."""
    sheet, table = book.sheet, book.package.changing(book.table_part)
    area = Area.of(table.get("ref", ""), sheet.name.lower())
    totals = area._replace(top=area.bottom)
    _require_free(sheet, totals._replace(bottom=to))
    _redirect(book.package, sheet, totals, to - totals.top)
    for at in range(totals.left, totals.right + 1):
        sheet.move(totals.top, at, to)
    table.set("ref", str(area._replace(bottom=to)))


def _require_free(sheet: Worksheet, way: Area) -> None:
    in_use = [
        f"{letters(at)}{line}"
        for line in range(way.top + 1, way.bottom + 1)
        for at, cell in sheet.cells.get(line, {}).items()
        if way.holds(line, at) and len(cell)
    ]
    wide_arrays = [it for it in sheet.arrays() if (it.top, it.left) != (it.bottom, it.right)]
    in_use += [str(it) for it in (*sheet.merged(), *wide_arrays) if it.meets(way)]
    if in_use:
        raise SheetError(
            f"The table's Total Row cannot move down for new rows, since {in_use[0]} is in use.",
            "Move what stands under the table to its side, or to another sheet.",
        )


def _redirect(package: Package, own: Worksheet, totals: Area, down: int) -> None:
    parts = package.sheets()
    for sheet, line, at, formula in list(formulas_in(package, own)):
        if (new := following(formula, sheet.name.lower(), totals, down)) != formula:
            package.changing(parts[sheet.name])
            sheet.reword_formula(line, at, new)
    charts = [it for it in package.parts if it.startswith("xl/charts/") and it.endswith(".xml")]
    for part in (WORKBOOK, *charts):
        for entry in package.xml(part).iter("{*}definedName", "{*}f"):
            if (new := following(entry.text or "", "", totals, down)) != (entry.text or ""):
                package.changing(part)
                entry.text = new
