"""Running a command while deciding the fate of its system calls: those of its threads and children too."""

import fcntl
import mmap
import os
import select
import signal
import socket
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

TIMEOUT_S = 120
LARGE_BYTES = 64 << 10

# From linux/seccomp.h.
_RECEIVE, _SEND, _CONTINUE = 0xC0502100, 0xC0182101, 1
_NOTICE, _ANSWER = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")
_MAP_FIXED = 0x10

_KINDS = {
    "write": "write writev pwrite64 pwritev fallocate ftruncate",
    "create": "openat mkdir mkdirat link linkat symlink symlinkat",
    "rename": "rename renameat renameat2",
    "remove": "unlink unlinkat rmdir",
    "sync": "fsync fdatasync",
    "read": "read pread64",
    "allocate": "mmap mremap brk",
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}


@dataclass(frozen=True)
class Call:
    kind: str
    name: str
    subject: str  # a path, or a size

    def __str__(self) -> str:
        return f"{self.name}({self.subject})"


@dataclass(frozen=True)
class Ending:
    code: int | None  # negative for a signal; None if it hung
    said: str  # on standard output and standard error


KILL = -1


@dataclass(frozen=True)
class Judge:
    kinds: Sequence[str]
    decide: Callable[[Call], int]  # 0 to let the call go ahead, an errno to fail it with, or KILL


class Unsupported(Exception):
    pass


def build_interceptor(folder: Path) -> Path:
    program = folder / "intercept"
    subprocess.run(["cc", "-o", program, Path(__file__).with_name("intercept.c")], check=True, timeout=TIMEOUT_S)
    return program


def run(
    command: Sequence[str | Path], env: Mapping[str, str], interceptor: Path | None = None, judge: Judge | None = None
) -> Ending:
    """Nothing that the command started outlives this."""
    names = " ".join(_KINDS[kind] for kind in judge.kinds) if judge else ""
    ours, theirs = socket.socketpair()
    with ours, theirs, tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            [interceptor, str(theirs.fileno()), f" {names} ", *command] if interceptor else command,
            env={**env, "MALLOC_ARENA_MAX": "1", "MALLOC_TOP_PAD_": "0"},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[theirs.fileno()] if interceptor else [],
            start_new_session=True,
        )
        theirs.close()
        try:
            has_ended = _watch(process.pid, ours, judge)
        finally:
            os.killpg(process.pid, signal.SIGKILL)  # its leader is not reaped yet, so the number is still ours
            process.wait()
        ours.settimeout(TIMEOUT_S)
        ours.recv(1)  # returns once every heir of the other end is gone, in whatever group
        log.seek(0)
        return Ending(process.returncode if has_ended else None, log.read().decode(errors="replace"))


def _watch(pid: int, channel: socket.socket, judge: Judge | None) -> bool:
    deadline, waiting = time.monotonic() + TIMEOUT_S, select.poll()
    descriptors, names = [os.pidfd_open(pid)], {}
    try:
        if judge:
            channel.settimeout(TIMEOUT_S)
            table, listeners, _, _ = socket.recv_fds(channel, 4096, 1)
            if not listeners:
                raise Unsupported("this kernel, or its sandbox, has no seccomp notifications")
            descriptors += listeners
            names = {int(number): name for number, name in (each.split("=") for each in table.decode().split())}
        for descriptor in descriptors:
            waiting.register(descriptor, select.POLLIN)
        while events := dict(waiting.poll(max(deadline - time.monotonic(), 0) * 1000)):
            if descriptors[0] in events:
                return True
            if time.monotonic() > deadline:
                break
            if judge and events[descriptors[1]] & select.POLLIN:
                with suppress(FileNotFoundError, ProcessLookupError):  # the caller has died meanwhile
                    _answer(pid, descriptors[1], names, judge)
        return False
    finally:
        for descriptor in descriptors:
            os.close(descriptor)


def _answer(group: int, listener: int, names: dict[int, str], judge: Judge) -> None:
    notice = bytearray(_NOTICE.size)
    fcntl.ioctl(listener, _RECEIVE, notice)
    identifier, thread, _, number, _, _, *arguments = _NOTICE.unpack(notice)
    if names[number] == "brk":
        # A heap that never grows makes malloc take all from mmap, where it can be refused.
        answer = _ANSWER.pack(identifier, mmap.PAGESIZE, 0, 0)
    else:
        try:
            call = _describe(thread, names[number], arguments)
        except OSError:
            call = None
        verdict = judge.decide(call) if call else 0
        if verdict == KILL:
            os.killpg(group, signal.SIGKILL)
            os.kill(thread, signal.SIGKILL)  # a child may have a group of its own
            return
        answer = _ANSWER.pack(identifier, 0, -verdict, 0 if verdict else _CONTINUE)
    fcntl.ioctl(listener, _SEND, answer)


def _describe(thread: int, name: str, arguments: list[int]) -> Call | None:
    kind = _KIND_OF[name]
    if kind == "allocate":
        size, flags = (arguments[1], arguments[3]) if name == "mmap" else (arguments[2], 0)
        is_loading = flags & (_MAP_FIXED | mmap.MAP_DENYWRITE) or (
            name == "mmap" and _is_loader_cache(thread, arguments)
        )
        return Call(kind, name, f"{size >> 10} KiB") if size >= LARGE_BYTES and not is_loading else None
    if kind in ("write", "sync", "read"):
        return Call(kind, name, os.readlink(f"/proc/{thread}/fd/{arguments[0]}"))
    if name == "openat" and not arguments[2] & os.O_CREAT and arguments[2] & os.O_TMPFILE != os.O_TMPFILE:
        return None
    position = {"symlink": 1, "symlinkat": 2}.get(name, 1 if name.endswith(("at", "at2")) else 0)
    with open(f"/proc/{thread}/mem", "rb", buffering=0) as memory:
        path = os.pread(memory.fileno(), 4096, arguments[position]).partition(b"\0")[0]
    return None if name == "openat" and os.path.isfile(path) else Call(kind, name, os.fsdecode(path))


def _is_loader_cache(thread: int, arguments: list[int]) -> bool:
    return not arguments[3] & mmap.MAP_ANONYMOUS and os.readlink(f"/proc/{thread}/fd/{arguments[4]}").startswith(
        "/etc/"
    )
