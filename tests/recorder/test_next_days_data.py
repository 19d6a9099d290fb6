"""What is recorded on one day's data must do right on another's, or fail."""

import pytest

from tests.support.engine import eventually

pytestmark = pytest.mark.slow
SUPPLIER = """<form method=post action=/saved><p><label>Name <input name=name></label>
<p><label>Country <select name=country><option>Chile<option>France</select></label>
<p><label><input type=checkbox name=approved>Approved</label>
<p><label><input type=radio name=speed value=slow>Post</label>
   <label><input type=radio name=speed value=fast>Express</label>
<p><label>Since <input name=since></label> <label>Source <input name=source></label>
<p><label>Town</label><span><input role=combobox name=town autocomplete=off oninput="towns.innerHTML =
  ['Lyon', 'Lima'].filter((it) => it.startsWith(value)).map((it) => `<li role=option>${it}`).join('')"></span>
<ul id=towns onclick="town.value = event.target.textContent; innerHTML = ''"></ul>
<p><button>Save</button></form>"""


def test_values_in_a_loop_follow_their_columns_and_the_confirmation_is_expected(
    hand, web, impatient
):
    def saved(request):
        name = request.form["name"]
        return (
            "Later"
            if name == "Cyan"
            else f"<p class=success>Supplier {name} (no. 7) has been saved."
        )

    web.routes |= {"/": SUPPLIER, "/saved": saved}
    columns = ("Name", "Country", "Approved", "Speed", "Since", "Town")
    acme, bolt = (
        dict(zip(columns, cells.split(), strict=True))
        for cells in (
            "Acme France yes Express 2026-03-19 Lyon",
            "Bolt Chile no Post 2025-01-02 Lima",
        )
    )
    hand.record_for_each([acme, bolt], web.url)
    hand.type("[name=name]", "Acme")
    hand.click("select")
    hand.do("choose", number=1)
    hand.click("[name=approved]")
    hand.click("[value=fast]")
    hand.type("[name=since]", "19.03.2026")
    hand.type("[name=source]", "Fair")
    hand.type("[name=town]", "Ly")
    hand.click("text=Lyon")
    hand.click("text=Save")
    hand.hears('page says "has been saved"')
    (loop,) = hand.finish()
    assert loop["loop_blocks"][1]["on_refusal"] == "fail"
    hand.replay(rows=[bolt])
    assert web.at("/saved")[-1].form == {
        "name": "Bolt", "country": "Chile", "speed": "slow", "since": "02.01.2025",
        "source": "Fair", "town": "Lima",
    }  # fmt: skip
    unconfirmed = hand.engine.run(hand.source, {"rows": [bolt | {"Name": "Cyan"}]})
    assert 'did not show "has been saved"' in unconfirmed.failure_reason


def test_renamed_button_is_a_miss_and_never_the_box_of_that_name(hand, web, impatient):
    page = "<form action=/found><input name=q aria-label=Search><button>{}</button></form>"
    web.routes |= {"/": page.format("Search"), "/found": "One"}
    hand.record(web.url)
    hand.type("input", "Acme")
    hand.click("button")
    hand.spot("text=One")
    hand.finish()
    web.routes["/"] = page.format("Look up")
    assert 'Could not find button "Search"' in hand.engine.run(hand.source).failure_reason


