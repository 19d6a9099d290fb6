"""Finds Chromium. Run as a module, it prints the path, or fails if there is none that starts."""

import os
import shutil
import subprocess
from pathlib import Path

from blocks.errors import BlockError

ON_PATH = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
ON_MAC = (
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def find_chromium(chosen: str, playwrights: str) -> str:
    """The one that the user chose, else Playwright's, else one on this machine."""
    if chosen and not shutil.which(chosen):
        raise BlockError(f"BLOCKWRIGHT_BROWSER is {chosen}, which is no program.", retryable=False)
    own = playwrights if Path(playwrights).exists() else ""
    for candidate in (chosen, own, *ON_PATH, *ON_MAC):
        if candidate and (path := shutil.which(candidate)):
            return path
    raise BlockError(
        "Chromium is not installed on the worker's machine.",
        hint="Run `playwright install chromium`, or set BLOCKWRIGHT_BROWSER to its path.",
        retryable=False,
    )


if __name__ == "__main__":
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chosen_path = os.environ.get("BLOCKWRIGHT_BROWSER", "")
        found = find_chromium(chosen_path, playwright.chromium.executable_path)
    subprocess.run([found, "--version"], check=True, capture_output=True)
    print(found)
