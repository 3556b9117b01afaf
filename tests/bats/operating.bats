#!/usr/bin/env bats
# What an operator has for keeping a site running: permissions, quotas, the log and the status.
# shellcheck disable=SC2154  # run sets stderr
load common
load clocks
load monchi
load routes

full_pool() {
  fill_pool --searches "$1" --gallery-size 2
  fetool keygen -k site/server pool.msg
}

pooled_site() {
  site_of_two "$1"
  [[ $1 == grote ]] || full_pool 40
}

setup_file() {
  prepare_each pooled_site
}

iris_site() {
  small_site "$@"
  eye alice | fetool enroll -k site/client --id alice --token alice.token | fetool enroll -k site/server
}

# login ID EYE [DEVICE], with the parties apart. Leaves the probe in p.msg.
login() {
  fetool challenge -k site/server --id "$1" -o c.msg || return
  [[ ! -d site/keyserver ]] || { fetool keygen -k site/keyserver c.msg -o k.msg && mv k.msg c.msg; }
  eye "$2" | fetool encrypt -k "${3:-site/client}" --token "$1.token" --challenge c.msg -o p.msg &&
    fetool match -k site/server p.msg
}

decide() {
  if [[ -d site/provider ]]; then fetool match -k site/provider a.s; else decision a; fi
}

# Prints jq's $3 of each event $2 in the log of $1, on one line.
events() {
  fetool log -k "$1" --json | jq -r "select(.event == \"$2\") | $3" | xargs
}

