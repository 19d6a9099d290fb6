"""Reads one page of a listing whole, scrolling for the rows and columns that are not drawn."""

from dataclasses import replace

from blocks.services.browser.listings.sheets import Sheet
from blocks.services.browser.listings.views import (
    DRAWING_SECONDS,
    FAR,
    IncompleteError,
    Line,
    Listing,
    View,
)

MOST_ROWS = 100_000
MOST_BLANKS = 4  # In sight at once. More are rows that never came.
SCROLLING_HINT = "Narrow the list down first, or use the site's export."


async def read_page(listing: Listing, *, every_column: bool = True) -> Sheet:
    first = await to_start(listing)
    if first.unfilled:
        first = await listing.filled()
    is_wide = every_column and await hides_columns(listing, first)
    last = await _at_end(listing, first)
    is_kept = last.texts[: len(first.rows)] == first.texts
    has_grown = len(last.rows) > len(first.rows)
    was_cut_short = first.has_room or (first.stated or 0) > len(first.rows) + first.banners
    if is_kept and not is_wide and not (has_grown and was_cut_short) and not _is_stuck(last):
        sheet = Sheet.of(first)
        sheet.goes_on = has_grown
        return sheet
    return await _sweep(listing, await to_start(listing), is_wide=is_wide)


def _is_stuck(view: View) -> bool:
    return view.down.is_own and view.room > view.height


async def to_start(listing: Listing) -> View:
    view = await listing.view()
    if view.has_room:  # It draws its rows as they are needed, and may not have finished.
        view = await listing.drawn()
    if view.across.offset > 0:
        await listing.scroll("across", -FAR)
        view = await listing.drawn()
    while view.down.offset > 0 or view.down.has_wheel:
        await listing.scroll("down", -FAR)
        before, view = view, await listing.drawn()
        if (view.texts, view.down.offset) == (before.texts, before.down.offset):
            break
    return view


async def _at_end(listing: Listing, view: View) -> View:
    if not (view.down.scrolls or view.down.has_wheel):
        return view
    # Not further than the end of the rows, where an endless list watches for the reader.
    ends_at = view.rows[-1].bottom + view.room if view.rows else 0
    step = ends_at - view.height / 2
    if view.down.has_wheel:  # A script may have more rows, however high up the drawn ones end.
        step = max(step, view.height / 4)
    moved, _ = await _scroll_down(listing, view, FAR if view.down.is_own else step)
    return moved


async def _scroll_down(listing: Listing, view: View, pixels: float) -> tuple[View, bool]:
    """The view afterwards, and whether a script did the scrolling."""
    is_scripted = await listing.scroll("down", pixels)
    moved = await listing.drawn()
    if is_scripted and moved.down.offset == view.down.offset and _cannot_be_counted(moved):
        raise IncompleteError(
            "The grid shows only equal rows, and nothing tells how many there are.",
            hint=SCROLLING_HINT,
        )
    return moved, is_scripted


async def hides_columns(listing: Listing, view: View) -> bool:
    if not (view.across.scrolls or view.across.has_wheel):
        return False
    await listing.scroll("across", FAR)
    right = await listing.drawn()
    if right.columns == view.columns and right.across.offset == view.across.offset:
        return False
    await listing.scroll("across", -FAR)
    await listing.drawn()
    return _drawn_keys(right) != _drawn_keys(view)


def _drawn_keys(view: View) -> set[str]:
    return {key for row in view.rows for key in row.values}


async def step_across(listing: Listing, view: View, direction: int = 1) -> View | None:
    """The view some columns on, or None at the edge."""
    # An odd step keeps scrolled columns from lying exactly under pinned ones.
    await listing.scroll("across", direction * (view.across.size / 2 + 7))
    moved = await listing.drawn()
    is_same = moved.columns == view.columns and moved.across.offset == view.across.offset
    return None if is_same else moved


