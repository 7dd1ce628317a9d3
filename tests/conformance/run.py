#!/usr/bin/env python3
"""Check a tool against the peer's results. See docs/testing.md."""

import sys

from checker.cli import main

if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
