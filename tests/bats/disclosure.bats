#!/usr/bin/env bats
# keygen refuses rows that, with those issued before, would give plaintexts away.
load common
load faults
load functions

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  local sizes=(--bound-x 9 --bound-y 9)
  keys_of rlwe rlwe --length 3 "${sizes[@]}"
  keys_of paillier paillier --length 3 "${sizes[@]}"
  keys_of paillier paillier-clients --clients 3 --length 2 "${sizes[@]}"
  keys_of multi-client multi-client --clients 3 --length 2 "${sizes[@]}"
}

setup() {
  cd "$BATS_TEST_TMPDIR" && cp -r "$BATS_FILE_TMPDIR"/* .
}

# Each runs keygen with the options in KEY on the rows in $1, which spaces separate.
issued() {
  run -0 fetool keygen "${KEY[@]}" --force -o y.key "${@:2}" < <(tr ' ' '\n' <<<"$1")
  assert_output ""
}

not_issued() {
  refused 5 "$2" fetool keygen "${KEY[@]}" --quiet -o refused.key < <(tr ' ' '\n' <<<"$1")
  assert [ ! -e refused.key ]
}

@test "rows that give the whole vector are refused, at once or one by one, and their combinations are not" {
  for scheme in rlwe paillier; do
    KEY=(-k "$scheme")
    not_issued "1,1,0 0,1,1 1,0,1" "these weights would give the whole vector away; --reveal"
    issued 1,2,3
    issued "4,5,6 1,2,3"
    issued "1,2,3 7,8,9 -2,-4,-6 0,0,0"
    not_issued 7,8,8 "with those issued under this key before"
    issued 3,3,3
  done
}

@test "--reveal serves one command, and its rows count" {
  KEY=(-k rlwe)
  issued "1,0,0 0,1,0 0,0,1" --reveal
  assert_equal "$(fetool encrypt -k rlwe <<<7,-8,9 | fetool decrypt -k y.key)" 7,-8,9
  not_issued "1,0,0 0,1,0 0,0,1" "whole vector"
  issued 0,0,1
  KEY=(-k paillier)
  issued "1,0,0 0,1,0" --reveal
  not_issued 0,0,1 "whole vector"
}

@test "a vector of 16 or more allows half as many rows, one of 15 all but one, and one of 1 any" {
  keys_of rlwe 16 --length 16 --bound-x 1 --bound-y 1
  KEY=(-k 16)
  not_issued "$(unit_rows 16 1 9)" "half the 16 entries"
  issued "$(unit_rows 16 1 5)"
  issued "$(unit_rows 16 2 8)"
  not_issued "$(unit_rows 16 16 16)" "half the 16 entries"
  keys_of rlwe 15 --length 15 --bound-x 1 --bound-y 1
  KEY=(-k 15)
  issued "$(unit_rows 15 1 14)"
  not_issued "$(unit_rows 15 15 15)" "whole vector"
  keys_of rlwe 1 --length 1 --bound-x 1 --bound-y 9
  KEY=(-k 1)
  issued "1 2 3"
}

@test "no row, and no combination of rows, may weigh one client alone" {
  for options in "paillier-clients --label may" multi-client/client-1.key multi-client/client-3.key; do
    read -r -a KEY <<<"-k $options"
    not_issued 0,0,1,1,0,0 "client 2's values alone"
    issued "1,0,1,0,1,0 0,1,0,1,0,1 1,1,1,1,1,1"
    not_issued 1,1,1,1,0,0 "client 3's values alone"
    not_issued 3,2,1,2,1,2 "client 1's values alone"
    issued 1,0,-1,0,0,0
    not_issued 0,0,2,0,3,0 "alone"
    issued 0,0,2,0,3,0 --reveal
    not_issued 0,1,0,2,0,3 "alone"
  done
}

@test "paillier's rows add up only within a label" {
  KEY=(-k paillier-clients --label may)
  issued 1,1,1,1,1,1
  not_issued 1,1,1,1,1,2 "under the label 'may' before"
  KEY=(-k paillier-clients --label june)
  issued 1,1,1,1,1,2
}

@test "the sums of the clients' vectors, entry by entry, are no leak" {
  for length in 1 16; do
    keys_of multi-client "$length" --clients 2 --length "$length" --bound-x 9 --bound-y 9
    KEY=(-k "$length/client-1.key")
    issued "$(unit_rows "$length" 1 "$length" | sed 's/.*/&,&/')"
  done
}

