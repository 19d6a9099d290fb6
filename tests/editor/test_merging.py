"""Two people's changes to one draft, without a browser."""

import pytest

from blocks.language import yaml_io
from builder.editor import drafts, history
from builder.editor.changes import between_texts
from builder.editor.document import Place, RefusedError
from builder.editor.field_operations import NameRow, SetField, Unset
from builder.editor.operations import Add, Delete, Move, Rename
from builder.editor.text_merge import merge_text
from builder.models import Workflow

SOURCE = """\
title: T
blocks:
  - block_type: wait
    label: one
    wait_sec: 1
  - block_type: http_request
    label: call
    headers: {A: "1", B: "2"}
  - {block_type: for_loop, label: outer, loop_blocks: []}
  - {block_type: for_loop, label: inner, loop_blocks: []}
"""


class Shared:
    """Everyone still has the first draft before them."""

    def __init__(self):
        self.id = drafts.create(SOURCE).id
        self.seen = history.draft_of(self.workflow)

    @property
    def workflow(self):
        return Workflow.objects.get(pk=self.id)

    @property
    def blocks(self):
        return {it["label"]: it for it in yaml_io.parse(self.workflow.draft)[0].data["blocks"]}

    def change(self, by, wanted, **origin):
        drafts.change(self.id, wanted, origin=drafts.Origin(by, self.seen, **origin))


@pytest.fixture
def shared(engine):
    return Shared()


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "merged"),
    [
        ("a\n\nb", "A\n\nb", "a\n\nB", "A\n\nB"),
        ("pay it now", "settle it now", "pay it later", "settle it later"),
        ("a", "a\nmine", "a\ntheirs", "a\ntheirs\nmine"),
        ("a", "a b", "a\n\nnext", "a b\n\nnext"),
        ("a b", "a c", "a c", "a c"),
    ],
)
def test_changes_to_different_words_are_both_kept(base, mine, theirs, merged):
    assert {merge_text(base, mine, theirs, mine_wins=it) for it in (True, False)} == {merged}


@pytest.mark.parametrize(
    ("base", "mine", "theirs"), [("", "x", "y"), ("a@b.org", "c@b.org", "a@d.org")]
)
def test_changes_to_one_word_are_never_blended(base, mine, theirs):
    assert [merge_text(base, mine, theirs, mine_wins=it) for it in (True, False)] == [mine, theirs]


def test_typed_yaml_does_not_land_on_a_new_block_with_the_same_lines(shared):
    shared.change("ann", Add(block_type="wait", place=Place(before="one")))
    shared.change("bob", drafts.Rewrite(source=SOURCE.replace("sec: 1", "sec: 9"), typed=True))
    assert shared.blocks["one"]["wait_sec"] == 9
    assert shared.blocks["wait"].get("wait_sec") != 9
    assert not shared.workflow.clashes.exists()


def test_a_new_use_follows_a_colleagues_rename_of_a_block_or_row(shared):
    shared.change("ann", Rename(block="one", name="pause"))
    shared.change("ann", NameRow(block="call", path=["headers", 1], name="C"))
    typed = SetField(block="call", path=["headers", 1], value="{{ one.output }}", read="text")
    shared.change("bob", typed)
    assert shared.blocks["call"]["headers"] == {"A": "1", "C": "{{ pause.output }}"}


def test_an_edit_of_a_deleted_block_is_set_aside_and_can_bring_it_back(shared):
    shared.change("ann", Delete(block="call"))
    shared.change("bob", SetField(block="call", path=["url"], value="x", read="text"))
    assert "call" not in shared.blocks
    shared.change("bob", drafts.Settle(clash=shared.workflow.clashes.get().id, use_other=True))
    assert list(shared.blocks) == ["one", "call", "outer", "inner"]
    assert shared.blocks["call"]["headers"] == {"A": "1", "B": "2"}
    assert shared.blocks["call"]["url"] == "x"


HEADER = SetField(block="call", path=["headers", 1], value="9", read="text")


