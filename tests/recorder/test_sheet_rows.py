"""A recording for a spreadsheet's first row must key the other rows as they are."""

import pytest

from tests.recorder.test_meant_steps import TELL, listener, replayed  # noqa: F401

pytestmark = pytest.mark.slow


def test_row_is_looked_for_in_the_column_that_named_it(hand, web):
    def page(*products):
        row = """<tr><td>{0}<td>{1}<td><button onclick="tell('{0}')">Count</button>""".format
        return (
            f"{TELL}<table><tr><th>Name<th>Store<th>{''.join(row(*it) for it in products)}</table>"
        )

    web.routes["/"] = page(("Bolt", "North"), ("Washer", "South"))
    hand.record_for_each([{"Product": "Washer"}], web.url)
    hand.click("tr:nth-child(3) button")
    tomorrow = page(("Washer", "Spares"), ("Spares", "North"))
    assert replayed(hand, web, tomorrow, rows=[{"Product": "Spares"}]) == ["Spares"]


@pytest.mark.parametrize(("default", "typed", "other"), [("1", "2", "40"), ("New", "ark", "Oslo")])
def test_typing_on_from_a_default_is_the_whole_value(hand, web, default, typed, other):
    web.routes["/"] = f"""{TELL}<label>Size <input id=size value={default}></label>
      <button onclick="tell(document.all.size.value)">Save</button>"""
    hand.record_for_each([{"Size": default + typed}], web.url)
    hand.click("#size")
    hand.do("key", text="End")
    hand.do("type", text=typed)
    hand.click("button")
    assert replayed(hand, web, rows=[{"Size": other}]) == [other]


def test_day_in_a_calendar_that_opens_from_a_link_beside_its_field(hand, web):
    days = "".join(f"<a href=#>{day}</a>" for day in range(1, 32))
    web.routes["/"] = f"""{TELL}<div><label for=due>Due</label></div>
      <div><input id=due> <span><a href=#>Today</a> |
        <a href=# id=opens onclick="box.hidden = false"><span title='Choose a date'>▦</span></a></span></div>
      <p><button onclick="tell(due.value)">Save</button>
      <div id=box hidden style='position: absolute; background: white'><p>March 2027</p>
      <div style='display: grid; grid-template-columns: repeat(7, 40px)'
        onclick="due.value = event.target.textContent + '.03.2027'; box.hidden = true">{days}</div></div>"""
    hand.record_for_each([{"Due": "2027-03-15"}], web.url)
    for selector in ("#opens", "text='15'", "button"):
        hand.click(selector)
    assert replayed(hand, web, rows=[{"Due": "2028-11-02"}]) == ["02.11.2028"]


def stock(*products):
    row = "<tr><td>{0}<td>{1}<td><a href='/item?{0}-{1}'>Edit</a>".format
    return f"<table><tr><th>Name<th>Store<th>{''.join(row(*it) for it in products)}</table>"


@pytest.mark.parametrize("is_entered", [False, True])
def test_second_column_names_the_row_too_unless_it_is_entered(hand, web, is_entered):
    web.routes["/"] = stock(("Nut", "North"), ("Bolt", "North"))
    web.routes["/2"] = stock(("Bolt", "South"))
    web.routes["/item"] = f"""{TELL}<label>Store <input></label>
      <button onclick="tell(location.search)">Save</button>"""
    hand.record_for_each([{"Name": "Nut", "Store": "North"}], web.url)
    hand.click("tr:nth-child(2) a")
    if is_entered:
        hand.type("input", "North")
    hand.click("button")
    tomorrow = web.routes["/"] + "<a href=/2>Next</a>"
    saved = replayed(hand, web, tomorrow, rows=[{"Name": "Bolt", "Store": "South"}])
    assert saved == ["?Bolt-North" if is_entered else "?Bolt-South"]


def test_editor_that_opens_at_a_value_is_not_called_after_it(hand, web):
    def page(limit):
        return f"""{TELL}<p>{limit}</p><div style='position: absolute'><input name=limit value={limit}>
          <button onclick="tell(previousElementSibling.value)">Save</button></div>"""

    web.routes["/"] = page(1400)
    hand.record_for_each([{"Limit": "900"}], web.url)
    hand.click("input")
    hand.do("key", text="Control+a")
    hand.do("type", text="900")
    hand.click("button")
    assert replayed(hand, web, page(77), rows=[{"Limit": "500"}]) == ["500"]


def test_click_on_a_rows_other_text_means_its_column(hand, web):
    row = """<tr style='cursor: pointer' onclick="tell('{0}')"><td>{0}<td><span onclick=''>{1}</span>""".format
    rows = row("INV-1", "Alder") + row("INV-2", "Birch")
    web.routes["/"] = f"{TELL}<table><tr><th>Number<th>Customer{rows}</table>"
    hand.record_for_each([{"Number": "INV-1"}], web.url)
    hand.click("text=Alder")
    assert replayed(hand, web, rows=[{"Number": "INV-2"}]) == ["INV-2"]


