"""What the packages hold, and what they ask of the machine."""

import re
import shutil
from pathlib import Path

import pytest

from installed import package
from packager import elf, stage
from packager.shell import ROOT, run
from support.tool import binary

# What the .deb and the .rpm leave to the distribution: the library, and the start of its Debian package's name.
DECLARED = {
    "libz.so.1": "zlib1g",
    "libzmq.so.5": "libzmq5",
    "libarchive.so.13": "libarchive13",
    "libcurl.so.4": "libcurl4",
    "libsodium.so.23": "libsodium23",
    "libmicrohttpd.so.12": "libmicrohttpd12",
}


def test_the_oldest_loader_binds_every_symbol_of_every_file(target, tarball):
    """As `ldd -r` does, with glibc 2.28's own loader."""
    libraries = target.sysroot / "lib64"
    settings = ["LD_TRACE_LOADED_OBJECTS=1", "LD_WARN=1", "LD_BIND_NOW=1"]
    emulator = [f"qemu-{target.name}", *(f for each in settings for f in ("-E", each))]
    path = f"{libraries}:{tarball / stage.PRIVATE}"
    loader = [libraries / target.loader, "--inhibit-cache", "--library-path", path]
    files = elf.files_in(tarball)
    assert {*DECLARED, "msprof-cluster", "libsqlite3.so.0", "libxlsxwriter.so.4"} <= {file.name for file in files}
    for file in files:
        said = run("sh", "-c", '"$@" 2>&1', "sh", *emulator, *loader, file)
        assert not re.search("not found|undefined symbol|no version information", said), f"{file.name}: {said}"
        found = [Path(each) for each in re.findall(r"=> (.*) \(0x", said)]
        assert libraries / "libc.so.6" in found
        assert [each for each in found if not (each.is_relative_to(tarball) or each.parent == libraries)] == []


def test_a_program_for_a_later_glibc_would_be_refused(target, tmp_path):
    if elf.read(binary()).glibc <= (2, 28):
        pytest.skip("this machine's glibc is that old")
    for name in ("bin", stage.PRIVATE):
        (tmp_path / name).mkdir(parents=True)
    shutil.copy(binary(), tmp_path / stage.PROGRAM)
    problems = "\n".join(stage.problems_of(target, tmp_path, declared=set()))
    assert "msprof-cluster needs glibc 2.3" in problems
    assert "uses libzmq, which runtime.py does not list" in problems


def test_the_deb_and_the_rpm_declare_what_they_do_not_carry(target, tarball, tmp_path):
    deb, rpm = package(f"*_{target.debian_name}.deb"), package(f"*.{target.name}.rpm")
    query = ["rpm", f"--dbpath={tmp_path}", "--query", "--package", rpm]
    depends = {each.split()[0] for each in run("dpkg-deb", "--field", deb, "Depends").split(",")}
    assert depends == {"libc6", *DECLARED.values()}
    assert set(DECLARED) <= set(re.findall(r"(lib[\w.]+)\(\)\(64bit\)", run(*query, "--requires")))
    assert ".so" not in run(*query, "--provides")
    assert run(*query, "--queryformat", "%{ARCH}") == target.name

    run("dpkg-deb", "--extract", deb, tmp_path / "deb")
    assert (tmp_path / "deb/usr" / stage.PROGRAM).read_bytes() == (tarball / stage.PROGRAM).read_bytes()
    carried = {path.name for path in (tmp_path / "deb/usr" / stage.PRIVATE).iterdir()}
    assert carried == {"libsqlite3.so.0", "libxlsxwriter.so.4"}
    in_deb = {"/" + str(path.relative_to(tmp_path / "deb")) for path in (tmp_path / "deb").rglob("*") if path.is_file()}
    only_in_deb = {Path(path).name for path in in_deb - set(run(*query, "--list").splitlines())}
    assert only_in_deb == {"copyright", "msprof-cluster.1.gz"}


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("LICENSE", "Apache License"),
        ("third-party/README.md", "| libsqlite | 3.51.2 | public domain |"),
        ("third-party/echarts/NOTICE", "Apache ECharts"),
        ("third-party/echarts/LICENSE-d3", "Mike Bostock"),
        ("third-party/zrender/LICENSE", "Baidu"),
        ("third-party/jansson/LICENSE", "Petri Lehtinen"),
        ("third-party/msgpack-c/LICENSE_1_0.txt", "Boost Software License"),
        ("third-party/xxhash/LICENSE", "Yann Collet"),
        ("third-party/libmicrohttpd/COPYING", "LESSER GENERAL PUBLIC LICENSE"),
        ("third-party/zeromq/LICENSE", "Mozilla Public License"),
        ("third-party/libstdcxx/RUNTIME.LIBRARY.EXCEPTION", "GCC RUNTIME LIBRARY EXCEPTION"),
        ("third-party/libstdcxx/GPL-3", "GENERAL PUBLIC LICENSE"),
    ],
)
def test_licences_ship(tarball, file, words):
    assert words in (tarball / "share/doc/msprof-cluster" / file).read_text()


def test_no_file_names_the_folder_that_it_was_built_in(tarball):
    files = [path for path in tarball.rglob("*") if path.is_file()]
    assert files
    assert [path.name for path in files if bytes(ROOT / "build") in path.read_bytes()] == []
