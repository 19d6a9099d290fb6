"""Two people in one draft, each in a browser of their own, and the network coming and going."""

import re

import pytest
from playwright.sync_api import expect

from tests.editor.driving import Editor
from tests.operate.test_team import choose_password, invite
from tests.support.pages import ADMIN, PASSWORD, launch, sign_in, watched_page

BOB = "bob@example.com"
FLOW = """
    title: Shared
    blocks:
      - block_type: filter_list
        label: large
        items: [{Amount: 5, City: Ulm}]
        where:
          - {field: City, op: equals, value: Ulm}
          - {field: Amount, op: greater, value: 1}
      - block_type: send_email
        label: mail
        recipients: a@example.com
        subject: Hello
        body: "Dear all\\n\\nBest wishes"
"""


@pytest.fixture(scope="module")
def second_browser(playwright, browser, server):
    with watched_page(browser, server) as page:
        link = invite(page, BOB, "builder")
    with launch(playwright) as second:
        with watched_page(second, server, signed_in=False) as page:
            choose_password(page, link, PASSWORD)
        yield second


@pytest.fixture
def ann(editor, page):
    yield editor.open(FLOW)
    page.errors[:] = [it for it in page.errors if not re.search("net::ERR_|status of 404", it)]


@pytest.fixture
def bob(ann, second_browser, server):
    with watched_page(second_browser, server, signed_in=False) as page:
        sign_in(page, BOB)
        page.goto(ann.page.url)
        yield Editor(page).saved()
        page.errors[:] = [it for it in page.errors if "net::ERR_" not in it]


def offline(editor):
    editor.page.context.set_offline(True)


def online(editor):
    expect(editor.page.locator("#saving")).to_contain_text("Not saved yet")
    editor.page.context.set_offline(False)
    editor.saved()


def test_a_clash_takes_no_focus_shows_both_sides_and_keeps_both(ann, bob):
    ann.select("mail")
    bob.select("mail")
    offline(bob)
    ann.field("Subject").fill("Invoices")
    ann.saved()
    bob.field("Subject").fill("Reminder")
    online(bob)
    bob.page.keyboard.type(" for May")
    assert bob.data["blocks"][1]["subject"] == "Reminder for May"
    for editor in (ann, bob):
        clash = editor.page.get_by_role("region", name="Two changes clashed")
        expect(clash).to_contain_text(
            re.compile(r"Set aside\s*Invoices.*\s*Now\s*Reminder for May")
        )
    ann.press("Keep it as it is now")
    expect(clash).to_have_count(0)
    ann.page.goto(ann.page.url.partition("?")[0] + "history/?show=clashes")
    ann.press("Use what was set aside")
    assert ann.data["blocks"][1]["subject"].startswith("Invoices")


def test_deleting_a_block_sets_aside_a_colleagues_unseen_edit_but_not_ones_own(ann, bob):
    ann.select("mail")
    bob.select("large")
    offline(bob)
    ann.type("Subject", " there")
    ann.saved()
    bob.type("Value", "0")
    for label in ("large", "mail"):
        bob.card(label).click()
        bob.card(label).press("Delete")
    online(bob)
    for editor in (bob, ann):
        clash = editor.page.get_by_role("region", name="Two changes clashed")
        expect(clash).to_contain_text("Hello there")
    ann.press("Use what was set aside")
    assert [it["subject"] for it in ann.data["blocks"]] == ["Hello there"]


def test_two_tabs_of_one_account_each_undo_their_own(ann):
    ann.add("Wait")
    other = Editor(ann.page.context.new_page())
    other.page.goto(ann.page.url)
    expect(other.saved().page.get_by_role("button", name="Undo")).to_be_disabled()
    other.add("For each")
    ann.press("Undo")
    assert ann.outline == ["large", "mail", "for_each", []]


def test_offline_undo_refuses_and_undone_words_stay_in_the_history(ann):
    ann.select("mail")
    ann.field("Subject").fill("Invoices")
    ann.saved()
    offline(ann)
    ann.field("Name").fill("Mail finance")
    ann.press("Undo")
    expect(ann.page.locator(".messages")).to_contain_text("cannot undo until")
    online(ann)
    assert [ann.data["blocks"][1][key] for key in ("subject", "title")] == [
        "Invoices",
        "Mail finance",
    ]
    ann.press("Undo")
    ann.saved().add("Wait")
    expect(ann.page.get_by_role("button", name="Redo")).to_be_disabled()
    ann.page.goto(ann.page.url.partition("?")[0] + "history/")
    expect(ann.page.get_by_role("main")).to_contain_text("Mail finance")


def test_offline_a_cut_is_refused_and_so_loses_no_edit_and_takes_no_other_block(ann):
    ann.select("mail")
    offline(ann)
    ann.field("Subject").fill("Invoices")
    ann.card("mail").focus()
    ann.page.keyboard.press("Control+x")
    expect(ann.page.locator(".messages")).to_contain_text("Nothing was cut")
    ann.menu("Cut")
    expect(ann.page.locator(".messages")).to_contain_text("cannot be reached")
    ann.card("large").click()
    online(ann)
    assert (ann.outline, ann.data["blocks"][1]["subject"]) == (["large", "mail"], "Invoices")


