"""The `report` command and its Markdown. The page's own tests are test_page_*.py."""

import base64
import html
import json
import os
import re
import signal
import subprocess
import zlib
from random import Random
from xml.etree import ElementTree

import pytest

from support.events import cells
from support.pypto import core, write_run
from support.ranks import alter, database_of, write_rank
from support.reports import HOSTILE, MS, report, write_job
from support.serving import Load, Worker
from support.tool import COMPLETE, PARTIAL, TIMEOUT_S, USAGE, binary

SLOW_TWO = [[40, 40], [40, 40], [60, 60], [40, 40]]


@pytest.fixture
def job(tmp_path):
    return write_job(tmp_path / "job", SLOW_TWO)


def documents(run):
    return sorted(path.name for path in run.folder.glob("report.*"))


def markdown(run):
    return (run.folder / "report.md").read_text("utf-8")


def chart_texts(run, name):
    return [node.text for node in ElementTree.parse(run.folder / f"report_charts/{name}.svg").iter() if node.text]


def test_it_writes_the_page_and_prints_the_answer(tool, job):
    run = report(tool, job)
    assert documents(run) == ["report.html"]
    assert "Slow device: kernels on rank 2" in run.stdout
    assert "report.html" in run.stdout
    outcome = json.loads(report(tool, job, "--json", "--format", "md,html").stdout)
    assert outcome["report"] == {"files": ["report.html", "report.md"], "notes": []}
    assert [found["ranks"] for found in outcome["findings"] if found["mode"] == "diagnose"] == [[2]]


def test_each_rank_waits_for_the_slow_one(tool, job):
    blames = cells(report(tool, job).table("DiagnoseBlames"), "Rank WaitedFor WaitNs")
    assert blames == [(0, 2, 20 * MS), (1, 2, 20 * MS), (3, 2, 20 * MS)]


def test_markdown_holds_the_whole_chain_with_its_charts(tool, job):
    run = report(tool, job, "--format", "md")
    text = markdown(run)
    assert documents(run) == ["report.md"]
    for part in (
        "| Mean step | 100 ms |",
        "| Compute | 45.0 ms | 45.0% |",
        "| Exposed communication | 55.0 ms | 55.0% |",
        "| MatMul | Compute | 8 | 360 ms | 45.0% | 60.0 ms |",
        "| 1.50x | &gt; 1.05x |",
        "**Root cause:**",
        "Drain rank 2",
        "**Expected gain:** 20.0 ms a step (20.0%)",
    ):
        assert part in text
    charts = set(re.findall(r"\]\(report_charts/(\w+)\.svg\)", text))
    assert charts == {path.stem for path in (run.folder / "report_charts").iterdir()}
    assert charts == {"steps", "ranks", "waits", "classes", "scores"}
    assert [cell for cell in chart_texts(run, "steps") if "ms" in cell] == [
        *["+0.0 ms"] * 4,
        *["+20.0 ms"] * 2,
        *["+0.0 ms"] * 2,
    ]
    assert {"Rank 0 for rank 2", "20.0 ms"} <= set(chart_texts(run, "waits"))


@pytest.mark.parametrize(("stored", "wanted"), [("en", "zh"), ("zh", "en")])
def test_finished_results_give_the_same_report_in_either_language(tool, job, stored, wanted):
    def body(run):
        return markdown(run).split("\n", 3)[3]  # after the line with the time

    direct = report(tool, job, "--format", "md", "--lang", wanted)
    results = report(tool, job, "--lang", stored)
    before = results.database.read_bytes()
    again = report(tool, results.database, "--format", "md", "--lang", wanted)
    assert body(again) == body(direct)
    assert ("根因" in body(again)) == (wanted == "zh")
    tool.run("report", "-d", results.folder, "--format", "md", "--lang", wanted)
    assert body(results) == body(direct)
    assert results.database.read_bytes() == before


