"""Pages that change under a step, or ask for more than it has."""

import pytest

from tests.browser.portal import click, fill, step

# As when a framework sorts a list by writing other records into the same elements.
REUSED = """<ul id=list onpointerover="if (!this.sorted) [sorted, this.sorted] = [draw(['Bolt', 'Acme']), 1]">
  <li><a></a> <button>Open</button><li><a></a> <button>Open</button></ul>
<script>function draw(names) {
  for (const [at, name] of names.entries()) {
    const [link, button] = list.children[at].children;
    [link.textContent, link.href] = [name, '/record?name=' + name];
    button.onclick = () => location = link.href;
  }
}
draw(['Acme', 'Bolt'])</script>"""


@pytest.mark.parametrize("target", ["Acme", {"words": "Open", "row": "Acme"}])
def test_element_that_has_become_another_records_is_not_clicked(engine, web, target):
    web.routes |= {"/": REUSED, "/record": "A record"}
    engine.result([step("navigation", url=web.url, actions=[click(target)])])
    assert [it.query for it in web.at("/record")] == [{"name": "Acme"}]


@pytest.mark.parametrize(
    "on_pointing",
    [
        "this.innerHTML = this.innerHTML",
        "shade.hidden = false; setTimeout(() => shade.hidden = true, 400)",
    ],
    ids=["drawn anew", "covered"],
)
def test_click_is_not_lost_to_what_the_pointer_sets_off(engine, web, on_pointing):
    web.routes["/record"] = "A record"
    web.routes["/"] = f"""<p onmouseover="if (!window.was) {{ window.was = 1; {on_pointing} }}">
      <button onclick="location = '/record'">Open</button></p>
      <div id=shade hidden style='position: fixed; inset: 0'></div>
      <style>@keyframes turn {{ to {{ rotate: 1turn }} }}</style>
      <p style='animation: turn 1s infinite; width: 9px'>+</p>"""
    engine.result([step("navigation", url=web.url, actions=[click("Open")])])
    assert len(web.at("/record")) == 1


@pytest.mark.parametrize(("answer", "warnings"), [("Too late", 0), (None, 1)])
def test_question_for_a_text_gets_the_steps_answer_or_a_warning(engine, web, answer, warnings):
    web.routes["/"] = (
        """<button onclick="location = '/done?why=' + prompt('Why?')">Reject</button>"""
    )
    web.routes["/done"] = "Rejected"
    run = engine.run(
        [step("navigation", url=web.url, actions=[click("Reject") | {"answer": answer}])]
    )
    assert (web.at("/done")[0].query, len(run.warnings)) == ({"why": answer or ""}, warnings)


def test_editor_that_checks_its_text_late_is_not_outrun(engine, web):
    web.routes["/"] = """<label>Options <textarea id=options></textarea></label>
      <button onclick="isWrong || fetch('/add', {method: 'POST'})">Add</button>
      <script>isWrong = false
      options.oninput = () => requestAnimationFrame(() => setTimeout(() => isWrong = true, 700))</script>"""
    run = engine.run(
        [step("navigation", url=web.url, actions=[fill("Options", "{"), click("Add")])]
    )
    assert "Nothing was sent" in run.failure_reason
    assert not web.at("/add")


def test_tab_that_counts_failed_records_is_no_refusal(engine, web):
    web.routes["/retry"] = {}
    web.routes["/"] = """<ul><li class=failed><a href=/>Failed <b id=count>35</b></a></ul>
      <button onclick="fetch('/retry', {method: 'POST'}).then(() => count.textContent = 34)">Confirm</button>"""
    run = engine.run([step("navigation", url=web.url, actions=[click("Confirm")])])
    assert (run.status, run.warnings) == ("completed", [])


