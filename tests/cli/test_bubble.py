"""bubble on one run: its figures, ratings, bottlenecks and report. No expected value comes from the tool."""

import json
import re

import pytest
from pytest import approx

from support.pypto import LOG, core, task, write_run
from support.tool import FAILED, USAGE

REPORT = "Bubble/performance_analysis_report.md"
SPREAD = [f"{which}{figure}" for figure in ("Utilization", "BubbleRate") for which in ("Mean", "Least", "Greatest")]


@pytest.fixture
def bubble(tool, tmp_path):
    return lambda *parts, flags=(), **options: tool.analyze(write_run(tmp_path, *parts), "bubble", *flags, **options)


def cells(row, *columns):
    return [row[column] for column in columns]


def causes(run):
    return [(finding["cause"], finding["severity"]) for finding in json.loads(run.stdout)["findings"]]


def report(run):
    return (run.folder / REPORT).read_text("utf-8")


def test_the_real_log(tool, real):
    """The figures were worked out from the log with awk."""
    run = tool.analyze(real("bubble-matmul"), "bubble", "--json")
    assert {row["Cores"]: cells(row, "Count", *SPREAD, "Balance") for row in run.table("BubbleStatistics")} == {
        "all": approx([57, 0.48471252, 0.06514543, 0.78754625, 0.16324197, 0, 0.48076730, None], abs=1e-8),
        "AIC": approx([24, 0.62040397, 0.60103211, 0.63820788, 0.01746065, 0.012731, 0.02707577, 0.8343616], abs=1e-8),
        "AIV": approx([33, 0.38602784, 0.06514543, 0.78754625, 0.26926475, 0, 0.48076730, 0.79807699], abs=1e-8),
    }
    [row] = run.table("BubbleRuns")
    assert cells(row, "KernelUs", "AicPredecessorWaitUs") == [109.5400390625, 42.3599853515625]
    assert cells(row, "UtilizationStars", "BubbleRateStars", "BalanceStars", "Stars") == [1, 2, 4, 2]
    assert cells(row, "Bottlenecks", "TuneNext") == [2, "front_end,swimlane"]
    assert causes(run) == [("low_utilization", "high"), ("scheduling_bubbles", "medium")]
    assert run.query("SELECT count(*) AS cores, sum(Tasks) AS tasks FROM BubbleCores") == [{"cores": 58, "tasks": 109}]
    assert [row["Task"] for row in run.table("BubbleTasks")[:10]] == [34, 45, 46, 47, 43, 42, 44, 37, 36, 40]
    assert not run.stderr


# AicoreTime 80 and 40 on the cube cores, and 10 on the vector core.
PLAIN = core("AIC_1", 100, 20, 20, 0) + core("AIC_2", 80, 40, 10, 30) + core("AIV_25", 40, 30, 0, 30)
ODDITIES = {
    "none": PLAIN,
    "units": re.sub(r"(Time: \d+)", r"\1.0us", PLAIN),
    "spaced units": re.sub(r"(Time: \d+)", r"\1 us", PLAIN),
    "exponents": PLAIN.replace(": 100", ": 1e+02").replace("Schedule Time: 0", "Schedule Time: 1e-15"),
    "negative noise": PLAIN.replace("Predecessor Time: 0", "Predecessor Time: -3.5e-15"),
    "fake core": core("Fake Core_0", 0.0, tasks=0).replace("num:0", "num:0, Fake Task: 5") + PLAIN,
    "fake tasks on a real core": PLAIN.replace("num:1", "num:1, Fake Task: 2"),
    "a busy core of another kind": PLAIN + core("AICPU_0", 900, 800, 700),
    "a vector core with no task": PLAIN + core("AIV_26", 0.0, tasks=0),
    "saved on Windows": "\ufeff" + PLAIN.replace("\n", "\r\n").rstrip(),
}


@pytest.mark.parametrize("oddity", ODDITIES)
def test_an_oddity_leaves_the_figures_as_they_are(bubble, oddity):
    run = bubble(ODDITIES[oddity])
    [row] = run.table("BubbleRuns")
    expected = [100, (0.8 + 0.5 + 0.25) / 3, (0.2 + 0.2 + 0) / 3, 1 - 20 / 60]
    assert cells(row, "KernelUs", "Utilization", "BubbleRate", "AicBalance") == approx(expected, abs=1e-11)
    assert not run.stderr


