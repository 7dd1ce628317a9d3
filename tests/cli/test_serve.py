"""`serve` over HTTP: jobs from paths and uploads, their progress, their end, and any rank's timeline."""

import io
import json
import os
import shutil
import signal
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.lockstep import LAUNCH, START, Kernel, write_job
from support.outputs import Output
from support.ranks import database_of, folder_of
from support.server import Server, eventually, files_of
from support.tool import TIMEOUT_S


def write_adds(root, ranks, count):
    """In one step, rank r runs `count` + r kernels, which end each microsecond and take 100 + r ns."""
    write_job(root, lambda rank, _: [Kernel("Add", 100 + rank, gap_ns=900 - rank)] * (count + rank), ranks, 1, ranks)


def adds(window):
    return [(row["count"], row["total_ns"]) for row in window["rows"] if row["name"] == "Add"]


def has_read_a_pass(ranks, ranks_done, **others):
    return others["pass"] >= 1 and 1 <= ranks_done == ranks <= 8


def packed(folder):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz", compresslevel=1) as archive:
        archive.add(folder, folder.name)
    return content.getvalue()


def timeline(server, job, query):
    answer = server.ask("GET", f"{job}/timeline?{query}")
    assert answer.status == 200, answer.body
    return json.loads(answer.body.partition(b"\n")[0])


@pytest.mark.threads
@pytest.mark.parametrize("way", ["path", "folder", "archive", "archive's path"])
def test_each_way_in_gives_the_results_of_report(tool, simulated, tmp_path, way):
    profiles = simulated("small")
    direct = tool.analyze(profiles, "diagnose")
    (tmp_path / "a job.tgz").write_bytes(packed(profiles) if "archive" in way else b"")
    with Server(tool, tmp_path, profiles) as server:
        job = {
            "path": lambda: server.create(path=profiles),
            "folder": lambda: server.upload(files_of(profiles)),
            "archive": lambda: server.upload({"作业 #1.tar.gz": packed(profiles)}),
            "archive's path": lambda: server.create(path="a job.tgz"),
        }[way]()
        state = server.finished(job)
        assert (state["state"], state["partial"]) == ("done", False), state["messages"]
        (output,) = server.stored("output")
        assert Output(output).table("DiagnoseRanks") == direct.table("DiagnoseRanks") != []
        report = server.ask("GET", f"{job}/report?token={server.token}", headers={"Authorization": None})
        assert report.body == (output / "cluster_analysis_output/report.html").read_bytes()
        assert report.headers["Content-Type"] == "text/html; charset=utf-8"
        assert "frame-ancestors 'none'" in report.headers["Content-Security-Policy"]
        assert server.token.encode() not in report.body
        assert timeline(server, job, "rank=6")["rank"] == 6
        assert server.ask("DELETE", job).status == 204
        assert server.ask("GET", f"{job}/report").refusal == (404, "no_such_job")
        eventually(lambda: not server.stored())


def test_finished_results_can_be_uploaded_but_have_no_timelines(tool, simulated):
    results = tool.analyze(simulated("small"), "diagnose").root / "cluster_analysis_output"
    with Server(tool) as server:
        job = server.upload(files_of(results))
        assert server.finished(job)["state"] == "done"
        assert server.ask("GET", f"{job}/timeline?rank=0").refusal == (422, "no_timeline")


@pytest.mark.threads
def test_a_timeline_has_every_event_once_it_is_zoomed(tool, tmp_path):
    write_adds(tmp_path / "job", 6, 1000)
    with Server(tool, tmp_path) as server, ThreadPoolExecutor(4) as pool:
        job = server.create(path="job")
        assert server.finished(job)["state"] == "done"
        ranks = [*range(6), 5, 0, 3] * 2  # more than the server keeps
        for rank, whole in zip(ranks, pool.map(lambda r: timeline(server, job, f"rank={r}"), ranks), strict=True):
            assert adds(whole) == [(1000 + rank, (1000 + rank) * (100 + rank))]
        thinned = timeline(server, job, "rank=2&events=50")
        assert thinned["marks"] <= 50 < thinned["events"] == 1002 + 1  # and the collective
        start = START + LAUNCH + 9500
        zoomed = timeline(server, job, f"rank=2&events=50&start_ns={start}&end_ns={start + 40_000}")
        assert (zoomed["marks"], zoomed["events"], zoomed["cell_ns"]) == (40, 40, 0)
        assert server.ask("GET", f"{job}/timeline?rank=6").refusal == (422, "no_timeline")


def test_prefill_and_decode_keep_the_numbers_of_the_report(tool, tmp_path):
    write_adds(tmp_path / "job/prefill", 2, 10)
    write_adds(tmp_path / "job/decode", 2, 20)
    with Server(tool, tmp_path) as server:
        job = server.create(path="job")
        assert server.finished(job)["state"] == "done"
        assert [adds(timeline(server, job, f"rank={rank}"))[0][0] for rank in range(4)] == [10, 11, 20, 21]


