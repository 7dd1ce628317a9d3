"""--mode diagnose on jobs that are small enough to work out on paper: see support/lockstep.py."""

import json

import pytest

from support.events import roles
from support.lockstep import HEALTHY, MS, START, Kernel, scaled, write_job
from support.ranks import alter, database_of
from support.tool import PARTIAL, USAGE


def findings(tool, profiles, *flags, **options):
    return json.loads(tool.analyze(profiles, "diagnose", "--json", *flags, **options).stdout)["findings"]


def only(tool, profiles, *flags):
    (finding,) = findings(tool, profiles, *flags)
    return finding


def gist(finding):
    return finding["cause"], finding["detail"], finding["ranks"], pytest.approx(finding["saving_ns"], abs=10)


def on(ranks, kernels, steps=range(99)):
    return lambda rank, step: kernels if rank in ranks and step in steps else HEALTHY


def paused(**changes):
    return [HEALTHY[0]._replace(**changes), HEALTHY[1]._replace(gap_ns=8 * MS, **changes)]


def test_a_slow_device_is_named_and_priced(tool, tmp_path):
    run = tool.analyze(write_job(tmp_path, on([3], scaled(1.5))), "diagnose", "--json")
    (finding,) = json.loads(run.stdout)["findings"]
    assert gist(finding) == ("slow_compute", None, [3], 10 * MS)
    assert (finding["hosts"], finding["devices"], finding["steps"]) == (["simulated-host1"], [1], [])
    assert finding["npu_hours_per_day"] == pytest.approx(10 / 32 * 24 * 4)
    assert (finding["evidence"][0]["value"], finding["evidence"][0]["threshold"]) == (1.5, 1.05)
    assert run.table("DiagnoseFindings")[0]["SavingNs"] == finding["saving_ns"]
    ranks = [(r["ClockOffsetNs"], r["WaitNs"], r["TransferNs"], r["BlamedNs"]) for r in run.table("DiagnoseRanks")]
    assert ranks == [(0, 10 * MS, MS, 0), (0, 10 * MS, MS, 0), (5 * MS, 10 * MS, MS, 0), (5 * MS, 0, MS, 30 * MS)]


def test_a_healthy_job_is_told_how_near_it_came(tool, tmp_path):
    run = tool.analyze(write_job(tmp_path, on([1], scaled(1.02))), "diagnose")
    assert "Nothing crosses a threshold." in run.stdout
    assert "1.02x (threshold > 1.05x)" in run.stdout
    assert "Not checked: Transfer time" in run.stdout
    assert "DiagnoseFindings" not in run.table_names()


def test_a_fault_hidden_by_a_worse_one_saves_nothing(tool, tmp_path):
    profiles = write_job(tmp_path, lambda rank, _: scaled({0: 1.2, 3: 1.5}.get(rank, 1)))
    expected = [("slow_compute", None, [3], 6 * MS), ("slow_compute", None, [0], 0)]
    assert [gist(each) for each in findings(tool, profiles)] == expected


def test_a_fault_in_one_step_is_spread_over_all(tool, tmp_path):
    profiles = write_job(tmp_path, on([2], scaled(1.4), steps=[1]), steps=4)
    finding = only(tool, profiles)
    assert (gist(finding), finding["steps"]) == (("slow_compute", None, [2], 2 * MS), [1])
    assert only(tool, profiles, "--step_id", 1)["saving_ns"] == pytest.approx(8 * MS)
    assert findings(tool, profiles, "--step_id", 0) == []
    assert "there is no step 9" in tool.analyze(profiles, "diagnose", "--step_id", 9, expect=USAGE).stderr


