"""The files in expected/: gzipped JSON, one a case. Tables are stored by column, which packs better."""

import gzip
import json
from pathlib import Path
from typing import Any, NamedTuple

from . import locations
from .cases import Case
from .results import CaseError, Document, Present, Result, Results, Table, Unavailable


class Recording(NamedTuple):
    command: list[str]  # the mode and flags that were recorded
    fingerprints: dict[str, str]  # by input
    results: Results


def path_of(case: Case) -> Path:
    """What is recorded from real profiles is other people's data too, and stays outside the project."""
    is_real = any(source.real for source in case.inputs.values())
    folder = locations.real_recordings() if is_real else locations.KIT / "expected"
    if folder is None:
        raise Unavailable(f"needs the recordings of real profiles: set {locations.REAL_EXPECTED_VARIABLE}")
    return folder / f"{case.name}.json.gz"


def save(path: Path, recording: Recording) -> None:
    content = recording._asdict() | {"results": {name: _encode(r) for name, r in sorted(recording.results.items())}}
    path.write_bytes(gzip.compress(json.dumps(content, separators=(",", ":")).encode(), mtime=0))


def load(path: Path) -> Recording:
    if not path.exists():
        raise CaseError("nothing is recorded for this case")
    content = json.loads(gzip.decompress(path.read_bytes()))
    return Recording(**content | {"results": {name: _decode(result) for name, result in content["results"].items()}})


def _encode(result: Result) -> dict[str, Any]:
    if isinstance(result, Table):
        return {"columns": result.columns, "types": result.types, "cells": list(zip(*result.rows, strict=True))}
    return {"json": result.content} if isinstance(result, Document) else {}


def _decode(content: dict[str, Any]) -> Result:
    if "columns" in content:
        return Table(content["columns"], list(zip(*content["cells"], strict=True)), content["types"])
    return Document(content["json"]) if "json" in content else Present()
