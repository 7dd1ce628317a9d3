#!/usr/bin/env python3
"""Write the profiles of a simulated training job. See docs/testing.md."""

import sys

from simulator.cli import main

if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
