#!/usr/bin/env bash
# One shard of a run: PROGRAM SHARDS FOLDER [arguments of `tilefuzz run`]. Whenever it is requeued, it
# goes on from its last save. A minute before its time limit, it saves and requeues itself.
#SBATCH --job-name=tilefuzz
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@60
set -u
program=$1 shards=$2 folder=$3
shift 3

"$program" run "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" \
  --out "$folder/shard-$SLURM_ARRAY_TASK_ID" --resume &
run=$!
# Not by SLURM_JOB_ID: for one task that is the array's id, and would requeue every task.
trap 'kill -TERM $run; wait $run; scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"' USR1
# Slurm sends this to the run as well, which then needs a moment to write its reports.
trap 'wait $run' TERM
wait $run
status=$?
# What a finished shard has found, or left unchecked, is for the merge job to report.
if ((status == 1 || status == 3)) &&
  grep -qs '"finished": true' "$folder/shard-$SLURM_ARRAY_TASK_ID/summary.json"; then
  exit 0
fi
exit $status
