"""Every mode that the binary lists agrees with the peer's recordings, and is identical however it is run."""

import shutil

import pytest

from checker import actions, locations
from checker.cache import Cache
from checker.cases import load_cases
from checker.execute import Tool
from checker.inputs import Inputs
from checker.results import Unavailable
from support.tool import TIMEOUT_S, binary, listed_modes

# The first is compared with the recording, and each other with the first.
WAYS = [
    ("--jobs", "1"),
    ("--jobs", "8"),
    ("--jobs", "3", "--memory", "1K"),
    ("--local_workers", "2", "--shard_by", "device"),
]

MARKS_BY_INPUT = {"small": [pytest.mark.threads], "ranks128": [pytest.mark.slow]}


def cases():
    modes = listed_modes()
    return [
        pytest.param(case, id=case.name, marks=MARKS_BY_INPUT.get(case.input.name, []))
        for case in load_cases()
        if case.mode in modes
    ]


@pytest.mark.parametrize("case", cases())
def test_agrees_with_the_peer_and_with_itself(case, tmp_path):
    ways = [Tool((str(binary()),), flags, TIMEOUT_S) for flags in WAYS]
    try:
        problems = actions.check(case, ways, Inputs(Cache(locations.input_cache())), tmp_path)
    except Unavailable as reason:
        pytest.skip(str(reason))
    if problems:
        pytest.fail("\n".join([*problems, f"inputs, outputs and logs are in {tmp_path}"]), pytrace=False)
    shutil.rmtree(tmp_path)