def test_every_card_is_visited_on_every_page_though_two_share_a_number(hand, web):
    def cards(*pages):
        def page(request):
            n = int(request.query.get("p", 0))
            card = "<div class=bill><h3>{0}</h3><p>Supplier: {1}</p><a href=/pay?b={0}{1}>Pay</a></div>"
            more = f"<a href=/?p={n + 1}>Next</a>" * (n + 1 < len(pages))
            return f"<div>{''.join(card.format(*it.split()) for it in pages[n])}</div>{more}"

        return page

    web.routes |= {"/": cards(["1001 Acme", "1001 Bolt", "1002 Acme"]), "/pay": "Paying"}
    hand.record(web.url)
    hand.click("text=Pay")
    hand.spot("text=Paying")
    hand.do("repeat", number=1)
    _, read, _ = hand.finish()
    assert (read["columns"], read["pages"]) == (["Title", "Supplier"], "all")
    web.routes["/"] = cards(["7 Cyan", "7 Dune"], ["7 Echo", "8 Cyan"])
    hand.replay()
    assert [it.query["b"] for it in web.at("/pay")[1:]] == ["7Cyan", "7Dune", "7Echo", "8Cyan"]


def test_link_around_much_of_a_card_is_known_by_its_title(hand, web):
    def cards(*names):
        card = """<div class=item><a href=/open?n={0}><h3>{0}</h3><p>Cut from a bar</p>
          <p>@{0}-{1}</p></a><a href=/>Owner</a></div>"""
        return f"<div>{''.join(card.format(it, n) for n, it in enumerate(names))}</div>"

    web.routes |= {"/": cards("Brass", "Steel", "Copper"), "/open": "Opened"}
    hand.record(web.url)
    hand.click("h3:text('Steel')")
    hand.spot("text=Opened")
    hand.do("repeat", number=1)
    hand.finish()
    web.routes["/"] = cards("Tin", "Zinc").replace("a bar", "a sheet")
    hand.replay()
    assert [it.query["n"] for it in web.at("/open")[1:]] == ["Tin", "Zinc"]


def test_rows_are_not_offered_for_a_menu_or_once_the_person_has_gone_on(hand, web):
    menu = "".join(
        f"<tr><td><a href=/list>{it}</a><td><a href=/>Add</a>" for it in ("Orders", "Users")
    )
    rows = "".join(f"<tr><td>A-{n}<td><a href=/one>Show</a>" for n in (1, 2))
    web.routes |= {
        "/": f"<table><tr><th>Model<th>Link{menu}</table>",
        "/list": f"<table><tr><th>Order<th>Link{rows}</table>",
        "/one": "<a href=/other>Reports</a>",
        "/other": "Elsewhere",
    }
    hand.record(web.url)
    for link in ("Orders", "Show", "Reports"):
        hand.click(f"text={link}")
    eventually(lambda: hand.listen() or hand.steps[-1]["did"] == "leave_row", 20)
    assert [bool(step["row"]) for step in hand.steps if step["did"] == "act"] == [
        False,
        True,
        False,
    ]


def test_double_click_right_click_and_drag_are_repeated(hand, web):
    web.routes["/did"] = "So"
    web.routes[
        "/"
    ] = """<script>const did = (what) => { fetch(`/did?what=${what}`); log.append(".") }</script>
      <p><button ondblclick="did('double')">Report</button>
      <p><button oncontextmenu="did('right'); return false">Order</button>
      <p><span draggable=true style="cursor: pointer">Card</span>
      <p ondragover="return false" ondrop="did('drop')">Archive</p><p id=log>"""
    hand.record(web.url)
    hand.click("text=Report", times=2)
    hand.do("right_click", **hand.spot("text=Order"))
    hand.do("down", **hand.spot("text=Card"))
    hand.do("move", **hand.spot("text=Archive"))
    hand.do("up", **hand.spot("text=Archive"))
    hand.finish()
    web.received.clear()
    hand.replay()
    assert [it.query["what"] for it in web.at("/did")] == ["double", "right", "drop"]


