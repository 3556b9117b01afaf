#!/usr/bin/env bats
# trio: searches on one machine, as files and over shards.
# shellcheck disable=SC2154  # run sets stderr
load common
load clocks
load monchi
load trio

setup_file() {
  mkdir "$BATS_FILE_TMPDIR/trio" && cd "$BATS_FILE_TMPDIR/trio" && site_of_two trio
}

@test "faces are found as files as on one machine, whatever the order of the enrolments" {
  use trio
  faces 2 3 | fetool enroll -k site/enroller --ids <(printf '%s\n' p2 p3) -o first
  faces 4 | fetool enroll -k site/enroller --id "zoë van der Berg" -o second
  fetool enroll -k site/server-a --quiet first second
  fetool enroll -k site/server-b --quiet second first
  SERVERS=c at_servers enroll second && SERVERS=c at_servers enroll first
  run -1 searched < <(faces 3 5 4 0)
  assert_output $'0\tmatch\tp3\n1\tno-match\t\n2\tmatch\tzoë van der Berg\n3\tmatch\tp0'
  assert_equal "$(found 3 5 0)" "p3 - p0"
  refused 5 "good only once" fetool enroll -k site/server-b --replace first
  refused 5 "good only once" fetool match -k site/gate q.r[ab]
  refute grep -q Berg first second q.*
  refused 3 "needed from server-c too" fetool share -k site/server-a q.a q.b -o out
  refused 3 "is from server-b, and so is" fetool share -k site/server-a q.a q.b q.b -o out
  refused 3 "needed from server-b too" fetool match -k site/gate q.ra
  refused 3 "share needs" fetool share -k site/server-c q.[abc] -o out
}

@test "irises are found as files, with one more round, and each eye of a person counts" {
  SCHEME=trio small_site
  eye left | fetool enroll -k site --quiet --id alice
  eye right | fetool enroll -k site --quiet --id alice --add
  eye other | fetool enroll -k site --quiet --id bob --unique
  run -1 searched < <(eye right && eye stranger && eye other && eye left)
  assert_equal "$(cut -f 3 <<<"$output" | paste -sd ,)" alice,,bob,alice
  cp q.oa first.oa && cp q.ra first.ra && answered q
  cmp q.oa first.oa && cmp q.ra first.ra
  refused 5 "'cy' matches 'alice'" fetool enroll -k site --id cy --unique <(eye right)
  fetool gallery set -k site --min-bits 255 --threshold 0.7 --quiet
  run -0 fetool match -k site <(eye stranger)
  assert_output $'0\tmatch\talice\tbob'
}

@test "a claim is compared with one person, and an unknown id looks like any other that fails" {
  use trio
  run -1 searched --id p1 < <(faces 0 1)
  assert_output $'0\tno-match\t\n1\tmatch\tp1'
  sizes=$(stat -c %s q.[abc] q.r[ab])
  run -1 searched --id p7 < <(faces 0 1)
  assert_output $'0\tno-match\t\n1\tno-match\t'
  assert_equal "$(stat -c %s q.[abc] q.r[ab])" "$sizes"
  assert_equal "$(fetool log -k site/server-c | grep -c $'probe\tgate\tclaim\t2')" 2
  faces 0 | fetool encrypt -k site/gate -o q.p && evaluated q && answered q
  refused 3 "does not answer a search for 'p1' alone" fetool match -k site/gate --id p1 q.r[ab]

  # A row of zeros is near every short probe.
  fetool setup trio --length 2 --metric euclidean --threshold 1 --quiet -o near
  fetool enroll -k near --quiet --id alice <<<3,0
  run -1 fetool match -k near --id alice <<<0.1,0
  run -1 fetool match -k near --id nobody <<<0.1,0
}

@test "a replay, or a restored server, repeats the same bytes, and only a new search is counted" {
  use trio
  fetool device set -k site gate --quota 4 --quiet
  fetool backup -k site/server-b --quiet -o b.bak
  faces 0 1 | fetool encrypt -k site/gate -o q.p && evaluated q && answered q
  mkdir first && cp q.* first
  fetool restore b.bak --force --quiet -o site/server-b
  evaluated q && answered q && evaluated q
  for file in q.*; do cmp "$file" "first/$file"; done

  # The same message is a new search of another gallery, and must have other masks.
  enrol 2 && fetool gallery remove -k site --quiet p2 && evaluated q && cmp q.c first/q.c
  fetool gallery set -k site --threshold 0.81 --quiet && evaluated q
  (($(cmp -l q.c first/q.c | wc -l) > $(size_of q.c) / 2))
  enrol 2
  for server in a b c; do
    refused 5 "over its quota of 4" fetool evaluate -k "site/server-$server" q.p -o out
  done
  refused 5 "has expired" off_by +700 evaluate -k site/server-a q.p -o out
}

