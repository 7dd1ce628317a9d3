"""The tree of the source archive: the tracked files, and the sample and the pages, which take Python and Node.js."""

import json
import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from .libraries import Component
from .shell import ROOT, WORK, emptied, run

NAME = "msprof-cluster"


@dataclass(frozen=True)
class Release:
    version: str
    time_s: int  # of the last commit; every packed file gets it

    @property
    def name(self) -> str:
        return f"{NAME}-{self.version}"

    @property
    def environment(self) -> dict[str, str]:
        return {"SOURCE_DATE_EPOCH": str(self.time_s)}


def current_release() -> Release:
    version = re.findall(rf"project\({NAME} VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
    time_s = os.environ.get("SOURCE_DATE_EPOCH") or run("git", "log", "-1", "--format=%ct", cwd=ROOT)
    return Release(version, int(time_s))


def gather(release: Release) -> Path:
    tree = emptied(WORK / "source") / release.name
    for name in run("git", "ls-files", "-z", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, tree / name)
    generated = emptied(tree / "generated")
    run(sys.executable, ROOT / "scripts/make_sample.py", generated / "sample.tar.xz")
    run("node", ROOT / "web/install.js")
    run("node", ROOT / "web/build.js", tree / "web/dist")
    return tree


def page_components() -> list[Component]:
    """What the pages are bundled from: the lock file's packages, less the tools."""
    components = []
    for place, entry in json.loads((ROOT / "web/package-lock.json").read_text())["packages"].items():
        if place and not entry.get("dev") and "esbuild" not in place:
            folder = ROOT / "web" / place
            texts = [path for path in sorted(folder.iterdir()) if re.match("LICENSE|NOTICE", path.name)]
            texts += sorted(folder.glob("licenses/*"))
            components.append(Component(folder.name, entry["version"], "npm", entry["license"], texts, [], True))
    return components