TAGS = """<form method=post action=/saved><p>CAPTION
<select id=tags name=tag multiple aria-hidden=true tabindex=-1
  style="position: absolute; width: 1px; height: 1px; clip: rect(0 0 0 0)">
<option>Red<option>Green<option>Blue</select>
<span id=box role=combobox aria-haspopup=true tabindex=0 onclick="list.hidden = false"
  style="display: inline-block; width: 400px; height: 24px; border: 1px solid"></span>
<p style="margin-top: 150px"><button>Save</button></form>
<ul id=list role=listbox hidden style="position: absolute; top: 40px">
<li role=option>Red<li role=option>Green<li role=option>Blue</ul>
<script>list.onclick = ({target}) => {
  [...tags.options].find((it) => it.text === target.textContent).selected = list.hidden = true;
  box.innerHTML = [...tags.selectedOptions].map((it) => `<b><i>×</i>${it.text}</b>`).join(' ');
}</script>"""


@pytest.mark.parametrize("caption", ["<label for=tags>Tags</label>", "<span>Tags</span>"])
def test_choices_in_a_widget_that_takes_several_are_one_step(hand, web, caption):
    web.routes |= {"/": TAGS.replace("CAPTION", caption), "/saved": "Saved"}
    hand.record(web.url)
    for tag in ("Green", "Blue"):
        hand.click("#box")
        hand.click(f"li:text('{tag}')")
        hand.spot(f"b:has-text('{tag}')")
    hand.click("text=Save")

    chosen, _ = hand.finish()[-1]["actions"]

    assert (chosen["do"], chosen["value"]) == ("select", ["Green", "Blue"])
    hand.replay()
    assert [it.body for it in web.at("/saved")] == [b"tag=Green&tag=Blue"] * 2


def test_table_is_known_by_the_title_over_it_and_no_other_stands_in(hand, web, impatient):
    box = (
        "<div><div>{}</div><table><tr><th>Ticket<th>Queue<tr><td>{}<td>Billing</table></div>".format
    )
    web.routes["/"] = box("Submitted by you", "T-1") + box("Assigned to you", "T-2")
    hand.record(web.url)
    hand.do("point", text="table")
    hand.click("text=T-1")
    assert hand.finish()[-1]["table"] == "Submitted by you"
    web.routes["/"] = box("Assigned to you", "T-2")
    assert 'Could not find "Submitted by you"' in hand.engine.run(hand.source).failure_reason


def test_value_goes_by_its_caption_and_a_green_badge_is_not_expected(hand, web):
    pair = "<div style='width: 200px'><small>{}</small><p>{}</p></div>".format
    lines = [
        "<b style='width: 200px'>Ticket</b><b>Number</b>",
        pair("Priority", "1. High") + pair("Status", "Open"),
        pair("Queue", "Billing") + pair("Due", "3 May"),
    ]
    grid = "".join(f"<div style='display: flex'>{it}</div>" for it in lines)
    web.routes["/ticket"] = f"<div>{grid}</div><span class='badge bg-success'>To submitter</span>"
    web.routes["/"] = "<button onclick=\"location = '/ticket'\">Open</button>"
    hand.record(web.url)
    hand.click("text=Open")
    hand.spot("text=Billing")
    hand.do("point", text="value")
    hand.click("text=Billing")
    _, opened, read = hand.finish()
    assert read["fields"] == {"queue": {"words": "Queue", "exact": True}}
    assert "expect" not in opened["actions"][0]


def test_side_menu_is_no_list_and_a_banner_no_caption(hand, web):
    group = (
        "<li><div>{0}</div><ul><li><a href=/one>New {0}</a><li><a href=/>All {0}</a></ul>".format
    )
    menu = f"<ul style='width: 200px'>{group('orders')}{group('users')}{group('stock')}</ul>"
    web.routes |= {
        "/": menu,
        "/one": "<div><p>You need to review this record.</p><h3>Acme</h3></div>",
    }
    hand.record(web.url)
    hand.click("text=New users")
    hand.spot("h3")
    hand.do("point", text="value")
    hand.click("h3")
    hand.finish()
    assert not any(step.get("row") for step in hand.steps)
    web.routes["/one"] = "<div><h3>Bolt</h3></div>"
    assert list(hand.replay().result.values()) == ["Bolt"]
