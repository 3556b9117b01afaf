# shellcheck shell=bash disable=SC2034
load "$PROJECT/tests/bats/scenarios/devices"
# A sweep can take longer than a probe is good for.
LATE=(--message-seconds 86400)
EXPECTED=$'0\tmatch\talice'
declare -gA READERS=(
  [site/enroller/party.key]="fetool enroll -k site/enroller --id carol carol.json -o e && enrols e"
  [site/enroller/state.db]="lists_devices enroller"
  [carol.msg]="enrols carol.msg"
  [site/gate/party.key]="decides ra.msg && fetool encrypt -k site/gate alice.json -o probe && evaluates probe"
  [site/gate/state.db]="decides ra.msg && is_refused decides ra.msg && lists_devices gate"
  [p.msg]="evaluates p.msg"
  [site/server-a/party.key]="evaluates p.msg"
  [site/server-b/party.key]="evaluates p.msg"
  [site/server-c/party.key]="evaluates p.msg"
  [site/server-a/state.db]="evaluates p.msg && lists_devices server-a && fetool scatter -k site/server-a ${LATE[*]} p.msg -o job"
  [site/server-b/state.db]="evaluates p.msg && prints \$'alice\nbob' fetool gallery list -k site/server-b"
  [site/server-c/state.db]="evaluates p.msg"
  [site/server-a/gallery/*]="evaluates p.msg && fetool gallery check -k site >/dev/null"
  [a.msg]="opens a.msg b.msg c.msg"
  [c.msg]="opens a.msg b.msg c.msg"
  [ob.msg]="answers oa.msg ob.msg"
  [ra.msg]="decides ra.msg"
  [job-a.msg]=shard_evaluates
  [shards/server-a/shard-0/party.key]=shard_evaluates
  [shard-a.msg]="opens shard-a.msg shard-b.msg shard-c.msg"
  [start.msg]="fetool gallery rekey -k site/server-b start.msg -o offer && rekeys offer"
  [offer-b.msg]="rekeys offer-b.msg"
  [update.msg]="rm -r site/server-a && cp -r rekeyed site/server-a && follows update.msg"
  [request.msg]="fetool gallery repair -k site/server-a --fingerprint \$(<fingerprint) request.msg -o part && repairs part"
  [part-a.msg]="repairs part-a.msg"
  [door/identity.pub]="adds_door server-a"
  [device.bak]=restores_device
)
PARAMETER_READERS="site/gate/party.key"
# A search is known by its stamp, and a request by its fingerprint, which these changes make another's.
declare -gA OTHER_TAG=(
  [site/gate/party.key]="forged: details.name .*"
  [p.msg]="forged: chunk 4 .*"
  [ra.msg]="forged: chunk 1 .*"
  [request.msg]="forged: chunk 1 .*"
)
declare -gA UNDETECTABLE=(
  [site/enroller/party.key]=$BYTES
  [site/server-a/party.key]=$BYTES
  [site/server-b/party.key]=$BYTES
  [site/server-c/party.key]=$BYTES
  [site/server-a/gallery/*]=$BYTES
  [a.msg]=$BYTES
  [c.msg]=$BYTES
  [ob.msg]=$BYTES
  [job-a.msg]=$BYTES
  [shard-a.msg]=$BYTES
  [offer-b.msg]=$BYTES
  [update.msg]=$BYTES
  [door/identity.pub]=$VALUES
)

decides() {
  prints "$EXPECTED" fetool match -k site/gate "${LATE[@]}" "$1" "${2:-rb.msg}"
}

answers() {
  fetool share -k site/server-a "$@" -o ra && fetool share -k site/server-b "$@" -o rb && decides ra rb
}

opens() {
  fetool share -k site/server-a "$@" -o oa && fetool share -k site/server-b "$@" -o ob && answers oa ob
}

evaluates() {
  local server
  for server in a b c; do
    fetool evaluate -k "site/server-$server" "${LATE[@]}" "$1" -o "$server" || return
  done
  opens a b c
}

shard_evaluates() {
  fetool evaluate -k shards/server-a/shard-0 job-a.msg -o a && opens a shard-b.msg shard-c.msg
}

finds() {
  prints "$EXPECTED" fetool match -k site alice.json
}

enrols() {
  local server
  for server in a b c; do
    fetool enroll -k "site/server-$server" "$1" || return
  done
  prints $'0\tmatch\tcarol' fetool match -k site carol.json
}

follows() {
  local party
  for party in server-b server-c gate; do
    fetool gallery rekey -k "site/$party" "$1" >/dev/null || return
  done
  finds
}

rekeys() {
  fetool gallery rekey -k site/server-a "$1" offer-c.msg -o update && follows update
}

repairs() {
  fetool gallery repair -k site/server-b "$1" part-c.msg && finds
}

code() {
  printf '{"iris_codes": "%s", "mask_codes": "1111111111111111"}\n' "$1"
}

# One search, on the servers and on their shards, a re-keying and a repair stop at each step.
scenario() {
  local server told
  fetool setup trio --layout 1x8x2 --shifts 1 --min-bits 8 --threshold 0.1 --quiet -o site
  make_devices gate
  code 1110010000110101 >alice.json
  code 1111111100000000 >carol.json
  fetool enroll -k site --id alice alice.json
  code 0000000000000000 | fetool enroll -k site --id bob
  fetool enroll -k site/enroller --id carol carol.json -o carol.msg
  fetool gallery split -k site --shards 1 -o shards
  fetool encrypt -k site/gate alice.json -o p.msg
  for server in a b c; do
    fetool evaluate -k "site/server-$server" p.msg -o "$server.msg"
    fetool scatter -k "site/server-$server" p.msg -o "job-$server.msg"
    fetool evaluate -k "shards/server-$server/shard-0" "job-$server.msg" -o "shard-$server.msg"
  done
  for server in a b; do fetool share -k "site/server-$server" [abc].msg -o "o$server.msg"; done
  for server in a b; do fetool share -k "site/server-$server" o[ab].msg -o "r$server.msg"; done
  fetool gallery rekey -k site/server-a -o start.msg
  for server in b c; do fetool gallery rekey -k "site/server-$server" start.msg -o "offer-$server.msg"; done
  cp -r site/server-a rekeyed
  fetool gallery rekey -k rekeyed offer-[bc].msg -o update.msg
  told=$(fetool gallery repair -k site/server-b -o request.msg 2>&1)
  grep -oE '[0-9a-f]{32}' <<<"$told" >fingerprint
  for server in a c; do fetool gallery repair -k "site/server-$server" --fingerprint "$(<fingerprint)" request.msg -o "part-$server.msg"; done
}

last_step() {
  fetool evaluate -k site/server-c "${LATE[@]}" p.msg "$@" | cmp - c.msg || return
  fetool share -k site/server-a [abc].msg "$@" | cmp - oa.msg || return
  fetool share -k site/server-a o[ab].msg "$@" | fetool match -k site/gate "${LATE[@]}" - rb.msg "$@"
}
