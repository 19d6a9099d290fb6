from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest
from django.db import connection
from django.utils import timezone

from blocks.language.parameters import InputError
from runs.models import Delivery, Run, Schedule
from runs.outbox.delivery import send_all
from runs.triggers.recurrence import Rule
from runs.triggers.schedules import fire, save_schedule, set_enabled
from tests.support.engine import RunView

BERLIN = {"timezone": "Europe/Berlin"}


def moment(text):
    return datetime.fromisoformat(f"{text}Z")


@pytest.mark.parametrize(
    ("rule", "after", "expected"),
    [
        ({"kind": "daily", "at": "02:30", **BERLIN}, "2026-10-24T12:00", ["2026-10-25T00:30", "2026-10-26T01:30"]),
        ({"kind": "daily", "at": "02:30", **BERLIN}, "2026-10-25T01:10", ["2026-10-26T01:30"]),
        ({"kind": "daily", "at": "02:30", **BERLIN}, "2027-03-27T12:00", ["2027-03-28T01:00", "2027-03-29T00:30"]),
        ({"kind": "cron", "cron": "0 * * * *", **BERLIN}, "2026-10-24T23:30", [f"2026-10-25T0{n}:00" for n in range(4)]),
        ({"kind": "cron", "cron": "@hourly", **BERLIN}, "2027-03-27T23:30", [f"2027-03-28T0{n}:00" for n in range(3)]),
        ({"kind": "hours", "every": 13, "since": "2026-10-24T20:00+02:00", **BERLIN}, "2026-10-24T18:00", ["2026-10-25T07:00", "2026-10-25T20:00"]),
        ({"kind": "monthly", "day": 31}, "2027-01-31T09:00", ["2027-02-28T08:00", "2027-03-31T08:00", "2027-04-30T08:00"]),
        ({"kind": "monthly", "day": "last"}, "2028-02-01T00:00", ["2028-02-29T08:00"]),
        ({"kind": "monthly", "day": "first_working"}, "2027-04-15T00:00", ["2027-05-03T08:00", "2027-06-01T08:00"]),
        ({"kind": "weekly", "weekdays": [0, 4]}, "2027-01-01T08:00", ["2027-01-04T08:00", "2027-01-08T08:00"]),
    ],
)  # fmt: skip
def test_due_times(rule, after, expected):
    assert Rule(**rule).next_times(moment(after), len(expected)) == list(map(moment, expected))


def test_a_rule_is_said_back_in_a_sentence():
    assert (
        Rule(kind="weekly", weekdays=[4, 0, 2], **BERLIN).sentence
        == "Every Monday, Wednesday and Friday at 08:00, Berlin time"
    )
    assert (
        Rule(kind="monthly", day="first_working").sentence
        == "On the first working day of every month at 08:00, UTC"
    )


@pytest.mark.parametrize("cron", ["soon", "61 * * * *", "0 0 30 2 *", ""])
def test_a_cron_expression_that_is_never_due_is_refused(cron):
    with pytest.raises(ValueError, match="cron expression"):
        Rule(kind="cron", cron=cron)


def schedule_of(engine, flow, due, rule=None, given=None, **fields):
    schedule = Schedule(
        workflow_id=engine.publish(flow).workflow_id, owner="ada@example.com", **fields
    )
    save_schedule(schedule, Rule(**rule or {"kind": "minutes"}), given or {}, enabled=True)
    Schedule.objects.update(next_due=moment(due))
    return schedule


DUE = "- {block_type: evaluate, label: a, value: $ run.due_at}"
ASK = "- {block_type: wait_for_input, label: ask}"


def test_many_workers_start_one_run_of_the_live_version_and_none_once_paused(engine):
    schedule = schedule_of(engine, DUE, "2020-01-01T08:00")
    engine.publish("- {block_type: evaluate, label: a, value: newer}", schedule.workflow)

    def tick(_):
        fire(schedule.id, moment("2020-01-01T08:00:01"))
        connection.close()

    with ThreadPoolExecutor(6) as workers:
        list(workers.map(tick, range(6)))
    assert RunView(Run.objects.get().id).wait().result == "newer"
    set_enabled(schedule, False)
    fire(schedule.id, timezone.now() + timedelta(days=1))
    assert Run.objects.count() == 1


def test_after_downtime_one_late_run_carries_its_due_time(engine, mail):
    schedule = schedule_of(engine, DUE, "2020-01-01T06:00", {"kind": "monthly", "at": "06:00"})
    fire(schedule.id, moment("2020-01-01T06:20"))
    assert (RunView(Run.objects.get().id).wait().result, Delivery.objects.count()) == (
        "2020-01-01T06:00:00+00:00",
        0,
    )
    fire(schedule.id, moment("2020-05-02T00:00"))
    assert [run.due_at.month for run in Run.objects.order_by("number")] == [1, 5]
    send_all(Delivery.objects.all())
    (alert,) = mail.messages
    assert (alert["To"], "01 February at 06:00 did not start" in alert["Subject"]) == (
        "ada@example.com",
        True,
    )


@pytest.mark.parametrize(
    ("overlap", "statuses"), [("skip", ["paused"]), ("queue", ["paused", "queued"])]
)
def test_when_the_last_run_is_still_going(engine, overlap, statuses):
    schedule = schedule_of(engine, ASK, "2020-01-01T08:00", overlap=overlap)
    fire(schedule.id, moment("2020-01-01T08:00"))
    first = RunView(Run.objects.get().id).wait()
    fire(schedule.id, moment("2020-01-01T08:01"))
    last = Run.objects.latest("number")
    engine.worker.submit(last.id).result()
    assert [run.status for run in Run.objects.order_by("number")] == statuses
    assert schedule.firings.count() == 2
    first.answer(data=1)
    assert RunView(last.id).wait().status == ("completed" if overlap == "skip" else "paused")


def test_a_late_run_that_is_skipped_is_not_said_to_stand_for_the_missed_ones(engine):
    schedule = schedule_of(engine, ASK, "2020-01-01T08:00")
    fire(schedule.id, moment("2020-01-01T08:00"))
    fire(schedule.id, moment("2020-01-01T09:00"))
    notes = [it.note for it in schedule.firings.order_by("due_at")]
    assert notes[1:] == [
        "No worker was running. No late run has started either.",
        "The last run was still going.",
    ]


def test_inputs_are_checked_when_saved_and_a_later_misfit_is_recorded(engine):
    flow = {"parameters": [{"key": "n", "type": "integer"}], "blocks": []}
    with pytest.raises(InputError):
        schedule_of(engine, flow, "2020-01-01T08:00")
    schedule = schedule_of(engine, flow, "2020-01-01T08:00", given={"n": 1})
    engine.publish({"parameters": [{"key": "other"}], "blocks": []}, schedule.workflow)
    fire(schedule.id, moment("2020-01-01T08:00"))
    assert ("other: This is required" in schedule.firings.get().note, Run.objects.count()) == (
        True,
        0,
    )