@pytest.mark.parametrize(
    ("mhz", "cause", "steps"),
    [
        ((1800, 1800), "slow_compute", [0, 1, 2]),
        ((1200, 1730), "frequency_drop", [0, 1, 2]),
        ((1200, 1800), "frequency_drop", [0]),
        ((1800, 1730), "slow_compute", [0]),
    ],
)
def test_a_step_under_the_threshold_joins_only_a_fault_with_its_cause(tool, tmp_path, mhz, cause, steps):
    """Rank 2 takes 1.5x in the first step, which lasts 32 ms, and 1.04x in the next two. `mhz` is for those parts."""
    write_job(tmp_path, lambda rank, step: scaled((1.5, 1.04, 1.04, 1)[step] if rank == 2 else 1), steps=4)
    for rank in range(4):
        samples = zip((0, 32, 78), (*mhz, 1800) if rank == 2 else (1800,) * 3, strict=True)
        rows = ", ".join(f"({rank % 2}, {START + (ms + rank // 2 * 5) * MS}, {value})" for ms, value in samples)
        alter(database_of(tmp_path, rank), "CREATE TABLE AICORE_FREQ (deviceId, timestampNs, freq)")
        alter(database_of(tmp_path, rank), f"INSERT INTO AICORE_FREQ VALUES {rows}")
    finding = only(tool, tmp_path)
    saving_ns = (10 + 0.8 * (len(steps) - 1)) / 4 * MS
    assert (gist(finding), finding["steps"]) == ((cause, None, [2], saving_ns), steps)


def test_a_slow_node_is_one_finding_under_its_real_name(tool, tmp_path):
    profiles = write_job(tmp_path / "job", on([2, 3], scaled(1.5)), ranks=6)
    for key in ("1", "ranks:2-3"):
        (tmp_path / "hosts").write_text(f"# uid or ranks, then name\n{key} node17\n")
        finding = only(tool, profiles, "--host_map", tmp_path / "hosts")
        assert (gist(finding), finding["scope"]) == (("slow_compute", None, [2, 3], 10 * MS), "node")
        assert "the whole node node17" in finding["summary"]
    (tmp_path / "hosts").write_text("1 a\nb\n")
    assert "line 2" in tool.analyze(profiles, "diagnose", "--host_map", tmp_path / "hosts", expect=USAGE).stderr


def write_stages(root, plan):
    """Ranks 0-1 are the first stage of a pipeline, and ranks 2-3 the second."""
    write_job(root, plan)
    for rank in range(4):
        (groups,) = roles(rank, pipeline=("pp", [rank % 2, rank % 2 + 2]))
        alter(database_of(root, rank), f"INSERT INTO META_DATA VALUES ('{groups['name']}', '{groups['value']}')")
    return root


@pytest.mark.parametrize(("steps", "saving_ms"), [([], 10), ([1], 5)])
def test_a_stage_that_is_slow_as_a_whole_is_found_by_the_others_kernels(tool, tmp_path, steps, saving_ms):
    profiles = write_stages(
        tmp_path, lambda rank, step: scaled({2: 1.3, 3: 1.5}.get(rank, 1) if step in (steps or [step]) else 1)
    )
    finding = only(tool, profiles)
    assert (gist(finding), finding["steps"]) == (("slow_compute", None, [2, 3], saving_ms * MS), steps)
    assert (finding["scope"], finding["evidence"][0]["value"]) == ("node", pytest.approx(1.5))


def test_a_stage_whose_frequency_dropped_is_told_so(tool, tmp_path):
    write_stages(tmp_path, on([2, 3], scaled(1.5)))
    for rank in range(4):
        sample = f"{START} AS timestampNs, {1200 if rank > 1 else 1800} AS freq"
        alter(database_of(tmp_path, rank), f"CREATE TABLE AICORE_FREQ AS SELECT {sample}")
    assert gist(only(tool, tmp_path)) == ("frequency_drop", None, [2, 3], 10 * MS)


