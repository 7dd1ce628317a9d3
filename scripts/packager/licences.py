"""The licences of other people's code in a package."""

import shutil
from pathlib import Path

from .libraries import Component
from .shell import Failure

COMMON = Path("/usr/share/common-licenses")
# conda-forge's GCC packages hold only the exception, and not the licence that it is an exception to.
ALSO_NEEDED = {"GPL-3.0-only WITH GCC-exception-3.1": COMMON / "GPL-3", "LGPL-2.1-or-later": COMMON / "LGPL-2.1"}
PUBLIC_DOMAIN = "blessing"  # SQLite's

PREFACE = """\
# Other people's code in this package

Each folder here has one library's licence and notices.
The source of each, in this version, is published where its origin says. The shared libraries in
lib/msprof-cluster are separate files, which you may replace with your own builds.

| Library | Version | Licence | Origin | Form |
|---|---|---|---|---|
"""


def write(components: list[Component], folder: Path) -> None:
    rows = []
    for component in components:
        if not component.licence_files and component.licence != PUBLIC_DOMAIN:
            raise Failure(f"{component.name} came without the text of its licence")
        also = [ALSO_NEEDED[component.licence]] if component.licence in ALSO_NEEDED else []
        for path in [*component.licence_files, *also]:
            (folder / component.name).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / component.name / path.name)
        licence = "public domain" if component.licence == PUBLIC_DOMAIN else component.licence
        form = "in the program" if component.is_compiled_in else "shared library"
        rows.append(f"| {component.name} | {component.version} | {licence} | {component.origin} | {form} |\n")
    (folder / "README.md").write_text(PREFACE + "".join(rows))
