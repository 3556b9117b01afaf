# shellcheck shell=bash disable=SC2034
load "$PROJECT/tests/bats/scenarios/devices"
EXPECTED=$'0\tmatch\talice'
declare -gA READERS=(
  [site/enroller/party.key]="fetool enroll -k site/enroller --id carol -o out <<<-4,3,-2,1 && enrols out"
  [site/enroller/state.db]="lists_devices enroller"
  [carol.msg]="enrols carol.msg"
  [site/dealer/party.key]=deals
  [site/dealer/state.db]="deals && lists_devices dealer"
  [pool.msg]="fetool keygen -k site/server pool.msg && fetool keygen -k site pool.msg && evaluates p.msg"
  [site/gate/party.key]="fetool encrypt -k site/gate -o probe <<<1,2,3,5 && evaluates probe"
  [site/gate/state.db]="decides r.probe r0.msg r1.msg && is_refused decides r.probe r0.msg r1.msg && lists_devices gate"
  [p.msg]="evaluates p.msg"
  [site/server/party.key]="evaluates p.msg"
  [site/server/state.db]="scatters p.msg && enrols carol.msg && lists_devices server"
  [site/server/gallery/*]="evaluates p.msg"
  [s.msg]="masks s.probe s.msg"
  [site/holder-0/party.key]="masks s.probe s.msg"
  [site/holder-1/party.key]="reencrypts old.msg"
  [site/holder-0/state.db]="compares m.probe m0.msg m1.msg && masks s.probe s.msg"
  [site/holder-1/state.db]="lists_devices holder-1"
  [site/holder-0/pool/*]="compares m.probe m0.msg m1.msg"
  [m0.msg]="compares m.probe m0.msg m1.msg"
  [r0.msg]="decides r.probe r0.msg r1.msg"
  [keys.msg]="fetool gallery rekey -k site/server keys.msg -o old && reencrypts old"
  [old.msg]="reencrypts old.msg"
  [new1.msg]="installs new1.msg"
  [update.msg]="fetool gallery rekey -k site/gate update.msg && use_rekeyed_server && finds"
  [door/identity.pub]=adds_door
  [device.bak]=restores_device
  [job.msg]="shard_evaluates shard-s.probe job.msg"
  [shards/shard-0/party.key]="shard_evaluates shard-s.probe job.msg"
  [shard-s.msg]="masks shard-s.probe shard-s.msg"
  [shard-r0.msg]="decides shard-r.probe shard-r0.msg shard-r1.msg"
)
PARAMETER_READERS="site/gate/party.key s.msg"
MORE_KEYS='forged: (in search-plan: )?details.(probes|templates|first_key) = [0-9]+'
LONG=(--message-seconds 86400)
declare -gA UNDETECTABLE=(
  [site/enroller/party.key]=$VALUES
  [carol.msg]=$VALUES
  [pool.msg]=$BYTES
  [site/gate/party.key]=$VALUES
  [p.msg]="$VALUES"
  [site/server/gallery/*]=$VALUES
  [s.msg]="$VALUES|$MORE_KEYS"
  [job.msg]="$VALUES|$MORE_KEYS"
  [shards/shard-0/party.key]=$VALUES
  [shard-s.msg]="$VALUES|$MORE_KEYS"
  [shard-r0.msg]="$VALUES"
  [site/holder-0/party.key]=$VALUES
  [site/holder-1/party.key]=$VALUES
  [site/holder-0/pool/*]=$BYTES
  [m0.msg]="$VALUES"
  [r0.msg]="$VALUES"
  [keys.msg]=$VALUES
  [old.msg]=$VALUES
  [new1.msg]=$VALUES
  [update.msg]=$VALUES
  [door/identity.pub]=$VALUES
)

# Each of the next four takes the probe first.
decides() {
  prints "$EXPECTED" fetool match -k site/gate "${LONG[@]}" --probe "$@"
}

compares() {
  fetool share -k site/holder-0 "$2" "$3" -o "$2.0" && fetool share -k site/holder-1 "$2" "$3" -o "$2.1" &&
    decides "$1" "$2.0" "$2.1"
}

masks() {
  fetool share -k site/holder-0 "$2" -o "$2.0" && fetool share -k site/holder-1 "$2" -o "$2.1" &&
    compares "$1" "$2.0" "$2.1"
}

shard_evaluates() {
  fetool evaluate -k shards/shard-0 "$2" -o scores && masks "$1" scores
}

evaluates() {
  fetool evaluate -k site/server "${LONG[@]}" "$1" -o scores && masks "$1" scores
}

scatters() {
  fetool scatter -k site/server "${LONG[@]}" "$1" -o job && shard_evaluates "$1" job
}

finds() {
  prints "$EXPECTED" fetool match -k site <<<1,2,3,5
}

enrols() {
  fetool enroll -k site/server "$1" &&
    prints "$EXPECTED"$'\n1\tmatch\tcarol' fetool match -k site <<<$'1,2,3,5\n-4,3,-2,1'
}

deals() {
  fetool keygen -k site/dealer --first-key 10 --searches 1 --gallery-size 2 -o pool &&
    fetool keygen -k site pool && evaluates p.msg
}

reencrypts() {
  fetool gallery rekey -k site/holder-0 "$1" -o half0 &&
    fetool gallery rekey -k site/holder-1 "$1" -o half1 && installs half1 half0
}

installs() {
  fetool gallery rekey -k site/server "$1" "${2:-new0.msg}" -o update &&
    fetool gallery rekey -k site/gate update && finds
}

use_rekeyed_server() {
  rm -r site/server && mv rekeyed site/server
}

# Several searches and a re-keying stop at different steps.
scenario() {
  local holder search
  fetool setup monchi --length 4 --threshold 0.9 -o site
  make_devices gate
  printf 'id,a,b,c,d\nalice,1,2,3,4\nbob,4,-3,2,-1\n' | fetool enroll -k site
  fetool enroll -k site/enroller --id carol -o carol.msg <<<-4,3,-2,1
  fetool keygen -k site/dealer --searches 64 --gallery-size 2 | fetool keygen -k site -
  fetool keygen -k site/dealer --first-key 10 --searches 1 --gallery-size 2 -o pool.msg
  for search in r m s; do
    fetool encrypt -k site/gate -o "$search.probe" <<<1,2,3,5
    fetool evaluate -k site/server "$search.probe" -o "$search.msg"
  done
  fetool gallery split -k site/server --shards 1 -o shards
  for search in shard-r shard-s; do
    fetool encrypt -k site/gate -o "$search.probe" <<<1,2,3,5
    fetool scatter -k site/server "$search.probe" -o job.msg
    fetool evaluate -k shards/shard-0 job.msg -o "$search.msg"
  done
  fetool encrypt -k site/gate -o p.msg <<<1,2,3,5
  fetool gallery rekey -k site/dealer -o keys.msg
  fetool gallery rekey -k site/server keys.msg -o old.msg
  for holder in 0 1; do
    fetool share -k "site/holder-$holder" m.msg -o "m$holder.msg"
    fetool gallery rekey -k "site/holder-$holder" old.msg -o "new$holder.msg"
  done
  for search in r shard-r; do
    for holder in 0 1; do
      fetool share -k "site/holder-$holder" "$search.msg" -o "masked$holder"
    done
    for holder in 0 1; do
      fetool share -k "site/holder-$holder" masked0 masked1 -o "$search$holder.msg"
    done
  done
  # A second re-keying, which no holder has begun.
  fetool gallery rekey -k site/dealer -o keys.msg
  fetool gallery rekey -k site/server keys.msg -o old.msg
  cp -r site/server rekeyed
  fetool gallery rekey -k rekeyed new0.msg new1.msg -o update.msg
}

last_step() {
  [[ $(fetool match -k site "$@" <<<1,2,3,5) == "$EXPECTED" ]] || return
  [[ $(fetool match -k site/gate "${LONG[@]}" --probe shard-r.probe shard-r0.msg shard-r1.msg "$@") == "$EXPECTED" ]] || return
  fetool match -k site/gate "${LONG[@]}" --probe r.probe r0.msg r1.msg "$@"
}
