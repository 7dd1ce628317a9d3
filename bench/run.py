#!/usr/bin/env python3
"""Measure msprof-cluster beside the peer. See docs/testing.md."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.append(str(Path(__file__).resolve().parent.parent / "tests" / "conformance"))
    from harness.cli import main

    sys.exit(main(sys.argv[1:]))
