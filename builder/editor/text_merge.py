"""Joins two people's changes to one text: line by line, and word by word within a line."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher

LINES = re.compile(r"[^\n]*\n")
WORDS = re.compile(r"\S+|\s")


@dataclass(frozen=True)
class _Edit:
    start: int
    end: int
    text: str
    is_mine: bool


def merge_text(base: str, mine: str, theirs: str, *, mine_wins: bool) -> str:
    """`mine_wins` decides only where both changed the same words."""

    def choose(_: str, my_words: str, their_words: str) -> str:
        return my_words if mine_wins else their_words

    def join_lines(old: str, my_lines: str, their_lines: str) -> str:
        if not old:  # Both added lines at one place.
            return their_lines + my_lines
        if not my_lines or not their_lines:
            return choose(old, my_lines, their_lines)
        return _merge(WORDS, old, my_lines, their_lines, choose)

    if base in (mine, theirs):
        return theirs if base == mine else mine
    ended = (text.replace("\r\n", "\n") + "\n" for text in (base, mine, theirs))
    return _merge(LINES, next(ended), next(ended), next(ended), join_lines).removesuffix("\n")


def _merge(
    unit: re.Pattern[str], base: str, mine: str, theirs: str, settle: Callable[[str, str, str], str]
) -> str:
    old = unit.findall(base)
    edits = _edits(old, unit.findall(mine), True) + _edits(old, unit.findall(theirs), False)
    pieces, done = [], 0
    for group in _overlapping(edits):
        start, end = group[0].start, max(edit.end for edit in group)
        was = "".join(old[start:end])
        my_text = _applied(old, start, end, [it for it in group if it.is_mine])
        their_text = _applied(old, start, end, [it for it in group if not it.is_mine])
        if my_text in (was, their_text):
            text = their_text
        elif their_text == was:
            text = my_text
        else:
            text = settle(was, my_text, their_text)
        pieces += [*old[done:start], text]
        done = end
    return "".join(pieces + old[done:])


def _edits(old: list[str], new: list[str], is_mine: bool) -> list[_Edit]:
    # The matcher is slow on long texts, and most of a text is unchanged at both ends.
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return [
        _Edit(head + start, head + end, "".join(new[new_start:new_end]), is_mine)
        for kind, start, end, new_start, new_end in steps
        if kind != "equal"
    ]


def _shared(one: list[str], other: list[str]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _overlapping(edits: list[_Edit]) -> list[list[_Edit]]:
    groups: list[list[_Edit]] = []
    for edit in sorted(edits, key=lambda it: (it.start, it.end)):
        last = groups[-1] if groups else []
        if any(edit.start < it.end or (edit.start, edit.end) == (it.start, it.end) for it in last):
            last.append(edit)
        else:
            groups.append([edit])
    return groups


def _applied(old: list[str], start: int, end: int, edits: list[_Edit]) -> str:
    pieces = []
    for edit in edits:
        pieces += [*old[start : edit.start], edit.text]
        start = edit.end
    return "".join(pieces + old[start:end])
