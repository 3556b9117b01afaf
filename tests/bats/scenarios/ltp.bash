# shellcheck shell=bash disable=SC2034
EXPECTED=$'0\tmatch\talice'
READ_ALONE="site/enroller/party.key"
EVALUATE="fetool evaluate -k site/server p.msg -o out"
DECIDE="fetool match -k site/device r.msg"
declare -gA READERS=(
  [site/enroller/party.key]="fetool enroll -k site/enroller --id bob live.pgm -o out"
  [alice.rec]="fetool enroll -k site/server --replace alice.rec"
  [c.msg]="fetool encrypt -k site/device --challenge c.msg live.pgm -o out"
  [p.msg]=$EVALUATE
  [site/server/party.key]=$EVALUATE
  [r.msg]=$DECIDE
  [site/device/party.key]=$DECIDE
)

scenario() {
  cp "$EXAMPLES/alice-again.pgm" live.pgm
  fetool setup ltp --params 2048 --challenge-seconds 3600 -o site
  fetool enroll -k site/enroller --id alice "$EXAMPLES/alice.pgm" -o alice.rec
  fetool enroll -k site/server alice.rec
  fetool challenge -k site/server --id alice -o c.msg
  fetool encrypt -k site/device --challenge c.msg live.pgm -o p.msg
  fetool evaluate -k site/server p.msg -o r.msg
}

last_step() {
  fetool match -k site/device r.msg "$@"
}