def test_cut_and_paste_moves_a_block_with_its_pin_and_a_colleagues_edit(ann, bob):
    ann.select("large")
    ann.test_block()
    ann.press("Pin this result")
    expect(ann.card("large")).to_contain_text("Pinned")
    bob.select("large")
    offline(bob)
    bob.field("Name").fill("Large ones")
    ann.menu("Cut")
    expect(ann.page.locator(".is-cut")).to_have_id("block-large")
    ann.end_of().click()
    ann.press("Paste the cut block")
    assert ann.outline == ["mail", "large"]
    online(bob)
    assert (bob.outline, bob.data["blocks"][1]["title"]) == (["mail", "large"], "Large ones")
    expect(bob.card("large")).to_contain_text("Pinned")
    ann.end_of().click()
    ann.press("Paste the copied block")
    assert ann.outline == ["mail", "large", "large_2"]


def test_a_row_added_offline_shows_at_once_and_ends_the_news_of_a_restore(ann):
    ann.publish(1)
    ann.page.reload()
    ann.saved().add("Wait")
    ann.saved().page.goto(ann.page.url.partition("?")[0] + "versions/")
    ann.page.get_by_role("button", name=re.compile("Restore")).first.click()
    ann.select("large")
    expect(ann.page.locator(".messages")).to_contain_text("The draft is now version 1")
    offline(ann)
    ann.press("Add a rule")
    expect(ann.panel.get_by_text("New rule")).to_be_visible()
    expect(ann.page.locator(".messages")).to_be_empty()
    online(ann)
    expect(ann.panel.get_by_text("New rule")).to_have_count(0)
    expect(ann.panel.locator(".rule")).to_have_count(3)


def test_yaml_and_paragraphs_typed_offline_join_a_colleagues_changes(ann, bob):
    ann.select("mail")
    bob.select("mail")
    offline(bob)
    bob.field("Message").press("Control+End")
    bob.page.keyboard.type(", Bob")
    bob.press("YAML")
    bob.page.get_by_role("textbox", name="YAML").press("Control+End")
    bob.page.keyboard.insert_text("# Checked by Bob.")
    ann.field("Message").press("Control+Home")
    ann.page.keyboard.type("Urgent\n")
    ann.add("Wait")
    online(bob)
    assert bob.outline == ["large", "mail", "wait"]
    assert "# Checked by Bob." in bob.source
    expect(bob.page.get_by_role("textbox", name="YAML")).to_contain_text("label: wait")
    assert ann.data["blocks"][1]["body"] == "Urgent\nDear all\n\nBest wishes, Bob"
    expect(bob.page.get_by_role("region", name="Two changes clashed")).to_have_count(0)


def test_an_edit_finds_its_rule_after_a_removal_and_a_rename(ann, bob):
    ann.select("large")
    bob.select("large")
    offline(bob)
    bob.type("Value", "0")
    ann.press("Remove row 1")
    ann.rename("big")
    online(bob)
    bob.page.keyboard.type("00")  # Still in the same rule, which is now the first.
    block = bob.data["blocks"][0]
    assert (block["label"], block["where"]) == (
        "big",
        [{"field": "Amount", "op": "greater", "value": 1000}],
    )


def test_a_block_whose_reply_was_lost_is_added_once_though_another_change_follows(ann, bob):
    def lose_reply(route):
        route.fetch()
        offline(bob)
        route.abort()

    bob.page.route("**/draft/*", lose_reply, times=1)
    bob.palette("Wait").click()
    expect(ann.card("wait")).to_be_visible()
    ann.add("For each")
    online(bob)
    assert bob.outline == ["large", "mail", "wait", "for_each", []]


def test_undo_is_ones_own_and_each_sees_the_other(ann, bob):
    ann.add("Wait")
    bob.select("mail")
    bob.type("Subject", " there")
    bob.saved()
    expect(ann.page.locator("#people")).to_have_text(f"Also here: {BOB}")
    expect(ann.card("mail").get_by_title(f"{BOB} is here")).to_be_visible()
    ann.press("Undo")
    assert ann.outline == ["large", "mail"]
    assert ann.data["blocks"][1]["subject"] == "Hello there"
    expect(ann.page.get_by_role("button", name="Undo")).to_be_disabled()
    expect(bob.page.locator("#news")).to_contain_text(f"{ADMIN} undid")


def test_restoring_a_version_tells_both_and_sets_the_colleagues_changes_aside(ann, bob):
    ann.publish(1)
    bob.select("mail")
    bob.type("Subject", " there")
    bob.saved()
    ann.page.goto(ann.page.url.partition("?")[0] + "versions/")
    ann.press("Restore as the draft")
    expect(ann.page.locator(".messages")).to_contain_text(f"replaced changes by {BOB}")
    expect(bob.page.get_by_role("region", name="Two changes clashed")).to_contain_text("there")
    bob.press("Use what was set aside")
    assert bob.data["blocks"][1]["subject"] == "Hello there"


