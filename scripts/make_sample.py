"""Usage: make_sample.py ARCHIVE

Simulates the job that `msprof-cluster sample` unpacks, and packs it as a .tar.xz.
"""

import lzma
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

SIMULATE = Path(__file__).resolve().parents[1] / "tests/conformance/simulate.py"
CAPTURED_AT_S = 1767225600  # the date in the simulated folders' names


def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname, member.mtime = 0, 0, "", "", CAPTURED_AT_S
    return member


def main(archive: Path) -> None:
    draft = archive.with_name(f"{archive.name}.draft")
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-B", str(SIMULATE), "--preset", "small", folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        with lzma.open(draft, "wb", preset=1) as packed, tarfile.open(fileobj=packed, mode="w") as tar:
            for path in sorted(Path(folder).iterdir()):
                tar.add(path, path.name, filter=anonymous)
    draft.replace(archive)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
