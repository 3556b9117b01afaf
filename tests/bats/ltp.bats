#!/usr/bin/env bats
load common
load clocks

# An enrolment takes seconds, so the tests share one. Alice is the same image twice, in two files.
setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  cp "$EXAMPLES"/*.pgm .
  fetool setup ltp --params 2048 --max-attempts 3 --max-queries 9 -o site
  command time -f %M -o kilobytes fetool enroll -k site/enroller --id alice alice.pgm alice.pgm -o alice.rec
  fetool enroll -k site/server alice.rec
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp -r "$BATS_FILE_TMPDIR"/{site,*.pgm} .
}

# Leaves the server's response to image $1 in r.msg, by way of the device in folder $2.
ask() {
  fetool challenge -k site/server --id alice -o c.msg &&
    fetool encrypt -k "${2:-site/device}" --id alice --challenge c.msg "$1" -o p.msg &&
    fetool evaluate -k site/server p.msg -o r.msg
}

login() {
  ask "$@" && fetool match -k "${2:-site/device}" --id alice r.msg
}

@test "a face matches its own reference and a stranger does not, on one machine and apart" {
  run -1 fetool match -k site --id alice --show-score --json alice.pgm alice-again.pgm stranger.pgm
  assert_line -n 0 '{"probe":0,"match":true,"result":"match","ids":["alice"],"score":12800.0}'
  assert_equal "$(jq -c '[.result, .score > 7800]' <<<"$output" | tail -n 2 | xargs)" "[match,true] [no-match,false]"
  local score
  score=$(jq .score <<<"${lines[1]}")
  ask alice-again.pgm
  run -0 fetool match -k site/device --id alice --show-score <r.msg
  assert_output $'0\tmatch\talice\t'"$score"
  run -1 login stranger.pgm
}

@test "a reference is under 30 MB and its enrolment under 256 MB, as setup predicts" {
  local message
  message=$(size_of "$BATS_FILE_TMPDIR/alice.rec")
  assert [ "$message" -le 30000000 ]
  assert [ "$(size_of site/server/references/*)" -le 30000000 ]
  # A sanitizer's own memory would be counted too.
  [[ -n ${FETOOL_SANITIZED:-} ]] || assert [ "$(cat "$BATS_FILE_TMPDIR/kilobytes")" -le 250000 ]
  run --separate-stderr fetool setup ltp --params 2048 --max-attempts 3 --max-queries 9 --dry-run --json
  assert_equal "$(jq .bytes.enrolment <<<"$output")" "$message"
}

@test "a probe and a response each serve once, and only for their own device and person" {
  fetool device add -k site door-2
  ask alice.pgm
  refused 3 "someone other" fetool encrypt -k site/device --id bob --challenge c.msg alice.pgm -o out
  fetool encrypt -k site/device --id alice --challenge c.msg alice.pgm -o second.msg
  refused 5 "used already" fetool evaluate -k site/server p.msg -o out
  refused 3 "not sealed to door-2" fetool match -k site/door-2 --id alice r.msg
  refused 3 "someone other" fetool match -k site/device --id bob r.msg
  fetool match -k site/device --id alice r.msg
  refused 5 "used already" fetool match -k site/device --id alice r.msg
  login alice.pgm site/door-2
  fetool device revoke -k site/server door-2
  refused 5 revoked login alice.pgm site/door-2
}

@test "the device must be told whom to expect" {
  ask alice.pgm
  refused 2 "--id is required" fetool encrypt -k site/device --challenge c.msg alice.pgm -o out
  refused 2 "--id is required" fetool match -k site/device r.msg
}

@test "a response that was held back does not let in the next person" {
  ask alice.pgm
  mv r.msg held.msg && mv p.msg held-probe.msg
  # Even if the stranger is handed the old challenge, so that the server never hears of it.
  fetool encrypt -k site/device --id alice --challenge c.msg stranger.pgm -o p.msg
  refused 5 "is stale" fetool match -k site/device --id alice held.msg
  ask stranger.pgm
  refused 5 "another probe" fetool match -k site/device --id alice --probe p.msg held.msg
  refused 5 "used already" fetool match -k site/device --id alice r.msg r.msg
  run -1 fetool match -k site/device --id alice r.msg
  refused 5 "is stale" fetool match -k site/device --id alice held.msg
  fetool match -k site/device --id alice --probe held-probe.msg held.msg
}

@test "several responses are taken together with the newest" {
  ask alice.pgm && mv r.msg first.msg
  ask stranger.pgm
  run -1 fetool match -k site/device --id alice first.msg r.msg
  assert_output $'0\tmatch\talice\n1\tno-match\t'
}

@test "a response expires, even if the device's clock is set back" {
  ask alice.pgm
  sqlite3 site/device/state.db 'UPDATE sent SET expires = expires - 120000'
  refused 5 expired off_by -1d match -k site/device --id alice r.msg
}

@test "failures lock an id on one machine, and a success resets the count" {
  run -1 fetool match -k site --id alice stranger.pgm stranger.pgm alice.pgm stranger.pgm stranger.pgm stranger.pgm
  refused 5 "locked out" fetool match -k site --id alice alice.pgm
  refused 5 "locked out" fetool challenge -k site/server --id alice -o c.msg
  fetool gallery unlock -k site alice
  fetool match -k site --id alice alice.pgm
}

@test "apart, the device's verdicts reach the server with its next probe" {
  run -1 login stranger.pgm
  run -1 login stranger.pgm
  run -0 login alice.pgm
  run -1 login stranger.pgm
  run -1 login stranger.pgm
  run -1 login stranger.pgm
  refused 5 "locked out" login alice.pgm
  refused 5 "locked out" fetool challenge -k site/server --id alice -o c.msg
}

@test "successes count towards the limit on queries" {
  cat alice.pgm{,,} alice.pgm{,,} alice.pgm{,,} | fetool match -k site --id alice
  refused 5 "9 logins allowed in an hour" fetool match -k site --id alice alice.pgm
}

@test "a bad image is refused by name, and costs no attempt" {
  head -c 3000 alice.pgm >cut.pgm
  echo "P5 60000 60000 255" >huge.pgm
  { echo "P5 80 80 255" && head -c 6400 /dev/zero; } >black.pgm
  local image
  for image in cut.pgm huge.pgm black.pgm "$EXAMPLES/alice.json"; do
    refused 3 "$image" fetool match -k site --id alice stranger.pgm "$image"
    refused 3 "$image" fetool enroll -k site --id bob alice.pgm "$image"
  done
  fetool challenge -k site/server --id alice -o c.msg
  refused 3 "one image" fetool encrypt -k site/device --id alice --challenge c.msg alice.pgm alice.pgm -o out
  fetool match -k site --id alice alice.pgm
}

@test "the gallery lists, checks and erases, and an old message brings nobody back" {
  refused 3 "enrolled already" fetool enroll -k site --id alice alice.pgm
  refused 3 "not enrolled" fetool match -k site --id bob alice.pgm
  refused 2 re-enrolment fetool gallery rekey -k site
  run fetool gallery check -k site
  assert_output "ok: 1 enrolled"
  flip_bit site/server/references/* 9000000
  refused 3 "reference of 'alice'" fetool gallery check -k site/server
  refused 3 damaged fetool match -k site --id alice alice.pgm
  fetool gallery remove -k site alice
  refused 5 "used before" fetool enroll -k site/server "$BATS_FILE_TMPDIR/alice.rec"
  assert_equal "$(fetool gallery list -k site)$(ls site/server/references)" ""
}

@test "--replace on one machine erases the old reference" {
  echo alice | fetool enroll -k site --replace --ids - stranger.pgm
  run -1 fetool match -k site --id alice stranger.pgm alice.pgm
  assert_output $'0\tmatch\talice\n1\tno-match\t'
  assert_equal "$(find site/server/references -type f | wc -l)" 1
}

@test "only the device's folder can decrypt, and only the enroller's can enrol" {
  ask alice.pgm
  refused 3 "the device's folder" fetool match -k site/server r.msg
  refused 3 "the device's folder" fetool match -k site/enroller r.msg
  refused 3 "the enroller's folder" fetool enroll -k site/device --id bob alice.pgm -o out
  refused 2 "only another device" fetool device add -k site/server door-2 -o door-2
}

@test "calibrate scores images as match does" {
  local score
  score=$(fetool match -k site --id alice --show-score --json alice-again.pgm | jq '.score | floor')
  rejected_at() {
    printf '%s\n' ann ann bob |
      fetool calibrate --labels - --threshold "$1" --json alice.pgm alice-again.pgm stranger.pgm |
      jq .false_non_matches
  }
  assert_equal $(($(rejected_at $((score + 1))) - $(rejected_at "$score"))) 1
}

@test "bench finds that a score through encryption is the plaintext score" {
  run fetool bench ltp --runs 1
  assert_success
  assert_line --regexp "^whole match"
}
