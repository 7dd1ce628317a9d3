"""cases.json: the inputs, and the named runs on them."""

import json
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from .locations import KIT


@dataclass(frozen=True)
class Input:
    """Simulated (`preset`, `seed`, further `options` of simulate.py), or the `real` set of that name."""

    name: str
    preset: str = "small"
    seed: int = 1
    options: list[str] = field(default_factory=list)
    real: str | None = None


@dataclass(frozen=True)
class Case:
    """In `flags`, {input} and {baseline} stand for those inputs' folders."""

    name: str
    mode: str
    input: Input
    flags: list[str] = field(default_factory=list)
    baseline: Input | None = None
    prepare: str | None = None  # a mode to run first on each input, with that input as its output folder
    runs: int = 1  # how many times to run the command

    @property
    def inputs(self) -> dict[str, Input]:
        return {"input": self.input, **({"baseline": self.baseline} if self.baseline else {})}


def load_cases() -> list[Case]:
    content = json.loads((KIT / "cases.json").read_text(encoding="utf-8"))
    inputs = {name: Input(name, **fields) for name, fields in content["inputs"].items()}
    return [
        Case(name, **fields | {role: inputs[fields[role]] for role in ("input", "baseline") if role in fields})
        for name, fields in content["cases"].items()
    ]


def select_cases(cases: list[Case], patterns: list[str]) -> list[Case]:
    """Each pattern is a mode, or a case's name with optional wildcards."""

    def matches(case: Case, pattern: str) -> bool:
        return case.mode == pattern or fnmatchcase(case.name, pattern)

    for pattern in patterns:
        if not any(matches(case, pattern) for case in cases):
            raise ValueError(f"'{pattern}' names no case and no mode (see `run.py list`)")
    return [case for case in cases if not patterns or any(matches(case, pattern) for pattern in patterns)]
