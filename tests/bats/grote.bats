#!/usr/bin/env bats
load common
# For faces, enrol, found and gallery_bytes.
load monchi

setup_file() {
  fetool setup grote --length "$LENGTH" --threshold 0.8 --quiet -o "$BATS_FILE_TMPDIR/site"
}

setup() {
  cd "$BATS_TEST_TMPDIR" && cp -r "$BATS_FILE_TMPDIR/site" .
}

apart() {
  faces "$@" | fetool encrypt -k site/gate | fetool evaluate -k site/server | fetool match -k site/provider
}

enrolment() {
  faces "$1" | fetool enroll -k site/provider --id "p$1" -o "$1.msg"
}

@test "setup states the band, and refuses what it cannot resolve" {
  run fetool setup grote --length 2 --threshold 0.6 -o other
  assert_output --partial "the band is 0.581 to 0.619"
  refused 2 "cannot resolve" fetool setup grote --length 128 --threshold 0.3 --pooling power -o no
  refused 2 "cannot be resolved" fetool setup grote --length 128 --threshold 1 -o no
  refused 2 "--length" fetool setup grote --length 4097 --threshold 0.6 -o no
  refused 2 "cosine" fetool setup grote --length 8 --threshold 0.6 --metric euclidean -o no
  assert [ ! -e no ]
}

@test "a probe gets one id, no-match or ambiguous" {
  run -1 apart 0
  run -1 apart 0
  assert_output $'0\tno-match\t'
  enrol 0 1 2
  faces 2 | fetool enroll -k site --id twin
  run -1 fetool match -k site <(faces 1 3 2 && echo -1,0,0,0,0,0,0,0)
  assert_output $'0\tmatch\tp1\n1\tno-match\t\n2\tambiguous\t\n3\tno-match\t'
  run -1 fetool match -k site --json <(faces 2)
  assert_output '{"probe":0,"match":false,"result":"ambiguous","ids":[]}'
  run -0 fetool match -k site --id twin <(faces 2)
  assert_output $'0\tmatch\ttwin'
  refused 3 "'nobody' is not enrolled" fetool match -k site --id nobody <(faces 2)
  refused 3 "line 2" fetool match -k site <(faces 2 && echo 0,0,0,0,0,0,0,0)
}

@test "empty and removed positions never match, whatever the threshold" {
  fetool setup grote --length 2 --threshold -0.5 --force -o site
  printf 'id,a,b\nann,1,0\nbob,0,1\n' | fetool enroll -k site
  fetool gallery remove -k site bob
  run -1 fetool match -k site <<<$'-1,0.1\n0,1'
  assert_output $'0\tno-match\t\n1\tmatch\tann'
}

@test "a file's own ids are read only when they are needed" {
  echo "{\"id\": null, \"embedding\": [$(faces 1)]}" >face.json
  refused 3 "the id is empty" fetool enroll -k site face.json
  fetool enroll -k site --id ann face.json
  run -0 fetool match -k site face.json
  assert_output $'0\tmatch\tann'
}

@test "single enrolments share a block, and a failed one changes nothing" {
  enrol 0
  local size
  size=$(gallery_bytes)
  enrol 1
  refused 3 "enrolled already" enrol 2 1
  faces 3 | fetool enroll -k site --id p1 --replace
  assert_equal "$(found 0 1 2 3)" "p0 - - p1"
  assert_equal "$(gallery_bytes)" "$size"
  assert_equal "$(fetool gallery list -k site | xargs)" "p0 p1"
  assert_equal "$(fetool gallery check -k site --json | jq .dead_positions)" 1
}

@test "apart, enrolments may come late, out of order or never, but only once" {
  for face in 0 1 2 3; do
    enrolment "$face"
  done
  fetool enroll -k site/server 3.msg 0.msg
  fetool enroll -k site/server 2.msg
  run -1 apart 0 1 2 3
  assert_output $'0\tmatch\tp0\n1\tno-match\t\n2\tmatch\tp2\n3\tmatch\tp3'
  fetool gallery remove -k site/server p2
  refused 5 "only once" fetool enroll -k site/server 2.msg
}

