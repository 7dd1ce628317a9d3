"""Makes the kit and the scripts importable. The `pythonpath` setting would, but Ubuntu 22.04's pytest predates it."""

import sys
from pathlib import Path

_ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(_ROOT / folder) for folder in ("scripts", "tests/cli", "tests/conformance")]
