"""The command line of simulate_raw.py."""

import argparse
from dataclasses import fields
from pathlib import Path

from .job import Job, simulate


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(description="Write the raw PROF_ folders of a simulated training job.")
    parser.add_argument("output", type=Path, help="a new folder")
    for field in fields(Job):
        flag, about = f"--{field.name.replace('_', '-')}", f"{field.metadata['about']} (default: {field.default})"
        if isinstance(field.default, bool):
            parser.add_argument(flag, action="store_true", help=about)
        else:
            parser.add_argument(flag, type=type(field.default), default=field.default, help=about)
    options = vars(parser.parse_args(argv))
    output = options.pop("output")
    if output.exists():
        parser.error(f"{output} exists")
    simulate(Job(**options), output)
    return 0
