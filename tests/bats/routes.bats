#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2153,SC2154  # routes have shells of their own, and run sets stderr
load common
load monchi
load routes

setup_file() {
  prepare_routed "${PROTOCOLS[@]}"
}

teardown() {
  stop_listeners
}

@test "every protocol decides over commands and over sockets as it does on one machine" {
  local protocol way expected
  for protocol in "${PROTOCOLS[@]}"; do
    routed "$protocol"
    run -1 fetool match -k site "${CLAIM[@]}" --json alice stranger alice
    expected=$output
    assert_equal "$(jq -r .result <<<"$output" | xargs)" "match no-match match"
    for way in by_command by_socket; do
      for_each_route "$way"
      run -1 at_door --json alice stranger alice
      assert_output "$expected"
    done
  done
}

@test "route list names the routes that are lacking, and a command's words stay words" {
  routed monchi
  fetool route remove -k site/server holder-1
  fetool route add -k site/server dealer -- printf '%s' '$(touch x); a b'
  run -0 fetool route list -k site/server --json
  assert_equal "$(jq -c '[.peer, .kind, .command[-1]]' <<<"$output" | sort)" \
    '["dealer","command","$(touch x); a b"]
["holder-0","command","site/holder-0"]
["holder-1","missing",null]'
  refused 4 "no route to holder-1; \`fetool route add" at_door alice
  by_command server holder-1
  refused 4 "the route to dealer" fetool gallery rekey -k site/server
  assert [ ! -e x ]
  fetool route remove -k site/server holder-1
  refused 3 "no route to 'holder-1'" fetool route remove -k site/server holder-1
  refused 2 "no use for a route to 'holder-0'" fetool route add -k site/gate holder-0 -- true
  refused 2 "no shell will split it" fetool route add -k site/gate server -- "ssh hq fetool serve"
  refused 2 "--socket PATH or" fetool route add -k site/gate server
  refused 2 "whole folder" fetool serve -k site
}

@test "with -o, or a message for input, a party that has routes still runs its own step" {
  routed monchi
  faces 2 | fetool enroll -k site/enroller --id p2 -o e.msg
  run -0 fetool gallery list -k site/server
  assert_output alice
  fetool enroll -k site/server e.msg
  scores a 2
  run -0 decision a
  assert_output $'0\tmatch\tp2'
}

@test "a refusal reaches the device with its status and its cause" {
  routed iris
  refused 3 "'alice' is enrolled already" fetool enroll -k site/client --id alice --token new.token alice
  assert [ ! -e new.token ]
  refused 5 "cannot replace anyone" fetool enroll -k site/client --id alice --token new.token --replace alice
  refused 2 "--show-score" at_door --show-score alice
  run -1 at_door stranger stranger stranger stranger stranger
  refused 5 "server: 'alice' is locked" at_door alice
  routed monchi
  refused 3 "'bob' is not enrolled" at_door --id bob alice
  fetool device revoke -k site/holder-1 gate
  refused 5 "holder-1: the device 'gate' has been revoked" at_door alice
}

@test "a peer that is down, slow, cut off or someone else gives status 4 and no verdict" {
  local hop
  routed monchi
  for hop in "gate server" "server holder-1"; do
    read -r from to <<<"$hop"
    fetool route add -k "site/$from" "$to" --socket nobody.sock
    refused 4 "the route to $to: cannot connect" at_door alice
    fetool route add -k "site/$from" "$to" -- no-such-program
    refused 4 "cannot run no-such-program" at_door alice
    fetool route add -k "site/$from" "$to" -- sh -c 'cat >/dev/null'
    refused 4 "the route to $to: did not answer in time" at_door --timeout 2 alice
    by_command "$from" "$to" sh -c 'echo Welcome to the host; exec "$@"' -
    refused 4 "does not speak" at_door alice
    for bytes in 100 1500 3000; do
      by_command "$from" "$to" bash -c '"$@" 2>/dev/null | { dd bs=1 count='$bytes' status=none; kill 0; }' -
      refused 4 "was cut off" at_door alice
    done
    by_command "$from" "$to"
    door_works
  done
  fetool route add -k site/server holder-1 -- fetool serve -k site/holder-0
  refused 4 "the route to holder-1: leads to holder-0" at_door alice
}

@test "what a route has carried cannot be played again, either way, and shows no id" {
  local protocol
  for protocol in grote iris; do
    routed "$protocol"
    by_command "$DOOR" server sh -c 'tee asked | "$@" | tee answered' -
    door_works
    [[ $protocol == iris ]] || refute grep -q alice asked answered
    run -5 bash -c 'fetool serve -k site/server <asked >replies'
    fetool route add -k "site/$DOOR" server -- sh -c 'cat answered; cat >/dev/null 2>&1'
    refused 4 "the reply to another request" at_door stranger
  done
}

@test "serve turns away strangers, and files that are not a route's messages" {
  routed iris
  fetool device add -k site/server door-2 --quiet -o door-2
  fetool route add -k door-2 server -- fetool serve -k "$BATS_FILE_TMPDIR/iris/site/server"
  refused 3 "does not know the device 'door-2'" fetool match -k door-2 "${CLAIM[@]}" alice
  fetool challenge -k site/server --id alice -o c.msg
  refused 3 "does not speak" fetool serve -k site/server <c.msg
  # It stops reading: the writer never gets to its end.
  run bash -c 'yes | fetool serve -k site/server'
  assert_failure 3
}