def test_a_second_report_replaces_the_first_ones_charts(tool, job, tmp_path):
    run = report(tool, job, "--format", "md,html")
    (run.folder / "report_charts/mine.txt").write_text("kept")
    healthy = write_job(tmp_path / "healthy", [[40, 40]] * 4)
    tool.run("report", "-d", healthy, "-o", run.root, "--format", "md,html")
    names = {path.name for path in (run.folder / "report_charts").iterdir()}
    assert names == {"steps.svg", "ranks.svg", "classes.svg", "scores.svg", "mine.txt"}
    assert "+20.0 ms" not in chart_texts(run, "steps")


def test_workers_give_the_same_report(tool, simulated):
    ways = (["--jobs", 1, "--memory", "1M"], ["--local_workers", 2])
    first, second = (report(tool, simulated("small"), "--format", "md", *flags) for flags in ways)
    assert markdown(first).split("\n", 3)[3] == markdown(second).split("\n", 3)[3]
    assert "0 → 1 (HCCS, 0.73x)" in chart_texts(second, "links")  # the planted slow link


@pytest.mark.parametrize("name", [HOSTILE, "|", "a | b **c** [d](http://e) `f` &lt; ]]> \uffff"])
def test_a_name_stays_text_in_markdown(tool, tmp_path, name):
    job = write_job(tmp_path, SLOW_TWO, operator=name)
    alter(database_of(job, 2), "UPDATE HOST_INFO SET hostName = '<b>&'")
    run = report(tool, job, "--format", "md,html")
    command = ["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", run.folder / "report.md"]
    rendered = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=TIMEOUT_S).stdout
    tags = {"h1", "h2", "h3", "p", "ul", "li", "table", "thead", "tbody", "tr", "th", "td", "strong", "img"}
    assert set(re.findall(r"</?(\w+)", rendered)) == tags
    assert all(source.startswith('"report_charts/') for source in re.findall(r"<img src=(\S+)", rendered))
    row = re.search(r"<tr>\n<td>([^\n]*)</td>\n<td>Compute</td>\n<td>8</td>", rendered)
    assert html.unescape(row[1]).replace("\ufffd", "\uffff") == name
    assert "onerror=alert" not in (run.folder / "report.html").read_text("utf-8")


def test_any_name_leaves_a_chart_well_formed(tool, tmp_path):
    random = Random(1)
    pieces = ["<", ">", "&", "]]>", '"', "\x01", "\uffff", "\ufffe", "核", "😀", "<!--", "x" * 30]
    names = ["".join(random.choices(pieces, k=random.randrange(1, 9))) for _ in range(40)]
    for number, name in enumerate(["<b>&", *names]):
        write_run(tmp_path / f"{name}{number}", core("AIC_1", 10 + number))
    texts = chart_texts(report(tool, tmp_path, "--format", "md"), "runs")
    assert "<b>&0" in texts
    assert sum(text.endswith(" us") for text in texts) == 41


def test_a_damaged_rank_is_named(tool, job):
    os.truncate(database_of(job, 3), 5000)
    run = report(tool, job, "--format", "md", expect=PARTIAL)
    assert re.search(r"### Ranks left out\n\n.*\n.*\n\| 3 \| .*diagnose", markdown(run))
    report(tool, job, "--allow_partial", expect=COMPLETE)


def test_further_modes_add_their_tables(tool, job):
    run = report(tool, job, "-m", "hccl_sum", "--top_num", 1)
    assert len(run.table("HcclTopOpStats")) == 1
    assert "DiagnoseFindings" in run.table_names()
    assert "mstx_sum" in report(tool, job, "-m", "mstx_sum", expect=PARTIAL).stderr


def test_everything_still_skips_what_the_data_does_not_support(tool, tmp_path):
    write_rank(tmp_path, 0, CANN_API=[{"name": "launch", "startNs": 1000, "endNs": 2000}])
    modes = json.loads(report(tool, tmp_path, "-m", "everything", "--json").stdout)["modes"]
    statuses = {mode["name"]: mode["status"] for mode in modes}
    assert (statuses["operator_shares"], statuses["bottleneck"]) == ("complete", "skipped")


