#!/bin/bash
# Runs `nightly` now and then every night, on a cluster with neither cron nor scrontab.
#
#     sbatch --cpus-per-task 8 nightly.sbatch CONFIG [TIME]
#
# TIME is what sbatch's --begin takes, and 02:30 by default. Each job gets this one's name, partition, account, QOS,
# nodes, CPUs and time limit; give anything else in SBATCH_* variables, which they inherit. Give each config its own
# --job-name. To stop: scancel --name msprof-nightly --user "$USER"
#
#SBATCH --job-name=msprof-nightly
#SBATCH --ntasks-per-node=1
#SBATCH --time=04:00:00
#SBATCH --output=%x.log
#SBATCH --open-mode=append
set -uo pipefail
config=${1:?usage: sbatch nightly.sbatch CONFIG [TIME]} time=${2:-02:30}

# The next night is submitted first, so that a crash or the time limit does not end the chain. One that is waiting
# already, because this job was requeued or the script submitted twice, is enough.
is_chained() {
    [[ $(squeue --noheader --user="$(id -u)" --name="$SLURM_JOB_NAME" --states=PENDING) ]] ||
        sbatch --begin="$time" --job-name="$SLURM_JOB_NAME" --nodes="$SLURM_JOB_NUM_NODES" \
            --time="$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%l)" \
            ${SLURM_JOB_PARTITION:+"--partition=$SLURM_JOB_PARTITION"} \
            ${SLURM_JOB_ACCOUNT:+"--account=$SLURM_JOB_ACCOUNT"} \
            ${SLURM_JOB_QOS:+"--qos=$SLURM_JOB_QOS"} \
            ${SLURM_CPUS_PER_TASK:+"--cpus-per-task=$SLURM_CPUS_PER_TASK"} "$0" "$config" "$time"
}

is_chained
chained=$?
"${MSPROF_CLUSTER:-msprof-cluster}" nightly --config "$config"
status=$?
if ((chained)) && ! is_chained; then
    echo "error: the next night could not be submitted, so this was the last" >&2
    exit 1
fi
exit "$status"
