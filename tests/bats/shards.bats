#!/usr/bin/env bats
# Splitting a gallery, searching its shards and merging their answers.
# shellcheck disable=SC2030,SC2031  # each test sets its own status and output
load common
load monchi
load shards

# Search b is for face 1. Every shard has answered it, and it has not been decided.
answered_site() {
  split_site "$1"
  scatter b 1
  answer b 0 1 2
}

setup_file() {
  prepare_each answered_site
}

b_can_be_decided() {
  run -0 merge --probe b.p b.*.r*
  assert_output $'0\tmatch\tp130'
}

@test "monchi's shards give the single machine's answer, in any order" {
  use monchi
  scatter a 0 1 2 3 4
  answer a 2 0 1
  run -1 merge a.1.r1 a.2.r0 a.0.r1 a.1.r0 a.0.r0 a.2.r1 --json
  assert_equal "$(jq -r '.ids | join("+")' <<<"$output" | paste -s -d ,)" "p0,p130,p260,p1+p131,"
  assert_output "$(faces 0 1 2 3 4 | fetool match -k site --json)"
  refused 5 "decided already" merge a.*.r*
}

@test "monchi's answer to random faces does not depend on the number of shards" {
  fetool setup monchi --length 64 --threshold 0.2 --packing matrix --quiet -o site
  awk 'BEGIN { srand(1); for (i = 1; i <= 64 * 420; i++) printf "%.3f%s", rand() - 0.5, i % 64 ? "," : "\n" }' >all.csv
  head -n 400 all.csv | fetool enroll -k site --quiet --ids <(seq 400)
  # shellcheck disable=SC2046  # a whole block, and two of another
  fetool gallery remove -k site --quiet $(seq 65 130)
  tail -n 20 all.csv | fetool match -k site >expected
  fill_pool --searches 60 --gallery-size 334
  local count
  for count in 8 1 2; do
    fetool gallery split -k site --shards "$count" --quiet -o shards
    assert_equal "$(find shards -name party.key | wc -l)" "$count"
    tail -n 20 all.csv | fetool encrypt -k site/gate | fetool scatter -k site/server -o "$count.job"
    # shellcheck disable=SC2046
    answer "$count" $(seq 0 $((count - 1)))
    merge "$count".*.r* | diff expected -
  done
}

@test "grote's shards give the single machine's answer, in any order" {
  use grote
  scatter a 2 3 4
  answer a 2 0 1
  run -1 merge a.1.r a.2.r a.0.r
  assert_output $'0\tmatch\tp260\n1\tambiguous\t\n2\tno-match\t'
  assert_output "$(faces 2 3 4 | fetool match -k site)"
  refused 5 "decided already" merge a.*.r
}

@test "a shard that is missing, repeated or from another search is an error, and costs nothing" {
  local scheme
  for scheme in monchi grote; do
    use "$scheme"
    refused 3 "no answer from shard-1" merge b.[02].r*
    refused 3 "no answer from shard-0, shard-2" merge b.1.r*
    refused 3 ", and so " merge b.0.r* b.0.r* b.2.r*
    refused 3 ", and so " merge b.*.r* b.1.r*
    : >empty
    refused 3 "empty" merge b.[02].r* empty
    refused 3 "alone" merge --id p130 b.*.r*

    scatter other 1
    answer other 1
    refused 3 "different searches" merge b.[02].r* other.1.r*
    faces 1 | fetool encrypt -k site/gate --id p130 | fetool evaluate -k site/server -o whole.s
    pass_on whole
    refused 3 "different searches" merge b.[02].r* whole.r*
    b_can_be_decided
  done
}

@test "a shard of another gallery neither runs the job nor answers it" {
  use monchi
  mkdir other && cd other
  split_site monchi
  scatter b 1
  answer b 1
  cd ..
  refused 3 "another setup" fetool evaluate -k other/shards/shard-1 b.job
  refused 3 "another setup" fetool share -k site/holder-0 other/b.1.s
  refused 3 "another setup" merge b.[02].r* other/b.1.r*
  refused 2 "not a shard of this gallery" fetool gallery split -k site -o other/shards
  refused 3 "without the share of holder-1" merge b.[02].r* b.1.r0
  refused 3 "different searches" fetool share -k site/holder-0 b.0.m0 b.1.m1
}

