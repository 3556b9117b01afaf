# shellcheck shell=bash disable=SC2034
load "$PROJECT/tests/bats/scenarios/devices"
EXPECTED=$'0\tmatch\talice'
CHALLENGE=c.msg
declare -gA READERS=(
  [bob.rec]="fetool enroll -k site/server bob.rec && logs_in bob"
  [alice.token]=answers
  [site/client/party.key]=answers
  [site/client/state.db]="lists_devices client"
  [door/identity.pub]=adds_door
  [device.bak]=restores_device
  [c.msg]=answers
  [p.msg]="decides p.msg"
  [site/server/party.key]="decides p.msg"
  [site/server/state.db]="decides p.msg && remembers"
)
PARAMETER_READERS="alice.token"
declare -gA UNDETECTABLE=(
  [c.msg]=$VALUES
  [door/identity.pub]=$VALUES
)

decides() {
  prints "$EXPECTED" fetool match -k site/server "$1"
}

answers() {
  fetool encrypt -k site/client --token alice.token --challenge "$CHALLENGE" live.json -o out &&
    decides out
}

logs_in() {
  prints $'0\tmatch\t'"$1" fetool match -k site --token "$1.token" --id "$1" live.json
}

remembers() {
  prints $'alice\nlocked' fetool gallery list -k site/server &&
    is_refused fetool challenge -k site/server --id locked &&
    lists_devices server
}

# A code of 256 bits, all valid, that repeats the base64 text $1.
small_eye() {
  printf '{"iris_codes": "%s", "mask_codes": "%s8="}\n' \
    "$1$1$1$1$1$1${2:-AAAAAAA=}" "$(printf '/%.0s' {1..42})"
}

enrol_and_challenge() {
  small_eye fetool >enrolled.json
  small_eye fetool AAAB/AA= >live.json
  small_eye 0RA3tC >stranger.json
  fetool setup "$1" --layout 1x128x2 --shifts 1 --threshold 0.25 --min-bits 100 \
    --challenge-seconds 86400 --max-attempts 1 -o site
  make_devices client
  fetool enroll -k site/client --id alice --token alice.token enrolled.json | fetool enroll -k site/server
  fetool enroll -k site/client --id bob --token bob.token enrolled.json -o bob.rec
  fetool enroll -k site --id locked enrolled.json
  fetool match -k site --id locked stranger.json >/dev/null || true
  sqlite3 site/server/state.db "UPDATE failures SET count = 100" # So that the lock does not end.
  fetool challenge -k site/server --id alice -o c.msg
}

scenario() {
  enrol_and_challenge iris
  fetool encrypt -k site/client --token alice.token --challenge c.msg live.json -o p.msg
}

last_step() {
  fetool match -k site/server p.msg "$@"
}
