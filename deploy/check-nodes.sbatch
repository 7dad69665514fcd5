#!/usr/bin/env bash
# Checks every node of the allocation, and compares them. The arguments go to `truepeak run`; see docs/cluster.md.
#   sbatch --nodes=32 --gpus-per-node=8 check-nodes.sbatch
#SBATCH --job-name=truepeak
#SBATCH --output=truepeak-%j.log
#SBATCH --time=10
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --no-kill
set -euo pipefail

truepeak=${TRUEPEAK:-truepeak}
folder=truepeak-$SLURM_JOB_ID
(($#)) || set -- --together

# Of the job's time limit, this much is kept for stopping nodes that hang, and for comparing.
kept_seconds=90
seconds=$(($(SLURM_TIME_FORMAT=%s squeue --noheader --jobs="$SLURM_JOB_ID" --format=%e) - $(date +%s) - kept_seconds))
if ((seconds <= 0)); then
  echo "The time limit is too short: give --time=2 or more." >&2
  exit 2
fi

rm -rf "$folder/runs" # a requeued job must not pass on its earlier results
mkdir -p "$folder/runs" "$folder/logs"
scontrol show hostnames "$SLURM_JOB_NODELIST" >"$folder/hosts"

# A step for each node, because a step is given up on all its nodes if it cannot start on one. The inner timeout lets
# truepeak save what it has; the outer one is for a node that no longer answers.
while read -r host; do
  TRUEPEAK_HOST=$host timeout --kill-after=5 $((seconds + 20)) \
    srun --nodelist="$host" --nodes=1 --ntasks=1 --cpu-bind=none --export=ALL \
    timeout --kill-after=10 "$seconds" "$truepeak" run "$@" --json "$folder/runs/{host}.json" \
    </dev/null >"$folder/logs/$host.log" 2>&1 &
done <"$folder/hosts"
wait

expected=(--expect-hosts "$folder/hosts")
# Slurm gives this as [TYPE:]COUNT.
[[ -z ${SLURM_GPUS_PER_NODE:-} ]] || expected+=(--expect-gpus "${SLURM_GPUS_PER_NODE##*:}")
exec "$truepeak" compare "$folder/runs" "${expected[@]}" --json "$folder/fleet.json" --html "$folder/fleet.html"