@pytest.mark.parametrize(
    ("edit", "removal"),
    [
        (HEADER, Delete(block="call")),
        (HEADER, Unset(block="call", path=["headers", 1])),
        (
            Move(block="one", place=Place(owner="outer", path=["loop_blocks"])),
            Delete(block="outer"),
        ),
        (drafts.Rewrite(source=SOURCE.replace("sec: 1", "sec: 1  # Why?")), Delete(block="one")),
    ],
)
def test_a_removal_sets_aside_a_colleagues_edit_that_it_had_not_seen(shared, edit, removal):
    shared.change("ann", edit)
    edited = shared.workflow.draft
    shared.change("bob", removal)
    assert shared.workflow.draft != edited
    shared.change("ann", drafts.Settle(clash=shared.workflow.clashes.get().id, use_other=True))
    assert shared.workflow.draft == edited


def test_a_removal_of_ones_own_waiting_edit_asks_nothing(shared):
    use = SetField(block="call", path=["url"], value="{{ one.output }}", read="text")
    shared.change("bob", use)
    shared.change("ann", Rename(block="one", name="pause"))
    shared.change("bob", Delete(block="call"), since=[use])
    assert list(shared.blocks) == ["pause", "outer", "inner"]
    assert not shared.workflow.clashes.exists()


def test_two_loops_moved_into_each_other_both_stay(shared):
    shared.change("ann", Move(block="inner", place=Place(owner="outer", path=["loop_blocks"])))
    other_way = drafts.editable(SOURCE)
    Move(block="outer", place=Place(owner="inner", path=["loop_blocks"])).apply(other_way)
    shared.change("bob", drafts.Rewrite(source=other_way.source(), typed=True))
    assert shared.blocks["inner"]["loop_blocks"][0]["label"] == "outer"
    assert shared.workflow.clashes.count() == 1


def test_a_field_is_saved_while_a_colleagues_yaml_is_half_typed(shared):
    shared.change("ann", drafts.Rewrite(source=SOURCE + "  - {block_type: lo", typed=True))
    shared.change("bob", SetField(block="one", path=["wait_sec"], value="7", read="number"))
    assert shared.workflow.draft == SOURCE.replace("sec: 1", "sec: 7") + "  - {block_type: lo"


def test_undo_leaves_a_step_alone_that_a_colleague_has_built_on(shared):
    shared.change("ann", Add(block_type="wait"))
    named = SetField(block="wait", path=["title"], value="Mine")
    drafts.change(shared.id, named, origin=drafts.Origin("bob"))
    with pytest.raises(RefusedError, match="Someone else has changed"):
        shared.change("ann", drafts.Step(op="undo"))
    assert shared.blocks["wait"]["title"] == "Mine"


def test_a_program_that_names_its_revision_is_still_told_of_a_newer_one(shared):
    shared.change("ann", Add(block_type="wait"))
    with pytest.raises(drafts.ConflictError):
        drafts.change(shared.id, Add(block_type="wait"), 0)


def test_changes_are_told_in_sentences_also_where_only_a_formula_differs():
    before = SOURCE.replace('A: "1"', 'A: "{{ one.output }}"')
    after = drafts.editable(before)
    after.blocks["call"].data["headers"]["A"] = "{{ one.output | round }}"
    Move(block="one", place=Place(owner="outer", path=["loop_blocks"])).apply(after)
    Delete(block="inner").apply(after)
    told = between_texts(before, after.source())
    assert [it.text for it in told] == [
        "Removed “For each”.",
        "Changed “Headers” of “Call a web service”.",
        "Moved “Wait”: it is now inside “For each”.",
    ]
    assert told[1].after == "A: [Result | round, from “Wait”], B: 2"


def test_sentences_leave_out_defaults_and_name_a_pick_as_the_picker_does():
    after = drafts.editable(SOURCE)
    after.blocks["call"].data["max_retries"] = 0
    Add(block_type="for_loop").apply(after)
    after.data["blocks"][-1]["loop_over"] = '{{ call.output | map(attribute="No") | join(", ") }}'
    (added,) = between_texts(SOURCE, after.source())
    assert added.after == "For each item of: [Every No, from “Call a web service”]"


def test_a_step_from_before_drafts_had_ids_is_undone_and_a_later_change_stays(shared):
    earlier = SOURCE.replace("sec: 1", "sec: 5")
    shared.workflow.snapshots.create(before={"source": earlier}, after={"source": SOURCE})
    shared.change("bob", Add(block_type="log"))
    shared.change("ann", drafts.Step(op="undo"))
    assert shared.blocks["one"]["wait_sec"] == 5
    assert "write_a_note" in shared.blocks
