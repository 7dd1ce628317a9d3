"""SQL recipes: their results, flags and errors, and how they are found."""

import json
import re
import statistics
from collections import defaultdict

import pytest

from support.outputs import assert_identical
from support.ranks import alter, collective, database_of, write_rank
from support.recipes import EXAMPLES, query, write_recipe
from support.tool import FAILED, USAGE

COUNTING = "-- @map m\nSELECT count(*) AS n FROM collectives\n-- @reduce {0}\nSELECT sum(n) + {1} AS n FROM m"


@pytest.fixture
def tiny(tmp_path):
    for rank in range(3):
        write_rank(tmp_path / "in", rank, COMMUNICATION_OP=[collective(0, 10, 5)])
    return tmp_path / "in"


@pytest.mark.threads
@pytest.mark.parametrize("flags", [(), ("--step_id", 6, "--top_num", 4)])
def test_the_sql_hccl_sum_gives_the_built_in_statistics(tool, simulated, flags):
    recipe = EXAMPLES / "hccl_sum_sql.sql"
    assert len(recipe.read_text().splitlines()) < 60
    run = tool.analyze(simulated("small"), f"hccl_sum,{recipe}", *flags)
    for table in ("HcclAllRankStats", "HcclPerRankStats", "HcclTopOpStats"):
        assert run.table(f"Sql{table}") == run.table(table)
    assert run.table("SqlHcclGroupNameMap") == run.query("SELECT GroupName, Ranks FROM HcclGroupNameMap ORDER BY 1")


def test_results_do_not_depend_on_threads_or_memory(tool, simulated):
    arguments = (simulated("small"), "hccl_sum_sql,slow_shapes", "--recipe_path", EXAMPLES)
    assert_identical(tool.analyze(*arguments, "--jobs", 1), tool.analyze(*arguments, "--jobs", 4, "--memory", "1K"))


def test_slow_shapes(tool, simulated):
    durations = defaultdict(list)
    for *key, ns in query(tool, simulated("small"), "SELECT type, inputShapes, durationNs FROM kernels"):
        durations[tuple(key)].append(ns)
    rows = tool.analyze(simulated("small"), EXAMPLES / "slow_shapes.sql", "--top_num", 1).table("SlowShapesByRank")
    assert [row["Rank"] for row in rows] == list(range(8))
    for row in rows:
        key = max((key for key in durations if key[0] == row["Rank"]), key=lambda key: sum(durations[key]))
        usual = statistics.median(statistics.median(ns) for other, ns in durations.items() if other[1:] == key[1:])
        assert (row["Type"], row["InputShapes"], row["TotalNs"]) == (*key[1:], sum(durations[key]))
        assert row["Slowdown"] == pytest.approx(statistics.median(durations[key]) / usual)


def test_peak_memory(tool, tiny):
    for rank, peak in enumerate([10, 30, 12]):
        alter(
            database_of(tiny, rank),
            f"""INSERT INTO STRING_IDS VALUES (900, 'PTA+GE'), (901, 'GE');
            CREATE TABLE MEMORY_RECORD (component INTEGER, timestamp INTEGER, totalAllocated INTEGER,
                                        totalReserved INTEGER);
            INSERT INTO MEMORY_RECORD VALUES (900, 1, 1 << 20, 8 << 20), (900, 2, {peak} << 20, 40 << 20),
                                             (901, 3, 99 << 20, 99 << 20), (900, 4, 2 << 20, 50 << 20)""",
        )
    rows = tool.analyze(tiny, EXAMPLES / "peak_memory.sql").table("PeakMemoryByRank")
    assert [list(row.values()) for row in rows] == [[1, 30, 40, 18, 2], [2, 12, 40, 0, 2], [0, 10, 40, -2, 2]]