async def _whole_width(listing: Listing, view: View) -> View:
    """The rows of `view`, with the columns that are out of sight."""
    whole = replace(view, rows=[replace(row, values=dict(row.values)) for row in view.rows])
    columns = {column.key: column for column in view.columns}
    direction = -1 if view.across.offset > 0 else 1
    last = view
    while moved := await step_across(listing, last, direction):
        last = moved = await _agreeing_with(whole, listing, moved)
        columns |= {it.key: it for it in moved.columns if it.key not in columns}
        for row in whole.rows[:]:
            same = _level_with(row, moved)
            if same is None and not 0 <= row.top <= view.height:
                whole.rows.remove(row)
            elif same:
                row.values |= same.values
    pinned = [column for column in view.columns if column in last.columns]
    for column in (it for it in pinned if it.left > view.across.size / 2):
        columns[column.key] = columns.pop(column.key)
    return replace(whole, columns=list(columns.values()), across=last.across)


def _level_with(row: Line, view: View) -> Line | None:
    return next((it for it in view.rows if abs(it.top - row.top) < 3), None)


async def _agreeing_with(whole: View, listing: Listing, view: View) -> View:
    """A header may follow its body a moment late, and until then stands over other columns."""

    def clashes(row: Line) -> bool:
        same = _level_with(row, view)
        return bool(same and row.values.keys() & same.values.keys() and not row.agrees_with(same))

    async for _ in listing.tab.poll(DRAWING_SECONDS):
        if not any(clashes(row) for row in whole.rows):
            return view
        view = await listing.drawn()
    raise IncompleteError("The grid changed while it was read.", hint=SCROLLING_HINT)


async def _sweep(listing: Listing, view: View, *, is_wide: bool) -> Sheet:
    sheet = Sheet()
    whole = await _whole_width(listing, view) if is_wide else view
    sheet.join(whole, whole.in_one_run(), 0)
    first, share = view, 1.0
    while not _shows_the_end(view):
        step = _next_step(view) * share
        moved, is_scripted = await _scroll_down(listing, view, step)
        is_same = moved.rows == view.rows if is_scripted else moved.texts == view.texts
        if is_same and moved.down == view.down:
            break
        if (moved.blanks > MOST_BLANKS and not moved.down.is_at_end) or len(sheet.rows) > MOST_ROWS:
            raise _unfinished(sheet)
        is_blank = moved.has_gap and moved.has_room and not _grows_by_itself(first, moved)
        if moved.down.is_own and is_blank and moved.texts == view.texts:
            raise _unfinished(sheet)
        distance = moved.down.offset - view.down.offset or step
        whole = await _whole_width(listing, moved) if is_wide else moved
        if whole.rows and sheet.join(whole, whole.in_one_run(), distance):
            view = moved
            continue
        if share < 0.1:
            raise _unfinished(sheet)
        await listing.scroll("down", -distance)
        view, share = await listing.drawn(), share / 2
    if sheet.has_holes or _is_stuck(view) or (view.blanks > MOST_BLANKS and view.down.offset):
        raise _unfinished(sheet)
    return sheet


def _grows_by_itself(first: View, now: View) -> bool:
    """An endless list gets longer as its rows come, so blank room at its end is not for more."""
    return len(now.rows) > len(first.rows) and now.down.extent > first.down.extent + now.height


def _cannot_be_counted(view: View) -> bool:
    is_numbered = any(row.index is not None for row in view.rows)
    return len(view.rows) > 2 and not is_numbered and len(set(map(tuple, view.texts))) == 1


def _shows_the_end(view: View) -> bool:
    if view.down.has_wheel:
        return False
    is_past = view.rows and view.rows[-1].bottom < view.height / 2 and not view.has_room
    return bool(is_past) or view.down.is_at_end


def _next_step(view: View) -> float:
    """Far enough that the last rows drawn are the first in sight."""
    rows = view.in_one_run()
    reach = rows[-1].top - view.covered - view.row_height if rows else 0
    # After a long jump, a grid may only estimate where its rows go. Equal ones need it exact.
    if len({tuple(row.texts) for row in rows}) < len(rows):
        reach = min(reach, view.height / 2)
    return max(reach, view.height / 4)


def _unfinished(sheet: Sheet) -> IncompleteError:
    return IncompleteError(
        f"The grid has more rows than the {len(sheet.rows):,} that scrolling brought up.",
        hint=SCROLLING_HINT,
    )
