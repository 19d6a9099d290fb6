"""Recording, picking, taking over and describing, with nothing but the product's pages."""

import pytest
from playwright.sync_api import expect

from runs.demo import portal
from runs.demo.invoices import as_pdf, invoices
from tests.browser.portal import step
from tests.recorder.driving import files_of
from tests.support.engine import source_of
from tests.support.model import Model
from tests.support.server import Server
from tests.support.web import Reply

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def drafter():
    with Model() as model:
        yield model


@pytest.fixture(scope="module")
def server(tmp_path_factory, drafter):
    variables = drafter.variables | {"BLOCKWRIGHT_ALLOW_HOSTS": "127.0.0.1"}
    with Server(tmp_path_factory.mktemp("home"), **variables) as server:
        yield server


def test_recorder_signs_in_reads_the_table_and_downloads_every_row(recorder, server):
    screen, twin = recorder.screen, recorder.twin
    recorder.new().press("Record")
    screen.ready()
    recorder.press("Practise on the demo portal")
    username, password = recorder.pane.locator("code").all_inner_texts()
    recorder.has("goto_url")
    twin.goto(portal.address())
    screen.type(twin.get_by_label("Email"), username)
    screen.type(twin.get_by_label("Password"), "a slip of the hand\n")
    screen.is_at("/sign-in")
    twin.get_by_role("button").click()
    screen.type(twin.get_by_label("Email"), f"{username}")
    recorder.page.keyboard.press("Tab")
    recorder.page.keyboard.type(password)
    screen.click(twin.get_by_role("button"))
    recorder.has("login")

    twin.get_by_label("Email").fill(portal.USERNAME)
    twin.get_by_label("Password").fill(portal.password())
    twin.get_by_role("button").click()
    recorder.press("Read a table")
    recorder.page.mouse.move(*screen.spot(twin.get_by_role("cell").nth(9)))
    expect(recorder.pane.locator(".browser__outline")).to_be_visible()
    screen.click(twin.get_by_role("cell").nth(9))
    recorder.says(f"Read {len(invoices())} rows of Number, Supplier")
    screen.click(twin.get_by_role("link", name="PDF").nth(2))
    recorder.has("file_download")
    recorder.press("Do this for every row")
    recorder.has("for_loop")
    recorder.finish()

    assert recorder.outline == ["log_in", "invoices", "each_row", ["download"]]
    run = recorder.run(server)
    assert files_of(server, run) == {f"{it.number}.pdf": as_pdf(it) for it in invoices()}
    stored = b"".join(path.read_bytes() for path in server.home.rglob("*") if path.is_file())
    assert b"each_row" in stored
    assert password.encode() not in stored
    assert b"a slip of the hand" not in stored


def test_recorder_goes_on_after_earlier_blocks_and_makes_a_parameter(recorder, server, web):
    web.routes |= {"/": "<form action=/found><input name=q placeholder=Customer>", "/found": "One"}
    recorder.open(source_of([step("goto_url", url=web.url)])).press("Record")
    recorder.press("Run it, then record")
    recorder.screen.ready()
    recorder.twin.goto(web.url)
    recorder.screen.type(recorder.twin.locator("input"), "Müller & Söhne\n")
    recorder.screen.is_at("hne")
    recorder.press("Customer", recorder.pane)
    expect(recorder.page.locator(".card--trigger")).to_contain_text("Asks for: Customer")
    recorder.finish()
    recorder.run(server, customer="Ada")
    assert [it.query["q"] for it in web.at("/found")] == ["Müller & Söhne", "Ada"]


def record_in_loop(recorder, rows, url):
    loop = step("for_loop", loop_over=rows, loop_blocks=[step("goto_url", url=url)])
    recorder.open(source_of([loop], title="Keying")).card("goto_url").click()
    recorder.press("Record")
    recorder.press("Run it, then record")
    recorder.screen.ready()
    recorder.twin.goto(url)
    return recorder.screen, recorder.twin


def test_column_is_not_used_by_an_address_that_only_has_its_digits(recorder, web):
    web.routes |= {"/": "Start", "/A-7/120": "<label>Name <input></label>"}
    rows = [{"Code": "A-7", "Seats": "12", "Floor": "1"}]
    screen, _ = record_in_loop(recorder, rows, web.url)
    screen.address.fill(f"{web.url}/A-7/120")
    screen.address.press("Enter")
    recorder.says("Not used yet: Seats, Floor.")