def test_flags_are_typed_parameters_and_results_are_written_three_ways(tool, tiny, tmp_path):
    recipe = write_recipe(
        tmp_path,
        "flags",
        """-- @flag n int 3 A number
        -- @flag x real 0.5 A fraction
        -- @flag s text NULL A text
        -- @flag k up|down up A choice
        -- @flag all switch A switch
        -- @map m
        SELECT :n + :rank AS n, :x AS x, :s AS s, :k AS k, :all AS everything
        -- @reduce First The <first>.
        -- @chart bar k n
        SELECT * FROM m WHERE rank = :n - 1
        -- @reduce Second
        SELECT 2 * n AS twice FROM First""",
    )
    run = tool.analyze(tiny, recipe)
    assert run.table("First") == [{"rank": 2, "n": 5, "x": 0.5, "s": None, "k": "up", "everything": 0}]
    assert run.csv("flags/Second.csv") == [{"twice": "10"}]
    cells = [cell["source"] for cell in json.loads((run.folder / "flags/stats.ipynb").read_text())["cells"]]
    assert "## First\n\nThe &lt;first&gt;." in cells
    assert 'bars(table, "k", "n", None)' in cells
    text = "'; DROP TABLE m; --"
    run = tool.analyze(tiny, recipe, "--n", 1, "--x", 2, "--s", text, "--k", "down", "--all")
    assert run.table("First") == [{"rank": 0, "n": 1, "x": 2.0, "s": text, "k": "down", "everything": 1}]
    assert "--k takes up|down" in tool.analyze(tiny, recipe, "--k", "left", expect=USAGE).stderr


def test_the_flag_then_the_variable_then_the_config_folder(tool, tiny, tmp_path):
    home = tmp_path / "home"
    for number, folder in enumerate(
        [tmp_path / "flag", tmp_path / "variable", home / ".config/msprof-cluster/recipes"]
    ):
        write_recipe(folder, "mine", COUNTING.format("Mine", 100 * number))
    variable = {"MSPROF_CLUSTER_RECIPE_PATH": f"{tmp_path}/absent::{tmp_path}/variable"}
    flag = ("--recipe_path", tmp_path / "flag")
    assert tool.analyze(tiny, "mine", *flag, home=home, env=variable).table("Mine") == [{"n": 3}]
    assert tool.analyze(tiny, "mine", home=home, env=variable).table("Mine") == [{"n": 103}]
    assert tool.analyze(tiny, "mine,mine", home=home).table("Mine") == [{"n": 203}]
    assert "did you mean mine?" in tool.analyze(tiny, "mime", home=home, expect=USAGE).stderr
    assert "there is no mode" in tool.analyze(tiny, "mine", cwd=tmp_path / "flag", expect=USAGE).stderr


def test_modes_and_help_show_them(tool, tmp_path):
    write_recipe(tmp_path, "mine", "-- @flag depth int 4 How deep\n" + COUNTING.format("Mine", 0))
    write_recipe(tmp_path, "broken", "")
    run = tool.run("modes", "--json", "--recipe_path", tmp_path)
    mine = json.loads(run.stdout)["modes"][-1]
    assert (mine["name"], mine["flags"][0]["name"], mine["tables"]) == ("mine", "depth", ["Mine"])
    assert "broken.sql:3: the recipe lacks the line: -- @map" in run.stderr
    for words in (["--help", "--recipe_path", tmp_path], ["-h", "-m", tmp_path / "mine.sql"]):
        assert re.search(r"mine +What is mine\?\n +--depth N +How deep \(default: 4\)", tool.run(*words).stdout)


def test_clashes_are_errors(tool, tiny, tmp_path):
    def refused(mode, *flags):
        return tool.analyze(tiny, mode, *flags, expect=USAGE).stderr

    write_recipe(tmp_path, "hccl_sum", COUNTING.format("Mine", 0))
    assert "clashes with the built-in mode hccl_sum" in refused("hccl_sum", "--recipe_path", tmp_path)
    assert "built-in mode hccl_sum" in refused(write_recipe(tmp_path, "HcclSum", COUNTING.format("Mine", 0)))
    assert "built-in mode hccl_sum" in refused(write_recipe(tmp_path, "a", COUNTING.format("hccltopopstats", 0)))
    assert "run's record" in refused(write_recipe(tmp_path, "a", COUNTING.format("RunRanks", 0)))
    assert "--jobs is a flag" in refused(write_recipe(tmp_path, "a", "-- @flag jobs int 1\n" + COUNTING.format("T", 0)))
    first, second = (write_recipe(tmp_path, name, COUNTING.format("Mine", 0)) for name in "ab")
    assert "the table Mine clashes with that of the recipe a" in refused(f"{first},{second}")


