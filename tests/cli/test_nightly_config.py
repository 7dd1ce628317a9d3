"""The config of `nightly`, and the samples of its stored formats."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from checker.cache import writable_copy
from support.nights import STEP, kinds, night, slower
from support.tool import ROOT, THRESHOLD, USAGE

SAMPLES = ROOT / "tests/samples"
SECRET = "s3cr3t"

TEXT = """{
  "format": 1, "output": "reports",
  "jobs": [
    {"name": "first", "path": "profiles/train/*", "settle_minutes": 0},
    {"name": "second", "path": "elsewhere",
     JOB}
  ],
  "notify": [CHANNEL]
}"""


def refusal(site, job='"modes": []', channel="", edit=lambda text: text.encode()):
    site.capture(1, ranks=1)
    site.path.write_bytes(edit(TEXT.replace("JOB", job).replace("CHANNEL", channel)))
    run = site.tool.run("nightly", "--config", site.path, expect=USAGE)
    assert not (site.output / "first").exists()
    assert SECRET not in run.stdout + run.stderr
    return run.stderr.removeprefix(f"error: {site.path}: ")


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ('"keep_run": 3', "keep_run: there is no such key (did you mean keep_runs?)"),
        ('"keep_runs": 0', "keep_runs: takes a whole number from 1 to"),
        ('"executor": "ray"', 'executor: takes "threads", "local_workers" or "slurm"'),
        ('"executor": "slurm"', "executor: this is not a Slurm allocation"),
        ('"modes": ["hccl_sum", "hcl_sum"]', "modes[1]: there is no mode"),
        ('"modes": ["p2p_pairing"]', "modes[0]: nightly takes only modes that"),
        ('"modes": ["cluster_time_compare_summary"]', "modes: cluster_time_compare_summary: "),
        ('"modes": ["hccl_sum"], "flags": {"top_num": "x"}', "flags.top_num: --top_num takes a whole number"),
        ('"flags": {"jobs": 2, "job": 2}', "flags.job: there is no flag --job here (did you mean --jobs?)"),
        ('"flags": {"memory": "much"}', "flags.memory: --memory takes a size"),
        ('"flags": {"output-path": "x"}', "flags.output-path: not here"),
        ('"flags": {"--jobs": 2}', "flags.--jobs: a key here is a flag's long name"),
        ('"flags": {"format": "doc"}', "flags.format: --format"),
        ('"flags": {"host_map": "absent"}', "flags.host_map: --host_map"),
        ('"flags": {"nodes": 2}', "flags: --nodes goes with --slurm"),
        ('"thresholds": {"nightly.regresion": 1}', "thresholds.nightly.regresion: there is no threshold"),
        ('"thresholds": {"nightly.slow_nights": 1}', "thresholds.nightly.slow_nights: hosts are judged across jobs"),
        ('"baseline": "2026-03-09"', "baseline: the job has no run 2026-03-09"),
    ],
)
def test_a_jobs_mistake_names_its_line_and_key_before_any_work(site, job, message):
    assert refusal(site, job).startswith(f"line 6: jobs[1].{message}")


@pytest.mark.parametrize(
    ("channel", "message"),
    [
        (f'{{"kind": "slack", "url": "{SECRET}"}}', "notify[0].url: a slack channel needs a url"),
        (f'{{"kind": "slack", "url": {{"env": "{SECRET}"}}}}', "notify[0].url.env: that variable is not set"),
        (f'{{"kind": "slack", "url": {{"file": "{SECRET}"}}}}', "notify[0].url.file: that file cannot be read"),
        (f'{{"kind": "slack" "{SECRET}"}}', "not valid JSON at column"),
        ('{"kind": "command"}', "notify[0]: command: a command channel needs a command"),
        ('{"kind": "json"}, {"kind": "json"}', "notify[1]: the channel on line 8 is called json too"),
    ],
)
def test_a_channels_mistake_does_not_show_its_secret(site, channel, message):
    assert refusal(site, channel=channel).startswith(f"line 8: {message}")


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ('"second"', '"../up"', 5, "jobs[1].name: takes a name"),
        ('"second"', '"first"', 5, "jobs[1].name: the job on line 4 has that name too"),
        ('"second"', '"history.db"', 5, "jobs[1].name: a file in the output folder has that name"),
        ('"path": "elsewhere",', "", 5, 'jobs[1]: the key "path" is missing'),
        ('"format": 1', '"format": 2, "new": 1', 2, "format: this needs a later version"),
        ('"format": 1', '"format": "1"', 2, "format: takes the number 1"),
        ('"modes": []', '"path": "again"', 6, "duplicate object key near '\"path\"'"),
        ('"modes": []', '"modes": [],', 6, "(is there a comma too many?)"),
        ('"modes": []', "# nothing", 6, "(JSON has no comments)"),
    ],
)
def test_other_mistakes(site, old, new, line, message):
    said = refusal(site, edit=lambda text: text.replace(old, new).encode())
    assert said.startswith(f"line {line}: ")
    assert message in said


@pytest.mark.parametrize("encoding", ["utf-16", "gbk"])
def test_another_encoding_is_named(site, encoding):
    assert "save the file as UTF-8" in refusal(site, '"comment": "训练"', edit=lambda text: text.encode(encoding))


def test_init_writes_a_config_that_works_and_never_overwrites(site, tool, simulated):
    tool.run("nightly", "--init", "--config", site.path)
    written = site.path.read_text()
    assert written == tool.run("nightly", "--init").stdout
    site.path.write_bytes(b"\xef\xbb\xbf" + written.replace('s": 10', 's": 0').replace("\n", "\r\n").encode())
    assert "exists already" in tool.run("nightly", "--init", "--config", site.path, expect=USAGE).stderr
    writable_copy(simulated("small"), site.root / "profiles" / night(1))
    assert f"training/{night(1)}: Step time is " in tool.run("nightly", "--config", site.path).stdout


def test_the_samples_of_format_1_still_work(site, tool):
    """The history has three simulated nights of a 22 ms step: the first is pinned, and the third a regression."""
    shutil.copy(SAMPLES / "nightly-1.json", site.path)
    (site.root / "feishu.secret").write_text(f"{SECRET}\n")
    plan = tool.run("nightly", "-c", site.path, "--dry_run", env={"FEISHU_URL": "http://127.0.0.1/hook"}).stdout
    assert plan.endswith("would notify: feishu\nwould notify: mail\n")

    site.config = json.loads(site.path.read_text())
    del site.config["notify"][0]
    site.output.mkdir()
    with closing(sqlite3.connect(site.output / "history.db")) as db:
        db.executescript((SAMPLES / "history-1.sql").read_text("utf-8"))
    assert [point["value"] for point in site.history("trend")["trend"]] == [STEP, STEP, pytest.approx(1.1 * STEP)]
    site.capture(4, slower(0.2), ranks=2, steps=1)
    outcome = site.nightly(expect=THRESHOLD)
    assert kinds(outcome) == [("regression", night(4))]
    assert outcome["alerts"][0]["details"]["baseline"] == [night(1)]
    mail = (site.root / "mail").read_text()
    assert mail.index("+10.0% from 22.0 ms") < mail.index("+20.0% from 22.0 ms")  # the first was waiting
    assert f"https://reports.example.com/nightly/train/{night(4)}/cluster_analysis_output/report.html" in mail
