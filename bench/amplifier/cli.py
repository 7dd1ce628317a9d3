"""The command line of amplify_raw.py."""

import argparse
from pathlib import Path

from .repeat import amplify
from .series import UnusableCapture


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(description="Make a large raw PROF_ folder by repeating a small one's records.")
    parser.add_argument("source", type=Path, help="a raw PROF_ folder")
    parser.add_argument("target", type=Path, help="a new folder, whose name starts with PROF_")
    parser.add_argument("--api-records", type=int, default=1_000_000, help="repeat until there are this many")
    parser.add_argument("--slice-bytes", type=int, default=2 << 20)
    args = parser.parse_args(argv)
    if args.api_records < 1 or not (args.source / "host/data").is_dir() or args.target.exists():
        parser.error("the count must be positive, the source must have host/data, and the target must be new")
    try:
        print(f"{amplify(args.source, args.target, args.api_records, args.slice_bytes)} copies")
    except UnusableCapture as reason:
        parser.error(str(reason))
    return 0
