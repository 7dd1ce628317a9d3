"""Workers, links and coordinators that fail in the middle of a run."""

import json
import signal

import pytest

from support.executors import analyze_on
from support.outputs import assert_identical
from support.recipes import EXAMPLES, example_recipe
from support.tool import FAILED, PARTIAL, TIMEOUT_S
from support.workers import Coordinator, Relay

MODES = "hccl_sum,cann_api_sum,compute_op_sum,communication_bottleneck"
# With so little memory, credit comes 4 KiB at a time, and a stalled link leaves a worker inside its shard.
TIGHT = ("--memory", "1K", "--json")


@pytest.fixture
def profiles(simulated):
    return simulated("small")


def stalled_worker(coordinator, relay, *flags):
    worker = coordinator.worker("--connect", relay.address, "--node", "first", "--jobs", 2, *flags)
    relay.await_stall()
    return worker


@pytest.mark.threads
@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGTERM])
def test_the_shards_of_a_dead_worker_run_elsewhere(tool, profiles, sent):
    coordinator = Coordinator(tool, profiles, MODES, *TIGHT)
    with Relay(coordinator.address, 30_000) as relay:
        stalled_worker(coordinator, relay).send_signal(sent)
        relay.resume()
        coordinator.await_log("the worker on first has")
        second = coordinator.worker()
        assert_identical(tool.analyze(profiles, MODES), coordinator.finish())
    assert second.wait(TIMEOUT_S) == 0
    assert not coordinator.key_file.exists()


def test_a_stopped_worker_loses_its_leases_and_may_come_back(tool, profiles):
    coordinator = Coordinator(tool, profiles, MODES, *TIGHT, "--worker_timeout", 6)
    with Relay(coordinator.address, 30_000) as relay:
        worker = stalled_worker(coordinator, relay)
        worker.send_signal(signal.SIGSTOP)
        relay.resume()
        coordinator.await_log("the worker on first has fallen silent")
        worker.send_signal(signal.SIGCONT)
        assert_identical(tool.analyze(profiles, MODES), coordinator.finish())


def test_the_last_slow_shards_are_run_twice(tool, profiles):
    coordinator = Coordinator(tool, profiles, "hccl_sum,cann_api_sum", *TIGHT, "--worker_timeout", 3600)
    with Relay(coordinator.address, 10_000) as relay:
        stalled_worker(coordinator, relay).send_signal(signal.SIGSTOP)
        coordinator.worker()
        run = coordinator.finish()
    assert "worker" not in run.stderr
    assert json.loads(run.stdout)["stats"]["shards_mapped"] == 8
    assert_identical(tool.analyze(profiles, "hccl_sum,cann_api_sum"), run)


@pytest.mark.threads
def test_a_link_may_drop_and_return(tool, profiles):
    coordinator = Coordinator(tool, profiles, MODES, *TIGHT)
    with Relay(coordinator.address, 30_000) as relay:
        worker = stalled_worker(coordinator, relay)
        relay.cut()
        assert_identical(tool.analyze(profiles, MODES), coordinator.finish())
        assert worker.wait(TIMEOUT_S) == 0


@pytest.mark.threads
@pytest.mark.parametrize("sound_bytes", [100, 2000], ids=["in the handshake", "among the shards"])
def test_a_worker_connects_again_after_a_byte_that_it_cannot_decrypt(tool, profiles, sound_bytes):
    coordinator = Coordinator(tool, profiles, MODES, *TIGHT)
    with Relay(coordinator.address, spoil_after=sound_bytes) as relay:
        coordinator.worker("--connect", relay.address)
        assert_identical(tool.analyze(profiles, MODES), coordinator.finish())
        assert relay.connections >= 2


@pytest.mark.slow
def test_a_worker_does_not_wait_out_a_handshake_that_has_stalled(tool, profiles):
    coordinator = Coordinator(tool, profiles, "hccl_sum")
    with Relay(coordinator.address, ignores_first=True) as relay:
        coordinator.worker("--connect", relay.address, "--worker_timeout", 15)  # libzmq would wait for 30 s
        assert_identical(tool.analyze(profiles, "hccl_sum"), coordinator.finish())


