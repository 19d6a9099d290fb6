"""Changes to a draft that could alter its result, and results that could mislead."""

import pytest
from django.urls import reverse

from accounts.models import Role
from blocks.language import yaml_io
from blocks.loader import load
from builder.editor import drafts
from builder.editor.checklist import checklist
from builder.editor.corrections import ignored_corrections
from builder.editor.document import Place
from builder.editor.field_operations import AddRow, NameRow, SetField, Unset
from builder.editor.operations import Add, Delete, Duplicate, Move, Paste, Rename
from builder.editor.wording import condition_words
from builder.models import Workflow
from builder.publishing import publish
from tests.editor.test_drafts import client_with
from tests.support.engine import RunView
from tests.support.web import Reply

BRANCHES = [
    {
        "where": [{"op": "not_empty"}],
        "blocks": [{"block_type": "log", "label": "inner", "message": 1}],
    },
    {"is_default": True, "blocks": []},
]


def value(label, given=1):
    return {"block_type": "evaluate", "label": label, "title": label.title(), "value": given}


class Edited:
    def __init__(self, *blocks, **top):
        self.id = drafts.create(yaml_io.dump({"title": "T", **top, "blocks": list(blocks)})).id

    def change(self, wanted):
        return drafts.change(self.id, wanted).remark

    @property
    def workflow(self):
        return Workflow.objects.get(pk=self.id)

    def __getitem__(self, label):
        return drafts.editable(self.workflow.draft).blocks[label].data

    def address(self, name, label):
        return f"{reverse(name, args=[self.id])}?block={label}"


@pytest.fixture
def client(engine):
    return client_with(Role.BUILDER)


@pytest.fixture
def tested(engine, client, monkeypatch):
    monkeypatch.setenv("BLOCKWRIGHT_ALLOW_HOSTS", "127.0.0.1")

    def run(draft, label):
        run_id = client.post(draft.address("start_test", label)).json()["started"]
        return RunView(run_id).wait()

    return run


def test_an_if_goes_on_looking_at_its_block_when_another_comes_between(engine):
    unnamed = {"block_type": "conditional", "label": "choice", "branch_conditions": BRANCHES}
    draft = Edited(value("call"), unnamed, value("other"))
    remark = draft.change(Move(block="other", place=Place(before="choice")))
    assert draft["choice"]["value"] == "{{ call.output }}"
    assert "still uses “Call”" in remark
    draft.change(Add(block_type="conditional", place=Place(before="other")))
    assert draft["if_otherwise"]["value"] == "{{ call.output }}"


def test_a_step_number_follows_its_block_and_what_cannot_follow_is_listed(engine):
    uses = value("uses", "$ steps[0].output + outputs[1]")
    draft = Edited(value("one"), value("two"), uses, value("last", "$ _ * 2"))
    assert draft.change(Move(block="two", place=Place(before="one"))) == ""
    assert draft["uses"]["value"] == "$ steps[1].output + outputs[0]"
    assert "Check “Last”" in draft.change(Add(block_type="wait", place=Place(before="last")))
    assert "no longer “Uses”" in draft["last"]["todo"][0]
    draft.change(Delete(block="one"))
    assert "steps[1], which is no longer “One”" in draft["uses"]["todo"][0]


def test_a_renamed_parameter_is_followed_through_the_runs_inputs(engine):
    uses = "{{ run.inputs.limit }} {{ run.inputs['limit'] }} {{ run.inputs.get('limit') }}"
    draft = Edited(value("it", uses), parameters=[{"key": "limit"}])
    draft.change(NameRow(block="@", path=["parameters", 0, "key"], name="most"))
    assert draft["it"]["value"] == uses.replace("limit", "most")


def test_the_editor_says_what_a_removal_or_a_switch_took_with_it(engine):
    draft = Edited({"block_type": "conditional", "label": "it", "branch_conditions": BRANCHES})
    rules = ["branch_conditions", 0, "where"]
    assert "emptied" in draft.change(SetField(block="it", path=rules, value=""))
    assert "1 block" in draft.change(Unset(block="it", path=rules[:2]))


def test_a_pin_and_samples_belong_to_the_block_and_not_to_its_name(client, tested):
    draft = Edited(value("work_out_a_value", {"Town": "Ulm"}), value("after"))
    tested(draft, "work_out_a_value")
    client.post(draft.address("pin", "work_out_a_value"))
    draft.change(Rename(block="work_out_a_value", name="town"))
    last = client.get(draft.address("last_test", "town")).text
    assert "Pinned." in last
    assert "Succeeded" in last
    assert "out of date" not in last
    draft.change(drafts.Step(op="undo"))
    assert "Pinned." in client.get(draft.address("last_test", "work_out_a_value")).text
    draft.change(Delete(block="work_out_a_value"))
    draft.change(Add(block_type="evaluate"))
    assert "has not run yet" in client.get(draft.address("last_test", "work_out_a_value")).text


