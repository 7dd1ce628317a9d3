"""One mode beside the peer: wall time and peak memory, on results that agree."""

from dataclasses import dataclass
from pathlib import Path
from statistics import median

from checker import rules, snapshot
from checker.compare import differences
from checker.results import Results, has_content

from .process import SAMPLE_INTERVAL_MS, BenchError, show_times
from .setup import Analysis, Row, Setup, verdict

_MIB = 1 << 20


@dataclass(frozen=True)
class Versus:
    mode: str
    preset: str
    speedup: float  # the targets
    memory_share: float | None = None
    flags: tuple[str, ...] = ()  # for both tools; {input} stands for the profiles' folder
    writes_input: bool = False  # each run then gets a copy of the profiles

    method = (
        "Both tools run alternately with `--export_type db`, each time into a new folder. Times are the median and "
        "the range. Before those, an untimed run of each warms the cache, gives the results that must agree, and "
        "gives the peak memory: ours is the kernel's maximum RSS; the peer is several processes, so its figure is "
        f"the peak of their summed PSS, sampled about every {SAMPLE_INTERVAL_MS} ms."
    )

    @property
    def name(self) -> str:
        return f"{self.mode}.{self.preset}"

    def measure(self, setup: Setup) -> Row:
        profiles = setup.profiles(self.preset)
        arguments = (profiles, self.mode, self.flags, self.writes_input)

        peer = setup.peers(*arguments)
        peer_bytes = peer.peak_pss_bytes()
        expected = _results(profiles, peer)
        if not has_content(expected):
            raise BenchError(f"the peer gave no result:\n{peer.log_tail()}")
        ours = setup.ours(*arguments)
        our_bytes = ours.max_rss_bytes()
        if problems := list(differences(expected, _results(profiles, ours))):
            raise BenchError("\n".join(["the results do not agree", *problems]))

        peer_s, our_s = [], []
        for _ in range(setup.repeat):
            peer_s.append(setup.peers(*arguments).wall_s())
            our_s.append(setup.ours(*arguments).wall_s())

        speedup, share = median(peer_s) / median(our_s), our_bytes / peer_bytes
        targets = [verdict(f"{self.speedup:g}×", speedup >= self.speedup)]
        if self.memory_share:
            targets.append(verdict(f"{self.memory_share:.0%}", share <= self.memory_share))
        return {
            "Mode": f"`{' '.join([self.mode, *self.flags])}`",
            "Preset": f"`{self.preset}`",
            "Peer, ms": show_times(peer_s),
            "Ours, ms": show_times(our_s),
            "Speed-up": f"{speedup:.1f}×",
            "Peer, MiB": f"{peer_bytes / _MIB:,.0f}",
            "Ours, MiB": f"{our_bytes / _MIB:,.1f}",
            "Memory": f"{share:.1%}",
            "Targets": "; ".join(targets),
        }


def _results(pristine: Path, run: Analysis) -> Results:
    return rules.normalize(snapshot.take(pristine, run.profiles, run.output), run.profiles)
