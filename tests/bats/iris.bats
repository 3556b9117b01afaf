#!/usr/bin/env bats
# Iris login on one machine.
load common

# Reverses the rows and the columns of an open-iris code, which makes a stranger's.
reversed() {
  jq -r "$1" "$DATA/iris/matcher.json" | base64 -d | basenc --base16 -w 1 | tac | tr -d '\n' |
    basenc --base16 -d | base64 -w 0
}

@test "the nine real distances come through encryption, and an impostor exits 1" {
  need_data iris
  fetool setup iris --layout open-iris --threshold 0.37 -o site
  for name in matcher pipeline orchestration; do
    fetool enroll -k site --id "$name" "$DATA/iris/$name.json"
  done
  pairs=0
  while IFS=, read -r probe reference _ expected _; do
    run fetool match -k site --id "$reference" --show-score --json "$DATA/iris/$probe.json"
    assert_success
    assert_equal "$(jq ".score == $expected" <<<"$output")" true
    pairs=$((pairs + 1))
  done < <(tail -n +2 "$DATA/iris/expected_pairs.csv")
  assert_equal "$pairs" 9

  jq -n --arg code "$(reversed .iris_codes)" --arg mask "$(reversed .mask_codes)" \
    '{iris_codes: $code, mask_codes: $mask}' >impostor.json
  run -1 fetool match -k site --id matcher --show-score --json impostor.json
  assert_equal "$(jq '.score > 0.44 and .score < 0.5' <<<"$output")" true
}

@test "a patch of stripes does not match the real iris" {
  need_data iris
  # 10 rows by 64 columns, which happen to lie at a distance of 0.369.
  jq -n '[range(16384) | {row: (. / 1024 | floor), column: (. / 4 | floor % 256), bit: (. % 2)}] | {
    iris_codes: map(((.column / 16 | floor) + .bit) % 2 | tostring) | add,
    mask_codes: map(if .row >= 4 and .row < 14 and .column >= 40 and .column < 104 then "1" else "0" end) | add
  }' >stripes.json
  fetool setup iris -o usual
  fetool setup iris --min-bits 2048 -o lax
  for site in usual lax; do fetool enroll -k "$site" --id a "$DATA/iris/matcher.json"; done
  run -1 fetool match -k usual --id a stripes.json
  run -0 fetool match -k lax --id a stripes.json
}

@test "a login with 16,384 bits and 31 rotations takes under 256 MB" {
  need_data iris
  fetool setup iris -o site
  fetool enroll -k site --id a "$DATA/iris/matcher.json"
  peak=$(peak_kilobytes fetool match -k site --id a "$DATA/iris/pipeline.json")
  ((peak < 250000))
}

@test "match prints a line for each probe, and exits 1 if any fails" {
  for scheme in iris iris-keyserver; do
    SCHEME=$scheme small_site --force
    eye alice | fetool enroll -k site --id alice
    run -0 fetool match -k site --id alice <(eye alice)
    assert_output $'0\tmatch\talice'
    run -1 fetool match -k site --id alice <(eye bob) <(eye alice)
    assert_output $'0\tno-match\t\n1\tmatch\talice'
    run -1 fetool match -k site --id alice --json <(eye alice) <(eye bob)
    assert_line --index 0 '{"probe":0,"match":true,"result":"match","ids":["alice"]}'
    assert_line --index 1 '{"probe":1,"match":false,"result":"no-match","ids":[]}'
  done
}

@test "both of the paper's security levels give the same score" {
  for level in biometric-standard:4096 biometric-high:8192; do
    fetool setup iris-keyserver --params "${level%:*}" --force -o site
    assert_equal "$(fetool inspect --json site/server | jq .params.degree)" "${level#*:}"
    fetool enroll -k site --id alice "$EXAMPLES/alice.json"
    run -0 fetool match -k site --id alice --show-score "$EXAMPLES/alice-again.json"
    # 270 of 1,824 jointly valid bits differ, three columns round.
    assert_output $'0\tmatch\talice\t0.14802631578947367'
  done
}

@test "in masek's layout a mask bit of 1 means noise" {
  filled() { head -c 1200 /dev/zero | tr '\0' "$1" | base64 -w 0; }
  masek() { printf '{"iris_codes":"%s","mask_codes":"%s"}' "$(filled "$1")" "$(filled "$2")"; }
  fetool setup iris --layout masek -o site
  masek '\0' '\17' | fetool enroll -k site --id a
  run -0 fetool match -k site --id a --show-score <(masek '\17' '\0')
  assert_output $'0\tmatch\ta\t0'
  run -1 fetool match -k site --id a --show-score --json --quiet <(masek '\0' '\377')
  assert_equal "$(jq .score <<<"$output")" null
}

