# shellcheck shell=bash disable=SC2034
EXPECTED=$'0\tmatch\talice'
READ_ALONE=""
declare -gA READERS=(
  [faces.msg]="fetool enroll -k site/server faces.msg"
  [p.msg]="fetool evaluate -k site/server p.msg -o out"
  [site/server/generation-1.keys]="fetool evaluate -k site/server p.msg -o out"
  [i.msg]="fetool match -k site/provider i.msg"
  [site/provider/party.key]="fetool match -k site/provider i.msg"
  [old.msg]="fetool gallery rekey -k site/provider old.msg -o out"
)

scenario() {
  fetool setup grote --length 2 --threshold 0.9 --message-seconds 3600 -o site
  printf 'id,a,b\nalice,1,2\nbob,4,-3\n' | fetool enroll -k site/provider -o faces.msg
  fetool enroll -k site/server faces.msg
  fetool encrypt -k site/gate -o p.msg <<<1,3
  fetool encrypt -k site/gate <<<1,3 | fetool evaluate -k site/server -o i.msg
  fetool gallery rekey -k site/server -o old.msg
}

last_step() {
  fetool evaluate -k site/server p.msg "$@" | fetool match -k site/provider "$@"
}
