"""A mode that the peer lacks, beside the peer's nearest one."""

from dataclasses import dataclass
from statistics import median

from .process import BenchError, show_times
from .setup import Row, Setup, verdict


@dataclass(frozen=True)
class Rival:
    mode: str
    peer_mode: str
    preset: str
    speedup: float

    method = (
        "The peer has no such mode, so its nearest one is timed and the results are not compared. Both run "
        "alternately with `--export_type db`, after an untimed run of ours. Times are the median and the range."
    )

    @property
    def name(self) -> str:
        return f"{self.mode}.{self.preset}"

    def measure(self, setup: Setup) -> Row:
        profiles = setup.profiles(self.preset)
        setup.ours(profiles, self.mode, ()).wall_s()
        peer_s, our_s = [], []
        for _ in range(setup.repeat):
            peer = setup.peers(profiles, self.peer_mode, ())
            peer_s.append(peer.wall_s())
            if not any(peer.output.rglob("*.db")):
                raise BenchError(f"the peer gave no result:\n{peer.log_tail()}")
            our_s.append(setup.ours(profiles, self.mode, ()).wall_s())
        speedup = median(peer_s) / median(our_s)
        return {
            "Mode": f"`{self.mode}`",
            "The peer's mode": f"`{self.peer_mode}`",
            "Preset": f"`{self.preset}`",
            "Peer, ms": show_times(peer_s),
            "Ours, ms": show_times(our_s),
            "Speed-up": f"{speedup:.1f}×",
            "Targets": verdict(f"{self.speedup:g}×", speedup >= self.speedup),
        }
