"""Finding the ranks in folders as users really have them."""

import re
import shutil

import pytest

from support.outputs import Output, assert_identical
from support.ranks import alter, collective, database_of, folder_of, write_rank
from support.tool import FAILED, PARTIAL


def rank_taking(root, rank, duration_ns, **where):
    """Writes a rank whose one collective tells it apart in the results, and returns its folder."""
    return write_rank(root, rank, COMMUNICATION_OP=[collective(0, 1000, duration_ns)], **where).parent.parent


def durations(run):
    return sorted((row["Rank"], row["SumNs"]) for row in run.table("HcclPerRankStats"))


def test_ranks_in_per_node_folders_are_one_capture(tool, simulated):
    nested, flat = simulated("small", "--nested"), simulated("small")
    assert_identical(tool.analyze(nested, "hccl_sum"), tool.analyze(flat, "hccl_sum"))


@pytest.mark.parametrize("name", ["with spaces", "性能数据", "50% #1?mode=rw", 'it\'s "quoted"'])
def test_any_name_may_be_in_the_path(tool, tmp_path, name):
    rank_taking(tmp_path / name / name, 0, 100)
    assert durations(tool.analyze(tmp_path / name, "hccl_sum", output=tmp_path / f"{name} out")) == [(0, 100)]


def test_symlinks_are_followed_and_each_rank_counts_once(tool, tmp_path):
    first = rank_taking(tmp_path / "disk1", 0, 100)
    rank_taking(tmp_path / "disk2", 1, 200)
    links = tmp_path / "links"
    links.mkdir()
    (links / first.name).symlink_to(first)
    (links / "node2").symlink_to(tmp_path / "disk2")
    (links / "node2-again").symlink_to(tmp_path / "disk2")
    (links / "loop").symlink_to(links)
    (links / "dangling").symlink_to(tmp_path / "gone")
    (tmp_path / "latest").symlink_to(links)
    assert durations(tool.analyze(tmp_path / "latest", "hccl_sum")) == [(0, 100), (1, 200)]


@pytest.mark.parametrize("suffix", ["", "/"])
def test_the_path_may_be_one_ranks_folder(tool, tmp_path, suffix):
    rank_taking(tmp_path, 0, 100)
    assert durations(tool.analyze(f"{rank_taking(tmp_path, 1, 200)}{suffix}", "hccl_sum")) == [(1, 200)]


def test_results_go_beside_the_ranks_by_default_and_are_not_taken_for_input(tool, tmp_path):
    rank_taking(tmp_path, 0, 100)
    tool.run("-d", tmp_path, "-m", "hccl_sum")
    assert (tmp_path / "cluster_analysis_output" / "cluster_analysis.db").is_file()
    assert tool.analyze(tmp_path, "hccl_sum").rank_statuses("hccl_sum") == {0: "ok"}


def test_a_folder_without_profiles_says_what_was_expected(tool, tmp_path):
    (tmp_path / "train.log").write_text("loss 2.3\n")
    run = tool.analyze(tmp_path, "hccl_sum", expect=FAILED)
    assert str(tmp_path) in run.stderr
    assert "_ascend_pt" in run.stderr


@pytest.fixture
def two_captures(tmp_path):
    """The newer by the time in its folders' names is the older by mtime, and the first by name."""
    for capture, day, duration_ns in [("step10/actor", "20260102", 200), ("step9/actor", "20260101", 100)]:
        for rank in (0, 1):
            folder = rank_taking(tmp_path / capture, rank, duration_ns + rank)
            folder.rename(folder.with_name(folder.name.replace("20260101", day)))
    return tmp_path


def test_of_several_captures_the_newest_is_analyzed_and_the_others_named(tool, two_captures):
    run = tool.analyze(two_captures, "hccl_sum")
    assert durations(run) == [(0, 200), (1, 201)]
    assert "step9/actor" in run.stderr
    assert "--each_capture" in run.stderr


def test_captures_are_never_mixed(tool, two_captures):
    rank_taking(two_captures / "step9/actor", 2, 102)
    assert durations(tool.analyze(two_captures, "hccl_sum")) in ([(0, 200), (1, 201)], [(0, 100), (1, 101), (2, 102)])