@test "a change to the gallery makes its shard stale, and no other" {
  local scheme
  for scheme in monchi grote; do
    use "$scheme"
    cp -a shards old
    fetool gallery remove -k site --quiet p131
    faces 3 | fetool encrypt -k site/gate -o probe.msg
    refused 3 "has changed since it was split" fetool scatter -k site/server probe.msg
    fetool gallery split -k site --quiet -o shards
    diff -r old/shard-0 shards/shard-0
    diff -r old/shard-2 shards/shard-2
    fetool scatter -k site/server probe.msg -o c.job
    refused 3 "different splits" fetool evaluate -k old/shard-1 c.job
    refused 3 "different splits" fetool evaluate -k shards/shard-1 b.job
    answer c 0 1 2
    refused 3 "different searches" merge b.1.r* c.[02].r*
    run -0 merge c.*.r*
    assert_output $'0\tmatch\tp1'

    fetool gallery split -k site --shards 2 --quiet -o shards
    refused 3 "different splits" fetool evaluate -k shards/shard-0 c.job
  done
}

@test "after a re-keying, a split leaves nothing under the old key" {
  local scheme
  for scheme in monchi grote; do
    use "$scheme"
    cp -a shards old
    fetool gallery rekey -k site --quiet
    fetool gallery split -k site --shards 1 --quiet -o shards
    assert_equal "$(ls shards)" shard-0
    assert_equal "$(ls shards/shard-0/gallery)" "$(ls site/server/gallery)"
    assert [ ! -e shards/shard-0/generation-1.keys ]
    scatter c 2
    refused 3 "different splits" fetool evaluate -k old/shard-0 c.job
    answer c 0
    run -0 merge c.0.r*
    assert_output $'0\tmatch\tp260'
  done
}

@test "monchi's job can be run again on any copy of a shard, and spends its keys once" {
  use monchi
  assert_equal "$(keys_left 0) $(keys_left 1)" "5700 5700"
  cp -r shards/shard-1 spare
  local isa
  for isa in $(supported_isas); do
    fetool evaluate -k spare b.job --isa "$isa" --threads 3 | cmp - b.1.s
  done
  cp b.1.s again.s
  pass_on again
  cmp again.m0 b.1.m0
  assert_equal "$(keys_left 0) $(keys_left 1)" "5700 5700"
  run -0 merge b.[02].r* again.r*
  assert_output $'0\tmatch\tp130'
}

@test "the shards of all searches take keys that do not overlap, and a rival for them is refused" {
  use monchi
  cp -a site/server backup
  scatter c 0 1
  answer c 0 1 2
  run jq -r '.details | "\(.first_key)+\(.probes * .templates)"' \
    <(for file in [bc].?.s; do fetool inspect --json "$file"; done)
  assert_equal "${lines[*]}" "0+108 108+96 204+96 300+216 516+192 708+192"
  rm -r site/server && mv backup site/server
  scatter rival 2 3
  fetool evaluate -k shards/shard-2 rival.job -o rival.s
  refused 5 "used for another search" fetool share -k site/holder-0 rival.s
}

@test "no shard's keys are spent until the pool has enough for all" {
  use monchi
  scatter c {0..19}
  fetool evaluate -k shards/shard-0 c.job -o c.0.s
  run -5 fetool share -k site/holder-0 c.0.s -o c.0.m0
  assert_output --partial "--gallery-size 300 --first-key 300 "
  fill_pool --searches 20 --gallery-size 300 --first-key 300
  answer c 0 1 2
  run -1 merge c.*.r*
  assert_line --index 2 $'2\tmatch\tp260'
}

@test "grote's probe is scattered once, and its job can be run again on any copy of a shard" {
  use grote
  cp -r shards/shard-1 spare
  fetool evaluate -k spare b.job --threads 3 -o again.r
  cmp again.r b.1.r
  refused 3 "answers for shard-1, and so does" merge b.*.r again.r
  run -0 merge b.[02].r again.r
  assert_output $'0\tmatch\tp130'
  refused 5 "decided already" merge b.*.r
  faces 1 | fetool encrypt -k site/gate -o probe.msg
  fetool scatter -k site/server probe.msg -o c.job
  refused 5 "good only once" fetool scatter -k site/server probe.msg
}

