"""A workload's folders, put back as they were before each trial, and what must hold after one."""

import base64
import hashlib
import re
import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import supervisor
from checker import identity
from checker.process import isolated_environment
from checker.results import CaseError
from supervisor import Ending, Judge
from support.nights import night
from support.tool import COMPLETE, FAILED, PARTIAL, binary
from workloads import Workload

# A digest of each file that a user would see, by its name. Runs that are identical have the same.
State = dict[str, str]


class Scene:
    def __init__(self, workload: Workload, folder: Path, interceptor: Path) -> None:
        self.workload, self.root, self._saved, self._interceptor = (
            workload,
            folder / "scene",
            folder / "saved",
            interceptor,
        )
        self._digests: dict[bytes, str] = {}
        self._changing = ["output", "home", "scratch", *(["input"] if workload.writes_to_input else [])]
        (self.root / "scratch").mkdir(parents=True)
        self._environment = isolated_environment(self.root / "home") | {"TMPDIR": str(self.root / "scratch")}
        workload.provide(self.root / "input", 1)
        self._succeed(workload.earlier)
        shutil.copytree(self.root, self._saved, symlinks=True)
        self.before = self.state()
        self.after = self.result()
        assert self.before != self.after

    def reset(self, *also: str) -> None:
        for name in {*self._changing, *also}:
            shutil.rmtree(self.root / name)
            shutil.copytree(self._saved / name, self.root / name, symlinks=True)

    def run(self, judge: Judge | None = None, command: str | None = None) -> Ending:
        words = self.workload.words(command or self.workload.command, self.root)
        return supervisor.run([binary(), *words], self._environment, self._interceptor if judge else None, judge)

    def result(self) -> State:
        self._succeed(self.workload.command)
        return self.state()

    def _succeed(self, command: str) -> None:
        ending = self.run(command=command)
        assert ending.code == COMPLETE, ending.said

    def _files(self, are_hidden: bool) -> dict[str, Path]:
        folders = [self.root / name for name in self._changing if name in ("input", "output")]
        paths = {path.relative_to(self.root).as_posix(): path for folder in folders for path in folder.rglob("*")}
        return {name: path for name, path in sorted(paths.items()) if ("/." in name) == are_hidden}

    def state(self) -> State:
        files = self._files(are_hidden=False).items()
        return {
            _timeless(name): self._digest(self._recovered(path))
            for name, path in files
            if path.is_file() and not name.endswith("-journal")
        }

    def _recovered(self, path: Path) -> Path:
        """A database with a journal, as any reader would find it: on a copy, to leave that work to the next run."""
        if not Path(f"{path}-journal").exists():
            return path
        copy = self.root.with_name("recovered.db")
        for suffix in ("", "-journal"):
            shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
        with closing(sqlite3.connect(copy)) as db:
            db.execute("SELECT count(*) FROM sqlite_master")
        Path(f"{copy}-journal").unlink(missing_ok=True)
        return copy

    def _digest(self, path: Path) -> str:
        key = hashlib.md5(path.read_bytes()).digest()
        if key not in self._digests:
            try:
                content = _page_content(path) if path.suffix == ".html" else identity.take_file("", path)
                self._digests[key] = hashlib.md5(repr(content).encode()).hexdigest()
            except (CaseError, ValueError, zlib.error):
                return "unreadable"
        return self._digests[key]

    def problems_after_failure(self, ending: Ending, causes: list[str]) -> list[str]:
        """The run coped and is complete, or it says what went wrong and has torn nothing."""
        state = self.state()
        if ending.code == COMPLETE:
            return _differences("exit code 0, yet", state, self.after)
        if ending.code not in (FAILED, PARTIAL):
            return ["it hung" if ending.code is None else f"exit code {ending.code}"]
        problems = [] if any(cause in ending.said for cause in causes) else ["the cause is not named"]
        results = {name: digest for name, digest in state.items() if name.startswith("output/")}
        if ending.code == FAILED and self.workload.is_one_commit:
            earlier = {name: digest for name, digest in self.before.items() if name.startswith("output/")}
            problems += _differences("exit code 1, yet", results, earlier)
        elif self.workload.is_one_commit:  # its results lack a rank, and so are neither the old nor the new
            state |= {name: self.after.get(name, "") for name, digest in results.items() if digest != "unreadable"}
        return problems + self._torn({name: digest for name, digest in state.items() if digest})

    def problems_after_kill(self) -> list[str]:
        state, hidden = self.state(), self._files(are_hidden=True)
        is_moving = any(name.endswith("/.commit") for name in hidden)
        # A file with the time in its name goes before its successor comes, which must then be committed and whole.
        for name, path in hidden.items():
            successor = _timeless(name.replace("/.commit/", "/"))
            if successor in self.before and successor not in state and "_TIME." in successor:
                state[successor] = self._digest(path)
        may_be_mixed = is_moving or self.workload.writes_to_input or not self.workload.is_one_commit
        is_whole = may_be_mixed or state in (self.before, self.after)
        return self._torn(state) + ([] if is_whole else ["the output is part old and part new, with no commit pending"])

    def problems_of_next_run(self, expected: State | None = None) -> list[str]:
        ending = self.run()
        if ending.code != COMPLETE:
            return [f"the next run ended with {ending.code}: {ending.said}"]
        litter = [f"{name} is left after the next run" for name in self.litter()]
        return _differences("after the next run,", self.state(), expected or self.after) + litter[:1]

    def litter(self) -> list[str]:
        return list(self._files(are_hidden=True))

    def _torn(self, state: State) -> list[str]:
        names = sorted(state.keys() | self.before.keys())
        whole = {name: (self.before.get(name), self.after.get(name)) for name in names}
        return [f"{name} is neither the old nor the new" for name in names if state.get(name) not in whole[name]]