def test_offline_the_panel_shows_no_other_block_and_an_added_block_shows(ann):
    ann.select("large")
    offline(ann)
    ann.card("mail").click()
    expect(ann.panel.get_by_label("Move, duplicate or delete")).to_be_hidden()
    expect(ann.page.get_by_text("settings show as soon as the server answers")).to_be_visible()
    ann.palette("Wait").click()
    expect(ann.page.locator(".pending")).to_contain_text("Wait")
    ann.card("mail").press("Delete")
    online(ann)
    assert ann.outline == ["large", "wait"]
    expect(ann.page.locator(".pending")).to_have_count(0)


def test_a_block_added_offline_closes_the_panel_and_does_not_take_it_back(ann):
    ann.select("mail")
    offline(ann)
    ann.palette("Wait").click()
    expect(ann.panel.get_by_label("Subject", exact=True)).to_be_hidden()
    ann.card("mail").click()
    ann.type("Subject", " one")
    online(ann)
    ann.page.keyboard.type(" two")
    (mail,) = (it for it in ann.data["blocks"] if it["label"] == "mail")
    assert mail["subject"].endswith(" one two")


def test_a_name_that_still_has_focus_outlasts_a_reload(ann):
    ann.page.get_by_role("button", name="When it is started").click()
    ann.press("Add a parameter")
    ann.page.locator("[data-names=key]").fill("month")
    expect(ann.page.locator("#saving")).not_to_have_text("Draft saved")
    ann.page.reload()
    assert ann.data["parameters"] == [{"key": "month"}]


def test_waiting_edits_are_sent_only_by_whoever_made_them(ann, second_browser):
    page, address = ann.page, ann.page.url
    ann.select("mail")
    page.context.clear_cookies()
    ann.field("Subject").fill("From Ann")
    expect(page.get_by_role("alert")).to_contain_text("signed out")
    other_tab = page.context.new_page()
    sign_in(other_tab, BOB)
    with page.expect_response(lambda it: "/draft/" in it.url) as retried:
        pass
    assert retried.value.status in (401, 403)
    other_tab.goto(address)
    assert Editor(other_tab).saved().data["blocks"][1]["subject"] == "Hello"
    page.context.clear_cookies()
    sign_in(other_tab)
    assert ann.saved().data["blocks"][1]["subject"] == "From Ann"
    page.errors[:] = [it for it in page.errors if not re.search("status of 40[13]", it)]


def test_a_deleted_workflow_says_so_and_can_be_saved_as_a_new_one(ann, server):
    ann.select("mail")
    old = ann.page.url.split("/")[4]
    offline(ann)
    ann.type("Subject", " again")
    server.api.delete(f"/workflows/{old}").raise_for_status()
    ann.page.context.set_offline(False)
    expect(ann.page.locator("#saving")).to_contain_text("the workflow was deleted")
    ann.press("Save as a new workflow")
    expect(ann.page).not_to_have_url(re.compile(old))
    assert ann.data["blocks"][1]["subject"] == "Hello again"


def test_offline_a_row_moves_at_once_and_no_further_than_it_shows(editor, page):
    editor.open("title: T\nblocks: [{block_type: set, label: it, values: {a: 1, b: 2, c: 3}}]")
    editor.select("it")
    offline(editor)
    names = editor.panel.locator("#pane-settings [data-names=key]")
    editor.press("Move row 3 up")
    assert [it.input_value() for it in names.all()] == ["a", "c", "b"]
    editor.press("Move row 2 up")
    assert [it.input_value() for it in names.all()] == ["a", "b", "c"]
    for _ in range(3):
        editor.press("Move row 3 up")
    online(editor)
    assert list(editor.data["blocks"][0]["values"]) == ["c", "a", "b"]
    assert [it.input_value() for it in names.all()] == ["c", "a", "b"]
    page.errors[:] = [it for it in page.errors if "net::ERR_" not in it]


def test_a_title_that_is_typed_before_its_field_has_come_is_kept(ann):
    ann.select("mail")
    offline(ann)
    ann.page.locator("#title").click()
    ann.page.keyboard.type("Monthly ")
    online(ann)
    expect(ann.panel.locator(":focus")).to_be_visible()
    ann.page.keyboard.type("bills")
    assert ann.data["title"] == "Monthly bills"


def test_a_block_that_is_disabled_or_deleted_is_named_where_it_is_used(editor):
    editor.open(
        """
        title: T
        blocks:
          - {block_type: evaluate, label: first, value: 1, next_block_label: source}
          - {block_type: evaluate, label: source, title: Open orders, value: 1}
          - {block_type: evaluate, label: user, value: "{{ source.output }}"}
        """
    )
    editor.select("source")
    editor.menu("Disable")
    expect(editor.card("user")).to_contain_text("“Open orders”, which is skipped")
    expect(editor.card("first")).not_to_contain_text("skipped")
    editor.menu("Delete")
    expect(editor.page.locator(".messages")).to_contain_text("“Open orders” is deleted")
    expect(editor.card("user")).to_contain_text("not in the workflow (“Open orders”)")
