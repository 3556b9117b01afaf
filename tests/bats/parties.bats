#!/usr/bin/env bats
# Each party with only its own folder: challenges, devices and lockouts.
load common

# Moves every party's folder away from the others, and enrols alice and bob.
apart() {
  small_site "$@"
  for party in site/*; do
    mkdir "${party#site/}-host"
    mv "$party" "${party#site/}-host/keys"
  done
  rmdir site
  for name in alice bob; do
    eye "$name" | fetool enroll -k client-host/keys --id "$name" --token "$name.token" |
      fetool enroll -k server-host/keys --quiet
  done
}

challenge() {
  if [[ -d keyserver-host ]]; then
    fetool challenge -k server-host/keys --id "$1" | fetool keygen -k keyserver-host/keys
  else
    fetool challenge -k server-host/keys --id "$1"
  fi
}

# probe ID EYE [DEVICE]
probe() {
  eye "$2" | fetool encrypt -k "${3:-client-host/keys}" --token "$1.token" --challenge <(challenge "$1")
}

decide() {
  fetool match -k server-host/keys "$@"
}

@test "a login is a pipeline, and a replay exits 5" {
  for SCHEME in iris iris-keyserver; do
    mkdir "$BATS_TEST_TMPDIR/$SCHEME" && cd "$BATS_TEST_TMPDIR/$SCHEME"
    apart
    probe alice alice >p.msg
    run -0 decide <p.msg
    assert_output $'0\tmatch\talice'
    refused 5 "used already" decide p.msg
    run -1 decide <(probe alice bob)
    assert_output $'0\tno-match\t'
  done
}

@test "a second probe for one challenge is refused" {
  apart
  challenge alice >c.msg
  for name in bob alice; do
    eye "$name" | fetool encrypt -k client-host/keys --token alice.token --challenge c.msg -o "$name.msg"
  done
  run -1 decide bob.msg
  refused 5 "used already" decide alice.msg
}

@test "of eight processes that race with one probe, one wins" {
  apart
  probe alice alice >p.msg
  for i in {1..8}; do
    (decide p.msg >/dev/null 2>&1 && echo 0 || echo "$?") >"status$i" &
  done
  wait
  assert_equal "$(sort status? | tr -d '\n')" 05555555
}

@test "a challenge expires" {
  apart --challenge-seconds 1
  probe alice alice >p.msg
  sleep 1.1
  refused 5 "expired" decide p.msg
}

@test "the wrong token, or a probe for another person, is refused" {
  apart
  challenge alice >c.msg
  refused 3 "bob.token: is not the token" \
    fetool encrypt -k client-host/keys --token bob.token --challenge c.msg <(eye alice)
  probe bob bob >p.msg
  refused 3 "someone other than 'alice'" decide --id alice p.msg
  run -0 decide --id bob p.msg
}

@test "a probe that was held back does not answer the challenge that the server names" {
  apart
  probe alice alice >held.msg
  challenge alice >c.msg
  eye stranger | fetool encrypt -k client-host/keys --token alice.token --challenge c.msg -o p.msg
  refused 5 "another challenge" decide --challenge c.msg held.msg
  run -1 decide --challenge c.msg p.msg
}

@test "a probe from another encoder is refused, on one machine and apart, and costs no attempt" {
  made_by() { eye ann | jq --arg version "$1" '.iris_code_version = $version'; }
  for SCHEME in iris iris-keyserver; do
    mkdir "$BATS_TEST_TMPDIR/$SCHEME" && cd "$BATS_TEST_TMPDIR/$SCHEME"
    made_by v0.1 >old.json && made_by v2.1 >new.json && eye ann >unnamed.json
    small_site --max-attempts 1
    fetool enroll -k site --id ann old.json
    fetool enroll -k site --id bob unnamed.json
    refused 3 "was made by the encoder 'v2.1'" fetool match -k site --id ann old.json new.json
    fetool match -k site --id ann old.json unnamed.json
    fetool match -k site --id bob old.json new.json
    refused 3 "iris_code_version" fetool enroll -k site --id cy <(made_by $'\e[2J')

    rm -r site && apart --max-attempts 1
    fetool enroll -k client-host/keys --id ann --token ann.token old.json | fetool enroll -k server-host/keys
    challenge ann >c.msg
    refused 3 "the enrolled code by 'v0.1'" fetool encrypt -k client-host/keys --token ann.token --challenge c.msg new.json
    fetool encrypt -k client-host/keys --token ann.token --challenge c.msg old.json | decide
  done
}

@test "messages show neither the id nor the code" {
  apart
  eye carol | fetool enroll -k client-host/keys --id carol-the-person --token t -o c.rec
  fetool enroll -k server-host/keys c.rec
  challenge carol-the-person >c.msg
  eye carol | fetool encrypt -k client-host/keys --token t --challenge c.msg -o p.msg
  code=$(printf carol | sha256sum | cut -c 1-16)
  for file in c.rec c.msg p.msg t; do
    run -1 grep -c carol-the "$file"
    run -1 grep -ci "$code" <(basenc --base16 -w 0 "$file")
  done
}

@test "a device counts only between being added and being revoked" {
  apart
  fetool device add -k client-host/keys door-2 -o door-2
  probe alice alice door-2 >p.msg
  refused 3 "does not know the device 'door-2'" decide p.msg
  fetool device add -k server-host/keys --identity door-2/identity.pub --may-enroll
  run -0 decide p.msg

  probe alice alice door-2 >p.msg
  fetool device revoke -k server-host/keys door-2
  refused 5 "revoked" decide p.msg
  eye eve | fetool enroll -k door-2 --id eve --token eve.token -o eve.rec
  refused 5 "revoked" fetool enroll -k server-host/keys eve.rec
  refused 3 "already lists" fetool device add -k server-host/keys --identity door-2/identity.pub
  assert_equal "$(fetool device list -k server-host/keys | cut -f 1-3)" \
    $'client\tclient\tactive\ndoor-2\tclient\trevoked'
  run -0 decide <(probe alice alice)
}

@test "a device cannot borrow a listed name, and a server is no device" {
  apart
  fetool device add -k client-host/keys door-2 -o pretender
  fetool device add -k server-host/keys door-2 -o door-2
  refused 3 "not signed by door-2" decide <(probe alice alice pretender)
  run -0 decide <(probe alice alice door-2)
  refused 3 "not a device" fetool device add -k door-2 --identity server-host/keys/identity.pub
  refused 3 "is taken" fetool device add -k server-host/keys server -o x
  refused 2 "one name" fetool device add -k server-host/keys ../x -o x
  refused 3 "no device is called" fetool device revoke -k server-host/keys door-2 door-9
  run -0 decide <(probe alice alice door-2)
}

@test "the whole folder adds and revokes at every party" {
  small_site
  eye alice | fetool enroll -k site --id alice
  fetool device add -k site door-2 --may-enroll
  eye bob | fetool enroll -k site/door-2 --id bob --token bob.token | fetool enroll -k site
  run -0 fetool match -k site --id bob --token bob.token <(eye bob)
  fetool device revoke -k site client
  refused 5 "revoked" fetool match -k site --id alice <(eye alice)
}

@test "five failures lock one person out, until an operator unlocks them" {
  apart
  probe alice alice >hoarded.msg
  for _ in {1..5}; do
    run -1 decide <(probe alice stranger)
  done
  refused 5 "locked out for another" challenge alice
  refused 5 "locked out for another" decide hoarded.msg
  run -0 decide <(probe bob bob)
  fetool gallery unlock -k server-host/keys alice
  run -0 decide hoarded.msg
}

@test "on one machine a lockout ends a run of probes, and 0 attempts turns it off" {
  small_site --max-attempts 2
  eye alice | fetool enroll -k site --id alice
  eye stranger >s.json
  run -5 --separate-stderr fetool match -k site --id alice s.json s.json <(eye alice)
  assert_output $'0\tno-match\t\n1\tno-match\t'
  small_site --max-attempts 0 --force
  eye alice | fetool enroll -k site --id alice
  run -1 fetool match -k site --id alice s.json s.json s.json s.json s.json s.json <(eye alice)
  assert_line $'6\tmatch\talice'
}

@test "a party's store cannot be swapped, lost or left behind by a pipe" {
  apart
  refused 2 "piped key" fetool challenge -k <(cat server-host/keys/party.key) --id alice
  cp client-host/keys/state.db server-host/keys/
  refused 3 "another party" challenge alice
  rm server-host/keys/state.db
  refused 3 "state.db: is missing" challenge alice
}

@test "a party's folder is private, and --dry-run predicts the messages' sizes" {
  SCHEME=iris-keyserver small_site --dry-run --json >plan.json
  SCHEME=iris-keyserver apart
  assert_equal "$(stat -c %a server-host/keys{,/party.key,/state.db} alice.token | xargs)" "700 600 600 600"
  for pair in token:"$(size_of alice.token)" attempt_keys:"$(challenge alice | wc -c)" \
    probe:"$(probe alice alice | wc -c)"; do
    difference=$(($(jq ".bytes.${pair%:*}" plan.json) - ${pair#*:}))
    ((${difference#-} <= 128))
  done
}

@test "a device that is revoked while its message is arriving is refused" {
  apart
  eye eve | fetool enroll -k client-host/keys --id eve --token eve.token -o eve.rec
  slowly() {
    head -c -100 eve.rec && sleep 0.5
    fetool device revoke -k server-host/keys --quiet client && tail -c 100 eve.rec
  }
  refused 5 "revoked" fetool enroll -k server-host/keys <(slowly)
}

@test "one bad probe among several gives no verdict, and costs the others nothing" {
  apart
  probe alice alice >a.msg
  probe bob bob >b.msg
  refused 3 "b.msg: answers a challenge for someone other" decide --id alice a.msg b.msg
  refused 5 "used already" decide a.msg a.msg
  run -0 decide a.msg b.msg
  assert_output $'0\tmatch\talice\n1\tmatch\tbob'
}

@test "a failed enrolment keeps the old token, and no output replaces an input or a store" {
  apart
  eye new >new.json
  again() { fetool enroll -k client-host/keys --id alice new.json "$@"; }
  refused 2 "already exists" again --token alice.token -o a.rec
  refused 4 "No space" again --token alice.token --force -o /dev/full
  refused 2 "both an input" again --token new.json --force -o a.rec
  refused 2 "both an input" again --token client-host/keys/party.key --force -o a.rec
  refused 2 "the server's step" again --token t --replace -o a.rec
  refused 2 "both an input" fetool challenge -k server-host/keys --id alice --force -o server-host/keys/state.db
  run -0 decide <(probe alice alice)

  again --token alice.token --force | fetool enroll -k server-host/keys --replace
  run -0 decide <(probe alice new)
  assert_equal "$(echo alice.token*)" alice.token
}
