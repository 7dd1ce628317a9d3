"""A run maps only what is new, and never answers from what is out of date."""

import json
import os
import shutil

import pytest

from support.outputs import assert_identical
from support.ranks import alter, database_of, folder_of

MODES = "hccl_sum,cann_api_sum"


@pytest.fixture
def cached(tool, tmp_path):
    """Runs with one cache, checks the results against a run with none, and returns the stats."""

    def run(profiles, *flags, modes=MODES):
        done = tool.analyze(profiles, modes, "--json", "--cache_dir", tmp_path / "cache", *flags)
        assert_identical(tool.analyze(profiles, modes, *flags, "--no_cache"), done)
        return json.loads(done.stdout)["stats"]

    return run


@pytest.mark.threads
@pytest.mark.parametrize("flags", [(), ("--local_workers", 2)])
def test_a_repeat_run_maps_nothing(simulated, cached, flags):
    modes = f"{MODES},communication_bottleneck"
    first, second = (cached(simulated("small"), *flags, modes=modes) for _ in range(2))
    assert first["rows"] > 0 == first["shards_cached"]
    assert (second["shards_mapped"], second["rows"], second["read_calls"]) == (0, 0, 0)
    assert second["shards_cached"] == first["shards_mapped"]


def test_one_changed_or_added_rank_is_one_shard(tool, simulated, private_copy, cached, tmp_path):
    profiles = private_copy(simulated("small"))
    late = folder_of(profiles, 7)
    late.rename(tmp_path / "late")
    assert cached(profiles)["shards_mapped"] == 7
    (tmp_path / "late").rename(late)
    assert cached(profiles)["shards_mapped"] == 1

    # The same size and time: only SQLite's change counter tells.
    database = database_of(profiles, 3)
    before = database.stat()
    alter(database, "UPDATE CANN_API SET endNs = endNs + 1")
    os.utime(database, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert database.stat().st_size == before.st_size
    run = tool.analyze(profiles, MODES, "--stats", "--cache_dir", tmp_path / "cache")
    assert "1 shard mapped, 7 from the cache" in run.stderr
    assert_identical(tool.analyze(profiles, MODES), run)


def test_any_file_of_a_text_rank_counts(simulated, private_copy, cached):
    profiles = private_copy(simulated("small-text"))
    assert cached(profiles, modes="all")["shards_mapped"] >= 8
    assert cached(profiles, modes="all")["shards_mapped"] == 0
    deep = folder_of(profiles, 2) / "PROF_000001/host/data"
    deep.mkdir(parents=True, exist_ok=True)
    for content in ("a", "bb"):
        (deep / "records").write_text(content)
        stats = cached(profiles, modes="all")
        assert stats["shards_cached"] == 7 * stats["shards_mapped"] > 0


@pytest.mark.parametrize("flags", [(), ("--local_workers", 2)])
def test_an_archive_is_known_by_its_own_size_and_time(simulated, private_copy, cached, tmp_path, flags):
    profiles = private_copy(simulated("small"))
    archive = shutil.make_archive(tmp_path / "job", "tar", profiles)
    assert [cached(archive, *flags, modes="hccl_sum")["shards_mapped"] for _ in range(2)] == [8, 0]
    alter(database_of(profiles, 3), "UPDATE COMMUNICATION_OP SET endNs = endNs + 1")
    shutil.make_archive(tmp_path / "job", "tar", profiles)
    assert cached(archive, *flags, modes="hccl_sum")["shards_mapped"] == 8


def test_other_flags_are_other_entries(simulated, cached):
    for flags in ((), ("--step_id", 5), ("--step_id", 6), ("--exclude_op_name",)):
        assert cached(simulated("small"), *flags, modes="compute_op_sum")["shards_mapped"] == 8


def test_a_damaged_entry_is_made_again(simulated, cached, tmp_path):
    profiles = simulated("small")
    cached(profiles, modes="hccl_sum")
    (pack,) = (tmp_path / "cache").iterdir()
    content = bytearray(pack.read_bytes())
    content[200] ^= 1
    pack.write_bytes(content[:-1])
    assert cached(profiles, modes="hccl_sum")["shards_mapped"] == 2
    assert cached(profiles, modes="hccl_sum")["shards_mapped"] == 0


def test_the_cache_stays_within_its_size(simulated, cached, tmp_path):
    profiles, cache = simulated("small"), tmp_path / "cache"
    limit = 5 * cached(profiles, modes="hccl_sum")["partial_bytes"] // 2 + 3 * 4096
    (cache / "not ours").write_bytes(bytes(2 * limit))
    for top_num in range(1, 6):
        cached(profiles, "--top_num", top_num, "--cache_size", limit, modes="hccl_sum")
        assert 0 < sum(pack.stat().st_size for pack in cache.glob("*.pack")) <= limit
    assert cached(profiles, "--top_num", 5, modes="hccl_sum")["shards_mapped"] == 0
    assert cached(profiles, "--top_num", 1, modes="hccl_sum")["shards_mapped"] == 8
    assert (cache / "not ours").exists()


def test_no_cache_and_an_unusable_folder_keep_nothing(tool, simulated, cached, tmp_path):
    tool.analyze(simulated("small"), MODES, "--no_cache", "--local_workers", 2, home=tmp_path / "home")
    assert not list((tmp_path / "home").rglob("*.pack"))
    tool.analyze(simulated("small"), MODES, home=tmp_path / "home")
    assert len(list((tmp_path / "home/.cache/msprof-cluster").glob("*.pack"))) == 2
    (tmp_path / "cache").write_text("a file")
    assert [cached(simulated("small"))["shards_mapped"] for _ in range(2)] == [8, 8]


def test_a_round_that_writes_is_never_cached(tool, simulated, tmp_path):
    for _ in range(2):
        run = tool.analyze(simulated("level-none"), "mstx2commop", output=tmp_path / "out", home=tmp_path / "home")
        assert len(list(run.folder.rglob("ascend_pytorch_profiler_*.db"))) == 8
        shutil.rmtree(run.folder)
