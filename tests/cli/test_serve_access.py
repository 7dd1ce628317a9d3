"""What `serve` refuses: strangers, paths outside its roots, and more than its limits."""

import resource
import stat
from pathlib import Path

import pytest

from support.lockstep import HEALTHY, write_job
from support.ranks import database_of, folder_of
from support.server import Server
from support.tool import FAILED, USAGE


@pytest.fixture
def places(tmp_path):
    """A root and a folder beside it, each with a job of two ranks."""
    for name in ("root", "root-beside"):
        write_job(tmp_path / name / "job", lambda _rank, _step: HEALTHY, ranks=2)
    return tmp_path / "root", tmp_path / "root-beside"


def test_every_route_needs_the_token_and_our_own_site(tool):
    with Server(tool) as server, Server(tool) as other:
        job = server.create(name="private", files=1, bytes=0)
        routes = [("GET", "/"), ("GET", "/v1/jobs"), ("POST", "/v1/jobs"), ("GET", job), ("DELETE", job)]
        routes += [("PUT", f"{job}/files/a"), ("GET", f"{job}/report"), ("GET", f"{job}/timeline?rank=0")]
        for method, target in routes:
            for headers, refusal in (
                ({"Authorization": None}, (401, "bad_token")),
                ({"Authorization": f"Bearer {other.token}"}, (401, "bad_token")),
                ({"Host": f"rebound.example:{server.port}"}, (403, "foreign_site")),
                ({"Origin": other.origin}, (403, "foreign_site")),
            ):
                assert server.ask(method, target, headers=headers).refusal == refusal
        assert [(each["name"], each["state"]) for each in server.jobs()] == [("private", "uploading")]
        tunnel = {"Host": "localhost:9", "Origin": "http://localhost:9"}
        assert server.ask("GET", job, headers=tunnel).status == 200
        assert server.ask("PUT", job).headers["Allow"] == "GET, DELETE"


def test_it_listens_on_loopback_and_keeps_its_files_private(tool):
    with Server(tool) as server:
        sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
        listening = [row[1] for row in sockets if row[3] == "0A" and row[1].endswith(f":{server.port:04X}")]
        assert listening == [f"0100007F:{server.port:04X}"]
        assert [stat.S_IMODE(folder.stat().st_mode) for folder in server.scratch.iterdir()] == [0o700]
        taken = tool.run("serve", "--port", server.port, "--scratch", tool.new_folder("scratch"), expect=FAILED)
        assert f"cannot listen on 127.0.0.1:{server.port}" in taken.stderr


def test_wrong_flags_are_named(tool, tmp_path):
    assert "is not a folder" in tool.run("serve", tmp_path / "absent", expect=USAGE).stderr
    assert "--port" in tool.run("serve", "--port", 65536, expect=USAGE).stderr


def test_a_path_outside_the_roots_is_refused(tool, places):
    root, beside = places
    (root / "door").symlink_to(beside)
    with Server(tool, cwd=root) as server:
        for path in (beside / "job", beside / "absent", "../root-beside/job", "door/job", "absent/../../root-beside"):
            answer = server.order(path=path)
            assert answer.refusal == (403, "outside_roots")
            assert answer.json["error"]["message"] == f"{path} is, or leads, outside the server's roots"
        assert server.order(path=".").refusal == (403, "outside_roots")
        assert server.order(path="absent").refusal == (404, "no_such_path")
        assert server.jobs() == []
        assert server.order(path="job").status == 201


