#!/usr/bin/env bats
# Files of format version 1 must open, give the same answers, and fit new files, for good.
# released/write has their inputs. RELEASED names another folder that it wrote; where that has the
# large files which are not committed, they are read too. JUST_WRITTEN says that this build wrote it,
# so its messages are still good, and its master keys know which rows they have issued.
load common

RELEASED=${RELEASED:-$BATS_TEST_DIRNAME/released/v1}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  local scheme=${BATS_TEST_DESCRIPTION%%:*}
  [[ $scheme != "$BATS_TEST_DESCRIPTION" ]] || return 0
  if [[ $scheme == shards ]]; then
    cp -r "$BATS_TEST_DIRNAME/released/v1/monchi/." .
  else
    cp -r "$RELEASED/$scheme/." .
  fi
}

# Runs fetool, which must succeed and print $1.
gives() {
  run -0 --separate-stderr fetool "${@:2}"
  assert_output "$1"
}

# Runs `fetool match`, which must find zoë with the score $1, an expression for jq.
scores() {
  run -0 --separate-stderr fetool match --json --show-score "${@:2}"
  jq -e ".ids == [\"zoë\"] and (.score - ($1) | fabs) < 1e-6" <<<"$output"
}

# Keeps a login server's challenges open, and starts its lockouts again.
renew() {
  sqlite3 site/server/state.db 'UPDATE challenges SET expires = 1 << 62; UPDATE failures SET count = count + 5, latest = 1 << 62'
}

@test "every scheme has files that open, and a test" {
  local scheme
  cp -r "$RELEASED" copy
  find copy -regextype egrep -regex '.*[.](keys?|pub|ct|share|token|rec|msg|bulk)' >files
  run -0 --separate-stderr xargs fetool inspect --json <files
  assert_equal "${#lines[@]}" "$(wc -l <files)"
  for scheme in $(schemes); do
    assert [ -d "$RELEASED/$scheme" ]
    grep -q "^@test \"$scheme:" "$BATS_TEST_FILENAME"
  done
}

@test "backups of each protocol give their party back" {
  local backup scheme party
  for backup in "$BATS_TEST_DIRNAME"/released/backups/*.bak; do
    IFS=. read -r scheme party _ <<<"${backup##*/}"
    fetool restore "$backup" -o "$scheme"
    cmp "$scheme/party.key" "$BATS_TEST_DIRNAME/released/v1/$scheme/site/$party/party.key"
    run -0 fetool device list -k "$scheme"
  done
}

@test "rlwe: keys, ciphertexts and the count of keys" {
  local products=$((1 * 2 + -2 * -1 + 2 * 1)),$((-2 * 2 + 2 * -2))$'\n'$((-2 * (2 - 1 + 1))),$((-2 * (2 - 2)))$'\n-1,2'
  gives "$products" decrypt -k y.key x.ct
  gives -0.3998 decrypt -k wide.key wide.ct
  fetool encrypt -k keys -o new.ct <<<0,1,0
  gives -1,2 decrypt -k y.key new.ct
  run -0 fetool keygen -k keys -o new.key <<<$'2,-1,1\n0,2,-2'
  if [[ -n ${JUST_WRITTEN:-} ]]; then
    assert_output "" # The same rows again give nothing more away.
  else
    assert_output --partial "4 function keys issued"
  fi
  gives "$products" decrypt -k new.key x.ct
}

@test "paillier: one input, and clients with their labels" {
  local products=$((999999999999999 * 1000 + 3 * -7))$'\n'$((-1000 + 7))
  gives "$products" decrypt -k y.key x.ct
  fetool keygen -k keys -o new.key <<<1000,-7
  gives "$products" decrypt -k new.key x.ct
  fetool encrypt -k keys -o new.ct <<<2,1
  gives $((2 * 1000 - 7)) decrypt -k y.key new.ct

  local sum=$((1 * 4 + -2 * 5 + -10 * 6 + 7 * -3))
  gives "$sum" decrypt -k round.key 1.ct 2.ct
  fetool keygen -k clients/master.key --label première -o new-round.key <<<4,5,6,-3
  gives "$sum" decrypt -k new-round.key 1.ct 2.ct
  cp clients/client-1.key alone.key
  refused 5 "already encrypted" fetool encrypt -k clients/client-1.key --label première -o out <<<0,0
  fetool encrypt -k alone.key --label première -o new.ct <<<2,-2
  gives $((sum + 4)) decrypt -k round.key new.ct 2.ct
}

