#!/usr/bin/env bats
# monchi with each party on its own.
# shellcheck disable=SC2034  # monchi.bash reads LENGTH
load common
load monchi

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  new_site
  faces 0 1 2 | fetool enroll -k site/enroller --ids <(printf 'p%s\n' 0 1 2) -o faces.msg
  fetool enroll -k site/server --quiet faces.msg
}

@test "many probes give the same answer apart, across pools and their pieces" {
  LENGTH=64
  new_site --force
  mapfile -t rows < <(seq 0 999 | awk '{ print $1 % 50 }')
  faces "${rows[@]}" | fetool enroll -k site/enroller --ids <(seq 1000) | fetool enroll -k site/server
  fill_pool --searches 17 --gallery-size 1001
  fill_pool --searches 3 --gallery-size 1000
  scores a {35..54}
  run -1 decision a
  assert_output "$(faces {35..54} | fetool match -k site)"
  assert_equal "${#lines[@]} $(grep -c no-match <<<"$output") $(keys_left 0)" "20 5 17"
}

@test "a long message may come through a pipe" {
  LENGTH=512
  new_site --packing integer --force
  faces 7 8 | fetool enroll -k site/enroller --ids <(echo p7 && echo p8) | fetool enroll -k site/server
  assert_equal "$(found 8)" p8
}

@test "a search for one id spends one key" {
  fill_pool --searches 1 --gallery-size 3
  faces 1 | fetool encrypt -k site/gate --id p1 -o p.msg
  refused 3 "claims to be 'p1', not 'p2'" fetool evaluate -k site/server --id p2 p.msg
  fetool evaluate -k site/server p.msg -o a.s
  run -0 decision a
  assert_equal "$output $(keys_left 1)" $'0\tmatch\tp1 2'
  refused 3 "a search for 'p2' alone" fetool match -k site/gate --id p2 a.r0 a.r1
}

@test "an empty gallery matches nobody, and needs no keys" {
  fetool gallery remove -k site/server p0 p1 p2
  scores a 0 1
  run -1 decision a
  assert_output $'0\tno-match\t\n1\tno-match\t'
  scores b 0
  run -1 decision b
  enrol 4 && fill_pool --searches 1 && scores c 4
  run -0 decision c
}

@test "an empty pool exits 5, and its hint refills it" {
  fill_pool --searches 1 --gallery-size 4
  assert_equal "$(keys_left 0)" 4
  scores a 0 && decision a
  assert_equal "$(keys_left 0)" 1
  for search in b c; do
    scores "$search" 1
    refused 5 "refill the pool with" fetool share -k site/holder-0 "$search.s" -o out
  done
  # shellcheck disable=SC2154  # refused sets stderr
  read -r -a options < <(sed -E 's/.*DEALER (.*) -o pool.*/\1/' <<<"$stderr")
  fill_pool --searches 1 --gallery-size 5
  assert_equal "$(keys_left 0)" 0
  fill_pool "${options[@]}"
  run -0 decision c
  assert_equal "$(keys_left 0)" 300
}

@test "a retry gets the same answer, and a pool taken twice gives no keys back" {
  fill_pool --searches 1 --gallery-size 3
  scores a 2 && decision a
  assert_equal "$(ls site/holder-0/pool)" ""
  fetool keygen -k site pool.msg
  assert_equal "$(keys_left 0) $(ls site/holder-0/pool)" "0 "
  cp a.m0 first.m0
  first_round a && second_round a
  cmp a.m0 first.m0
  refused 5 "decided already" fetool match -k site/gate a.r0 a.r1
}

@test "an enrolment that waits for the gallery is refused if its sender is revoked meanwhile" {
  faces 3 | fetool enroll -k site/enroller --id p3 -o late.msg
  exec {lock}<site/server/gallery
  flock --shared "$lock"
  fetool enroll -k site/server late.msg 2>error.txt 3>&- {lock}<&- &
  until grep -q -- "-> FLOCK .* $! " /proc/locks || ! kill -0 $!; do sleep 0.05; done
  fetool device revoke -k site/server enroller
  exec {lock}<&-
  wait $! || status=$?
  assert_equal "$status $(fetool gallery list -k site/server | xargs)" "5 p0 p1 p2"
  assert_regex "$(<error.txt)" "has been revoked"
}

@test "keys that served one search are refused to another" {
  fill_pool --searches 9 --gallery-size 3
  cp -r site/server backup
  scores a 0 && first_round a
  rm -r site/server && mv backup site/server
  scores b 1 2
  refused 5 "have been used" fetool share -k site/holder-0 b.s -o out
  refused 5 "have been used" fetool share -k site/holder-1 b.s -o out
  scores c 1
  run -0 decision c
}