def test_every_row_is_ticked_though_its_number_is_anothers_amount(hand, web):
    def page(*invoices):
        box = """<button role=checkbox aria-checked=false onclick="ariaChecked = true; tell({0})">
          <span style='cursor: pointer; display: block; width: 20px; height: 20px'></span></button>"""
        rows = "".join(f"<tr><td>{box}<td>{{0}}<td>{{1}}".format(*it) for it in invoices)
        return f"{TELL}<table><tr><th><th>Id<th>Amount{rows}</table>"

    web.routes["/"] = page((23, 5), (24, 5))
    hand.record(web.url)
    hand.click("tr:nth-child(2) span")
    hand.do("repeat", number=1)
    assert replayed(hand, web, page((60, 5), (61, 60))) == ["60", "61"]
    assert "do: check" in hand.source


def test_word_that_acts_in_a_clickable_row_is_not_its_cell(hand, web):
    row = """<tr style='cursor: pointer' onclick="tell('open')"><td>{0}<td width=300>
      <span onclick="event.stopPropagation(); tell('approve {0}')">Approve</span>""".format
    rows = "".join(map(row, ["INV-1", "INV-2", "INV-3"]))
    web.routes["/"] = f"{TELL}<table><tr><th>Number<th>Next step{rows}</table>"
    hand.record_for_each([{"Number": "INV-1"}], web.url)
    hand.click("tr:nth-child(2) span")
    assert replayed(hand, web, rows=[{"Number": "INV-2"}]) == ["approve INV-2"]


def test_second_column_may_have_another_heading_in_the_sheet(hand, web):
    web.routes |= {"/": stock(("Nut", "North"), ("Bolt", "North")), "/item": "A bolt"}
    hand.record_for_each([{"Product": "Bolt", "Depot": "North"}], web.url)
    hand.click("tr:nth-child(3) a")
    hand.finish()
    run = hand.engine.run(hand.source, {"rows": [{"Product": "Bolt", "Depot": "South"}]})
    assert 'and "South" too' in run.failure_reason


@pytest.mark.parametrize("typed", ["", "Ze"])
def test_plain_button_that_opens_a_list_is_one_choice(hand, web, typed):
    web.routes["/"] = f"""{TELL}<label for=kept>Customer</label><div><input type=hidden id=kept>
      <button id=opens aria-expanded=false style='width: 300px; text-align: left'
        onclick="menu.hidden = false; draw()">---</button>
      <div id=menu hidden style='position: fixed; top: 60px; background: white'>
        <div role=combobox><input id=words oninput=draw()><div id=list role=listbox
          onclick="opens.textContent = event.target.textContent; menu.hidden = true"></div></div></div></div>
      <button id=save onclick="tell(opens.textContent)">Save</button>
      <script>draw = () => list.innerHTML = ['Zeta', 'Alder', 'Yew'].filter(it => it.includes(words.value))
        .slice(0, 2).map(it => `<p role=option>${{it}}`).join('')</script>"""
    hand.record_for_each([{"Customer": "Zeta"}], web.url)
    hand.click("#opens")
    if typed:
        hand.type("#words", typed)
    hand.click("[role=option]")
    hand.click("#save")
    assert replayed(hand, web, rows=[{"Customer": "Yew"}]) == ["Yew"]


@pytest.mark.parametrize(
    ("clock", "start", "saved"),
    [
        ("06:00", "2027-03-04", "2027-03-04 06:00"),
        ("06:00", "4 March 2027 6:30 PM", "2027-03-04 18:30"),
        ("00:00", "2027-03-04", "2027-03-04 00:00"),
    ],
)
def test_calendar_with_times_never_leaves_its_own(hand, web, clock, start, saved):
    days = "".join(f"<a href=#>{day}</a>" for day in range(1, 32))
    web.routes["/"] = f"""{TELL}<label>Start <input id=start onclick="box.hidden = false"></label>
      <button onclick="tell(start.value)">Save</button>
      <div id=box hidden style='position: absolute; background: white'><p>March 2027</p>
      <div style='display: grid; grid-template-columns: repeat(7, 40px)'
        onclick="start.value = `2027-03-${{event.target.textContent.padStart(2, 0)}} 04:52`">{days}</div>
      <p onclick="start.value = start.value.slice(0, 11) + event.target.textContent; box.hidden = true">
      <a href=#>00:00</a> <a href=#>06:00</a></div>"""
    hand.record_for_each([{"Start": "2027-03-15"}], web.url)
    for selector in ("#start", "text='15'", f"text='{clock}'", "button"):
        hand.click(selector)
    assert replayed(hand, web, rows=[{"Start": start}]) == [saved]


def test_radio_button_in_a_box_of_its_label_is_a_choice(hand, web):
    radio = """<li><label for={0}><div style='cursor: pointer'><input type=radio name=way id={0} hidden>
      <span>{0}</span></div></label>""".format
    web.routes[
        "/"
    ] = f"""{TELL}<div><label>Delivery</label><ul>{radio("Mail")}{radio("Post")}</ul></div>
      <button onclick="tell(document.querySelector(':checked').id)">Save</button>"""
    hand.record_for_each([{"Delivery": "Post"}], web.url)
    hand.click("text=Post")
    hand.click("button")
    assert replayed(hand, web, rows=[{"Delivery": "Mail"}]) == ["Mail"]
    assert "do: select" in hand.source