def test_every_oddity_in_one_log(bubble):
    run = bubble(
        "Top 10 tasks in waiting schedule\n",
        task(7, "0-0-7-2-0()", "4.5us"),
        task(9, "a, wait: 3", 2),
        "\n\n" + core("Fake Core_0", 0.0, tasks=0).replace("num:0", "num:0, Fake Task: 5"),
        "    Top 3 tasks in waiting schedule time\n",
        core("AIC_1", "120.5us", "20.5us", "4.5us", "16.0us", tasks=12),
        "    Top 3 tasks in waiting schedule time\n",
        task(7, "0-0-7-2-0()", "4.5us"),
        core("AIC_2", 0.0, tasks=0),
        core("AIV_25", "4e-05", "1e-05", "1e-05", "-3.5e-15", tasks=3),
        "    Top 3 tasks in waiting schedule time\n",
        task(2**32 + 1, "tiny", "1e-05"),
    )
    columns = ("Core", "Kind", "Tasks", "PredecessorWaitUs", "AicoreUs", "Utilization", "BubbleRate")
    assert [cells(row, *columns) for row in run.table("BubbleCores")] == [
        ["Fake Core_0", "other", 0, 0, None, None, None],
        approx(["AIC_1", "AIC", 12, 16, 100, 100 / 120.5, 4.5 / 104.5]),
        ["AIC_2", "AIC", 0, 0, 0, None, None],
        approx(["AIV_25", "AIV", 3, -3.5e-15, 3e-5, 0.75, 0.25], rel=1e-9, abs=0),
    ]
    assert [cells(row, "Task", "Label", "Core", "ScheduleWaitUs") for row in run.table("BubbleTasks")] == [
        [7, "0-0-7-2-0()", "AIC_1", 4.5],
        [9, "a, wait: 3", None, 2],
        [2**32 + 1, "tiny", "AIV_25", 1e-5],
    ]
    # The idle cube core is in neither mean, but 100 and 0 have a deviation as large as their mean.
    expected = [120.5, (100 / 120.5 + 0.75) / 2, (4.5 / 104.5 + 0.25) / 2, 0, 1]
    assert cells(
        run.table("BubbleRuns")[0], "KernelUs", "Utilization", "BubbleRate", "AicBalance", "AivBalance"
    ) == approx(expected)
    assert "-0.00" not in report(run)
    assert not run.stderr


@pytest.mark.parametrize("cubes", ["", core("AIC_1", 0, tasks=0) + core("AIC_2", 0, tasks=0)], ids=["none", "idle"])
def test_a_vector_only_kernel_is_rated_by_its_vector_cores(bubble, cubes):
    run = bubble(cubes, core("AIV_25", 10), core("AIV_26", 30), flags=["--json"])
    assert cells(run.table("BubbleRuns")[0], "AicBalance", "AivBalance", "RatedBalance", "BalanceStars") == [
        1,
        0.5,
        0.5,
        1,
    ]
    [finding] = json.loads(run.stdout)["findings"]
    assert cells(finding, "cause", "severity") == ["core_imbalance", "high"]
    assert finding["actions"][0]["most_gain_ns"] == 10_000


def alike(work, wait, schedule):
    """Three, because the mean of three equal doubles need not equal them."""
    return [core(f"AIC_{number}", work, wait, schedule) for number in (1, 2, 3)]


def apart(percent):
    return [core("AIC_1", 100 - percent), core("AIC_2", 100 + percent)]


