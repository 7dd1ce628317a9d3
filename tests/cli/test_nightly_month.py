"""Thirty simulated nights of a noisy job, with what was planted in them and nothing else."""

import os
import sqlite3
from contextlib import closing
from statistics import mean, median

import pytest

from checker.cache import writable_copy
from support.nights import Site, kinds, night
from support.tool import COMPLETE, FAILED, THRESHOLD

pytestmark = pytest.mark.slow

MISSING, CORRUPT, REGRESSED = 9, 14, 21
JOB = "--healthy --tp 2 --pp 1 --dp 4 --ep 1 --steps 2 --layers 1 --microbatches 1 --devices_per_host 2"
EVERY_NIGHT = ("noise:percent=1", "slow_compute:rank=6,factor=1.15", "slow_compute:rank=7,factor=1.15")
THE_REGRESSION = "slow_link:rank=0,peer=2,factor=1.25"


def mean_step(capture):
    steps = []
    for path in capture.glob("*/*/ascend_pytorch_profiler_*.db"):
        with closing(sqlite3.connect(path)) as db:
            steps += [ns for (ns,) in db.execute("SELECT endNs - startNs FROM STEP_TIME")]
    return mean(steps)


def test_thirty_nights_give_exactly_the_planted_alerts(site, simulated, tool, tmp_path):
    site.config["notify"] = [{"kind": "command", "command": "cat >> mail; echo '=====' >> mail"}]
    site.job["keep_runs"] = 5
    alerts, details, steps = {}, {}, {}
    for day in range(1, 31):
        if day != MISSING:
            faults = [f"--fault={fault}" for fault in EVERY_NIGHT + (THE_REGRESSION,) * (day == REGRESSED)]
            writable_copy(simulated("small", *JOB.split(), *faults, seed=day), site.folder(day))
            steps[day] = mean_step(site.folder(day))
        for path in site.folder(day).glob("*/*/*.db") if day == CORRUPT else ():
            os.truncate(path, 5000)
        outcome = site.nightly(expect={CORRUPT: FAILED, REGRESSED: THRESHOLD}.get(day, COMPLETE))
        if outcome["alerts"]:
            alerts[day], details[day] = kinds(outcome), outcome["alerts"][0]["details"]

    assert alerts == {
        3: [("slow_host", None)],
        MISSING: [("no_capture", None)],
        CORRUPT: [("failed", night(CORRUPT))],
        REGRESSED: [("regression", night(REGRESSED))],
    }
    assert (site.root / "mail").read_text().count("=====") == 4
    assert (details[3]["host"], [each["device"] for each in details[3]["devices"]]) == ("simulated-node003", [0, 1])
    assert [(host["slow_nights"], host["seen_nights"]) for host in outcome["slow_hosts"]] == [(14, 14)]

    del steps[CORRUPT]
    healthy = [ns for day, ns in steps.items() if day != REGRESSED]
    assert max(healthy) / min(healthy) > 1.01, "the nights have too little noise to show anything"
    planted = steps[REGRESSED] / median([ns for day, ns in steps.items() if day < REGRESSED][-7:]) - 1
    assert planted == pytest.approx(0.05, abs=0.003)
    assert details[REGRESSED]["figures"]["step_time"]["change"] == pytest.approx(planted)
    assert [(part["kind"], part["name"]) for part in details[REGRESSED]["parts"]] == [("link", "0->2")]
    trend = {point["run"]: point["value"] for point in site.history("trend")["trend"]}
    assert trend == pytest.approx({night(day): ns for day, ns in steps.items()})
    assert site.listing() == [*map(night, range(26, 31)), "latest"]

    # The same month in one run, as after a long outage. Only a night with no run can lack a capture.
    late = Site(tool, tmp_path)
    late.config["output"] = "caught-up"
    assert kinds(late.nightly(expect=THRESHOLD)) == alerts[CORRUPT] + alerts[REGRESSED] + alerts[3]
