"""-d takes archives."""

import shutil
import subprocess
import tarfile
import zipfile

import pytest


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


def test_a_mode_that_changes_profiles_is_refused(tool, simulated, tmp_path, scratch):
    archive = pack(simulated("msprof"), tmp_path / "a.tar.gz")
    assert "unpack the archive first" in tool.analyze(archive, "p2p_pairing", "--scratch", scratch, expect=2).stderr
