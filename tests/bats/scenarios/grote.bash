# shellcheck shell=bash disable=SC2034
load "$PROJECT/tests/bats/scenarios/devices"
EXPECTED=$'0\tmatch\talice'
declare -gA READERS=(
  [site/provider/party.key]="decides i.msg"
  [site/provider/state.db]="decides i.msg && is_refused decides i.msg && lists_devices provider"
  [carol.msg]="fetool enroll -k site/server carol.msg && prints \$'0\tmatch\tcarol' fetool match -k site <<<-4,3"
  [site/gate/party.key]="fetool encrypt -k site/gate -o probe <<<1,3 && evaluates probe"
  [site/gate/state.db]="fetool encrypt -k site/gate -o probe <<<1,3 && evaluates probe && lists_devices gate"
  [p.msg]="evaluates p.msg"
  [site/server/party.key]="evaluates p.msg"
  [site/server/state.db]="prints \$'alice\nbob' fetool gallery list -k site && lists_devices server && scatters p.msg"
  [site/server/generation-1.keys]="evaluates p.msg"
  [site/server/gallery/*]="evaluates p.msg"
  [i.msg]="decides i.msg"
  [old.msg]="fetool gallery rekey -k site/provider old.msg -o new && installs new"
  [new.msg]="installs new.msg"
  [update.msg]="fetool gallery rekey -k site/gate update.msg && rm -r site/server && mv rekeyed site/server && finds"
  [door/identity.pub]=adds_door
  [device.bak]=restores_device
  [job.msg]="shard_evaluates job.msg"
  [shards/shard-0/party.key]="shard_evaluates job.msg"
  [shard-i.msg]="decides shard-i.msg"
)
PARAMETER_READERS="site/gate/party.key"
STAMP="forged: chunk 3 all ones"
declare -gA UNDETECTABLE=(
  [carol.msg]=$VALUES
  [site/provider/party.key]=$VALUES
  [site/gate/party.key]=$VALUES
  [p.msg]="$VALUES|$ROWS|$STAMP"
  [site/server/generation-1.keys]="$VALUES|forged: chunks reversed"
  [site/server/gallery/*]=$VALUES
  [i.msg]="$VALUES|$STAMP"
  [job.msg]=$BYTES
  [shards/shard-0/party.key]=$VALUES
  [shard-i.msg]=$BYTES
  [old.msg]=$VALUES
  [new.msg]=$VALUES
  [update.msg]=$VALUES
  [door/identity.pub]=$VALUES
)

decides() {
  prints "$EXPECTED" fetool match -k site/provider "$1"
}

evaluates() {
  fetool evaluate -k site/server "$1" -o indicators && decides indicators
}

shard_evaluates() {
  fetool evaluate -k shards/shard-0 "$1" -o indicators && decides indicators
}

scatters() {
  fetool scatter -k site/server "$1" -o job && shard_evaluates job
}

finds() {
  prints "$EXPECTED" fetool match -k site <<<1,3
}

installs() {
  fetool gallery rekey -k site/server "$1" -o update && fetool gallery rekey -k site/gate update && finds
}

# Three searches and a re-keying stop at different steps.
scenario() {
  fetool setup grote --length 2 --threshold 0.9 --message-seconds 86400 -o site
  make_devices gate
  printf 'id,a,b\nalice,1,2\nbob,4,-3\n' | fetool enroll -k site
  fetool enroll -k site/provider --id carol -o carol.msg <<<-4,3
  fetool encrypt -k site/gate <<<1,3 | fetool evaluate -k site/server -o i.msg
  fetool gallery split -k site/server --shards 1 -o shards
  fetool encrypt -k site/gate <<<1,3 | fetool scatter -k site/server -o job.msg
  fetool evaluate -k shards/shard-0 job.msg -o shard-i.msg
  fetool encrypt -k site/gate -o p.msg <<<1,3
  fetool gallery rekey -k site/server -o old.msg
  fetool gallery rekey -k site/provider old.msg -o new.msg
  cp -r site/server rekeyed
  fetool gallery rekey -k rekeyed new.msg -o update.msg
}

last_step() {
  [[ $(fetool match -k site/provider shard-i.msg "$@") == "$EXPECTED" ]] || return
  fetool evaluate -k site/server p.msg "$@" | fetool match -k site/provider "$@"
}
