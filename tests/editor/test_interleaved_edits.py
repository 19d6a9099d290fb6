"""Three pages edit one draft at random, go offline and lose replies. Each thing that they type
says where it was meant to go, so it can be looked for there afterwards."""

import json
import os
import random
import re
from collections import Counter
from itertools import count

import pytest

from blocks.language import yaml_io
from builder.editor import drafts, history
from builder.editor.document import Document, Place
from builder.editor.field_operations import AddRow, MoveRow, SetField, Unset
from builder.editor.operations import Delete, Insert, Move, Rename
from builder.models import Workflow

TYPED = re.compile(r"for_([a-z]+\d+)_\d+")


def rule(name):
    return {"field": name, "op": "equals", "value": "first"}


def block(name):
    rules = [rule(f"x{name[1:]}{number}") for number in range(3)]
    return {
        "block_type": "filter_list",
        "label": "it",
        "title": name,
        "items": "first",
        "where": rules,
    }


def start():
    blocks = [block(f"b{number}") | {"label": f"it_{number}"} for number in range(1, 5)]
    loop = {"block_type": "for_loop", "label": "each", "loop_over": [1], "loop_blocks": blocks[2:]}
    return yaml_io.dump({"title": "T", "blocks": [*blocks[:2], loop]})


def texts(source):
    """What each block and each rule holds, by its name."""
    found = []
    for it in Document(source).blocks.values():
        found.append((it.title, it.data.get("items", "")))
        found += [(rule["field"], rule["value"]) for rule in it.data.get("where", [])]
    return found


class Page:
    """Like the editor's: it shows one draft until the server has all of its changes."""

    def __init__(self, name, world):
        self.name, self.world, self.waiting = name, world, []
        self.look()

    def look(self):
        self.seen = history.draft_of(Workflow.objects.get(pk=self.world.id))
        self.last_in, self.since = {}, []

    def act(self):
        chance = self.world.chance
        blocks = list(Document(self.seen.source).blocks.values())
        chosen = chance.choice([it for it in blocks if it.label != "each"])
        rules = chosen.data["where"]
        row = chance.randrange(len(rules)) if rules else None
        beside = chance.choice(blocks)
        place = Place(before=beside.id)
        if len(beside.at) > 2:
            place = Place(owner="each", path=["loop_blocks"], before=beside.id)
        number = next(self.world.numbers)
        kind = chance.choice(
            "text text rule rule rule yaml comment add move rename row drop up delete".split()
        )
        if kind == "text":
            self.type(chosen.id, ["items"], chosen.data["items"], f"for_{chosen.title}_{number}")
        elif kind == "rule" and rules:
            word = f"for_{rules[row]['field']}_{number}"
            self.type(chosen.id, ["where", row, "value"], rules[row]["value"], word)
        elif kind in ("yaml", "comment"):
            self.type_yaml(chosen, number, kind)
        elif kind == "add":
            self.world.added.append(f"b{number}")
            self.wait(Insert(blocks=[block(f"b{number}")], place=place))
        elif kind == "move":
            self.wait(Move(block=chosen.id, place=place))
        elif kind == "rename":
            self.wait(Rename(block=chosen.id, name=f"name_{number}"))
        elif kind == "row":
            self.wait(AddRow(block=chosen.id, path=["where"], value=rule(f"y{number}")))
        elif kind == "up" and rules:
            self.wait(MoveRow(block=chosen.id, path=["where", row], by=-1))
        elif kind == "drop" and rules:
            self.note_removal(rules[row])
            self.wait(Unset(block=chosen.id, path=["where", row]))
        elif kind == "delete" and chosen.title != "b1":
            self.world.deleted.add(chosen.title)
            self.note_removal(chosen.data)
            self.wait(Delete(block=chosen.id))

    def note_removal(self, part):
        """Only words that this page has shown may go without being set aside."""
        self.world.removed.update(it[0] for it in TYPED.finditer(f"{part} {self.since}"))

    def type(self, block_id, path, shown, word):
        field = json.dumps([block_id, path])
        shown = self.last_in[field].value if field in self.last_in else shown
        value = self.world.chance.choice([f"{shown} {word}", f"{word}\n{shown}"])
        self.world.typed.append(word)
        self.wait(SetField(block=block_id, path=path, value=value, read="text"), field)

    def type_yaml(self, chosen, number, kind):
        shown = self.last_in["YAML"].source if "YAML" in self.last_in else self.seen.source
        if kind == "comment":
            self.world.comments.append((chosen.title, f"# Remark {number}."))
            line = f"title: {chosen.title}\n"
            source = re.sub(f"( *){line}", rf"\1# Remark {number}.\n\1{line}", shown)
        else:
            document = drafts.editable(shown)
            self.world.typed.append(word := f"for_{chosen.title}_{number}")
            document.blocks[chosen.id].data["items"] += f" {word}"
            source = document.source()
        self.wait(drafts.Rewrite(source=source, typed=True), "YAML")

    def wait(self, change, field=None):
        origin = drafts.Origin(self.name, self.seen, self.last_in.get(field), list(self.since))
        self.since.append(change)
        self.waiting.append((str(next(self.world.numbers)), change, origin))
        if field:
            self.last_in[field] = change

    def send(self, loses_reply=False):
        if self.waiting:
            change_id, change, origin = self.waiting[0]
            drafts.change(self.world.id, change, change_id=change_id, origin=origin)
            if not loses_reply:
                self.waiting.pop(0)
        if not self.waiting:
            self.look()


class World:
    def __init__(self, seed):
        self.chance, self.numbers = random.Random(seed), count(100)
        self.id = drafts.create(start()).id
        self.typed, self.comments, self.added = [], [], []
        self.removed, self.deleted = set(), set()


@pytest.mark.parametrize("seed", range(int(os.environ.get("DRAFT_SEEDS", "3"))))
def test_nothing_is_lost_misplaced_or_doubled(engine, seed):
    world = World(seed)
    pages = [Page(name, world) for name in ("ann", "bob", "cy")]
    for _ in range(60):
        page = world.chance.choice(pages)
        is_offline = page.name == "cy"
        if world.chance.random() < (0.9 if is_offline else 0.45):
            page.act()
        else:
            page.send(loses_reply=world.chance.random() < 0.2)
    for page in pages:
        while page.waiting:
            page.send()

    workflow = Workflow.objects.get(pk=world.id)
    final = texts(workflow.draft)
    aside = [clash.other["source"] for clash in workflow.clashes.all()]
    for source in (workflow.draft, *aside):
        for name, text in texts(source):
            assert set(TYPED.findall(text)) <= {name}
    names = Counter(name for name, _ in final)
    assert max(names.values()) == 1
    assert set(world.added) - world.deleted <= set(names)
    labels = [it.label for it in Document(workflow.draft).blocks.values()]
    assert len(set(labels)) == len(labels)

    words = Counter(word for _, text in final for word in text.split())
    earlier = " ".join(step.after["source"] for step in workflow.snapshots.all())
    for word in world.typed:
        assert words[word] <= 1
        was_removed = word in world.removed
        assert words[word] or word in " ".join(aside) + (earlier if was_removed else "")
    for name, comment in world.comments:
        assert comment in workflow.draft + (earlier if name in world.deleted else "")
