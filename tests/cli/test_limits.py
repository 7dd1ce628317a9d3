"""An input over each limit of size or nesting gets a message that names the limit, in little memory."""

import gzip
import json
import os
import resource
import tarfile

import pytest

from support.pypto import LOG, core, write_run
from support.ranks import alter, collective, write_rank
from support.recipes import write_recipe
from support.tool import COMPLETE, FAILED, USAGE, binary

MIB = 1 << 20
ADDRESS_SPACE = 512 * MIB
KERNELS = "Name,Type,Accelerator Core,Start Time(us),Duration(us)\n"
EVENT = '{"ph": "X", "name": "a", "cat": "cpu_op", "pid": 1, "tid": 1, "ts": 1, "dur": 1, "args": %s}'
FIELD_MAP = {"format": 1, "unit": "us", "events": "1", "name": "1", "start": "2", "duration": "3"}
MAP_AND_REDUCE = "-- @map m\nSELECT 1 AS x\n-- @reduce R About\nSELECT * FROM m"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


def write(path, content, size=None):
    """A `size` is made up with a hole, which costs nothing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    if size:
        os.truncate(path, size)
    return path


def rank(folder):
    return write_rank(folder / "job", 0, COMMUNICATION_OP=[collective(0, 1000, 500)])


def on_rank(folder, mode, *flags):
    rank(folder)
    return ["-d", folder / "job", "-m", mode, *flags]


def text_file(name, content, mode):
    def make(folder):
        write(folder / "job/host_1_20260101000000000_ascend_pt/ASCEND_PROFILER_OUTPUT" / name, content())
        write(folder / "job/host_1_20260101000000000_ascend_pt/profiler_info_0.json", "{}")
        return ["-d", folder / "job", "-m", mode]

    return make


def trace(content):
    return text_file("trace_view.json", content, "cann_api_sum")


def kernels(content):
    return text_file("kernel_details.csv", content, "compute_op_sum")


def flag_file(flag, content, size=None):
    return lambda folder: on_rank(folder, "diagnose", flag, write(folder / "file", content, size))


def recipe(body, *flags):
    return lambda folder: on_rank(folder, write_recipe(folder, "mine", body), *flags)


def map_of(sql, *flags):
    return recipe(f"-- @map m\n{sql}\n-- @reduce R About\nSELECT * FROM m", *flags)


def protobuf(field_map, size=None):
    def make(folder):
        write(folder / "job/trace.pb", b"\x0a\x07\x0a\x01a\x10\x01\x18\x01" * 10_000, size)
        return ["-d", folder / "job", "-m", "bottleneck", "--field_map", write(folder / "map.json", field_map)]

    return make


def archive(content):
    return lambda folder: ["-d", write(folder / "a.tar.gz", content()), "-m", "hccl_sum"]


def header(size):
    member = tarfile.TarInfo("a")
    member.size = size
    return member.tobuf()


def long_bubble_line(folder):
    write(folder / "run" / LOG, core("AIC_1", 10) + "x" * 24 * MIB)
    return ["-d", folder / "run", "-m", "bubble"]


def long_bubble_note(folder):
    write(write_run(folder / "run", core("AIC_1", 10)) / "note.txt", "change: more\n" * 6000)
    return ["-d", folder / "run", "-m", "bubble"]


def large_info(folder):
    write(folder / "job/kernel_details.csv", KERNELS + "a,MatMul,AI_CORE,1,1\n")
    write(folder / "job/profiler_info.json", '{"config": {"experimental_config": "' + "x" * 65536, 1 << 32)
    return ["-d", folder / "job", "-m", "bottleneck"]


def deep_folders(folder):
    rank(folder)
    (folder / "job").joinpath(*"a" * 14).mkdir(parents=True)
    return ["-d", folder / "job", "-m", "hccl_sum"]


def endless_view(folder):
    view = f"{ENDLESS} SELECT one.* FROM n CROSS JOIN one"
    alter(rank(folder), f"ALTER TABLE COMMUNICATION_OP RENAME TO one; CREATE VIEW COMMUNICATION_OP AS {view}")
    return ["-d", folder / "job", "-m", "hccl_sum"]


def large_plugin(folder):
    return on_rank(folder, write(folder / "mine.so", b"\x7fELF", (1 << 30) + 1))


def many_modes(folder):
    return on_rank(
        folder,
        ",".join(str(write_recipe(folder, f"r{i}", MAP_AND_REDUCE.replace(" R ", f" R{i} "))) for i in range(65)),
    )


# name: what makes the input and gives the arguments, the exit code, and what the message says
CASES = {
    "a JSON string": (trace(lambda: '[{"name": "' + "x" * 24 * MIB + '"}]'), FAILED, "over 16 MiB long"),
    "JSON nesting": (trace(lambda: "[" + EVENT % ("[" * 4 * MIB)), FAILED, "cut short"),
    "open B events": (
        trace(lambda: json.dumps([{"ph": "B", "name": "a", "pid": 1, "tid": 1, "ts": 1}] * 4097)),
        FAILED,
        "over 4096 B events",
    ),
    "a CSV row": (kernels(lambda: KERNELS + '"' + "x\n" * 12 * MIB), FAILED, "over 16 MiB long"),
    "a CSV row's cells": (kernels(lambda: KERNELS + "," * 65536 + "\n"), FAILED, "over 65536 cells"),
    "lines before a CSV header": (kernels(lambda: "title\n" * 50 + KERNELS), FAILED, "no header"),
    "a profiler's info": (large_info, COMPLETE, "over the limit of 16777216"),
    "a protobuf trace": (protobuf(json.dumps(FIELD_MAP), 1 << 31), FAILED, "over the limit of 2147483647"),
    "a field map": (protobuf(json.dumps(FIELD_MAP) + " " * 65536), USAGE, "over the limit of 65536"),
    "a field's depth": (protobuf(json.dumps(FIELD_MAP | {"start": ".".join("1" * 9)})), USAGE, "at most 8"),
    "a bubble log's line": (long_bubble_line, FAILED, "over 16 MiB long"),
    "a run's note": (long_bubble_note, COMPLETE, "over 64 KiB long"),
    "an archive's members": (archive(lambda: gzip.compress(header(0) * 10_000) * 101), FAILED, "over 1000000 members"),
    "an archive's member": (archive(lambda: gzip.compress(header(1 << 32) + bytes(1024))), FAILED, "500 times"),
    "folder depth": (deep_folders, COMPLETE, "over 12 levels down"),
    "a view without end": (endless_view, FAILED, "a view without end"),
    "--rank_list": (lambda at: on_rank(at, "hccl_sum", "--rank_list", "0-2147483647"), USAGE, "more than 1048576"),
    "--local_workers": (lambda at: on_rank(at, "hccl_sum", "--local_workers", 1025), USAGE, "at most 1024"),
    "modes": (many_modes, USAGE, "at most 64"),
    "thresholds": (flag_file("--thresholds", "{}", 1 << 32), USAGE, "over the limit of 1048576"),
    "thresholds' nesting": (flag_file("--thresholds", "[" * 500_000), USAGE, "maximum parsing depth"),
    "a host map": (flag_file("--host_map", "1 a", 1 << 32), USAGE, "over the limit of 16777216"),
    "a host map's ranks": (flag_file("--host_map", "ranks:0-999999 a\n" * 10_000), USAGE, "more than 1048576 ranks"),
    "a SQL recipe": (recipe(MAP_AND_REDUCE + " " * MIB), USAGE, "over the limit of 1048576"),
    "a recipe's maps": (recipe("".join(f"-- @map m{i}\nSELECT 1\n" for i in range(17))), USAGE, "at most 16 maps"),
    "a recipe's results": (
        recipe(MAP_AND_REDUCE + "".join(f"\n-- @reduce R{i} About\nSELECT 1" for i in range(16))),
        USAGE,
        "at most 16 results",
    ),
    "a recipe's flags": (
        recipe("".join(f"-- @flag f{i} switch Help\n" for i in range(65)) + MAP_AND_REDUCE),
        USAGE,
        "at most 64 flags",
    ),
    "a name in a recipe": (recipe(f"-- @flag {'f' * 65} switch Help\n{MAP_AND_REDUCE}"), USAGE, "up to 63 letters"),
    "a query's value": (map_of("SELECT zeroblob(1000000000) AS x"), FAILED, "too big"),
    "a query's rows": (map_of(f"{ENDLESS} SELECT i FROM n", "--query_memory", "4M"), FAILED, "--query_memory"),
    "a query's nesting": (map_of("SELECT " + "+".join("1" * 1002)), USAGE, "maximum depth 1000"),
    "a shared object": (large_plugin, USAGE, "over the limit of 1073741824"),
}


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))


@pytest.fixture(scope="module", autouse=True)
def _without_sanitizers():
    program = binary().read_bytes()
    if b"__asan_init" in program or b"__tsan_init" in program:
        pytest.skip("a sanitizer reserves terabytes of address space")


@pytest.mark.parametrize("name", CASES)
def test_an_input_over_the_limit(tool, tmp_path, name):
    make, code, message = CASES[name]
    run = tool.run(*make(tmp_path), "-o", tmp_path / "out", "--jobs", 2, expect=code, preexec_fn=cap_memory)
    assert message in run.stderr
    assert "out of memory" not in run.stderr