@test "the gate takes only the answer to its own probe" {
  use trio
  faces 0 | fetool encrypt -k site/gate -o old.p && evaluated old && answered old
  faces 5 | fetool encrypt -k site/gate -o q.p && evaluated q && answered q
  refused 5 "is stale" fetool match -k site/gate old.r[ab]
  refused 3 "answer different searches" fetool match -k site/gate old.ra q.rb
  refused 3 "for different probes" fetool share -k site/server-a q.a q.b old.c -o out
  fetool device add -k site door --role gate --quiet
  refused 3 "was not sealed to door" fetool match -k site/door q.r[ab]
  run -0 fetool match -k site/gate --probe old.p old.r[ab]
}

@test "an answer stays under 100 KB, and one with too many hits is never taken for no match" {
  fetool setup trio --length 2 --threshold 0.9 --quiet -o site
  { seq -f %0100g,1,0 150 && seq -f b%g,0,1 400 && seq -f c%g,-1,0 9000; } |
    fetool enroll -k site --quiet --allow-lookalikes
  run -0 searched <<<1,0
  assert_equal "$(cut -f 3- <<<"$output")" "$(seq -f %0100g 150 | paste -s)"
  (($(cat q.r[ab] | wc -c) < 100000))
  refused 3 "matches more people than its answer can name" fetool match -k site --allow-lookalikes <<<0,1
  refused 5 "more than one template" fetool enroll -k site --unique --id new <<<0,1
  refused 3 "send at most 1024" fetool encrypt -k site/gate -o out < <(yes 1,0 | head -n 1025)
}

@test "rows stay in one order through blocks that are split, emptied and merged" {
  LENGTH=4096
  fetool setup trio --length "$LENGTH" --threshold 0.9 --quiet -o site
  faces 300 | fetool enroll -k site/enroller --id early -o early
  faces {0..299} | fetool enroll -k site/enroller --ids <(seq 0 299) -o many
  faces 301 | off_by -1d enroll -k site/enroller --id earlier -o earlier
  fetool enroll -k site/server-a --quiet earlier early many
  fetool enroll -k site/server-b --quiet many early earlier
  fetool enroll -k site/server-c --quiet early earlier many
  fetool gallery remove -k site --quiet 254 255 {258..299}
  assert_equal "$(found 301 300 0 253 254 256 257 258)" "earlier early 0 253 - 256 257 -"
  run -0 fetool gallery check -k site
  assert_output "ok: 258 enrolled"
}

@test "shards give the same lines, and each must answer once" {
  use trio
  enrol 2 3 4 5
  faces 6 | fetool enroll -k site --quiet --id p0 --add
  fetool gallery split -k site --shards 3 --quiet -o shards
  faces 5 7 6 1 | fetool encrypt -k site/gate -o q.p
  at_servers scatter q.p -o job.@
  for shard in 0 1 2; do
    for server in a b c; do
      fetool evaluate -k "shards/server-$server/shard-$shard" "job.$server" -o "s$shard.$server"
    done
    answered "s$shard"
  done
  fetool evaluate -k shards/server-c/shard-1 job.c | cmp - s1.c
  refused 3 "from different shards" fetool share -k site/server-a s0.a s0.b s1.c -o out
  refused 3 "no answer from shard-1" fetool match -k site/gate s[02].r[ab]
  run -1 fetool match -k site/gate s?.r[ab]
  assert_output $'0\tmatch\tp5\n1\tno-match\t\n2\tmatch\tp0\n3\tmatch\tp1'
  run -3 fetool evaluate -k shards/server-a/shard-0 job.b -o out

  cp -r shards/server-a/shard-0 stale
  fetool gallery remove -k site --quiet p5
  refused 3 "has changed since it was split" fetool scatter -k site/server-a q.p -o out
  fetool gallery split -k site/server-a --quiet -o shards/server-a
  fetool scatter -k site/server-a q.p -o job.a
  refused 3 "is stale" fetool evaluate -k stale job.a -o out
  assert_equal "$(for shard in shards/server-a/*; do fetool gallery check -k "$shard" --json; done | jq -s 'map(.enrolled) | add')" 6
}

@test "under a passphrase no two folders give a template away" {
  # Whether the last words of A's and B's blocks add up to twice the zeros that pad a row.
  add_up() {
    paste <(tail -c 104 site/server-a/gallery/* | od -An -v -N 32 -w4 -tu4) <(tail -c 104 site/server-b/gallery/* | od -An -v -N 32 -w4 -tu4) |
      awk '($1 + $2) % 2 ^ 32 { exit 1 }'
  }
  use trio
  add_up
  echo secret >phrase
  fetool passphrase -k site --new-passphrase-file phrase --quiet
  fetool gallery rekey -k site --passphrase-file phrase --quiet
  run -1 add_up
  run -0 fetool match -k site --passphrase-file phrase <(faces 0 1)
}

@test "setup refuses a rule that it could not test, and bench checks its searches" {
  refused 2 "a probe of zeros would match everyone" fetool setup trio --length 8 --threshold 0 --dry-run
  refused 2 "must lie between" fetool setup trio --length 8 --threshold 0.9999 --dry-run
  refused 2 "too large to resolve" fetool setup trio --length 8 --metric euclidean --threshold 1 --max-norm 99 --dry-run
  refused 2 "too many digits" fetool setup trio --layout 64x256x4 --threshold 0.3000001 --dry-run
  fetool bench trio --layout daugman --runs 1
}
