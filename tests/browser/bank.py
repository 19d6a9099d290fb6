"""A site that takes payments and keeps a book of them, for tests to bend."""

import html
import time
from collections import Counter

from tests.browser.portal import Portal, redirect
from tests.support.web import Reply

FORM = """<a href=/logout>Log out</a>{note}
<form method=post action=/pay id=f><input type=hidden name=supplier value=Default>
<p><span style="cursor: pointer" onclick="f.supplier.value = 'Bolt'">Bolt Ltd</span></p>
<p><label>Name <input name=name value="{name}"></label></p>
<p><label>Amount <input name=amount onchange="fetch('/check', {{method: 'POST', body: value}})"></label></p>
<p><label>Currency <select name=currency><option>EUR<option>GBP</select></label></p>
<p><label><input type=checkbox name=urgent> Urgent</label></p>
<button>Pay</button></form><p id=said></p>{script}"""
BY_SCRIPT = """<script>f.onsubmit = async (event) => {
  event.preventDefault();
  said.innerHTML = '';
  const reply = await fetch('/pay', {method: 'POST', body: new URLSearchParams(new FormData(f))});
  if (reply.redirected) return location.assign(reply.url);
  said.innerHTML = await reply.text();
  if (!said.querySelector('.error')) { f.reset(); f.supplier.value = 'Default'; }
};</script>"""


class Bank(Portal):
    """`style` is how it answers: with a `page`, a `redirect` to a receipt, or to a `script`.

    `faults[name]` lists what happens to the next payments to that name: `refuse` (with 200),
    `422`, `lapse` (before booking), `lapse after`, `slow`, `504` (after booking), or a function
    that is called after booking.
    """

    def __init__(self, web, engine, style="page"):
        super().__init__(web, engine)
        self.style, self.book, self.faults, self.receipt = style, [], {}, ""
        self.form_url = f"{web.url}/new"
        web.routes["/new"] = self.private(lambda _: self.form())
        web.routes["/receipt"] = self.private(self.show_receipt)
        web.routes |= {"/pay": self.private(self.pay), "/check": "fine"}

    @property
    def names(self):
        return Counter(entry["name"] for entry in self.book)

    def form(self, note="", name=""):
        script = BY_SCRIPT if self.style == "script" else ""
        return FORM.format(note=note, name=html.escape(name), script=script)

    def pay(self, request):
        name = request.form["name"]
        fault = self.faults[name].pop(0) if self.faults.get(name) else ""
        if fault == "lapse":
            self.sessions.clear()
            return redirect("/login")
        if fault in ("refuse", "422"):
            note = f"<p class=error>{name} is on hold.</p>"
            page = note if self.style == "script" else self.form(note, name)
            return Reply(page, 422 if fault == "422" else 200)
        self.book.append(request.form)
        self.receipt = f"<h2>Thank you</h2><p>Confirmation: {name}-{len(self.book)}</p>"
        if callable(fault):
            fault()
        elif fault == "slow":
            time.sleep(2.5)
        elif fault == "504":
            return Reply("Gateway timeout", 504)
        elif fault == "lapse after":
            self.sessions.clear()
            return redirect("/receipt")
        if self.style == "redirect":
            return redirect("/receipt")
        return self.receipt if self.style == "script" else self.show_receipt(request)

    def show_receipt(self, _):
        """The latest one, and only once."""
        receipt, self.receipt = self.receipt, ""
        return f"<a href=/logout>Log out</a>{receipt}<a href=/new>New payment</a>"
