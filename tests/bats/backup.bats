#!/usr/bin/env bats
# backup and restore.
# shellcheck disable=SC2154,SC2317,SC2030,SC2031  # run sets stderr; at_every_write calls attempt and check
load common
load faults
load monchi

back_up() {
  local party
  for party; do
    fetool backup -k "site/$party" --quiet -o "$party.bak" || return
  done
}

# As on a host of its own, with no other party beside it.
restore_apart() {
  local party
  for party; do
    rm -rf "site/$party" host && fetool restore "$party.bak" --quiet -o "host/$party" >/dev/null &&
      mv "host/$party" site || return
  done
}

give_to_all() {
  fetool keygen -k site/holder-0 --quiet "$1" && fetool keygen -k site/holder-1 --quiet "$1" &&
    fetool keygen -k site/server --quiet "$1"
}

pooled_site() {
  new_site --capacity 2 && enrol 0 1
  fetool keygen -k site/dealer --searches 30 --quiet -o old.pool && give_to_all old.pool
}

opens() {
  scores now 1 && [[ $(decision now) == $'0\tmatch\tp1' ]]
}

# Deals as the last error's hint says.
follow_hint() {
  read -r -a options < <(sed -E 's/.*DEALER (.*) -o pool.*/\1/' <<<"$stderr")
  fetool keygen -k site/dealer --quiet "${options[@]}" -o new.pool
}

@test "a whole folder comes back with its tokens, and says what is undone" {
  small_site
  eye alice >eye.json && fetool enroll -k site --id alice eye.json
  fetool backup -k site -o site.bak
  fetool gallery remove -k site alice
  assert_equal "$(stat -c %a site.bak) $(fetool inspect --json site.bak | jq -r .kind)" "600 backup"
  refused 2 "already exists" fetool backup -k site -o site.bak
  refused 2 "already exists" fetool restore site.bak -o site
  refused 2 "is the folder of server" fetool restore site.bak --force -o site/server
  run -0 fetool restore site.bak --force -o site
  assert_output --partial "$(fetool inspect --json site.bak | jq -r .details.made); removals and revocations"
  run -0 fetool match -k site --id alice eye.json
  assert_equal "$(find site -perm /077 ! -name identity.pub ! -name site)" ""
}

@test "a challenge that was open at the backup is good for nothing after the restore" {
  small_site
  eye alice >eye.json && fetool enroll -k site/client --id alice --token token eye.json | fetool enroll -k site/server
  fetool challenge -k site/server --id alice | fetool encrypt -k site/client --token token --challenge - eye.json -o p.msg
  back_up server
  fetool match -k site/server p.msg
  restore_apart server
  refused 5 "has been used already" fetool match -k site/server p.msg
}

@test "ltp's parties come back, and take no query or response twice" {
  fetool setup ltp --params 2048 --quiet -o site
  fetool enroll -k site --id alice "$EXAMPLES/alice.pgm"
  fetool challenge -k site/server --id alice |
    fetool encrypt -k site/device --id alice --challenge - "$EXAMPLES/alice.pgm" -o p.msg
  back_up server device
  fetool evaluate -k site/server p.msg -o r.msg && fetool match -k site/device --id alice r.msg
  restore_apart server device
  refused 5 "used already" fetool evaluate -k site/server p.msg
  refused 5 "used already" fetool match -k site/device --id alice r.msg
  run -0 fetool match -k site --id alice "$EXAMPLES/alice.pgm"
}

@test "grote's parties come back, and take no probe or answer twice" {
  site_of_two grote
  back_up server provider gate
  scores a 1 && fetool match -k site/provider a.s
  restore_apart server provider gate
  refused 5 "before this party was restored" fetool evaluate -k site/server a.p
  refused 5 "before this party was restored" fetool match -k site/provider a.s
  scores b 1
  run -0 fetool match -k site/provider b.s
}

@test "the backup of a protected party needs its passphrase, and shows no id" {
  echo right >right && echo wrong >wrong
  new_site --passphrase-file right
  faces 0 | fetool enroll -k site --id unmistakable --passphrase-file right
  refused 3 "wrong passphrase" fetool backup -k site/server --passphrase-file wrong -o server.bak
  fetool backup -k site/server --passphrase-file right -o server.bak
  run -1 grep -c unmistakable server.bak
  refused 3 "wrong passphrase" fetool restore server.bak --passphrase-file wrong -o copy
  [[ ! -e copy ]]
  fetool restore server.bak --passphrase-file right -o copy
  cmp copy/party.key site/server/party.key
}