@pytest.mark.parametrize(
    ("shapes", "heavy"),
    [
        ("8,8", [Kernel("MatMul")] * 3),
        ("8,8", [Kernel("MatMul", 15 * MS, "12,8")] * 2),
        ("N/A", [Kernel("MatMul", 15 * MS, "N/A")] * 2),
    ],
)
def test_a_stage_with_more_work_or_no_shapes_is_no_slow_device(tool, tmp_path, shapes, heavy):
    write_stages(tmp_path, lambda rank, _: heavy if rank > 1 else [Kernel("MatMul", shapes=shapes)] * 2)
    assert gist(only(tool, tmp_path)) == ("load_imbalance", "pipeline_stages", [2, 3], 5 * MS)


def test_hosts_that_share_a_name_stay_apart(tool, tmp_path):
    write_job(tmp_path, on([3], scaled(1.5)))
    for rank in range(4):
        alter(database_of(tmp_path, rank), "UPDATE HOST_INFO SET hostName = 'ubuntu'")
    assert only(tool, tmp_path)["hosts"] == ["ubuntu (1)"]


@pytest.mark.parametrize(("missing", "cause"), [((), "slow_compute"), (("TASK", "COMPUTE_TASK_INFO"), "late_arrival")])
def test_a_slow_rank_that_rotates_is_said_to(tool, tmp_path, missing, cause):
    write_job(tmp_path, lambda rank, step: scaled(1.5 if rank == step else 1), steps=3, leave_out=missing)
    finding = only(tool, tmp_path)
    assert (gist(finding), finding["scope"]) == ((cause, None, [0, 1, 2], 10 * MS), "rotating")
    assert "rotates" in finding["summary"]
    assert "drain" not in [action["name"] for action in finding["actions"]]


def test_a_rank_that_is_slow_only_in_the_backward_pass(tool, tmp_path):
    finding = only(tool, write_job(tmp_path, on([1], [HEALTHY[0], Kernel("MatMulGrad", 13 * MS)])))
    assert gist(finding) == ("slow_compute", None, [1], 3 * MS)
    assert "mostly in MatMulGrad (1.30x)." in finding["root_cause"]


@pytest.mark.parametrize("heavy", [Kernel("MatMul", 18 * MS, "16,8"), Kernel("GroupedMatmul", 18 * MS)])
def test_more_work_is_not_a_slow_device(tool, tmp_path, heavy):
    write_job(tmp_path, lambda rank, _: [heavy if rank == 1 else Kernel(heavy.name), HEALTHY[1]])
    assert gist(only(tool, tmp_path)) == ("load_imbalance", "more_work", [1], 6 * MS)  # 28 ms against a mean of 22


@pytest.mark.parametrize(("idle", "shapes", "saving"), [([3], "1,8", 4.5), ([2, 3], "1,8", 9), ([2, 3], "N/A", 9)])
def test_dummy_batches_are_unequal_load(tool, tmp_path, idle, shapes, saving):
    dummy = [Kernel(kernel.name, MS, shapes, gap_ns=3 * MS) for kernel in HEALTHY]
    busy = [kernel._replace(shapes=shapes.replace("1", "8")) for kernel in HEALTHY]
    finding = only(tool, write_job(tmp_path, lambda rank, _: dummy if rank in idle else busy))
    # Everyone would compute for the mean, and the idle ranks keep their 6 ms of gaps.
    assert gist(finding) == ("load_imbalance", "idle_ranks", idle, max(saving - 6, 0) * MS)


def test_a_step_with_idle_peers_does_not_lower_the_threshold_for_more_work(tool, tmp_path):
    def plan(rank, step):
        ms = ((10, 15, 10, 1), (10, 10.4, 10, 10))[step][rank]
        return [Kernel("GroupedMatmul", round(ms * MS)), Kernel("MatMul", MS)]

    (tmp_path / "limits").write_text('{"format": 1, "thresholds": {"diagnose.more_work": 1.05}}')
    finding = only(tool, write_job(tmp_path / "job", plan), "--thresholds", tmp_path / "limits")
    assert (finding["detail"], finding["ranks"], finding["steps"]) == ("idle_ranks", [3], [0])


