"""A person's end of the line, without the editor's page, for the many ways a site can behave."""

import asyncio
import re
import time

from django.db import transaction
from pydantic import TypeAdapter

from accounts.models import User
from blocks.language import yaml_io
from blocks.live_channel import Gesture
from blocks.services.browser.live.remote_control import Driver
from builder.editor import drafts, test_plans
from builder.editor.document import Place
from builder.editor.recorder_setup import Approach
from builder.models import Workflow
from runs.live import viewer_sessions
from runs.models import Run, Viewing
from runs.views.samples import samples_for
from runs.views.test_runs import start_trial
from tests.support.engine import RunView, eventually, source_of

CHANGE = TypeAdapter(drafts.Change)


class Hand:
    def __init__(self, engine, monkeypatch):
        self.engine, self.drivers, self.notes, self.steps = engine, [], [], []
        self.user = User.objects.create(email="ada@example.com", role="builder")
        self.place, self.last, self.row, self.after = {}, None, None, 0
        self.made = self.carried_out = 0  # Gestures.
        begin, carry_out = Driver.begin, Driver._guarded

        async def noted(driver):
            self.drivers.append(driver)
            await begin(driver)

        async def counted(driver, gesture):
            await carry_out(driver, gesture)
            self.carried_out += gesture is not None

        monkeypatch.setattr(Driver, "begin", noted)
        monkeypatch.setattr(Driver, "_guarded", counted)
        monkeypatch.setenv("BLOCKWRIGHT_ALLOW_HOSTS", "127.0.0.1,localhost")

    def start_over(self):
        self.place, self.last, self.row, self.after = {}, None, None, 0
        self.notes.clear()

    def record(self, url=None):
        workflow = drafts.create("title: Recorded\nblocks: []\n")
        approach = Approach.to_record(workflow.draft, Place())
        with transaction.atomic():
            run = start_trial(workflow, approach.from_nowhere(), {}, {}, "", Run.Trigger.RECORDING)
            viewer_sessions.give_to(run.id, self.user, approach.wish)
        self.workflow_id = workflow.id
        self.hold(RunView(run.id))
        if url:
            self.do("open", text=url)

    def record_for_each(self, rows, url, *before):
        """Inside a loop over these rows, after a block that opens the address."""
        inner = [{"block_type": "goto_url", "label": "form", "url": url}]
        loop = {"block_type": "for_loop", "label": "each", "loop_over": "{{ rows }}"}
        parameters = [{"key": "rows", "type": "json"}]
        workflow = drafts.create(
            source_of([*before, loop | {"loop_blocks": inner}], parameters=parameters)
        )
        self.place = {"owner": "each", "path": ["loop_blocks"]}
        approach = Approach.to_record(workflow.draft, Place(**self.place))
        samples = samples_for(workflow, approach.document, approach.holder)
        loaded, pins = test_plans.one_block(approach.document, approach.holder, samples, {})
        with transaction.atomic():
            run = start_trial(workflow, loaded, {"rows": rows}, pins, "", Run.Trigger.RECORDING)
            viewer_sessions.give_to(run.id, self.user, approach.wish)
        self.workflow_id = workflow.id
        self.hold(RunView(run.id))

    def hold(self, run):
        self.run = run
        eventually(lambda: self.drivers)
        self.driver = self.drivers.pop()

    def do(self, do, **parts):
        self.made += 1
        viewer_sessions.pass_on(
            viewer_sessions.watch(self.run.id, self.user), [Gesture(do=do, **parts)]
        )

    def spot(self, selector):
        """The test's eyes: where the front tab shows something, in whichever frame."""

        async def look():
            page = self.driver.tab.page
            for frame in self.driver.tab.frames():
                things = await frame.locator(f"{selector} >> visible=true").all()
                if things and (box := await things[0].bounding_box()):
                    size = page.viewport_size
                    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
                    return {"x": x / size["width"], "y": y / size["height"]}
            return None

        def found():
            looking = asyncio.run_coroutine_threadsafe(look(), self.engine.worker.loop)
            return None if looking.exception() else looking.result()

        return eventually(found, 20)

    def wait_until_still(self, selector):
        """Nobody aims at what is still moving."""

        def is_still():
            before = self.spot(selector)
            time.sleep(0.5)
            return self.spot(selector) == before

        eventually(lambda: self.carried_out == self.made, 20)
        eventually(is_still, 20)

    def click(self, selector, times=1):
        spot = self.spot(selector)
        for number in range(1, times + 1):
            self.do("down", **spot, number=number)
            self.do("up", **spot, number=number)

    def type(self, selector, text):
        self.click(selector)
        self.do("type", text=text)

    def listen(self):
        """Do with the events what the editor's page does."""
        viewing = Viewing.objects.get(pk=self.run.id)
        for message in viewer_sessions.messages_after(
            viewing, self.after, drives=True, waits=False
        ):
            self.after, event = message["id"], message["content"]
            if message["topic"] != "event":
                continue
            if "note" in event:
                self.notes.append(event["note"])
            elif "step" in event:
                before = self.last
                self.steps.append(event["step"])
                self.last = self.change(op="record", place=self.place, after=before, **event)
                if event["step"].get("is_same_row"):
                    self.row["row"] = event["step"]["row"]
                elif event["step"].get("row"):
                    self.row = {"first": self.last, "row": event["step"]["row"]}
                elif (
                    event["step"]["did"] == "download" and self.row and self.row["first"] == before
                ):
                    self.row["first"] = self.last
            elif event["repeats"]:
                loop = self.change(op="repeat_for_rows", **self.row)
                self.place = {"owner": loop, "path": ["loop_blocks"]}
            else:
                self.place, self.last = {}, None

    def pictures(self):
        viewing = Viewing.objects.get(pk=self.run.id)
        messages = viewer_sessions.messages_after(viewing, 0, drives=True, waits=False)
        return [message for message in messages if message["topic"] == "picture"]

    def change(self, **change):
        return drafts.change(self.workflow_id, CHANGE.validate_python(change)).select

    def hears(self, pattern):
        eventually(lambda: self.listen() or re.search(pattern, "\n".join(self.notes)), 20)

    def finish(self):
        """The recorded blocks."""
        self.do("finish")
        assert self.run.wait().status == "completed", self.run.failure_reason
        self.listen()
        self.source = Workflow.objects.get(pk=self.workflow_id).draft
        return yaml_io.parse(self.source)[0].data["blocks"]

    def replay(self, **inputs):
        run = self.engine.run(self.source, inputs)
        assert run.status == "completed", f"{run.failure_reason}\n{self.source}"
        return run
