"""Recipes in shared objects, the installed package, and the tutorial."""

import re
import shutil
import subprocess

import pytest

from support.ranks import write_rank
from support.recipes import compile_recipe, install
from support.tool import PARTIAL, ROOT, TIMEOUT_S, USAGE, binary

HEADER = ROOT / "include/msprof-cluster/recipe.h"


@pytest.fixture
def tiny(tmp_path):
    for rank in range(2):
        spans = [(1, 0, 9000), (1, 100, 200), (2, 50, 60), (1, 12000 + 1000 * rank, 20000), (1, 20010, 20020)]
        tasks = [{"streamId": stream, "startNs": start, "endNs": end, "taskType": "A"} for stream, start, end in spans]
        write_rank(tmp_path / "in", rank, TASK=tasks)
    return tmp_path / "in"


def built(tmp_path, text, *flags):
    (tmp_path / "mine.c").write_text(text)
    return compile_recipe(tmp_path / "mine.c", tmp_path / "mine.so", *flags)


def test_the_example_builds_against_the_installed_package(tool, tiny, tmp_path):
    environment = install(tmp_path / "prefix")
    source = shutil.copytree(tmp_path / "prefix/share/msprof-cluster/examples/recipes/stream_gaps", tmp_path / "source")
    for command in (["cmake", "-S", source, "-B", "build", "-G", "Ninja"], ["cmake", "--build", "build"]):
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=TIMEOUT_S)
    run = tool.analyze(tiny, "stream_gaps", "--recipe_path", tmp_path / "build")
    assert run.query("SELECT Rank, Count, SumNs FROM StreamGapsByRank") == [
        {"Rank": 0, "Count": 1, "SumNs": 3000},
        {"Rank": 1, "Count": 1, "SumNs": 4000},
    ]
    assert run.query("SELECT MedianNs FROM StreamGaps") == [{"MedianNs": 3500}]
    run = tool.analyze(tiny, tmp_path / "build/stream_gaps.so", "--least_gap_ns", 10)
    assert run.query("SELECT Count, SumNs FROM StreamGaps") == [{"Count": 4, "SumNs": 7020}]


def test_exactly_the_headers_functions_are_exported():
    code = re.sub(r"/\*.*?\*/|^(#|typedef)(.*?\\\n)*.*?$", "", HEADER.read_text(), flags=re.DOTALL | re.MULTILINE)
    listing = subprocess.check_output(["nm", "-D", "--defined-only", binary()], text=True)
    exported = set(re.findall(r" T ([a-z]\w+)$", listing, flags=re.MULTILINE))
    assert exported == set(re.findall(r"\b([a-z][a-z_]+)\(", re.sub(r"#.*", "", code))) - {"msprof_cluster_recipe"}
    assert "table_join" in exported


def test_the_header_shows_no_layout():
    assert not re.search(r"(struct|union)( \w+)? *\{", HEADER.read_text())


def test_rounds_notes_and_lacking_ranks(tool, tiny, tmp_path):
    text = """#include <msprof-cluster/recipe.h>
    static bool send(struct reducer *reducer) {
        struct table *table = table_with_rows(reduce_arena(reducer), "", 1);
        table_add_texts(table, "word")[0] = text_of(reduce_arena(reducer), settings_text(reduce_flags(reducer), "w"));
        reduce_send(reducer, "sent", table);
        return true;
    }
    static bool echo(struct mapper *mapper) {
        if (map_rank(mapper) == 1)
            return map_lacks(mapper, "it is %s", "odd");
        map_note(mapper, "got %s", text_chars(table_texts(map_input(mapper, "sent"), "word")[0]));
        map_emit(mapper, "echo", map_input(mapper, "sent"));
        return true;
    }
    static bool keep(struct reducer *reducer) {
        reduce_pass(reducer, reduce_spec(reducer, "Echo"), "echo");
        return true;
    }
    MSPROF_CLUSTER_RECIPE(recipe) {
        recipe_question(recipe, "?");
        recipe_flag(recipe, "w", "text", "100%s", "A word");
        recipe_result(recipe, "Echo", NULL);
        recipe_round(recipe, NULL, send);
        recipe_round(recipe, echo, keep);
    }"""
    run = tool.analyze(tiny, built(tmp_path, text, "-fvisibility=hidden"), expect=PARTIAL)
    assert run.table("Echo") == [{"word": "100%s"}]
    assert "rank 0: got 100%s" in run.stderr
    assert "rank 1 left out: it is odd" in run.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "const int msprof_cluster_abi = 2; void later(void); void msprof_cluster_recipe(void) { later(); }",
            "it was built for ABI version 2, and this program has version 1",
        ),
        ("int unrelated;", "it is no recipe"),
        ("void arena_create(void); MSPROF_CLUSTER_RECIPE(r) { (void)r; arena_create(); }", "it cannot be loaded"),
        ('MSPROF_CLUSTER_RECIPE(r) { recipe_question(r, "?"); }', "a recipe calls recipe_question and recipe_round"),
        ('MSPROF_CLUSTER_RECIPE(r) { recipe_flag(r, "n", "long", NULL, ""); }', "a flag's type is int"),
    ],
)
def test_an_unfit_object_is_refused_by_name(tool, tiny, tmp_path, text, message):
    path = built(tmp_path, ("#include <msprof-cluster/recipe.h>\n" if "RECIPE" in text else "") + text)
    assert f"{path}: {message}" in tool.analyze(tiny, path, expect=USAGE).stderr


def test_the_tutorial(simulated, tmp_path):
    tutorial = (ROOT / "docs/recipes.md").read_text().split("\n## Reference")[0]
    blocks = re.findall(r"```sh\n(.*?)```", tutorial, flags=re.DOTALL)
    assert len(blocks) >= 5
    home = {"HOME": str(tmp_path), "XDG_CONFIG_HOME": "", "XDG_CACHE_HOME": "", "PROFILES": str(simulated("small"))}
    run = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", "".join(blocks)],
        cwd=tmp_path,
        env=install(tmp_path / "prefix") | home,
        capture_output=True,
        text=True,
        timeout=TIMEOUT_S,
        check=False,
    )
    assert run.returncode == 0, run.stderr
    results = tmp_path / "out/cluster_analysis_output"
    in_sql = (results / "kernel_types/TopKernelTypes.csv").read_text()
    assert len(in_sql.splitlines()) == 4
    assert (results / "kernel_types_c/TopKernelTypesC.csv").read_text() == in_sql
    assert len((results / "hidden/HiddenCommunication.csv").read_text().splitlines()) == 9
