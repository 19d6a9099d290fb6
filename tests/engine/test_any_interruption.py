"""A random workflow, interrupted at any journal write, ends as the unbroken run does."""

import itertools
import logging

import pytest
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from runs import lifecycle
from runs.engine import leases
from runs.engine.interpreter import Interpreter
from runs.engine.journal import Journal
from runs.engine.outcomes import Outcomes
from runs.models import Run, RunWait
from tests.support.engine import eventually

LEAVES = ("evaluate", "set", "ask", "soft failure", "disabled", "look back")
CONTAINERS = ("conditional", "loop", "loop at once", "while", "parallel")
EXITS = ("failure", "return", "jump")


@st.composite
def workflows(draw):
    numbers = itertools.count()

    def block_list(depth, may_exit, seen, may_call=True):
        return [block(depth, may_exit, seen, may_call) for _ in range(draw(st.integers(1, 3)))]

    def block(depth, may_exit, seen, may_call):
        # Which siblings get to start after an exit depends on timing, so parallel parts have none.
        kinds = LEAVES + CONTAINERS * (2 - depth) + EXITS * may_exit + ("call",) * may_call
        kind, label = draw(st.sampled_from(kinds)), f"b{next(numbers)}"

        def inner(exits=may_exit, names=seen):
            return block_list(depth + 1, exits, names, may_call)

        fields = {
            "evaluate": lambda: {"block_type": "evaluate", "value": f"$ ['{label}', str(_)[:40]]"},
            "set": lambda: {"block_type": "set", "values": {"trail": f"$ state.get('trail', '') + '{label}'", label: "$ len(state)"}},
            "ask": lambda: {"block_type": "wait_for_input"},
            "soft failure": lambda: {"block_type": "evaluate", "value": "$ 1 / 0", "continue_on_failure": True},
            "disabled": lambda: {"block_type": "error", "message": "never", "disabled": True},
            "look back": lambda: {"block_type": "evaluate", "value": f"$ [state, list(workflow_run_outputs), str([{', '.join(seen[-3:])}])[:200]]"},
            "failure": lambda: {"block_type": "error", "message": label, "next_loop_on_failure": draw(st.booleans())},
            "return": lambda: {"block_type": "return", "value": "$ state"},
            "jump": lambda: {"block_type": "log", "message": "x", "next_block_label": "END"},
            "call": lambda: {"block_type": "call", "subflow": "sub", "continue_on_failure": True},
            "conditional": lambda: {"block_type": "conditional", "branch_conditions": [{"condition": "len(state) % 2", "blocks": inner()}, {"is_default": True, "blocks": inner()}]},
            "loop": lambda: {"block_type": "for_loop", "loop_over": "$ range(len(state) % 2 + 2)", "continue_on_failure": draw(st.booleans()), "loop_blocks": inner()},
            "loop at once": lambda: {"block_type": "for_loop", "loop_over": [1, 2, 3], "parallelism": 2, "loop_blocks": inner(False)},
            "while": lambda: {"block_type": "while_loop", "condition": "current_index < 2", "next_loop_on_failure": draw(st.booleans()), "loop_blocks": inner()},
            "parallel": lambda: {"block_type": "parallel", "branches": [{"blocks": inner(False, list(seen))} for _ in range(2)]},
        }[kind]()  # fmt: skip
        seen.append(label)
        return {"label": label, **fields}

    last = {"block_type": "evaluate", "label": "last", "value": "$ [_, state, list(outputs)]"}
    return {
        "blocks": block_list(0, True, []),
        "subflows": {"sub": block_list(1, True, [], may_call=False)},
        "finally_blocks": [last],
    }


class Crashes:
    """Makes the worker lose the run at chosen writes, as if it had been killed just before."""

    def __init__(self):
        self.at, self.writes = set(), 0

    def before_write(self, run):
        self.writes += 1
        if self.writes in self.at:
            Run.objects.filter(pk=run.pk).update(wake_at=timezone.now(), crashes=0)
            lifecycle.wake(run.pk)
            raise leases.LeaseLostError


@pytest.fixture
def crashes(monkeypatch, caplog):
    caplog.set_level(logging.ERROR)
    crashes, write, finish = Crashes(), Journal._write, Outcomes.finish

    def write_or_crash(journal, *batch):
        crashes.before_write(journal.run)
        write(journal, *batch)

    def finish_and_commit(outcomes, *args, **kwargs):
        finish(outcomes, *args, **kwargs)
        outcomes.journal._start_commit()

    async def commit_first(interpreter):
        await interpreter.journal.flush()

    monkeypatch.setattr(Journal, "_write", write_or_crash)
    # Without batches, every state of the journal that a crash could leave comes about.
    monkeypatch.setattr(Outcomes, "finish", finish_and_commit)
    monkeypatch.setattr(Interpreter, "breathe", commit_first)
    yield crashes
    assert [record.getMessage() for record in caplog.get_records("call")] == []


def ending_of(run):
    def answer_all():
        for request in RunWait.objects.filter(run_id=run.id, state="open"):
            lifecycle.answer(request, {"data": request.path}, "ada@example.com", "Answered")
        return Run.objects.get(pk=run.id).has_ended

    eventually(answer_all)
    asked = sorted(RunWait.objects.filter(run_id=run.id).values_list("path", flat=True))
    blocks = {
        path: (block.status, block.output, block.attempt) for path, block in run.blocks.items()
    }
    return run.status, run.failure_reason, run.result, run.output, blocks, asked


@pytest.mark.slow
@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(workflows(), st.integers(2, 5))
def test_an_interrupted_run_ends_as_the_unbroken_one_does(engine, crashes, flow, stride):
    version = engine.publish(flow)
    crashes.at, crashes.writes = set(), 0
    unbroken = ending_of(engine.start(version))
    writes = crashes.writes
    for first in range(1, stride + 1):
        crashes.at, crashes.writes = set(range(first, min(3 * writes, 150), stride)), 0
        assert ending_of(engine.start(version)) == unbroken
