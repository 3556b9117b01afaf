# shellcheck shell=bash disable=SC2034
load "$PROJECT/tests/bats/scenarios/iris"
declare -gA READERS=(
  [bob.rec]="fetool enroll -k site/server bob.rec && logs_in bob"
  [alice.token]=answers
  [site/client/party.key]="answers && adds_up r.msg"
  [site/client/state.db]="adds_up r.msg && lists_devices client"
  [door/identity.pub]=adds_door
  [device.bak]=restores_device
  [c.msg]=answers
  [p.msg]="evaluates p.msg"
  [r.msg]="adds_up r.msg"
  [s.msg]="decides s.msg"
  [site/server/party.key]="evaluates p.msg && decides s.msg"
  [site/server/state.db]="evaluates p.msg && decides s.msg && remembers"
)
declare -gA OTHER_TAG=([s.msg]=$BYTES)
# Other values in a signed record or response give a sum whose tag does not fit.
declare -gA UNDETECTABLE=(
  [bob.rec]=$VALUES
  [c.msg]=$VALUES
  [r.msg]=$BYTES
  [door/identity.pub]=$VALUES
)

adds_up() {
  fetool share -k site/client --token alice.token "$1" -o sums && decides sums
}

evaluates() {
  fetool evaluate -k site/server "$1" -o response && adds_up response
}

answers() {
  fetool encrypt -k site/client --token alice.token --challenge c.msg live.json -o probe &&
    evaluates probe
}

new_probe() {
  fetool challenge -k site/server --id alice |
    fetool encrypt -k site/client --token alice.token --challenge - live.json "$@"
}

# Four logins stop at different steps.
scenario() {
  enrol_and_challenge shade
  new_probe -o p.msg
  new_probe | fetool evaluate -k site/server -o r.msg
  new_probe | fetool evaluate -k site/server | fetool share -k site/client --token alice.token -o s.msg
}

last_step() {
  fetool share -k site/client --token alice.token r.msg "$@" | fetool match -k site/server "$@"
}
