"""Where the kit finds things, and the variables that say otherwise."""

import os
from pathlib import Path

KIT = Path(__file__).resolve().parent.parent

INPUTS_VARIABLE = "MSPROF_CLUSTER_INPUTS"
REAL_VARIABLE = "MSPROF_CLUSTER_REAL"
REAL_EXPECTED_VARIABLE = "MSPROF_CLUSTER_REAL_EXPECTED"


def input_cache() -> Path:
    return _folder(INPUTS_VARIABLE) or KIT.parent.parent / "build" / "inputs"


def real_profiles() -> Path | None:
    return _folder(REAL_VARIABLE)


def real_recordings() -> Path | None:
    return _folder(REAL_EXPECTED_VARIABLE)


def _folder(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).resolve() if value else None
