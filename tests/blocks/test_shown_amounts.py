import pytest

from blocks.language import shown
from blocks.language.values import to_text
from blocks.services.documents.base import Options
from blocks.services.documents.reader import read
from tests.blocks.documents import amounts_sheet
from tests.blocks.one import block, stored


def reading(*amounts, **options):
    file = stored("a.xlsx", amounts_sheet(*amounts, **options))
    return block("file_url_parser", "rows", file_url=file)


def each(*blocks, **fields):
    return block(
        "for_loop", "each", loop_over="{{ rows.output }}", loop_blocks=list(blocks), **fields
    )


@pytest.mark.parametrize(
    ("number_format", "texts"),
    [
        ("0.00", ["11.10", "80.00", "-0.50", "1.234"]),
        ('#,##0.000 "kr.";[Red]-0.000', ["11.100", "80.000", "-0.500", "1.234"]),
        ("General", ["11.1", "80", "-0.5", "1.234"]),
        ("0.00%", ["11.1", "80", "-0.5", "1.234"]),
    ],
)
def test_an_amount_prints_as_the_sheet_shows_it_and_loses_no_digit(number_format, texts):
    rows = read(amounts_sheet(11.1, 80, -0.5, 1.234, shown=number_format), "a", Options()).content
    for copy in (rows, shown.loads(shown.dumps(rows))):
        assert [to_text(row["Amount"]) for row in copy] == texts
        assert [row["Amount"] for row in copy] == [11.1, 80, -0.5, 1.234]


@pytest.mark.parametrize("typed", ["12.10", "12.00", "12.1", "12"])
def test_an_amount_that_is_typed_into_a_parameter_prints_as_typed(engine, typed):
    flow = [block("evaluate", value=["for {{ price }}", "$ price * 10"])]
    parameters = [{"key": "price", "type": "number"}]
    result = engine.result(flow, {"price": typed}, parameters=parameters)
    assert result == [f"for {typed}", float(typed) * 10]


def test_an_amount_is_typed_as_shown_also_after_a_restart(engine, web):
    fill = {"do": "fill", "target": "Amount", "value": "{{ current_item.Amount }}"}
    web.routes["/"] = "<form action=/sent><label>Amount <input name=a></label><button>Go</button>"
    web.routes["/sent"] = "<h1>Thank you</h1>"
    typing = block("action", "typing", url=web.url, actions=[fill, {"target": "Go"}])
    run = engine.run([reading(11.1, 80), each(block("wait_for_input", "ask"), typing)])
    for _ in range(2):
        engine.worker.stop(grace=1)
        engine.start_worker()
        run.answer(data={})
    assert run.status == "completed", run
    sent = [request.query["a"] for request in web.at("/sent")]
    assert sent == ["11.10", "80.00"]


def test_it_stays_a_number_in_expressions_code_lists_and_child_runs(engine):
    child = [block("evaluate", value="Pay {{ row.Amount }} {{ amount }}")]
    parameters = [{"key": "row", "type": "json"}, {"key": "amount", "type": "number"}]
    engine.publish(child, title="Child", parameters=parameters)
    first, second = "rows.output[0].Amount", "rows.output[1].Amount"
    payload = {"row": "{{ rows.output[0] }}", "amount": f"$ {second}"}
    values = {
        "sum": f"$ {first} + {second}",
        "twice": f"{{{{ {second} * 2 }}}} and",
        "more": f"{{{{ {first} > 11 and {first} == 11.1 and {second} is integer }}}}",
        "whole": f"$ [{first}.is_integer(), len(range({second})), dump_yaml([{first}])]",
        "total": "{{ total.output.sum }}",
        "code": "{{ code.output }}",
        "matched": "{{ pairs.matched | length }}",
        "child": "{{ child.output }}",
    }
    flow = [
        reading(11.1, 80),
        block("summarize", "total", items="{{ _ }}", totals={"sum": {"field": "Amount"}}),
        block("code", "code", code="return rows[0]['Amount'] + 1", parameters=["rows"]),
        block("match_rows", "pairs", items="$ rows", against=[{"Amount": "11.1"}], on="Amount"),
        block("workflow_trigger", "child", workflow="Child", payload=payload),
        block("evaluate", value=values),
    ]
    assert engine.result(flow) == {
        "sum": 91.1,
        "twice": "160 and",
        "more": True,
        "whole": [False, 80, "- 11.1\n"],
        "total": "91.1",
        "code": 12.1,
        "matched": 1,
        "child": "Pay 11.10 80.00",
    }


def test_a_new_cell_format_does_not_make_a_seen_item_new(engine):
    loop = each(block("log", message="Paid"), skip_seen="No {{ current_item.Amount }}")
    version = engine.publish([reading(11.1, shown="General"), loop])
    assert len(engine.result(version)) == 1
    assert engine.result(engine.publish([reading(11.1), loop], version.workflow)) == []
