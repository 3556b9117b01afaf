#!/usr/bin/env bats
# Randomness is never used twice, and there is no going on without it.
load common
load no_randomness
load watch

# Cuts files wherever a byte is below 8, so that equal runs give equal pieces wherever they lie, and
# counts the long pieces that occur twice. Headers, which are JSON, are left out.
repeats_in() {
  cat "$@" | tr '\0-\7' '\n' | LC_ALL=C grep -aE '.{24}' | LC_ALL=C grep -av '":' | LC_ALL=C sort |
    LC_ALL=C uniq -d | wc -l
}

# Runs a command twice, on three threads, on $1 rows that are all $2.
expect_no_repeats() {
  local run
  yes "$2" | head -n "$1" >rows.csv
  for run in 1 2; do
    fetool --threads 3 "${@:3}" rows.csv --force -o "$run.out"
  done
  assert_equal "$(repeats_in 1.out 2.out)" 0
  assert [ "$(repeats_in 1.out 1.out)" -gt 10 ]
}

@test "no step of any scheme makes the same keystream twice, on one thread or on four" {
  need_watch
  local threads
  for threads in 1 4; do
    run "$WATCH" streams "$threads" "$(supported_isas | tail -n 1)"
    assert_success
    assert_line --regexp '^ok rlwe: keys \([0-9]+ KiB drawn\)$'
    run "$WATCH" streams "$threads" portable planted
    assert_line --partial "FAILED planted stream for each worker; keystream was made twice"
  done
}

@test "equal rows share no bytes within a file or between runs" {
  local task=(--length 2 --bound-x 5 --bound-y 5 --quiet)
  fetool setup rlwe "${task[@]}" -o rlwe
  expect_no_repeats 9000 1,2 encrypt -k rlwe # Several batches.
  fetool setup paillier --params 2048 "${task[@]}" -o paillier
  expect_no_repeats 10 1,2 encrypt -k paillier
  fetool setup function-hiding "${task[@]}" -o hiding
  expect_no_repeats 20 1,2 encrypt -k hiding
  expect_no_repeats 20 1,2 keygen -k hiding
  fetool setup quadratic "${task[@]}" -o quadratic
  expect_no_repeats 10 1,2 encrypt -k quadratic
  fetool setup monchi --length 4 --threshold 0.9 --quiet -o monchi
  expect_no_repeats 3 1,2,3,4 encrypt -k monchi/gate
  fetool setup trio --length 4 --threshold 0.9 --quiet -o trio
  expect_no_repeats 3 1,2,3,4 encrypt -k trio/gate
}

@test "failure of the system's generator stops each command, and nothing is left or lost" {
  local scheme
  for scheme in rlwe function-hiding quadratic multi-client iris; do
    scenario_survives_failures "$scheme"
  done
}
