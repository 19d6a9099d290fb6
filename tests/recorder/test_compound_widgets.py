"""Widgets that take several clicks are recorded as the value that those come to."""

import pytest

from blocks.services.browser.live.intentions import Intentions
from tests.browser.test_compound_widgets import KINDS, delivery
from tests.browser.test_meant_control import form

pytestmark = pytest.mark.slow


def record(hand, web, page, row, *clicks):
    web.routes |= {"/": f"<meta charset=utf-8>{page}", "/meant": "Saved."}
    hand.record_for_each([row], web.url)
    for selector in (*clicks, "text=Save"):
        hand.wait_until_still(selector)
        hand.click(selector)
    hand.wait_until_still("text=Saved.")
    hand.finish()


def test_day_and_time_follow_their_column(hand, web):
    clicks = [
        "#at",
        "button:text-is('20')",
        "ul >> nth=0 >> text=02",
        "ul >> nth=1 >> text=03",
        "text=OK",
    ]
    record(hand, web, delivery(range(60)), {"Delivery": "2027-03-20 02:03"}, *clicks)
    hand.replay(rows=[{"Delivery": "2027-03-09 5:30 PM"}])
    assert [it.query["at"] for it in web.at("/meant")] == ["2027-03-20 02:03", "2027-03-09 17:30"]


@pytest.mark.parametrize(
    "clicks",
    [
        ["#held", "#list >> text=Travel", "#list >> text=Office"],
        ["#held a", "#held", "#list >> text=Travel"],
    ],
    ids=["by its option", "by its cross"],
)
def test_tag_that_is_taken_away_makes_the_list_hold_only_the_rest(hand, web, clicks):
    record(hand, web, form(KINDS), {"Kinds": "Travel"}, *clicks)
    hand.replay(rows=[{"Kinds": "Travel"}, {"Kinds": "Office"}])
    sent = [list(it.query) for it in web.at("/meant")]
    assert sent == [["Travel"], ["Travel"], ["Office"]], hand.source


def test_click_on_a_dialogs_blank_space_is_no_step(hand, web):
    page = form("""<div role=dialog id=around onclick="this.className += 'x'" style='height: 400px'>
      <input name=a aria-label=A><input name=b aria-label=B><button>Save</button></div>""")
    record(hand, web, page, {"A": "Ann"}, "#around")
    assert hand.source.count("do: click") == 1


def test_control_that_comes_under_the_pointer_late_is_the_one_recorded(hand, web, monkeypatch):
    web.routes["/"] = """<label><input type=checkbox>Urgent</label>
      <button id=late hidden style='position: absolute; left: 0; width: 200px'>Audit</button>"""
    hand.record(web.url)
    aim_to_click = Intentions.aim_to_click

    async def slowly(intentions, element):
        aim = await aim_to_click(intentions, element)
        await element.frame.evaluate("late.hidden = false")
        return aim

    monkeypatch.setattr(Intentions, "aim_to_click", slowly)
    hand.click("text=Urgent")
    _, clicked = hand.finish()
    assert clicked["actions"] == [{"do": "click", "target": {"words": "Audit", "role": "button"}}]


def test_sign_in_is_kept_under_a_notice_from_before(hand, web):
    web.routes[
        "/"
    ] = """<p role=alert id=notice style='color: red'>Unauthorized. Sign in failed.</p>
      <form onsubmit="this.remove(); setTimeout(() => notice.textContent = '', 1500);
        setTimeout(() => next.hidden = false, 2000); return false">
      <input aria-label=Email><input type=password aria-label=Password><button>Sign in</button></form>
      <button id=next hidden>Orders</button>"""
    hand.record(web.url)
    hand.type("[aria-label=Email]", "ada@example.com")
    hand.type("[type=password]", "correct horse")
    hand.do("key", text="Enter")
    hand.click("text=Orders")
    assert [it["block_type"] for it in hand.finish()] == ["login", "action"]
