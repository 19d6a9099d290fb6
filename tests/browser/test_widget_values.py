"""What `fields` reads from a widget, and from a value that is drawn in pieces."""

import pytest

from tests.browser.portal import step
from tests.browser.test_captioned_values import UNSEEN, values

BOX = "style='width: 16px; height: 16px'"
# Each line is a caption, its markup and its value.
TICKED = [
    (
        "Plan",
        f"""<label>Plan</label><div role=radiogroup>
        <p><button role=radio aria-checked=false id=a {BOX}></button><label for=a>Free</label>
        <p><button role=radio aria-checked=true id=b {BOX}></button><label for=b>Pro</label></div>""",
        "Pro",
    ),
    (
        "Speed",
        """<span id=c>Speed</span><div role=radiogroup aria-labelledby=c>
        <p role=radio aria-checked=false>Slow<p role=radio aria-checked=true>Fast</div>""",
        "Fast",
    ),
    (
        "Terms",
        """<fieldset><legend>Terms</legend><label><input type=radio name=t>Cash</label>
        <label><input type=radio name=t checked>Card</label></fieldset>""",
        "Card",
    ),
    (
        "Days",
        """<fieldset><legend>Days</legend><p><label><input type=checkbox checked>Mon</label>
        <p><label><input type=checkbox>Tue</label><p><label><input type=checkbox checked>Wed</label></fieldset>""",
        "Mon, Wed",
    ),
    (
        "Languages",
        """<div role=group aria-labelledby=spoken><span id=spoken>Languages</span>
        <label><input type=checkbox checked>Danish</label><label><input type=checkbox>Greek</label></div>""",
        "Danish",
    ),
    (
        "Active",
        f"<button id=d role=switch aria-checked=false {BOX}></button><label for=d>Active</label>",
        "false",
    ),
    ("Locked", "<span>Locked</span><button role=switch aria-checked=true>On Off</button>", "true"),
    (
        "Alerts",
        f"""<div><label>Alerts</label><p>Sends a mail each day.</p></div>
        <button role=switch aria-checked=true {BOX}></button>""",
        "true",
    ),
    (
        "Gift",
        f"""<span role=checkbox aria-checked=true aria-labelledby=g>✓</span>
        <input type=checkbox id=h checked aria-hidden=true {BOX}><label id=g for=h>Gift</label>""",
        "true",
    ),
    (
        "city",
        "<table><tr><td><input type=checkbox id=r><td><label for=r>city</label><td><input value=Leeds></table>",
        "Leeds",
    ),
    ("Size", "<label>Size</label><p><button>S</button><button class=active>M</button>", "M"),
    ("Owner", "<dl><dt>Owner<dd>Ann <label><input type=checkbox> Clear</label></dl>", "Ann Clear"),
]
ENTERED = [
    ("Land", "<label for=a>Land</label><select id=a><option value=''>- Select -</select>", ""),
    ("Kind", "<label for=b>Kind</label><select id=b><option value=''>All</select>", "All"),
    (
        "Port",
        "<label for=c>Port</label><button id=c role=combobox data-placeholder>Pick one</button>",
        "",
    ),
    (
        "Tags",
        """<label for=d>Tags</label><div style='border: 1px solid'><span>red <button>✕</button></span>
        <span>dark blue <button>✕</button></span><input id=d style='border: 0'></div>""",
        "red, dark blue",
    ),
    (
        "Notes",
        """<label for=e>Notes</label><textarea id=e hidden>old</textarea>
        <div><div role=toolbar><select><option>Paragraph</select></div><div contenteditable>Hello</div></div>""",
        "Hello",
    ),
    (
        "Due",
        """<span id=f>Due</span><div role=group aria-labelledby=f><span role=spinbutton>3</span> /
        <span role=spinbutton>31</span> / <span role=spinbutton>2027</span></div>""",
        "3/31/2027",
    ),
    (
        "Key",
        """<label><span>Key</span><span><span style='opacity: 0'><button style='width: 28px'></button>
        <button role=radio aria-checked=true>Fixed</button></span></span></label><div><input value=X-1></div>""",
        "X-1",
    ),
    ("Done", "<span>Done</span><progress value=40 max=100></progress>", "40"),
    ("Logo", "<label for=g>Logo</label><p><a href=/>a.png</a></p><input id=g type=file>", "a.png"),
]
IN_PIECES = [
    ("Address", "<h5>Address</h5><div>Quay Road</div><div>Oslo</div>", "Quay Road Oslo"),
    ("Phone", "<h5>Phone</h5>", ""),
    ("Fax", "<h5>Fax</h5><p>123", "123"),
    ("Mobile", "<label>Mobile</label><br><label>Desk</label> 456", ""),
    ("Ship to", "<b>Ship to:</b><br>Mill Road<br>Bergen", "Mill Road Bergen"),
    ("State", "<b>State:</b> Paid<br>Thank you", "Paid"),
    (
        "Roles",
        "<b>Roles</b><style>i { display: inline-block }</style><i>Admin</i> <i>Clerk</i>",
        "Admin Clerk",
    ),
    ("Net", "<p style='display: flex'><span>Net</span><span>EUR</span><span>9.50", "EUR 9.50"),
    ("Total", "<table><tr><th>Item<th>Qty<th>Sum<tr><td>Total<td><td>5.00</table>", "5.00"),
    ("Buyer", "<div><b>Bo Li</b></div><small>Buyer</small>", "Bo Li"),
    ("Name", f"<dl><dt>Name<dd>Ann<dd><a href=/>Change<span {UNSEEN}> name</span></a></dl>", "Ann"),
    ("Balance", "<h5>Balance</h5><p>12.50<p>Updated today", "12.50"),
]

