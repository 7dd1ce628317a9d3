"""An example SQL recipe beside the peer's mode that it restates."""

import math
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from checker import readers

from .process import BenchError, show_times
from .setup import Analysis, Row, Setup, verdict

_EXAMPLES = Path(__file__).resolve().parents[2] / "examples/recipes"


@dataclass(frozen=True)
class SqlRecipe:
    recipe: str
    peer_mode: str
    preset: str
    tables: tuple[str, ...]  # the peer's; the recipe's have Sql in front
    speedup: float  # the target

    method = "The recipe and the peer's mode run alternately, after an untimed run of each whose statistics agree."

    @property
    def name(self) -> str:
        return f"{self.recipe}.{self.preset}"

    def measure(self, setup: Setup) -> Row:
        profiles = setup.profiles(self.preset)

        def ours() -> Analysis:
            return setup.ours(profiles, str(_EXAMPLES / f"{self.recipe}.sql"), [])

        def peers() -> Analysis:
            return setup.peers(profiles, self.peer_mode, [])

        expected, found = self._cells(peers(), ""), self._cells(ours(), "Sql")
        if not expected or len(expected) != len(found) or not all(map(_agree, expected, found)):
            raise BenchError("the results do not agree")
        peer_s, our_s = [], []
        for _ in range(setup.repeat):
            peer_s.append(peers().wall_s())
            our_s.append(ours().wall_s())
        speedup = median(peer_s) / median(our_s)
        return {
            "Recipe": f"`{self.recipe}.sql`",
            "Preset": f"`{self.preset}`",
            "Peer, ms": show_times(peer_s),
            "Ours, ms": show_times(our_s),
            "Speed-up": f"{speedup:.1f}×",
            "Target": verdict(f"{self.speedup:g}×", speedup >= self.speedup),
        }

    def _cells(self, run: Analysis, prefix: str) -> list[Any]:
        run.wall_s()
        with closing(readers.connect(run.output / "cluster_analysis_output/cluster_analysis.db")) as db:
            rows = [db.execute(f"SELECT * FROM {prefix}{table} ORDER BY 1, 2, 3").fetchall() for table in self.tables]
        return [cell for table in rows for row in table for cell in row]


def _agree(expected: Any, found: Any) -> bool:
    if isinstance(expected, float) and found is not None:
        return math.isclose(expected, found, rel_tol=1e-9)
    return bool(expected == found)
