"""How much is tried: a small seeded share, or with MSPROF_CLUSTER_FAULTS=all, the full counts."""

import os
import random
from collections import Counter
from collections.abc import Callable

IS_FULL = os.environ.get("MSPROF_CLUSTER_FAULTS") == "all"
SEED = int(os.environ.get("MSPROF_CLUSTER_FAULTS_SEED", "1"))


def generator(*names: object) -> random.Random:
    return random.Random(repr((SEED, names)))


def chosen(count: int, wanted: int, *names: object) -> list[int]:
    """`wanted` seeded numbers below `count`, or all if there are no more."""
    return sorted(generator(*names).sample(range(count), min(wanted, count)))


class Tally:
    """The trials of one test. All are run, so that one report holds every problem."""

    def __init__(self, record: Callable[[str, object], None]) -> None:
        self._record = record
        self.endings: Counter[str] = Counter()
        self._problems: list[str] = []

    def add(self, trial: str, code: int | None, problems: list[str], said: str) -> None:
        self.endings[f"exit {code}"] += 1
        if problems:
            self._problems.append(f"{trial}: {'; '.join(problems)}\n    | {said.strip()[-400:]}")

    def conclude(self) -> None:
        self._record("trials", dict(self.endings))
        assert self.endings, "nothing was tried"
        count = f"{len(self._problems)} of {self.endings.total()} trials went wrong"
        assert not self._problems, "\n".join([count, *self._problems[:20]])