def test_a_test_runs_again_the_earlier_blocks_that_have_changed(client, tested):
    chain = value("middle", "{{ first.output }}"), value("last", "{{ middle.output }}")
    draft = Edited(value("apart"), value("first", "old rows"), *chain)
    tested(draft, "last")
    draft.change(SetField(block="first", path=["value"], value="new rows"))
    assert "out of date" in client.get(draft.address("last_test", "last")).text
    tested(draft, "last")
    last = client.get(draft.address("last_test", "last")).text
    assert "new rows" in last
    assert "earlier or pinned results of: Apart." in last


def test_the_picker_offers_the_status_of_a_failure_that_was_passed_over(client, tested, web):
    web.routes["/gone"] = Reply("No", status=404)
    call = {"block_type": "http_request", "label": "call", "url": f"{web.url}/gone"}
    draft = Edited(call | {"continue_on_failure": True}, value("after"))
    tested(draft, "after")
    assert "call.status_code" in client.get(draft.address("data_in_sight", "after")).json()["tree"]


def test_only_a_tables_own_columns_are_offered_before_it_has_run(client):
    table = {"block_type": "extraction", "label": "rows", "table": True}
    keep = {"block_type": "filter_list", "label": "keep", "items": "{{ rows.output }}"}
    for given, offered in (({}, []), ({"columns": ["Town", "Sum"]}, ["Town", "Sum"])):
        address = Edited(table | given, keep).address("data_in_sight", "keep")
        assert client.get(address).json()["columns"] == offered


def test_code_that_uses_the_page_is_tested_after_the_block_that_opens_it(client, tested, web):
    web.routes["/"] = "<title>Ledger</title><p>Hello"
    code = {"block_type": "code", "label": "title", "code": "return await page.title()"}
    draft = Edited({"block_type": "goto_url", "label": "open", "url": web.url}, code)
    tested(draft, "open")
    assert tested(draft, "title").result == "Ledger"


@pytest.mark.parametrize("method", ["post", "get"])
def test_a_test_asks_before_an_earlier_block_sends_a_form(client, tested, web, method):
    web.routes["/"] = f"<form method={method} action=/next><button>Go</button></form>"
    web.routes["/next"] = "<h1>Thank you</h1>"
    steps = {"url": web.url, "actions": [{"do": "click", "target": "Go"}]}
    draft = Edited(
        {"block_type": "action", "label": "go", "title": "Go on", **steps},
        {"block_type": "print_page", "label": "keep"},
    )
    address = draft.address("start_test", "keep")
    assert "first does <b>Go on</b> for real" in client.post(address).json()["dialog"]
    assert web.received == []
    tested(draft, "go")
    assert ("dialog" in client.post(address).json()) == (method == "post")
    assert "started" in client.post(address, {"was-asked": "yes"}).json()


@pytest.mark.parametrize(
    ("address", "notices"),
    [("{{ a }}/x?q={{ a }}", 1), ("{{ a }}/x?q={{ a | urlencode }}", 0), ("{{ a }}", 0)],
)
def test_data_in_a_query_that_is_not_encoded_gets_a_notice(address, notices):
    block = {"block_type": "goto_url", "label": "it", "url": address}
    loaded = load(yaml_io.dump({"title": "T", "parameters": [{"key": "a"}], "blocks": [block]}))
    assert (len(loaded.notices), loaded.mistakes) == (notices, [])


@pytest.mark.parametrize(
    ("gone", "change"),
    [
        ("filter_a_list", Add(block_type="filter_list")),
        ("big", Paste(text="{block_type: evaluate, label: big, value: 1}")),
        ("first_2", Duplicate(block="first")),
        ("parameter", AddRow(block="@", path=["parameters"], value={})),
    ],
)
def test_nothing_new_inherits_the_uses_of_what_was_deleted(engine, gone, change):
    draft = Edited(value("first"), value("user", f"{{{{ {gone} }}}}"))
    draft.change(change)
    document = drafts.editable(draft.workflow.draft)
    assert gone not in document.names()
    (problem,) = document.problems["user"]
    assert problem.message.startswith("This uses a block or parameter that is not in the workflow")


def loop(label, *blocks, **fields):
    fields = {"title": label.title(), "loop_over": [1, 2, 3], **fields}
    return {"block_type": "for_loop", "label": label, **fields, "loop_blocks": list(blocks)}


