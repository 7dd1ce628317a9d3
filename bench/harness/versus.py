"""One mode beside the peer: wall time and peak memory, on results that agree."""

from dataclasses import dataclass
from pathlib import Path
from statistics import median

from checker import rules, snapshot
from checker.compare import differences
from checker.results import Results, has_content

from .calls import bare_of
from .process import MIB, SAMPLE_INTERVAL_MS, BenchError, show_times
from .setup import Analysis, PeerTime, Row, Setup, verdict

_PATIENCE_S = 75


@dataclass(frozen=True)
class Versus:
    mode: str
    preset: str
    speedup: float  # the targets
    memory_share: float | None = None
    over_floor: float | None = None
    flags: tuple[str, ...] = ()  # for both tools; {input} stands for the profiles' folder
    writes_input: bool = False  # each run then gets a copy of the profiles
    alternates: bool = False  # the peer runs as often as we do, and its memory is measured; otherwise it runs once

    @property
    def method(self) -> str:
        start = (
            "Both tools run with `--export_type db`, each time into a new folder, and their results must agree. The "
            "floor is `bench_bare`, which starts, repeats our reads on as many threads, and writes and syncs as many "
            "bytes. "
        )
        if not self.alternates:
            return start + (
                "The peer runs once, between our runs; our time is the median and the range. The peer is stopped "
                f"after {_PATIENCE_S} s; then its results cannot be compared, and the figures are lower bounds (≥)."
            )
        return start + (
            "They run alternately; times are the median and the range. Before those, an untimed run of each gives the "
            "peak memory: ours is the kernel's maximum RSS; the peer is several processes, so its figure is the peak "
            f"of their summed PSS, sampled about every {SAMPLE_INTERVAL_MS} ms."
        )

    @property
    def name(self) -> str:
        return f"{self.mode}.{self.preset}"

    def measure(self, setup: Setup) -> Row:
        profiles = setup.profiles(self.preset)
        arguments = (profiles, self.mode, self.flags, self.writes_input)
        setup.ours(*arguments).wall_s()  # warms the cache: on cold storage, more threads start and take more memory
        ours = setup.ours(*arguments)
        our_bytes = ours.max_rss_bytes()
        actual = _results(profiles, ours)

        peer = setup.peers(*arguments)
        peer_bytes = peer.peak_pss_bytes() if self.alternates else 0
        once_s = None if self.alternates else peer.wall_s_within(_PATIENCE_S)
        peer_s = [] if self.alternates else [once_s or _PATIENCE_S]
        bound = "" if self.alternates or once_s else "≥ "
        if not bound:
            _require_agreement(_results(profiles, peer), actual, peer)
        bare = bare_of(
            setup, profiles, lambda more: setup.ours(profiles, self.mode, [*self.flags, *more], self.writes_input)
        )
        our_s, floor_s = [], []
        for _ in range(setup.repeat):
            if self.alternates:
                peer_s.append(setup.peers(*arguments).wall_s())
            our_s.append(setup.ours(*arguments).wall_s())
            floor_s.append(bare.wall_s())
        setup.peer_times[self.name] = PeerTime(median(peer_s), is_whole=not self.flags and not bound)

        speedup, over_floor = median(peer_s) / median(our_s), median(our_s) / median(floor_s)
        row = {
            "Mode": f"`{' '.join([self.mode, *self.flags])}`",
            "Preset": f"`{self.preset}`",
            "Peer, ms": bound + (show_times(peer_s) if len(peer_s) > 1 else f"{1000 * peer_s[0]:,.0f}"),
            "Ours, ms": show_times(our_s),
            "Speed-up": f"{bound}{speedup:.1f}×",
            "Floor, ms": f"{1000 * median(floor_s):,.1f}",
            "Over the floor": f"{over_floor:.1f}×",
            "Ours, MiB": f"{our_bytes / MIB:,.1f}",
        }
        targets = [verdict(f"{self.speedup:g}×", speedup >= self.speedup)]
        if self.over_floor:
            targets.append(verdict(f"{self.over_floor:g}× the floor", over_floor <= self.over_floor))
        if self.alternates:
            row |= {"Peer, MiB": f"{peer_bytes / MIB:,.0f}", "Memory": f"{our_bytes / peer_bytes:.1%}"}
        if self.alternates and self.memory_share:
            targets.append(verdict(f"{self.memory_share:.0%}", our_bytes <= self.memory_share * peer_bytes))
        return row | {"Targets": "; ".join(targets)}


def _results(pristine: Path, run: Analysis) -> Results:
    return rules.normalize(snapshot.take(pristine, run.profiles, run.output), run.profiles)


def _require_agreement(expected: Results, actual: Results, peer: Analysis) -> None:
    if not has_content(expected):
        raise BenchError(f"the peer gave no result:\n{peer.log_tail()}")
    if problems := list(differences(expected, actual)):
        raise BenchError("\n".join(["the results do not agree", *problems]))