@pytest.mark.parametrize(
    ("table", "name", "detail"),
    [
        ("GC_RECORD", "", "gc"),
        ("PYTORCH_API", "enumerate(DataLoader)#__next__", "data_loading"),
        ("PYTORCH_API", "save_checkpoint", "python"),
        ("CANN_API", "aclrtSynchronizeStream", "synchronization"),
        ("CANN_API", "aclopCompileAndExecute", "launch"),
    ],
)
def test_a_host_stall_says_what_the_host_did(tool, tmp_path, table, name, detail):
    write_job(tmp_path, on([0], paused(), steps=[0]))
    alter(
        database_of(tmp_path, 0),
        f"""INSERT INTO STRING_IDS VALUES (999, '{name}');
        CREATE TABLE {table} (startNs INTEGER, endNs INTEGER, name INTEGER);
        INSERT INTO {table} VALUES ({START + 11 * MS}, {START + 18 * MS}, 999)""",
    )
    finding = only(tool, tmp_path)
    assert gist(finding) == ("host_stall", detail, [0], 4 * MS)
    assert (START + 11 * MS, START + 19 * MS) in [(each["start_ns"], each["end_ns"]) for each in finding["evidence"]]


def test_many_short_gaps_are_a_slow_host(tool, tmp_path):
    write_job(tmp_path, lambda rank, _: [Kernel("Add", MS // 2, gap_ns=MS // 10 if rank == 2 else 0)] * 40)
    assert gist(only(tool, tmp_path)) == ("host_stall", "launch_gaps", [2], 4 * MS)


def test_gaps_in_graph_mode_do_not_blame_the_host(tool, tmp_path):
    run = tool.analyze(write_job(tmp_path, on([0], paused(model=7))), "diagnose", "--json")
    (finding,) = json.loads(run.stdout)["findings"]
    assert gist(finding) == ("late_arrival", None, [0], 8 * MS)
    assert "graph mode" in finding["root_cause"]
    assert "graph mode" in run.stderr


def test_communication_kernels_are_counted_once_and_blame_nobody(tool, tmp_path):
    def plan(rank, _):  # rank 0 waits for longer inside them
        return [*HEALTHY, Kernel("MatmulAllReduce", (5 if rank else 9) * MS), Kernel("allgatherAicpuKernel", 2 * MS)]

    run = tool.analyze(write_job(tmp_path, plan), "diagnose")
    steps = run.query("SELECT ComputeNs, FusedNs, ExposedCommunicationNs, FreeNs FROM DiagnoseSteps WHERE Step = 0")
    assert [list(row.values()) for row in steps[:2]] == [[20 * MS, 9 * MS, 3 * MS, 0], [20 * MS, 5 * MS, 7 * MS, 0]]
    assert "Nothing crosses" in run.stdout


def test_retransmits_are_a_link_fault(tool, tmp_path):
    write_job(tmp_path, on([], []), steps=3)
    for rank in range(4):
        alter(
            database_of(tmp_path, rank),
            f"UPDATE COMMUNICATION_OP SET endNs = endNs + {6 * MS}, retry = {int(rank == 1)} WHERE rowid = 3",
        )
    assert gist(only(tool, tmp_path)) == ("slow_link", "retransmits", [1], 2 * MS)


@pytest.mark.parametrize("stray", [0, START + 3 * 86400 * 10**9, 2**63 - 1, -(2**63) + 1, "NULL"])
def test_a_stray_timestamp_is_counted_and_changes_nothing(tool, tmp_path, stray):
    write_job(tmp_path, on([3], scaled(1.5)), leave_out=["STEP_TIME"])
    alter(database_of(tmp_path, 0), f"INSERT INTO TASK (startNs, endNs, globalTaskId) VALUES ({stray}, {stray}, 0)")
    run = tool.analyze(tmp_path, "diagnose")
    assert "left out 1 row of TASK" in run.stderr
    assert {(row["Step"], row["StepNs"]) for row in run.table("DiagnoseSteps")} == {(None, 63 * MS)}
    assert run.table("DiagnoseFindings")[0]["SavingNs"] == pytest.approx(20 * MS)


def test_collectives_in_opposite_orders_do_not_hang_it(tool, tmp_path):
    write_job(tmp_path, on([3], scaled(1.5)))
    alter(
        database_of(tmp_path, 0),
        "UPDATE COMMUNICATION_OP SET opName = (SELECT sum(opName) FROM COMMUNICATION_OP) - opName",
    )
    assert only(tool, tmp_path)["ranks"] == [3]


def test_the_report_names_ranks_that_were_left_out(tool, tmp_path):
    write_job(tmp_path, on([3], scaled(1.5)))
    database_of(tmp_path, 1).write_bytes(b"damaged")
    run = tool.analyze(tmp_path, "diagnose", expect=PARTIAL)
    assert "Left out, so not diagnosed: rank 1." in (run.folder / "Diagnose/report.md").read_text()


def test_thresholds_can_be_overridden(tool, tmp_path):
    profiles, file = write_job(tmp_path / "job", on([3], scaled(1.5))), tmp_path / "thresholds.json"
    file.write_text('{"format": 1, "thresholds": {"diagnose.slow_kernels": 1.6}}')
    assert findings(tool, profiles, "--thresholds", file) == []
    file.write_text('{"format": 1, "thresholds": {"slow": 2}}')
    assert 'no threshold "slow"' in tool.analyze(profiles, "diagnose", "--thresholds", file, expect=USAGE).stderr


def test_the_language_is_the_locales_unless_it_is_given(tool, tmp_path):
    write_job(tmp_path, on([3], scaled(1.5)))
    chinese = {"LC_ALL": "zh_CN.UTF-8"}
    assert "设备较慢" in tool.analyze(tmp_path, "diagnose", env=chinese).stdout
    assert "Slow device" in tool.analyze(tmp_path, "diagnose", "--lang", "en", env=chinese).stdout
    assert "设备较慢" in (tool.analyze(tmp_path, "diagnose", "--lang", "zh").folder / "Diagnose/report.md").read_text()


def test_a_kernels_name_stays_text(tool, tmp_path):
    name = "<img src=x>|\n# [a](b)\x1b[31m"
    run = tool.analyze(write_job(tmp_path, lambda rank, _: [Kernel(name, (15 if rank else 20) * MS)]), "diagnose")
    report = (run.folder / "Diagnose/report.md").read_text()
    assert "&lt;img src=x&gt;\\|" in report
    assert not any(markup in report for markup in ("<img", "[a](b)", "\n# [", "\x1b"))
    assert "\x1b" not in run.stdout


def test_a_baseline_explains_what_no_peer_can(tool, tmp_path):
    before = write_job(tmp_path / "before", on([], []), steps=3)
    after = write_job(tmp_path / "after", lambda *_: [*HEALTHY, Kernel("Cast", 4 * MS)])
    run = tool.analyze(after, "diagnose", "--json", "--baseline", before)
    (finding,) = json.loads(run.stdout)["findings"]
    assert gist(finding) == ("regression", None, [0, 1, 2, 3], 4 * MS)
    assert "Cast went from 0 ns to 4.00 ms" in finding["root_cause"]
    changes = run.query("SELECT Name, ChangeNs FROM DiagnoseChanges WHERE Kind = 'operator'")
    assert {row["Name"]: row["ChangeNs"] for row in changes} == {"Cast": 4 * MS, "MatMul": 0, "MatMulGrad": 0}
    assert findings(tool, before, "--baseline", after) == []
    smaller = write_job(tmp_path / "smaller", on([], []), ranks=2)
    assert "another number of ranks" in tool.analyze(after, "diagnose", "--baseline", smaller).stdout
