"""Who gets into a run, and what a worker will touch. Every socket here is one that the test opened on loopback."""

import random
import socket
import stat
from contextlib import contextmanager, suppress

import msgpack
import pytest
import zmq

from support.outputs import assert_identical
from support.ranks import database_of, folder_of
from support.tool import FAILED, PARTIAL, TIMEOUT_S, USAGE
from support.workers import Coordinator

HELLO, BYE, WELCOME, RESET, HEARTBEAT, LIST, LISTING, WAVE, SHARD, PART, CREDIT, CANCEL, DONE = range(13)


@contextmanager
def client(tool, coordinator, server_key, own_keys, protocol=1):
    """Says hello as a worker would."""
    version = tool.run("--version").stdout.split()[1].encode()
    with zmq.Context() as context, context.socket(zmq.DEALER) as dealer:
        dealer.linger = 0
        dealer.sndtimeo = dealer.rcvtimeo = TIMEOUT_S * 1000
        if server_key:
            dealer.curve_serverkey = server_key.encode()
            dealer.curve_publickey, dealer.curve_secretkey = own_keys or zmq.curve_keypair()
        dealer.connect(f"tcp://{coordinator.address}")
        # libzmq never reconnects after a refusal, so a client that is refused already has nowhere to send.
        with suppress(zmq.Again):
            dealer.send(msgpack.packb([HELLO, 1, protocol, 1, "client", version]), zmq.NOBLOCK)
        yield dealer


def admitted(tool, coordinator, **options):
    return client(tool, coordinator, coordinator.keys[0], [key.encode() for key in coordinator.keys[1:]], **options)


def receive(dealer, wanted):
    while (message := msgpack.unpackb(dealer.recv()))[0] != wanted:
        pass
    return message


def test_only_the_runs_key_gets_a_shard(tool, simulated):
    profiles = simulated("small")
    coordinator = Coordinator(tool, profiles, "hccl_sum")
    assert stat.S_IMODE(coordinator.key_file.stat().st_mode) == 0o600
    host, port = coordinator.address.split(":")
    with (
        client(tool, coordinator, None, None) as no_key,
        client(tool, coordinator, coordinator.keys[0], None) as wrong_key,
        client(tool, coordinator, zmq.curve_keypair()[0].decode(), None) as wrong_server,
        socket.create_connection((host, int(port))) as garbage,
    ):
        garbage.sendall(random.Random(1).randbytes(4096))
        with admitted(tool, coordinator) as right_key:
            receive(right_key, SHARD)
        assert not wrong_key.poll(500)
        coordinator.worker()
        run = coordinator.finish()
        assert not any(each.poll(0) for each in (no_key, wrong_key, wrong_server))
    assert_identical(tool.analyze(profiles, "hccl_sum"), run)


@pytest.mark.parametrize(
    ("frames", "said"),
    [
        ([b"\xc1 not msgpack"], "a malformed message"),
        ([b"two", b"frames"], "a malformed message"),
        ([b"\xdd\xff\xff\xff\xff"], "a malformed message"),  # an array of four billion items
        ([b"\x91" * 100_000 + b"\0"], "a malformed message"),  # arrays in arrays
        ([msgpack.packb([DONE, 1, 0, None, b""])], "without all of its partials"),
        ([msgpack.packb([DONE, 1, 99, None, b""])], "what was not asked for"),
        ([msgpack.packb([PART, 1, 0, 70, 0, 4, 0, None, b"1234"])], "a chunk out of turn"),
        ([msgpack.packb([PART, 1, 0, 0, 0, 9, 4, None, b"1234"])], "a chunk out of turn"),
        ([msgpack.packb([PART, 1, 0, 0, 0, 4, 0, None, b"1234"])], "a partial that is not sound"),
        ([msgpack.packb([PART, 1, 0, 0, 0, 1 << 40, 0, None, bytes(5000)])], "more than its credit"),
        ([bytes(300_000)], "has lost its connection"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_message_drops_that_peer_alone(tool, simulated, frames, said):
    profiles = simulated("small")
    coordinator = Coordinator(tool, profiles, "hccl_sum", "--memory", "1K")
    with admitted(tool, coordinator) as dealer:
        receive(dealer, SHARD)
        dealer.send_multipart(frames)
        coordinator.await_log(said)
    coordinator.worker()
    assert_identical(tool.analyze(profiles, "hccl_sum"), coordinator.finish())


def test_another_protocol_is_told_so(tool, simulated):
    coordinator = Coordinator(tool, simulated("small"), "hccl_sum")
    with admitted(tool, coordinator, protocol=2) as dealer:
        assert "(protocol 2), and the coordinator" in receive(dealer, BYE)[2]


def test_a_worker_stays_below_its_roots(tool, simulated, private_copy, tmp_path):
    profiles = private_copy(simulated("small"))
    whole = tool.analyze(profiles, "hccl_sum")
    for rank, path in ((2, folder_of(profiles, 2)), (5, database_of(profiles, 5))):
        path.symlink_to(path.rename(tmp_path / str(rank)))
    (folder_of(profiles, 6) / "deep/below").mkdir(parents=True)
    (folder_of(profiles, 6) / "deep/below/link").symlink_to(tmp_path)

    coordinator = Coordinator(tool, profiles, "hccl_sum")
    assert "outside the worker's roots" in coordinator.worker(root=tmp_path).communicate(timeout=TIMEOUT_S)[1]
    coordinator.worker()
    run = coordinator.finish(PARTIAL)
    assert {rank for rank, status in run.rank_statuses("hccl_sum").items() if status != "ok"} == {2, 5, 6}
    assert run.stderr.count("--follow_links") == 3
    assert_identical(whole, tool.analyze(profiles, "hccl_sum", "--local_workers", 2))


def test_key_files_are_private_and_replace_nothing_else(tool, simulated, tmp_path):
    precious = tmp_path / "notes.txt"
    precious.write_text("mine")
    flags = ("--listen", "127.0.0.1:0", "--key_file", precious)
    assert "is not a key file" in tool.analyze(simulated("small"), "hccl_sum", *flags, expect=USAGE).stderr
    assert precious.read_text() == "mine"
    precious.chmod(0o644)
    assert "must have mode 0600" in tool.run("worker", tmp_path, "--key_file", precious, expect=FAILED).stderr


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--listen", "127.0.0.1:0"), "needs --key_file"),
        (("--listen", "127.0.0.1", "--key_file", "key"), "takes HOST:PORT"),
        (("--node_local",), "needs workers"),
        (("--partition", "main"), "go with --slurm"),
        (("--slurm",), "not a Slurm allocation"),
    ],
)
def test_flags_that_do_not_fit_together(tool, simulated, flags, said):
    assert said in tool.analyze(simulated("small"), "hccl_sum", *flags, env={"SLURM_JOB_ID": ""}, expect=USAGE).stderr
