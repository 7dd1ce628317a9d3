#!/usr/bin/env python3
"""Make a large raw PROF_ folder by repeating the records of a small one. See docs/raw.md."""

import sys

from amplifier.cli import main

if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
