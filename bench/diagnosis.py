#!/usr/bin/env python3
"""How often `diagnose` is right on seeded simulated jobs, beside the peer's `slow_rank`. See docs/diagnosis.md."""

import argparse
import json
import os
import shlex
import sqlite3
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests/conformance"))

from checker.diagnosis import Case, Record, blames, is_close, make_case, ranks_of  # noqa: E402

ALL = "All"


def our_findings(binary: Path, case: Case) -> list[Record]:
    with tempfile.TemporaryDirectory() as output:
        command = [str(binary), "-d", str(case.profiles), "-m", "diagnose", "-o", output, "--json", "--no_cache"]
        return list(json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["findings"])


def peer_votes(peer: Sequence[str], case: Case) -> dict[int, int]:
    """Each rank's slowAffectCount. It is kept beside the job, since the peer takes seconds for each."""
    kept = case.profiles.with_name("slow_rank.json")
    if not kept.exists():
        with tempfile.TemporaryDirectory() as output:
            flags = ["-d", str(case.profiles), "-m", "slow_rank", "-o", output, "--export_type", "db", "--force"]
            log = subprocess.run([*peer, *flags], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=True).stdout
            database, rows = Path(output, "cluster_analysis_output/cluster_analysis.db"), []
            if b"No slow rank found" not in log:  # it exits with 0 after errors too, and then this read fails
                with closing(sqlite3.connect(f"file:{database}?mode=ro", uri=True)) as db:
                    rows = db.execute("SELECT rankId, slowAffectCount FROM SlowRank").fetchall()
        kept.write_text(json.dumps(rows))
    return dict(json.loads(kept.read_text()))


def judge_faulty(case: Case, findings: Sequence[Record], votes: dict[int, int] | None) -> dict[str, float]:
    fault = case.fault_named_by(findings[0]) if findings else None
    named = [case.fault_named_by(finding) for finding in findings]
    scores: dict[str, float] = {
        "First finding right": fault is not None,
        "Every fault found": all(each in named for each in case.faults),
        "Nothing else blamed": not blames([each for each, match in zip(findings, named, strict=True) if not match]),
        "Saving within 15%": fault is not None and is_close(findings[0], fault),
    }
    if votes is not None:
        most_voted = {rank for rank, count in votes.items() if count == max(votes.values())}
        scores["Peer: a most-voted rank is faulty"] = any(most_voted & ranks_of(each) for each in case.faults)
    return scores


def print_table(rows: dict[str, list[dict[str, float]]]) -> None:
    columns = list(rows[ALL][0])
    print("\n| Planted | Jobs |", " | ".join(columns), "|\n|" + "---|" * (len(columns) + 2))
    for name, scores in sorted(rows.items(), key=lambda row: row[0] == ALL):
        counts = (sum(score[column] for score in scores) for column in columns)
        print(f"| {name} | {len(scores)} |", " | ".join(f"{n} ({n / len(scores):.1%})" for n in counts), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=ROOT / "build/diagnosis", help="where the simulated jobs are kept")
    parser.add_argument("--seed", type=int, default=1, help="the first job's; the healthy jobs follow the faulty ones")
    parser.add_argument("--faulty", type=int, default=200, metavar="N")
    parser.add_argument("--healthy", type=int, default=100, metavar="N")
    parser.add_argument(
        "--binary", type=Path, default=os.environ.get("MSPROF_CLUSTER") or ROOT / "build/release/msprof-cluster"
    )
    args = parser.parse_args()
    peer = shlex.split(os.environ.get("MSPROF_PEER", ""))

    faulty: dict[str, list[dict[str, float]]] = defaultdict(list)
    healthy: dict[str, list[dict[str, float]]] = defaultdict(list)
    errors, sizes = [], []
    for seed in range(args.seed, args.seed + args.faulty + args.healthy):
        case = make_case(args.data, seed, seed < args.seed + args.faulty)
        findings, votes = our_findings(args.binary, case), peer_votes(peer, case) if peer else None
        sizes.append(case.ranks)
        if not case.faults:
            scores: dict[str, float] = {"A device, host or link blamed": blames(findings)}
            healthy[ALL].append(scores | ({} if votes is None else {"Peer: names a slow rank": bool(votes)}))
            is_right = not blames(findings)
        else:
            scores = judge_faulty(case, findings, votes)
            for name in (f"`{case.faults[0]['kind']}`" if len(case.faults) == 1 else "Two faults", ALL):
                faulty[name].append(scores)
            if findings and (fault := case.fault_named_by(findings[0])) and fault["saving_ns"]:
                errors.append(abs(findings[0]["saving_ns"] / fault["saving_ns"] - 1))
            is_right = all(score for name, score in scores.items() if not name.startswith("Peer"))
        if not is_right:
            said = [(each["cause"], each["ranks"], each["saving_ns"]) for each in findings]
            print(f"seed {seed}: planted {case.faults}; found {said}", file=sys.stderr)

    print("Simulated jobs, by ranks:", ", ".join(f"{sizes.count(size)} of {size}" for size in sorted(set(sizes))))
    for rows in filter(None, (faulty, healthy)):
        print_table(rows)
    if errors:
        print(f"\nThe median error of the first finding's saving is {median(errors):.1%}.")


if __name__ == "__main__":
    main()
