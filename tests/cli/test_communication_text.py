"""communication.json, communication_matrix.json and step_trace_time.csv, as input and as the cluster's results."""

import json
import shutil

import pytest

from support.outputs import assert_identical
from support.ranks import folder_of
from support.tool import PARTIAL

TABLES = [
    "CommunicationGroupMapping",
    "ClusterCommunicationTime",
    "ClusterCommunicationBandwidth",
    "CommunicationLinks",
]


def file_of(root, rank, name):
    return folder_of(root, rank) / "ASCEND_PROFILER_OUTPUT" / name


def sorted_rows(run, table):
    return sorted((tuple(row.values()) for row in run.table(table)), key=repr)


def write_text_rank(root, rank, step):
    output = root / f"simulated_{rank}_20260101000000000_ascend_pt" / "ASCEND_PROFILER_OUTPUT"
    output.mkdir(parents=True)
    (output.parent / f"profiler_info_{rank}.json").write_text("{}")
    (output / "communication.json").write_text(json.dumps({"step1": step}))


def waits(ms):
    return {"Communication Time Info": {"Wait Time(ms)": ms}, "Communication Bandwidth Info": {}}


def results_json(run):
    def refuse(word):
        raise ValueError(word)

    return json.loads((run.folder / "cluster_communication.json").read_text(), parse_constant=refuse)


def test_text_databases_and_a_mix_give_the_same_tables(tool, simulated, private_copy):
    mixed = private_copy(simulated("small"))
    for rank in (1, 4, 6):
        shutil.rmtree(folder_of(mixed, rank))
        source = folder_of(simulated("small-text"), rank)
        shutil.copytree(source, mixed / source.name)
    databases = tool.analyze(simulated("small"), "all")
    for profiles in (simulated("small-text"), mixed):
        run = tool.analyze(profiles, "all")
        for table in [*TABLES, "ClusterStepTraceTime"]:
            assert sorted_rows(run, table) == sorted_rows(databases, table), table
        assert (run.folder / "cluster_communication.json").exists() == (profiles != mixed)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_that_were_saved_again_give_the_same_results(tool, simulated, private_copy, encoding):
    profiles = private_copy(simulated("small-text"))
    for name in ("communication.json", "communication_matrix.json"):
        path = file_of(profiles, 2, name)
        path.write_text(json.dumps(json.loads(path.read_text()), indent=4), encoding=encoding, newline="\r\n")
    path = file_of(profiles, 2, "step_trace_time.csv")
    path.write_text("Steps\n" + path.read_text().upper().replace(",", ";") + "\n", encoding=encoding, newline="\r\n")
    assert_identical(tool.analyze(simulated("small-text"), "all"), tool.analyze(profiles, "all"))


@pytest.mark.parametrize("name", ["communication.json", "communication_matrix.json"])
def test_a_cut_off_file_is_named(tool, simulated, private_copy, name):
    profiles = private_copy(simulated("small-text"))
    path = file_of(profiles, 5, name)
    path.write_bytes(path.read_bytes()[:5000])
    run = tool.analyze(profiles, "all", expect=PARTIAL)
    assert "rank 5 left out" in run.stderr
    assert f"{name}: it ends too soon" in run.stderr


def test_odd_names_and_figures_leave_the_json_sound(tool, tmp_path):
    name = 'a"b\\c\n通@7'
    write_text_rank(tmp_path, 0, {"collective": {name: waits(float("nan")), "b@7": waits("2e0"), "old": waits(None)}})
    operators = results_json(tool.analyze(tmp_path, "communication_time_sum"))["(0,)"]["step1"]
    assert {key: ranks["0"]["Communication Time Info"]["Wait Time(ms)"] for key, ranks in operators.items()} == {
        name: 0,
        "b@7": 2,
        "old": 0,
        "Total Op Info@7": 2,
        "Total Op Info": 0,
    }


@pytest.mark.parametrize(
    ("both_send", "expected"),
    [(True, {"(0, 1)": {"0": 3, "1": 12}}), (False, {"(0, 1)": {"0": 1, "1": 4}, "(0,)": {"0": 2}})],
)
def test_a_groups_total_follows_its_tuples(tool, tmp_path, both_send, expected):
    write_text_rank(tmp_path, 0, {"collective": {"c@7": waits(1)}, "p2p": {"s@7": waits(2)}})
    write_text_rank(tmp_path, 1, {"collective": {"c@7": waits(4)}, "p2p": {"r@7": waits(8)} if both_send else {}})
    totals = {
        ranks: {
            rank: entry["Communication Time Info"]["Wait Time(ms)"]
            for rank, entry in steps["step1"]["Total Op Info@7"].items()
        }
        for ranks, steps in results_json(tool.analyze(tmp_path, "communication_time_sum")).items()
    }
    assert totals == expected
