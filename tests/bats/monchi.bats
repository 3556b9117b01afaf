#!/usr/bin/env bats
# monchi on one machine.
# shellcheck disable=SC2034  # monchi.bash reads LENGTH
load common
load monchi

@test "match lists every hit for every probe, under each packing" {
  for packing in auto matrix integer; do
    new_site --packing "$packing" --force
    enrol 0 1
    faces 1 | fetool enroll -k site --id "a twin"
    run -1 fetool match -k site <(faces 0 1 2)
    assert_output $'0\tmatch\tp0\n1\tmatch\ta twin\tp1\n2\tno-match\t'
  done
  run -0 fetool match -k site --json <(faces 0)
  assert_output '{"probe":0,"match":true,"result":"match","ids":["p0"]}'
  refused 2 "--show-score does not apply" fetool match -k site --show-score <(faces 0)
}

@test "security is the cheaper of the ring and the comparison, and never below 128 bits" {
  bits() {
    fetool setup "$@" --length 2 --threshold 0.9 --dry-run --json |
      jq -c '[.security_bits, .attack_cost_bits, .comparison_security_bits]'
  }
  assert_equal "$(bits monchi) $(bits monchi --params high) $(bits grote)" "[130,130,130] [130,256,130] [128,128,null]"
  echo '{"degree": 4096, "primes": [136888321, 133644289, 133513217, 132825089]}' >wide.json
  refused 3 "wide.json: insecure" new_site --params wide.json
  assert_equal "$(fetool inspect --json "$BATS_TEST_DIRNAME/released/v1/grote/faces.msg" | jq .security_bits)" 124
}

@test "--id compares with that template alone" {
  new_site
  enrol 0 1
  run -1 fetool match -k site --id p1 <(faces 0 1)
  assert_output $'0\tno-match\t\n1\tmatch\tp1'
  refused 3 "'p2' is not enrolled" fetool match -k site --id p2 <(faces 0)
}

@test "empty and removed positions never match, even where everything else does" {
  for options in "--threshold -1" "--metric euclidean --threshold 100 --max-norm 1"; do
    read -r -a options <<<"$options"
    fetool setup monchi --length 8 "${options[@]}" --quiet --force -o site
    assert_equal "$(found 0)" -
    enrol 0 1 2
    fetool gallery remove -k site p1
    assert_equal "$(found 1 7)" "p0+p2 p0+p2"
    fetool gallery remove -k site p0 p2
    assert_equal "$(found 1) $(ls site/server/gallery)" "- "
  done
}

@test "a bad embedding or id enrols nothing and prints nothing" {
  fetool setup monchi --length 2 --metric euclidean --threshold 0.5 -o site
  fetool enroll -k site --id ann <<<1.5,0.5
  refused 3 "above the maximum of 2" fetool enroll -k site --ids <(seq 2) <(printf '1,0\n2,1\n')
  refused 3 "has 1 id for 2 templates" fetool enroll -k site --ids <(echo x) <(printf '1,0\n0,1\n')
  refused 3 "'ann' is enrolled already" \
    fetool enroll -k site --ids <(printf 'bob\nann\n') <(printf '1,0\n0,1\n')
  refused 3 "all zeros" fetool match -k site <(yes 1.5,0.5 | head -n 40 && echo 0,0)
  refused 3 "'bob' is not enrolled" fetool gallery remove -k site ann bob
  assert_equal "$(fetool gallery list -k site) $(find site/server/gallery -type f | wc -l)" "ann 1"
}

@test "single enrolments fill the same blocks as one in bulk, past the capacity" {
  LENGTH=512
  new_site --capacity 1
  enrol {0..16}
  bulk=$(gallery_bytes)
  new_site --capacity 1 --force
  for face in {0..16}; do
    enrol "$face"
  done
  assert_equal "$(gallery_bytes)" "$bulk"
  assert_equal "$(fetool gallery check -k site --json | jq .blocks)" 3
  assert_equal "$(found {0..17})" "$(echo p{0..16} -)"
}

@test "re-keying drops dead positions, and leaves nothing that the old shares open" {
  LENGTH=512
  new_site --packing matrix
  enrol {0..9}
  faces 20 | fetool enroll -k site --id p3 --replace
  fetool gallery remove -k site p0 p8
  cp -r site before
  assert_equal "$(fetool inspect --json site/server | jq -c '.state | [.templates, .dead_positions]')" "[8,3]"
  fetool gallery rekey -k site
  assert_equal "$(fetool gallery check -k site --json | jq -c '[.blocks, .dead_positions]')" "[1,0]"
  assert_equal "$(find site/server/gallery -type f | wc -l)" 1
  enrol 10
  assert_equal "$(found {0..10} 20)" "- p1 p2 - p4 p5 p6 p7 - p9 p10 p3"
  assert_equal "$(size_of site/holder-0/party.key)" "$(size_of before/holder-0/party.key)"
  cp before/holder-0/party.key site/holder-0
  refused 3 "this needs that of generation 2" fetool match -k site <(faces 1)
}

