"""What a step expects must be in sight, and must not be denied."""

import time

from tests.browser.portal import click, fill, step
from tests.browser.test_proofs import by_script

NO_SIGNS = """<p>Not saved.</p><p>It could not be approved.</p><button>Mark as paid</button>
  <p>Balance -120.00</p><p>No results for "INV-7"</p><p>Order 9 was not found</p>
  <p style="opacity: 0">Booked</p><p style="position: fixed; top: -99px">Sent</p>
  <div style="height: 0; overflow: hidden"><p>Done</p></div>"""
SIGNS = """<p>Not saved at first, then saved.</p><p>Marked as paid</p><p>It cannot be empty.</p>
  <p>Order - 120.00</p>
  <p style="opacity: 0; margin-top: 2000px">Booked</p>"""


def seen_among(engine, web, page, words):
    web.routes["/"] = page
    looks = [
        {"do": "wait_for", "target": it, "optional": True, "wait_seconds": 0.1} for it in words
    ]
    run = engine.run([step("navigation", url=web.url, actions=looks)])
    proven = str(run.output["navigation_output"].get("proven_steps"))
    return [it for it in words if it in proven]


def test_words_that_are_denied_or_kept_out_of_sight_are_not_seen(engine, web):
    words = ["Saved", "Approved", "Paid", "120.00", "INV-7", "Order 9", "Booked", "Sent", "Done"]
    assert seen_among(engine, web, NO_SIGNS, words) == []
    assert seen_among(engine, web, SIGNS, [*words, "empty"]) == [
        "Saved",
        "Paid",
        "120.00",
        "Booked",
        "empty",
    ]


def test_what_was_there_before_does_not_excuse_a_dead_button(engine, web):
    web.routes["/"] = "<p>Customers</p>" + by_script("", "return;")
    actions = [fill("Email", "ada"), click("Save") | {"expect": "Customers"}]
    run = engine.run([step("navigation", url=web.url, actions=actions)])
    assert "Nothing was sent" in run.failure_reason


def test_message_that_has_gone_before_the_page_is_at_rest_was_seen(engine, web):
    passing = "out.textContent = 'Booked'; setTimeout(() => out.textContent = '', 1500)"
    web.routes["/"] = by_script(
        f"{passing}; fetch('/slow', {{method: 'POST', body: f.email.value}})"
    )
    web.routes |= {"/save": "ok", "/slow": lambda _: time.sleep(2.5) or "ok"}
    actions = [fill("Email", "ada"), click("Save") | {"expect": "Booked"}]
    assert engine.run([step("navigation", url=web.url, actions=actions)]).status == "completed"
