#!/usr/bin/env bats
# The login by oblivious transfer. tests/unit/protocols/shade has a device that cheats.
load common

# A site whose parties use only their own folders, with alice enrolled.
with_alice() {
  SCHEME=shade small_site "$@"
  eye alice | fetool enroll -k site/client --id alice --token alice.token |
    fetool enroll -k site/server --quiet
}

# Each of these takes a login with the eye $1 one step further.
probe() {
  fetool challenge -k site/server --id alice -o c.msg
  eye "$1" | fetool encrypt -k site/client --token alice.token --challenge c.msg
}

response() {
  probe "$1" | fetool evaluate -k site/server
}

sums() {
  response "$1" | fetool share -k site/client --token alice.token
}

decide() {
  fetool match -k site/server "$@"
}

@test "the nine real distances are exact, and a login is small" {
  need_data iris
  fetool setup shade --layout open-iris -o site
  for name in matcher pipeline orchestration; do
    fetool enroll -k site --id "$name" "$DATA/iris/$name.json"
  done
  pairs=0
  while IFS=, read -r probe reference _ expected _; do
    run -0 fetool match -k site --id "$reference" --show-score --json "$DATA/iris/$probe.json"
    assert_equal "$(jq ".score == $expected" <<<"$output")" true
    pairs=$((pairs + 1))
  done < <(tail -n +2 "$DATA/iris/expected_pairs.csv")
  assert_equal "$pairs" 9

  token=(--token site/tokens/matcher.*)
  fetool challenge -k site/server --id matcher -o challenge
  fetool encrypt -k site/client "${token[@]}" --challenge challenge "$DATA/iris/pipeline.json" -o probe
  fetool evaluate -k site/server probe -o response
  fetool share -k site/client "${token[@]}" response -o share
  run -0 decide share
  (($(cat challenge probe response share | wc -c) < 6000000))
  fetool setup shade --dry-run --json >plan.json
  for kind in challenge probe response share; do
    difference=$(($(jq ".bytes.$kind" plan.json) - $(size_of "$kind")))
    ((${difference#-} <= 128))
  done
  peak=$(peak_kilobytes fetool match -k site --id matcher "$DATA/iris/pipeline.json")
  ((peak < 62500))
}

# Logs in with six real faces against the first. $4 is the plain score of $a and $b, for jq.
real_faces() {
  need_data face-embeddings
  npy_to_csv "$DATA/face-embeddings/$1.npy" "$2" "$3" | sed -n '1,4p; 11p; 400p' >faces.csv
  fetool setup shade --length "$3" "${@:5}" -o site
  head -n 1 faces.csv | fetool enroll -k site --id first
  fetool match -k site --id first --show-score --json faces.csv >verdicts || (($? == 1))
  assert_equal "$(jq -r .result verdicts | xargs)" "match match match match no-match no-match"
  jq -se --argjson faces "$(sed 's/.*/[&]/' faces.csv | jq -s)" "
    def dot(\$a; \$b): [\$a, \$b] | transpose | map(.[0] * .[1]) | add;
    all(\$faces[0] as \$a | \$faces[.probe] as \$b | .score - ($4) | fabs < 0.01)" verdicts
}

# shellcheck disable=SC2016  # for jq
@test "real faces score within 0.01 by cosine" {
  real_faces facenet512 f4 512 'dot($a; $b) / (dot($a; $a) * dot($b; $b) | sqrt)' --threshold 0.506
}

# shellcheck disable=SC2016  # for jq
@test "real faces score within 0.01 by distance" {
  real_faces dlib128 f8 128 'dot($a; $a) + dot($b; $b) - 2 * dot($a; $b) | sqrt' \
    --metric euclidean --threshold 0.544
}

@test "binary codes are exact, up to the threshold itself" {
  fetool setup shade --length 10 --metric hamming --threshold 0.3 -o site
  fetool enroll -k site --id a <<<1,0,1,1,0,0,1,0,1,1
  run -1 fetool match -k site --id a --show-score <<<$'0,1,0,1,0,0,1,0,1,1\n0,1,0,0,0,0,1,0,1,1'
  assert_output $'0\tmatch\ta\t0.3\n1\tno-match\t\t0.4'
}

@test "each message of a login serves once" {
  with_alice
  probe alice >p.msg
  fetool evaluate -k site/server p.msg -o r.msg
  refused 5 "used already" fetool evaluate -k site/server p.msg
  refused 4 "No space" fetool share -k site/client --token alice.token r.msg -o /dev/full
  fetool share -k site/client --token alice.token r.msg -o s.msg
  refused 5 "used already" fetool share -k site/client --token alice.token r.msg
  run -0 decide --show-score s.msg
  assert_output $'0\tmatch\talice\t0'
  refused 5 "used already" decide s.msg
  run -1 decide <(sums bob)
  assert_output $'0\tno-match\t'
}

@test "of eight processes that race with one probe, one is answered" {
  with_alice
  probe alice >p.msg
  for i in {1..8}; do
    (fetool evaluate -k site/server p.msg -o "r$i" 2>/dev/null && echo 0 || echo "$?") >"status$i" &
  done
  wait
  assert_equal "$(sort status? | tr -d '\n')" 05555555
}

@test "a login that was held back, is another's or has expired is refused" {
  with_alice
  sums alice >held.msg
  response alice >r.msg
  refused 5 "another challenge" decide --challenge c.msg held.msg
  refused 3 "someone other than 'bob'" decide --id bob held.msg
  fetool device add -k site door-2 --quiet
  refused 5 "another device" fetool share -k site/door-2 --token alice.token r.msg
  sqlite3 site/server/state.db 'UPDATE challenges SET expires = 0'
  sqlite3 site/client/state.db 'UPDATE sent SET expires = 0'
  refused 5 expired decide held.msg
  refused 5 expired fetool share -k site/client --token alice.token r.msg
  assert_equal "$(sqlite3 site/client/state.db 'SELECT count(*) FROM sent')" 0
}

@test "a lockout and a revocation stop logins that are under way" {
  with_alice --max-attempts 2
  sums alice >hoarded.msg
  probe alice >p.msg
  for _ in 1 2; do run -1 decide <(sums bob); done
  refused 5 "locked out" decide hoarded.msg
  refused 5 "locked out" fetool evaluate -k site/server p.msg
  fetool gallery unlock -k site/server alice
  fetool evaluate -k site/server p.msg -o r.msg
  fetool device revoke -k site/server client
  refused 5 revoked decide hoarded.msg
}

@test "an id has 100 logins an hour, successful or not, and a replay is not one" {
  assert_equal "$(fetool setup shade --dry-run --json | jq .params.max_queries)" 100
  with_alice --max-queries 3
  sums alice >s.msg
  sums alice >hoarded.msg
  run -0 decide s.msg
  for _ in 1 2 3; do refused 5 "used already" decide s.msg; done
  run -1 fetool match -k site --id alice --token alice.token <(eye bob) <(eye alice)
  refused 5 "3 logins allowed in an hour" fetool challenge -k site/server --id alice
  refused 5 "3 logins allowed in an hour" decide hoarded.msg
  run -1 fetool status -k site/server
  assert_output --partial "the id alice has had its 3"
  fetool gallery set -k site/server --max-queries 4
  run -0 decide hoarded.msg
}

@test "any of a person's samples matches, in one attempt" {
  with_alice --max-attempts 2
  eye left | fetool enroll -k site/client --id alice --add --token alice.token -o more.rec
  refused 3 "one more sample" fetool enroll -k site/server more.rec
  sums alice >early.msg
  fetool enroll -k site/server --add more.rec
  refused 5 withdrawn decide early.msg
  run -1 decide <(sums bob)
  for name in left alice; do run -0 decide <(sums "$name"); done
  run -0 fetool gallery check -k site/server
}

@test "gallery set moves the threshold within what the setup resolves" {
  fetool setup shade --length 2 --metric euclidean --threshold 1 -o site
  fetool enroll -k site --id a <<<1,1
  run -1 fetool match -k site --id a <<<1,2.5
  fetool gallery set -k site --threshold 2
  run -0 fetool match -k site --id a --show-score <<<1,2.5
  assert_output $'0\tmatch\ta\t1.5'
  refused 2 "cannot resolve" fetool gallery set -k site --threshold 0.1
  refused 3 "above the maximum" fetool match -k site --id a <<<$'1,1\n4,4'
}

@test "a restored server and device finish no login from before" {
  with_alice
  response alice >r.msg
  sums alice >s.msg
  probe alice >p.msg
  fetool backup -k site -o site.bak
  fetool restore site.bak --force -o site
  refused 5 withdrawn fetool evaluate -k site/server p.msg
  refused 5 "used already" fetool share -k site/client --token alice.token r.msg
  refused 5 withdrawn decide s.msg
  run -0 decide <(sums alice)
}

@test "settings that could never work are refused, and lax ones warn" {
  refused 2 "does not go with" fetool setup shade --layout daugman --length 4 --threshold 0.5 -o site
  refused 2 "--threshold" fetool setup shade --length 4 -o site
  refused 2 "--scale does not apply" fetool setup shade --scale 4 -o site
  refused 2 "rounding would move scores" fetool setup shade --length 4 --threshold 0.5 --scale 9 -o site
  refused 2 "lower --shifts" fetool setup shade --layout 16x1024x4 --shifts 500 --threshold 0.3 -o site
  run -0 fetool setup shade --threshold 0.5 --max-queries 0 --dry-run
  assert_output --partial "lets in strangers"
  assert_output --partial "no limit on logins"
}

@test "bench checks a whole login of each kind" {
  for options in "--layout daugman" "--length 9" "--length 9 --metric euclidean" "--length 9 --metric hamming"; do
    # shellcheck disable=SC2086  # several words
    run -0 fetool bench shade $options --runs 1
    assert_line --regexp '^whole login +[0-9]'
  done
}
