"""`diff`: what it lets pass, and what it must not."""

import random
import sqlite3
from contextlib import closing

import pytest

from checker.cache import state_of
from support.raw import capture_of, exported_file, raw_job
from support.tool import COMPLETE, FAILED, THRESHOLD, USAGE

RENUMBER = """UPDATE STRING_IDS SET id = 9000 WHERE value = 'MatMul';
    UPDATE COMPUTE_TASK_INFO SET opType = 9000 WHERE opType NOT IN (SELECT id FROM STRING_IDS);
    UPDATE CANN_API SET connectionId = connectionId + 9000;
    UPDATE TASK SET connectionId = connectionId + 9000 WHERE connectionId < 9000;
    UPDATE COMMUNICATION_OP SET connectionId = connectionId + 9000"""


@pytest.fixture
def exports(tool, tmp_path):
    capture = capture_of(raw_job(tmp_path / "job", ranks=1))
    for side in "ab":
        tool.run("export", "-d", capture, "-o", tmp_path / side)
    return tmp_path / "a", tmp_path / "b"


@pytest.mark.parametrize(
    ("change", "reported"),
    [
        (RENUMBER, None),
        ("UPDATE TASK SET endNs = endNs + 2", None),
        ("UPDATE TASK SET endNs = endNs + 3 WHERE rowid = 5", "TASK: 1 of"),
        ("UPDATE TASK SET connectionId = connectionId + 1 WHERE rowid = 5", "TASK: 1 of"),
        ("UPDATE STRING_IDS SET value = 'Mul' WHERE value = 'MatMul'", "opType=Mul,"),
        ("UPDATE COMMUNICATION_OP SET count = count + 1", "count=4097"),
        ("UPDATE TASK_PMU_INFO SET value = value * 1.001", "TASK_PMU_INFO"),
        ("INSERT INTO TASK SELECT * FROM TASK WHERE rowid = 1", "TASK: 0 of"),
        ("DROP TABLE MSTX_EVENTS", "MSTX_EVENTS: only in A"),
    ],
)
def test_databases_are_compared_by_content(tool, exports, change, reported):
    with closing(sqlite3.connect(next(exports[1].glob("*.db")))) as db:
        db.executescript(change)
    assert (reported or "Equal") in tool.run("diff", *exports, expect=THRESHOLD if reported else COMPLETE).stdout


@pytest.mark.parametrize(
    ("stem", "old", "new", "code"),
    [
        ("task_time", ",1.000,", ",1.0,", COMPLETE),
        ("task_time", ",1.000,", ",1.004,", THRESHOLD),
        ("op_summary", ",24,", ",25,", THRESHOLD),
        ("msprof", '"dur":1.0,', '"dur":1.001,', COMPLETE),
        ("msprof", '"dur":1.0,', '"dur":1.004,', THRESHOLD),
        ("msprof", '"ts":"1780000000001', '"ts":"1780000000002', THRESHOLD),
        ("msprof", '"Plane 1"', '"Plane 2"', THRESHOLD),
        ("msprof", "}]", "}", FAILED),
    ],
)
def test_text_files_are_compared_by_value(tool, exports, stem, old, new, code):
    path = exported_file(exports[1], stem)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))
    tool.run("diff", *exports, expect=code)


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_rows_is_free_and_each_counts(tool, tmp_path, seed):
    rng = random.Random(seed)
    rows = [f'"{rng.choice(["a", "b,", "c;"])}""\n",{rng.randrange(9)},{rng.random():.3f}\n' for _ in range(50)]
    files = [tmp_path / name for name in ("a.csv", "b.csv", "c.csv")]
    for path, count in zip(files, (50, 50, 49), strict=True):
        path.write_text("".join(["name,count,share\n", *rng.sample(rows, count)]))
    tool.run("diff", files[0], files[1])
    assert "1 of 51 rows only in A" in tool.run("diff", files[0], files[2], expect=THRESHOLD).stdout


@pytest.mark.parametrize(
    ("first", "second", "code"),
    [
        (
            '[{}, {"ph":"X","args":{"a":[1,{"b":2,"c":3}]}}]',
            '[{"args":{"a":[1.0,{"c":3,"b":2}]},"ph":"X"},{}]',
            COMPLETE,
        ),
        ('[{"ph":"X","args":{"a":[1,{"b":2}]}}]', '[{"ph":"X","args":{"a":[1,{"b":3}]}}]', THRESHOLD),
        ('[{"ph":"X","name":"\\u00e9\\n"}]', '[{"ph":"X","name":"é\\u000a"}]', COMPLETE),
        ('[{"ph":"X","args":{"a":null}}]', '[{"ph":"X","args":{}}]', THRESHOLD),
        ('{"a":"\\t","b":{"c":1}}', '{"b":{"c":1},"a":"\\u0009"}', COMPLETE),
        ('{"a":"\\t","b":{"c":1}}', '{"a":"\\t","b":{"c":2}}', THRESHOLD),
        ('[{"ph":"X","ts":1780000000000001.001}]', '[{"ph":"X","ts":1780000000000001.1}]', THRESHOLD),
        ('[{"ph":"X","ts":1780000000000001.124}]', '[{"ph":"X","ts":1780000000000001.126}]', COMPLETE),
        ('[{"ph":"X","args":{"a":9007199254740992}}]', '[{"ph":"X","args":{"a":9007199254740993}}]', THRESHOLD),
        ("[1]", "[1] 2", FAILED),
    ],
)
def test_json_is_compared_by_what_it_says(tool, tmp_path, first, second, code):
    for name, text in (("a.json", first), ("b.json", second)):
        (tmp_path / name).write_text(text, encoding="utf-8")
    tool.run("diff", tmp_path / "a.json", tmp_path / "b.json", expect=code)


def test_a_missing_file_is_a_difference_and_nothing_to_compare_is_an_error(tool, exports, tmp_path):
    exported_file(exports[0], "task_time").unlink()
    assert "task_time.csv: only in B" in tool.run("diff", *exports, expect=THRESHOLD).stdout
    tool.run("diff", *exports, "--ignore", "task_time.csv")
    (tmp_path / "empty").mkdir()
    assert "holds no" in tool.run("diff", tmp_path / "empty", tmp_path / "empty", expect=FAILED).stderr
    tool.run("diff", exports[0], expect=USAGE)


def test_a_database_in_wal_mode_gets_no_side_files(tool, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as db:
        db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (a); INSERT INTO t VALUES (1)")
    before = state_of(tmp_path)
    assert "Equal" in tool.run("diff", tmp_path / "a.db", tmp_path / "a.db").stdout
    assert state_of(tmp_path) == before