@pytest.mark.parametrize("linked", ["rank", "database", "sibling", "archive", "results"])
def test_a_link_out_of_the_roots_needs_follow_links(tool, places, linked):
    root, beside = places
    database = database_of(root, 1)
    (beside / "a.tar").touch()
    (root / "other").mkdir()
    path, link, target = {
        "rank": ("other", root / "other" / folder_of(beside, 1).name, folder_of(beside, 1)),
        "database": ("job", database, database_of(beside, 1)),
        "sibling": (database, database.with_name("analysis.db"), database_of(beside, 1)),
        "archive": ("other", root / "other/a.tar", beside / "a.tar"),
        "results": ("other", root / "other/cluster_analysis.db", database_of(beside, 1)),
    }[linked]
    link.unlink(missing_ok=True)
    link.symlink_to(target)
    with Server(tool, root) as strict, Server(tool, root, "--follow_links") as lenient:
        answer = strict.order(path=path)
        assert answer.refusal == (403, "outside_roots")
        assert "--follow_links" in answer.json["error"]["message"]
        assert lenient.order(path=path).status == 201
        assert lenient.order(path=beside).refusal == (403, "outside_roots")


def test_a_root_may_itself_be_a_link(tool, places, tmp_path):
    root, beside = places
    (tmp_path / "home").symlink_to(root)
    (root / "door").symlink_to(beside)
    with Server(tool, tmp_path / "home") as strict, Server(tool, tmp_path / "home", "--follow_links") as lenient:
        paths = (root / "job", tmp_path / "home/job", tmp_path / "home/door/job")
        assert [strict.order(path=path).status for path in paths] == [201, 201, 403]
        assert [lenient.order(path=path).status for path in paths] == [201, 201, 201]
        job = lenient.create(path="door/job")
        assert lenient.finished(job)["state"] == "done"
        assert lenient.ask("GET", f"{job}/timeline?rank=0").status == 200


def test_a_link_made_after_the_analysis_gives_no_timeline(tool, places):
    root, beside = places
    with Server(tool, root) as server:
        job = server.create(path="job")
        assert server.finished(job)["state"] == "done"
        database = database_of(root, 1)
        database.unlink()
        database.symlink_to(database_of(beside, 1))
        assert server.ask("GET", f"{job}/timeline?rank=0").status == 200
        assert "outside the server's roots" in server.ask("GET", f"{job}/timeline?rank=1").json["error"]["message"]


def test_an_upload_keeps_to_its_size_and_its_folder(tool):
    with Server(tool, "--max_upload", "1K", "--max_jobs", 2) as server:
        assert server.order(name="a", files=1, bytes=1025).refusal == (413, "too_large")
        job = server.create(name="a", files=2, bytes=1024)
        assert server.ask("PUT", f"{job}/files/a/b", bytes(1000)).status == 200
        for name, headers, refusal in (
            ("c", {"Content-Length": 25}, (413, "too_large")),
            ("c", {"Content-Length": None, "Transfer-Encoding": "chunked"}, (411, "length_required")),
            ("%2e%2e/c", {}, (400, "bad_request")),
            ("a", {}, (409, "conflict")),
            ("a/b", {}, (409, "conflict")),
            ("a/b/c", {}, (409, "conflict")),
        ):
            assert server.ask("PUT", f"{job}/files/{name}", headers=headers).refusal == refusal
        assert [path.name for path in server.stored("**/*")] == ["input", "a", "b"]
        assert server.ask("PUT", f"{job}/files/c", bytes(24)).status == 200
        assert server.ask("PUT", f"{job}/files/d").refusal == (409, "conflict")
        assert server.ask("POST", "/v1/jobs", headers={"Content-Length": 16385}).refusal == (413, "too_large")

        server.create(name="b", files=1, bytes=1)
        assert server.order(name="c", files=1, bytes=1).refusal == (429, "too_many_jobs")
        server.ask("DELETE", job)
        assert server.order(name="c", files=1, bytes=1).status == 201


def test_a_full_disk_refuses_the_file_and_not_the_next(tool):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 16, 1 << 16))

    with Server(tool, "--max_upload", "900000T", preexec_fn=limit) as server:
        assert server.order(name="a", files=1, bytes=2**59).refusal == (507, "no_space")
        job = server.create(name="a", files=2, bytes=1 << 20)
        assert server.ask("PUT", f"{job}/files/a", bytes(1 << 20)).refusal == (507, "no_space")
        assert server.ask("PUT", f"{job}/files/a", b"1").json["upload"]["bytes_received"] == 1
