#!/usr/bin/env python3
"""Write the raw PROF_ folders of a simulated training job. See docs/raw.md."""

import sys

from raw_simulator.cli import main

if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
