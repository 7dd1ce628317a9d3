"""Regressions, their explanations and slow hosts, on simulated jobs whose figures can be worked out on paper."""

import shutil

import pytest

from checker.cache import writable_copy
from support.lockstep import HEALTHY, KERNEL, MS, Kernel, scaled
from support.nights import STEP, kinds, night, slower
from support.ranks import alter, database_of, folder_of
from support.tool import THRESHOLD, USAGE


def play(site, shares, first=1, expect=None):
    for day, share in enumerate(shares, first):
        site.capture(day, slower(share), ranks=2, steps=1)
    return site.nightly(expect=expect)


def regressed_days(outcome):
    return [int(run[-2:]) for kind, run in kinds(outcome) if kind == "regression"]


@pytest.mark.parametrize(
    ("plan", "parts", "sentence"),
    [
        (
            lambda rank, step: [Kernel("MatMul"), Kernel("MatMulGrad", KERNEL + 2 * MS)],
            {("operator", "MatMulGrad", KERNEL, KERNEL + 2 * MS)},
            "Compute (+2.00 ms, +10.0%). Operators that take longer: MatMulGrad (+2.00 ms, +20.0%). "
            "Computing takes longer on most ranks alike.",
        ),
        (
            lambda rank, step: [*HEALTHY, Kernel("Cast", 2 * MS)],
            {("operator", "Cast", 0, 2 * MS)},
            "Operators that take longer: Cast (+2.00 ms).",
        ),
        (
            lambda rank, step: scaled(1.1) if rank == 2 else HEALTHY,
            {("compute", "2", 2 * KERNEL, 2 * KERNEL + 2 * MS)},
            "Computing takes longer on rank 2 (simulated-host1), by up to 2.00 ms.",
        ),
        (
            lambda rank, step: [Kernel("MatMul"), Kernel("MatMulGrad", gap_ns=2 * MS * (rank == 1))],
            {("idle", "1", MS, 3 * MS)},
            "The device is idle for longer on rank 1 (simulated-host0), by up to 2.00 ms.",
        ),
    ],
    ids=["operator", "new-operator", "rank", "idle"],
)
def test_a_regression_is_measured_and_explained(site, plan, parts, sentence):
    site.capture(1)
    site.capture(2, plan)
    (alert,) = site.nightly(expect=THRESHOLD)["alerts"]
    assert alert["text"].startswith(f"Step time regressed: +9.1% from 22.0 ms to 24.0 ms, against run {night(1)}")
    assert sentence in alert["text"]
    assert alert["details"]["figures"]["step_time"]["change"] == pytest.approx(2 * MS / STEP)
    assert {(p["kind"], p["name"], p["before_ns"], p["after_ns"]) for p in alert["details"]["parts"]} == parts


def test_the_same_change_is_a_regression_in_a_quiet_job_and_not_in_a_noisy_one(site):
    site.job["recent_runs"] = 5
    assert regressed_days(play(site, [0, 0.002, -0.002, 0.001, -0.001, 0.04])) == [6]
    site.job = site.add_job("noisy", recent_runs=5)
    for day, share in enumerate([0, 0.02, -0.02, 0.03, -0.03, 0.04, 0.25], 1):
        site.capture(day, slower(share), job="noisy", ranks=2, steps=1)
    assert regressed_days(site.nightly("--job", "noisy", expect=THRESHOLD)) == [7]
    figures = site.history("compare", "noisy/" + night(1), "noisy/" + night(6))["comparison"]["figures"]
    assert figures["step_time"]["noise"] == pytest.approx(1.4826 * 0.02)


def test_a_young_history_allows_for_assumed_noise_and_a_gain_is_no_regression(site):
    assert regressed_days(play(site, [0, 0.04, -0.3])) == []


def test_a_lasting_change_becomes_the_recent_median_but_not_the_pinned_baseline(site):
    site.job["recent_runs"] = 3
    assert regressed_days(play(site, [0, 0, 0, 0.1, 0.1, 0.1, 0.1])) == [4, 5]
    site.history("pin", night(2))
    outcome = play(site, [0.1], 8, expect=THRESHOLD)
    assert f"against the pinned run {night(2)}" in outcome["alerts"][0]["text"]
    site.job["baseline"] = night(7)
    assert regressed_days(play(site, [0.1], 9)) == []
    del site.job["baseline"]
    site.history("unpin")
    assert regressed_days(play(site, [0.1], 10)) == []


def test_the_jobs_threshold_comes_before_the_configs(site):
    site.config["thresholds"] = {"nightly.regression": 1.5}
    site.add_job("strict", path="profiles/train/*", thresholds={"nightly.regression": 1.1})
    assert [alert["job"] for alert in play(site, [0, 0.2])["alerts"]] == ["strict"]


def test_another_world_size_is_called_that_and_starts_a_new_baseline(site):
    site.capture(1, ranks=4)
    site.nightly()
    site.history("pin", "latest")
    for day in (2, 3):
        site.capture(day, slower(0.5), ranks=2)
    outcome = site.nightly()
    assert kinds(outcome) == [("layout_changed", night(2))]
    assert "from world_size=4" in outcome["alerts"][0]["text"]
    assert f"+0.0% against run {night(2)}. The pinned run {night(1)} has another layout" in outcome["runs"][1]["text"]
    assert site.history("compare", night(1), night(3))["comparison"]["verdict"] == "layout_changed"


