"""The differences between healthy ranks. They have their own random numbers, so a job without them is unchanged."""

from random import Random

from .faults import Noise
from .job import Job

HICCUP_CHANCE = 0.01  # that the operating system holds up a call
HICCUP_NS = 200_000
END_JITTER_NS = 15_000  # between the ends of one collective on different ranks


class Jitter:
    def __init__(self, job: Job, rank: int) -> None:
        self._level = max((noise.percent for noise in job.planted(Noise)), default=0.0) / 100
        self._random = Random(f"{job.seed}/{rank}/noise").random
        self._device = self._spread(self._level)
        self.link = self._spread(self._level)

    def kernel(self) -> float:
        return self._device * self._spread(3 * self._level) if self._level else 1.0

    def host_ns(self) -> int:
        return int(HICCUP_NS * self._random()) if self._level and self._random() < HICCUP_CHANCE else 0

    def end_ns(self) -> int:
        return int(END_JITTER_NS * self._random()) if self._level else 0

    def _spread(self, share: float) -> float:
        return 1 + share * (2 * self._random() - 1)
