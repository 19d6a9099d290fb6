"""Makes conditional formats and drop-down lists grow with the rows that they cover."""

from blocks.services.sheets.formulas import Area
from blocks.services.sheets.package import Element


def extend_rules(sheet: Element, last_row: Area, bottom: int) -> None:
    """Each rule that holds for cells of `last_row` then holds for those under them, to `bottom`."""
    for rule in sheet.iter("{*}conditionalFormatting"):
        _extend(rule, last_row, bottom, [])
    lists = list(sheet.iter("{*}dataValidation"))
    # A cell may have several formats, but only one validation.
    taken = [Area.of(text, None) for rule in lists for text in _ranges_of(rule)]
    for rule in lists:
        _extend(rule, last_row, bottom, taken)


def _ranges_of(rule: Element) -> list[str]:
    """Excel's newer kinds of rule have them in an element."""
    return (rule.get("sqref") or rule.findtext("{*}sqref") or "").split()


def _extend(rule: Element, last_row: Area, bottom: int, taken: list[Area]) -> None:
    ranges = _ranges_of(rule)
    areas = [Area.of(text, None) for text in ranges]
    for index, area in enumerate(areas):
        if not area.meets(last_row) or area.bottom >= bottom:
            continue
        left, right = max(area.left, last_row.left), min(area.right, last_row.right)
        under = Area(None, area.bottom + 1, left, bottom, right)
        if any(under.meets(it) for it in taken):
            continue
        if (left, right) == (area.left, area.right):
            ranges[index] = str(area._replace(bottom=bottom))
        else:  # What stands beside the table does not grow.
            ranges.append(str(under))
    if (inner := rule.find("{*}sqref")) is not None:
        inner.text = " ".join(ranges)
    elif ranges:
        rule.set("sqref", " ".join(ranges))