def into(label):
    return Place(owner=label, path=["loop_blocks"])


def problems_of(draft):
    return [it.message for it in drafts.editable(draft.workflow.draft).mistakes]


def test_a_block_keeps_its_loops_item_in_an_inner_loop_and_is_stopped_in_another(engine):
    uses = value("uses", "{{ current_item }} {{ current_value }} {{ current_index + 1 }}")
    inner = loop("inner", loop_over=["x"])
    draft = Edited(loop("outer", uses, inner), loop("other"))
    draft.change(Move(block="uses", place=into("outer")))
    assert draft["uses"] == uses
    draft.change(Move(block="uses", place=into("inner")))
    run = engine.run(draft.workflow.draft)
    assert run.output["outer_output"]["results"] == [["1 1 1"], ["2 2 2"], ["3 3 3"]]
    for place in (into("other"), Place()):
        draft.change(Move(block="uses", place=place))
        assert "uses the item of “Outer”, but is not in that loop" in problems_of(draft)[0]
    draft.change(Move(block="uses", place=into("outer")))
    assert problems_of(draft) == []


def test_a_moved_loop_keeps_its_own_item_and_code_that_cannot_follow_is_listed(engine):
    item = "{{ current_item }}"
    moved = loop("moved", value("own", item), loop_over=item, collect=item, skip_seen=item)
    code = {"block_type": "code", "label": "code", "code": "return current_item"}
    draft = Edited(loop("outer", moved, code, loop("inner")))
    draft.change(Move(block="moved", place=into("inner")))
    assert draft["moved"] == moved | {"loop_over": "{{ outer.current_item }}"}
    assert "no longer that of “Outer”" in draft.change(Move(block="code", place=into("inner")))


def test_a_copy_means_its_originals_item_and_one_from_elsewhere_is_listed(engine):
    uses = value("uses", "{{ current_item }}")
    draft = Edited(loop("outer", uses, loop("inner")))
    assert draft.change(Paste(text=yaml_io.dump(uses), place=into("inner"))) == ""
    assert draft["uses_2"]["value"] == "{{ outer.current_item }}"
    foreign = yaml_io.dump(uses | {"label": "foreign"})
    assert "here is that of “Inner”" in draft.change(Paste(text=foreign, place=into("inner")))


def test_a_first_pass_never_stands_in_for_its_loop(client, tested):
    each = loop("each", value("inside", "{{ each.current_item }}"), value("beside"))
    draft = Edited(loop("outer", each), value("count", "{{ outer.output | map('length') | sum }}"))
    for _ in ("with no whole result yet", "with an earlier one"):
        tested(draft, "inside")
        assert tested(draft, "count").result == 9
    draft.change(SetField(block="beside", path=["value"], value=2))
    assert "out of date" not in client.get(draft.address("last_test", "inside")).text
    draft.change(SetField(block="each", path=["loop_over"], value=[4]))
    assert "out of date" in client.get(draft.address("last_test", "inside")).text


@pytest.mark.parametrize("shown", ["current_item", "each.current_item"])
@pytest.mark.parametrize("used", ["current_item", "each.current_item"])
def test_an_ignored_correction_is_found_however_the_item_is_named(shown, used):
    data = {"Price": f"{{{{ {shown}.Price }}}}"}
    ask = {"block_type": "human_interaction", "label": "ask", "data": data}
    each = loop("each", ask, value("pay", f"{{{{ {used}.Price }}}}"))
    document = drafts.editable(yaml_io.dump({"title": "T", "blocks": [each]}))
    assert [block.label for block, _ in ignored_corrections(document)] == ["pay"]


@pytest.mark.parametrize(
    ("fields", "rules"),
    [
        ({"block_type": "conditional", "branch_conditions": BRANCHES}, ["branch_conditions", 0]),
        ({"block_type": "filter_list", "items": []}, []),
    ],
)
def test_an_unfinished_rule_stops_the_editor_publishing_but_not_a_file(client, fields, rules):
    draft = Edited({"label": "it", **fields})
    draft.change(AddRow(block="it", path=[*rules, "where"], value={}))
    sent = {"revision": draft.workflow.revision}
    assert "This rule is unfinished" in client.post(draft.address("publish", "it"), sent).text
    assert not draft.workflow.live
    assert not load(draft.workflow.draft).mistakes