def test_a_timeline_is_of_the_capture_in_the_report(tool, tmp_path):
    write_adds(tmp_path / "job/step1", 2, 10)
    with Server(tool, tmp_path) as server:
        job = server.create(path="job")
        assert server.finished(job)["state"] == "done"
        write_adds(tmp_path / "job/step2", 2, 20)
        for rank in range(2):
            newer = folder_of(tmp_path / "job/step2", rank)
            newer.rename(newer.with_name(newer.name.replace("20260101", "20260102")))
        assert adds(timeline(server, job, "rank=0")) == [(10, 1000)]
        shutil.rmtree(tmp_path / "job/step1")
        assert server.ask("GET", f"{job}/timeline?rank=1").refusal == (422, "no_timeline")


@pytest.mark.threads
@pytest.mark.parametrize("ending", ["cancel", "crash", "stop"])
def test_a_running_job_shows_progress_and_can_end(tool, simulated, ending):
    files = files_of(simulated("small"))
    with Server(tool, simulated("small")) as server:
        job = server.announce(files)
        with server.holding_back(job):
            server.upload(files, job)
            eventually(lambda: has_read_a_pass(**server.ask("GET", job).json["progress"]))
            second = server.create(path=".")
            assert [each["state"] for each in server.jobs()] == ["running", "queued"]
            assert server.ask("GET", f"{job}/report").refusal == (409, "conflict")
            child = server.child_pid()
            if ending == "cancel":
                assert server.ask("DELETE", job).status == 204
                eventually(lambda: not server.stored("input"))
            elif ending == "crash":
                os.kill(child, signal.SIGKILL)
                assert "ended by signal 9" in server.finished(job)["messages"]
            else:
                server.process.terminate()
                server.process.wait(TIMEOUT_S)
            assert not Path(f"/proc/{child}").exists()
        assert ending == "stop" or server.finished(second)["state"] == "done"


def test_failures_name_the_files_as_they_were_uploaded(tool, simulated, private_copy):
    profiles = private_copy(simulated("small"))
    os.truncate(database_of(profiles, 3), 8192)
    with Server(tool) as server:
        cut = server.finished(server.upload(files_of(profiles)))
        assert (cut["state"], cut["partial"]) == ("done", True)
        assert "rank 3" in cut["messages"]
        broken = server.finished(server.upload({"x.zip": b"not an archive"}))
        assert broken["state"] == "failed"
        assert broken["messages"].startswith("error: x.zip: ")


@pytest.mark.threads
def test_a_file_that_broke_off_can_be_sent_again(tool):
    with Server(tool) as server:
        job = server.create(name="two", files=2, bytes=11)
        connection = server.begin("PUT", f"{job}/files/a", {"Content-Length": 10})
        connection.send(b"1234")
        eventually(lambda: server.ask("GET", job).json["upload"]["bytes_received"] == 4)
        connection.close()
        eventually(lambda: server.ask("GET", job).json["upload"]["bytes_received"] == 0)
        again = server.ask("PUT", f"{job}/files/a", b"0123456789").json
        assert again["upload"] == {"files": 2, "bytes": 11, "files_received": 1, "bytes_received": 10}
        assert again["state"] == "uploading"
        assert [path.read_bytes() for path in server.stored("input/*")] == [b"0123456789"]


def test_an_unused_job_expires_but_not_one_in_use(tool):
    def half_sent():
        """None if the job expired before its file began."""
        job = server.create(name="busy", files=1, bytes=2)
        connection = server.begin("PUT", f"{job}/files/a", {"Content-Length": 2})
        eventually(lambda: server.stored("input/a") or not server.jobs())
        return connection if server.stored("input/a") else connection.close()

    with Server(tool, "--expire", 1) as server:
        connection = eventually(half_sent)
        server.create(name="idle", files=1, bytes=1)
        eventually(lambda: [job["name"] for job in server.jobs()] == ["busy"])
        assert server.stored("input/a")
        connection.close()
        eventually(lambda: not server.jobs() and not server.stored())


def test_the_next_server_removes_what_a_killed_one_left(tool):
    killed = Server(tool)
    killed.upload({"a": b"1"}, killed.create(name="a", files=2, bytes=2))
    living = Server(tool, scratch=killed.scratch)
    living.upload({"b": b"1"}, living.create(name="b", files=2, bytes=2))
    killed.process.kill()
    killed.process.wait(TIMEOUT_S)
    assert len(living.stored("input/*")) == 2
    Server(tool, scratch=killed.scratch)
    assert [path.name for path in living.stored("input/*")] == ["b"]
