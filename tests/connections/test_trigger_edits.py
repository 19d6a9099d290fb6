"""An edit never drops an item, and never starts one again, without asking."""

import random
import re
import sqlite3
from contextlib import closing
from secrets import token_hex

import pytest

from accounts.encryption import encrypt
from runs.models import Delivery
from runs.triggers import polled
from runs.triggers.edits import question_of
from tests.connections.test_triggers import look
from tests.support.client import admin_client
from tests.support.mailboxes import email, mailbox_fields

LONG_AGO = '"01-Jan-2020 00:00:00 +0000"'
QUICK = {"quiet_seconds": 0}


class Files:
    gives = "file"

    def __init__(self, request, engine, tmp_path):
        (folder := tmp_path / "root/In").mkdir(parents=True)
        engine.credential("here", type="folder", path=str(folder.parent))
        self.folder, self.type = folder, "new_file"

    def add(self, name):
        (self.folder / name).write_text("1")

    def rename(self):
        self.folder = self.folder.rename(self.folder.with_name(f"{self.folder.name}x"))

    def ways(self):
        return [{"path": self.folder.name, "pattern": it} for it in ("", "*")]

    def nowhere(self):
        return {"path": "Nowhere"}

    def name_in(self, value):
        return value["filename"]


class Rows:
    gives = "json"

    def __init__(self, request, engine, tmp_path):
        self.file, self.table, self.type = tmp_path / "erp.db", "received", "new_row"
        self.sql("CREATE TABLE received (id INTEGER PRIMARY KEY, name)")
        engine.credential("here", type="database", url=f"sqlite:///{self.file}")

    def sql(self, text, *values):
        with closing(sqlite3.connect(self.file, isolation_level=None)) as erp:
            erp.execute(text, values)

    def add(self, name):
        self.sql(f"INSERT INTO {self.table} (name) VALUES (?)", name)

    def rename(self):
        self.sql(f"ALTER TABLE {self.table} RENAME TO {self.table}x")
        self.table += "x"

    def ways(self):
        return [{"table": self.table}, {"query": f"SELECT * FROM {self.table} WHERE id > 0"}]

    def nowhere(self):
        return {"table": "nowhere"}

    def name_in(self, value):
        return value["name"]


class Emails:
    gives = "json"

    def __init__(self, request, engine, tmp_path):
        self.dovecot, self.type = request.getfixturevalue("dovecot"), "new_email"
        self.address = f"{token_hex(4)}@example.com"
        engine.credential("here", **mailbox_fields(self.dovecot, self.address))

    def add(self, name):
        """With an old time, as when it is moved in from another folder."""
        self.dovecot.put(self.address, email(name), arrived=LONG_AGO)

    def rename(self):
        """An inbox keeps its name."""

    def ways(self):
        return [{"path": "INBOX"}, {"path": "Inbox"}, {"path": "INBOX", "sender": "ada"}]

    def nowhere(self):
        return {"path": "Nowhere"}

    def name_in(self, value):
        return value["subject"]


class Watched:
    """A trigger, as a person works it through its pages."""

    def __init__(self, source, watch):
        self.source, self.admin, self.started = source, admin_client(), []
        self.shared = {"connection": "here"} | ({} if source.type == "new_email" else QUICK)
        source.add("before")
        body = {"type": source.type} | self.shared | source.ways()[0]
        self.trigger = watch(body, parameters=[{"key": "item", "type": source.gives}])
        self.url = self.trigger.get_absolute_url()

    def look(self):
        self.started += [self.source.name_in(it.row.inputs["item"]) for it in look(self.trigger)]

    def edit(self, fields):
        form = self.shared | fields | {"parameter": "item", "every_seconds": 60}
        assert self.admin.post(self.url, form).status_code == 302
        self.trigger.refresh_from_db()

    def waiting(self):
        titles = self.trigger.items.filter(is_waiting=True).values_list("title", flat=True)
        return {title.split(" · ")[-1] for title in titles}

    def question(self):
        return re.search(r'action="(\S+)">\s*.*\s*.*name="question" value="(\d+)"', self.page())

    def answer(self, do, question=None):
        address, number = (question or self.question()).groups()
        return self.admin.post(address, {"do": do, "question": number}, follow=True).text

    def page(self):
        return self.admin.get(self.url).text