class NightlyScene(Scene):
    """The history notes each failure too, so what must be whole is what it says of the complete runs."""

    def state(self) -> State:
        with closing(sqlite3.connect(self._recovered(self.root / "output/history.db"))) as db:
            complete = "FROM Runs JOIN Figures USING (runId) WHERE status = 'complete' ORDER BY 1, 2"
            history = [
                *db.execute("PRAGMA integrity_check"),
                *db.execute(f"SELECT night, Figures.name, value {complete}"),
            ]
        state = {"history": repr(history)}
        for name in (night(1), night(2), "latest"):
            paths = sorted((self.root / "output/train" / name).glob("cluster_analysis_output/[!.]*"))
            state[name] = repr([(path.name, self._digest(path)) for path in paths if path.is_file()])
        return state | {"index": (self.root / "output/index.html").read_text().rstrip()[-7:]}

    def litter(self) -> list[str]:
        """No run comes back to a dated folder, so an empty lock or commit stays there if its removal failed."""
        lasting = ("/.made", "/.nightly-lock", "output/.lock", "output/.commit")
        return [name for name in super().litter() if not name.endswith(lasting)]


def _timeless(name: str) -> str:
    return re.sub(r"_\d{14}\.", "_TIME.", name)


def _page_content(path: Path) -> list[bytes]:
    """With its blocks of data unpacked. Those of the tables hold the run's record, and so need only be whole."""
    parts = re.split(rb'data-bytes="\d+">([^<]*)', path.read_bytes())
    for at in range(1, len(parts), 2):
        block = zlib.decompress(base64.b64decode(parts[at]))
        parts[at] = b"" if b'id="block-table' in parts[at - 1][-40:] else block
    return [re.sub(rb"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d", b"", part) for part in parts]


def _differences(context: str, state: State, expected: State) -> list[str]:
    names = sorted(name for name in state.keys() | expected.keys() if state.get(name) != expected.get(name))
    return [f"{context} {len(names)} files are wrong, such as {names[0]}"] if names else []