GRID = "style='display: grid; grid-template-columns: 99px 99px'"
AT = "<p style='position: absolute; left: {}px; top: {}px'>{}".format
PLACED = [
    ("Phone", f"<div {GRID}><div>Phone</div><div></div><div>Fax</div><div>1</div></div>", ""),
    ("Net", f"<div {GRID}><b>Net</b><b>Tax</b><span>10</span><span>2</span></div>", "10"),
    ("To", f"<p {GRID}><b>From</b><b>To</b><p {GRID}><span>Ann</span><span>Bob</span>", "Bob"),
    ("Role", "<table><tr><th>Role<td><tr><th>Mail<td></table>", ""),
    (
        "Footer",
        f"""<div {GRID}><div><b>Footer</b><small> Shown on each page.</small></div><p>Acme</div>""",
        "Acme",
    ),
    ("Sales", "<h2>12</h2><p>Sales<h2>7</h2><p>Refunds", "12"),
    ("Orders", "<h3>150</h3><p>Orders</p><a href=/>More</a>", "150"),
    ("Due", AT(500, 0, "Due") + AT(500, 40, "Paid") + AT(600, 0, "9") + AT(600, 40, "3"), "9"),
]
ROUND = "style='display: inline-block; width: 24px; height: 24px; border-radius: 50%'"
AMONG_OTHER_WORDS = [
    ("Owner", f"<span>Owner</span><span {ROUND}>AL</span><span>Ann Lee</span>", "Ann Lee"),
    ("Plan", "<div><h4>Plan</h4><button>Manage plan</button></div><p>Pro", "Pro"),
    ("Team", "<dl><dt>Team<dd>North <a href=/>Edit</a></dl>", "North"),
    ("Total", "<label>Total</label><small>Sum of all lines</small><p>12", "12"),
    ("Weight", "<dl><dt>Weight (kg)<dd>12</dl>", "12"),
    ("VAT", "<table><tr><td>VAT 20%<td>2.00</table>", "2.00"),
    ("Invoice", "<table><tr><td>Invoice 77<td>Paid</table>", "77"),
    ("Date", "<p>Order: 12 | Date: 2027-01-01 | Sent: no", "2027-01-01"),
    ("Note", "<p>Note: ring first, reason: dog", "ring first, reason: dog"),
    ("State", "<p><b>State</b> - Paid", "Paid"),
    (
        "Stage",
        "<h3>Stage</h3><p><span>Kind</span> <b>Key</b><p><span>Stage</span> <b>Live</b>",
        "Live",
    ),
    ("Firm", "<dl><dt>Firm<dd><button aria-pressed=false></button> Acme</dl>", "Acme"),
    ("Bonus", "<table><tr><th>Kind<th>Now<th>Before<tr><td>Bonus<td><td>5.00</table>", ""),
    ("Losses", "<p>Losses: 27<hr><p>Losses: 27", "27"),
]


@pytest.mark.parametrize(
    "cases",
    [TICKED, ENTERED, IN_PIECES, PLACED, AMONG_OTHER_WORDS],
    ids=["ticked", "entered", "in pieces", "placed", "among other words"],
)
def test_value_is_what_a_person_reads(engine, web, cases):
    captions, parts, wanted = zip(*cases, strict=True)
    page = "".join(f"<div>{part}</div>" for part in parts)
    assert values(engine, web, page, *captions) == list(wanted)


@pytest.mark.parametrize(
    ("page", "warning"),
    [
        ("<h5>Notes</h5><p>Ring first<p>Mind the dog", 'and not "Mind the dog"'),
        ("<dl><dt>Notes<dd>Ring first… <button>Show more</button></dl>", "only the start"),
        ("<table><thead><tr><th>Notes<th>Date</table>", "nothing was read"),
        ("<table><tr><td>Notes for the driver<td>Ring</table>", 'value of "Notes for the driver"'),
    ],
)
def test_value_that_may_not_be_the_one_meant_is_a_warning(engine, web, page, warning):
    web.routes["/"] = f"<meta charset=utf-8>{page}"
    run = engine.run([step("extraction", url=web.url, fields={"notes": "Notes"})])
    assert warning in run.warnings[0]["text"]
