"""Steps that a scripted model showed once are repeated, checked and repaired."""

import re

import pytest

from tests.browser.portal import PASSWORD, Portal, step
from tests.browser.scripted import number, reply
from tests.support.client import admin_client

FIELD = "<p><label>Quantity <input name=quantity id=q></label></p>"
ORDER = "<button id=a name=do value=order>Order</button>"
DELETE = "<button id=b name=do value=delete>Delete</button>"
# Each with the model calls that its first run may take.
REDESIGNS = {
    "renamed ids": (FIELD.replace("id=q", "id=z") + ORDER.replace("id=a", "id=x") + DELETE, 0),
    "swapped places": (FIELD + DELETE + ORDER, 0),
    "swapped ids": (FIELD + DELETE.replace("id=b", "id=a") + ORDER.replace("id=a", "id=b"), 0),
    "moved": (f"<footer><div>{ORDER}</div></footer>{DELETE}<aside>{FIELD}</aside>", 0),
    "label as loose text": (f"<p>Quantity: <input name=quantity></p>{ORDER}{DELETE}", 0),
    "reworded field": (FIELD.replace("Quantity", "How many") + ORDER + DELETE, 0),
    "similar newcomer": (f"{FIELD}<button name=do value=all>Order all</button>{ORDER}", 0),
    "other element": (f"{FIELD}{DELETE}<input type=submit name=do value=Order>", 0),
    "reworded button": (FIELD + ORDER.replace(">Order", ">Buy") + DELETE, 1),
    "reworded, and its id and place taken": (
        FIELD + DELETE.replace("id=b", "id=a") + "<button name=do value=order>Buy</button>",
        1,
    ),
    "reworded beside a longer name": (
        f"{FIELD}<button id=a name=do value=all>Order all</button>"
        "<button name=do value=order>Buy</button>",
        1,
    ),
}


def shopper(asked):
    if "Thank you" in asked.last:
        return reply("complete", evidence=re.search(r"Thank you.*", asked.last)[0])
    order = {"do": "click", "element": number(asked, "Order|Buy")}
    if "\nREPAIR\n" in asked.last:
        return reply("repaired", order)
    quantity = re.search(r"Order (\d+) boxes", asked.last)[1]
    fill = {"do": "fill", "element": number(asked, "Quantity"), "value": quantity}
    return reply("continue", fill, order)


@pytest.fixture
def shop(engine, web, model, impatient):
    model.script = shopper
    web.show = lambda body: web.routes.update({"/": f"<form method=post action=/do>{body}</form>"})
    web.show(FIELD + ORDER + DELETE)
    web.routes["/do"] = lambda _: f"Thank you, order {len(web.received)} is placed"
    web.block = step("navigation", url=web.url, navigation_goal="Order {{ n }} boxes")
    return engine.publish([web.block], parameters=[{"key": "n", "type": "integer"}])


def orders(web):
    return [(request.form["do"].lower(), request.form["quantity"]) for request in web.at("/do")]


def test_goal_is_learned_once_and_replayed_with_other_inputs(engine, web, shop):
    first, second = engine.run(shop, {"n": 3}), engine.run(shop, {"n": 41})
    assert (first.model_calls, second.model_calls, second.status) == (2, 0, "completed"), first
    assert orders(web) == [("order", "3"), ("order", "41")]
    assert first.artifacts("screenshot")[0].details["caption"] == "Scripted continue"
    changed = web.block | {"navigation_goal": "Order {{ n }} boxes, please"}
    version = engine.publish([changed], shop.workflow, parameters=[{"key": "n", "type": "integer"}])
    assert engine.run(version, {"n": 5}).model_calls == 2


@pytest.mark.slow
def test_no_redesign_gets_a_wrong_click_and_each_repair_is_kept(engine, web, shop):
    engine.result(shop, {"n": 3})
    lesson = shop.workflow.memories.get()
    for name, (body, calls) in REDESIGNS.items():
        lesson.save()  # Each redesign meets the steps as they were first learned.
        web.show(body)
        web.received.clear()
        runs = [engine.run(shop, {"n": n}) for n in (4, 5)[: 1 + calls]]
        outcomes = [(run.status, run.model_calls) for run in runs]
        assert outcomes == [("completed", calls), ("completed", 0)][: 1 + calls], name
        assert orders(web) == [("order", "4"), ("order", "5")][: 1 + calls], name


