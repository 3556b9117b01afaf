# shellcheck shell=bash
# Runs a scheme's scenario while the system's generator fails.

# A key's notes, a database's journal and a store's empty folder are no outputs.
outputs_here() {
  find . -type f -o -name '.fetool-*' | grep -vE '(\.state|-journal|-wal|-shm)$' | sort
}

# Runs one command with its first draw failing, then with its second, and so on until it makes no
# more. Each failure must stop it with a message and leave no output. It may be part of a pipeline,
# so it writes what it saw to $NOTES. With ROLL_BACK set, each try starts from the same files.
through_each_failure() {
  local count status before left work
  work=$(mktemp -d -p "$BATS_TEST_TMPDIR")
  cat >"$work/in"
  [[ -z ${ROLL_BACK:-} ]] || cp -a . "$work/start"
  for ((count = FIRST_DRAW; ; count++)); do
    before=$(outputs_here)
    status=0
    strace -o "$work/trace" -e trace=getrandom -e "inject=getrandom:error=EIO:when=$count" \
      "$FETOOL" --threads 1 "$@" <"$work/in" >"$work/out" 2>"$work/error" || status=$?
    grep -q INJECTED "$work/trace" || break
    left=$(comm -13 <(echo "$before") <(outputs_here))
    # A split, a pool for both holders, and trio's new gallery are stored before the command ends.
    # A second run must finish them.
    if [[ -n $left ]] && ! grep -qvE '^\./(shards|site/holder-0/pool|rekeyed/gallery)/' <<<"$left" &&
      "$FETOOL" "$@" <"$work/in" &>/dev/null; then
      left=
    fi
    if ((status == 4)) && [[ $(<"$work/error") == *"the system's random generator: cannot read"* &&
      -z $left ]] && ! "$FETOOL" inspect "$work/out" &>/dev/null; then
      echo stopped
    else
      echo "fetool $*, draw $count: status $status, $(<"$work/error"), $left"
    fi >>"$NOTES"
    if [[ -n ${ROLL_BACK:-} ]]; then
      find . -mindepth 1 -delete && cp -a "$work/start/." .
    fi
  done
  rm -rf "$work/start"
  cat "$work/out"
  cat "$work/error" >&2
  return "$status"
}

# After all those failures, the scenario must still give its answer.
# shellcheck disable=SC2317  # the scenario calls fetool
scenario_survives_failures() {
  strace -o /dev/null true || skip "this machine does not allow strace"
  export ASAN_OPTIONS=detect_leaks=0
  # The C library may draw first, for its allocator, and can do without.
  FIRST_DRAW=$(($(strace -e trace=getrandom "$FETOOL" --version 2>&1 | grep -c NONBLOCK || true) + 1))
  NOTES=$BATS_TEST_TMPDIR/$1.notes
  mkdir "$BATS_TEST_TMPDIR/$1" && cd "$BATS_TEST_TMPDIR/$1" || return
  load "$PROJECT/tests/bats/scenarios/$1"
  fetool() { through_each_failure "$@"; }
  scenario </dev/null
  assert_equal "$(last_step </dev/null)" "$EXPECTED"
  assert_equal "$(sort -u "$NOTES")" stopped
}
