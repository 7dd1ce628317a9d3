"""The folder and the fingerprint of a case's input. These folders are only ever read."""

from pathlib import Path

from . import locations
from .cache import Cache
from .cases import Input
from .results import Unavailable


class Inputs:
    def __init__(self, cache: Cache, seed_offset: int = 0) -> None:
        self._cache = cache
        self._seed_offset = seed_offset

    def path(self, source: Input) -> Path:
        if source.real:
            return real_set(source.real)
        return self._cache.simulated(source.preset, source.seed + self._seed_offset, source.options)

    def fingerprint(self, source: Input) -> str:
        return self._cache.fingerprint(self.path(source))


def real_set(name: str) -> Path:
    root = locations.real_profiles()
    if root is None:
        raise Unavailable(f"needs real profiles: set {locations.REAL_VARIABLE}")
    if not (root / name).is_dir():
        raise Unavailable(f"needs the real set {root / name}")
    return root / name
