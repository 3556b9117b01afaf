#!/usr/bin/env bats
# What the process does when the system gives it little, and what it gives the system.
load common

one_face() {
  fetool setup monchi --length 64 --threshold 0.9 --quiet -o site
  seq -s , 64 >face.csv
  fetool enroll -k site --quiet --id ann face.csv
}

# Runs a command as a user without privileges, in a folder of that user's own.
as_ordinary_user() {
  if ((EUID != 0)); then
    "$@"
  else
    PATH=$PWD/bin:$PATH setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
  fi
}

enter_ordinary_folder() {
  ORDINARY=$(mktemp -d -p /tmp)
  cd "$ORDINARY" && mkdir bin && cp "$FETOOL" bin
  ((EUID != 0)) || chown 65534 . || skip "there is no other user to become"
}

teardown() {
  [[ -z ${ORDINARY:-} ]] || rm -rf "$ORDINARY"
}

@test "a search that can make no thread, or only one, gives the right answer" {
  strace -o /dev/null true || skip "this machine does not allow strace"
  one_face
  for first_failure in 1 2; do
    ASAN_OPTIONS=detect_leaks=0 run -0 strace -o trace -e trace=/clone \
      -e "inject=/clone:error=EAGAIN:when=$first_failure+" fetool match -k site --threads 4 face.csv
    assert_output $'0\tmatch\tann'
    grep -q INJECTED trace
  done
  OMP_STACKSIZE=1000000G OMP_NUM_THREADS=x OMP_PROC_BIND=y run -0 fetool match -k site --threads 4 face.csv
  assert_output $'0\tmatch\tann'
}

@test "under any limit on memory, a search gives the right answer or exits 4" {
  [[ -z ${FETOOL_SANITIZED:-} ]] || skip "the sanitizers need all the address space"
  one_face
  limited() { (ulimit -v "$kilobytes" && exec "$@"); }
  outcomes=
  for ((kilobytes = 12000; kilobytes < 400000; kilobytes += kilobytes / 12)); do
    limited fetool --version &>/dev/null || continue
    run limited fetool match -k site --threads 4 face.csv
    [[ "$status $output" == $'0 0\tmatch\tann' || $status == 4 ]] || fail "at $kilobytes: $status $output"
    outcomes+=$status
  done
  assert_regex "$outcomes" "4.*0"
}

@test "the process cannot be dumped, nor read by its user's other processes" {
  enter_ordinary_folder
  as_ordinary_user mkfifo typed
  # Opening the pipe waits until fetool wants the passphrase.
  # shellcheck disable=SC2016  # the inner shell expands these
  run -0 as_ordinary_user bash -c '
    fetool setup quadratic --passphrase-file typed --length 1 --bound-x 1 --bound-y 1 -o keys &
    { cat "/proc/$!/environ" "/proc/$!/limits" >&2; echo secret; } >typed
    wait $!'
  assert_output --partial "environ: Permission denied"
  [[ $(ulimit -Hc) == 0 ]] || assert_output --regexp "Max core file size +1 +1 +bytes"
}

@test "an ordinary user still gets nameless drafts, descriptors and a benchmark's own peak of memory" {
  enter_ordinary_folder
  run -0 as_ordinary_user bash -ec '
    fetool setup rlwe --length 4 --bound-x 9 --bound-y 9 --quiet -o keys
    fetool keygen -k keys <(echo 1,1,1,1) -o y.key
    for round in first second; do fetool encrypt -k keys <(echo 1,2,3,4) -o x.ct; done
    fetool decrypt -k y.key x.ct -o /dev/fd/1'
  assert_line 10
  [[ -z ${FETOOL_SANITIZED:-} ]] || skip "the sanitizers' own memory would count"
  # A peak that was never reset could not fall.
  as_ordinary_user fetool bench rlwe --params low --runs 1 --json >rows.json
  assert_equal "$(jq -s 'map(.peak_memory_bytes) | . != sort and min > 0' rows.json)" true
}

@test "the default number of threads is what nproc prints" {
  local setting
  for setting in OMP_NUM_THREADS={3,'5,2',0,many,} OMP_THREAD_LIMIT=1; do
    run -0 --separate-stderr env "$setting" fetool bench rlwe --params low --runs 1 --json
    assert_equal "$(jq -s '.[0].threads' <<<"$output")" "$(env "$setting" nproc)"
  done
}