@test "with --json an error is an object, with the text and the status that it has without" {
  small_site
  fetool device revoke -k site client
  eye alice >alice.json
  same_error() {
    run "-$1" --separate-stderr fetool "${@:2}"
    local text=${stderr#fetool: }
    run "-$1" --separate-stderr fetool --json "${@:2}"
    assert_output ""
    assert_equal "$stderr" "$(jq -cn --arg text "$text" "{error: \$text, status: $1}")"
  }
  same_error 2 no-such-command
  same_error 2 match --no-such-option
  same_error 3 gallery remove -k site $'"quoted" \\ \e[31m \xff'
  same_error 4 gallery list -k site -o no-such-folder/out
  same_error 5 enroll -k site --id alice alice.json
  refused 3 "fetool: " fetool gallery remove -k site -- --json
}

@test "an added device logs people in, and enrols them only if it may" {
  local SCHEME
  for SCHEME in iris iris-keyserver; do
    mkdir "$BATS_TEST_TMPDIR/$SCHEME" && cd "$BATS_TEST_TMPDIR/$SCHEME"
    iris_site
    fetool device add -k site/server door -o door
    fetool device add -k site/server desk --may-enroll -o desk
    fetool device add -k door far -o far
    fetool device add -k site/server --identity far/identity.pub
    run -0 login alice alice door
    for device in door far; do
      eye "$device" | fetool enroll -k "$device" --id "$device" --token "$device.token" -o "$device.msg"
      refused 5 "'$device' may not enrol" fetool enroll -k site/server "$device.msg"
    done
    eye eve | fetool enroll -k door --id alice --token eve.token -o eve.msg
    refused 5 "may not enrol" fetool enroll -k site/server --replace eve.msg
    eye bob | fetool enroll -k desk --id bob --token bob.token | fetool enroll -k site/server
    fetool device set -k site/server door --may-enroll
    fetool enroll -k site/server door.msg
    assert_equal "$(fetool gallery list -k site | xargs)" "alice bob door"

    fetool device set -k site client --may-not-enroll
    refused 5 "may not enrol" fetool enroll -k site --id carol <(eye carol)
    assert_equal "$(find site/tokens -type f | wc -l)" 0
  done
}

@test "an added enroller may enrol until that is taken away, and a gate never" {
  use monchi
  fetool device add -k site --role enroller desk
  faces 2 | fetool enroll -k site/desk --id p2 | fetool enroll -k site/server
  fetool device set -k site/server desk enroller --may-not-enroll
  faces 3 | fetool enroll -k site/desk --id p3 -o e.msg
  refused 5 "'desk' may not enrol" fetool enroll -k site/server e.msg
  refused 5 "'enroller' may not enrol" fetool enroll -k site --id p3 <(faces 3)
  assert_equal "$(found 2 3)" "p2 -"
  run -0 fetool device add -k site --role gate door --may-enroll
  assert_output --partial "no gate of monchi can enrol"
  assert_equal "$(fetool device list -k site --long | cut -f 1,5,6 | tr '\t' , | xargs)" \
    "enroller,may-not-enroll, gate,may-not-enroll,10000 desk,may-not-enroll, door,may-not-enroll,10000"
}

@test "device list keeps its four columns, and shows the rights that the server has given" {
  small_site
  fetool device add -k site door --quota 3600
  assert_equal "$(fetool device list -k site | awk -F '\t' '{ print NF }' | xargs)" "4 4"
  assert_equal "$(fetool device list -k site --json | jq -c '[.may_enroll, .quota]' | xargs)" "[true,10000] [false,3600]"
  assert_equal "$(fetool device list -k site/door --json | jq -c '[.may_enroll, .quota]' | xargs)" "[null,null] [null,null]"
  refused 2 "--quota" fetool device add -k site other --quota -1
  assert [ ! -e site/other ]
  refused 2 "needs a device's name, and" fetool device set -k site door
  refused 2 "contradict" fetool device set -k site door --may-enroll --may-not-enroll
  refused 3 "no device is called" fetool device set -k site door nobody --quota 1
  refused 3 "server's folder" fetool device set -k site/door door --quota 0
  assert_equal "$(fetool device list -k site --long | cut -f 6 | xargs)" "10000 3600"
}

@test "the devices of a released store go on enrolling, and get the usual quota" {
  cp -r "$BATS_TEST_DIRNAME"/released/v1/iris/site .
  assert_equal "$(fetool device list -k site/server --json | jq -c '[.may_enroll, .quota]' | sort -u)" "[true,10000]"
}

@test "a gate's quota counts each probe, but no replay, no failed search and no trial" {
  for scheme in monchi grote; do
    use "$scheme"
    fetool device set -k site gate --quota 5
    scores a 0 1
    cp site/server/gallery/*.bulk block
    flip_bit site/server/gallery/*.bulk 5000
    faces 0 1 | fetool encrypt -k site/gate -o two.p
    refused 3 "damaged" fetool evaluate -k site/server two.p -o s.msg
    cp block site/server/gallery/*.bulk
    fetool evaluate -k site/server two.p -o s.msg
    refused 5 "good only once" fetool evaluate -k site/server two.p -o s.msg
    faces 0 1 | fetool encrypt -k site/gate -o two.p
    refused 5 "quota of 5 probes an hour: it has had 4" fetool evaluate -k site/server two.p -o s.msg
    run -0 fetool status -k site/server
    scores a 0
    run -1 fetool status -k site --json
    assert_equal "$(jq -c 'select(.ok | not) | [.check, .device, .quota]' <<<"$output")" '["quota","gate",5]'
    assert_equal "$(found 0 1)" "p0 p1"
    assert_equal "$(events site/server probe .count)" "2 2 1"

    fetool gallery split -k site --shards 1 --quiet -o shards
    refused 5 "quota" fetool scatter -k site/server two.p -o j.msg
    run -5 off_by +59m evaluate -k site/server --message-seconds 9000 two.p -o s.msg
    off_by +61m evaluate -k site/server --message-seconds 9000 two.p -o s.msg
    fetool device set -k site gate --quota 1
    refused 5 "this message alone has 2" scores a 0 1
    fetool device set -k site gate --quota 0
    scores a 0 1
  done
}

@test "a claimed id has a quota over all gates, which an unlock starts afresh" {
  for scheme in monchi grote; do
    use "$scheme"
    assert_equal "$(fetool policy -k site/server --json)" '{"party":"server","log_ids":false,"log_days":90,"id_quota":2000}'
    fetool policy -k site/server --id-quota 2
    fetool device add -k site --role gate door
    faces 0 | fetool encrypt -k site/door --id p0 | fetool evaluate -k site/server -o s.msg
    faces 0 | fetool encrypt -k site/gate | fetool evaluate -k site/server --id p0 -o s.msg
    faces 0 | fetool encrypt -k site/gate --id p0 -o p.msg
    refused 5 "the id 'p0' would be over its quota" fetool evaluate -k site/server p.msg -o s.msg
    faces 1 | fetool encrypt -k site/gate --id p1 | fetool evaluate -k site/server -o s.msg
    run -1 fetool status -k site/server
    assert_line --partial $'attention\tquota\tthe id p0 '
    fetool gallery unlock -k site/server p0
    fetool evaluate -k site/server p.msg -o s.msg
    fetool gallery remove -k site/server p0
    assert_equal "$(sqlite3 site/server/state.db 'SELECT name FROM quotas WHERE kind = 1')" p1
  done
}

@test "a login device has a quota too, and a probe beyond it costs no attempt" {
  iris_site --max-attempts 1
  fetool device set -k site client --quota 1
  run -0 login alice alice
  refused 5 "quota of 1 probe" login alice eve
  run -0 fetool match -k site --id alice --token alice.token <(eye alice)
}

@test "the log has each event with its time and device, and no id unless asked" {
  iris_site --max-attempts 2
  fetool device add -k site/server door -o door
  run -0 login alice alice door
  run -5 fetool match -k site/server p.msg
  cp p.msg alice.msg
  run -5 fetool match -k site/server alice.msg
  run -1 login alice eve
  run -1 login alice eve
  run -5 fetool challenge -k site/server --id alice -o c.msg
  run -3 fetool challenge -k site/server --id alicia -o c.msg
  fetool gallery unlock -k site alice
  fetool device revoke -k site/server door
  run -5 login alice alice door
  fetool gallery remove -k site alice
  run -0 fetool log -k site/server
  refute_output --partial alic
  assert_equal "$(cut -f 2- <<<"$output" | tr '\t' ,)" "server,enrolment,client,,1,
server,device-added,door,,1,
server,decision,door,match,1,
server,refusal,door,replay,2,
server,decision,client,no-match,1,
server,decision,client,no-match,1,
server,refusal,,locked-out,1,
server,refusal,,not-enrolled,1,
server,unlock,,,1,
server,revocation,door,,1,
server,refusal,door,revoked,1,
server,removal,,,1,"
  local age=$(($(date +%s) - $(date -d "${lines[0]%%$'\t'*}" +%s)))
  ((age >= 0 && age < 600))
  run -1 grep -c alic site/server/state.db
}

@test "ids are logged once turned on, and a removal or turning them off erases them from the disk" {
  small_site
  fetool policy -k site --log-ids yes
  for name in alice bob; do
    eye "$name" | fetool enroll -k site --id "$name"
    fetool match -k site --id "$name" <(eye "$name")
  done
  run -1 fetool match -k site --id alice <(eye eve)
  assert_equal "$(events site decision '.detail + ":" + .id')" "match:alice match:bob no-match:alice"
  fetool gallery remove -k site/server alice
  assert_equal "$(events site decision .id) $(events site enrolment .id)" "null bob null null bob"
  run -1 grep -c alice site/server/state.db
  fetool policy -k site/server --log-ids no
  assert_equal "$(fetool log -k site --json | jq .id | sort -u)" null
}

@test "the party that decides a search logs it, and forgets who has been removed" {
  for scheme in monchi grote; do
    use "$scheme"
    decider=$(compgen -G site/provider || echo site/gate)
    fetool policy -k site --log-ids yes
    enrol 2 3 4
    assert_equal "$(found 0 5)" "p0 -"
    scores a 1 2 3
    decide
    assert_equal "$(events "$decider" decision '[.device, .detail, .id] | join(":")')" \
      "gate:match:p0 gate:no-match: gate:match:p1 gate:match:p2 gate:match:p3"
    assert_equal "$(events site/server decision .id)" ""

    fetool gallery remove -k site p0
    assert_equal "$(events "$decider" decision '.id // empty')" "p1 p2 p3"
    fetool gallery remove -k site/server p1
    faces 4 | fetool encrypt -k site/gate --id p4 | fetool evaluate -k site/server -o a.s
    decide
    assert_equal "$(events "$decider" decision '.id // empty')" "p1 p2 p3 p4"
    scores a 4
    decide
    assert_equal "$(events "$decider" decision '.id // empty')" "p2 p3 p4 p4"
    fetool log -k "$decider" --forget p4
    assert_equal "$(events "$decider" decision '.id // empty')" "p2 p3"
    fetool gallery rekey -k site
    assert_equal "$(events site/server rekeying .count) $(events site/gate rekeying .count)" "1 1"
  done
}

@test "ltp's device logs its decision, and the server does when it hears of it" {
  fetool setup ltp --params 2048 --max-queries 2 --quiet -o site
  fetool policy -k site --log-ids yes
  fetool enroll -k site --id alice "$EXAMPLES/alice.pgm"
  fetool device set -k site device --quota 1
  ask() {
    fetool challenge -k site/server --id alice -o c.msg &&
      fetool encrypt -k site/device --id alice --challenge c.msg "$EXAMPLES/alice.pgm" -o p.msg &&
      fetool evaluate -k site/server p.msg -o r.msg
  }
  ask
  fetool match -k site/device --id alice r.msg
  refused 5 "quota of 1 probe" ask
  assert_equal "$(events site decision '[.party, .detail, .id] | join(":")')" "device:match: server:match:alice"
  fetool match -k site --id alice "$EXAMPLES/alice.pgm"
  run -1 fetool status -k site --json
  assert_equal "$(jq -r 'select(.ok | not) | .id // .device' <<<"$output" | xargs)" "alice device"
}

@test "--since takes a day or a moment, and old entries go" {
  small_site
  eye alice | off_by "2030-01-01 00:00:00" enroll -k site --id alice
  TZ=UTC off_by "2030-03-01 12:00:00" gallery unlock -k site alice
  since() { fetool log -k site --since "$1" | cut -f 3 | xargs; }
  assert_equal "$(since 2029-12-01)" "enrolment unlock"
  assert_equal "$(since 2030-03-01)" unlock
  assert_equal "$(TZ=Asia/Tokyo since 2030-03-01T12:00:00Z)" unlock
  assert_equal "$(since 2030-03-01T14:00+02:00)" unlock
  assert_equal "$(since 2030-03-01T12:01)" ""
  for date in yesterday 2030-02-30 01-02-03 2030-03-01x; do
    refused 2 "is not a date" fetool log -k site --since "$date"
  done
  assert_equal "$(off_by "2030-04-10 00:00:00" log -k site | cut -f 3)" unlock
  fetool policy -k site/server --log-days 30
  assert_equal "$(sqlite3 site/server/state.db 'SELECT event FROM log ORDER BY entry' | xargs)" "unlock policy"
}

@test "the log is bounded, and a stranger's refusals push out only their like" {
  iris_site
  run -0 login alice alice
  run -5 fetool match -k site/server p.msg
  fetool device add -k site/client alice-stranger -o stranger
  run -3 login alice alice stranger
  # Fills both lanes, as from two minutes ago.
  sqlite3 site/server/state.db "UPDATE log SET time = time - 120000;
    INSERT INTO log SELECT NULL, lane, value, time, wall, event, device, detail, 1, ''
    FROM log, generate_series(2, 100000) WHERE event = 'decision' OR (detail = 'unknown-sender' AND value <= 1000)"
  for _ in 1 2 3; do
    run -3 fetool match -k site/server p.msg
  done
  run -0 login alice alice
  assert_equal "$(sqlite3 -csv site/server/state.db 'SELECT event, detail, count(*), sum(count) FROM log GROUP BY 1, 2' | tr -d '"\r' | xargs)" \
    "decision,match,100000,100000 enrolment,,1,1 refusal,replay,1,1 refusal,unknown-sender,1000,1002"
  run -1 grep -c stranger site/server/state.db
}

@test "a folder that cannot be written still matches on one machine, and shows its log and status" {
  for scheme in monchi grote; do
    use "$scheme"
    chmod -R a-w site
    run -0 unprivileged match -k site <(faces 0)
    run -0 unprivileged status -k site
    run -0 unprivileged log -k site
    assert_equal "$(cut -f 3 <<<"$output")" enrolment
    chmod -R u+w site
  done
}

@test "status shows who is locked out, with no passphrase, and changes nothing" {
  iris_site --max-attempts 1
  run -0 fetool status -k site
  assert_output $'client\tok\tstore\topens\nserver\tok\tgallery\t1 enrolled'
  run -1 login alice eve
  fetool passphrase -k site/server --new-passphrase-file <(echo secret)
  cp site/server/state.db before
  run -1 fetool status -k site/server --json
  assert_equal "$(jq -c 'select(.ok | not) | [.check, .id, .failures, .seconds_left <= 30]' <<<"$output")" '["lockout","alice",1,true]'
  run -0 off_by +31s status -k site/server
  run -0 fetool log -k site/server
  cmp before site/server/state.db
}

@test "status counts the searches that the pool has left" {
  site_of_two monchi
  run -0 fetool status -k site
  run -1 fetool status -k site/server
  assert_line --partial "told of no pool"
  full_pool 2
  scores a 0
  run -0 fetool status -k site/server
  assert_line $'server\tok\tpool\t1 search left'
  scores a 0
  run -1 fetool status -k site --json
  assert_equal "$(jq -c 'select(.ok | not) | [.party, .searches_left]' <<<"$output")" '["server",0]'
}

@test "status says which routes answer, fail or are missing" {
  use monchi
  routes() { fetool status -k "$1" --json | jq -r 'select(.check == "route") | "\(.peer):\(.state):\(.ok)"' | xargs; }
  assert_equal "$(routes site)" ""
  by_command server holder-0
  by_command gate server
  run -1 fetool status -k site/server
  assert_equal "$(routes site)" "server:answers:true holder-0:answers:true holder-1:missing:false dealer:missing:true"
  fetool route add -k site/server holder-1 --socket nothing.sock
  assert_equal "$(routes site/server)" "holder-0:answers:true holder-1:fails:false dealer:missing:true"
  by_command server holder-1
  run -0 fetool status -k site
  fetool device revoke -k site/server gate
  run -1 fetool status -k site/gate
  assert_line --regexp $'^gate\tattention\troute\t.*has been revoked'
}

@test "over routes, the rights and quotas hold, and the server logs each refusal once, with its device" {
  for scheme in monchi grote; do
    use "$scheme"
    roles_of "$scheme"
    for_each_route by_command
    fetool device set -k site gate --quota 2
    run -0 at_door <(faces 0)
    fetool device revoke -k "site/${HELPERS[0]}" gate
    refused 5 "revoked" at_door <(faces 0)
    fetool device set -k site gate --quota 1
    refused 5 "quota of 1 probe" at_door <(faces 0)
    assert_equal "$(events site/server refusal '[.device, .detail, .count] | join(":")')" "gate:revoked:1 gate:quota:1"
    assert_equal "$(events site decision '.device + ":" + .detail')" "gate:match"
  done

  cd "$BATS_TEST_TMPDIR"
  iris_site --max-attempts 1
  fetool device add -k site door
  by_command door server
  refused 5 "may not enrol" fetool enroll -k site/door --id bob --token bob.token <(eye bob)
  assert [ ! -e bob.token ]
  run -1 fetool match -k site/door --id alice --token alice.token <(eye eve)
  refused 5 "locked out" fetool match -k site/door --id alice --token alice.token <(eye alice)
  assert_equal "$(fetool log -k site/server | tail -n 3 | cut -f 3-6 | tr '\t' : | xargs)" \
    "refusal:door:may-not-enroll:1 decision:door:no-match:1 refusal:door:locked-out:1"
}
