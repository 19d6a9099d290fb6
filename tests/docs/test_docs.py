import re
from pathlib import Path

import pytest

from blocks.language import yaml_io
from blocks.loader import load
from blocks.workflows.reference import reference

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_block_reference_is_current():
    assert (ROOT / "docs" / "blocks.md").read_text() == reference(), "run `make reference`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_workflows_are_valid_and_its_links_lead_somewhere(page):
    text = page.read_text()
    for source in re.findall(r"```yaml\n(.*?)```", text, re.DOTALL):
        data = yaml_io.parse(source)[0].data
        if "blocks" not in data:  # A few blocks on their own, which may use names from before them.
            blocks = data if isinstance(data, list) else [data]
            source = yaml_io.dump({"title": "Part", "undefined": "empty", "blocks": blocks})
        assert list(map(str, load(source).mistakes)) == []
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
