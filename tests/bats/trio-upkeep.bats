#!/usr/bin/env bats
# trio: re-keying, and servers that miss a change or are lost.
# shellcheck disable=SC2154,SC2317  # run sets stderr; at_every_write calls attempt and check
load common
load faults
load monchi
load routes
load trio

setup_file() {
  prepare_routed trio
  mkdir "$BATS_FILE_TMPDIR/two" && cd "$BATS_FILE_TMPDIR/two" && site_of_two trio
}

finds_both() {
  [[ $(faces 0 1 | searched) == $'0\tmatch\tp0\n1\tmatch\tp1' ]]
}

@test "a re-keying changes every share and key, and a folder from before it opens nothing new" {
  use two
  cp -r site old
  faces 2 | fetool enroll -k site/enroller --id p2 -o late
  rekeyed
  finds_both
  for server in a b c; do
    # Of its two rows of 16 words, hardly a byte is the same.
    (($(cmp -l <(tail -c 220 old/server-$server/gallery/*) <(tail -c 220 site/server-$server/gallery/*) | wc -l) > 110))
    assert_equal "$(size_of "site/server-$server/party.key")" "$(size_of "old/server-$server/party.key")"
  done
  refused 3 "under the keys of generation 1" fetool enroll -k site/server-b late
  refused 3 "under the keys of generation 2" fetool evaluate -k old/server-b q.p -o out
  # Nor can it make the keys of the new shards, although it knows all that is public of them.
  fetool gallery split -k site/server-b --shards 1 --quiet -o shards
  cp site/server-b/state.db posing.db && cp -r old/server-b posing && cp -r site/server-b/gallery posing && mv posing.db posing/state.db
  refused 3 "has no keys" fetool gallery split -k posing -o its-shards
  refused 3 "no offer open" fetool gallery rekey -k old/server-c update
  fetool gallery rekey -k site/server-b update
  fetool gallery rekey -k site/server-a --quiet offer.[bc] | cmp - update
  finds_both
}

@test "a server that has missed the end of a re-keying follows when it is given the update, or at the next" {
  use two
  FOLLOWERS=gate rekeyed
  refused 3 "run \`fetool gallery rekey\` again" fetool gallery repair -k site
  fetool gallery rekey -k site/server-b update
  refused 3 "give server-c the key-update.msg" searched < <(faces 0)
  cp -r site again
  fetool gallery rekey -k site/server-c site/server-b/key-update.msg
  finds_both
  rm -r site && mv again site && fetool gallery rekey -k site --quiet
  finds_both
}

@test "a change that reaches only some servers is noticed, and is mended by repeating it" {
  use two
  faces 2 | fetool enroll -k site/enroller --id p2 -o e.msg
  SERVERS="a c" at_servers enroll e.msg
  refused 3 "server-b has other templates than server-a and server-c" searched < <(faces 0)
  refused 3 "out of step" fetool gallery check -k site
  refused 3 "out of step" fetool gallery rekey -k site
  run -1 fetool status -k site
  assert_line --regexp $'^server-b\tattention\tstep'
  SERVERS=b at_servers enroll e.msg
  run -0 fetool status -k site

  SERVERS=a at_servers gallery remove p2
  refused 3 "server-a has other templates" fetool match -k site <(faces 0)
  fetool gallery remove -k site --quiet p2
  SERVERS=c at_servers gallery set --threshold 0.5
  refused 3 "server-c has another rule" fetool match -k site <(faces 0)
  fetool gallery set -k site --threshold 0.5 --quiet
  assert_equal "$(found 0 2)" "p0 -"
}

@test "each server is repaired as files, by both of the others" {
  for server in a b c; do
    use two "$server"
    fetool backup -k "site/server-$server" --quiet -o old.bak
    faces 2 | fetool enroll -k site/enroller --id p2 -o e.msg && at_servers enroll e.msg
    fetool gallery remove -k site --quiet p1 && enrol 1
    fetool gallery set -k site --threshold 0.7 --quiet
    [[ $server == b ]] || rekeyed
    rm -r "site/server-$server" && fetool restore old.bak --quiet -o "site/server-$server" >/dev/null
    repaired "$server"
    if [[ $server == b ]]; then
      refused 5 "good only once" fetool enroll -k site/server-b --replace e.msg
    else
      refused 3 "has been repaired, and has no keys yet" fetool match -k site <(faces 0)
      rekeyed
    fi
    finds_both
    run -0 searched <<<0,0,1,1,0,0,0,0
  done
}

@test "a repaired server that has no keys yet keeps its shares, and consents to no enrolment" {
  use two
  echo 'two words' >phrase
  fetool passphrase -k site --new-passphrase-file phrase --quiet
  fetool() { "$FETOOL" "$@" --passphrase-file phrase; }
  cp -r site/server-c old && fetool gallery rekey -k site --quiet
  rm -r site/server-c && mv old site/server-c && repaired c
  fetool gallery rekey -k site/server-c site/server-b/key-update.msg
  for route in enroller:server-a server-a:server-b server-a:server-c; do
    "$FETOOL" route add -k "site/${route%:*}" --passphrase-file phrase --quiet "${route#*:}" -- \
      "$FETOOL" serve -k "site/${route#*:}" --passphrase-file phrase
  done
  refused 3 "has no keys yet" fetool enroll -k site/enroller --id p2 <(faces 2)
  fetool gallery rekey -k site --quiet
  assert_equal "$(found 0 1 2)" "p0 p1 -"
}

@test "one survivor is not enough, and a part opens only at the server that asked" {
  use two
  cp -r site/server-b stolen && fetool gallery repair -k stolen -o forged
  told=(--fingerprint "$(requested b request)")
  refused 2 "--fingerprint is required" fetool gallery repair -k site/server-c request -o out
  : >empty
  refused 3 "empty: " fetool gallery repair -k site/server-b empty
  refused 5 "does not have that fingerprint" fetool gallery repair -k site/server-c "${told[@]}" forged -o out
  SERVERS="a c" at_servers gallery repair "${told[@]}" request -o part.@
  refused 3 "needed from server-c too" fetool gallery repair -k site/server-b part.a
  fetool gallery repair -k site/server-a -o own-request
  refused 3 "does not answer the last request that server-a made" fetool gallery repair -k site/server-a part.c
  refused 3 "own request" fetool gallery repair -k site/server-a "${told[@]}" own-request -o out
  refute grep -qaF p0.p1. <(cat part.[ac] | tr '\n' .)
  SERVERS=c at_servers gallery remove p1
  SERVERS=c at_servers gallery repair "${told[@]}" request -o other.c
  refused 3 "out of step" fetool gallery repair -k site/server-b part.a other.c
  fetool gallery repair -k site/server-b --quiet part.[ac]
  refused 3 "does not answer the last request" fetool gallery repair -k site/server-b part.[ac]
  assert_equal "$(fetool log -k site/server-a | cut -f 3,5 | grep ^repair)" $'repair\tfor server-b, '"${told[1]}"
}

@test "the whole folder rebuilds a server that is lost, with no backup" {
  use two
  fetool device add -k site door --role gate --quiet && fetool device revoke -k site --quiet door
  for server in a b c; do
    cp "site/server-$server/identity.pub" before.pub && rm -r "site/server-$server"
    fetool gallery repair -k site --quiet
    cmp before.pub "site/server-$server/identity.pub"
    finds_both
  done
  assert_equal "$(fetool device list -k site/server-c | grep -c revoked)" 1
  run -0 fetool gallery repair -k site
  assert_output --partial "are in step"
  flip_bit site/server-b/gallery/* $(($(size_of site/server-b/gallery/*) - 100))
  refused 3 "damaged" fetool match -k site <(faces 0)
  fetool gallery repair -k site --server server-b --quiet
  SERVERS=a at_servers gallery remove p0
  cp -r site one && fetool gallery repair -k one --quiet && fetool match -k one <(faces 0 1)
  SERVERS=b at_servers gallery remove p1
  refused 3 "no two servers" fetool gallery repair -k site
}

@test "over routes, the hub removes and re-keys, every server guards itself, and status sees a gap" {
  routed trio
  fetool device set -k site/server-c enroller --may-not-enroll --quiet
  refused 5 "server-c: the device 'enroller' may not" fetool enroll -k site/enroller --id bob stranger
  door_works
  fetool device set -k site enroller --may-enroll --quiet
  # As if server-c had died in the middle of an enrolment.
  fetool enroll -k site/enroller --id bob stranger -o e.msg && SERVERS=b at_servers enroll e.msg
  run -1 fetool status -k site/server-a
  assert_line --regexp $'^server-a\tattention\tstep.*server-b'
  refused 3 "server-b has other templates" at_door alice
  refused 3 "server-b has other templates" fetool enroll -k site/enroller --id bob stranger
  fetool enroll -k site/enroller --quiet --id bob --replace stranger
  fetool gallery rekey -k site/server-a --quiet
  fetool gallery remove -k site/server-a --quiet alice
  run -1 at_door alice stranger
  assert_output $'0\tno-match\t\n1\tmatch\tbob'
  run -0 fetool status -k site/server-a
  fetool device revoke -k site/server-c --quiet gate
  refused 5 "server-c: the device 'gate' has been revoked" at_door alice
}

@test "searches that overlap changes never find the servers out of step" {
  for gate in site site/gate; do
    routed trio "${gate##*/}"
    { for n in 1 2 3 4 5; do faces "$n" | fetool enroll -k "${gate/gate/enroller}" --quiet --id "p$n"; done; } 3>&- &
    for _ in 1 2 3 4 5 6; do fetool match -k "$gate" alice; done
    wait $!
  done
}

@test "a re-keying that is killed at any commit is finished by running it again" {
  use two start && cd ..
  attempt() { "$@" fetool gallery rekey -k site --quiet; }
  check() { attempt env && [[ $(found 0 1 2) == "p0 p1 -" ]]; }
  only_at_calls unlink
  at_every_write signal=KILL 6
}

@test "a server's step that is killed leaves no old shares once it has been repeated" {
  use two start
  FOLLOWERS=gate rekeyed && old=$(ls site/server-b/gallery) && cd ..
  only_at_calls unlink
  for step in "rekey update" "remove p0"; do
    # shellcheck disable=SC2086  # the step is two words
    attempt() { "$@" fetool gallery $step -k site/server-b --quiet; }
    check() { attempt run && [[ ! -e site/server-b/gallery/$old ]]; }
    at_every_write signal=KILL 2
  done
}
