"""Small pieces of the sentences that blocks show."""


def counted(count: int, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
