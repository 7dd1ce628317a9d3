"""Damaged profiles give a result or a named error, never a signal or a hang."""

import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

import damage
import supervisor
import workloads
from checker import readers
from checker.cache import writable_copy
from checker.inputs import real_set
from checker.process import isolated_environment
from checker.results import Unavailable
from share import IS_FULL, generator
from support.tool import COMPLETE, FAILED, PARTIAL, Tool, binary

_EVERYTHING = "-m everything --no_cache"

# A simulated preset or a real set, the command, and how many of the full count of 1,000 it takes.
SOURCES = [
    ("small", _EVERYTHING, 150),
    ("old-schema", _EVERYTHING, 50),
    ("small-text", _EVERYTHING, 150),
    ("raw", "export", 100),
    ("raw", _EVERYTHING, 50),
    ("db-level1", _EVERYTHING, 100),
    ("db-level2", _EVERYTHING, 50),
    ("text-level1", _EVERYTHING, 100),
    ("four-ranks", _EVERYTHING, 50),
    ("raw-910b-eye", "export", 60),
    ("raw-910b-div", "export", 60),
    ("raw-310b-addcmul", "export", 50),
    ("bubble-matmul", "-m bubble --no_cache", 30),
]


@pytest.fixture
def profiles(tmp_path):
    def real(name):
        try:
            return real_set(name)
        except Unavailable as reason:
            pytest.skip(str(reason))

    def get(name):
        if name == "raw":
            workloads.raw(tmp_path / "input")
        else:
            is_simulated = name in ("small", "old-schema", "small-text")
            writable_copy(workloads.tiny(name) if is_simulated else real(name), tmp_path / "input")
        for recorded in ("expected", "shipped"):
            shutil.rmtree(tmp_path / "input" / recorded, ignore_errors=True)
        return tmp_path / "input"

    return get


def problems_of(ending, victim, folder, has_other_ranks):
    if ending.code not in (COMPLETE, FAILED, PARTIAL):
        return ["it hung" if ending.code is None else f"exit code {ending.code}"]
    problems = ["it ran out of memory"] if "out of memory" in ending.said else []
    if ending.code == FAILED and has_other_ranks:
        problems.append("one rank's damage ended the run")
    names = [victim.name, victim.relative_to(folder).parts[0]]
    if ending.code and not any(name in ending.said for name in names) and not re.search(r"ranks? \d", ending.said):
        problems.append("neither the file nor the rank is named")
    return problems


@pytest.mark.parametrize(("source", "flags", "count"), SOURCES, ids=[f"{s}{f.split()[0]}" for s, f, _ in SOURCES])
def test_a_file_is_damaged(profiles, interceptor, tally, tmp_path, source, flags, count):
    folder, output = profiles(source), tmp_path / "output"
    command, environment = (
        [binary(), *flags.split(), "-d", folder, "-o", output],
        isolated_environment(tmp_path / "home"),
    )
    was_read = set()

    def note(call):
        was_read.add(call.subject)
        return 0

    assert supervisor.run(command, environment, interceptor, supervisor.Judge(["read"], note)).code in (
        COMPLETE,
        PARTIAL,
    )
    files = [path for path in sorted(folder.rglob("*")) if str(path) in was_read and path.stat().st_size]
    weights = [path.stat().st_size ** 0.3 for path in files]
    has_other_ranks = sum(path.is_dir() for path in folder.iterdir()) > 1
    for number in range(count if IS_FULL else 3):
        rng = generator(source, flags, number)
        (victim,) = rng.choices(files, weights)
        sound = victim.read_bytes()
        data, how = bytearray(sound), rng.choice(damage.for_file(victim.name))
        how(data, rng)
        victim.write_bytes(data)
        shutil.rmtree(output, ignore_errors=True)
        ending = supervisor.run(command, environment)
        if problems := problems_of(ending, victim, folder, has_other_ranks):
            shutil.copytree(folder, tmp_path / f"input-{number}")
        tally.add(f"{tmp_path}/input-{number}, {how.__name__} in {victim.name}", ending.code, problems, ending.said)
        victim.write_bytes(sound)
    tally.conclude()


def complaint_of_library(database, table):
    """What libsqlite3 says when it reads the table, or checks its structure."""
    try:
        with closing(readers.connect(database)) as db:
            db.text_factory = bytes
            db.execute("PRAGMA cell_size_check = ON")
            db.execute(f"SELECT * FROM {table}").fetchall()
            said = b"\n".join(row for (row,) in db.execute(f"PRAGMA quick_check({table})")).decode(errors="replace")
    except sqlite3.DatabaseError as error:
        return str(error)
    return "\n".join(line for line in said.splitlines() if re.search(r"[Pp]age \d|cell \d", line))


@pytest.mark.parametrize("source", ["small", "db-level1"])
@pytest.mark.parametrize(
    ("mode", "table"),
    [
        ("hccl_sum", "COMMUNICATION_OP"),
        ("cann_api_sum", "CANN_API"),
        ("compute_op_sum", "TASK"),
        ("compute_op_sum", "COMPUTE_TASK_INFO"),
    ],
)
def test_what_libsqlite3_notices_in_a_page_we_notice(profiles, tally, tmp_path, source, mode, table):
    folder, tool = profiles(source), Tool(tmp_path)
    victim = min(folder.rglob("ascend_pytorch_profiler_0.db"))
    sound = victim.read_bytes()
    with closing(readers.connect(victim)) as db:
        pages = [page for (page,) in db.execute("SELECT pageno FROM dbstat WHERE name = ?", [table])]
        ((page_bytes,),) = db.execute("PRAGMA page_size")
    flags = ["--rank_list", "0", "--no_cache", "--export_type", "db"]
    stats = json.loads(tool.analyze(folder, mode, *flags, "--json").stdout)["stats"]
    assert stats["rows"] > 0 == stats["library_rows"], "the page scanner must be what reads it"
    for number in range(125 if IS_FULL else 12):
        rng, data = generator(source, table, number), bytearray(sound)
        what = damage.damage_page(data, rng, rng.choice([pages[0], *rng.choices(pages, k=3)]), pages, page_bytes)
        victim.write_bytes(data)
        run = tool.analyze(folder, mode, *flags, expect=None, output=tmp_path / "output")
        complaint = complaint_of_library(victim, table)
        is_noticed = run.code == FAILED and victim.name in run.stderr
        tally.add(
            what, run.code, [f"only libsqlite3 says {complaint!r:.200}"] if complaint and not is_noticed else [], ""
        )
    tally.conclude()
