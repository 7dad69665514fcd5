#!/usr/bin/env bash
# Checks every node of the allocation and the network between them, and compares them. The arguments go to
# `truepeak run`; see docs/cluster.md. It is one file, because sbatch copies nothing but the script.
#   sbatch --nodes=32 --gpus-per-node=8 check-nodes.sbatch
#SBATCH --job-name=truepeak
#SBATCH --output=truepeak-%j.log
#SBATCH --time=30
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --no-kill
set -euo pipefail

# Of the job's time limit, this much is kept for stopping nodes that hang, and for comparing.
kept_seconds=90
# With less, a healthy run of nccl-tests could be stopped, and look like one that hung.
fewest_link_seconds=60
# Only large messages show a link's speed. nccl-tests lowers the sizes that a GPU has no room for.
nccl_flags=(--minbytes 1G --maxbytes 4G --stepfactor 2 --ngpus 1 --warmup_iters 2 --iters 5 --check 1)

refuse() {
  echo "$1" >&2
  exit 2
}

# For the end of the log, where the verdict could be taken for one on everything.
gaps=()
unfinished=0
note_gap() { gaps+=("$1"); }

seconds_left() { echo $((deadline - $(date +%s))); }

# print_pairs ROUND NODE... prints that round's pairs, one on a line. Rounds count from 0.
#
# This is a round-robin tournament. The players are the numbers modulo an odd count, and two meet in the round that is
# their sum, so no two meet twice. The one who would meet itself gets the spare node, or rests if there is none.
# Players k and -k are neighbours in the list of nodes, in its first half if k is even, and otherwise in its second.
# So the even rounds pair nodes that are near, often on one switch, and the odd rounds cross half of the list.
print_pairs() {
  local round=$1 nodes=("${@:2}") node_of=() next=0 first k player partner spare=
  local count=$((${#nodes[@]} - 1 | 1))
  ((${#nodes[@]} % 2)) || spare=${nodes[next++]}
  node_of[0]=${nodes[next++]}
  for first in 2 1; do
    for ((k = first; 2 * k < count; k += 2)); do
      node_of[k]=${nodes[next++]}
      node_of[count - k]=${nodes[next++]}
    done
  done
  for ((player = 0; player < count; player++)); do
    partner=$(((round + count - player) % count))
    if ((player < partner)); then
      echo "${node_of[player]} ${node_of[partner]}"
    elif ((player == partner)) && [[ -n $spare ]]; then
      echo "$spare ${node_of[player]}"
    fi
  done
}

# rounds_for NODES WANTED prints how many rounds there are before a pair would meet again.
rounds_for() {
  local most=$(($1 < 2 ? 0 : $1 - 1 | 1))
  echo $(($2 < most ? $2 : most))
}

# Slurm gives the request as [TYPE:]COUNT, or several of these with commas.
requested_gpus() {
  local requests request sum=0
  IFS=, read -ra requests <<<"$SLURM_GPUS_PER_NODE"
  for request in "${requests[@]}"; do sum=$((sum + ${request##*:})); done
  echo "$sum"
}

gpus_of_a_node() {
  if [[ -n ${SLURM_GPUS_PER_NODE:-} ]]; then
    requested_gpus
  elif [[ -n ${SLURM_GPUS_ON_NODE:-} ]]; then
    echo "$SLURM_GPUS_ON_NODE"
  else
    timeout --kill-after=5 30 nvidia-smi --list-gpus 2>/dev/null | grep -c '^GPU ' || true
  fi
}

find_nccl_tests() {
  local place places=(all_reduce_perf_mpi all_reduce_perf)
  [[ -z ${NCCL_TESTS:-} ]] || places=("$NCCL_TESTS"{,/build}/all_reduce_perf{_mpi,} "$NCCL_TESTS")
  for place in "${places[@]}"; do
    type -P "$place" && return
  done
}

# run_step SECONDS TASKS-ON-EACH NODES COMMAND... The inner timeout lets the command save what it has; the outer one is
# for a node that no longer answers. With --overlap, no step waits for an earlier one that cannot be killed.
run_step() {
  local seconds=$1 tasks=$2 nodes
  read -ra nodes <<<"$3"
  timeout --kill-after=5 $((seconds + 20)) \
    srun --nodelist="${3// /,}" --nodes=${#nodes[@]} --ntasks=$((${#nodes[@]} * tasks)) --ntasks-per-node="$tasks" \
    --overlap --kill-on-bad-exit=1 --cpu-bind=none --export=ALL \
    timeout --kill-after=10 "$seconds" "${@:4}" </dev/null
}

# A step for each node, because a step is given up on all its nodes if it cannot start on one.
check_nodes() {
  local seconds=$1 host
  shift
  (($#)) || set -- --together
  if ((gpus > 1)); then
    [[ $1 != -* ]] || set -- checkup "$@"
    set -- p2p "$@"
  fi
  for host in "${hosts[@]}"; do
    TRUEPEAK_HOST=$host run_step "$seconds" 1 "$host" "$truepeak" run "$@" --json "$folder/runs/{host}.json" \
      >"$folder/logs/$host.log" 2>&1 &
  done
  wait
}

# Where srun serves no MPI by default, each process would test its own GPU and never use a link. Each kind is tried on
# the given node, because `srun --mpi=list` also names those whose library is missing.
choose_mpi() {
  [[ -z ${SLURM_MPI_TYPE:-} && $(scontrol show config) =~ MpiDefault\ *=\ *(none|\(null\)) ]] || return 0
  local kind
  for kind in pmix pmi2; do
    if SLURM_MPI_TYPE=$kind run_step 10 1 "$1" true >/dev/null 2>&1; then
      export SLURM_MPI_TYPE=$kind
      return
    fi
  done
}

# test_link NAME SECONDS NODES. The log's first line tells `compare` who took part, even if nothing follows it.
test_link() {
  {
    echo "# hosts: $3"
    run_step "$2" "$gpus" "$3" "$nccl_tests" "${nccl_flags[@]}" ||
      printf '\n# The step ended with status %s. Its time limit was %s s.\n' $? "$2"
  } >"$folder/links/$1-${3// /+}.log" 2>&1
}

# test_stage NAME STAGES-LEFT tests, all at once, the sets of nodes on the lines of its input.
test_stage() {
  local left seconds nodes
  left=$(seconds_left)
  if ((left < fewest_link_seconds)); then
    note_gap "The time limit left no time for the stage '$1' of nccl-tests: give a longer --time."
    unfinished=1
    return
  fi
  seconds=$((left / $2 > fewest_link_seconds ? left / $2 : fewest_link_seconds))
  seconds=$((seconds < most_link_seconds ? seconds : most_link_seconds))
  mkdir -p "$folder/links"
  while read -r nodes; do
    test_link "$1" "$seconds" "$nodes" &
  done
  wait
}

test_links() {
  local host alive=() rounds round
  # A dead node fails the comparison anyway, and would only cost its partners a round each.
  for host in "${hosts[@]}"; do
    if [[ -e $folder/runs/$host.json ]]; then
      alive+=("$host")
    else
      note_gap "The links of $host were not tested, because it saved no run."
    fi
  done
  ((${#alive[@]})) || return 0
  choose_mpi "${alive[0]}"
  rounds=$(rounds_for ${#alive[@]} "$wanted_rounds")
  ((gpus < 2)) || test_stage alone $((rounds + 1)) < <(printf '%s\n' "${alive[@]}")
  for ((round = 0; round < rounds; round++)); do
    test_stage "round$((round + 1))" $((rounds - round)) < <(print_pairs "$round" "${alive[@]}")
  done
  ((rounds > 0)) || note_gap "The network was not tested, because no round of pairs ran."
}

compare_all() {
  local arguments=("$folder/runs")
  [[ ! -d $folder/links ]] || arguments+=("$folder/links")
  arguments+=(--expect-hosts "$folder/hosts")
  [[ -z ${SLURM_GPUS_PER_NODE:-} ]] || arguments+=(--expect-gpus "$gpus")
  [[ -z ${TRUEPEAK_NETWORK:-} ]] || arguments+=(--network "$TRUEPEAK_NETWORK")
  "$truepeak" compare "${arguments[@]}" --json "$folder/fleet.json" --html "$folder/fleet.html"
}

main() {
  truepeak=${TRUEPEAK:-truepeak}
  folder=truepeak-$SLURM_JOB_ID
  wanted_rounds=${TRUEPEAK_ROUNDS:-3}
  most_link_seconds=${TRUEPEAK_LINK_SECONDS:-300}
  [[ $wanted_rounds =~ ^(0|[1-9][0-9]*)$ ]] ||
    refuse "TRUEPEAK_ROUNDS is '$wanted_rounds', which is no number of rounds."
  [[ $most_link_seconds =~ ^[1-9][0-9]*$ ]] ||
    refuse "TRUEPEAK_LINK_SECONDS is '$most_link_seconds', which is no number of seconds."
  local more_flags seconds status=0
  read -ra more_flags <<<"${TRUEPEAK_NCCL_FLAGS:-}"
  nccl_flags+=("${more_flags[@]}")

  deadline=$(($(SLURM_TIME_FORMAT=%s squeue --noheader --jobs="$SLURM_JOB_ID" --format=%e) - kept_seconds))
  seconds=$(seconds_left)
  ((seconds > 0)) || refuse "The time limit is too short: give --time=2 or more."

  rm -rf "$folder/runs" "$folder/links" # a requeued job must not pass on its earlier results
  mkdir -p "$folder/runs" "$folder/logs"
  scontrol show hostnames "$SLURM_JOB_NODELIST" >"$folder/hosts"
  mapfile -t hosts <"$folder/hosts"
  gpus=$(gpus_of_a_node)

  if ((gpus == 0)); then
    note_gap "No link was tested, because the number of GPUs is not known: give --gpus-per-node."
    check_nodes "$seconds" "$@"
  elif nccl_tests=$(find_nccl_tests); then
    # A node that hangs takes at most half of the time. What the check-up does not need goes to the links.
    check_nodes $(((seconds + 1) / 2)) "$@"
    test_links
  else
    note_gap "The network was not tested, because all_reduce_perf is not in ${NCCL_TESTS:-the PATH}. Build NVIDIA's \
nccl-tests with MPI=1, and name its folder in NCCL_TESTS."
    check_nodes "$seconds" "$@"
  fi

  compare_all || status=$?
  ((${#gaps[@]} == 0)) || printf '%s\n' "" "${gaps[@]}"
  exit $((status ? status : unfinished))
}

# The tests read the file for its functions.
[[ ${BASH_SOURCE[0]} != "$0" ]] || main "$@"
