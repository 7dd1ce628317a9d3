"""The checker can fail, and its cache can be trusted."""

import copy
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from checker import actions, identity, locations, recording
from checker.cache import Cache, state_of
from checker.cases import Case, Input, load_cases
from checker.compare import differences
from checker.execute import Tool
from checker.inputs import Inputs
from checker.results import Unavailable

TINY = ["--tp=1", "--pp=1", "--dp=2", "--steps=1", "--layers=1", "--microbatches=1", "--healthy"]
CASES = {case.name: case for case in load_cases()}
TOP_OPS = "cluster_analysis_output/cluster_analysis.db:HcclTopOpStats"


def with_cell(table, column, change):
    index = table.columns.index(column)
    first = table.rows[0]
    table.rows[0] = (*first[:index], change(first[index]), *first[index + 1 :])


@pytest.mark.parametrize(
    ("damage", "agrees"),
    [
        (lambda table: with_cell(table, "MeanNs", lambda value: value * (1 + 1e-12)), True),
        (lambda table: with_cell(table, "MeanNs", lambda value: value + 0.02), False),
        (lambda table: with_cell(table, "Count", lambda value: value + 1), False),
        (lambda table: table.rows.pop(), False),
        (lambda table: table.rows.reverse(), False),
        (lambda table: table.types.__setitem__(0, "BLOB"), False),
    ],
    ids=["last-bits", "float", "integer", "row", "order", "type"],
)
def test_only_rounding_is_tolerated(damage, agrees):
    expected = recording.load(recording.path_of(CASES["hccl_sum.small"])).results
    actual = copy.deepcopy(expected)
    damage(actual[TOP_OPS])
    assert (not list(differences(expected, actual))) == agrees


def test_the_project_holds_the_recordings_of_the_simulated_cases_and_no_others():
    simulated = {f"{name}.json.gz" for name, case in CASES.items() if not case.input.real}
    assert {path.name for path in (locations.KIT / "expected").iterdir()} == simulated


def exact(folder, rows="(1.0), (2.0)", text=b"a\n1.0\n", run_id=1):
    folder.mkdir()
    (folder / "stats.csv").write_bytes(text)
    with closing(sqlite3.connect(folder / "results.db")) as db:
        db.executescript(
            f"CREATE TABLE Stats (x); INSERT INTO Stats VALUES {rows}; CREATE TABLE RunRecord AS SELECT {run_id} AS id"
        )
    return identity.take(folder)


@pytest.mark.parametrize(
    ("change", "count"),
    [
        ({"run_id": 2}, 0),
        ({"rows": "(2.0), (1.0)"}, 1),
        ({"rows": "(1), (2.0)"}, 1),
        ({"rows": "(1.0000000000000002), (2.0)"}, 1),
        ({"rows": "(1.0)"}, 1),
        ({"text": b"a\r\n1.0\r\n"}, 1),
    ],
)
def test_only_the_record_may_differ_between_identical_runs(tmp_path, change, count):
    assert len(list(identity.differences(exact(tmp_path / "a"), exact(tmp_path / "b", **change)))) == count


def test_a_way_that_writes_other_bytes_fails_the_case(tmp_path):
    script = (
        "import pathlib, sys; out = pathlib.Path(sys.argv[6]); out.mkdir();"
        "(out / 'x.csv').write_text('a\\n' + sys.argv[7])"
    )
    one, padded = (Tool((sys.executable, "-c", script), (cell,)) for cell in ("1.0", "1.00"))
    case, inputs = Case("stand-in", "any", Input("tiny", options=TINY)), Inputs(Cache(locations.input_cache()))
    assert actions.compare(case, one, [padded, padded], inputs, tmp_path / "same") == []
    assert "not identical" in actions.compare(case, one, [one, one, padded], inputs, tmp_path / "other")[0]


def test_real_cases_are_unavailable_without_their_variables(tmp_path, monkeypatch):
    monkeypatch.delenv(locations.REAL_VARIABLE, raising=False)
    with pytest.raises(Unavailable, match=locations.REAL_VARIABLE):
        actions.check(CASES["hccl_sum.real-db-level1"], [Tool(("false",))], Inputs(Cache(tmp_path)), tmp_path)


def test_concurrent_users_of_the_cache_get_one_whole_input(tmp_path):
    def get(_):
        path = Cache(tmp_path).simulated("small", 1, TINY)
        return path, state_of(path)

    with ThreadPoolExecutor(4) as pool:
        ((path, _),) = set(pool.map(get, range(4)))
    assert (path / "truth.json").exists()
    assert Cache(tmp_path).simulated("small", 2, TINY) != path


def test_a_changed_input_is_simulated_again(tmp_path):
    cache = Cache(tmp_path)
    path = cache.simulated("small", 1, TINY)
    fingerprint = cache.fingerprint(path)
    (path / "truth.json").unlink()
    assert cache.fingerprint(path) != fingerprint
    assert cache.fingerprint(cache.simulated("small", 1, TINY)) == fingerprint
