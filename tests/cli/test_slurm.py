"""On a real Slurm cluster of three nodes, in namespaces of its own: see tests/tools/slurm-sandbox."""

import os
import re
import shutil
import subprocess
from functools import cache

import pytest

from checker.process import isolated_environment
from support.nights import kinds, night, slower
from support.outputs import Output, assert_identical
from support.ranks import database_of, folder_of
from support.recipes import example_recipe
from support.tool import ROOT, binary

pytestmark = pytest.mark.slow

MODES = ("hccl_sum", "communication_bottleneck")  # one round, and three

PRELUDE = """
set -eu
await() { for _ in $(seq 1200); do "$@" && return; sleep 0.1; done; echo "gave up on $*" >&2; return 1; }
no_jobs() { [[ ! $(squeue -h) ]]; }
spread_over_disks() { # rank R goes to node R % 3 + 1
    for rank in {0..7}; do
        mkdir -p "$SANDBOX_DISKS/node$((rank % 3 + 1))/job"
        cp -r "$(dirname "$PROFILES"/*/profiler_info_$rank.json)" "$SANDBOX_DISKS/node$((rank % 3 + 1))/job"
    done
}
"""


@cache
def obstacle():
    if os.geteuid():
        return "the Slurm sandbox needs root"
    if not shutil.which("slurmctld", path=f"{os.environ['PATH']}:/usr/sbin"):
        return "Slurm is not installed"
    trial = subprocess.run(["unshare", "--pid", "--fork", "--mount-proc", "--net", "--uts", "true"], check=False)
    return "namespaces are not available" if trial.returncode else None