def test_a_servers_instances_are_one_report(tool, tmp_path):
    Worker().run(Load(matmul=4000), Load(), "pppp").write(tmp_path / "prefill")
    Worker().run(Load(), Load(launch_gap=200), "dddd").write(tmp_path / "decode")
    run = report(tool, tmp_path, "--format", "md")
    assert {(0, "prefill"), (1, "decode")} <= set(cells(run.table("BottleneckScores"), "Rank Scope"))
    assert {"prefill", "decode"} <= set(chart_texts(run, "scores"))
    assert "DiagnoseRanks" not in run.table_names()


def test_results_of_another_capture_are_called_so(tool, job, tmp_path):
    earlier = tool.analyze(write_job(tmp_path / "earlier", SLOW_TWO), "hccl_sum")
    tool.run("report", "-d", job, "-o", earlier.root, "--format", "md")
    assert re.findall(r"- (\w+): its results are of another capture: .*earlier", markdown(earlier)) == ["hccl_sum"]


def test_a_database_with_no_record_or_diagnosis_says_so(tool, tmp_path):
    alter(tmp_path / "cluster_analysis.db", "CREATE TABLE ClusterStepTraceTime (step TEXT)")
    run = report(tool, tmp_path / "cluster_analysis.db", "--format", "md,html")
    assert "These results hold no diagnosis" in markdown(run)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--format", "html,docx"], 'there is no format "docx"'),
        (["--format", "md,"], 'there is no format ""'),
        (["--timeline_ranks", "7-1"], "--timeline_ranks 7-1"),
        (["--lang", "fr"], "--lang"),
    ],
)
def test_wrong_flags_are_refused_before_any_work(tool, job, flags, message):
    run = report(tool, job, *flags, expect=USAGE)
    assert message in run.stderr
    assert not run.root.exists()


@pytest.mark.parametrize(
    ("script", "message"),
    [(None, "no Chromium or Chrome was found"), ("echo no display >&2", "it wrote no whole PDF, and said: no display")],
)
def test_without_a_working_browser_it_says_how_to_print(tool, job, tmp_path, script, message):
    (tmp_path / "scratch").mkdir()
    if script:
        (tmp_path / "chromium").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "chromium").chmod(0o755)
    flags = ("--format", "pdf", "--scratch", tmp_path / "scratch")
    run = report(tool, job, *flags, env={"PATH": str(tmp_path)}, expect=PARTIAL)
    assert message in run.stderr
    assert "Open report.html in any browser, and choose Print" in run.stderr
    assert documents(run) == ["report.html"]
    assert not list((tmp_path / "scratch").iterdir())


def test_a_browsers_end_is_seen_when_the_starter_ignores_children(tool, job):
    def ignore_children():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    browser = {"MSPROF_CLUSTER_BROWSER": "true"}
    run = report(tool, job, "--format", "pdf", env=browser, preexec_fn=ignore_children, expect=PARTIAL)
    assert "it wrote no whole PDF" in run.stderr


def test_a_rank_without_kernels_is_not_the_healthy_one(tool, job):
    alter(database_of(job, 0), "DELETE FROM TASK; DELETE FROM COMPUTE_TASK_INFO")
    page = (report(tool, job, expect=None).folder / "report.html").read_text("utf-8")
    assert re.findall(r'id="block-timeline-(\d+)\.0"', page) == ["1", "2"]


def test_ranks_without_a_profile_take_no_share_of_the_timelines_marks(tool, job):
    run = report(tool, job, "--timeline_ranks", "3-100", "--timeline_events", 4)
    block = re.search(r'id="block-timeline-3\.0"[^>]*>([^<]*)', (run.folder / "report.html").read_text("utf-8"))
    header = json.loads(zlib.decompress(base64.b64decode(block[1])).partition(b"\n")[0])
    assert (header["events"], header["marks"], header["cell_ns"]) == (4, 4, 0)


def test_a_build_without_node_writes_markdown_and_says_why(tool, job, monkeypatch):
    monkeypatch.setenv("MSPROF_CLUSTER", f"{binary()}-without-page")
    run = report(tool, job, expect=PARTIAL)
    assert "Node.js was missing" in run.stderr
    assert documents(run) == ["report.md"]
    assert "Drain rank 2" in markdown(run)
    assert "Node.js" not in report(tool, job, "--format", "md").stderr
