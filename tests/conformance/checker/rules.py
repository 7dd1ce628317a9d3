"""Where row order matters, and how the parts of the peer's output that vary from run to run are made equal.

The peer visits ranks in the order of the directory listing, which depends on the file system, and
walks Python sets. The same rewriting is applied to its results and to those of the tool under test.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from .results import Cell, Document, Results, Row, Table


class Order(NamedTuple):
    """The `keys` columns (or all, if none) must come in the same sequence, within each value of `block`."""

    keys: tuple[str, ...] = ()
    block: str | None = None


# Patterns match the end of a result's name. Every other table is compared as a multiset.
_ORDERS = {
    ":HcclAllRankStats": Order(("OpType",)),
    ":HcclPerRankStats": Order(("Rank",)),
    ":HcclTopOpStats": Order(("MeanNs",)),
    ":HcclGroupNameMap": Order(("GroupId",)),
    "HcclSum/all_stats.csv": Order(("OpType",)),
    "HcclSum/rank_stats.csv": Order(("Rank",)),
    "HcclSum/top_op_stats.csv": Order(("Mean(Us)",)),
    "HcclSum/group_name_map.csv": Order(("GroupId",)),
    ":CannApiSum": Order(("totalTimeNs",)),
    ":CannApiSumRank": Order(("durationRatio",), "rank"),
    "CannApiSum/all_stats.csv": Order(("totalTime(Us)",)),
    "CannApiSum/rank_stats.csv": Order(("durationRatio",), "rank"),
    ":ComputeOp*Stats*": Order(("SumNs",)),
    "ComputeOpSum/*.csv": Order(("Sum(Us)",)),
    ":MSTXMarkStats": Order(("CannDurationRatio(%)",)),
    ":MSTXAll*Stats": Order(("StepId", "Dispersion(%)")),
    "MstxSum/mark_stats.csv": Order(("CannDurationRatio(%)",)),
    "MstxSum/all_*_stats.csv": Order(("StepId", "Dispersion(%)")),
    ":SlowOpStats": Order(("Timestamp",)),
    "/slow_op_stats.csv": Order(("Timestamp",)),
    ":SlowLinkSum": Order(("offsetRatio",)),
    "/slow_link_sum.csv": Order(("offsetRatio",)),
    ":TopEPTokensInfo": Order(("tokensDiff",)),
    ":ClusterTimeSummary": Order(("rank", "step")),
    ":ClusterTimeCompareSummary": Order(("rank", "step")),
    "/cluster_time_summary_*.csv": Order(("Rank", "Step")),
    ":CommunicationBottleneck": Order(("duration(us)",)),
    "/communication_bottleneck.csv": Order(("Duration(us)",)),
    ":FreeAnalysis": Order(("duration(us)",), "rankId"),
    "/free_analysis.csv": Order(("Duration(us)",), "Rank ID"),
    ":ModuleStatistic": Order(block="rankID"),
    ":ModuleMFU": Order(block="rank_id"),
    ":OperatorMFU": Order(block="rank_id"),
    "/module_statistic_*.xlsx:*": Order(),
    "/operator_mfu_*.xlsx:*": Order(),
    ":CompareProfileReportRank*": Order(("(GPU) Parent Module", "(NPU-GPU,us) Module Time Diff")),
    "/compare_profile_report_*.xlsx:*": Order(("(GPU) Parent Module", "(NPU-GPU,us) Module Time Diff")),
    ":StepTaskInfo": Order(("startNs",)),
    "/api_statistic.csv": Order(("Total Time(ns)",)),
    "/kernel_details.csv": Order(("task_start_time",)),
}


def order_of(name: str) -> Order | None:
    return next((order for pattern, order in _ORDERS.items() if _matches(name, pattern)), None)


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name, "*" + pattern)


def _sort_numbers(text: str) -> str:
    """Turns 3;1;2 into 1;2;3, and likewise with any other punctuation."""
    numbers = iter(sorted(re.findall(r"\d+", text), key=int))
    return re.sub(r"\d+", lambda _: str(next(numbers)), text)


def _plain_integers(text: str) -> str:
    """With NumPy 2 the peer prints [np.int64(800)] where NumPy 1 gave [800]."""
    return re.sub(r"np\.int64\((\d+)\)", r"\1", text)


def _sort_task_counts(text: str) -> str:
    """In "1 A tasks, 1 B tasks", equal counts come in no set order."""
    count = r"\d+ [^,]+? tasks"
    counts = iter(sorted(re.findall(count, text), key=lambda item: (-int(item.split()[0]), item)))
    return re.sub(count, lambda _: str(next(counts)), text)


# In which results, in which columns, and how text is rewritten.
_TEXT_RULES: list[tuple[tuple[str, ...], tuple[str, ...], Callable[[str], str]]] = [
    ((":HcclGroupNameMap", "/group_name_map.csv"), ("Ranks",), _sort_numbers),
    ((":CannApiSum", "CannApiSum/all_stats.csv"), ("minRank", "maxRank"), _sort_numbers),
    ((":ClusterStepTraceTime", "/cluster_step_trace_time.csv"), ("index", "Index"), _sort_numbers),
    ((":AbnormalFrequencyRanks",), ("aicoreFrequency",), _plain_integers),
    ((":FreeAnalysis", "/free_analysis.csv"), ("reason", "Reason"), _sort_task_counts),
]


def normalize(results: Results, input_folder: Path) -> Results:
    for name, result in results.items():
        if isinstance(result, Document):
            result.content = _normalize_json(name, result.content)
        elif isinstance(result, Table):
            for patterns, columns, rewrite in _TEXT_RULES:
                if any(_matches(name, pattern) for pattern in patterns):
                    _rewrite_text(result, columns, rewrite)
            _rewrite_text(result, ("profilePath",), lambda text: text.replace(str(input_folder), "INPUT"))
            if name.endswith(":COMMUNICATION_OP"):
                _renumber_operators(result)
            if name.endswith(":MSTXMarkStats"):
                _mask_positions(result)
            for summary, detail, break_ties in _TIE_RULES:
                evidence = results.get(name.removesuffix(summary) + detail)
                if name.endswith(summary) and isinstance(evidence, Table):
                    break_ties(result, evidence)
    return results


def _rewrite_text(table: Table, columns: tuple[str, ...], rewrite: Callable[[str], str]) -> None:
    chosen = {index for index, column in enumerate(table.columns) if column in columns}
    if chosen:
        table.rows = [
            tuple(
                rewrite(cell) if index in chosen and isinstance(cell, str) else cell for index, cell in enumerate(row)
            )
            for row in table.rows
        ]


def _renumber_operators(table: Table) -> None:
    """mstx2commop puts opId first, and deals out 0..n-1 in set order. Any such dealing becomes the rows' own order."""
    if table.columns[:1] == ["opId"] and {row[0] for row in table.rows} == set(range(len(table.rows))):
        table.rows = [(index, *row[1:]) for index, row in enumerate(table.rows)]


