"""Fault injection. `scripts/faults` runs these tests with their full counts."""

from collections import Counter, defaultdict

import pytest

import supervisor
from scene import NightlyScene, Scene
from share import Tally
from workloads import WORKLOADS


@pytest.fixture(scope="session")
def interceptor(tmp_path_factory):
    program = supervisor.build_interceptor(tmp_path_factory.mktemp("interceptor"))
    try:
        supervisor.run(["/bin/true"], {}, program, supervisor.Judge(["read"], lambda call: 0))
    except supervisor.Unsupported as reason:
        pytest.skip(str(reason))
    return program


@pytest.fixture(scope="session")
def scenes(interceptor, tmp_path_factory):
    """scenes(name) is that workload's scene, made once."""
    made = {}

    def get(name):
        if name not in made:
            (workload,) = (each for each in WORKLOADS if each.name == name)
            kind = NightlyScene if name == "nightly" else Scene
            made[name] = kind(workload, tmp_path_factory.mktemp(name), interceptor)
        made[name].reset("input")
        return made[name]

    return get


@pytest.fixture
def tally(record_property):
    return Tally(record_property)


def pytest_terminal_summary(terminalreporter):
    totals = defaultdict(Counter)
    for report in terminalreporter.getreports("passed") + terminalreporter.getreports("failed"):
        totals[report.head_line.partition("[")[0]].update(dict(report.user_properties).get("trials", {}))
    for test, endings in sorted(totals.items()):
        if endings:
            terminalreporter.write_line(f"{test}: {endings.total()} trials, {dict(sorted(endings.items()))}")
