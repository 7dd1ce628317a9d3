"""`map` and `reduce` by hand, with part files that are missing, stale or from other flags."""

import json

import pytest

from support.executors import analyze_on
from support.outputs import Output, assert_identical
from support.ranks import alter, database_of
from support.tool import FAILED, PARTIAL, USAGE


def test_bad_parts_are_named_and_can_be_made_again(tool, simulated, private_copy, tmp_path):
    profiles, parts, output = private_copy(simulated("small")), tmp_path / "parts", Output(tmp_path / "out")
    flags = ("-d", profiles, "-m", "hccl_sum", "--parts", parts, "-o", output.root)
    for index, others in ((0, ()), (1, ()), (2, ("--step_id", 5)), (4, ())):
        tool.run("map", *flags, "--part", f"{index}/5", *others)
    alter(database_of(profiles, 6), "UPDATE COMMUNICATION_OP SET endNs = endNs + 1")
    cut = parts / "round-1.part-4-of-5"
    cut.write_bytes(cut.read_bytes()[:-1])

    said = tool.run("reduce", *flags, expect=PARTIAL).stderr
    assert "rank 6 left out: round-1.part-1-of-5 is stale" in said
    assert "ranks 2,7 left out: round-1.part-2-of-5 was made with other flags" in said.replace(", 7", ",7")
    assert "rank 3 left out: round-1.part-3-of-5 is missing" in said
    assert "rank 4 left out: round-1.part-4-of-5 is damaged" in said
    assert {rank for rank, status in output.rank_statuses("hccl_sum").items() if status == "ok"} == {0, 1, 5}

    for index in range(1, 5):
        tool.run("map", *flags, "--part", f"{index}/5")
    tool.run("reduce", *flags)
    assert_identical(tool.analyze(profiles, "hccl_sum"), output)


def test_a_rank_that_a_part_lacks_is_told_from_one_that_is_cut_off(tool, simulated, tmp_path):
    flags = ("-d", simulated("small"), "-m", "hccl_sum", "--parts", tmp_path, "-o", tmp_path)
    tool.run("map", *flags, "--part", "0/2")
    tool.run("map", *flags, "--part", "1/2", "--rank_list", "0,1,2,3,4,5")
    assert "rank 7 left out: round-1.part-1-of-2 lacks it" in tool.run("reduce", *flags, expect=PARTIAL).stderr
    cut = tmp_path / "round-1.part-1-of-2"
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    said = tool.run("reduce", *flags, expect=PARTIAL).stderr
    assert "ranks 1,3,5,7 left out: round-1.part-1-of-2 is damaged" in said.replace(", ", ",")


def test_each_round_is_a_pair(tool, simulated, tmp_path):
    flags = ("-d", simulated("small"), "-m", "communication_bottleneck", "--parts", tmp_path, "-o", tmp_path, "--json")
    assert "run `map` first" in tool.run("reduce", *flags, expect=FAILED).stderr
    seen = []
    for round_ in (1, 2, 3):
        assert json.loads(tool.run("map", *flags, "--part", "0/1").stdout)["round"] == round_
        seen.append((json.loads(tool.run("reduce", *flags).stdout)["status"], (tmp_path / "next.plan").exists()))
        if round_ == 1:
            assert "from a run with other flags" in tool.run("reduce", *flags, "--step_id", 5, expect=FAILED).stderr
    assert seen == [("pending", True), ("pending", True), ("complete", False)]


def test_modes_that_write_to_their_input(tool, simulated, private_copy):
    copies = [private_copy(simulated("small")) for _ in range(2)]
    for executor, copy in zip(("threads", "array"), copies, strict=True):
        analyze_on(executor, tool, copy, "p2p_pairing,pp_chart")
    for rank in range(8):
        first, second = (database_of(copy, rank).read_bytes() for copy in copies)
        assert first == second != database_of(simulated("small"), rank).read_bytes()


@pytest.mark.parametrize(
    ("array", "name"),
    [((5, 1, 7, 2, 4), "round-1.part-2-of-4"), ((3, 3, 3, 1, 1), "round-1.part-0-of-1"), ((9, 1, 9, 1, 3), None)],
)
def test_the_share_comes_from_slurms_variables(tool, simulated, tmp_path, array, name):
    names = ("ID", "MIN", "MAX", "STEP", "COUNT")
    env = {f"SLURM_ARRAY_TASK_{key}": str(value) for key, value in zip(names, array, strict=True)}
    tool.run(
        "map", "-d", simulated("small"), "-m", "hccl_sum", "--parts", tmp_path, env=env, expect=0 if name else USAGE
    )
    assert [path.name for path in tmp_path.iterdir()] == ([name] if name else [])