@test "function-hiding: both curves, and a key with a passphrase" {
  local curve product=$((2 * 3 + 7 * -1 + -10 * 4))
  for curve in bls12-381 bn254-fentec; do
    gives "$product" decrypt -k "$curve/y.key" "$curve/x.ct"
    fetool encrypt -k "$curve/master.key" -o new.ct <<<1,1,1
    gives $((3 - 1 + 4)) decrypt -k "$curve/y.key" new.ct
  done
  fetool keygen -k protected.key --passphrase-file <(echo "mot de passe à garder") -o new.key <<<3,-1,4
  gives "$product" decrypt -k new.key bls12-381/x.ct
}

@test "quadratic: both curves" {
  local curve
  for curve in bls12-381 bn254-fentec; do
    gives $((4 * 4 + (2 - 5) * 4 * -3 + 3 * -3 * -3)) decrypt -k "$curve/f.key" "$curve/x.ct"
    fetool encrypt -k "$curve/public.key" -o new.ct <<<1,1
    gives $((1 + 2 - 5 + 3)) decrypt -k "$curve/f.key" new.ct
    fetool keygen -k "$curve/master.key" ${JUST_WRITTEN:+--reveal} -o "$curve/new.key" <<<1,0,0,1
    gives $((4 * 4 + -3 * -3)) decrypt -k "$curve/new.key" "$curve/x.ct"
  done
}

@test "multi-client: a pending key joins the same group, on both curves" {
  local curve
  for curve in bls12-381 bn254-fentec; do
    cd "$BATS_TEST_TMPDIR/$curve"
    fetool join -k 1 2/client-2.pub
    fetool keygen -k 1 -o 1.share <<<4,5,6,-3
    fetool encrypt -k 1 --label première -o 1.ct <<<1,-2
    gives $((1 * 4 + -2 * 5 + -10 * 6 + 7 * -3)) decrypt -k 1.share -k 2.share 1.ct 2.ct
    refused 5 "already encrypted" fetool encrypt -k 2 --label première -o out <<<0,0
  done
}

@test "sum: a round, its labels, and new files that fit it" {
  gives -9,0.5 decrypt -k round.key 1.ct 3.ct
  fetool keygen -k keys/master.key --label première --clients 1,3 | cmp - round.key
  refused 5 "other clients" fetool keygen -k keys/master.key --label première -o out
  refused 5 "already encrypted" fetool encrypt -k keys/client-1.key --label première -o out <<<0,0
  fetool encrypt -k fresh-3.key --label première <<<-10,2.5 | cmp - 3.ct
}

@test "a table's key and ciphertext keep their names, ids and scales" {
  cp -r "$BATS_TEST_DIRNAME/released/table/." .
  local expected=$'id,risk\nzoë,'$((2 * 30 + 52000 / 1000 - 7))
  gives "$expected" decrypt --names -k y.key x.ct
  fetool encrypt -k master.key --keep-ids -o new.ct <<<$'id,income,age\nzoë,52000,30'
  gives "$expected" decrypt --names -k y.key new.ct
}

@test "iris: a login under way, a token, a lockout and a revoked device" {
  # One byte differs in every bit, and each mask hides another.
  local distance="8 / 48"
  renew
  gives "ok: 2 enrolled" gallery check -k site/server
  scores "$distance" -k site/server p.msg
  scores "$distance" -k site --id zoë --token zoe.token live.json
  fetool encrypt -k site/client --token zoe.token --challenge c.msg live.json -o again.msg
  refused 5 "used already" fetool match -k site/server again.msg
  refused 5 "used before" fetool enroll -k site/server --replace zoe.rec

  refused 5 "locked out" fetool challenge -k site/server --id locked -o out
  fetool gallery unlock -k site/server locked
  # Its token is found by name.
  run -1 fetool match -k site --id locked live.json
  fetool enroll -k lost --id thief --token thief.token live.json -o thief.rec
  refused 5 revoked fetool enroll -k site/server thief.rec

  sqlite3 site/server/state.db 'DELETE FROM enrolments_seen'
  fetool enroll -k site/server --replace zoe.rec
  scores 0 -k site --id zoë --token zoe.token enrolled.json
}

@test "iris: a token that expands by AES, on every instruction set" {
  local isa
  # The record is for the committed site, whatever RELEASED names.
  rm -r site
  cp -r "$BATS_TEST_DIRNAME"/released/{v1/iris/site,iris-aes/ada.*} .
  fetool enroll -k site/server ada.rec
  for isa in $(supported_isas); do
    run -0 --separate-stderr fetool match --isa "$isa" --json --show-score -k site --id ada --token ada.token live.json
    jq -e '.ids == ["ada"] and (.score - 8 / 48 | fabs) < 1e-6' <<<"$output"
  done
}