MAP = "-- @map m\nSELECT 1 AS total\n"
REDUCE = "\n-- @reduce T\nSELECT 1"


@pytest.mark.parametrize(
    ("body", "code", "message"),
    [
        (f"-- @map m\nSELECT 1\nFROM a b c{REDUCE}", USAGE, 'bad.sql:5: near "c": syntax error'),
        (
            f"-- @map m\n-- colectives\nSELECT 1\nFROM colectives{REDUCE}",
            FAILED,
            "bad.sql:6: there is no table colectives (did you mean collectives?)",
        ),
        (
            f'-- @map m\nSELECT\n o."opNam" FROM COMMUNICATION_OP o{REDUCE}',
            FAILED,
            "bad.sql:5: there is no column o.opNam (did you mean opName",
        ),
        (f"{MAP}-- @reduce T\n\nSELECT totl FROM m", USAGE, "bad.sql:7: there is no column totl (did you mean total?)"),
        (f"-- @map m\nSELECT :nope{REDUCE}", USAGE, "bad.sql:4: there is no parameter :nope"),
        (f"-- @map m\nSELECT 1;\nSELECT 2{REDUCE}", USAGE, "bad.sql:5: a second statement"),
        (f"-- @map m\nSELECT 1 AS Rank{REDUCE}", USAGE, "bad.sql:4: a map's rows get the column rank"),
        (f"-- @map m\nSELECT quantile(1, 2){REDUCE}", FAILED, "bad.sql:4: quantile's second argument"),
        (f"-- @map m\nSELECT median('x'){REDUCE}", FAILED, "bad.sql:4: median, quantile and stddev take numbers"),
        (f"-- @map m{REDUCE}", USAGE, "bad.sql:3: there is no query here"),
        (f"-- @flag n int many\n{MAP}{REDUCE}", USAGE, "bad.sql:3: the default does not fit"),
        (f"{MAP}-- @reduce ../T\nSELECT 1", USAGE, 'bad.sql:5: "../T" cannot name a table'),
        (f"{MAP}-- @reduce T\n-- @chart bar a b\nSELECT 1 AS a", USAGE, "bad.sql:7: the chart needs a column b"),
    ],
)
def test_errors_name_the_file_and_line(tool, tiny, tmp_path, body, code, message):
    run = tool.analyze(tiny, write_recipe(tmp_path, "bad", body), expect=code)
    assert message in run.stderr
    assert not run.database.exists()


def test_a_later_format_is_refused(tool, tiny, tmp_path):
    (tmp_path / "later.sql").write_text("-- @recipe 2\n")
    message = tool.analyze(tiny, tmp_path / "later.sql", expect=USAGE).stderr
    assert f"{tmp_path}/later.sql:1: the recipe has format 2, and this version reads format 1" in message


def test_new_keeps_what_is_there(tool, tmp_path):
    (tmp_path / "mine.sql").write_text("precious")
    assert "File exists" in tool.run("recipe", "new", "mine", cwd=tmp_path, expect=FAILED).stderr
    assert (tmp_path / "mine.sql").read_text() == "precious"
    assert "clashes" in tool.run("recipe", "new", "hccl_sum", cwd=tmp_path, expect=USAGE).stderr
    assert "cannot name" in tool.run("recipe", "new", "../x", cwd=tmp_path, expect=USAGE).stderr


def test_check_shows_one_ranks_rows_and_writes_nothing(tool, tiny, tmp_path):
    recipe = write_recipe(tmp_path, "mine", COUNTING.format("Mine", 10))
    words = tool.run("recipe", "check", recipe, "-d", tiny).stdout.split()
    assert words == "map m, on rank 0 1 row n 1 result Mine 1 row n 11".split()
    assert not (tiny / "cluster_analysis_output").exists()