def test_blank_choice_leaves_its_buttons_alone_and_true_is_yes(engine, web):
    web.routes["/save"] = "Saved."
    web.routes[
        "/"
    ] = """<form action=/save><label>Paid <select name=paid><option>No<option>Yes</select></label>
      <fieldset><legend>Speed</legend><label><input type=radio name=speed checked>Post</label>
      <label><input type=radio name=speed>Express</label></fieldset><button>Save</button></form>"""
    choices = [
        {"do": "select", "target": target, "value": value}
        for target, value in (("Paid", True), ("Speed", ""))
    ]
    run = engine.run([step("navigation", url=web.url, actions=[*choices, click("Save")])])
    assert [it.query for it in web.at("/save")] == [{"paid": "Yes", "speed": "on"}]
    assert "left alone" in str(run.warnings)


@pytest.mark.parametrize(
    ("takes_tags", "sent", "warnings"), [(True, "hr,remote,", 0), (False, "remote", 1)]
)
def test_second_text_for_a_field_does_not_drop_the_first_unnoticed(
    engine, web, takes_tags, sent, warnings
):
    on_blur = "if (value) { tags.textContent += value + ','; value = '' }" if takes_tags else ""
    web.routes["/save"] = "Saved."
    web.routes[
        "/"
    ] = f"""<div><label for=tag>Tags</label> <span id=tags></span><input id=tag onblur="{on_blur}"></div>
      <button onclick="location = '/save?tags=' + tags.textContent + tag.value">Save</button>"""
    actions = [fill("Tags", "hr"), fill("Tags", "remote"), click("Save")]
    run = engine.run([step("navigation", url=web.url, actions=actions)])
    assert (web.at("/save")[0].query, len(run.warnings)) == ({"tags": sent}, warnings)


def test_drop_down_that_keeps_a_longer_option_has_not_taken_the_choice(engine, web):
    web.routes[
        "/"
    ] = """<div role=combobox aria-label=State onclick="list.hidden = false">Inactive</div>
      <ul id=list role=listbox hidden onclick="hidden = true"><li role=option>Active<li role=option>Inactive</ul>"""
    choice = {"do": "select", "target": "State", "value": "Active"}
    run = engine.run([step("navigation", url=web.url, actions=[choice])])
    assert 'should show "Active", but shows "Inactive"' in run.failure_reason


@pytest.mark.parametrize(
    ("button", "script", "said"),
    [
        ("Save", "fetch('/save', {method: 'POST'}).then(() => setTimeout(complain, 600))", "taken"),
        ("Next", "who.ariaInvalid = true", 'marks "Name" as wrong'),
    ],
)
def test_late_or_wordless_refusal_is_noticed(engine, web, button, script, said):
    web.routes["/save"] = {}
    web.routes[
        "/"
    ] = f"""<label>Name <input id=who></label><button onclick="{script}">{button}</button>
      <div><p class=error id=said></div><script>complain = () => said.append('It is already taken')</script>"""
    run = engine.run(
        [step("navigation", url=web.url, actions=[fill("Name", "Ada"), click(button)])]
    )
    assert said in run.failure_reason


def test_rows_are_found_in_a_form_with_a_field_called_children_and_behind_bare_arrows(engine, web):
    def page(request):
        start = int(request.query.get("at", 0))
        row = "<tr><td><input type=checkbox name=children><td>Item {0}<td><a href=/open?n={0}>Open</a>"
        on = "<form><input type=hidden name=at value=2><input type=submit value=→></form>" * (
            not start
        )
        return f"""{on}<p>Showing rows {start} - {start + 1}, Total: 4</p>
          <form><table><tr><th><th>Name<th>{row.format(start)}{row.format(start + 1)}</table></form>"""

    web.routes |= {"/": page, "/open": "Item"}
    assert len(engine.result([step("extraction", url=web.url, table=True, pages="all")])) == 4
    engine.result(
        [step("navigation", url=web.url, actions=[click({"words": "Open", "row": "Item 1"})])]
    )
    assert [it.query for it in web.at("/open")] == [{"n": "1"}]


def test_link_that_is_drawn_anew_at_each_pointing_is_clicked(engine, web):
    web.routes["/record"] = "A record"
    web.routes["/"] = (
        """<p onpointermove="this.innerHTML = this.innerHTML"><a href=/record>Acme</a></p>"""
    )
    engine.result([step("navigation", url=web.url, actions=[click("Acme")])])
    assert len(web.at("/record")) == 1
