"""What can be done with one case. Each action works in `folder`, and returns what is wrong."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from . import identity, recording
from .cases import Case
from .compare import differences
from .execute import Tool, exact_output, results_of, run_case
from .inputs import Inputs
from .results import CaseError, Results, has_content


def check(case: Case, ways: Sequence[Tool], inputs: Inputs, folder: Path) -> list[str]:
    """The first way of running the tool must agree with the recording, and the others be identical to the first."""
    for source in case.inputs.values():
        inputs.path(source)  # so that absent profiles are reported before their absent recording
    expected = recording.load(recording.path_of(case))
    if expected.command != _command(case):
        return ["the case was edited after it was recorded: record it again with the peer"]
    for source in case.inputs.values():
        if expected.fingerprints.get(source.name) != inputs.fingerprint(source):
            cause = "the real set differs from the recorded one" if source.real else "the simulator has drifted"
            return [f"INPUT DRIFT in '{source.name}': {cause}. The tool was not run; undo that, or record again."]
    return _judge(expected.results, case, ways, inputs, folder)


def record(case: Case, peer: Tool, inputs: Inputs, folder: Path) -> list[str]:
    path = recording.path_of(case)
    results = _reference(case, peer, inputs, folder)
    fingerprints = {source.name: inputs.fingerprint(source) for source in case.inputs.values()}
    recording.save(path, recording.Recording(_command(case), fingerprints, results))
    return []


def compare(case: Case, peer: Tool, ways: Sequence[Tool], inputs: Inputs, folder: Path) -> list[str]:
    return _judge(_reference(case, peer, inputs, folder / "peer"), case, ways, inputs, folder)


def _judge(expected: Results, case: Case, ways: Sequence[Tool], inputs: Inputs, folder: Path) -> list[str]:
    first, *others = ways
    work = folder / "tool"  # the same for every way, since results may hold the input's path
    run_case(first, case, inputs, work)
    problems = list(differences(expected, results_of(case, inputs, work)))
    if problems or not others:
        return problems
    reference = exact_output(case, inputs, work)
    kept = folder / "tool-first"
    work.rename(kept)
    for way in others:
        shutil.rmtree(work, ignore_errors=True)
        run_case(way, case, inputs, work)
        if problems := list(identity.differences(reference, exact_output(case, inputs, work))):
            return [f"not identical: `{first}`, then `{way}`", *problems]
    return []


def _reference(case: Case, peer: Tool, inputs: Inputs, folder: Path) -> Results:
    run_case(peer, case, inputs, folder)
    results = results_of(case, inputs, folder)
    if not has_content(results):
        raise CaseError("the peer gave no result, so this case would prove nothing (--keep keeps its log)")
    return results


def _command(case: Case) -> list[str]:
    return [case.mode, *case.flags]