def test_each_capture_gets_a_folder_of_its_own(tool, two_captures):
    root = tool.analyze(two_captures, "hccl_sum", "--each_capture").root
    outputs = [Output(database.parent.parent) for database in root.rglob("cluster_analysis.db")]
    assert sorted(map(durations, outputs)) == [[(0, 100), (1, 101)], [(0, 200), (1, 201)]]


def test_within_a_folder_a_ranks_newest_profile_wins_with_a_note(tool, tmp_path):
    newer = rank_taking(tmp_path, 0, 500)
    newer.rename(newer.with_name(newer.name.replace("20260101", "20260102")))
    rank_taking(tmp_path, 0, 100)
    rank_taking(tmp_path, 1, 200)
    run = tool.analyze(tmp_path, "hccl_sum")
    assert durations(run) == [(0, 500), (1, 200)]
    assert "rank 0" in run.stderr


def test_a_rank_that_was_never_parsed_is_named_with_the_remedy(tool, simulated, private_copy):
    profiles = private_copy(simulated("small"))
    folder = folder_of(profiles, 3)
    shutil.rmtree(folder / "ASCEND_PROFILER_OUTPUT")
    (folder / "FRAMEWORK").mkdir()
    run = tool.analyze(profiles, "hccl_sum", expect=PARTIAL)
    assert run.rank_statuses("hccl_sum") == {**dict.fromkeys(range(8), "ok"), 3: "failed"}
    assert "rank 3" in run.stderr
    assert "analyse" in run.stderr  # torch_npu.profiler.profiler.analyse


def test_a_database_in_a_ranks_own_prof_folder_is_not_a_second_rank(tool, simulated, private_copy):
    profiles = private_copy(simulated("small"))
    (prof,) = folder_of(profiles, 3).glob("PROF_*")
    shutil.copyfile(database_of(profiles, 3), prof / "msprof_20260101000000.db")
    assert_identical(tool.analyze(profiles, "hccl_sum"), tool.analyze(simulated("small"), "hccl_sum"))


def test_one_profile_without_a_rank_id_is_rank_minus_one(tool, tmp_path):
    rank_taking(tmp_path, None, 100)
    assert durations(tool.analyze(tmp_path, "hccl_sum")) == [(-1, 100)]


def test_several_profiles_without_rank_ids_are_kept_apart(tool, tmp_path):
    for host, device, duration_ns in [(1, 0, 100), (1, 1, 200), (2, 0, 300)]:
        rank_taking(tmp_path, None, duration_ns, host=host, device=device)
    rows = durations(tool.analyze(tmp_path, "hccl_sum"))
    assert sorted(duration for _, duration in rows) == [100, 200, 300]
    assert len({rank for rank, _ in rows}) == 3


def test_ranks_that_were_not_profiled_are_named_once_and_are_no_error(tool, simulated, private_copy):
    profiles = private_copy(simulated("small"))
    for rank in range(2, 8):
        shutil.rmtree(folder_of(profiles, rank))
    run = tool.analyze(profiles, "hccl_sum")
    assert run.rank_statuses("hccl_sum") == {0: "ok", 1: "ok", **dict.fromkeys(range(2, 8), "absent")}
    assert len(re.findall(r"(?<![\w-])2-7\b", run.stderr)) == 1


@pytest.mark.parametrize("name", ["db-level1", "db-level2"])
def test_two_real_ranks_of_eight_are_a_complete_run(tool, real, name):
    statuses = tool.analyze(real(name), "hccl_sum").rank_statuses("hccl_sum")
    assert {rank: status for rank, status in statuses.items() if status != "absent"} == {0: "ok", 1: "ok"}


def test_a_capture_without_steps_is_analyzed_whole(tool, simulated, private_copy):
    profiles = private_copy(simulated("small"))
    for rank in range(8):
        alter(database_of(profiles, rank), "DROP TABLE STEP_TIME")
    assert_identical(tool.analyze(profiles, "hccl_sum"), tool.analyze(simulated("small"), "hccl_sum"))
