"""A loop that keys payments into the `Bank`, and a person who answers its questions."""

from tests.browser.portal import click, fill, step

PAYMENTS = [
    {"Name": "Ann", "Amount": "12.50", "Currency": "GBP", "Urgent": "yes", "Bolt": True},
    {"Name": "Bob", "Amount": "7", "Currency": "EUR", "Urgent": "N", "Bolt": False},
    {"Name": "Cy", "Amount": "1300.05", "Currency": "GBP", "Urgent": "", "Bolt": True},
]


def booking_of(payment):
    booking = {"supplier": "Bolt" if payment["Bolt"] else "Default", "name": payment["Name"]}
    booking |= {"amount": payment["Amount"], "currency": payment["Currency"]}
    return booking | ({"urgent": "on"} if payment["Urgent"] == "yes" else {})


def paying(bank, payments, *, layout="one block", opens_form=True, readers=(), max_retries=0):
    """`layout` is `one block`, `pay apart` or `approval`."""
    steps = [
        fill("Name", "{{ current_item.Name }}"),
        fill("Amount", "{{ current_item.Amount }}"),
        click("Bolt Ltd") | {"when": "current_item['Bolt']"},
        {"do": "select", "target": "Currency", "value": "{{ current_item.Currency }}"},
        {"do": "check", "target": "Urgent", "value": "{{ current_item.Urgent }}"},
    ]
    where = {"url": bank.form_url} if opens_form else {}
    if not opens_form and bank.style != "script":
        steps.insert(0, click("New payment"))
    again = {"max_retries": max_retries}
    if layout == "one block":
        blocks = [step("navigation", "form", actions=[*steps, click("Pay")], **where, **again)]
    else:
        blocks = [step("navigation", "form", actions=steps, **where, **again)]
        blocks += [step("wait_for_input", "approve")] if layout == "approval" else []
        blocks += [step("action", "pay", actions=[click("Pay")], **again)]
    if "check" in readers:
        blocks.append(step("validation", "check", expect="Thank you", wait_seconds=1))
    if "read" in readers:
        blocks.append(step("extraction", "read", fields={"code": "Confirmation"}))
    start = bank.form_url if bank.style == "script" else f"{bank.web.url}/receipt"
    loop = step(
        "for_loop", "each", loop_over=payments, next_loop_on_failure=True, loop_blocks=blocks
    )
    return [bank.login, step("goto_url", url=start), loop]


def decision_after_a_look(bank, name):
    """The person looks in the site's book."""
    return "skip" if bank.names[name] else "retry"


def item_at(path):
    return int(path.partition("[")[2].partition("]")[0])
