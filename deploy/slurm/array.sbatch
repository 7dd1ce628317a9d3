#!/bin/bash
# Analyzes profiles with job arrays, and no sockets. PARTS is a folder that every node sees.
#
#     sbatch --cpus-per-task 8 array.sbatch TASKS PARTS -d DIR -m MODE -o OUT
#
# It submits an array of TASKS maps and a reduce that waits for them, and again for each further round. The jobs get
# this one's partition, account and CPUs; give anything else in SBATCH_* variables, which they inherit.
#
#SBATCH --job-name=msprof-cluster
set -euo pipefail
tool=${MSPROF_CLUSTER:-msprof-cluster}
tasks=$1 parts=$2
shift 2

case ${MSPROF_CLUSTER_STAGE:-start} in
map)
    exec "$tool" map --parts "$parts" "$@"
    ;;
reduce)
    "$tool" reduce --parts "$parts" "$@"
    [[ -e $parts/next.plan ]] || exit 0
    ;;
start)
    rm -f -- "$parts/next.plan"
    ;;
esac

# submit STAGE SBATCH_ARGUMENT... prints the job's id.
submit() {
    local id
    id=$(MSPROF_CLUSTER_STAGE=$1 sbatch --parsable --export=ALL --job-name="msprof-$1" \
        ${SLURM_JOB_PARTITION:+"--partition=$SLURM_JOB_PARTITION"} \
        ${SLURM_JOB_ACCOUNT:+"--account=$SLURM_JOB_ACCOUNT"} \
        ${SLURM_CPUS_PER_TASK:+"--cpus-per-task=$SLURM_CPUS_PER_TASK"} "${@:2}") || return
    echo "${id%%;*}"
}

# afterany, so that the reduce runs even if a map failed, and names the part that is missing.
maps=$(submit map --array="0-$((tasks - 1))" "$0" "$tasks" "$parts" "$@")
reduce=$(submit reduce --dependency="afterany:$maps" "$0" "$tasks" "$parts" "$@")
echo "submitted the maps as job $maps, and their reduce as job $reduce"
