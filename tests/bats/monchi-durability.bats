#!/usr/bin/env bats
# monchi through crashes, retries and races.
# shellcheck disable=SC2317,SC2030,SC2031  # at_every_write calls attempt and check
load common
load faults
load monchi

# What a later command can see changes only when a name does: SQLite commits by an unlink.
# shellcheck disable=SC2034  # at_every_write reads it
WRITING_CALLS=(linkat rename renameat2 unlink)

# Runs a command in the folder that each attempt starts from.
starting_with() {
  mkdir start
  (cd start && new_site && enrol 0 1 && "$@")
}

# a.s and rival.s name the same one-time keys, as after the server was restored from a backup.
rival_searches() {
  fill_pool --searches 1 --gallery-size 2
  cp -r site/server backup
  scores rival 0
  rm -r site/server && mv backup site/server
  scores a 1
}

@test "an enrolment is whole or absent after kill -9 at any point" {
  starting_with eval 'faces 2 3 >new.csv && printf "p1\np3\n" >names.txt'
  attempt() { "$@" fetool enroll -k site --quiet --replace --ids names.txt new.csv; }
  check() { [[ $(found 0 1 2 3) =~ ^(p0 p1 - -|p0 - p1 p3)$ ]]; }
  at_every_write signal=KILL 3
}

@test "a holder that is killed at any point answers one search, and never two" {
  starting_with rival_searches
  WRITING_CALLS+=(fsync fdatasync)
  attempt() { "$@" fetool share -k site/holder-0 a.s -o a.m0; }
  check() {
    if fetool share -k site/holder-0 rival.s -o rival.m0 2>/dev/null; then
      [[ ! -e a.m0 ]] && ! fetool share -k site/holder-0 a.s -o a.m0 2>/dev/null
    else
      [[ $(decision a) == $'0\tmatch\tp1' ]]
    fi
  }
  at_every_write signal=KILL 4
}

@test "a second round that fails at any point can be run again" {
  starting_with eval 'rival_searches && first_round a'
  WRITING_CALLS+=(fsync fdatasync)
  attempt() { "$@" fetool share -k site/holder-0 a.m0 a.m1 -o a.r0; }
  check() { second_round a && [[ $(fetool match -k site/gate a.r0 a.r1) == $'0\tmatch\tp1' ]]; }
  at_every_write error=ENOSPC 4
}

@test "a re-keying that is killed at any point loses no template" {
  starting_with true
  attempt() { "$@" fetool gallery rekey -k site --quiet; }
  check() {
    fetool gallery rekey -k site --quiet && [[ $(found 0 1 2) == "p0 p1 -" ]] &&
      [[ $(find site/server/gallery -type f | wc -l) == 1 ]]
  }
  at_every_write signal=KILL 12
}

@test "of two searches that race for the same keys, only one gets them" {
  new_site && enrol 0 1 && rival_searches
  for search in a rival a rival a rival; do
    count=$((count + 1))
    fetool share -k site/holder-0 "$search.s" -o "$search.$count.m0" 2>/dev/null &
  done
  wait
  [[ $(echo ./*.m0) =~ ^(./a.1.m0 ./a.3.m0 ./a.5.m0|./rival.2.m0 ./rival.4.m0 ./rival.6.m0)$ ]]
  assert_equal "$(sha256sum ./*.m0 | cut -c 1-64 | uniq | wc -l)" 1
}

@test "six processes enrol and search at once, and share no position or key" {
  new_site && fill_pool --searches 12 --gallery-size 6
  worker() {
    enrol "$1"
    for _ in 1 2; do
      scores "$1" "$1" && decision "$1" --probe "$1.p"
    done
  }
  workers=()
  for face in {0..5}; do
    worker "$face" >"$face.log" &
    workers+=($!)
  done
  for face in {0..5}; do
    wait "${workers[face]}"
    assert_equal "$(cut -f 3- "$face.log" | xargs)" "p$face p$face"
  done
}
