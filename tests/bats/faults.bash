# shellcheck shell=bash
# Injects a fault at each system call that writes, one after another.
WRITING_CALLS=(write pwrite64 fsync fdatasync linkat unlink rename renameat2 mkdir)

# For a test to which the other calls would add only time.
only_at_calls() {
  WRITING_CALLS=("$@")
}

# Runs a command with $2 injected at its $3rd use of the system call $1. Sets status, and fails
# once there is no such use.
with_fault() {
  local call=$1 fault=$2 count=$3
  shift 3
  # The sanitizers' log files would add calls of their own, and the leak check cannot be traced.
  ASAN_OPTIONS=detect_leaks=0:exitcode=99 UBSAN_OPTIONS=exitcode=99 \
    run strace -o "$BATS_TEST_TMPDIR/trace" -e "trace=$call" \
    -e "inject=$call:$fault:when=$count" "$@"
  grep -qE 'INJECTED|--- SIGINT|killed by' "$BATS_TEST_TMPDIR/trace"
}

# Calls `check` after `attempt` has met the fault $1 at each of its writing calls in turn.
at_every_write() {
  local call count faults=0
  strace -o /dev/null true || skip "this machine does not allow strace"
  for call in "${WRITING_CALLS[@]}"; do
    # The sanitizers probe memory with writes of their own, and die if those fail.
    [[ $call != write || -z ${FETOOL_SANITIZED:-} ]] || continue
    for ((count = 1; ; count++)); do
      rm -rf work && cp -r start work && cd work || return
      attempt with_fault "$call" "$1" "$count" || break
      ((${status:-0} != 99)) || fail "a sanitizer objects after $1 at $call number $count: ${output:-}"
      check || fail "after $1 at $call number $count"
      faults=$((faults + 1))
      cd ..
    done
    cd ..
  done
  ((faults >= $2))
}
