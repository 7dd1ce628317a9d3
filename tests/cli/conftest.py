"""Fixtures for tests that drive the real binary, named by MSPROF_CLUSTER."""

import os
import shutil
import signal
from itertools import count

import pytest

from checker import locations
from checker.cache import Cache, state_of, writable_copy
from checker.inputs import real_set
from checker.results import Unavailable
from support.executors import EXECUTORS
from support.nights import Site
from support.tool import ROOT, Tool

# By default a sanitizer's report ends in 0 or 1, which a test would take for the tool's own exit code.
for _sanitizer in ("ASAN", "LSAN", "TSAN", "UBSAN"):
    _given = os.environ.get(f"{_sanitizer}_OPTIONS", "")
    os.environ[f"{_sanitizer}_OPTIONS"] = f"halt_on_error=1:exitcode=99:{_given}"
os.environ["TSAN_OPTIONS"] += f":suppressions={ROOT}/tests/tools/tsan-suppressions.txt"


# A shell starts background jobs with SIGINT ignored, and the tool would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def tool(tmp_path_factory):
    """tool.analyze(profiles, mode, *flags, expect=0), tool.run(*arguments) and tool.start(*arguments)."""
    runner = Tool(tmp_path_factory.mktemp("tool"))
    yield runner
    runner.close()


@pytest.fixture
def site(tool, tmp_path):
    """site.capture(day), site.nightly() and site.history(): see support/nights.py."""
    return Site(tool, tmp_path)


@pytest.fixture(params=EXECUTORS)
def executor(request):
    """Runs the test once for each executor: pass it to support.executors.analyze_on."""
    return request.param


@pytest.fixture
def simulated():
    """simulated("small", *options, seed=1) is a cached simulated job. Writing to it fails the test."""
    states = {}

    def get(preset="small", *options, seed=1):
        path = Cache(locations.input_cache()).simulated(preset, seed, [str(option) for option in options])
        states.setdefault(path, state_of(path))
        return path

    yield get
    for path, state in states.items():
        assert state_of(path) == state, f"the test wrote to the cached input {path}: use private_copy"


@pytest.fixture
def real():
    """real("db-level1") is a set of real profiles, to be read only. Skips the test where it is absent."""

    def get(name):
        try:
            return real_set(name)
        except Unavailable as reason:
            pytest.skip(str(reason))

    return get


@pytest.fixture
def private_copy(tmp_path_factory):
    """private_copy(simulated("small")) is a writable copy of that folder, which lasts as long as the test."""
    folder, numbers = tmp_path_factory.mktemp("copies"), count(1)
    yield lambda source: writable_copy(source, folder / f"profiles-{next(numbers)}")
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    from support.browser import Browser  # Selenium is slow to import, and few tests need it

    shared = Browser(tmp_path_factory.mktemp("chromium"))
    yield shared
    shared.close()


@pytest.fixture
def browser(chromium):
    """A support.browser.Browser, for tests marked `browser`. A console error or an outside request fails the test."""
    chromium.problems()
    yield chromium
    problems = chromium.problems()
    chromium.leave()
    assert not problems
