import os
from pathlib import Path

import pytest

from tests.editor.conftest import editor  # noqa: F401

IMAGES = Path(__file__).parents[2] / "docs" / "guide" / "images"


@pytest.fixture
def server(tmp_path_factory):
    """Each page of the guide starts from an empty installation."""
    from tests.support.server import Server

    with Server(tmp_path_factory.mktemp("home")) as server:
        yield server


@pytest.fixture
def picture(page):
    """Takes one of the guide's screenshots, which only `make screenshots` keeps."""
    page.set_viewport_size({"width": 1280, "height": 800})

    def take(name):
        if os.environ.get("RENEW_SCREENSHOTS"):
            page.mouse.move(0, 0)
            page.screenshot(path=IMAGES / f"{name}.png", animations="disabled")

    return take
