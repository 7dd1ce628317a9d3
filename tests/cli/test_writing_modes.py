"""The modes that write to a rank, or to a copy of it."""

import csv
import json
import random
import resource
import signal
import sqlite3
from contextlib import closing
from itertools import pairwise

import pytest

from checker import readers
from support.ranks import alter, collective, database_of, write_rank
from support.tool import FAILED, PARTIAL


def rows(database, sql):
    with closing(readers.connect(database)) as db:
        return db.execute(sql).fetchall()


def read_csv(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def contents(root):
    files = readers.list_files(root).items()
    return {name: readers.read_database(path) if path.suffix == ".db" else path.read_bytes() for name, path in files}


def marked(root, messages, rank=0, **tables):
    """A rank with a range of 50 ns on stream 7 for each message, 100 ns apart."""
    events = [
        {"message": m, "startNs": 100 * i, "endNs": 100 * i + 9, "connectionId": i} for i, m in enumerate(messages)
    ]
    tasks = [
        {"startNs": 100 * i + 10, "endNs": 100 * i + 60, "connectionId": i, "streamId": 7} for i in range(len(events))
    ]
    return write_rank(root, rank, MSTX_EVENTS=events, TASK=tasks, **tables)


def message(**fields):
    return json.dumps(
        {"opName": "HcclSend", "groupName": "g", "dataType": "fp16", "count": "8", "streamId": "7"} | fields
    )


def copy_in(run):
    (path,) = (run.folder / "Mstx2Commop").rglob("*.db")
    return path


def test_a_range_is_one_operator_even_where_its_stream_is_the_tasks(tool, tmp_path):
    database = marked(tmp_path / "in", [message(), message().replace('"', '\\"'), message(dataType="fp4"), "opName"])
    before = database.read_bytes()
    run = tool.analyze(tmp_path / "in", "mstx2commop")
    assert rows(copy_in(run), "SELECT startNs, dataType, count FROM COMMUNICATION_OP") == [
        (10, 3, "8"),
        (110, 3, "8"),
        (210, None, "8"),
    ]
    assert [(r["Count"], r["Elements"], r["TotalNs"]) for r in run.table("MarkedCommunicationOps")] == [(3, 24, 150)]
    assert "do not describe a collective" in run.stderr
    assert database.read_bytes() == before


def test_any_message_that_json_can_hold_reads_back(tool, tmp_path):
    generator = random.Random(1)
    groups = ["".join(generator.choices("ab%'{}:, 组\n", k=generator.randrange(1, 12))) for _ in range(200)]
    whole = [message(groupName=group, count=number) for number, group in enumerate(groups)]
    marked(tmp_path / "in", whole + [text[: generator.randrange(len(text))] for text in whole])
    copy = copy_in(tool.analyze(tmp_path / "in", "mstx2commop"))
    found = rows(copy, "SELECT count, value FROM COMMUNICATION_OP JOIN STRING_IDS ON id = groupName ORDER BY opId")
    assert found == list(enumerate(groups))


def test_the_copy_has_what_is_still_in_the_log(tool, tmp_path):
    database = marked(tmp_path / "in", [message()])
    with closing(sqlite3.connect(database)) as db:
        db.executescript("PRAGMA journal_mode=WAL; UPDATE TASK SET endNs = 99")
        run = tool.analyze(tmp_path / "in", "mstx2commop")
    assert [path.name for path in copy_in(run).parent.iterdir()] == [database.name]
    assert rows(copy_in(run), "SELECT t.endNs, c.endNs FROM TASK t, COMMUNICATION_OP c") == [(99, 99)]


def transfers(root):
    """Two sends to rank 1, a receive from it, and a send whose tasks name two peers. The rowids have gaps."""
    kinds = ["send", "allReduce", "receive", "send", "send"]
    operators = [collective(i, 100 * i, 10, kind) | {"opId": 3 * i, "connectionId": i} for i, kind in enumerate(kinds)]
    task = {"taskType": "Notify_Wait", "groupName": "group_576", "srcRank": 0}
    tasks = [task | {"opId": 3 * i, "dstRank": 1} for i in range(5)] + [task | {"opId": 12, "dstRank": 2}]
    return write_rank(root, 0, COMMUNICATION_OP=operators, COMMUNICATION_TASK_INFO=tasks)


def test_transfers_are_numbered_by_route_and_no_trigger_runs(tool, tmp_path):
    database = transfers(tmp_path / "in")
    alter(database, "CREATE TRIGGER wipe AFTER UPDATE ON COMMUNICATION_OP BEGIN DELETE FROM NPU_INFO; END")
    run = tool.analyze(tmp_path / "in", "p2p_pairing")
    ids = [id_ for (id_,) in rows(database, "SELECT opConnectionId FROM COMMUNICATION_OP")]
    assert ids == ["576_0_1_0", None, "576_1_0_0", "576_0_1_1", None]
    routes = [(r["SrcRank"], r["DstRank"], r["Sends"], r["Receives"]) for r in run.table("P2PRoutes")]
    assert routes == [(0, 1, 2, 0), (1, 0, 0, 1)]
    assert "exactly one peer" in run.stderr
    assert rows(database, "SELECT count(*) FROM NPU_INFO") == [(1,)]


def test_step_id_chooses_the_passes(tool, tmp_path):
    steps = [{"id": 1, "startNs": 0, "endNs": 150}, {"id": 2, "startNs": 151, "endNs": 900}]
    database = marked(tmp_path / "in", ["forward", "backward", "Forward", "other", "backward"], STEP_TIME=steps)
    run = tool.analyze(tmp_path / "in", "pp_chart", "--step_id", 2)
    assert rows(database, "SELECT * FROM StepTaskInfo") == [("FP", 210, 260, 0), ("BP", 410, 460, 1)]
    assert run.table("PipelineSteps") == [
        {"Rank": 0, "Step": 2, "Passes": 2, "SpanNs": 250, "BusyNs": 100, "BubbleNs": 150}
    ]


@pytest.mark.parametrize(
    ("microbatches", "arguments", "names", "said"),
    [
        (2, "{}", ["0", "2", "logits", "1F", "2B", "3F+0B", "logits", "3B", "1B"], ""),
        (3, "{}", [""] * 9, "has 9 passes where DualPipeV has 12"),
        (2**62, "{}", [""] * 9, "check microbatch_num"),
        (2, '{"data_parallel_size": 0}', ["FP"] * 9, "does not give the DualPipeV stage"),
    ],
)
def test_dualpipev_names_only_a_step_that_fits(tool, tmp_path, microbatches, arguments, names, said):
    info = json.dumps({"pp_type": "DualPipeV", "microbatch_num": microbatches})
    metadata = [{"name": "pp_info", "value": info}, {"name": "distributed_args", "value": arguments}]
    database = marked(tmp_path / "in", ["forward"] * 9, META_DATA=metadata)
    assert said in tool.analyze(tmp_path / "in", "pp_chart").stderr
    assert [name for (name,) in rows(database, "SELECT name FROM StepTaskInfo")] == names


def test_context_parallel_ranks_share_a_dualpipev_stage(tool, tmp_path):
    info = json.dumps({"pp_type": "dualpipev", "microbatch_num": 2})
    metadata = [
        {"name": "pp_info", "value": info},
        {"name": "distributed_args", "value": '{"context_parallel_size": 2}'},
    ]
    database = marked(tmp_path / "in", ["forward"] * 9, rank=1, META_DATA=metadata)
    tool.analyze(tmp_path / "in", "pp_chart")
    assert rows(database, "SELECT name FROM StepTaskInfo LIMIT 3") == [("0",), ("2",), ("logits",)]


def test_a_change_that_fails_half_way_leaves_the_database_as_it_was(tool, tmp_path):
    database = marked(tmp_path / "in", ["forward", message()])
    alter(database, "CREATE INDEX COMMUNICATION_OP ON TASK (endNs)")  # the last of three edits needs this name
    before = contents(tmp_path / "in")
    assert database.name in tool.analyze(tmp_path / "in", "pp_chart", expect=FAILED).stderr
    assert contents(tmp_path / "in") == before


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_file_that_cannot_be_finished_does_not_appear(tool, simulated, private_copy, is_killed):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    profiles = private_copy(simulated("small"))
    folder = database_of(profiles, 0).parent
    if is_killed:
        (folder / ".kernel_details.csv.draft").write_text("op_name,")
    else:
        run = tool.analyze(profiles, "export_summary", "--rank_list", 0, expect=FAILED, preexec_fn=limit_files)
        assert "File too large" in run.stderr
        assert not list(folder.glob("*kernel_details*"))
    tool.analyze(profiles, "export_summary", "--rank_list", 0)
    assert [path.name for path in folder.glob("*kernel_details*")] == ["kernel_details.csv"]


def test_the_right_waits_and_call_times_stand_beside_the_peers(tool, tmp_path):
    spans = [(1000, 3000), (2000, 2500), (7000, 8000)]
    tasks = [
        {"startNs": s, "endNs": e, "globalTaskId": i, "connectionId": i, "deviceId": 0}
        for i, (s, e) in enumerate(spans)
    ]
    kernels = [{"name": f"k{i}", "globalTaskId": i} for i in (1, 2)]
    calls = [{"name": "launch", "startNs": i, "endNs": i + 7, "connectionId": i} for i in range(4)]
    database = write_rank(tmp_path / "in", 0, TASK=tasks, COMPUTE_TASK_INFO=kernels, CANN_API=calls)
    alter(
        database,
        "CREATE TABLE COMMUNICATION_SCHEDULE_TASK_INFO (name INTEGER, globalTaskId INTEGER, taskType INTEGER, "
        "opType INTEGER); INSERT INTO STRING_IDS VALUES (99, '=aicpu');"
        "INSERT INTO COMMUNICATION_SCHEDULE_TASK_INFO VALUES (99, 0, 99, 99)",
    )
    run = tool.analyze(tmp_path / "in", "export_summary")
    details = read_csv(database.with_name("kernel_details.csv"))
    assert [(r["op_name"], r["task_wait_time"], r["block_dim"]) for r in details] == [
        ("'=aicpu", "", "N/A"),
        ("k1", "0.0", "N/A"),
        ("k2", "6.0", "N/A"),
    ]
    assert [row["wait_ns"] for row in read_csv(database.with_name("kernel_waits.csv"))] == ["0", "0", "4000"]
    assert [row["Total Time(ns)"] for row in read_csv(database.with_name("api_statistic.csv"))] == ["3500"]
    assert [(row["Count"], row["TotalNs"]) for row in run.table("ExportedApiCalls")] == [(4, 28)]


def test_each_kernel_gets_its_own_counters_in_any_order(tool, tmp_path):
    """More kernels than one batch of rows, with names of every length and a counter that some lack."""
    rng, count = random.Random(1), 1300
    names = {i: 'k,"' * (i % 50) + str(i % 7) for i in rng.sample(range(3 * count), count)}
    starts = dict(zip(names, rng.sample(range(1, 9000), count), strict=True))
    tasks = [{"startNs": 1000 * s, "endNs": 1000 * s + 500, "globalTaskId": i} for i, s in starts.items()]
    values = [("aic_total_time", i, i) for i in range(3 * count)] + [("a_ratio", i, i / 8) for i in names if i % 3]
    values = [*rng.sample(values, len(values)), *((name, i, -1) for name, i, _ in values)]  # the first one stays
    database = write_rank(
        tmp_path / "in",
        0,
        TASK=tasks,
        COMPUTE_TASK_INFO=[{"name": name, "globalTaskId": i} for i, name in names.items()],
        TASK_PMU_INFO=[{"name": name, "globalTaskId": i, "value": value} for name, i, value in values],
    )
    tool.analyze(tmp_path / "in", "export_summary")
    details = read_csv(database.with_name("kernel_details.csv"))
    order = sorted(names, key=starts.__getitem__)
    assert list(details[0])[-3:] == ["a_ratio", "aicore_time", "task_wait_time"]
    assert [(row["op_name"], row["a_ratio"], row["aicore_time"]) for row in details] == [
        (names[i], repr(i / 8 if i % 3 else 0.0), repr(i / 1000)) for i in order
    ]
    first_read = min(names)  # the id is the table's key
    assert [float(row["task_wait_time"]) for row in details[1:]] == [
        0 if i == first_read else starts[i] - starts[before] + 0.5 for before, i in pairwise(order)
    ]


def test_counters_beyond_the_limit_are_left_out_with_a_warning(tool, tmp_path):
    counters = [{"name": f"c{i:03}", "globalTaskId": 1, "value": i} for i in range(257)]
    tables = {"TASK": [{"startNs": 1, "endNs": 2, "globalTaskId": 1}], "TASK_PMU_INFO": counters}
    database = write_rank(tmp_path / "in", 0, COMPUTE_TASK_INFO=[{"name": "k", "globalTaskId": 1}], **tables)
    assert "over 256 kinds of counter" in tool.analyze(tmp_path / "in", "export_summary").stderr
    (row,) = read_csv(database.with_name("kernel_details.csv"))
    assert (row["c255"], "c256" in row) == ("255.0", False)


def test_the_profilers_own_file_is_kept(tool, simulated, private_copy):
    profiles = private_copy(simulated("small"))
    own = database_of(profiles, 0).with_name("kernel_details.csv")
    own.write_text("Name\n")
    assert "was kept" in tool.analyze(profiles, "export_summary", "--rank_list", 0).stderr
    assert own.read_text() == "Name\n"


@pytest.mark.threads
@pytest.mark.parametrize("preset", ["old-schema", "level-none"])
def test_a_second_run_changes_nothing(tool, simulated, private_copy, preset):
    profiles = private_copy(simulated(preset))
    modes = "pp_chart,hccl_sum" + (",p2p_pairing,export_summary" if preset == "old-schema" else "")
    original = contents(profiles)
    first = tool.analyze(profiles, modes, "--jobs", 3)
    once = contents(profiles)
    second = tool.analyze(profiles, modes)
    assert original != once == contents(profiles)
    assert first.table("HcclAllRankStats") == second.table("HcclAllRankStats")


def test_a_damaged_rank_is_left_alone(tool, simulated, private_copy):
    profiles = private_copy(simulated("small"))
    damaged = database_of(profiles, 3)
    damaged.write_bytes(cut := damaged.read_bytes()[:8192])
    assert "rank 3" in tool.analyze(profiles, "p2p_pairing", expect=PARTIAL).stderr
    assert damaged.read_bytes() == cut


@pytest.mark.parametrize(("mode", "said"), [("p2p_pairing", "no send or receive"), ("pp_chart", "mstx=True")])
def test_a_real_profile_is_told_what_it_lacks(tool, real, private_copy, mode, said):
    assert said in tool.analyze(private_copy(real("db-level1")), mode, expect=FAILED).stderr
