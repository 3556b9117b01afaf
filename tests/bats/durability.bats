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

no_drafts() {
  [[ -z $(find . -name '.fetool-*') ]]
}

# shellcheck disable=SC2317
@test "after kill -9 at any write of setup --force, the next command finds the old setup or the new" {
  mkdir start && (cd start && small_site && eye ann | fetool enroll -k site --id ann)
  attempt() { "$@" fetool setup iris --layout daugman --quiet --force -o site; }
  turn=0
  check() {
    local paths=(site site/server/ site/server/party.key) people
    people=$(fetool gallery list -k "${paths[turn++ % 3]}") && no_drafts || return
    [[ $(fetool inspect --json site | jq .setup | uniq -c) == *" 2 "* ]] || return
    if [[ $people == ann ]]; then
      fetool match -k site --id ann <(eye ann)
    else
      [[ -z $people && ! -e site/tokens ]]
    fi
  }
  # Only these change which names there are.
  only_at_calls mkdir rename unlinkat
  at_every_write signal=KILL 20
}

# shellcheck disable=SC2317
@test "when any write of setup --force fails, the old setup or the new is whole" {
  mkdir start && fetool setup rlwe --length 1 --bound-x 1 --bound-y 1 --quiet -o start/keys
  attempt() { "$@" fetool setup rlwe --length 1 --bound-x 1 --bound-y 1 --quiet --force -o keys; }
  check() {
    if ((status == 0)); then
      no_drafts && [[ $(fetool inspect --json keys | jq .setup | uniq -c) == *" 2 "* ]]
    else
      ((status == 4)) && diff -r ../start .
    fi
  }
  at_every_write error=ENOSPC 10
}

# shellcheck disable=SC2317
@test "a killed first setup or replaced output leaves nothing once the command is run again" {
  mkdir start
  attempt() { "$@" fetool setup rlwe --length 4 --bound-x 1 --bound-y 1 --quiet --force -o keys; }
  check() { attempt env && no_drafts; }
  at_every_write signal=KILL 8

  attempt env && mv keys start
  echo 1,1,1,1 >start/y.csv && echo old >start/y.key
  attempt() { "$@" fetool keygen -k keys --quiet --force y.csv -o y.key; }
  at_every_write signal=KILL 4
}

# shellcheck disable=SC2317
@test "a killed device add is finished by running it again" {
  mkdir start && (cd start && small_site)
  attempt() { "$@" fetool device add -k site door --may-enroll --quiet; }
  check() {
    attempt env && no_drafts && [[ $(ls -A site/door) == $'identity.pub\nparty.key\nstate.db' ]] || return
    fetool device list -k site/client | grep -q door &&
      eye ann | fetool enroll -k site/door --id ann --token t | fetool enroll -k site/server
  }
  only_at_calls fsync fdatasync rename
  at_every_write signal=KILL 15
  cd start && attempt env
  refused 2 "already exists" attempt env
  head -c 32 /dev/zero >site/door/.unlisted
  refused 2 "already exists" attempt env
}

# shellcheck disable=SC2317
@test "a killed split is finished by running it again" {
  mkdir start && fetool setup monchi --length 2 --threshold 0.9 --quiet -o start/site
  fetool enroll -k start/site --id ann <<<1,0
  fetool gallery split -k start/site --shards 1 -o start/shards
  fetool enroll -k start/site --id bob <<<0,1
  attempt() { "$@" fetool gallery split -k site --shards 2 --quiet -o shards; }
  check() { attempt env && no_drafts && fetool gallery check -k shards/shard-0; }
  only_at_calls link linkat rename mkdir
  at_every_write signal=KILL 8
}

@test "the draft of a live setup is left alone, and one from release 0.2.0 is erased" {
  small_site
  mkfifo typed
  small_site --force --passphrase-file typed 3>&- &
  # Opening the pipe waits until setup, which has its draft by then, wants the passphrase.
  {
    cp -r site/server site/.fetool-0123456789abcdef
    fetool gallery list -k site >&2
    find site -maxdepth 1 -name '.fetool-*' >drafts
    echo secret
  } >typed
  wait $!
  assert_equal "$(wc -l <drafts) $(grep -c 0123456789abcdef drafts)" "1 0"
  assert_equal "$(fetool inspect --json site | jq .protected | uniq)" true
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
