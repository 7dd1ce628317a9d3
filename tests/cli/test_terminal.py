"""What a run prints, for people and for programs, and what is installed with it."""

import json
import os
import pty
import subprocess
from contextlib import suppress

from support.ranks import collective, database_of, write_rank
from support.tool import PARTIAL, TIMEOUT_S, USAGE, binary


def on_a_terminal(tool, *arguments, **env):
    ours, theirs = pty.openpty()
    process = tool.start(*arguments, stdout=theirs, stderr=theirs, env={"TERM": "xterm", "NO_COLOR": "", **env})
    os.close(theirs)
    shown = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as screen:
        while chunk := screen.read(4096):
            shown += chunk
    assert process.wait(TIMEOUT_S) == 0
    return shown.decode()


def test_progress_and_colour_are_for_terminals_only(tool, simulated, tmp_path):
    arguments = ("-d", simulated(), "-m", "hccl_sum", "-o", tmp_path)
    shown = on_a_terminal(tool, *arguments)
    assert "1/8 ranks  ETA 0:" in shown and "\033[1mhccl_sum" in shown
    assert "\033[1m" not in on_a_terminal(tool, *arguments, NO_COLOR="1")
    piped = tool.run(*arguments)
    assert piped.stderr == "" and "\033" not in piped.stdout
    assert str(tmp_path / "cluster_analysis_output") in piped.stdout


def test_a_name_cannot_steer_the_terminal(tool, tmp_path):
    write_rank(tmp_path, 0, COMMUNICATION_OP=[collective(0, 0, 5) | {"opName": "a\033[2Jb"}])
    assert "a\ufffd[2Jb" in tool.analyze(tmp_path, "hccl_sum").stdout


def test_json_tells_what_was_written_and_what_was_left_out(tool, simulated, private_copy):
    profiles = private_copy(simulated())
    database_of(profiles, 3).write_bytes(b"")
    run = tool.analyze(profiles, "hccl_sum", "--json", expect=PARTIAL)
    outcome = json.loads(run.stdout)
    assert (outcome["format"], outcome["status"], outcome["exit_code"]) == (1, "partial", PARTIAL)
    (mode,) = outcome["modes"]
    assert (mode["ranks_used"], [rank["rank"] for rank in mode["left_out"]]) == (7, [3])
    assert set(mode["tables"]) == {name for name in run.table_names() if not name.startswith("Run")}
    assert mode["files"] and all((run.folder / name).is_file() for name in mode["files"])
    failure = json.loads(tool.run("--json", "--jobs", "x", expect=USAGE).stdout)
    assert failure["status"] == "failed" and "--jobs" in failure["error"]


def test_agent_prints_only_the_peers_json(tool, simulated):
    run = tool.analyze(simulated(), "hccl_sum", "--agent")
    answer = json.loads(run.stdout)
    assert (answer["status"], answer["code"], answer["message"]["db_path"], run.stderr) == (
        "success",
        0,
        str(run.database),
        "",
    )
    assert "HcclTopOpStats" in answer["message"]["tables"]
    failure = json.loads(tool.analyze(simulated(), "hccl_sum", "--agent", "--step_id", 99, expect=USAGE).stdout)
    assert failure["status"] == "error" and "5, 6, 7" in failure["message"]["err"]


def test_several_modes_decode_a_shared_table_once(tool, simulated):
    def rows(modes):
        return json.loads(tool.analyze(simulated(), modes, "--json").stdout)["stats"]["rows"]

    assert rows("compute_op_sum,mstx_sum") < 0.8 * (rows("compute_op_sum") + rows("mstx_sum"))
    stats = tool.analyze(simulated(), "hccl_sum", "--stats").stderr
    assert [line.split()[0] for line in stats.splitlines()[1:6]] == ["discover", "map", "reduce", "write", "total"]


def test_with_standard_error_closed_no_message_lands_in_a_file(tool, tmp_path):
    config = {"format": 1, "output": "reports", "jobs": [{"name": "a", "path": "none"}]}
    config["prometheus_file"] = "/dev/null/gauges"  # for a warning while the lock's file is open
    (tmp_path / "nightly.json").write_text(json.dumps(config))
    tool.run("nightly", "--config", tmp_path / "nightly.json", preexec_fn=lambda: os.close(2), expect=PARTIAL)
    assert (tmp_path / "reports/.nightly-lock").read_text() == ""


def test_install_gives_the_binary_its_man_page_and_completion(tmp_path):
    subprocess.run(["cmake", "--install", binary().parent, "--prefix", tmp_path], check=True, capture_output=True)
    assert subprocess.check_output([tmp_path / "bin/msprof-cluster", "--version"], text=True).startswith(
        "msprof-cluster "
    )
    assert r"\-\-rank_list" in (tmp_path / "share/man/man1/msprof-cluster.1").read_text()

    def complete(*words):
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _msprof_cluster; echo "${COMPREPLY[@]}"'
        completion = tmp_path / "share/bash-completion/completions/msprof-cluster"
        return subprocess.check_output(["bash", "-c", script, completion, "msprof-cluster", *words], text=True).split()

    assert complete("-m", "mstx_sum,hccl") == ["mstx_sum,hccl_sum"]
    assert complete("-m", "every") == ["everything"]
    assert complete("query", "--format", "") == ["table", "csv", "json"]
    assert complete("report", "--format", "") == []
    assert complete("wor") == ["worker"]
    assert complete("--export_type", "n") == ["notebook"]
    assert complete("-d", "x", "--exclude_o") == ["--exclude_op_name"]