@test "a shard that has lost a block, or has a damaged one, gives no answer" {
  local scheme blocks
  for scheme in monchi grote; do
    use "$scheme"
    run -0 fetool gallery check -k shards/shard-1
    assert_output --regexp '^ok: (96|128) enrolled in shard-1$'
    cp -r shards/shard-1 copy
    blocks=(copy/gallery/*)
    flip_bit "${blocks[0]}" 50000
    refused 3 "${blocks[0]}" fetool evaluate -k copy b.job -o out
    refused 3 "${blocks[0]}" fetool gallery check -k copy
    rm "${blocks[0]}"
    refused 3 "${blocks[0]}" fetool evaluate -k copy b.job -o out
    assert [ ! -e out ]
  done
}

@test "a shard holds no id, and takes only the steps of a search" {
  use monchi
  faces 5 | fetool enroll -k site --quiet --id 'Ada Lovelace'
  fetool gallery split -k site --quiet -o shards
  scatter c 5
  answer c 0 1 2
  run -1 grep -rlF Lovelace shards c.*
  run -0 merge c.*.r*
  assert_output $'0\tmatch\tAda Lovelace'
  assert_equal "$(find shards -mindepth 1 -perm /077)" ""
  refused 3 "needs the server's folder" fetool gallery list -k shards/shard-0
  faces 5 | fetool encrypt -k site/gate --id p0 -o claim.msg
  refused 3 "is a probe" fetool evaluate -k shards/shard-0 claim.msg
  refused 3 "needs no shards" fetool scatter -k site/server claim.msg
}

@test "split says what it needs, and writes over nothing that is not its own" {
  new_site
  refused 3 "has not been split" scatter a 0
  refused 2 "--shards is required" fetool gallery split -k site -o shards
  refused 2 "--shards" fetool gallery split -k site --shards 0 -o shards
  refused 2 "--shards" fetool gallery split -k site --shards 257 -o shards
  refused 2 "needs -o" fetool gallery split -k site --shards 2
  mkdir -p shards/shard-1 && echo mine >shards/shard-1/notes
  refused 2 "in the way" fetool gallery split -k site --shards 2 -o shards
  assert_equal "$(find shards -type f)" shards/shard-1/notes

  echo secret >pass
  fetool gallery split -k site --shards 1 --new-passphrase-file pass --quiet -o locked
  scatter a 0
  refused 2 "would take off" fetool gallery split -k site -o locked
  refused 2 "passphrase" fetool evaluate -k locked/shard-0 a.job </dev/null
  fetool evaluate -k locked/shard-0 --passphrase-file pass a.job -o a.s
  pass_on a
  run -1 merge a.r*
  assert_output $'0\tno-match\t'
}

@test "the examples for GNU parallel and Slurm run a job on every shard" {
  use monchi
  local shard
  # Every host is this machine, but for one that is down. tests/hosts has real ones.
  # shellcheck disable=SC2016  # the stand-in expands these
  mkdir bin && printf '#!/bin/bash\n[[ ${*: -2:1} != down ]] && exec sh -c "${*: -1}"\n' >bin/ssh
  chmod +x bin/ssh
  over_ssh() { PATH=$PWD/bin:$PATH PARALLEL_HOME=$PWD "$EXAMPLES/shards/over-ssh.sh" places "$@"; }
  printf '%s\n' "# spare last" "shard-0 up:shards/shard-0" "shard-1 down:x up:shards/shard-1" "shard-2 down:x" >places
  run -4 over_ssh b.job "by ssh"
  assert_equal "$(cd "by ssh" && echo shard-*)" "shard-0.msg shard-1.msg"
  printf '%s\n' "shard-0 down:x" "shard-2 up:shards/shard-2" >places
  over_ssh b.job "by ssh"
  for shard in 0 1 2; do
    SLURM_ARRAY_TASK_ID=$shard SLURM_CPUS_PER_TASK=1 "$EXAMPLES/shards/slurm-array.sbatch" shards b.job "by slurm"
    cmp "by slurm/shard-$shard.msg" "b.$shard.s"
    cmp "by ssh/shard-$shard.msg" "b.$shard.s"
  done
  scatter c 0
  refused 2 "answers to c.job" over_ssh c.job "by ssh"
}