@test "apart, a claimed id is checked, and a revoked gate is refused" {
  enrol 0 1
  faces 1 | fetool encrypt -k site/gate --id p1 -o p.msg
  refused 3 "claims to be 'p1'" fetool evaluate -k site/server --id p0 p.msg -o i.msg
  fetool evaluate -k site/server p.msg -o i.msg
  run -0 fetool match -k site/provider --id p1 i.msg
  refused 3 "'p0' alone" fetool match -k site/provider --id p0 i.msg
  # The provider decrypts nothing but indicators.
  refused 3 "probe" fetool match -k site/provider p.msg
  fetool device revoke -k site gate
  refused 5 "revoked" fetool evaluate -k site/server p.msg -o out
  refused 5 "revoked" fetool match -k site/provider i.msg
  refused 5 "revoked" fetool match -k site <(faces 1)
}

@test "apart, a probe and its answer are good once, in order, and not for long" {
  enrol 0
  faces 0 | fetool encrypt -k site/gate -o p.msg
  fetool evaluate -k site/server p.msg -o held.msg
  refused 5 "only once" fetool evaluate -k site/server p.msg -o out
  faces 0 | fetool encrypt -k site/gate | fetool evaluate -k site/server -o i.msg
  run -0 fetool match -k site/provider i.msg
  refused 5 "stale" fetool match -k site/provider i.msg
  refused 5 "stale" fetool match -k site/provider held.msg
  fetool setup grote --length 1 --threshold 0.8 --message-seconds 1 -o brief
  fetool encrypt -k brief/gate -o p.msg <<<1
  sleep 2
  refused 5 "expired" fetool evaluate -k brief/server p.msg -o out
}

@test "re-keying on one machine keeps the living, and retires the old keys" {
  enrol 0 1
  fetool gallery remove -k site p0
  faces 1 | fetool encrypt -k site/gate -o old.msg
  cp -r site/provider old-provider
  fetool gallery rekey -k site
  enrol 2
  assert_equal "$(found 0 1 2)" "- p1 p2"
  assert_equal "$(echo site/server/*.keys)" site/server/generation-2.keys
  refused 3 "generation 1" fetool evaluate -k site/server old.msg -o out
  faces 1 | fetool encrypt -k site/gate | fetool evaluate -k site/server -o i.msg
  refused 3 "generation 2" fetool match -k old-provider i.msg
}

@test "apart, a re-keying that is overtaken does no harm, and the next one works" {
  enrol 0
  fetool gallery rekey -k site/server | fetool gallery rekey -k site/provider -o stale.msg
  enrolment 1
  fetool enroll -k site/server 1.msg
  refused 3 "has changed" fetool gallery rekey -k site/server stale.msg -o update.msg
  run -0 apart 1
  fetool gallery rekey -k site/server | fetool gallery rekey -k site/provider -o new.msg
  fetool gallery rekey -k site/server new.msg -o update.msg
  fetool gallery rekey -k site/gate update.msg
  fetool gallery rekey -k site/provider update.msg
  enrolment 2
  fetool enroll -k site/server 2.msg
  run -0 apart 0 1 2
  assert_output $'0\tmatch\tp0\n1\tmatch\tp1\n2\tmatch\tp2'
}

@test "a gallery may outgrow its capacity" {
  fetool setup grote --length 2 --threshold 0.8 --capacity 10 --force -o site
  { echo 1,0 && yes -- -1,0 | head -n 8191 && echo 0,1; } |
    fetool enroll -k site --allow-lookalikes --ids <(seq 0 8192)
  run -1 fetool match -k site <<<$'1,0\n0,1\n0,-1\n-1,0'
  assert_output $'0\tmatch\t0\n1\tmatch\t8192\n2\tno-match\t\n3\tambiguous\t'
  run -1 fetool match -k site <<<'1,0.1'$'\n''-1,1'
  assert_output $'0\tmatch\t0\n1\tno-match\t'
}

@test "bench prints the paper's stages" {
  run -0 fetool bench grote --length 2 --capacity 1 --pooling exact --runs 1
  for stage in similarity "score merge" "group testing" comparison argmax "whole search"; do
    assert_output --partial "exact: $stage"
  done
}

@test "calibrate shows that a larger alpha misses fewer faces" {
  need_data face-embeddings
  fetool calibrate --pooling power --fmr 1e-3 --json --labels <(cut -d, -f2 "$DATA/face-embeddings/labels.csv" | tail -n +2) \
    "$DATA/face-embeddings/facenet512.npy" >report.json
  jq -e '[.pooled[] | select(.group_size == 64) | .pool_fnmr] | .[1] > .[3] and .[3] > .[5] and .[6] < .[0] + 0.01' report.json
}
