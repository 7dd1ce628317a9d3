"""`sample` writes profiles to try the program on."""

import json
import resource
import shutil
import signal
import subprocess

from support.outputs import assert_identical
from support.tool import FAILED, TIMEOUT_S, USAGE, binary


def test_the_sample_is_the_simulated_job_and_says_so(tool, simulated, tmp_path):
    folder = tmp_path / "new/sample"
    assert "simulated" in tool.run("sample", folder).stdout
    truth = json.loads((folder / "truth.json").read_text())
    assert truth == json.loads((simulated("small") / "truth.json").read_text())
    assert_identical(tool.analyze(folder, "hccl_sum"), tool.analyze(simulated("small"), "hccl_sum"))


def test_a_folder_in_use_is_left_alone(tool, tmp_path):
    (tmp_path / "truth.json").write_text("mine")
    assert "is not empty" in tool.run("sample", tmp_path, expect=USAGE).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    assert "needs a folder" in tool.run("sample", expect=USAGE).stderr


def test_no_part_of_a_sample_is_left_when_it_does_not_fit(tool, tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    assert "File too large" in tool.run("sample", tmp_path, expect=FAILED, preexec_fn=limit_files).stderr
    assert not list(tmp_path.iterdir())


def test_a_program_without_its_data_says_where_it_looked(tmp_path):
    alone = shutil.copy(binary(), tmp_path)
    done = subprocess.run([alone, "sample", tmp_path / "out"], capture_output=True, text=True, timeout=TIMEOUT_S)
    assert done.returncode == FAILED
    assert f"not installed at {tmp_path}/../share/msprof-cluster/sample.tar.xz" in done.stderr
