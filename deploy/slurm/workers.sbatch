#!/bin/bash
# Analyzes profiles with a worker on each node of the job.
#
#     sbatch --nodes 8 --cpus-per-task 32 workers.sbatch -d DIR -m MODE -o OUT
#
#SBATCH --job-name=msprof-cluster
#SBATCH --ntasks-per-node=1
exec "${MSPROF_CLUSTER:-msprof-cluster}" "$@" --slurm