@test "iris-keyserver: a login under way, from each of its messages" {
  local challenge
  renew
  cp site/server/state.db waiting.db
  scores "1 / 8" -k site/server p.msg
  fetool keygen -k site/keyserver c.msg -o new-k.msg
  for challenge in *k.msg; do
    cp waiting.db site/server/state.db
    fetool encrypt -k site/client --token zoe.token --challenge "$challenge" enrolled.json -o new.msg
    scores 0 -k site/server new.msg
  done
}

@test "shade: a login under way, from each of its messages" {
  local distance="8 / 48" site
  for site in site faces; do
    sqlite3 "$site/server/state.db" 'UPDATE challenges SET expires = 1 << 62'
    sqlite3 "$site/client/state.db" 'UPDATE sent SET expires = 1 << 62'
  done
  fetool encrypt -k site/client --token zoe.token --challenge c.msg live.json -o new.msg
  scores "$distance" -k site/server s.msg
  scores "$distance" -k site/server <(fetool share -k site/client --token zoe.token r.msg)
  for probe in p.msg new.msg; do
    fetool evaluate -k site/server "$probe" | fetool share -k site/client --token zoe.token -o "$probe.sums"
    scores "$distance" -k site/server "$probe.sums"
  done
  scores 5 -k faces/server <(fetool share -k faces/client --token face.token face.msg)
  scores 2 -k faces --id zoë --token face.token <<<1,4

  refused 5 "used before" fetool enroll -k site/server --replace zoe.rec
  sqlite3 site/server/state.db 'DELETE FROM enrolments_seen'
  fetool enroll -k site/server --replace zoe.rec
  scores 0 -k site --id zoë --token zoe.token enrolled.json
}

@test "ltp: a response, a challenge and the server's record" {
  sqlite3 site/device/state.db 'UPDATE sent SET expires = 1 << 62'
  # The image was enrolled itself, so each of its 12,800 positions adds 1.
  scores 12800 -k site/device --id zoë r.msg
  refused 5 "used already" fetool evaluate -k site/server p.msg -o out
  fetool encrypt -k site/device --id zoë --challenge c.msg "$EXAMPLES/alice.pgm" -o old-challenge.msg
  fetool challenge -k site/server --id zoë |
    fetool encrypt -k site/device --id zoë --challenge - "$EXAMPLES/alice.pgm" -o new.msg
  if [[ -e zoe.rec ]]; then
    fetool evaluate -k site/server new.msg -o answer.msg
    scores 12800 -k site/device --id zoë answer.msg
    refused 5 "used before" fetool enroll -k site/server --replace zoe.rec
  else
    refused 3 "$(sqlite3 site/server/state.db "SELECT printf('%016x.bulk', file) FROM reference_files")" \
      fetool evaluate -k site/server new.msg -o out
  fi
}

# Cosines with zoë, gone and bob: 0.99, 0.1 and -0.03; then 0.13, 1 and -0.67; then 0, -0.67 and 1.
PROBES=$'1,2,3,5\n-4,3,2,-1\n4,-3,2,-1'
FOUND=$'0\tmatch\tzoë\n1\tno-match\t\n2\tmatch\tbob'

finds() {
  run -1 --separate-stderr fetool match -k "$1" <<<"$PROBES"
  assert_output "$FOUND"
}

# Takes the scores in new.s through both rounds.
holders_answer() {
  local holder
  for holder in 0 1; do fetool share -k "site/holder-$holder" new.s -o "new.m$holder"; done
  for holder in 0 1; do fetool share -k "site/holder-$holder" new.m0 new.m1 -o "new.r$holder"; done
}

@test "monchi: a gallery with a dead position, a pool, and a search under way" {
  local party
  finds site
  fetool share -k site/holder-1 m0.msg m1.msg -o r1.msg
  if [[ -n ${JUST_WRITTEN:-} ]]; then
    gives $'0\tmatch\tzoë' match -k site/gate r0.msg r1.msg
  else
    refused 5 "has expired" fetool match -k site/gate r0.msg r1.msg
    refused 5 "has expired" fetool evaluate -k site/server p.msg -o out
  fi
  fetool share -k site/holder-0 s.msg | cmp - m0.msg
  assert_equal "$(fetool inspect --json site/holder-1 | jq .state.one_time_keys_left)" $((10 * 2 - 2))

  # A new probe, with the old pool's next keys.
  fetool keygen -k site/server pool.msg
  fetool encrypt -k site/gate <<<1,2,3,5 | fetool evaluate -k site/server -o new.s
  holders_answer
  gives $'0\tmatch\tzoë' match -k site/gate new.r0 new.r1
  assert_equal "$(fetool inspect --json site/server | jq .state.searches_left)" 8
  run -0 fetool keygen -k site/holder-0 pool.msg
  assert_output --partial "taken before"

  refused 5 "only once" fetool enroll -k site/server --replace faces.msg
  fetool enroll -k site --id bob --replace <<<4,-3,2,-1
  fetool gallery rekey -k site
  finds site
  if [[ -e update.msg ]]; then
    for party in holder-0 holder-1 gate enroller; do fetool gallery rekey -k "rekeyed/$party" update.msg; done
    finds rekeyed
  fi
}