LOW, BUBBLES, UNEVEN = "low_utilization", "scheduling_bubbles", "core_imbalance"
# The cores; stars for utilization, bubble rate, balance and overall; bottlenecks; where to tune next.
LIMITS = [
    (alike(100, 9.9, 0), [5, 5, 5, 5], [], "in_core"),
    (alike(100, 10, 0), [4, 5, 5, 5], [], "in_core"),
    (alike(100, 20, 0), [3, 5, 5, 4], [], "in_core"),
    (alike(100, 30, 0), [3, 5, 5, 4], [], "in_core"),
    (alike(100, 30.1, 0), [3, 5, 5, 4], [(LOW, "medium")], "in_core"),
    (alike(100, 40, 0), [2, 5, 5, 4], [(LOW, "medium")], "in_core"),
    (alike(100, 50, 0), [1, 5, 5, 4], [(LOW, "medium")], "in_core"),
    (alike(100, 50.1, 0), [1, 5, 5, 4], [(LOW, "high")], "front_end"),
    (alike(100, 1.9, 1.9), [5, 5, 5, 5], [], "in_core"),
    (alike(100, 2, 2), [5, 4, 5, 5], [], "in_core"),
    (alike(100, 5, 5), [5, 3, 5, 4], [], "in_core"),
    (alike(100, 10, 10), [4, 2, 5, 4], [], "in_core"),
    (alike(100, 10.1, 10.1), [4, 2, 5, 4], [(BUBBLES, "medium")], "swimlane"),
    (alike(100, 20, 20), [3, 1, 5, 3], [(BUBBLES, "medium")], "swimlane"),
    (alike(100, 20.1, 20.1), [3, 1, 5, 3], [(BUBBLES, "high")], "front_end,swimlane"),
    (apart(10), [5, 5, 4, 5], [], "in_core"),
    (apart(20), [5, 5, 3, 4], [], "in_core"),
    (apart(21), [5, 5, 3, 4], [(UNEVEN, "medium")], "swimlane"),
    (apart(40), [5, 5, 2, 4], [(UNEVEN, "medium")], "swimlane"),
    (apart(41), [5, 5, 2, 4], [(UNEVEN, "high")], "swimlane"),
    (alike(10_000, 500, 0), [5, 5, 5, 5], [], "in_core"),
    (alike(10_000, 500.1, 0), [5, 5, 5, 5], [("predecessor_wait", "medium")], "in_core"),
    ([core("AIC_1", 10), core("AIV_2", 10_000, 600)], [5, 5, 5, 5], [], "in_core"),
    (
        [core("AIC_1", 10, 9, 9), core("AIC_2", 100, 40, 40)],
        [1, 1, 1, 1],
        [(LOW, "high"), (BUBBLES, "high"), (UNEVEN, "high")],
        "front_end,swimlane",
    ),
]


@pytest.mark.parametrize(("cores", "stars", "bottlenecks", "stages"), LIMITS)
def test_ratings_and_rules_at_their_limits(bubble, cores, stars, bottlenecks, stages):
    run = bubble(*cores, flags=["--json"])
    [row] = run.table("BubbleRuns")
    assert cells(row, "UtilizationStars", "BubbleRateStars", "BalanceStars", "Stars") == stars
    assert causes(run) == bottlenecks
    assert cells(row, "Bottlenecks", "TuneNext") == [len(bottlenecks), stages]


def test_an_actions_gain_is_the_time_at_stake(bubble):
    run = bubble(core("AIC_1", 1000, 900, 100), core("AIC_2", 700, 400, 150))
    assert {row["Name"]: row["MostGainNs"] for row in run.table("BubbleActions")} == {
        "l2_affine_scheduling": (1000 - 300) * 1000,
        "larger_cube_tiles": None,
        "larger_tasks": 150 * 1000,
        "loop_unroll": 150 * 1000,
        "l1_reuse": None,
        "even_tiles": (300 - 200) * 1000,
        "merge_subgraphs": 800 * 1000,
    }


def test_a_file_overrides_the_thresholds(bubble, tmp_path):
    path = tmp_path / "thresholds.json"
    path.write_text('{"format": 1, "thresholds": {"bubble.rate": 0.01}}')
    assert causes(bubble(*alike(100, 2, 2), flags=["--json", "--thresholds", path])) == [(BUBBLES, "medium")]
    path.write_text("{")
    assert "--thresholds" in bubble(PLAIN, flags=["--thresholds", path], expect=USAGE).stderr