@test "one share alone, one twice, or shares of different searches is an error" {
  fill_pool --searches 2 --gallery-size 3
  scores a 0 && decision a
  scores b 0 && decision b
  for step in "share -k site/holder-0 m" "match -k site/gate r"; do
    read -r -a command <<<"${step% *}"
    round=${step##* }
    refused 3 "without the share of holder-1" fetool "${command[@]}" "a.${round}0"
    refused 3 "without the share of holder-0" fetool "${command[@]}" "a.${round}1"
    refused 3 "is from holder-1, and so is" fetool "${command[@]}" "a.${round}1" "a.${round}1"
    refused 3 "different searches" fetool "${command[@]}" "a.${round}0" "b.${round}1"
  done
}

@test "holders with different pools give no decision, until both have both" {
  fetool keygen -k site/dealer --searches 9 --gallery-size 3 | fetool keygen -k site/holder-0
  fetool keygen -k site/dealer --searches 9 --gallery-size 3 --first-key 0 -o pool.msg
  fetool keygen -k site/holder-1 pool.msg
  scores a 0 && first_round a
  refused 3 "different pools" second_round a
  fetool keygen -k site/holder-0 pool.msg
  scores b 0
  run -0 decision b
}

@test "no message shows an id, and only the gate that asked can read the answer" {
  faces 5 | fetool enroll -k site/enroller --id somebody-secret -o e.msg
  fetool enroll -k site/server e.msg
  fetool device add -k site --role gate side-door
  fill_pool --searches 2 --gallery-size 4
  faces 5 | fetool encrypt -k site/side-door --id somebody-secret -o p.msg
  fetool evaluate -k site/server p.msg -o a.s
  first_round a && second_round a
  refused 3 "was not sealed to gate" fetool match -k site/gate a.r0 a.r1
  run -0 fetool match -k site/side-door a.r0 a.r1
  run -1 grep -rl somebody-secret e.msg p.msg a.* site/holder-0 site/holder-1
  fetool device revoke -k site/server side-door
  refused 5 "revoked" fetool evaluate -k site/server p.msg
}

@test "an old enrolment cannot bring back someone who was removed" {
  refused 3 "'p0' is enrolled already" fetool enroll -k site/server faces.msg
  fetool gallery remove -k site/server p1
  refused 5 "good only once" fetool enroll -k site/server --replace faces.msg
  assert_equal "$(found 0 1)" "p0 -"
}

@test "re-keying passes from party to party, and searches go on meanwhile" {
  fill_pool --searches 9 --gallery-size 3
  fetool gallery remove -k site/server p0
  start_rekey
  scores a 1 && decision a
  scores late 1
  refused 3 "without the share of holder-1" fetool gallery rekey -k site/server half.0 -o out
  fetool gallery rekey -k site/server half.1 half.0 -o update.msg
  refused 3 "key-update.msg" scores b 1
  update_keys update.msg
  refused 3 "re-keyed since" first_round late
  scores b 0 1 2
  run -1 decision b
  assert_output $'0\tno-match\t\n1\tmatch\tp1\n2\tmatch\tp2'

  # Old messages take nobody back to an old key.
  fetool gallery rekey -k site
  refused 5 "no newer" fetool gallery rekey -k site/server keys.msg -o out
  refused 5 "no newer" fetool gallery rekey -k site/server half.0 half.1 -o out
  update_keys update.msg
  assert_equal "$(found 0 1 2)" "- p1 p2"
}

@test "a re-keying does not undo a change that was made during it" {
  start_rekey
  fetool gallery remove -k site/server p1
  refused 3 "has changed since" fetool gallery rekey -k site/server half.0 half.1 -o out
  # The refused halves hold p1, so their keys must not be used again.
  run -3 fetool gallery rekey -k site/server half.0 half.1 -o out
  assert_output --partial "at the dealer"
  fetool gallery rekey -k site/holder-0 old.msg -o again.0
  fetool gallery rekey -k site/server keys.msg -o changed.msg
  for holder in 0 1; do
    refused 5 "keys have been used before" fetool gallery rekey -k "site/holder-$holder" changed.msg -o out
  done
  mv half.1 stale.1
  start_rekey
  refused 3 "different re-keyings" fetool gallery rekey -k site/server half.0 stale.1 -o out
  fetool gallery rekey -k site/server half.0 half.1 -o update.msg
  update_keys site/server/key-update.msg
  assert_equal "$(found 0 1 2)" "p0 - p2"
}