@pytest.fixture
def watched(request, engine, watch, tmp_path):
    return Watched(request.param(request, engine, tmp_path), watch)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("watched", [Files, Rows, Emails], indirect=True)
def test_each_item_starts_once_or_is_left_by_a_person(watched, seed):
    draw, source, trigger = random.Random(seed), watched.source, watched.trigger
    arrived, left, to_ask = [], set(), set()
    steps = ["add", "look"] * 3 + ["pause", "resume", "resume", "rename", "break"]
    steps += ["edit", "edit", "answer"]
    ending = ["add", "break", "look", "edit", "resume", "look", "answer", "look"]

    for step in [*draw.choices(steps, k=45), *ending]:
        if step == "add":
            arrived.append(f"item{len(arrived)}")
            source.add(arrived[-1])
        elif step in ("pause", "resume"):
            polled.set_enabled(trigger, step == "resume", "ada")
        elif step == "rename":
            source.rename()
        elif step in ("edit", "break"):
            watched.edit(draw.choice(source.ways()) if step == "edit" else source.nowhere())
        elif step == "look":
            if trigger.is_edited:
                to_ask = set(arrived) - set(watched.started) - left
            watched.look()
            assert not to_ask & set(watched.started)
        elif question := question_of(trigger):
            assert (watched.waiting(), question.count) == (to_ask, len(to_ask))
            watched.answer(do := draw.choice(["start", "leave"]))
            left, to_ask = left | to_ask if do == "leave" else left, set()

    assert sorted([*watched.started, *left]) == sorted(arrived)


@pytest.mark.parametrize("watched", [Rows], indirect=True)
def test_an_edit_during_an_outage_asks_later_and_only_about_what_has_not_run(watched):
    rows, workflow = watched.source, watched.trigger.workflow
    workflow.alerts.create(encrypted=encrypt("ada@example.com"), events=["missed"])
    rows.add("ran")
    watched.look()
    rows.add("new")
    away = rows.file.rename(rows.file.with_name("away"))
    watched.edit(rows.ways()[1])
    watched.look()
    assert watched.trigger.error
    away.replace(rows.file)
    watched.look()
    rows.add("later")
    watched.look()

    assert (watched.started, watched.waiting()) == (["ran", "later"], {"new"})
    assert Delivery.objects.filter(summary__contains="1 item waits for your answer").count() == 1
    assert "may already have run" not in watched.page()
    for address in ("/", f"/workflows/{workflow.id}/triggers/"):
        assert "1 item waits" in watched.admin.get(address).text


@pytest.mark.parametrize("watched", [Rows], indirect=True)
def test_another_key_warns_and_an_earlier_answer_does_not_reach_its_items(watched):
    rows = watched.source
    rows.add("ran")
    watched.look()
    rows.add("1")  # The first row's id.
    watched.edit(rows.ways()[1])
    watched.look()
    earlier = watched.question()
    watched.edit(rows.ways()[0] | {"key": "name"})
    watched.look()

    assert "Nothing was done" in watched.answer("start", earlier)
    assert watched.waiting() == {"before", "ran", "1"}
    assert "may already have run" in watched.page()


@pytest.mark.parametrize("watched", [Emails], indirect=True)
def test_nobody_is_asked_about_an_email_without_the_attachment(watched):
    mail = watched.source
    mail.dovecot.put(mail.address, email("With", "a@example.com", ("a.pdf", b"1")), email("Not"))
    watched.edit({"path": "INBOX", "pattern": "*.pdf"})
    watched.look()

    assert watched.waiting() == {"With"}
