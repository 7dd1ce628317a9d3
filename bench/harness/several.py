"""One run of ours beside the several runs that the peer needs for the same results."""

import json
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from checker import rules, snapshot
from checker.cache import writable_copy
from checker.cases import load_cases
from checker.compare import differences
from checker.results import Results

from .process import BenchError, Command, show_times
from .setup import Analysis, PeerTime, Row, Setup, verdict

_PATIENCE_S = 60
_METHOD = (
    "The peer runs once for each mode, and its times are added; we run once for all of them, with `--export_type db`. "
    f"Its times from the same benchmark run are reused. A run of it that is stopped after {_PATIENCE_S} s, or that "
    "read only some ranks or steps, makes the figures lower bounds (≥). Where those fall short of the target, the "
    "longest such mode runs on the whole preset until it ends or the target is passed. The results must agree."
)


@dataclass(frozen=True)
class Everything:
    preset: str
    speedup: float

    method = _METHOD

    @property
    def name(self) -> str:
        return f"everything.{self.preset}"

    def measure(self, setup: Setup) -> Row:
        profiles = setup.profiles(self.preset)
        ours = setup.ours(profiles, "everything", ["--json"])
        ours.wall_s()
        report = json.loads(next(line for line in ours.log().splitlines() if line.startswith("{")))
        actual = _results(profiles, ours)
        our_s = [setup.ours(profiles, "everything", []).wall_s() for _ in range(setup.repeat)]
        peer_s = {}
        peers_modes = {case.mode for case in load_cases()}
        for mode in (mode["name"] for mode in report["modes"] if mode["status"] == "complete"):
            if mode not in peers_modes:
                continue
            if known := setup.peer_times.get(f"{mode}.{self.preset}"):
                peer_s[mode] = known
                continue
            peer = setup.peers(profiles, mode, [])
            peer_s[mode] = _time_of(peer)
            if peer_s[mode].is_whole:
                _require_agreement(_results(profiles, peer), actual)
        lacking_s = self.speedup * max(our_s) - sum(time.wall_s for time in peer_s.values())
        if lacking_s > 0 and (cut := [mode for mode, time in peer_s.items() if not time.is_whole]):
            mode = max(cut, key=lambda mode: peer_s[mode].wall_s)
            peer_s[mode] = _time_of(setup.peers(profiles, mode, []), peer_s[mode].wall_s + lacking_s)
        return _row("everything", self.preset, list(peer_s.values()), our_s, self.speedup)


@dataclass(frozen=True)
class Comparison:
    """The peer compares only what an earlier run of cluster_time_summary left in the profiles' folder."""

    preset: str
    speedup: float

    method = _METHOD
    mode = "cluster_time_compare_summary"

    @property
    def name(self) -> str:
        return f"{self.mode}.{self.preset}"

    def measure(self, setup: Setup) -> Row:
        pristine = setup.profiles(self.preset)
        with TemporaryDirectory(dir=setup.scratch) as scratch:
            profiles = writable_copy(pristine, Path(scratch, "input"))
            flags = ["--bp", str(profiles)]
            peer = setup.peers(profiles, self.mode, flags)
            summarize = [*setup.peer, "-d", str(profiles), "-m", "cluster_time_summary", "--force"]
            peer_s = [_time_of(run) for run in (Command(summarize, peer.folder), peer)]
            expected = _results(profiles, peer)
            ours = setup.ours(profiles, self.mode, flags)
            ours.wall_s()
            _require_agreement(expected, _results(profiles, ours))
            if not expected:
                raise BenchError("the peer gave no result")
            our_s = [setup.ours(profiles, self.mode, flags).wall_s() for _ in range(setup.repeat)]
        return _row(self.mode, self.preset, peer_s, our_s, self.speedup)


def _time_of(peer: Command, patience_s: float = _PATIENCE_S) -> PeerTime:
    wall_s = peer.wall_s_within(patience_s)
    return PeerTime(patience_s if wall_s is None else wall_s, is_whole=wall_s is not None)


def _results(profiles: Path, run: Analysis) -> Results:
    return rules.normalize(snapshot.take(profiles, profiles, run.output), profiles)


def _require_agreement(expected: Results, actual: Results) -> None:
    if problems := list(differences(expected, actual)):
        raise BenchError("\n".join(["the results do not agree", *problems]))


def _row(mode: str, preset: str, peer_s: list[PeerTime], our_s: list[float], target: float) -> Row:
    total_s = sum(time.wall_s for time in peer_s)
    cut = sum(not time.is_whole for time in peer_s)
    bound, speedup = "≥ " if cut else "", total_s / median(our_s)
    return {
        "Mode": f"`{mode}`",
        "Preset": f"`{preset}`",
        "Peer's runs": f"{len(peer_s)}" + (f" ({cut} cut short)" if bound else ""),
        "Peer, ms": f"{bound}{1000 * total_s:,.0f}",
        "Ours, ms": show_times(our_s),
        "Speed-up": f"{bound}{speedup:.1f}×",
        "Targets": verdict(f"{target:g}×", speedup >= target),
    }
