#!/usr/bin/env bats
# Under a wrong metric or threshold everyone matches everyone, and that is refused.
# shellcheck disable=SC2034  # monchi.bash reads LENGTH
load common
load monchi

# Prints $1 strangers of 64 values, each $2 plus up to $3 either way, in the format $4.
strangers() {
  awk -v count="$1" -v mean="$2" -v spread="$3" -v format="${4:-%.5f}" 'BEGIN {
    srand(1)
    for (i = 1; i <= 64 * count; i++) printf format "%s", mean + spread * (2 * rand() - 1), i % 64 ? "," : "\n"
  }'
}

@test "a batch that matches itself is refused, on one machine and apart, and nothing is enrolled" {
  strangers 6 0.15 0.13 >faces.csv
  for case in "monchi enroller" "grote provider"; do
    read -r scheme enroller <<<"$case"
    fetool setup "$scheme" --length 64 --threshold 0.6 --capacity 6 --quiet --force -o site
    refused 3 "100% of the pairs of these 6 people match" fetool enroll -k site --ids <(seq 6) faces.csv
    refused 3 "--metric euclidean --threshold 0.6" fetool enroll -k "site/$enroller" --ids <(seq 6) faces.csv
    refused 3 "zero point" fetool enroll -k "site/$enroller" --ids <(seq 6) -o e.msg <(strangers 6 128 90 %d)
    assert [ ! -e e.msg ]
    assert_equal "$(fetool gallery list -k site)$(find site/server -name '*.bulk')" ""

    head -n 4 faces.csv | fetool enroll -k site --ids <(seq 4)
    fetool enroll -k site --allow-lookalikes --ids <(seq 5 10) faces.csv
    fetool enroll -k "site/$enroller" --allow-lookalikes --ids <(seq 11 16) faces.csv | fetool enroll -k site/server
    assert_equal "$(fetool gallery list -k site | wc -l)" 16
  done
}

@test "a Euclidean threshold that is too large is refused, and the right one is not" {
  fetool setup monchi --length 64 --metric euclidean --threshold 1.1 --quiet -o wide
  refused 3 "the threshold 1.1 is too large" fetool enroll -k wide --ids <(seq 6) <(strangers 6 0.15 0.13)
  fetool setup monchi --length 64 --metric euclidean --threshold 0.6 --quiet -o site
  strangers 6 0.15 0.13 | fetool enroll -k site --ids <(seq 6)
}

@test "lookalikes count wherever they are in a batch of many blocks" {
  fetool setup monchi --length 64 --threshold 0.6 --packing matrix --quiet -o site
  { strangers 1100 0 1 && strangers 2400 0.15 0.13; } >late.csv
  refused 3 "of these 3500 people" fetool enroll -k site --ids <(seq 3500) late.csv
  assert_equal "$(find site/server -name '*.bulk')" ""
  head -n 2000 late.csv | fetool enroll -k site --ids <(seq 2000)
}

@test "a probe that matches five people and over a third of the gallery is refused" {
  LENGTH=16
  new_site
  for twin in a b c d e; do
    faces 0 | fetool enroll -k site --quiet --id "$twin"
  done
  enrol {1..9}
  refused 3 "probe 1 matches 5 of the 14 people" fetool match -k site <(faces 1 0)
  run -0 fetool match -k site --allow-lookalikes <(faces 0)
  assert_output $'0\tmatch\ta\tb\tc\td\te'
  run -0 fetool match -k site --id a <(faces 0)

  # The gate's refusal leaves the answer good.
  fill_pool --searches 2 --gallery-size 14
  scores one 0
  refused 3 "probe 0 matches 5 of the 14 people" decision one
  run -0 fetool match -k site/gate --allow-lookalikes one.r0 one.r1

  enrol 10
  assert_equal "$(found 0)" a+b+c+d+e
}

@test "the hits of all the shards count together" {
  load shards
  LENGTH=512
  new_site --packing matrix
  faces 0 0 0 {1..5} 0 0 0 {6..10} | fetool enroll -k site --quiet --ids <(seq 16)
  fetool gallery split -k site --shards 2 --quiet -o shards
  fill_pool --searches 1 --gallery-size 16
  faces 0 | fetool encrypt -k site/gate | fetool scatter -k site/server -o a.job
  answer a 0 1
  refused 3 "probe 0 matches 6 of the 16 people" fetool match -k site/gate a.*.r*
  run -0 fetool match -k site/gate --allow-lookalikes a.*.r*
}

@test "iris codes that match one another are refused" {
  small_site
  for person in 1 2 3 4 5; do
    eye "$person" >"$person.json"
  done
  refused 3 "60% of the pairs" fetool enroll -k site --ids <(seq 5) {1,1,1,1,2}.json
  refused 3 "60% of the pairs" fetool enroll -k site/client --ids <(seq 5) --token tokens {1,1,1,1,2}.json
  assert_equal "$(fetool gallery list -k site)$(find . -name '*.token')" ""
  fetool enroll -k site --ids <(seq 5) {1..5}.json
  fetool enroll -k site --allow-lookalikes --ids <(seq 6 10) {1,1,1,1,2}.json
}

@test "dlib's embeddings are refused at a cosine of 0.6, and FaceNet's are not" {
  need_data face-embeddings
  fetool setup monchi --length 128 --threshold 0.6 --quiet -o dlib
  refused 3 "--metric euclidean --threshold 0.6" \
    fetool enroll -k dlib --ids <(seq 400) "$DATA/face-embeddings/dlib128.npy"
  fetool setup monchi --length 512 --threshold 0.6 --quiet -o facenet
  fetool enroll -k facenet --ids <(seq 400) "$DATA/face-embeddings/facenet512.npy"
}