def test_a_capture_that_does_not_state_its_world_size_keeps_the_layout(site):
    for day, world in enumerate([8, None, 8, 16], 1):
        site.capture(day, ranks=2, steps=1)
        for rank in range(2 if world else 0):
            row = f"""('distributed_args', '{{"world_size": {world}}}')"""
            alter(database_of(site.folder(day), rank), f"INSERT INTO META_DATA VALUES {row}")
    runs = site.nightly()["runs"]
    assert [run["layout"].split()[0] for run in runs] == [f"world_size={size}" for size in ("8", "2+", "8", "16")]
    assert [run["verdict"] for run in runs] == ["no_baseline", "steady", "steady", "layout_changed"]


def test_a_missing_rank_leaves_a_world_size_that_is_not_stated_as_it_was(site):
    site.capture(1, steps=1)
    shutil.rmtree(folder_of(site.capture(2, steps=1), 1))
    assert [(run["layout"].split()[0], run["verdict"]) for run in site.nightly()["runs"]] == [
        ("world_size=4+", "no_baseline"),
        ("world_size=4+", "steady"),
    ]


def test_another_parallel_layout_of_the_same_ranks_and_a_hidden_loss_of_bandwidth(site, simulated):
    def capture(day, tp, *faults):
        sizes = f"--healthy --tp {tp} --pp 1 --dp {4 // tp} --ep 1 --steps 1 --layers 1 --microbatches 1"
        writable_copy(simulated("small", *sizes.split(), *faults), site.folder(day))

    site.job["thresholds"] = {"nightly.regression": 10}
    capture(1, 4)
    capture(2, 2)
    capture(3, 2, "--fault=slow_link:rank=0,peer=1,factor=4")
    layout, regression = site.nightly(expect=THRESHOLD)["alerts"]
    assert "from world_size=4 tp=4 to world_size=4 dp=2 tp=2" in layout["text"]
    assert regression["text"].startswith("Bandwidth regressed: -")
    (link,) = regression["details"]["parts"]
    assert (link["name"], link["after_ns"] / link["before_ns"]) == ("0->1", pytest.approx(4, rel=0.05))


def test_a_host_is_named_once_for_its_nights_in_all_jobs_and_cleared_after_repair(site):
    def slow(*ranks):
        return lambda rank, step: scaled(1.2) if rank in ranks else HEALTHY

    site.add_job("tune")
    site.config["thresholds"] = {"nightly.regression": 10}
    site.capture(1, slow(5), ranks=6, steps=1)
    site.capture(2, slow(5, 0), ranks=6, steps=1)
    site.capture(2, slow(5, 0), job="tune", ranks=6, steps=1)
    assert site.nightly()["slow_hosts"] == []

    site.capture(3, slow(5), job="tune", ranks=6, steps=1)
    assert [alert["details"] for alert in site.nightly("--job", "tune")["alerts"]] == [
        {
            "host": "simulated-host2", "host_uid": "2", "slow_nights": 3, "seen_nights": 3, "jobs": ["train", "tune"],
            "devices": [{"device": 1, "fault": "slow_compute", "nights": 3}],
        }
    ]  # fmt: skip
    for day in (4, 5, 6):
        site.capture(day, ranks=6, steps=1)
    assert kinds(site.nightly("--job", "train")) == []
    assert "simulated-host2 was slow on 3 of the 6 recent nights" in site.says("history", "hosts")
    site.capture(7, ranks=6, steps=1)
    assert site.nightly("--job", "train")["slow_hosts"] == []


def test_history_lists_shows_and_compares(site):
    assert site.says("history") == "No capture has been analyzed yet.\n"
    assert not site.output.exists()
    play(site, [0, 0.01, 0.1])
    assert site.says("history", "--last", 1).splitlines()[1].split()[:5] == [
        f"train/{night(3)}", "24.2", "ms", "+9.5%", "regression",
    ]  # fmt: skip
    trend = site.history("trend", "MatMul")
    assert [point["value"] for point in trend["trend"]] == [KERNEL, KERNEL + 110_000, KERNEL + 1_100_000]
    assert site.says("history", "trend").splitlines()[2].split()[1:4] == ["22.2", "ms", "+1.0%"]
    shown = site.history("show", night(1))
    assert shown["operators"] == [{"name": "MatMul", "ns": KERNEL}, {"name": "MatMulGrad", "ns": KERNEL}]
    assert kinds(site.history("alerts")) == [("regression", night(3))]
    assert "+10.0% from 22.0 ms to 24.2 ms" in site.says("history", "compare", night(1), "latest", expect=THRESHOLD)
    assert "从 22.0 ms 变为 24.2 ms" in site.says(
        "history", "compare", night(1), "latest", "--lang=zh", expect=THRESHOLD
    )
    assert site.history("compare", "latest", night(1))["comparison"]["verdict"] == "steady"

    for words, message in [
        (["pin", night(9)], f"no run train/{night(9)}"),
        (["trend", "steptime"], "give step_time, compute"),
        (["compare", "latest"], "history takes one of"),
        (["--job", "other"], 'no job "other"'),
    ]:
        assert message in site.history(*words, expect=USAGE)["error"]


def test_messages_are_in_the_configs_language(site):
    site.config["lang"] = "zh"
    site.capture(1)
    site.capture(2, lambda rank, step: scaled(1.2) if rank == 2 else HEALTHY)
    assert f"【性能回退】train/{night(2)}：step 耗时出现回退" in site.says("nightly", expect=THRESHOLD)
    assert "Slow device" in site.history("show", "latest", "--lang", "en")["findings"][0]["text"]