def test_recorder_in_a_loop_shows_what_would_stay_as_it_is_today(recorder, web):
    web.routes[
        "/"
    ] = """<a href=/out>Sign out</a><p><label>Day <input></label><p><label>Month <input></label>
      <p><label>City <input value=Salem></label><p><label>New password <input type=password></label>
      <p><label>Repeat <input type=password></label>"""
    rows = [{"Due": "2027-03-18", "Key": "First-Day-77"}]
    screen, twin = record_in_loop(recorder, rows, web.url)
    recorder.says("Due: 2027-03-18")
    screen.type(twin.get_by_label("New password"), "First-Day-77")
    screen.type(twin.get_by_label("Day"), "18")
    screen.type(twin.get_by_label("Month"), "03")
    screen.click(twin.get_by_label("City"))
    recorder.page.keyboard.press("Home")
    recorder.page.keyboard.type("North ")
    sources = recorder.pane.get_by_role("group", name="Where each value comes from")
    followed = [f"From the column {it}" for it in ("Key", "Due", "Due")]
    expect(sources.locator("option:checked")).to_have_text(
        [*followed, "Fixed: replaces each one's own text with “North Salem”"]
    )
    recorder.says("Not used yet: the year of Due.")
    screen.type(twin.get_by_label("Repeat"), "Another-1")
    screen.click(twin.get_by_label("Day"))
    expect(sources.locator("option:checked").last).to_have_text("Fixed: always the stored secret")
    recorder.says("To keep each one's own, only type at its end.")
    expect(recorder.pane.get_by_text("To keep each one's own")).to_be_in_viewport()
    recorder.press("OK")
    expect(recorder.pane.get_by_text("To keep each one's own")).to_be_hidden()
    recorder.finish()
    actions = recorder.data["blocks"][0]["loop_blocks"][1]["actions"]
    assert actions[0]["value"] == "{{ current_item.Key }}"


def test_recorder_in_a_loop_shows_the_row_and_where_each_value_comes_from(recorder, server, web):
    web.routes["/saved"] = "Done"
    web.routes["/"] = """<form action=/saved><p><label>Name <input name=name></label>
      <p><label>Note <input name=note></label><p><label><input type=checkbox name=ok>Checked</label>"""
    rows = [{"Name": "Acme", "Approved": "yes"}, {"Name": "Bolt", "Approved": "no"}]
    screen, twin = record_in_loop(recorder, rows, web.url)
    recorder.says("Name: Acme")
    screen.type(twin.get_by_label("Name"), "Acme")
    screen.type(twin.get_by_label("Note"), "New")
    screen.click(twin.get_by_label("Checked"))
    sources = recorder.pane.get_by_role("group", name="Where each value comes from")
    expect(sources.locator("option:checked")).to_have_text(
        ["From the column Name", "Fixed: always “New”", "Fixed: always ticked"]
    )
    expect(recorder.pane.locator("#recorder-typed button")).to_have_text(["Note"])
    recorder.says("Not used yet: Approved.")
    sources.get_by_label("Checked").select_option("From the column Approved")
    expect(sources.locator(".recorder__value--fixed")).to_have_count(1)
    expect(recorder.pane.get_by_text("Not used yet")).to_be_hidden()
    recorder.finish()
    expect(recorder.page.get_by_text("would enter it again")).to_be_visible()
    actions = recorder.data["blocks"][0]["loop_blocks"][1]["actions"]
    values = ["{{ current_item.Name }}", "New", "{{ current_item.Approved }}"]
    assert [action["value"] for action in actions] == values


def test_recorder_in_an_empty_loop_has_the_row_of_the_input_that_it_is_given(recorder, server):
    loop = step("for_loop", loop_over="{{ rows.output }}", loop_blocks=[])
    blocks = [step("evaluate", "rows", value=[{"Name": "{{ who }}"}]), loop]
    source = source_of(blocks, title="Suppliers", parameters=[{"key": "who"}])
    recorder.open(source).card("for_loop").click()
    for name in ("Acme", "Bolt"):
        recorder.press("Record")
        expect(recorder.dialog).not_to_contain_text("empty browser")
        recorder.dialog.get_by_label("Who").fill(name)
        recorder.press("Record with the first row")
        recorder.screen.ready()
        recorder.says(f"Name: {name}")
        recorder.finish()