@test "quadratic forms count by what they compute" {
  keys_of quadratic keys --length 2 --bound-x 9 --bound-y 9
  KEY=(-k keys)
  not_issued "1,0,0,0 0,0,0,1" "up to its signs"
  issued 1,2,0,1
  issued "1,0,2,1 2,2,2,2 0,1,-1,0"
  not_issued 1,0,0,1 "up to its signs"
}

@test "function-hiding answers any number of queries, and keeps no state" {
  keys_of function-hiding keys --length 2 --bound-x 9 --bound-y 9
  KEY=(-k keys)
  issued "1,0 0,1 1,1"
  issued 1,2 --reveal
  assert_equal "$(ls keys)" master.key
}

@test "of commands that race, no more succeed than are harmless together" {
  keys_of rlwe keys --length 16 --bound-x 1 --bound-y 1
  for row in {1..12}; do
    (
      unit_rows 16 "$row" "$row" | fetool keygen -k keys -o "$row.key" && echo 0 >"$row.status" ||
        echo $? >"$row.status"
    ) &
  done
  wait
  assert_equal "$(sort ./*.status | xargs)" "0 0 0 0 0 0 0 0 5 5 5 5"
  assert_equal "$(find . -maxdepth 1 -name '*.key' | wc -l)" 8
}

@test "a master key whose record is lost, older or another's needs --reveal" {
  KEY=(-k rlwe)
  issued 1,0,0
  cp rlwe/master.key.state older
  issued 0,1,0
  mv rlwe/master.key.state newest
  not_issued 0,0,1 "master.key.state, which records how, is missing"
  run -0 fetool keygen -k rlwe --reveal -o revealed.key <<<0,0,1
  assert_output --partial "go unrecorded"
  not_issued 0,0,1 "is missing"
  fetool keygen -k paillier -o other.key <<<1,0,0
  for state in older paillier/master.key.state; do
    cp "$state" rlwe/master.key.state
    not_issued 0,0,1 "an older copy, or another key's"
  done
  mv newest rlwe/master.key.state
  issued 1,1,0
}

@test "a master key that can keep no record needs --reveal" {
  refused 5 "piped key" fetool keygen -k <(cat rlwe/master.key) -o y.key <<<1,2,3
  fetool keygen -k <(cat rlwe/master.key) --reveal -o piped.key <<<1,2,3
  ln paillier/master.key twin.key
  refused 5 "hard link" fetool keygen -k twin.key -o y.key <<<1,2,3
  chmod a-w rlwe
  refused 5 "cannot be written" unprivileged keygen -k rlwe -o y.key <<<1,2,3
  unprivileged keygen -k rlwe --reveal -o y.key <<<1,2,3
  chmod u+w rlwe
}

@test "a large key is rewritten only as the rank passes each sixteenth of its length" {
  keys_of rlwe keys --length 96 --bound-x 1 --bound-y 1
  KEY=(-k keys)
  mark() { fetool inspect --json keys/master.key | jq '.details.mark[:16] | tonumber'; }
  issued "$(unit_rows 96 1 1)"
  issued "$(unit_rows 96 2 5)"
  assert_equal "$(mark)" 1
  issued "$(unit_rows 96 6 6)"
  assert_equal "$(mark)" 2
  not_issued "$(unit_rows 96 7 49)" "half the 96"
}

@test "the state shows no weights, and does not grow with rows that add nothing" {
  keys_of rlwe keys --length 4 --bound-x 1 --bound-y 2000000000
  KEY=(-k keys)
  issued 1,0,0,0
  # These would be stored as they are, and spell "aaa".
  issued 0,1,6381921,6381921
  run -1 grep -cP 'aaa\x00' keys/master.key.state
  before=$(cat keys/master.key* | sha256sum)
  issued "5,2,12763842,12763842 9,0,0,0"
  assert_equal "$(cat keys/master.key* | sha256sum)" "$before"
}

# shellcheck disable=SC2317  # at_every_write calls attempt and check
@test "after kill -9 at any write, a key that got out is on record, and the master key works" {
  mkdir start && mv rlwe start/keys
  attempt() { "$@" fetool keygen -k keys -o y.key <<<$'1,0,0\n0,1,0'; }
  check() {
    if [[ -e y.key ]]; then
      cp keys/master.key alone.key
      refused 5 "whole vector" fetool keygen -k keys <<<0,0,1 || return
      refused 5 "is missing" fetool keygen -k alone.key <<<0,0,1 || return
    fi
    fetool keygen -k keys -o again.key <<<1,1,0
  }
  at_every_write signal=KILL 15
}