@pytest.fixture
def slurm(simulated, tmp_path):
    """Runs a bash script on the login node, in tmp_path, and returns all that it and its jobs printed."""
    if obstacle():
        pytest.skip(obstacle())

    def run(script):
        variables = {"MSPROF_CLUSTER": binary(), "PROFILES": simulated("small"), "DEPLOY": ROOT / "deploy/slurm"}
        done = subprocess.run(
            [ROOT / "tests/tools/slurm-sandbox", "--", "bash", "-c", PRELUDE + script],
            env=isolated_environment(tmp_path / "home") | {name: str(value) for name, value in variables.items()},
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        log = "".join([done.stdout, done.stderr, *(path.read_text() for path in tmp_path.glob("slurm-*.out"))])
        assert done.returncode == 0, log
        return log

    return run


@pytest.fixture
def assert_as_one_process(tool, simulated, tmp_path):
    def check(*ways):
        for mode in MODES:
            alone = tool.analyze(simulated("small"), mode)
            for way in ways:
                assert_identical(alone, Output(tmp_path / f"{way}-{mode}"))

    return check


def test_slurm_from_the_login_node_and_under_sbatch(slurm, assert_as_one_process):
    log = slurm(f"""
        for mode in {" ".join(MODES)}; do
            $MSPROF_CLUSTER -d $PROFILES -m $mode -o login-$mode --no_cache \\
                --slurm --nodes 3 --partition main --account lab --time 7 --jobs 2 --interface br0
            sbatch --nodes 3 $DEPLOY/workers.sbatch -d $PROFILES -m $mode -o batch-$mode --no_cache
        done
        await no_jobs
        scontrol --oneliner show job 1
    """)
    assert_as_one_process("login", "batch")
    facts = ("Account=lab", "TimeLimit=00:07:00", "NumNodes=3", "NumCPUs=6", "JobState=COMPLETED")
    assert all(fact in log for fact in facts)
    assert "warning" not in log


def test_a_chain_of_job_arrays(slurm, assert_as_one_process):
    log = slurm(f"""
        for mode in {" ".join(MODES)}; do
            sbatch --account lab $DEPLOY/array.sbatch 3 parts-$mode -d $PROFILES -m $mode -o array-$mode --no_cache
        done
        await no_jobs
        echo "accounts:" $(squeue -h --states all --format %a | sort -u) .
    """)
    assert_as_one_process("array")
    assert log.count("submitted the maps") == 1 + 3
    assert "accounts: lab ." in log


def test_node_local_data_after_training_and_beside_it(slurm, assert_as_one_process, simulated, tmp_path):
    log = slurm(f"""
        spread_over_disks
        for mode in {" ".join(MODES)}; do
            KEEP_RANKS=2,4 sbatch --nodes 3 --ntasks-per-node 2 $DEPLOY/after-training.sbatch \\
                $SANDBOX_LOCAL/job after-$mode $mode true
        done
        await no_jobs
        mv after-hccl_sum/profiles kept
        rm -r after-*/profiles
        [[ ! -e $SANDBOX_LOCAL/job ]]
        salloc --nodes 3 --ntasks-per-node 4 bash -ec '
            srun sh -c "touch training; sleep 600" &
            until [[ -e training ]]; do sleep 0.1; done
            for mode in {" ".join(MODES)}; do
                $MSPROF_CLUSTER -d $SANDBOX_LOCAL/job -m $mode -o beside-$mode --slurm --node_local --no_cache
            done
            kill $!'
    """)
    assert_as_one_process("after", "beside")
    assert "warning" not in log
    profiles = simulated("small")
    assert {path.name for path in (tmp_path / "kept").iterdir()} == {folder_of(profiles, rank).name for rank in (2, 4)}
    assert database_of(tmp_path / "kept", 4).read_bytes() == database_of(profiles, 4).read_bytes()


def test_a_node_that_never_answers_is_named(slurm, tmp_path):
    log = slurm("""
        spread_over_disks
        salloc --nodes 3 bash -c '
            ip link set vnode2 down
            $MSPROF_CLUSTER -d $SANDBOX_LOCAL/job -m hccl_sum -o out --slurm --node_local --worker_timeout 5
            echo "exit code $?"
            ip link set vnode2 up'
    """)
    assert "node node2 never answered" in log
    assert "exit code 3" in log
    statuses = Output(tmp_path / "out").rank_statuses("hccl_sum")
    assert {rank for rank, status in statuses.items() if status == "ok"} == {0, 2, 3, 5, 6}


def test_a_dead_worker_is_restarted_on_its_own_node(slurm, tool, simulated, tmp_path):
    recipe = example_recipe(tmp_path, f'if (map_rank(mapper) == 4 && !mkdir("{tmp_path}/died", 0700)) raise(SIGKILL);')
    log = slurm("""
        spread_over_disks
        $MSPROF_CLUSTER -d $SANDBOX_LOCAL/job -m ./gaps.so -o out --slurm --nodes 3 --node_local
    """)
    assert "the worker on node2" in log
    assert_identical(tool.analyze(simulated("small"), str(recipe)), Output(tmp_path / "out"))


def test_a_cancel_stops_everything_and_no_key_is_on_a_command_line(slurm, tmp_path):
    example_recipe(tmp_path, 'mkdir("started", 0700); sleep(600);')
    log = slurm("""
        $MSPROF_CLUSTER -d $PROFILES -m ./gaps.so -o out --slurm --nodes 3 &
        await test -e started
        ps -ww -eo args >commands
        cat /proc/$(pgrep -nf "^[^ ]*msprof-cluster worker")/environ >environment
        scancel 1
        wait $! || echo "stopped"
        await no_jobs
        none_left() { ! pgrep -x "msprof-cluster|srun"; }
        await none_left
    """)
    assert "stopped" in log
    assert not Output(tmp_path / "out").database.exists()
    variables = dict(line.split("=", 1) for line in (tmp_path / "environment").read_text().split("\0") if "=" in line)
    commands = (tmp_path / "commands").read_text()
    assert "--gres=none" in commands
    assert variables["MSPROF_CLUSTER_KEY"].split()[-1] not in commands


def test_the_nightly_job_submits_its_next_night_and_runs_on_its_nodes(slurm, site):
    site.job["executor"] = "slurm"
    site.command("nightly")
    site.capture(1)
    site.capture(2, slower(0.1)).rename(site.root / "later")
    log = slurm(f"""
        has_ended() {{ [[ ! $(squeue -h -j $1) ]]; }}
        waiting() {{ squeue -h -t PENDING -o '%i %j %D %l %r'; }}
        at=$(date -d '12 hours' +%H:%M)
        sbatch --nodes 2 --time 9 $DEPLOY/nightly.sbatch nightly.json $at
        await has_ended 1
        [[ $(squeue -h -o %S) == *T$at:00 ]]
        mv later {site.folder(2)}
        scontrol update job 2 StartTime=now
        await has_ended 2
        echo "waiting: $(waiting)."
        sbatch $DEPLOY/nightly.sbatch nightly.json $at
        await has_ended 4
        echo "still waiting: $(waiting)."
        scontrol --oneliner show job 2
        scancel --name msprof-nightly
        await no_jobs
        cat msprof-nightly.log
    """)
    assert re.findall(r"waiting: (\d+ \S+ \d+ \S+) \w+\.", log) == ["3 msprof-nightly 2 9:00"] * 2
    assert "ExitCode=4:0" in log
    assert kinds(site.history("alerts")) == [("regression", night(2)), ("no_capture", None)]
    assert "--slurm" in Output(site.output / "train/latest").table("RunRecord")[0]["command"]


def test_the_scrontab_entrys_job_and_nightly_with_an_allocation_of_its_own(slurm, site):
    """Debian's Slurm has no scrontab, so the entry's options and command go to sbatch, which takes the same."""
    site.command("nightly")
    site.capture(1)
    site.capture(2).rename(site.root / "later")
    log = slurm(f"""
        sed -e '1i #!/bin/sh' -e 's/^#SCRON/#SBATCH/' -e "s|^30 2 . . . /usr/bin/msprof-cluster|$MSPROF_CLUSTER|" \\
            -e "s|/shared/nightly|$PWD|" $DEPLOY/nightly.scrontab | sbatch
        await no_jobs
        grep index.html nightly.log
        mv later {site.folder(2)}
        sed -i 's/"settle_minutes"/"executor": "slurm", "flags": {{"nodes": 2}}, &/' nightly.json
        $MSPROF_CLUSTER nightly --config nightly.json
        scontrol --oneliner show job 2
    """)
    assert "NumNodes=2" in log
    assert [run["status"] for run in site.history()["runs"]] == ["complete"] * 2


def test_a_coordinator_that_a_signal_ends_is_no_success_under_salloc(slurm, tmp_path):
    example_recipe(tmp_path, 'mkdir("started", 0700); sleep(600);')
    log = slurm("""
        set -m # or a job in the background would ignore SIGINT
        for signal in KILL INT HUP; do
            $MSPROF_CLUSTER -d $PROFILES -m ./gaps.so -o out --slurm --nodes 1 &
            await test -e started
            kill -$signal $(pgrep -f "^[^ ]*msprof-cluster -d")
            wait $! || echo "$signal gave $?"
            await no_jobs
            rmdir started
        done
    """)
    assert all(line in log for line in ("KILL gave 137", "INT gave 130", "HUP gave 129"))


def test_the_time_limit_stops_everything(slurm, tmp_path):
    """No limit is under a minute, so the jobs' ends are moved. Slurm looks at them every 30 s."""
    example_recipe(tmp_path, 'mkdir(getenv("SLURM_JOB_ID"), 0700); sleep(600);')
    log = slurm("""
        $MSPROF_CLUSTER -d $PROFILES -m ./gaps.so -o login --slurm --nodes 3 --time 10 &
        await test -e 1
        sbatch --nodes 3 --time 10 $DEPLOY/workers.sbatch -d $PROFILES -m ./gaps.so -o batch
        await test -e 2
        for job in 1 2; do scontrol update JobId=$job EndTime=now+2; done
        wait $! || echo "stopped"
        await no_jobs
        none_left() { ! pgrep -x "msprof-cluster|srun"; }
        await none_left
        echo "states:" $(squeue -h --states all --format %T)
    """)
    assert "stopped" in log
    assert "states: TIMEOUT TIMEOUT" in log
    assert not any(Output(tmp_path / way).database.exists() for way in ("login", "batch"))