def test_a_rule_that_takes_no_value_keeps_and_shows_none(client):
    old = {"op": "not_empty", "value": 500}
    assert condition_words({"where": [old]}) == "It is not empty"
    draft = Edited({"block_type": "filter_list", "label": "it", "where": [{"value": 500}]})
    draft.change(SetField(block="it", path=["where", 0, "op"], value="not_empty"))
    assert draft["it"]["where"] == [{"op": "not_empty"}]
    assert client.get(draft.address("draft", "it")).json()["panel"].count("rule__part") == 2


def test_columns_of_a_list_are_offered_to_a_filter_and_not_to_an_if(client):
    rows = "{{ rows.output }}"
    draft = Edited(
        value("rows", [{"Amount": 1}]),
        {"block_type": "filter_list", "label": "big", "items": rows},
        {"block_type": "conditional", "label": "any", "value": rows, "branch_conditions": BRANCHES},
    )
    assert client.get(draft.address("data_in_sight", "big")).json()["columns"] == ["Amount"]
    assert client.get(draft.address("data_in_sight", "any")).json()["columns"] == []


def test_an_approvals_data_is_offered_and_using_its_source_gets_a_notice(client):
    shown = {"Price": "{{ price }}", "Not known yet": "{{ before.output.total }}"}
    draft = Edited(
        value("before", "{{ price }}"),
        {"block_type": "human_interaction", "label": "ask", "title": "Ask", "data": shown},
        value("old", "Pay {{ price }}"),
        value("new", "The price is {{ ask.output.data.Price }}, {{ before.output.totals }}"),
        parameters=[{"key": "price", "type": "number"}],
    )
    assert (
        "ask.output.data.Price" in client.get(draft.address("data_in_sight", "old")).json()["tree"]
    )
    state = client.get(draft.address("draft", "old")).json()
    assert "pick Ask › Data › Price" in state["panel"]
    assert state["standing"].count("is ignored") == 1


def remembering(label="for_each", **fields):
    fields |= {"loop_over": [1, 2], "skip_seen": "{{ current_item }}"}
    return {"block_type": "for_loop", "label": label, **fields, "loop_blocks": []}


def test_a_new_loop_does_not_get_the_memory_of_a_renamed_one(engine):
    draft = Edited(remembering())
    draft.change(Rename(block="for_each", name="debtors"))
    draft.change(Add(block_type="for_loop"))
    assert "for_each" not in drafts.editable(draft.workflow.draft).blocks


def test_a_loop_shares_its_memory_with_no_other(engine):
    debtors = remembering("debtors", title="Debtors", seen_as="for_each")
    draft = Edited(remembering(title="Sales"), debtors)
    (mistake,) = load(draft.workflow.draft).mistakes
    assert 'would leave out what "Debtors" has done' in mistake.message
    draft.change(Rename(block="for_each", name="sales"))
    assert ("seen_as" in draft["sales"], load(draft.workflow.draft).mistakes) == (False, [])


def test_a_loop_in_place_of_a_published_one_says_whose_memory_it_has(engine):
    draft = Edited(remembering(title="Debtors"))
    publish(load(draft.workflow.draft), draft.workflow)

    def cautions():
        entries = checklist(draft.workflow, drafts.editable(draft.workflow.draft))
        return [it.text for it in entries if it.kind == "caution"]

    assert cautions() == []
    draft.change(Delete(block="for_each"))
    draft.change(Paste(text=yaml_io.dump(remembering(title="Sales"))))
    assert "what the published “Debtors” has done" in cautions()[0]


def test_publish_and_versions_tell_a_renamed_block_from_one_that_took_its_name(engine, client):
    draft = Edited(value("first"))
    publish(load(draft.workflow.draft), draft.workflow)
    draft.change(Rename(block="first", name="renamed"))
    draft.change(Paste(text=yaml_io.dump(value("first") | {"title": "Second"})))
    dialog = client.get(f"/workflows/{draft.id}/publish/").text
    publish(load(draft.workflow.draft), draft.workflow)
    for page in (dialog, client.get(f"/workflows/{draft.id}/versions/").text):
        assert ("Added “Second” after “First”" in page, "Moved" in page) == (True, False)


def test_the_checklist_says_when_scans_cannot_be_read(engine, monkeypatch):
    file = "https://example.com/a"
    draft = Edited(
        {"block_type": "read_invoice", "label": "invoice", "file": file},
        {"block_type": "file_url_parser", "label": "rows", "file_url": file},
        {"block_type": "file_url_parser", "label": "photo", "file_url": file, "file_type": "image"},
    )
    monkeypatch.setenv("PATH", "")
    entries = checklist(draft.workflow, drafts.editable(draft.workflow.draft))
    assert [it.block.label for it in entries if "ocr extra" in it.text] == ["invoice", "photo"]
