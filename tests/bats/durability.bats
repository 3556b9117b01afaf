#!/usr/bin/env bats
# Crashes, full disks, interrupts and races.
load common
load faults

# Replaces ann and adds bob in one command, which must then have happened wholly or not at all.
# shellcheck disable=SC2317  # at_every_write calls attempt
enrolling_two() {
  mkdir start && cd start || return
  small_site
  eye old | fetool enroll -k site --id ann
  printf 'ann\nbob\n' >names.txt
  for name in ann bob; do eye "$name"; done | jq -s . >eyes.json
  cd ..
  attempt() { "$@" fetool enroll -k site --quiet --replace --ids names.txt eyes.json; }
}

whole_or_absent() {
  fetool gallery check -k site >/dev/null || return
  if [[ $(fetool gallery list -k site) == ann ]]; then
    ((status != 0)) && fetool match -k site --id ann <(eye old)
  else
    fetool match -k site --id ann <(eye ann) && fetool match -k site --id bob <(eye bob)
  fi
}

# shellcheck disable=SC2317  # at_every_write calls check
@test "an enrolment is whole or absent after kill -9 at any write" {
  enrolling_two
  check() { ((status == 137)) && whole_or_absent; }
  at_every_write signal=KILL 20
}

# shellcheck disable=SC2317
@test "an enrolment is whole or absent when the disk fills at any write" {
  enrolling_two
  check() { ((status == 0 || status == 4)) && whole_or_absent; }
  at_every_write error=ENOSPC 20
}

# shellcheck disable=SC2317
@test "Ctrl-C at any write of setup --force leaves the old setup or the new, and nothing else" {
  mkdir start && (cd start && small_site)
  attempt() { "$@" fetool setup rlwe --length 1 --bound-x 1 --bound-y 1 --quiet --force -o site; }
  check() {
    [[ $(ls -A) == site && $(ls -A site) =~ ^(client.server|master.key.public.key)$ ]] &&
      fetool inspect site >/dev/null
  }
  at_every_write signal=INT 10
}

@test "an output is untouched if it cannot be written whole" {
  fetool setup rlwe --length 4 --bound-x 9 --bound-y 9 -o keys
  mkdir out && echo before >out/x.ct
  refused 4 "out/x.ct: cannot write" bash -c 'ulimit -f 8; fetool encrypt -k keys -o out/x.ct <<<1,2,3,4'
  assert_equal "$(ls -A out) $(cat out/x.ct)" "x.ct before"
  refused 4 "No space left" bash -c 'fetool encrypt -k keys <<<1,2,3,4 >/dev/full'
  refused 4 "cannot write" bash -c 'ulimit -f 8; fetool setup rlwe --params low --quiet -o out/keys'
  assert_equal "$(ls -A out)" x.ct
}

@test "eight processes enrol and match at once, and lose nothing" {
  small_site
  eye shared | fetool enroll -k site --id shared
  worker() {
    for round in 1 2 3; do
      eye "$1.$round" | fetool enroll -k site --quiet --id "$1.$round"
      eye "$1.$round" | fetool match -k site --id "$1.$round"
      eye shared | fetool match -k site --id shared
      eye same | fetool enroll -k site --quiet --id contested --replace
    done
  }
  workers=()
  for number in {1..8}; do
    worker "$number" >"$number.log" &
    workers+=($!)
  done
  for process in "${workers[@]}"; do
    wait "$process"
  done
  assert_equal "$(cat ./*.log | grep -c $'\tmatch\t')" 48
  assert_equal "$(fetool gallery check -k site 2>&1)" "ok: 26 enrolled"
  assert_equal "$(find site/tokens -type f | wc -l)" 26
  run -0 fetool match -k site --id contested <(eye same)
}