def test_run_page_says_what_was_asked_replayed_and_repaired(engine, web, shop):
    first = engine.run(shop, {"n": 3})
    web.show(REDESIGNS["reworded button"][0])
    second, client = engine.run(shop, {"n": 4}), admin_client()
    asked, mended = (client.get(f"/runs/{run.id}/?tab=log").text for run in (first, second))
    assert "Asked the model 2 times" in asked
    assert "1. Scripted continue" in asked  # Under the step's screenshot.
    assert "Replayed 1 step, asked the model 1 time" in mended
    assert "Replayed: Type into &quot;Quantity&quot;" in mended
    assert "Repairing a step: Click &quot;Order&quot;" in mended


def test_replay_that_ends_in_a_refusal_does_not_count_as_done(engine, web, model, shop):
    engine.result(shop, {"n": 3})
    web.routes["/do"] = "Sold out"
    model.script = lambda _: reply("terminate")
    run = engine.run(shop, {"n": 4})
    assert (run.status, run.model_calls, len(orders(web))) == ("terminated", 1, 2)


def test_swapped_links_and_rows_do_not_turn_a_download_into_a_delete(engine, web, model):
    def show(numbers, verbs):
        cells = "".join(f"<td><a id=link{at} href=/{v}?{{n}}>{v}</a>" for at, v in enumerate(verbs))
        rows = "".join(f"<tr><td>INV-{n}{cells.format(n=n)}" for n in numbers)
        web.routes["/"] = f"<table><tr><th>Number<th><th>{rows}</table>"

    web.routes["/Download"] = lambda request: f"Invoice {next(iter(request.query))}".encode()
    link = r'INV-1 \| \[(\d+)\] link "Download"'
    model.script = lambda asked: reply(
        "continue", {"do": "click", "element": int(re.search(link, asked.last)[1])}
    )
    block = step("file_download", url=web.url, navigation_goal="Download {{ invoice }}")
    version = engine.publish([block], parameters=[{"key": "invoice"}])
    show([1, 2, 20], ["Download", "Delete"])
    engine.result(version, {"invoice": "INV-1"})
    show([20, 1, 2], ["Delete", "Download"])
    run = engine.run(version, {"invoice": "INV-2"})
    assert (run.read(run.result[0]), run.model_calls, web.at("/Delete")) == (b"Invoice 2", 0, [])


def test_later_loop_items_download_their_own_row_with_no_model(engine, web, model):
    portal = Portal(web, engine)
    portal.home += f"<p>Your password is {PASSWORD.replace('&', '&amp;')}</p>"
    link = r'INV-10 \| \[(\d+)\] link "PDF"'
    model.script = lambda asked: reply(
        "continue", {"do": "click", "element": int(re.search(link, asked.last)[1])}
    )
    download = step("file_download", navigation_goal="Download invoice {{ current_item }}")
    loop = step("for_loop", loop_over=["INV-10", "INV-1", "INV-11"], loop_blocks=[download])
    run = engine.run([portal.login, loop])
    names = [file["filename"] for file in run.downloaded_files]
    assert (names, run.model_calls) == (["INV-10.pdf", "INV-1.pdf", "INV-11.pdf"], 1), run
    assert "Your password is placeholder_" in model.asked[0].text
    assert model.asked[0].images


def test_learned_steps_can_be_seen_turned_into_actions_and_forgotten(engine, web, shop):
    engine.result(shop, {"n": 3})
    client, url = admin_client(), f"/workflows/{shop.workflow.id}/learned/"
    assert "Type into &quot;Quantity&quot; with {{ n }}" in client.get(url).text
    client.post(url, {"label": "navigation", "do": "write"})
    client.post(url, {"label": "navigation", "do": "forget"})
    assert "Nothing is learned yet" in client.get(url).text
    shop.workflow.refresh_from_db()
    run = engine.run(shop.workflow.draft, {"n": 8})
    assert (run.model_calls, orders(web)[-1]) == (0, ("order", "8"))
