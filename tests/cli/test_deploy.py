"""The files in deploy/ that need no Slurm. Those that do are in test_slurm.py."""

import json
import os
import re
import shutil
import subprocess
import textwrap

import pytest

from checker.cache import writable_copy
from support.nights import night, slower
from support.recipes import install
from support.tool import ROOT, TIMEOUT_S, binary

DEPLOY = ROOT / "deploy"


def run(*command, **options):
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=TIMEOUT_S, check=False, **options
    )
    return done.returncode, done.stdout + done.stderr


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_units(tmp_path):
    def verify(old="", new=""):
        units = [tmp_path / unit.name for unit in (DEPLOY / "systemd").iterdir()]
        for unit in units:
            text = (DEPLOY / "systemd" / unit.name).read_text()
            unit.write_text(text.replace("/usr/bin/msprof-cluster", str(binary())).replace(old, new))
        code, said = run("systemd-analyze", "verify", *units)
        return code, [line for line in said.splitlines() if "msprof-cluster" in line]

    assert verify() == (0, [])
    assert verify("Persistent=", "Persistant=")[1]
    assert verify("SuccessExitStatus=4", "SuccessExitStatus=four")[1]


def test_the_crontab_line_speaks_only_when_something_is_wrong(site):
    (line,) = re.findall(r"^30 2 \* \* \* ([^%\n]+)$", (DEPLOY / "cron/crontab").read_text(), re.MULTILINE)
    env = {"HOME": str(site.root), "PATH": f"{binary().parent}:/usr/bin:/bin"}
    site.command("nightly")
    site.capture(1)
    assert run("sh", "-c", line, env=env) == (0, "")
    site.capture(2, slower(0.1))
    assert "exited with 4" in run("sh", "-c", line, env=env)[1]
    assert f"[regression] train/{night(2)}" in (site.root / "nightly.log").read_text()


def test_the_module_finds_its_installation_through_a_link(tmp_path):
    start = "/usr/share/modules/init/bash"
    if not os.path.exists(start):
        pytest.skip("Environment Modules is not installed")
    prefix = tmp_path / "prefix"
    install(prefix)
    (tmp_path / "site/msprof-cluster").mkdir(parents=True)
    (tmp_path / "site/msprof-cluster/1").symlink_to(prefix / "share/msprof-cluster/modulefiles/msprof-cluster")
    for folder in (prefix / "share/msprof-cluster/modulefiles", tmp_path / "site"):
        script = f'. {start}; module use "$0"; module load msprof-cluster; command -v msprof-cluster; '
        script += 'module unload msprof-cluster; echo "${MSPROF_CLUSTER-gone}"'
        said = run("bash", "-c", script, folder, env={"PATH": "/usr/bin:/bin", "HOME": str(tmp_path)})
        assert said == (0, f"{prefix}/bin/msprof-cluster\ngone\n")


def test_the_cronjobs_config_and_arguments_work(site, simulated):
    manifest = (DEPLOY / "kubernetes/cronjob.yaml").read_text()
    config = json.loads(textwrap.dedent(manifest.partition("nightly.json: |\n")[2].partition("---")[0]))
    (arguments,) = re.findall(r"args: \[(.*)\]", manifest)
    assert {config["output"], "/profiles", "/config"} <= set(re.findall(r"mountPath: ([/\w]+)", manifest))
    site.config = config | {"output": "reports"}
    config["jobs"][0].update(path=config["jobs"][0]["path"].replace("/profiles", "profiles/train"), settle_minutes=0)
    writable_copy(simulated("small"), site.folder(1))
    site.command("nightly")
    site.tool.run(*arguments.replace("/config/", f"{site.root}/").split(", "))
    assert site.listing("training") == [night(1), "latest"]