@test "damage is neither backed up nor restored" {
  new_site && enrol 0 && back_up server
  flip_bit server.bak $(($(size_of server.bak) / 2))
  refused 3 "server.bak: damaged" fetool restore server.bak --force -o site/server
  assert_equal "$(found 0)" p0
  flip_bit site/server/gallery/*.bulk 2000
  refused 3 "site/server/gallery/" fetool backup -k site/server -o again.bak
}

@test "backups that race with enrolments, removals and re-keyings all work" {
  local round
  new_site && enrol 0
  (for round in 1 2 3 4; do
    enrol "$round" && fetool gallery rekey -k site --quiet && fetool gallery remove -k site --quiet "p$round" || exit
  done) 3>&- &
  for ((round = 0; round < 8; round++)); do
    fetool backup -k site --quiet -o "$round.bak"
  done
  wait $!
  for ((round = 0; round < 8; round++)); do
    fetool restore "$round.bak" --force --quiet -o site
    fetool gallery check -k site
    assert_equal "$(found 0 5)" "p0 -"
  done
}

@test "a restore that is killed at any point leaves the old party or the new" {
  mkdir start
  (cd start && new_site && enrol 0 && back_up server && enrol 1)
  only_at_calls rename renameat2
  attempt() { "$@" fetool restore server.bak --force --quiet -o site/server; }
  check() { [[ $(found 0 1) =~ ^p0\ (p1|-)$ ]]; }
  at_every_write signal=KILL 4
}

@test "no one-time key serves twice, though every party is restored and the old pool given again" {
  local parties=(dealer holder-0 holder-1 server gate)
  pooled_site
  back_up "${parties[@]}"
  run -1 grep -c pool-piece holder-0.bak
  scores a 0 && decision a
  restore_apart "${parties[@]}"
  refused 5 "did not make" fetool match -k site/gate --probe a.p a.r0 a.r1
  refused 5 "has no one-time keys" fetool share -k site/holder-0 a.s
  fetool keygen -k site/server old.pool
  refused 5 "as it has been restored" scores b 1
  refused 5 "does not name the epoch" fetool keygen -k site/holder-0 old.pool
  follow_hint
  refused 5 "does not name the epoch" fetool keygen -k site/holder-1 new.pool
  follow_hint
  give_to_all new.pool
  opens
  refused 5 "used up" fetool share -k site/holder-0 a.s
  restore_apart holder-0
  refused 5 "does not name the epoch" fetool keygen -k site/holder-0 new.pool
}

@test "a server that is restored alone needs one pool, or none beside its holders" {
  pooled_site && back_up server
  opens && opens
  fetool restore server.bak --force -o site/server
  opens
  restore_apart server
  refused 5 "as it has been restored" scores a 1
  follow_hint && give_to_all new.pool
  opens
  restore_apart server
  fetool keygen -k site/dealer --searches 2 -o plain.pool && give_to_all plain.pool
  opens
}

@test "a holder, a dealer or a gate that is restored alone works again" {
  pooled_site && back_up holder-1 dealer gate
  opens
  restore_apart gate
  opens
  restore_apart holder-1
  scores a 1
  refused 5 "has no one-time keys" fetool share -k site/holder-1 a.s
  follow_hint && give_to_all new.pool
  opens
  fetool keygen -k site/dealer --searches 1 -o later.pool && give_to_all later.pool
  restore_apart dealer
  fetool keygen -k site --searches 1 -o whole.pool && fetool keygen -k site whole.pool
  opens
}

@test "a holder and its restored copy never take the same pool" {
  pooled_site && back_up holder-0
  mv site/holder-0 original && restore_apart holder-0
  fetool keygen -k site --searches 1 -o new.pool && give_to_all new.pool
  refused 5 "is for a restored copy" fetool keygen -k original new.pool
}

@test "in a whole folder, later pools name the epochs by themselves" {
  pooled_site
  fetool backup -k site | fetool restore --force -o site
  refused 5 "does not name the epoch" fetool keygen -k site old.pool
  fetool keygen -k site/dealer --searches 1 -o new.pool && give_to_all new.pool
  opens
}

@test "a backup that a re-keying has made useless says so" {
  local scheme keeper
  for scheme in monchi:holder-0 grote:provider; do
    keeper=${scheme#*:}
    mkdir "$BATS_TEST_TMPDIR/$keeper" && cd "$BATS_TEST_TMPDIR/$keeper"
    site_of_two "${scheme%:*}" && back_up server "$keeper"
    run -0 fetool gallery rekey -k site
    assert_output --partial "earlier backups are now useless"
    refused 3 "useless" fetool restore server.bak --force -o site/server
    refused 3 "useless" fetool restore "$keeper.bak" --force -o "site/$keeper"
    assert_equal "$(found 1)" p1
    mkdir apart && cp -r site/server apart
    run -0 fetool restore server.bak --force -o apart/server
    assert_output --partial useless
    restore_apart server
    refused 3 useless fetool gallery check -k site
    refused 3 useless scores a 1
    refused 3 useless fetool match -k site <(faces 1)
  done
}
