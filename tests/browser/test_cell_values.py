"""Cells whose words are not their value."""

from tests.browser.portal import step

RADIO = "<label><input type=radio name=state {}>{}</label>"
ROUND = "display: inline-block; width: 20px; height: 20px; border-radius: 50%"
CELLS = {
    RADIO.format("", "Open") + RADIO.format("checked", "Paid"): "Paid",
    "<button aria-pressed=false>Open</button><button aria-pressed=true>Paid</button>": "Paid",
    "<label><input type=checkbox checked><span>On</span> <span>Off</span></label>": "true",
    "<label><input type=checkbox>Buy stamps</label>": "Buy stamps",
    "<input value=12.50> EUR": "12.50 EUR",
    "<button>-</button><input value=5><button>+</button>": "5",
    "<select><option>Open<option selected>Paid</select> <button>Save</button>": "Paid",
    "<input value=2027-03-31> <input value=09:30>": "2027-03-31 09:30",
    "<s>20.00</s> 15.00": "15.00",
    "<s>20.00</s>": "20.00",
    "120<sup>1</sup>": "120 1",
    "12 m<sup>2</sup>": "12 m2",
    "<div style='display: flex'><span>12</span><span>.50</span></div>": "12.50",
    "<span data-before=->12.00</span>": "-12.00",
    "<span data-before=Paid></span>": "Paid",
    "<span role=img aria-label='3 of 5'>★★★★★</span>": "3 of 5",
    "<a title=a@b.org style='display: flex'><span>a</span><span>@b.org</span></a>": "a@b.org",
    "<i style='font-family: Some Icons' title='Not sent'>mail_lock</i>": "Not sent",
    f"<b style='{ROUND}'>a</b> admin": "admin",
    "<progress value=3 max=10></progress>": "3",
    "<button role=switch aria-checked=false><i>On</i><i>Off</i></button>": "false",
    "<input type=checkbox checked id=a><label for=a style='opacity: 0'>Is Ann active?</label>": "true",
    f"<label><input type=checkbox checked hidden><i style='{ROUND}'></i></label>": "true",
    "<select><option value=''>-- choose --<option>Paid</select>": "",
    "<input value=3> of 10": "3 of 10",
    "Oslo <select><option>Move to Bergen</select>": "Oslo",
    "<p><template shadowrootmode=open><input value=Oslo></template>": "Oslo",
    f"<i data-bs-original-title=Locked style='{ROUND}'></i>": "Locked",
    f"<i class='fa fa-toggle-off' style='{ROUND}'></i>": "false",
    "<svg width=9 height=9><use href=#check /></svg>": "true",
}


def test_cell_gives_the_value_that_a_person_takes_from_it(engine, web):
    rows = "".join(f"<tr><td>Row {n}<td>{cell}" for n, cell in enumerate(CELLS))
    style = "<style>[data-before]::before {content: attr(data-before)}</style>"
    web.routes["/"] = f"{style}<table><tr><th>Name<th>Value{rows}</table>"
    read = engine.result([step("extraction", url=web.url, table=True)])
    assert dict(zip(CELLS, (row["Value"] for row in read), strict=True)) == CELLS


def test_icon_with_no_name_is_a_warning_only_under_a_heading(engine, web):
    icon = "<svg width=9 height=9></svg>"
    rows = f"<tr><td>Ann<td>{icon}<td><a href=/>{icon}</a><td>{icon}<tr><td>Bob<td><td><td>"
    web.routes["/"] = f"<table><tr><th>Name<th>Locked<th>Actions<th>{rows}</table>"
    [warning] = engine.run([step("extraction", url=web.url, table=True)]).warnings
    assert warning["text"] == 'The icons under "Locked" have no names, so they read as blank.'
