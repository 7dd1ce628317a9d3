"""A coordinator on loopback, workers started by hand, and a relay between them that can stall or cut the link."""

import socket
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from .tool import COMPLETE, TIMEOUT_S, Analysis, Argument, Tool

READ_BYTES = 4096


def wait_until(condition: Callable[[], object], what: str) -> None:
    end = time.monotonic() + TIMEOUT_S
    while not condition():
        assert time.monotonic() < end, f"gave up waiting for {what}"
        time.sleep(0.01)


class Coordinator:
    def __init__(self, tool: Tool, profiles: Path, mode: str, *flags: Argument) -> None:
        self._tool, self._profiles = tool, profiles
        folder = tool.new_folder("coordinator")
        folder.mkdir()
        self.key_file, self._output, self._log = folder / "key", folder / "output", folder / "log"
        arguments: tuple[Argument, ...] = ("-d", profiles, "-m", mode, "-o", self._output, *flags)
        with self._log.open("w") as log:
            self.process = tool.start(*arguments, "--listen", "127.0.0.1:0", "--key_file", self.key_file, stderr=log)
        wait_until(lambda: self.key_file.exists() or self.process.poll() is not None, "the key file")
        assert self.key_file.exists(), self.log
        _, _, self.address, *self.keys = self.key_file.read_text().split()

    @property
    def log(self) -> str:
        return self._log.read_text()

    def await_log(self, text: str) -> None:
        wait_until(lambda: text in self.log or self.process.poll() is not None, repr(text))
        assert text in self.log

    def worker(self, *flags: Argument, root: Path | None = None, **options: Any) -> "subprocess.Popen[str]":
        return self._tool.start("worker", root or self._profiles, "--key_file", self.key_file, *flags, **options)

    def finish(self, expect: int = COMPLETE) -> Analysis:
        stdout, _ = self.process.communicate(timeout=TIMEOUT_S)
        assert self.process.returncode == expect, self.log
        return Analysis(root=self._output, code=expect, stdout=stdout, stderr=self.log)


class Relay:
    """Passes a worker's bytes on until it has sent `stall_after`, which leaves it in the middle of a shard.

    With `spoil_after`, it changes one of the coordinator's bytes once it has passed that many. With `ignores_first`,
    the first connection is accepted and never answered.
    """

    def __init__(
        self, target: str, stall_after: int = 1 << 60, *, spoil_after: int | None = None, ignores_first: bool = False
    ) -> None:
        host, port = target.rsplit(":", 1)
        self._sound_left, self._ignores_first, self.connections = spoil_after, ignores_first, 0
        self._target, self._left = (host, int(port)), stall_after
        self._server = socket.create_server(("127.0.0.1", 0))
        self._sockets: list[socket.socket] = []
        self._stalled, self._resumed = threading.Event(), threading.Event()
        self.address = f"127.0.0.1:{self._server.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self) -> "Relay":
        return self

    def __exit__(self, *_: object) -> None:
        self._sockets.append(self._server)
        self.cut()

    def await_stall(self) -> None:
        assert self._stalled.wait(TIMEOUT_S), "the worker never sent that much"

    def resume(self) -> None:
        self._resumed.set()

    def cut(self) -> None:
        """Drops the connections, and whatever was held back. New ones get through."""
        for each in list(self._sockets):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()
        self.resume()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                worker = self._server.accept()[0]
                self._sockets.append(worker)
                self.connections += 1
                if self._ignores_first and self.connections == 1:
                    continue
                coordinator = socket.create_connection(self._target)
                self._sockets.append(coordinator)
                for ends in ((worker, coordinator, True), (coordinator, worker, False)):
                    ends[1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _spoil(self, data: bytes) -> bytes:
        """A short read ends with a frame's last byte, which is encrypted."""
        if self._sound_left is None:
            return data
        self._sound_left -= len(data)
        if self._sound_left >= 0 or len(data) == READ_BYTES:
            return data
        self._sound_left = None
        return data[:-1] + bytes([data[-1] ^ 1])

    def _pump(self, source: socket.socket, sink: socket.socket, is_counted: bool) -> None:
        with suppress(OSError):
            while data := source.recv(READ_BYTES):
                self._left -= len(data) * is_counted
                if is_counted and self._left < 0:
                    self._stalled.set()
                    self._resumed.wait()
                sink.sendall(data if is_counted else self._spoil(data))
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
