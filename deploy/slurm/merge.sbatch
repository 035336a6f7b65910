#!/usr/bin/env bash
# Merges the shards in FOLDER into FOLDER/merged: PROGRAM FOLDER. Its exit status is the run's.
#SBATCH --job-name=tilefuzz-merge
#SBATCH --open-mode=append
set -euo pipefail
program=$1 folder=$2

# A shard that never started has no state; the merge names it as missing.
shopt -s nullglob
states=("$folder"/shard-*/state.json)
[[ ! -e $folder/merged ]] || mv -T --backup=numbered "$folder/merged" "$folder/merged.old"
exec "$program" merge "${states[@]%/state.json}" --out "$folder/merged"