def test_a_failed_block_is_mended_by_picking_on_the_page(recorder, page, server, web):
    rows = "".join(f"<tr><td>A-{n}<td><a href=/seen?n={n}>Look</a>" for n in (1, 2))
    web.routes |= {"/": f"<table><tr><th>Order<th>Link{rows}</table>", "/seen": "Seen"}
    gone = {"do": "click", "target": "View", "wait_seconds": 0}
    flow = [
        step("extraction", url="{{ site }}", table=True),
        step("for_loop", loop_over="{{ extraction.output }}", loop_blocks=[
            step("action", url=web.url, actions=[{"do": "scroll"}, gone]),
        ]),
    ]  # fmt: skip
    workflow = server.publish({"parameters": [{"key": "site"}], "blocks": flow})
    page.goto(f"/runs/{server.start_run(workflow, site=web.url)}/")
    page.get_by_role("link", name="Pick it on the page").click()
    expect(recorder.dialog.get_by_label("Site")).to_have_value(web.url)
    recorder.press("Run them, then pick")
    recorder.screen.ready()
    recorder.twin.goto(web.url)
    recorder.screen.click(recorder.twin.get_by_role("link").last)
    expect(recorder.pane).to_be_hidden()
    mended = recorder.data["blocks"][1]["loop_blocks"][0]["actions"][1]
    assert mended == gone | {
        "target": {
            "words": "Look",
            "role": "link",
            "row": "{{ current_item.Order }}",
            "column": "Order",
            "exact": True,
        }
    }
    assert web.at("/seen") == []


def test_a_person_watches_a_run_and_passes_its_captcha(recorder, page, server, web):
    check = (
        "<div class=g-recaptcha><label><input type=checkbox name=human>I am a person</label></div>"
    )
    web.routes["/"] = lambda it: (
        "<h1>Prices</h1>" if it.query else Reply(f"<form>{check}<button>Go on</button>", 403)
    )
    flow = [step("extraction", url=web.url, fields={"heading": {"role": "heading"}})]
    run_id = server.start_run(server.publish(flow))
    assert server.wait(run_id)["waiting_for"][0]["kind"] == "input"
    page.goto(f"/runs/{run_id}/")
    screen, twin = recorder.screen, recorder.twin
    expect(page.get_by_text("The browser, live")).to_be_visible()
    screen.is_at(f"{web.url}/")
    recorder.press("Take over")
    screen.ready()
    twin.goto(web.url)
    screen.click(twin.get_by_role("checkbox"))
    screen.click(twin.get_by_role("button"))
    screen.is_at("?human=on")
    recorder.press("Hand back")
    expect(page.locator("#run")).to_have_attribute("data-status", "completed")
    assert server.wait(run_id)["result"] == {"heading": "Prices"}


def test_a_description_becomes_a_checked_draft_only_when_accepted(recorder, page, server, drafter):
    draft = "title: Greeting\nblocks:\n  - {block_type: log, label: say, MESSAGE: </pre><b>Hello}\n"
    drafter.script = lambda asked: "It says hello.\n```yaml\n{}```".format(
        draft.replace("MESSAGE", "message" if 'Did you mean "message"' in asked.last else "mesage")
    )
    before = recorder.new().source
    recorder.press("Describe it")
    recorder.dialog.get_by_role("textbox").fill("Say hello")
    recorder.press("Draft it")
    expect(recorder.dialog.locator("ins").last).to_contain_text(
        "message: </pre><b>Hello", timeout=90_000
    )
    assert (recorder.source, len(drafter.asked)) == (before, 2)
    assert all(words in drafter.asked[0].text for words in ("Say hello", "`loop_over`", before))
    recorder.press("Use this")
    expect(recorder.card("say")).to_be_visible()
    assert recorder.source == draft.replace("MESSAGE", "message")
    expect(page.locator("#standing")).to_contain_text("Not published yet")

    drafter.script = lambda _: "I would rather not."
    recorder.press("Describe it")
    recorder.dialog.get_by_role("textbox").fill("Say it louder")
    recorder.press("Draft it")
    expect(recorder.dialog.get_by_role("alert")).to_contain_text("I would rather not")
    expect(recorder.dialog.get_by_role("textbox")).to_have_value("Say it louder")


def test_recording_that_ends_in_typing_says_that_nothing_saves_it(recorder, web):
    web.routes["/"] = "<label>Name <input></label>"
    screen, twin = record_in_loop(recorder, [{"Name": "Acme"}], web.url)
    screen.type(twin.get_by_label("Name"), "Acme")
    recorder.finish()
    expect(recorder.page.get_by_text("record the click that saves it")).to_be_visible()
