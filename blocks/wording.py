"""Small pieces of the sentences that blocks show."""


def counted(count: int, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(names: list[str], most: int = 10) -> str:
    """`a, b, c`, or `a, b and 3 more`."""
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown
