#!/usr/bin/env bats
# Several samples of a person, enrolments that must be unique, and binary codes.
load common
load monchi
load routes

setup_file() {
  prepare_routed trio monchi grote iris iris-keyserver
}

# A site with alice (face 0), whose parties have no routes.
without_routes() {
  routed "$1" "${2:-$1}"
  for store in site/*/state.db; do sqlite3 "$store" 'DELETE FROM routes'; done
}

@test "embeddings of one id are averaged, and those of different people refused" {
  for scheme in trio monchi grote; do
    use "$scheme"
    # Each is at a cosine of 0.71 from face 1, below the threshold, and their mean at 0.87.
    printf '%s\n' bob,0,1,1,0,0,0,0,0 cy,0,0,0,0,0,0,0,1 bob,0,1,0,1,0,0,0,0 bob,0,9,0,0,9,0,0,0 >rows.csv
    run -0 fetool enroll -k site rows.csv
    assert_line --partial "averaged 4 samples into 2 templates"
    assert_equal "$(found 1 2 7)" "bob - cy"
    assert_equal "$(fetool gallery list -k site | xargs)" "alice bob cy"
    refused 3 "'Unknown' is given to both template 1 and template 3, which are plainly of different people" \
      fetool enroll -k site --ids <(printf '%s\n' Unknown dee Unknown) <(faces 4 5 6)
    refused 3 "plainly of different people" fetool enroll -k site --id eve <(faces 4) <(faces 5)
    assert_equal "$(found 4 5)" "- -"
  done
}

@test "a sample that is added belongs to the person, in every command" {
  for scheme in monchi grote; do
    use "$scheme"
    enrol 1
    refused 3 "'nobody' is not enrolled" fetool enroll -k site --id nobody --add <(faces 2)
    refused 2 "only one of" fetool enroll -k site --id alice --add --replace <(faces 2)
    faces 2 | fetool enroll -k site --quiet --id alice --add
    faces 0 | fetool enroll -k "site/$(roles_of "$scheme" && echo "$ENROLLER")" --quiet --id alice -o e.msg
    fetool enroll -k site/server --quiet --add e.msg
    assert_equal "$(found 0 1 2 3)" "alice p1 alice -"
    run -0 fetool match -k site --unique --id alice <(faces 0 2)
    assert_equal "$(fetool gallery list -k site | xargs)" "alice p1"
    assert_equal "$(fetool gallery check -k site --json | jq -c '[.enrolled, .templates]')" "[2,4]"
    fetool gallery rekey -k site --quiet
    assert_equal "$(found 0 2)" "alice alice"
    faces 3 | fetool enroll -k site --quiet --id alice --replace
    faces 4 | fetool enroll -k site --quiet --id alice --add
    assert_equal "$(found 0 2 3 4)" "- - alice alice"
    run -0 fetool gallery remove -k site alice
    assert_output --partial "removed 1 person, with 2 templates"
    assert_equal "$(found 1 3 4)" "p1 - -"
    assert_equal "$(fetool log -k site/server | awk -F '\t' '$3 == "enrolment" { print $5 }' | xargs)" "add add replace add"
  done
}

@test "shards name a person once, and heed a new threshold" {
  for scheme in monchi grote; do
    without_routes "$scheme"
    faces 0 | fetool enroll -k site --quiet --id alice --add
    fetool gallery split -k site/server --shards 1 --quiet -o shards
    fetool gallery set -k site/server --threshold 0.65 --quiet
    echo 1,1,0,0,0,0,0,0 | fetool encrypt -k site/gate | fetool scatter -k site/server -o job.msg
    fetool evaluate -k shards/shard-0 job.msg -o q.s
    if [[ $scheme == monchi ]]; then run -0 decision q; else run -0 fetool match -k site/provider q.s; fi
    assert_output $'0\tmatch\talice'
  done
}

@test "an id has at most ten templates" {
  use monchi
  for _ in {2..10}; do faces 0 | fetool enroll -k site --quiet --id alice --add; done
  refused 3 "more than the 10 templates" fetool enroll -k site --id alice --add alice
  use iris
  for n in {1..11}; do eye "$n"; done >eyes.jsonl
  refused 3 "more than the 10 templates" fetool enroll -k site --id bob eyes.jsonl
}

@test "either eye logs in with one token, whether enrolled at once or later" {
  for scheme in iris iris-keyserver; do
    without_routes "$scheme"
    eye 1 >left && eye 2 >right && eye 3 >third
    fetool enroll -k site --quiet --id bob left right
    assert_equal "$(find site/tokens -type f | wc -l)" 1
    run -1 fetool match -k site --id bob left third right
    assert_output $'0\tmatch\tbob\n1\tno-match\t\n2\tmatch\tbob'
    fetool enroll -k site --quiet --id bob --add third
    run -0 fetool match -k site --id bob third

    fetool enroll -k site/client --id alice --token alice.token --add right -o e.msg
    refused 3 "is one more sample of 'alice'" fetool enroll -k site/server e.msg
    fetool enroll -k site/server --quiet --add e.msg
    refused 5 "used before" fetool enroll -k site/server --add e.msg
    fetool enroll -k site/client --id bob --token alice.token --add stranger -o e.msg
    refused 3 "not made with the token of 'bob'" fetool enroll -k site/server --add e.msg
    for_each_route by_command
    run -1 at_door alice left right
    assert_output $'0\tmatch\talice\n1\tno-match\t\n2\tmatch\talice'
    refused 5 "cannot replace anyone, or add to them" \
      fetool enroll -k site/client --id alice --token alice.token --add stranger
    assert_equal "$(fetool gallery list -k site | xargs)" "alice bob"
  done
}

@test "several captures make one probe" {
  use monchi
  printf '%s\n' 1,1,0,0,0,0,0,0 1,0,1,0,0,0,0,0 1,0,0,1,0,0,0,0 >three.csv
  run -1 fetool match -k site three.csv
  run -0 fetool match -k site --combine three.csv
  assert_output $'0\tmatch\talice'
  refused 3 "plainly not of the same person" fetool match -k site --combine alice stranger
  routed iris
  run -0 at_door --combine alice alice alice
  assert_output $'0\tmatch\talice'
  refused 3 "plainly not of the same eye" at_door --combine alice stranger
}

@test "ltp takes several pictures as one attempt, another reference, and a new threshold" {
  roles_of ltp && make_site ltp && for_each_route by_command && enrol_alice
  score() { at_door --show-score --json "$@" | jq .score; }
  own=$(score alice) other=$(score stranger)
  assert_equal "$(score --combine alice stranger | jq ". - ($own + $other) / 2 | fabs < 1e-6")" true

  fetool gallery set -k site/server --max-attempts 2 --max-queries 13 --threshold 12000 --quiet
  fetool gallery unlock -k site/server alice
  run -1 at_door --combine alice stranger stranger
  assert_output $'0\tno-match\t'
  door_works
  fetool enroll -k site/enroller --id alice --add stranger --quiet
  run -0 at_door stranger alice
  refused 5 "4 pictures would take 'alice' past the 13" at_door --combine alice alice alice alice
  fetool gallery remove -k site/server alice
  assert_equal "$(ls site/server/references)" ""
}

@test "enroll --unique refuses someone else's face, on one machine and over routes" {
  for scheme in trio monchi grote; do
    for place in site "site/$(roles_of "$scheme" && echo "$ENROLLER")"; do
      use "$scheme" "$scheme-${place##*/}"
      refused 5 "'bob' matches 'alice', so nobody" fetool enroll -k "$place" --unique --id bob alice
      refused 5 "'cy' matches 'bob' of the same batch" \
        fetool enroll -k "$place" --unique --ids <(printf '%s\n' bob dee cy) <(faces 1 2 1)
      fetool enroll -k "$place" --quiet --unique --id bob stranger
      fetool enroll -k "$place" --quiet --unique --id bob --add stranger
      refused 5 "'bob' matches 'alice'" fetool enroll -k "$place" --unique --id bob --add alice
      assert_equal "$(fetool gallery list -k site | xargs)" "alice bob"
    done
    refused 2 "--unique does not apply" fetool enroll -k "$place" --unique --id cy alice -o e.msg
  done
}

@test "of enrolments that race, one of each face gets in" {
  for place in {trio,monchi}:site{,/enroller}; do
    use "${place%:*}" "${place//[:\/]/-}" && place=${place#*:}
    for n in 1 2 3 4; do
      { fetool enroll -k "$place" --unique --id "p$n" <(faces $((1 + n % 2))) 2>/dev/null && echo 0 || echo $?; } >"$n.status" &
    done
    wait
    assert_equal "$(sort ./*.status | xargs)" "0 0 5 5"
    assert_regex "$(found 1 2)" '^p[24] p[13]$'
  done
}

@test "match --unique gives no name where several people match" {
  use monchi
  fetool enroll -k site --quiet --id twin alice
  run -0 fetool match -k site alice
  assert_output $'0\tmatch\talice\ttwin'
  for place in site site/gate; do
    run -1 fetool match -k "$place" --unique alice
    assert_output $'0\tambiguous\t'
  done
}

@test "binary codes are decided exactly, as bits or as bytes" {
  # The first $1 of 100 bits are set.
  bits() { awk -v set="$1" -v zero="${2:-0}" 'BEGIN { for (i = 0; i < 100; i++) printf "%d%s", i < set ? 1 : zero, i < 99 ? "," : "\n" }'; }
  fetool setup monchi --length 100 --metric hamming --threshold 0.29 --quiet -o site
  bits 0 | fetool enroll -k site --quiet --id zero
  echo 255,255,255,255,255,255,255,255,255,255,255,-1,240 | fetool enroll -k site --quiet --id one
  results() { fetool match -k site --json | jq -r '.ids[0] // "-"' | xargs; }
  assert_equal "$({ bits 29 && bits 30 && bits 70 -1 && bits 71 -1; } | results)" "zero - - one"
  assert_equal "$(printf '255,255,255,%s,0,0,0,0,0,0,0,0,0\n' 248 252 | results)" "zero -"
  fetool gallery set -k site --threshold 0.3 --quiet
  assert_equal "$({ bits 30 && bits 31; } | results)" "zero -"
  refused 3 "not all 0 or 1" fetool match -k site <(bits 3 2)
  refused 3 "has 3 values, and a code has 100 bits or 13 bytes" fetool match -k site <(echo 1,0,1)
  refused 3 "not bytes" fetool match -k site <(echo 256,0,0,0,0,0,0,0,0,0,0,0,0)
  refused 2 "share of bits" fetool setup monchi --length 100 --metric hamming --threshold 30 --dry-run
}

@test "embeddings may have 4,096 values" {
  # At this cosine from the enrolled one.
  long() { awk -v c="$1" 'BEGIN { for (i = 0; i < 4096; i++) printf "%.6f%s", c * sin(i * i) + sqrt(1 - c * c) * cos(i * i), i < 4095 ? "," : "\n" }'; }
  for scheme in monchi grote; do
    fetool setup "$scheme" --length 4096 --threshold 0.6 --capacity 10 --quiet -o "$scheme"
    long 1 | fetool enroll -k "$scheme" --quiet --id alice
    run -1 fetool match -k "$scheme" <(long 0.63 && long 0.57)
    assert_output $'0\tmatch\talice\n1\tno-match\t'
  done
}

@test "calibrate measures a gallery of several samples" {
  # The mean of ann's first two is (1, 0), and of bob's (0, 1).
  printf '%s\n' ann,3,4 bob,4,3 ann,3,-4 bob,-4,3 ann,1,0 bob,0,1 bob,3,4 >rows.csv
  counts() { fetool calibrate --json --samples 2 "$@" | jq -c '[.genuine_pairs, .false_non_matches, .impostor_pairs, .false_matches]'; }
  assert_equal "$(counts --threshold 0.9 rows.csv)" "[3,1,3,0]"
  assert_equal "$(counts --threshold 0.5 rows.csv)" "[3,0,3,1]"
  # Of binary codes, the nearest counts.
  printf '%s\n' ann,0,0,0,0 ann,1,1,0,0 ann,1,1,0,1 bob,1,1,1,1 bob,0,0,1,1 bob,0,0,1,1 >bits.csv
  assert_equal "$(counts --metric hamming --threshold 0.25 bits.csv)" "[2,0,2,1]"
  assert_equal "$(counts --metric hamming --threshold 0.2 bits.csv)" "[2,1,2,0]"
  refused 3 "no probes" fetool calibrate --samples 4 rows.csv
}

@test "with three photos of each of 30 people, 27 of 30 other photos are named" {
  need_data face-embeddings
  npy_to_csv "$DATA/face-embeddings/facenet512.npy" f4 512 |
    paste -d, <(tail -n +2 "$DATA/face-embeddings/labels.csv" | cut -d, -f2) - >all.csv
  awk 'NR <= 300 && (NR - 1) % 10 < 3' all.csv >gallery.csv
  awk 'NR <= 300 && NR % 10 == 4' all.csv >probes.csv
  for scheme in monchi grote; do
    fetool setup "$scheme" --length 512 --threshold 0.65 --capacity 30 --quiet -o "$scheme"
    fetool enroll -k "$scheme" --quiet gallery.csv
    named=$(fetool match -k "$scheme" probes.csv | cut -f 3- | paste - <(cut -d, -f1 probes.csv) | awk 'NF == 2 && $1 == $2' | wc -l)
    echo "# $scheme named $named" >&3
    ((named >= 27))
  done
}