def test_the_terminal_gets_one_line_and_the_report_nine_sections(bubble, tmp_path):
    (tmp_path / "merged_swimlane.json").write_text("{}")
    run = bubble(PLAIN, task(5, "matmul", 7.25))
    line = "Utilization 51.67%, bubble rate 13.33%, balance 66.67%, kernel time 100.00 us, 3 bottlenecks"
    assert run.stdout.splitlines()[:3] == ["bubble  1 run", line, ""]
    assert "performance_analysis_report.md and 2 more" in run.stdout
    sections = re.split(r"^## \d\. .*$", report(run), flags=re.MULTILINE)[1:]
    expected = [
        ["| AIC_2 | 1 | 80.00 | 40.00 | 10.00 | 30.00 | 40.00 | 50.00% | 20.00% |\n\n### AIV"],
        ["| AIC | 2 | 0 | 65.00% | 50.00% | 80.00% | 20.00% | 20.00% | 20.00% | 66.67% |"],
        ["| 51.67% | &gt; 90% | ★★☆☆☆ |", "**Overall:** ★★☆☆☆"],
        ["**Severity:** medium", "| Total wait of AIC_2 | 40.0 us |", "| 5 | matmul | AIV_25 | 7.25 |"],
        ['"device_sched_mode": 1', "set_cube_tile_shapes", "loop_unroll", "cube_l1_reuse_setting", "### Low priority"],
        ["- merged_swimlane.json\n", "- machine_runtime_operator_trace.json (not there)"],
        ["\n\n- Swimlane: stitching, graph merging, scheduling\n\n"],
        [f"| 0 | {tmp_path.name} | 100.00 |"],
        [line],
    ]
    for section, parts in zip(sections, expected, strict=True):
        assert [part for part in parts if part not in section] == []


def test_with_no_bottleneck_the_report_shows_how_near_each_came(bubble):
    page = report(bubble(*alike(100, 9, 1)))
    assert "Nothing crosses a threshold." in page
    assert "| Mean utilization | 91.0% | &lt; 70.0% |" in page


@pytest.mark.parametrize("how", [{"flags": ["--lang", "zh"]}, {"env": {"LC_ALL": "zh_CN.UTF-8"}}])
def test_in_chinese(bubble, how):
    run = bubble(PLAIN, **how)
    assert "核利用率 51.67%" in run.stdout
    assert "## 8. 调优记录" in report(run)
    assert run.table("BubbleFindings")[1]["Summary"] == "平均气泡率为 13.3%。"


def test_what_users_wrote_stays_text(tool, tmp_path):
    folder = write_run(tmp_path / "[a](b)|\x1b[31m", PLAIN, task(1, "<img src=x>|`", 1))
    (folder / "note.txt").write_text("=1+1 | <script>")
    write_run(tmp_path / "output_20200101_000000", PLAIN)
    run = tool.analyze(tmp_path, "bubble")
    assert "| &lt;img src=x&gt;\\|\\` |" in report(run)
    assert not re.search(r"<|\x1b|\[a\]", report(run))
    assert "\x1b" not in run.stdout
    assert run.csv("Bubble/runs.csv")[1]["Change"] == "'=1+1 | <script>"


@pytest.mark.parametrize(
    ("log", "said"),
    [
        ("", "it lists no core"),
        (PLAIN[: PLAIN.rindex("    Wait Sched")], 'line 11: AIV_25 has no "Wait Schedule Time"'),
        (PLAIN.replace(": 80", ": 80ms"), 'line 7: "80ms" is not a time'),
        (PLAIN.replace(": 80", ": nan"), 'line 7: "nan" is not a time'),
        (PLAIN.replace(": 80", ": 1e999"), 'line 7: "1e999" is not a time'),
        (PLAIN.replace(": 80", ": 8"), "line 6: AIC_2 cannot have waited 40 us of a work time of 8 us"),
        (PLAIN.replace("[AIC_2]", "AIC_2"), 'line 7: this "Core Total Work Time" belongs to no core'),
        (PLAIN + PLAIN, "AIC_1 is listed more than once"),
        (PLAIN + "\0\0", f"byte {len(PLAIN)} is a NUL"),
        (core("AIC_1", 0, tasks=0) + core("Fake Core_0", 5), "no AIC or AIV core that ran a task"),
    ],
    ids=range(10),
)
def test_a_log_that_cannot_be_right_is_refused(bubble, log, said):
    run = bubble(log, expect=FAILED)
    assert LOG in run.stderr
    assert said in run.stderr
    assert "no run could be used; run 0: " in run.stderr


@pytest.mark.parametrize(
    ("log", "said"),
    [
        (PLAIN + "    Wait Sync Time: 3\n", "passed over 1 line of no known form, from line 16"),
        (PLAIN[:-2], "waits of AIV_25 do not add up"),
        (core("AIC_1", 10, 1, -2), "AIC_1 has a negative wait"),
    ],
    ids=range(3),
)
def test_a_doubtful_log_is_used_with_a_warning(bubble, log, said):
    warnings = bubble(log).stderr
    assert said in warnings
    assert "run 0: " in warnings