@test "--follow answers each probe as it comes, and outlasts removals, bad lines and a restart" {
  local line
  routed monchi
  for_each_route by_socket
  mkfifo in out
  at_door --follow <in >out 2>errors 3>&- &
  local door=$! && exec 7>in 8<out
  next() {
    cat >&7 && IFS= read -r -t 120 line <&8
    assert_equal "$line" "$1"
  }
  next $'0\tmatch\talice' <alice
  next $'1\tno-match\t' <stranger
  fetool enroll -k site/enroller --id bob stranger
  next $'2\tmatch\tbob' <stranger
  fetool gallery remove -k site/server alice
  next $'3\tno-match\t' <alice
  next $'4\terror\t' <<<1,2
  fetool gallery rekey -k site/server
  next $'5\tmatch\tbob' <stranger
  kill "$(<server.pid)" && eventually test ! -e server.sock
  next $'6\terror\t' <stranger
  listen server
  next $'7\tmatch\tbob' <stranger
  fetool device revoke -k site/server gate
  next $'8\terror\t' <stranger
  exec 7>&-
  wait "$door" || line=$?
  assert_equal "$line" 5
  assert_equal "$(grep -c -e 'probe 4' -e 'cannot connect' -e revoked errors)" 3
}

@test "--follow takes a stream of images, and works on one machine" {
  routed ltp
  run -1 at_door --follow < <(cat alice stranger alice)
  assert_equal "$(cut -f 1,2 <<<"$output" | xargs)" "0 match 1 no-match 2 match"
  routed iris
  run -1 fetool match -k site "${CLAIM[@]}" --follow < <(cat stranger alice)
  assert_equal "$(cut -f 1,2 <<<"$output" | xargs)" "0 no-match 1 match"
  refused 3 "has no probe" at_door --follow </dev/null
}

@test "one server serves several doors at once, and a silent caller holds up none" {
  local door doors=()
  routed monchi
  for door in 1 2 3; do
    fetool device add -k site "door-$door" --role gate --quiet
  done
  for_each_route by_socket
  mkfifo silent
  at_door --follow <silent >first 3>&- &
  exec 7>silent && cat alice >&7 && eventually test -s first
  for door in 1 2 3; do
    by_socket "door-$door" server
    cat alice stranger alice stranger alice | fetool match -k "site/door-$door" --follow >"$door.out" 3>&- 7>&- &
    doors+=($!)
  done
  wait "${doors[@]}" || true
  assert_equal "$(cut -f 2 ./?.out | xargs)" "$(printf 'match no-match match no-match match %.0s' 1 2 3 | xargs)"
  refused 2 "is being served already" fetool serve -k site/server --socket server.sock
  # It stops with a door still connected.
  kill "$(<server.pid)" && wait "$(<server.pid)"
  assert [ ! -e server.sock ]
}

@test "serve --socket and --follow read the passphrase once" {
  routed iris
  fetool passphrase -k site --new-passphrase-file <(echo open sesame) --quiet
  listen server --passphrase-file <(echo open sesame)
  by_socket_with() { fetool route add -k site/client server --socket server.sock "$@"; }
  by_socket_with --passphrase-file <(echo open sesame)
  run -0 at_door --follow --passphrase-file <(echo open sesame) < <(cat alice alice)
  assert_equal "${#lines[@]}" 2
  door_works --passphrase-file <(echo open sesame)
}

@test "the server re-keys over routes, and devices then fetch the key" {
  local protocol party
  for protocol in monchi grote; do
    routed "$protocol"
    fetool gallery rekey -k site/server
    fetool gallery rekey -k site/server
    assert_equal "$(fetool inspect --json site/server | jq .state.key_generation)" 3
    fetool enroll -k "site/$ENROLLER" --id bob stranger
    run -0 at_door alice stranger
    assert_output $'0\tmatch\talice\n1\tmatch\tbob'
    for party in "${HELPERS[@]:0:2}" gate; do
      assert [ "$(size_of "site/$party/party.key")" -eq "$(size_of "$BATS_FILE_TMPDIR/$protocol/site/$party/party.key")" ]
    done
  done
}

# Puts in `preamble` how many bytes the server sends an enroller before its reply to the enrolment.
count_preamble() {
  by_command client server bash -c '"$@" | tee sent' -
  run -3 fetool enroll -k site/client --id bob --token bob.token /dev/null
  size_of sent >preamble
}

@test "a refusal from another connection, or a changed reply, is status 4 and costs no token" {
  local mode
  cat >"$BATS_TEST_TMPDIR/relay" <<'END'
# Passes an enrolment on, and spoils the reply to it as $1 says.
frame() { dd bs=8 count=1 status=none of="$1"; cat "$1"; head -c $(($(od -An -tu8 "$1"))); }
tee asked | "${@:2}" | {
  dd bs=1 count="$(<preamble)" status=none
  frame size >reply
  if [[ $1 == again ]]; then
    "${@:2}" <asked | { frame size >/dev/null; frame size; }
  else
    cat reply
    dd bs=1 count=300 status=none | tr a-y b-z
    cat
  fi
}
END
  for mode in again changed; do
    routed iris "$mode"
    count_preamble
    by_command client server bash "$BATS_TEST_TMPDIR/relay" "$mode"
    run -4 fetool enroll -k site/client --id bob --token bob.token stranger
    assert_output --regexp "reply to another request|another message than"
    by_command client server
    fetool match -k site/client --id bob --token bob.token stranger
  done
}

@test "a token stays if the server may have its enrolment" {
  routed iris
  count_preamble
  # All gets through but the reply to the enrolment.
  by_command client server bash -c '"$@" | { dd bs=1 count=$(<preamble) status=none; head -c 1 >size; kill 0; }' -
  run -4 fetool enroll -k site/client --id bob --token bob.token stranger
  assert_output --partial "bob.token has been kept"
  by_command client server
  fetool match -k site/client --id bob --token bob.token stranger
}
