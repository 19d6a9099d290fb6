"""The editor with a real mouse and keyboard. One module, so that they share one server."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from runs.demo import portal
from tests.editor.driving import Editor
from tests.support.pages import ADMIN, PASSWORD, sign_in, watched_page

pytestmark = pytest.mark.slow
AXE = Path(__file__).parents[1] / "vendor" / "axe" / "axe.min.js"
FLOW = """
    title: Orders  # As sales calls it.
    blocks:
      # Typed in by hand.
      - block_type: evaluate
        label: orders
        title: The orders
        value: [{Number: "007", Total: 12}, {Number: "008", Total: 900}]
      - block_type: for_loop
        label: each
        loop_over: "{{ orders.output }}"
        loop_blocks:
          - {block_type: log, label: note, message: "Order {{ current_item.Number }}"}
      - block_type: conditional
        label: choice
        branch_conditions:
          - {condition: nonempty, blocks: []}
          - {is_default: true, blocks: []}
"""


def test_the_invoice_job_is_built_from_nothing_without_typing_an_expression(editor, page, server):
    account = {"username": portal.USERNAME, "password": portal.password()}
    server.command("credential", "set", "portal", stdin=json.dumps(account))
    editor.new().add("Log in")
    editor.type("Address", portal.address())
    editor.field("Sign in as").select_option(label="portal")
    editor.add("Read a table")
    result = editor.test_block()
    expect(result).to_contain_text("Tidewick Freight")
    expect(result.get_by_alt_text("Screenshot of the page")).not_to_have_js_property(
        "naturalWidth", 0
    )

    editor.add("Filter a list")
    editor.pick("List", "2. Read a table")
    editor.press("Add a rule")
    editor.column("Status")
    editor.type("Value", "Open")
    editor.add("For each")
    editor.pick("For each item of", "3. Filter a list")
    editor.add("Download a file", editor.end_of("for_each"))
    editor.type("On", "PDF")
    editor.panel.get_by_text("Be more exact").first.click()
    editor.pick("In the row with", "This item of For each", "Number")
    expect(editor.panel.get_by_role("region", name="Preview")).to_contain_text("INV-2041")
    editor.add("Send an email")
    editor.type("To", "finance@example.com")
    editor.pick("Subject", "3. Filter a list", "How many")
    page.keyboard.type(" open invoices")
    expect(editor.field("Subject").locator(".chip")).to_have_text("How many: Filter a list")
    editor.pick("Attach", "This run", "All files so far")

    editor.press("Test run")
    expect(editor.card("log_in")).to_contain_text("Running")
    expect(editor.card("send_an_email")).to_contain_text("Succeeded", timeout=90_000)
    editor.panel.get_by_role("tab", name="Last test").click()
    captured = editor.panel.get_by_role("region", name="Captured")
    expect(captured).to_contain_text("3 open invoices")
    names = ["INV-2042.pdf", "INV-2044.pdf", "INV-2046.pdf"]
    expect(captured.get_by_role("link")).to_have_text(names)

    # On its own, the email takes the files from that test, and no browser starts.
    editor.press("Test this block")
    expect(editor.card("log_in")).not_to_contain_text("Succeeded")
    expect(editor.card("send_an_email")).to_contain_text("Succeeded")
    expect(captured.get_by_role("link")).to_have_text(names)

    editor.publish(1)
    editor.dialog.get_by_role("link", name="Run it").click()
    editor.press("Start run")
    step = page.get_by_role("link", name="Read a table")
    expect(step).to_contain_text("Succeeded", timeout=90_000)
    expect(page.get_by_role("heading", level=1)).to_contain_text("Run 1")
    step.click()
    expect(page.get_by_alt_text("Screenshot")).not_to_have_js_property("naturalWidth", 0)


def test_blocks_are_dragged_between_any_two_places(editor):
    editor.open(FLOW)
    editor.drag(editor.card("note"), editor.end_of("choice", lane=1))
    assert editor.outline == ["orders", "each", [], "choice", [], ["note"]]
    expect(editor.card("note")).to_contain_text("4")
    editor.drag(editor.card("choice"), editor.end_of("each"))
    assert editor.outline == ["orders", "each", ["choice", [], ["note"]]]
    editor.drag(editor.card("note"), editor.gap_before("orders"))
    editor.add("Wait", editor.end_of("choice"))
    editor.drag(editor.card("each"), editor.end_of("choice", lane=1))  # Into itself.
    assert editor.outline == ["note", "orders", "each", ["choice", ["wait"], []]]
    expect(editor.card("wait")).to_have_attribute("data-block-type", "wait")


def test_every_drag_has_a_keyboard_equivalent(editor, page):
    editor.open(FLOW)
    page.keyboard.press("/")
    page.keyboard.type("wait\n")
    expect(editor.field("Name")).to_be_focused()
    page.keyboard.press("Escape")
    for outline in (
        ["orders", "each", ["note"], "choice", [], ["wait"]],
        ["orders", "each", ["note"], "choice", ["wait"], []],
        ["orders", "each", ["note"], "wait", "choice", [], []],
        ["orders", "each", ["note", "wait"], "choice", [], []],
    ):
        editor.key("Alt+ArrowUp")
        assert editor.outline == outline
    expect(editor.card("wait")).to_be_focused()
    editor.key("Control+d")
    expect(editor.card("wait_2")).to_be_focused()
    page.keyboard.press("ArrowUp")
    editor.key("Delete")
    editor.gap_before("orders").press("Enter")
    page.keyboard.type("note\n")
    expect(editor.card("write_a_note")).to_be_visible()
    assert editor.outline == [
        "write_a_note",
        "orders",
        "each",
        ["note", "wait_2"],
        "choice",
        [],
        [],
    ]


def test_blocks_are_copied_disabled_collapsed_and_zoomed(editor, page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    editor.open(FLOW).select("orders")
    page.keyboard.press("Control+c")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("# Typed in by hand.\n- block_type: evaluate")
    editor.select("note")
    editor.key("Control+v")
    editor.menu("Disable")
    expect(editor.card("orders_2")).to_contain_text("Disabled")
    editor.menu("Cut")
    expect(page.locator(".is-cut")).to_have_id("block-orders_2")
    editor.end_of("choice").click()
    editor.press("Paste the cut block")
    assert editor.outline == ["orders", "each", ["note"], "choice", ["orders_2"], []]

    editor.press("Show what is in For each")
    page.reload()
    expect(editor.card("each")).to_be_visible()
    expect(editor.card("note")).to_be_hidden()
    width = editor.card("each").bounding_box()["width"]
    editor.press("Zoom out")
    assert editor.card("each").bounding_box()["width"] == pytest.approx(width * 0.9, abs=1)
    editor.drag(editor.card("orders_2"), editor.gap_before("orders"))
    assert editor.outline[0] == "orders_2"


def test_subflows_closing_blocks_and_jumps_are_edited_on_the_canvas(editor, page):
    editor.open("title: T\nblocks: [{block_type: wait, label: pause, wait_sec: 1}]")
    editor.press("Reusable part")
    editor.press("Always at the end")
    editor.add("Run a reusable part")
    editor.field("Reusable part").select_option(label="part")
    page.get_by_label("Name of the reusable part").fill("tidy_up")
    page.keyboard.press("Tab")
    for name, block in (("Reusable part tidy_up", "Stop here"), ("Always at the end", "Wait")):
        editor.add(block, page.get_by_role("region", name=name).get_by_text("Add a block here"))
    editor.select("pause")
    editor.field("Unit").select_option(label="hours")
    editor.panel.get_by_text("More settings").click()
    editor.field("Then skip to").select_option(label="2. Run a reusable part")
    expect(page.get_by_role("button", name="Skips to 2. Run a reusable part")).to_be_visible()
    data = editor.data
    assert data["blocks"][0]["wait_sec"] == 3600
    assert data["blocks"][1]["subflow"] == "tidy_up"
    assert data["subflows"]["tidy_up"][0]["block_type"] == "terminate"
    assert data["finally_blocks"][0]["block_type"] == "wait"


def test_a_pinned_block_does_not_run_and_a_write_is_captured(editor, page, web):
    web.routes["/rate"] = {"rate": "1.17"}
    editor.open(f"""
        title: T
        blocks:
          - {{block_type: http_request, label: fetch, url: "{web.url}/rate"}}
          - {{block_type: http_request, label: tell, method: POST, url: "{web.url}/tell"}}
    """)
    editor.select("fetch")
    editor.test_block()
    editor.press("Pin this result")
    expect(editor.card("fetch")).to_contain_text("Pinned")
    editor.select("tell")
    editor.panel.get_by_role("tab", name="Settings").click()
    headers = editor.panel.get_by_role("group", name="Query")
    editor.press("Add a row", headers)
    expect(editor.field("Name 1")).to_be_focused()
    page.keyboard.type("rate")
    editor.pick("Value 1", "1. Call a web service", "Rate")
    expect(editor.panel.get_by_role("region", name="Preview")).to_contain_text("1.17")
    editor.press("Test run")
    expect(editor.card("tell")).to_contain_text("Succeeded")
    editor.panel.get_by_role("tab", name="Last test").click()
    expect(editor.panel.get_by_role("region", name="Captured")).to_contain_text("rate=1.17")
    assert [request.path for request in web.received] == ["/rate"]


def test_a_block_in_a_loop_is_tested_on_the_first_item_while_others_are_unfinished(editor, page):
    editor.open(FLOW).add("Send an email", editor.gap_before("each"))
    editor.select("note")
    expect(editor.test_block()).to_contain_text("007")
    editor.press("Test run")
    expect(editor.card("send_an_email")).to_contain_text("Failed")
    expect(editor.card("orders")).to_contain_text("Succeeded")
    expect(page.locator("#progress")).to_contain_text('not finished. Fill in "To"')


def test_canvas_and_yaml_are_one_document_and_broken_yaml_loses_nothing(editor, page):
    before = editor.open(FLOW).source
    editor.select("note")
    editor.type("Name", "<b>Note</b>")
    expect(editor.card("note")).to_contain_text("<b>Note</b>")
    assert editor.source == before.replace("note, m", 'note, title: "<b>Note</b>", m')
    editor.press("YAML")
    text = page.get_by_role("textbox", name="YAML")
    expect(text).to_contain_text("<b>Note</b>")
    text.press("Control+End")
    page.keyboard.insert_text("  - {block_type: lag, label: last")
    expect(page.get_by_text("The YAML has a mistake")).to_be_visible()
    page.reload()
    expect(text).to_contain_text("{block_type: lag, label: last")
    text.press("Control+End")
    page.keyboard.type("}")
    expect(editor.card("last")).to_contain_text("There is no block type")
    expect(page.locator(".cm-lintRange-error").first).to_contain_text("lag")


def test_everything_is_undone_and_redone_also_after_a_reload(editor, page):
    states = [editor.open(FLOW).source]
    editor.select("note")
    editor.type("Name", "A word")
    editor.saved().type("Name", " or two")
    states.append(editor.source)
    editor.menu("Delete")
    states.append(editor.source)
    page.reload()
    editor.key("Control+z")
    assert editor.source == states[1]
    editor.press("Undo")
    assert editor.source == states[0]
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    page.reload()
    editor.press("Redo")
    editor.press("Redo")
    assert editor.source == states[2]


def test_an_edit_survives_a_lapsed_sign_in_and_a_reload(editor, page):
    editor.open(FLOW).select("note")
    page.context.clear_cookies(name="blockwright_session")
    editor.type("Name", "Kept")
    expect(page.get_by_role("alert")).to_contain_text("signed out")
    expect(page.locator("#saving")).to_contain_text("Not saved")
    page.reload()
    page.get_by_label("Email").fill(ADMIN)
    page.get_by_label("Password").fill(PASSWORD)
    editor.press("Sign in")
    expect(editor.card("note")).to_contain_text("Kept")

    page.context.clear_cookies()
    editor.type("Name", " twice")
    expect(page.get_by_role("alert")).to_contain_text("signed out")
    sign_in(page.context.new_page())
    assert "Kept twice" in editor.source
    page.errors[:] = [it for it in page.errors if not re.search("status of 40[13]", it)]


def test_edits_survive_a_dropped_connection_and_a_lost_reply_is_not_made_twice(editor, page):
    editor.open(FLOW).select("note")
    page.context.set_offline(True)
    editor.type("Name", "Kept")
    expect(page.locator("#saving")).to_contain_text("Not saved yet")
    page.context.set_offline(False)
    assert "Kept" in editor.source

    page.route("**/draft/*", lambda route: (route.fetch(), route.abort()), times=1)
    editor.menu("Duplicate")
    expect(editor.card("note_2")).to_be_visible()
    assert editor.outline[2] == ["note", "note_2"]
    page.errors[:] = [it for it in page.errors if "net::ERR_" not in it]


def test_references_follow_a_rename_and_a_broken_one_blocks_only_publishing(editor, page):
    editor.open(FLOW).publish(1)
    editor.press("Keep editing")
    editor.select("orders")
    editor.panel.get_by_text("More settings").click()
    editor.field("Short name in formulas").fill("sales")
    editor.key("Enter")
    editor.press("Publish")
    expect(editor.dialog.get_by_role("heading")).to_have_text("Publish these changes as version 2?")
    expect(editor.dialog.get_by_role("listitem")).to_contain_text(["Short name in formulas"])
    editor.dialog.get_by_text("Show it in YAML").click()
    expect(editor.dialog.locator("ins")).to_contain_text(["label: sales", "{{ sales.output }}"])
    expect(editor.dialog.locator("del")).to_have_count(2)
    editor.press("Publish version 2")
    editor.press("Keep editing")

    name = editor.card("sales").locator("b").inner_text()
    editor.menu("Delete")
    expect(editor.card("each")).to_contain_text(f"not in the workflow (“{name}”)")
    editor.press("Publish")
    expect(editor.dialog).to_contain_text("Mend 1 problem")
    editor.dialog.get_by_role("button", name="1. For each").click()
    expect(editor.field("For each item of")).to_be_focused()

    page.get_by_role("link", name="Version 2 is live").click()
    editor.press("Restore as the draft", page.get_by_role("region", name="Version 1"))
    assert editor.outline[0] == "orders"
    editor.press("Undo")
    assert editor.outline[0] == "each"


def test_a_file_is_imported_and_exported_whole_and_a_bad_paste_is_kept(editor, page):
    source = "# Für Müller\ntitle: März\nblocks:\n- {block_type: log, label: a, needs: A key}\n"
    page.goto("/workflows/import/")
    page.get_by_label("Or paste its text").fill("title: [unclosed")
    editor.press("Import")
    expect(page.get_by_role("alert")).to_contain_text("not valid YAML")
    expect(page.get_by_label("Or paste its text")).to_have_value("title: [unclosed")
    page.get_by_label("Or paste its text").clear()
    saved = source.replace("\n", "\r\n").encode("utf-16")
    file = {"name": "flow.yaml", "mimeType": "text/yaml", "buffer": saved}
    page.get_by_label("Choose a file").set_input_files(file)
    editor.press("Import")
    expect(page.get_by_role("region", name="Notices")).to_contain_text("A key")
    page.get_by_role("link", name="Open in the editor").click()
    page.get_by_label("More for this workflow").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export as YAML").click()
    assert download.value.suggested_filename == "märz.yaml"
    assert download.value.path().read_text() == source


def test_data_picked_into_an_address_arrives_whole(editor, web):
    web.routes["/find"] = {"found": True}
    editor.open("title: T\nblocks: [{block_type: evaluate, label: firm, value: C&D}]")
    editor.add("Call a web service")
    editor.type("Address", f"{web.url}/find?name=")
    editor.pick("Address", "1. Work out a value")
    expect(editor.field("Address").locator(".chip")).to_have_text("Work out a value")
    editor.test_block()
    assert web.received[0].query == {"name": "C&D"}


def test_data_picked_into_a_path_stays_in_one_level_unless_it_is_a_path(editor):
    editor.open(
        """
        title: T
        blocks:
          - {block_type: evaluate, label: supplier, title: Supplier, value: A/B}
          - {block_type: evaluate, label: top_folder, title: Top folder, value: a/b}
          - {block_type: move_file, label: it}
        """
    )
    editor.select("it")
    editor.pick("File", "Supplier")
    editor.pick("To", "Top folder")
    editor.page.keyboard.type("/")
    editor.pick("To", "Supplier")
    expect(editor.field("To").locator(".chip")).to_have_text(["Top folder", "Supplier"])
    moved = editor.data["blocks"][2]
    assert moved["path"] == "{{ supplier.output }}"
    assert moved["to"] == "{{ top_folder.output }}/{{ supplier.output | safe_name }}"


def test_a_templates_advice_is_a_checklist_and_the_palette_knows_everyday_words(editor, page):
    page.goto("/workflows/templates/")
    page.locator('[name=template][value="6-request-with-approval"]').click()
    expect(editor.card("decision")).to_contain_text("Name who may decide")
    page.locator("#problems > summary").click()
    page.get_by_role("group", name="Checklist").get_by_text("Name who may decide").click()
    editor.press("Done")
    assert "todo" not in editor.data["blocks"][0]
    shown = page.locator(".palette .palette__item:visible")
    assert shown.count() <= 20
    for word, name in {
        "folder": "Save files",
        "SharePoint": "Save files",
        "Outlook": "Send an email",
        "Excel": "Make a file",
        "database": "Query a database",
    }.items():
        page.get_by_label("Search blocks").fill(word)
        expect(shown.filter(has_text=name).first).to_be_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_serious_fault(browser, server, scheme):
    with watched_page(browser, server, color_scheme=scheme) as page:
        page.add_init_script(path=AXE)
        editor, faults = Editor(page), []

        def look():
            found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
            serious = [it for it in found if it["impact"] in ("serious", "critical")]
            faults.extend((it["id"], node["html"]) for it in serious for node in it["nodes"])

        page.goto("/workflows/templates/")
        look()
        editor.open(FLOW).publish(1)
        editor.press("Keep editing")
        editor.add("Filter a list")
        editor.press("Add a rule")
        editor.pick("List", "1. The orders")
        page.keyboard.press("Control+Space")
        expect(editor.panel.get_by_role("tree")).to_be_visible()
        look()
        page.keyboard.press("Escape")
        editor.field("Comparison").select_option(label="is not empty")
        editor.test_block()
        look()
        editor.press("Publish")
        editor.dialog.get_by_text("Show it in YAML").click()
        expect(editor.dialog.locator("ins").first).to_be_visible()
        look()
        editor.press("Cancel")
        editor.add("Run Python")
        editor.add("Call a web service", editor.gap_before("run_python"))
        editor.panel.get_by_text("More settings").click()
        look()
        editor.press("YAML")
        look()
        assert faults == []