def _mask_positions(table: Table) -> None:
    """A first column that only counts the rows would pin down the order of ties."""
    if all(row[0] == index for index, row in enumerate(table.rows)):
        table.rows = [("position", *row[1:]) for row in table.rows]


def _break_slow_link_ties(summary: Table, operators: Table) -> None:
    """All members of a collective share its transmitTime, so any of them is a right maxRank or minRank."""
    needed = {"opType", "relatedRanks", "dataSize", "transmitTime", "rankId"}
    if not needed <= set(operators.columns) or summary.columns[-2:] != ["maxRank", "minRank"]:
        return
    ranks: dict[Cell, dict[Any, set[Any]]] = defaultdict(lambda: defaultdict(set))
    for row in operators.rows:
        op = dict(zip(operators.columns, row, strict=False))
        ranks[f"{op['opType']}{op['relatedRanks']}_{op['dataSize']}"][op["transmitTime"]].add(op["rankId"])

    def settle(row: Row) -> Row:
        by_time = ranks.get(row[0])
        if not by_time:
            return row
        tied = (by_time[max(by_time)], by_time[min(by_time)])
        return (*row[:-2], *(min(tie) if rank in tie else rank for rank, tie in zip(row[-2:], tied, strict=True)))

    summary.rows = [settle(row) for row in summary.rows]


def _break_top_group_ties(top: Table, summary: Table) -> None:
    """Where the top 20 is cut through groups with equal spreads, any of those groups may fill the last places."""
    if top.columns != ["epRanks", "tokensDiff"] or len(summary.columns) != 3 or not top.rows:
        return
    tokens: dict[Cell, list[Any]] = defaultdict(list)
    for _, group, total in summary.rows:
        tokens[group].append(total)
    spread = top.rows[-1][1]
    tied = sorted((group for group, totals in tokens.items() if max(totals) - min(totals) == spread), key=str)
    chosen = [row[0] for row in top.rows if row[1] == spread]
    if len(set(chosen) & set(tied)) == len(chosen):
        lowest = iter(tied)
        top.rows = [(next(lowest), spread) if row[1] == spread else row for row in top.rows]


# A table whose ties are settled, the table beside it that shows what was tied, and the rule.
_TIE_RULES = [
    (":SlowLinkSum", ":SlowLinkOps", _break_slow_link_ties),
    ("/slow_link_sum.csv", "/slow_link_ops.csv", _break_slow_link_ties),
    (":TopEPTokensInfo", ":EPTokensSummary", _break_top_group_ties),
]


def _normalize_json(name: str, content: Any) -> Any:
    if not isinstance(content, dict):
        return content
    if name.endswith("/communication_group.json"):  # lists of groups, which are sets of ranks
        return {
            key: sorted((sorted(group) if isinstance(group, list) else group for group in groups), key=_json_key)
            for key, groups in content.items()
        }
    return {_sort_numbers(key) if key.startswith("(") else key: value for key, value in content.items()}


def _json_key(value: Any) -> str:
    return json.dumps(value, sort_keys=True)
