# shellcheck shell=bash disable=SC2034
EXPECTED=$'0\tmatch\talice'
READ_ALONE=""
ANSWER="fetool encrypt -k site/client --token alice.token --challenge c.msg live.json -o out"
declare -gA READERS=(
  [alice.rec]="fetool enroll -k site/server --replace alice.rec"
  [alice.token]=$ANSWER
  [site/client/party.key]=$ANSWER
  [c.msg]=$ANSWER
  [p.msg]="fetool match -k site/server p.msg"
  [site/server/party.key]="fetool match -k site/server p.msg"
)

enrol_and_challenge() {
  cp "$EXAMPLES/alice-again.json" live.json
  fetool setup "$1" --layout daugman --challenge-seconds 3600 -o site
  fetool enroll -k site/client --id alice --token alice.token "$EXAMPLES/alice.json" -o alice.rec
  fetool enroll -k site/server alice.rec
  fetool challenge -k site/server --id alice -o c.msg
}

scenario() {
  enrol_and_challenge iris
  fetool encrypt -k site/client --token alice.token --challenge c.msg live.json -o p.msg
}

last_step() {
  fetool match -k site/server p.msg "$@"
}