@test "trio: a search, a re-keying and a repair that are under way" {
  local party
  gives $'0\tmatch\talice' match -k site alice.json
  fetool evaluate -k shards/server-a/shard-0 job-a.msg | cmp - shard-a.msg
  fetool share -k site/server-b shard-[abc].msg -o shard-ob.msg
  fetool share -k site/server-a [abc].msg | cmp - oa.msg
  fetool share -k site/server-b o[ab].msg | cmp - rb.msg

  fetool gallery repair -k site/server-b part-[ac].msg
  for party in a b c; do fetool enroll -k "site/server-$party" carol.msg; done
  gives $'0\tmatch\tcarol' match -k site carol.json
  fetool gallery remove -k site carol
  fetool gallery rekey -k site/server-b start.msg -o offer-b.msg
  fetool gallery rekey -k site/server-a offer-[bc].msg -o new.msg
  for party in server-b server-c gate; do fetool gallery rekey -k "site/$party" new.msg; done
  gives $'0\tmatch\talice' match -k site alice.json
  fetool gallery rekey -k site/enroller update.msg
}

@test "shards: the same split, and a job under way" {
  local samples=$BATS_TEST_DIRNAME/released/shards
  fetool gallery split -k site/server --shards 1 -o shards
  cmp shards/shard-0/party.key "$samples/monchi-shard.key"
  refused 5 "has expired" fetool evaluate -k shards/shard-0 "$samples/monchi-job.msg" -o new.s
  # This copy of the server did not make that job, and must get past its keys.
  fetool encrypt -k site/gate <<<1,2,3,5 | fetool evaluate -k site/server -o skipped.s
  fetool encrypt -k site/gate <<<1,2,3,5 | fetool scatter -k site/server | fetool evaluate -k shards/shard-0 -o new.s
  holders_answer
  gives $'0\tmatch\tzoë' match -k site/gate new.r0 new.r1
}

# tests/unit/format/released_test.cpp decrypts the enrolment, and searches with large files from a seed.
@test "grote: an enrolment makes the same block, and the parties still know each other" {
  fetool enroll -k site/server faces.msg
  assert_equal "$(head -c -72 site/server/gallery/* | tail -c 1572864 | sha256sum)" "$(<block.sha256)"
  fetool gallery remove -k site/server gone
  fetool enroll -k site/provider --id bob -o bob.msg <<<4,-3,2,-1
  fetool enroll -k site/server --replace bob.msg
  gives $'zoë\nbob' gallery list -k site/server
  assert_equal "$(sqlite3 site/server/state.db 'SELECT position FROM positions' | sort | xargs)" "0 3"
  if [[ -e i.msg ]]; then
    gives $'0\tmatch\tzoë' match -k site/provider i.msg
    gives $'0\tmatch\tbob' match -k site <<<4,-3,2,-1
  fi
}

# bats test_tags=writes
@test "files too large to commit are laid out as the release laid them out" {
  export FETOOL
  "$BATS_TEST_DIRNAME/released/write" . iris-keyserver grote
  cp -r "$BATS_TEST_DIRNAME/released/v1/monchi" .
  fetool gallery rekey -k monchi/site/dealer -o monchi/keys.msg
  fetool gallery rekey -k monchi/site/server monchi/keys.msg -o monchi/old.msg
  fetool gallery rekey -k monchi/site/holder-0 monchi/old.msg -o monchi/half-0.msg
  fetool gallery rekey -k monchi/site/holder-1 monchi/old.msg -o monchi/half-1.msg
  fetool gallery rekey -k monchi/site/server monchi/half-?.msg -o monchi/update.msg
  # A new grote setup has a smaller ring, so the sizes of its polynomials are left out.
  local pinned=$BATS_TEST_DIRNAME/released/v1/layouts.txt unsized='/^grote/s/[0-9]{6,}/N/g'
  # grote's old gallery now begins with the places that are in use.
  local live_places='/^grote.old/s/old-gallery/& 92/'
  cut -d ' ' -f 1 "$pinned" | xargs "$BATS_TEST_DIRNAME/released/layouts" | sed -E "$unsized" |
    diff <(sed -E "$unsized; $live_places" "$pinned") -
}
