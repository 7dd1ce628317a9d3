"""A running `msprof-cluster serve`, and a client for it."""

import contextlib
import fcntl
import http.client
import json
import re
import select
import signal
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .tool import TIMEOUT_S, Argument, Tool


def eventually(condition: Callable[[], Any]) -> Any:
    """The first true value of `condition`."""
    deadline = time.monotonic() + TIMEOUT_S
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return value


def files_of(folder: Path) -> dict[str, bytes]:
    """As a browser names them when the folder is dropped."""
    return {str(path.relative_to(folder.parent)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@dataclass(frozen=True)
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)

    @property
    def refusal(self) -> tuple[int, str]:
        return self.status, self.json["error"]["code"]


class Server:
    """A context manager. The server must stop cleanly, and leave nothing in its scratch folder."""

    def __init__(self, tool: Tool, *arguments: Argument, scratch: Path | None = None, **options: Any) -> None:
        self.scratch = scratch or tool.new_folder("scratch")
        self.process = tool.start("serve", *arguments, "--scratch", self.scratch, **options)
        assert self.process.stdout
        assert select.select([self.process.stdout], [], [], TIMEOUT_S)[0], "the server printed no address"
        self.address = self.process.stdout.readline().strip()
        match = re.fullmatch(r"(http://127\.0\.0\.1:(\d+))/\?token=([0-9a-f]{48})", self.address)
        assert match, self.process.communicate(timeout=TIMEOUT_S)[1]
        self.origin, self.port, self.token = match[1], int(match[2]), match[3]

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self.process.send_signal(signal.SIGTERM)
        messages = self.process.communicate(timeout=TIMEOUT_S)[1]
        assert self.process.returncode == 0, messages
        assert kind or (self.token not in messages and not list(self.scratch.glob("msprof-cluster-serve-*")))

    def begin(self, method: str, target: str, headers: Mapping[str, Any]) -> http.client.HTTPConnection:
        """Sends only the head. A header whose value is None is left out."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_S)
        connection.putrequest(method, target, skip_host=True)
        usual = {"Host": f"127.0.0.1:{self.port}", "Authorization": f"Bearer {self.token}"}
        for name, value in {**usual, **headers}.items():
            if value is not None:
                connection.putheader(name, value)
        connection.endheaders()
        return connection

    def ask(self, method: str, target: str, body: bytes = b"", headers: Mapping[str, Any] | None = None) -> Answer:
        connection = self.begin(method, target, {"Content-Length": len(body), **(headers or {})})
        try:
            if body:
                connection.send(body)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def order(self, **order: Any) -> Answer:
        return self.ask("POST", "/v1/jobs", json.dumps(order, default=str).encode())

    def create(self, **order: Any) -> str:
        """The new job's route."""
        answer = self.order(**order)
        assert answer.status == 201, answer.body
        return f"/v1/jobs/{answer.json['id']}"

    def announce(self, files: Mapping[str, bytes]) -> str:
        return self.create(name="upload", files=len(files), bytes=sum(map(len, files.values())))

    def upload(self, files: Mapping[str, bytes], job: str | None = None) -> str:
        job = job or self.announce(files)
        for name, content in files.items():
            assert self.ask("PUT", f"{job}/files/{quote(name)}", content).status == 200
        return job

    def finished(self, job: str) -> Any:
        eventually(lambda: self.ask("GET", job).json["state"] in ("done", "failed"))
        return self.ask("GET", job).json

    def jobs(self) -> Any:
        return self.ask("GET", "/v1/jobs").json["jobs"]

    def stored(self, pattern: str = "*") -> list[Path]:
        """What the jobs have on the disk."""
        return sorted(self.scratch.glob(f"msprof-cluster-serve-*/{'?' * 16}/{pattern}"))

    @contextlib.contextmanager
    def holding_back(self, job: str) -> Iterator[None]:
        """Takes the lock of a job's results, so that its analysis reads every rank and then waits."""
        (workspace,) = self.scratch.glob("msprof-cluster-serve-*")
        results = workspace / job.rpartition("/")[2] / "output/cluster_analysis_output"
        results.mkdir(parents=True)
        with (results / ".lock").open("w") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX)
            yield

    def child_pid(self) -> int:
        for status in Path("/proc").glob("[0-9]*/status"):
            with contextlib.suppress(OSError):
                if f"\nPPid:\t{self.process.pid}\n" in status.read_text():
                    return int(status.parent.name)
        raise AssertionError("the server has no child")
