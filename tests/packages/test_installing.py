"""Each way of installing gives a program that works outside the checkout."""

import gzip
import hashlib
import re
import shutil
import zipfile

import pytest

from checker import locations
from checker.cache import Cache
from installed import IS_ROOT, UNPRIVILEGED, Program, oldest_machine, package
from packager.shell import JOBS, OUTPUT, ROOT, Failure, run
from support.outputs import Output, assert_identical
from support.tool import Tool


def can_unshare():
    try:
        run("unshare", "--mount", "--net", "true")
    except Failure:
        return False
    return IS_ROOT


needs_root = pytest.mark.skipif(not can_unshare(), reason="needs root and namespaces")


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    """From the checkout's own build."""
    profiles = Cache(locations.input_cache()).simulated("small", 1, [])
    return Tool(tmp_path_factory.mktemp("expected")).analyze(profiles, "hccl_sum")


@pytest.fixture
def native(target):
    if not target.is_native:
        pytest.skip("this machine has no libraries for that architecture")
    return target


def assert_works(program, expected):
    profiles, output = program.folder / "sample", Output(program.folder / "sum")
    program.run("sample", profiles)
    program.run("-d", profiles, "-m", "hccl_sum", "-o", output.root)
    assert_identical(expected, output)
    program.run("report", "-d", profiles, "-o", output.root)
    page = (output.folder / "report.html").read_text()
    assert page.startswith("<!doctype html>") and len(page) > 50_000, "the bundled script must be in it"
    assert output.table("DiagnoseFindings")


@needs_root
def test_the_tarball_needs_only_the_oldest_glibc(target, tarball, folder, expected):
    root = tarball.parent / f"root-{target.name}-{folder.name}"
    machine = oldest_machine(target, root, tarball, folder)
    assert "version 2.28" in run(*machine, "/lib64/libc.so.6" if target.is_native else root / "lib64/libc.so.6")
    program = Program([*machine, tarball / "bin/msprof-cluster"], folder)
    assert_works(program, expected)

    program.run("-d", folder / "sample", "-m", "module_statistic", "--export_type", "text", "-o", folder / "text")
    assert any("xl/workbook.xml" in zipfile.ZipFile(path).namelist() for path in folder.glob("text/**/*.xlsx"))
    if target.is_native:  # an emulated program cannot start another
        program.run("-d", folder / "sample", "-m", "hccl_sum", "--local_workers", "2", "-o", folder / "workers")
        assert_identical(expected, Output(folder / "workers"))


def test_the_tarball_prefers_its_own_libraries(native, tarball, folder, expected):
    decoys = folder / "decoys"
    decoys.mkdir()
    for path in tarball.glob("lib/msprof-cluster/*"):
        (decoys / path.name).write_text("not a library\n" * 100)
    (folder / "link").symlink_to(tarball / "bin/msprof-cluster")
    program = Program([*UNPRIVILEGED, "env", f"LD_LIBRARY_PATH={decoys}", folder / "link"], folder)
    assert_works(program, expected)
    program.run("-d", folder / "sample", "-m", "hccl_sum", "--local_workers", "2", "-o", folder / "workers")
    assert_identical(expected, Output(folder / "workers"))


@needs_root
def test_dpkg_installs_and_removes_the_deb(native, folder, expected):
    """Into a folder, with a copy of this machine's list of packages, against which the dependencies are checked."""
    root = folder / "root"
    records = root / "var/lib/dpkg"
    for name in ("info", "updates"):
        (records / name).mkdir(parents=True)
    shutil.copy("/var/lib/dpkg/status", records)
    shutil.copy("/var/lib/dpkg/info/format", records / "info")
    dpkg = ["dpkg", f"--root={root}", "--log=/dev/null", "--no-triggers", "--path-include=*"]
    run(*dpkg, "--install", package(f"*_{native.debian_name}.deb"))
    assert_works(Program([*UNPRIVILEGED, root / "usr/bin/msprof-cluster"], folder), expected)
    assert b"hccl_sum" in gzip.decompress((root / "usr/share/man/man1/msprof-cluster.1.gz").read_bytes())
    run(*dpkg, "--purge", "msprof-cluster")
    assert not list(root.glob("usr/**/*msprof*"))


@needs_root
def test_rpm_installs_and_removes_the_rpm(native, folder, expected):
    root = folder / "root"
    rpm = ["env", "LC_ALL=C", "rpm", f"--root={root}", "--dbpath=/records"]
    with pytest.raises(Failure, match=re.escape("libzmq.so.5()(64bit) is needed")):
        run(*rpm, "--install", package(f"*.{native.name}.rpm"))
    run(*rpm, "--install", "--nodeps", package(f"*.{native.name}.rpm"))
    assert_works(Program([*UNPRIVILEGED, root / "usr/bin/msprof-cluster"], folder), expected)
    run(*rpm, "--erase", "msprof-cluster")
    assert not list(root.glob("usr/**/*msprof*"))


def test_a_clone_builds_and_installs(folder, expected):
    clone = folder / "clone"
    run("git", "clone", "--quiet", ROOT.as_uri(), clone)
    shared_cache = {"CCACHE_BASEDIR": str(clone)}  # with that of the checkout's own build
    run("cmake", "--preset", "release", cwd=clone, env=shared_cache)
    run("cmake", "--build", "build/release", f"-j{JOBS}", "--target", "manual", cwd=clone, env=shared_cache)
    run("cmake", "--install", "build/release", "--prefix", folder / "local", cwd=clone)
    shutil.rmtree(clone)
    assert_works(Program([folder / "local/bin/msprof-cluster"], folder), expected)


@needs_root
def test_the_source_archive_builds_with_no_network_python_or_node(folder, expected):
    run("tar", "-xf", package("msprof-cluster-*[0-9].[0-9].tar.gz"), "-C", folder)
    (source,) = folder.iterdir()
    broken = folder / "broken"
    broken.mkdir()
    for name in ("node", "npm", "npx", "python3", "git"):
        (broken / name).symlink_to(shutil.which("false"))
    script = f"""
        export PATH={broken}:$PATH CCACHE_BASEDIR=$PWD
        cmake --preset release -DCMAKE_DISABLE_FIND_PACKAGE_Python3=ON
        cmake --build build/release -j{JOBS} --target manual
        cmake --install build/release --prefix ../local
    """
    run("unshare", "--net", "sh", "-ec", script, cwd=source)
    shutil.rmtree(source)
    assert_works(Program([folder / "local/bin/msprof-cluster"], folder), expected)


def test_the_checksums_cover_every_package():
    listed = dict(line.split("  ")[::-1] for line in (OUTPUT / "SHA256SUMS").read_text().splitlines())
    assert listed == {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in OUTPUT.glob("msprof-*")}
