# shellcheck shell=bash disable=SC2034
load "$PROJECT/tests/bats/scenarios/devices"
EXPECTED=$'0\tmatch\talice'
declare -gA READERS=(
  [site/enroller/party.key]="fetool enroll -k site/enroller --id alice live.pgm -o out && enrols out"
  [site/enroller/state.db]="lists_devices enroller"
  [alice.rec]="enrols alice.rec"
  [c.msg]="fetool encrypt -k site/device --id alice --challenge c.msg live.pgm -o probe && evaluates probe"
  [p.msg]="evaluates p.msg"
  [site/server/party.key]="evaluates p.msg"
  [site/server/state.db]="evaluates p.msg && prints alice fetool gallery list -k site && lists_devices server"
  [site/server/references/*]="evaluates p.msg"
  [r.msg]="decides r.msg"
  [site/device/party.key]="decides r.msg && fetool encrypt -k site/device --id alice --challenge c.msg live.pgm -o probe"
  [site/device/state.db]="decides r.msg && lists_devices device"
  [door/identity.pub]=adds_door
  [device.bak]=restores_device
)
PARAMETER_READERS="site/device/party.key p.msg"
declare -gA COSTLY=([site/enroller/party.key]=8)
declare -gA OTHER_TAG=(
  [p.msg]='forged: chunk 1 (first bit flipped|[a-z]+ word huge)'
  [r.msg]='forged: chunk 1 (all zeros|first bit flipped|[a-z]+ word huge)'
)
declare -gA UNDETECTABLE=(
  [c.msg]=$VALUES
  [door/identity.pub]=$VALUES
)

decides() {
  prints "$EXPECTED" fetool match -k site/device --id alice "$1"
}

evaluates() {
  fetool evaluate -k site/server "$1" -o response && decides response
}

# At a server that has not seen alice.rec.
enrols() {
  fetool enroll -k empty-server "$1" &&
    fetool challenge -k empty-server --id alice -o challenge &&
    fetool encrypt -k site/device --id alice --challenge challenge live.pgm -o probe &&
    fetool evaluate -k empty-server probe -o response && decides response
}

# Three logins stop at different steps.
scenario() {
  cp "$EXAMPLES/alice-again.pgm" live.pgm
  fetool setup ltp --params 2048 --challenge-seconds 86400 -o site
  make_devices device
  cp -r site/server empty-server
  fetool enroll -k site/enroller --id alice "$EXAMPLES/alice.pgm" -o alice.rec
  fetool enroll -k site/server alice.rec
  fetool challenge -k site/server --id alice |
    fetool encrypt -k site/device --id alice --challenge - live.pgm | fetool evaluate -k site/server -o r.msg
  fetool challenge -k site/server --id alice |
    fetool encrypt -k site/device --id alice --challenge - live.pgm -o p.msg
  fetool challenge -k site/server --id alice -o c.msg
}

last_step() {
  fetool match -k site/device --id alice r.msg "$@"
}