def test_after_a_killed_coordinator_its_workers_exit_and_a_rerun_resumes(tool, profiles, tmp_path):
    modes, cache = "hccl_sum,cann_api_sum", ("--cache_dir", tmp_path / "cache")
    whole = tool.analyze(profiles, modes, "--json")
    coordinator = Coordinator(tool, profiles, modes, *TIGHT, "--worker_timeout", 3)
    with Relay(coordinator.address, json.loads(whole.stdout)["stats"]["partial_bytes"] // 2) as relay:
        worker = stalled_worker(coordinator, relay, *cache)
        coordinator.process.kill()
        assert "has been silent for 3 s" in worker.communicate(timeout=TIMEOUT_S)[1]
    assert worker.returncode == FAILED
    rerun = tool.analyze(profiles, modes, "--local_workers", 2, "--json", *cache)
    stats = json.loads(rerun.stdout)["stats"]
    assert stats["shards_cached"] >= 2 <= stats["shards_mapped"]
    assert_identical(whole, rerun)


def test_with_no_worker_it_names_the_address(tool, profiles):
    coordinator = Coordinator(tool, profiles, "hccl_sum", "--worker_timeout", 1)
    run = coordinator.finish(FAILED)
    assert f"no worker has reached {coordinator.address} in 1 s" in run.stderr
    assert "firewall" in run.stderr
    assert not run.database.exists()


def test_a_worker_outlasts_a_stale_key_file(tool, profiles):
    killed = Coordinator(tool, profiles, "hccl_sum")
    killed.process.kill()
    killed.process.wait()
    worker = killed.worker()
    run = tool.analyze(profiles, "hccl_sum", "--listen", "127.0.0.1:0", "--key_file", killed.key_file)
    assert_identical(tool.analyze(profiles, "hccl_sum"), run)
    assert worker.wait(TIMEOUT_S) == 0


def test_a_rank_that_kills_two_workers_is_left_out(tool, profiles, tmp_path):
    deadly = example_recipe(tmp_path / "deadly", "if (map_rank(mapper) == 3) raise(SIGKILL);")
    run = tool.analyze(profiles, str(deadly), "--local_workers", 2, "--jobs", 6, expect=PARTIAL)
    assert "rank 3 left out: two workers died or hung" in run.stderr
    assert run.rank_statuses("gaps") == {rank: "failed" if rank == 3 else "ok" for rank in range(8)}
    others = tool.analyze(profiles, str(example_recipe(tmp_path / "sound")), "--rank_list", "0-2,4-7")
    assert run.table("StreamGaps") == others.table("StreamGaps")


@pytest.mark.threads
def test_a_worker_of_one_thread_reads_several_ranks_at_once_while_they_wait(tool, profiles, tmp_path):
    wait = "for (int i = 0; i < 4; i++) usleep(50000);"
    meet = f'static _Atomic int inside; if (inside++) mkdir("{tmp_path}/met", 0700); {wait} inside--;'
    run = tool.analyze(profiles, str(example_recipe(tmp_path / "waits", meet)), "--local_workers", 1, "--jobs", 1)
    assert (tmp_path / "met").exists()
    assert run.table("StreamGaps") == tool.analyze(profiles, str(example_recipe(tmp_path / "quick"))).table(
        "StreamGaps"
    )


def test_custom_recipes_run_on_every_executor(tool, profiles, tmp_path, executor):
    modes = f"{example_recipe(tmp_path / 'own')},{min(EXAMPLES.rglob('*.sql'))}"
    assert_identical(tool.analyze(profiles, modes), analyze_on(executor, tool, profiles, modes))


def test_a_worker_loads_only_its_own_copy_of_a_shared_object(tool, profiles, tmp_path):
    ours, other = example_recipe(tmp_path / "ours"), example_recipe(tmp_path / "other", "raise(0);")
    coordinator = Coordinator(tool, profiles, str(ours))
    for flags in ((), ("--recipe_path", other.parent)):
        worker = coordinator.worker(*flags)
        assert "gaps.so" in worker.communicate(timeout=TIMEOUT_S)[1]
        assert worker.returncode == FAILED
    coordinator.worker("--recipe_path", ours.parent)
    run = coordinator.finish()
    assert run.stderr.count("cannot take part") == 2
    assert_identical(tool.analyze(profiles, str(ours)), run)
