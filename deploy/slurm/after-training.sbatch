#!/bin/bash
# Runs a training step that writes its profiles to DIR on each node's own disk, and analyzes them in the same
# allocation, before the disks are wiped. OUT is a folder that every node sees.
#
#     sbatch --nodes 16 --ntasks-per-node 8 after-training.sbatch DIR OUT MODE[,MODE...] python train.py
#
# With KEEP_RANKS=0,64 in the environment, those ranks' profiles are also copied to OUT/profiles.
# The job's exit code is the training's if that failed, and else the analysis's.
#
#SBATCH --job-name=train-and-analyze
set -uo pipefail
tool=${MSPROF_CLUSTER:-msprof-cluster}
profiles=$1 output=$2 modes=$3
shift 3

srun "$@"
trained=$?

# The profiles of a failed run are the ones most wanted.
"$tool" -d "$profiles" -m "$modes" -o "$output" --slurm --node_local
status=$?
if [[ ${KEEP_RANKS-} ]]; then
    "$tool" collect -d "$profiles" -o "$output/profiles" --rank_list "$KEEP_RANKS" --slurm --node_local || status=$?
fi
exit $((trained ? trained : status))
