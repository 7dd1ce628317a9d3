"""-d takes archives."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import subprocess
import tarfile
import zipfile

import pytest

from support.ranks import alter, collective, write_rank


@pytest.fixture
def scratch(tmp_path):
    folder = tmp_path / "scratch"
    folder.mkdir()
    yield folder
    assert list(folder.iterdir()) == []


def pack(folder, archive):
    if archive.suffix == ".zip":
        shutil.make_archive(str(archive.with_suffix("")), "zip", folder.parent, folder.name)
    else:
        arguments = ["cf", archive, "--zstd"] if archive.suffix == ".zst" else ["czf", archive]
        subprocess.run(["cmake", "-E", "tar", *arguments, folder.name], cwd=folder.parent, check=True)
    return archive


@pytest.mark.parametrize("suffix", [".zip", ".tar.gz", ".tar.zst"])
def test_results_go_beside_the_archive(tool, simulated, tmp_path, scratch, suffix):
    archive = pack(simulated("msprof"), tmp_path / f"PROF_1{suffix}")
    tool.run("-d", archive, "-m", "hccl_sum", "--scratch", scratch)
    name = "HcclSum/rank_stats.csv"
    expected = tool.analyze(simulated("msprof"), "hccl_sum").folder / name
    assert (tmp_path / "cluster_analysis_output" / name).read_bytes() == expected.read_bytes()


def test_a_folder_may_have_an_archive_for_each_rank(tool, simulated, tmp_path, scratch):
    (tmp_path / "job").mkdir()
    for rank in simulated("mindspore-text").rglob("*_ascend_ms"):
        pack(rank, tmp_path / "job" / f"{rank.name}.tar.gz")
    run = tool.analyze(tmp_path / "job", "hccl_sum", "--scratch", scratch)
    assert run.table("HcclPerRankStats") == tool.analyze(simulated("mindspore"), "hccl_sum").table("HcclPerRankStats")


@pytest.mark.parametrize("name", ["../../escaped", "a\\..\\..\\..\\escaped"])
def test_a_member_outside_is_refused(tool, tmp_path, scratch, name):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(name, "x")
    assert "would lie outside" in tool.analyze(tmp_path / "a.zip", "hccl_sum", "--scratch", scratch, expect=1).stderr


def test_nothing_is_written_through_a_link_or_an_absolute_name(tool, tmp_path, scratch):
    outside = tmp_path / "outside"
    outside.mkdir()
    link = tarfile.TarInfo("link")
    link.type, link.linkname = tarfile.SYMTYPE, str(outside)
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        for member in (link, tarfile.TarInfo("link/file"), tarfile.TarInfo(str(outside / "other"))):
            archive.addfile(member)
    assert "no profile in" in tool.analyze(tmp_path / "a.tar", "hccl_sum", "--scratch", scratch, expect=1).stderr
    assert list(outside.iterdir()) == []


def test_a_huge_member_is_refused_from_its_header(tool, tmp_path, scratch):
    member = tarfile.TarInfo("large")
    member.size = 1 << 32
    (tmp_path / "a.tar").write_bytes(member.tobuf() + bytes(1024))
    assert "500 times its size" in tool.analyze(tmp_path / "a.tar", "hccl_sum", "--scratch", scratch, expect=1).stderr


def test_a_cut_off_archive_is_an_error(tool, simulated, tmp_path, scratch):
    archive = pack(simulated("msprof"), tmp_path / "a.tar.gz")
    archive.write_bytes(archive.read_bytes()[:50_000])
    assert "cut short" in tool.analyze(archive, "hccl_sum", "--scratch", scratch, expect=1).stderr


def one_rank(folder):
    return write_rank(folder / "job", 0, COMMUNICATION_OP=[collective(0, 1000, 0x123456)])


def tar_of(folder):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        archive.add(folder, folder.name)
    return packed.getvalue()


def total_ns(run):
    return [row["SumNs"] for row in run.table("HcclPerRankStats")]


@pytest.mark.parametrize(
    ("suffix", "compress"),
    [
        (".tar.xz", lzma.compress),
        (".tar.bz2", bz2.compress),
        (".tar.gz", lambda tar: gzip.compress(tar[:1000]) + gzip.compress(tar[1000:])),
        (".tar.gz", lambda tar: gzip.compress(gzip.compress(tar))),
        (".tar.gz", lambda tar: gzip.compress(tar) + bytes(512)),
        (".tar.gz", bytes),
    ],
    ids=["xz", "bzip2", "two gzip members", "gzip twice", "padded gzip", "only named gzip"],
)
def test_each_kind_of_compression(tool, tmp_path, scratch, suffix, compress):
    one_rank(tmp_path)
    (tmp_path / f"a{suffix}").write_bytes(compress(tar_of(tmp_path / "job")))
    assert total_ns(tool.analyze(tmp_path / f"a{suffix}", "hccl_sum", "--scratch", scratch)) == [0x123456]


@pytest.mark.parametrize("suffix", [".tar.gz", ".zip"])
def test_a_changed_bit_is_noticed_by_the_checksum(tool, tmp_path, scratch, suffix):
    database, archive = one_rank(tmp_path), tmp_path / f"a{suffix}"
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as stored:
        stored.write(database, database.relative_to(tmp_path))
    (tmp_path / "a.tar.gz").write_bytes(gzip.compress(tar_of(tmp_path / "job"), compresslevel=0))
    end_ns = (1000 + 0x123456).to_bytes(3, "big")
    assert end_ns in archive.read_bytes()
    archive.write_bytes(archive.read_bytes().replace(end_ns, b"\x13" + end_ns[1:]))
    assert "is it damaged" in tool.analyze(archive, "hccl_sum", "--scratch", scratch, expect=1).stderr


@pytest.mark.parametrize(("suffix", "compress"), [(".tar.gz", gzip.compress), (".tar.xz", lzma.compress)])
def test_the_compression_is_checked_past_the_end_of_the_tar(tool, tmp_path, scratch, suffix, compress):
    one_rank(tmp_path)
    (tmp_path / f"a{suffix}").write_bytes(compress(tar_of(tmp_path / "job") + bytes(1 << 20))[:-2])
    assert "cut short" in tool.analyze(tmp_path / f"a{suffix}", "hccl_sum", "--scratch", scratch, expect=1).stderr


def test_a_sparse_member_keeps_the_hole_at_its_end(tool, tmp_path, scratch):
    database = one_rank(tmp_path)
    alter(database, "VACUUM")
    # Unused pages, which the header counts: filled ones up to where a read ends, and then the hole.
    content = bytearray(database.read_bytes()).ljust(1 << 20, b"x")
    size = len(content) + (1 << 20)
    content[28:32] = (size // int.from_bytes(content[16:18], "big")).to_bytes(4, "big")
    database.write_bytes(content)
    os.truncate(database, size)
    subprocess.run(["tar", "--sparse", "--hole-detection=raw", "-cf", "a.tar", "job"], cwd=tmp_path, check=True)
    assert total_ns(tool.analyze(tmp_path / "a.tar", "hccl_sum", "--scratch", scratch)) == [0x123456]


@pytest.mark.parametrize(("at", "value"), [(6, 1), (8, 9)], ids=["a password", "Deflate64"])
def test_a_zip_that_libarchive_cannot_read_is_not_called_damaged(tool, tmp_path, scratch, at, value):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("file", "x" * 100)
    content = bytearray((tmp_path / "a.zip").read_bytes())
    content[at] = content[content.index(b"PK\x01\x02") + at + 2] = value
    (tmp_path / "a.zip").write_bytes(content)
    assert "unpack it yourself" in tool.analyze(tmp_path / "a.zip", "hccl_sum", "--scratch", scratch, expect=1).stderr


def test_a_mode_that_changes_profiles_is_refused(tool, simulated, tmp_path, scratch):
    archive = pack(simulated("msprof"), tmp_path / "a.tar.gz")
    assert "unpack the archive first" in tool.analyze(archive, "p2p_pairing", "--scratch", scratch, expect=2).stderr