@test "a revoked gate or enroller is refused on one machine too" {
  new_site
  fetool device revoke -k site gate enroller
  refused 5 revoked fetool match -k site <(faces 0)
  refused 5 revoked fetool enroll -k site --id ann <(faces 0)
}

@test "re-keying keeps a passphrase" {
  echo secret >pass
  new_site --passphrase-file pass
  faces 1 | fetool enroll -k site --id ann --passphrase-file pass
  fetool gallery rekey -k site --passphrase-file pass
  assert_equal "$(fetool inspect --json site | jq .protected | uniq)" true
  run -0 fetool match -k site --passphrase-file pass <(faces 1)
}

@test "a damaged or missing block is an error, never a decision" {
  new_site
  enrol 0
  block=$(echo site/server/gallery/*)
  flip_bit "$block" 50000
  refused 3 "$block: damaged" fetool match -k site <(faces 0)
  refused 3 "$block: damaged" fetool gallery check -k site
  refused 3 "$block: damaged" fetool gallery rekey -k site
  rm "$block"
  refused 3 "$block" fetool match -k site <(faces 0)
  fetool gallery remove -k site p0
  run -0 fetool gallery check -k site
}

@test "setup refuses what it cannot do" {
  refused 2 "--length" fetool setup monchi --length 4097 --threshold 0.6 -o site
  refused 2 "--threshold" fetool setup monchi --length 8 -o site
  refused 2 "--threshold" fetool setup monchi --length 8 --threshold 1.5 -o site
  refused 2 "only to --metric euclidean" new_site --max-norm 2
  refused 2 "lower --scale" new_site --scale 100000
  echo '{"degree": 2048, "primes": [136888321, 133644289, 133513217, 132825089]}' >weak.json
  refused 3 "weak.json: insecure" new_site --params weak.json
  new_site --params high
  enrol 1 2
  assert_equal "$(found 2)" p2
}

@test "real faces match others of the same person, and few strangers" {
  need_data face-embeddings
  for case in "facenet512 512 cosine 0.506" "dlib128 128 euclidean 0.544"; do
    read -r file length metric threshold <<<"$case"
    faces=$DATA/face-embeddings/$file.npy
    fetool setup monchi --length "$length" --metric "$metric" --threshold "$threshold" --force -o site
    fetool enroll -k site --ids <(seq 0 399) "$faces"
    fetool match -k site "$faces" >hits.txt
    # Ten rows are one person: 4,000 pairs of the same, and 156,000 of strangers.
    awk '{ for (i = 3; i <= NF; i++) hits[int($i / 10) == int($1 / 10)]++ }
      END { exit !(NR == 400 && hits[1] > 3950 && hits[0] < 1000) }' hits.txt
  done
}

@test "bench prints both tables" {
  run -0 fetool bench monchi --length 64 --capacity 100 --runs 1
  assert_output --regexp "Table 2.*64 +auto.*64 +matrix.*64 +integer.*Table 4.*gate>server"
  run -0 fetool bench monchi --length 64 --packing matrix --metric euclidean --runs 1 --json
  assert_equal "$(jq 'select(.operation | endswith("encrypt")).bytes' <<<"$output")" 107520
}

@test "the probes of one call share a pass over the gallery" {
  ((EUID == 0)) || skip "strace shows the paths of a process that is not dumpable only to root"
  strace -o /dev/null true || skip "this machine does not allow strace"
  blocks_opened() {
    ASAN_OPTIONS=detect_leaks=0 strace -f -o trace -e trace=openat fetool "$@" >/dev/null || (($? == 1))
    grep -c 'gallery/.*\.bulk"' trace
  }
  LENGTH=512
  new_site --packing matrix
  enrol {0..23}
  assert_equal "$(blocks_opened match -k site <(faces 0))" 3
  assert_equal "$(blocks_opened match -k site <(faces {0..15}))" 3
  assert_equal "$(blocks_opened match -k site <(faces {0..16}))" 6
  faces {0..15} | fetool encrypt -k site/gate -o probes.msg
  assert_equal "$(blocks_opened evaluate -k site/server probes.msg)" 3
  fetool gallery split -k site --shards 1 --quiet -o shards
  faces {0..15} | fetool encrypt -k site/gate | fetool scatter -k site/server -o job.msg
  assert_equal "$(blocks_opened evaluate -k shards/shard-0 job.msg)" 3

  # The packing of a million faces, whose probes are 57 MB each.
  new_site --capacity 1000000 --force
  enrol 0
  assert_equal "$(blocks_opened match -k site <(faces 0 1 2))" 1
}
