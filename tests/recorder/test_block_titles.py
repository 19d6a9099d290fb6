"""A recorded block is named after what it sends, since that is what a question asks about."""

import pytest

from blocks.language import yaml_io
from blocks.services.browser.live.steps import Acted, Done
from builder.editor.document import Document
from builder.editor.recorded import Record

TYPES = Done(do="fill", target={"words": "Link"}, value="x", called="Link")
SUBMITS = Done(do="click", target={"words": "Submit", "role": "button"}, called="Submit")
ENTERS = Done(do="press", target={"words": "Link"}, value="Enter", called="Link")


@pytest.mark.parametrize(
    ("last", "renamed", "title"),
    [
        (SUBMITS, "", "Fill in and click Submit"),
        (ENTERS, "", "Fill in and press Enter"),
        (SUBMITS, "Book the bill", "Book the bill"),
    ],
)
def test_form_is_named_after_its_send_unless_a_person_has_named_it(last, renamed, title):
    document = Document("title: T\nblocks: []\n")
    label = Record(step=Acted(actions=[TYPES])).apply(document)
    (block,) = document.data["blocks"]
    block["title"] = renamed or block["title"]
    document = Document(yaml_io.dump(document.data))

    Record(step=Acted(actions=[last]), after=label).apply(document)

    assert [it["title"] for it in document.data["blocks"]] == [title]
