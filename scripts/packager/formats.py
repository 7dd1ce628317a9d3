"""Packing an installed tree as a tarball, a .deb or an .rpm."""

import hashlib
import os
import shutil
from pathlib import Path

from .libraries import Component
from .runtime import LIBRARIES
from .shell import emptied, run
from .source import NAME, Release
from .target import GLIBC, Target

SUMMARY = "Finds out why a job on an Ascend NPU cluster is slow"
DESCRIPTION = [
    "Reads the profile that each rank left, on one machine or across a Slurm",
    "allocation, and names the slow rank, the cause and the cost.",
]


def pack_tar(release: Release, tree: Path, archive: Path) -> Path:
    """With nothing of the builder in it: not their name, their umask or their clock."""
    neutral = ["--sort=name", "--owner=0", "--group=0", "--numeric-owner", "--mode=go=rX", f"--mtime=@{release.time_s}"]
    run("tar", "--create", "--gzip", "--file", archive, *neutral, "--directory", tree.parent, tree.name)
    return archive


def pack_deb(release: Release, target: Target, root: Path, folder: Path) -> Path:
    """`root` holds usr/."""
    copy = emptied(target.work / "deb")
    shutil.copytree(root, copy, dirs_exist_ok=True)
    documents = copy / "usr/share/doc" / NAME
    shutil.copy(documents / "LICENSE", documents / "copyright")
    run("gzip", "-9n", *copy.glob("usr/share/man/man1/*"))
    files = [path for path in sorted(copy.rglob("*")) if path.is_file()]
    fields = {
        "Package": NAME,
        "Version": release.version,
        "Architecture": target.debian_name,
        "Maintainer": os.environ.get("MAINTAINER", f"The {NAME} project"),
        "Installed-Size": sum(path.stat().st_size // 1024 + 1 for path in files),
        "Depends": ", ".join([f"libc6 (>= {GLIBC})", *(library.deb for library in LIBRARIES if library.deb)]),
        "Section": "science",
        "Priority": "optional",
        "Description": "\n ".join([SUMMARY, *DESCRIPTION]),
    }
    sums = [f"{hashlib.md5(path.read_bytes()).hexdigest()}  {path.relative_to(copy)}\n" for path in files]
    (emptied(copy / "DEBIAN") / "md5sums").write_text("".join(sums))
    (copy / "DEBIAN/control").write_text("".join(f"{name}: {value}\n" for name, value in fields.items()))
    package = folder / f"{NAME}_{release.version}_{target.debian_name}.deb"
    # Debian 10's dpkg knows no zstd, which is Ubuntu's default.
    run("dpkg-deb", "--root-owner-group", "-Zxz", "-z2", "--build", copy, package, env=release.environment)
    return package


def pack_rpm(release: Release, target: Target, root: Path, bundled: list[Component], folder: Path) -> Path:
    work = emptied(target.work / "rpm")
    paths = [f"/{path.relative_to(root)}" for path in sorted(root.rglob("*"))]
    # Our own folders, and our files in folders that others own.
    listed = [path for path in paths if NAME in Path(path).name and NAME not in str(Path(path).parent)]
    lines = [
        f"Name: {NAME}",
        f"Version: {release.version}",
        "Release: 1",
        f"Summary: {SUMMARY}",
        "License: Apache-2.0",
        # Left to itself, rpm would offer our private libraries to other packages, and miss the loaded ones.
        "AutoReqProv: no",
        f"Requires: glibc >= {GLIBC}",
        *(f"Requires: {library.rpm}" for library in LIBRARIES if library.rpm),
        *(f"Provides: bundled({each.name}) = {each.version.split('-')[0]}" for each in bundled),
        "%description",
        *DESCRIPTION,
        "%install",
        f"cp -a '{root}/.' '%{{buildroot}}'",
        "%files",
        "%defattr(-,root,root,-)",
        *listed,
    ]
    (work / "package.spec").write_text("\n".join(lines) + "\n")
    macros = {
        "_topdir": work,
        "_dbpath": work / "database",
        "_rpmdir": folder,
        "_build_name_fmt": "%%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm",
        "_binary_payload": "w2.xzdio",
        "_buildhost": "localhost",
        "_build_id_links": "none",
        "__os_install_post": "%{nil}",  # the tree is stripped already, by the target's own tool
        "use_source_date_epoch_as_buildtime": 1,
        "clamp_mtime_to_source_date_epoch": 1,
    }
    definitions = [f"--define={name} {value}" for name, value in macros.items()]
    run(
        "rpmbuild", "-bb", f"--target={target.name}-linux", *definitions, work / "package.spec", env=release.environment
    )
    return folder / f"{NAME}-{release.version}-1.{target.name}.rpm"
