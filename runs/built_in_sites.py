"""Sites that this process serves to its runs' browsers, whatever hosts are allowed."""

from collections.abc import Callable

BUILT_IN_SITES: dict[str, Callable[[], int]] = {}
"""By host name: the site's port on loopback."""