# A code of 16 x 40 x 4 bits, as digits: zeros, with $2 ones among the first $1, which alone are valid.
patch() {
  jq -n --argjson valid "$1" --argjson ones "$2" '[range(2560)] |
    {iris_codes: map(if . < $ones then "1" else "0" end) | add, mask_codes: map(if . < $valid then "1" else "0" end) | add}'
}

@test "a long code needs 3/8 of its bits, in setup as in calibrate" {
  for pair in daugman:512 masek:3600 iris-mpc:4800 open-iris:6144; do
    assert_equal "$(fetool setup iris --layout "${pair%:*}" --dry-run --json | jq .params.min_bits)" "${pair#*:}"
  done
  fetool setup iris --layout 16x40x4 --threshold 0.37 -o site
  patch 2560 0 | fetool enroll -k site --id a
  run -1 fetool match -k site --id a <(patch 960 0)
  run -0 fetool match -k site --id a <(patch 961 355)
  run -0 fetool calibrate --layout 16x40x4 --labels <(printf 'a\na\nb\n') --threshold 0.37 \
    <(patch 2560 0) <(patch 2560 9) <(patch 2560 1200)
  assert_output --partial "--min-bits 960"
}

@test "a site with the former default asks more of a small patch, unless that default was chosen" {
  cp -r "$BATS_TEST_DIRNAME/released/iris-eighth" old
  fetool setup iris --layout 16x40x4 --threshold 0.37 --min-bits 512 -o new
  for site in old new; do
    patch 2560 0 | fetool enroll -k "$site" --id a
    run -0 fetool match -k "$site" --id a <(patch 961 355) <(patch 600 201)
  done
  # Over 600 bits the limit is 0.5 - 0.13 * sqrt(960 / 600), which is 201.3 of them.
  run -1 fetool match -k old --id a <(patch 600 202)
  run -0 fetool match -k new --id a <(patch 600 202)
}

@test "a template that could never match is not enrolled" {
  fetool setup iris --layout 16x40x4 --threshold 0.37 -o site
  patch 961 0 | fetool enroll -k site --id a
  refused 3 "no more than 960 valid bits" fetool enroll -k site --id a --replace <(patch 960 0)
  refused 3 "no more than 960 valid bits" fetool enroll -k site/client --id b --token b.token <(patch 0 0) -o b.rec
  assert [ ! -e b.token ]
  fetool match -k site --id a <(patch 2560 0)
}

@test "bad input gives no verdict, even for the probes before it" {
  small_site
  eye alice | fetool enroll -k site --id alice
  refused 3 "'carol' is not enrolled" fetool match -k site --id carol <(eye alice)
  refused 3 "alice.json" fetool match -k site --id alice <(eye alice) "$EXAMPLES/alice.json"
  refused 3 "standard input" fetool match -k site --id alice </dev/null
  refused 2 "--id is required" fetool match -k site <(eye alice)
  refused 3 "needs the whole folder" fetool match -k site/client --id alice <(eye alice)
}

@test "settings that could never work are refused, and lax ones warn" {
  refused 2 "did you mean 'daugman'" fetool setup iris --layout dougman -o site
  refused 2 "--threshold is required" fetool setup iris --layout 8x100x2 -o site
  refused 2 "--min-bits" fetool setup iris --layout 1x128x2 --threshold 0.3 -o site
  refused 2 "--threshold" fetool setup iris --threshold 37 -o site
  refused 2 "--shifts" fetool setup iris --shifts 200 -o site
  refused 2 "does not fit" fetool setup iris --layout open-iris --params biometric-standard -o site
  run -0 fetool setup iris --threshold 0.5 -o site
  assert_output --partial "lets in strangers"
  assert_output --partial "as sensitive as the templates"
  run -0 fetool setup iris --min-bits 6000 --max-attempts 6 --dry-run
  assert_output --partial "can match by chance"
  assert_output --partial "more guesses than NIST"
}

@test "bench checks a whole login" {
  for scheme in iris iris-keyserver; do
    run -0 fetool bench "$scheme" --layout 1x128x2 --shifts 2 --threshold 0.3 --min-bits 9 --runs 1
    assert_line --regexp '^whole login +[0-9]'
  done
}
