"""Each architecture's tarball, on glibc 2.28, agrees with the peer and is identical to this machine's own build."""

import shutil

import pytest

from checker import actions, locations
from checker.cache import Cache
from checker.cases import load_cases
from checker.execute import Tool
from checker.inputs import Inputs
from checker.results import Unavailable
from packager.shell import run
from packager.stage import PROGRAM
from support.outputs import Output, assert_identical
from support.raw import raw_job
from support.tool import TIMEOUT_S, binary


@pytest.fixture
def packaged(target, tarball):
    return (*target.launcher(), str(tarball / PROGRAM))


@pytest.mark.slow
@pytest.mark.parametrize("case", load_cases(), ids=lambda case: case.name)
def test_conformance(packaged, case, tmp_path):
    ways = [Tool(packaged, ("--jobs", "4"), 4 * TIMEOUT_S), Tool((str(binary()),), (), TIMEOUT_S)]
    try:
        problems = actions.check(case, ways, Inputs(Cache(locations.input_cache())), tmp_path)
    except Unavailable as reason:
        pytest.skip(str(reason))
    assert not problems, "\n".join(problems)
    shutil.rmtree(tmp_path)


@pytest.mark.parametrize("source", ["small", "small-text", "raw"])
def test_every_mode_of_our_own(packaged, source, tmp_path):
    """Text takes the NEON or SSE2 loop, and little memory takes the spill files."""
    inputs = Cache(locations.input_cache())
    profiles = raw_job(tmp_path / "raw") if source == "raw" else inputs.simulated(source, 1, [])
    outputs = [Output(tmp_path / name) for name in ("packaged", "own")]
    for command, output in zip([(*packaged, "--jobs", "3", "--memory", "1M"), (binary(),)], outputs, strict=True):
        flags = ["-d", profiles, "-m", "everything", "-o", output.root, "--allow_partial"]
        run(*command, *flags, env={"XDG_CACHE_HOME": str(tmp_path / f"cache-{output.root.name}")})
    assert_identical(*outputs)
