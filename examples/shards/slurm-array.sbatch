#!/usr/bin/env bash
# Usage: sbatch --wait --array=0-LAST slurm-array.sbatch SHARDS JOB ANSWERS
# Task N runs JOB, from `fetool scatter`, on SHARDS/shard-N, and writes ANSWERS/shard-N.msg. Give
# each job an ANSWERS of its own. The nodes must see all three, and have fetool on their PATH.
# Slurm runs a task again if its node is lost. After any other failure, submit again with just those
# numbers in --array. Options on sbatch's command line override the ones below.
# sbatch's status speaks only for the tasks that ran; `fetool match` names any shard that is missing.
#SBATCH --job-name=fetool-search
#SBATCH --cpus-per-task=2
#SBATCH --requeue
set -euo pipefail

shard=shard-${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array}
mkdir -p -- "$3"
# The answer appears whole or not at all. If it does not, one to an earlier job must not stand in.
rm -f -- "$3/$shard.msg"
exec fetool evaluate --threads "$SLURM_CPUS_PER_TASK" --keys "$1/$shard" -o "$3/$shard.msg" -- "$2"
