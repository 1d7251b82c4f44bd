"""Tests the lift in a lab. It reads MUTRIG_ADDRESS, MUTRIG_TOKEN, and LIFT for its directory."""

import os
from pathlib import Path

from client import Lab, events

FILES = ["lift.pnml", "lift.elf", "events.c", "lift.c"]


def connect():
    return Lab(os.environ["MUTRIG_ADDRESS"], os.environ["MUTRIG_TOKEN"])


def test_the_lift_passes_though_the_connection_drops():
    lab = connect()
    job = lab.submit(Path(os.environ["LIFT"]), "campaign.toml", FILES, target="sim")
    stream = lab.watch(job)
    seen = [next(stream), next(stream)]
    lab.channel.close()

    lab = connect()
    seen += lab.watch(job, after=seen[-1].sequence)
    assert [event.sequence for event in seen] == list(range(1, len(seen) + 1))

    report = lab.report(job)
    assert report.results, report.finished
    assert len(report.results) == sum(len(event.results.results) for event in seen)
    assert report.finished.outcome == events.OUTCOME_CLEAN, report.failures
