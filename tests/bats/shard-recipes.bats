#!/usr/bin/env bats
# The scripts of examples/shards never report success while a shard has no answer.
load common

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  fetool setup monchi --length 2 --threshold 0.9 --quiet -o site
  fetool enroll -k site --quiet --id ann <<<1,0
  fetool keygen -k site/dealer --quiet --searches 2 --gallery-size 1 | fetool keygen -k site --quiet -
  fetool gallery split -k site/server --shards 2 --quiet -o shards
  fetool encrypt -k site/gate <<<1,0 | fetool scatter -k site/server -o job.msg
  # Every host is this machine. One is down, and one says nothing and reports success.
  mkdir bin
  # shellcheck disable=SC2016  # the stand-in expands these
  echo 'case ${*: -2:1} in down) exit 255 ;; mute) ;; *) exec sh -c "${*: -1}" ;; esac' |
    sed '1i #!/bin/bash' >bin/ssh
  chmod +x bin/ssh
}

# $1 is where shard 1 is said to lie.
over_ssh() {
  printf '%s\n' "shard-0 up:shards/shard-0" "${1:+shard-1 $1}" >places
  PATH=$PWD/bin:$PATH PARALLEL_HOME=$PWD "$EXAMPLES/shards/over-ssh.sh" places job.msg answers "${@:2}"
}

@test "over ssh with --resume, a missing shard is an error until it has been run" {
  for _ in first second; do
    run -4 over_ssh down:x --joblog log --resume
    assert_output --partial "lacks shard-1;"
  done
  over_ssh up:shards/shard-1 --joblog log --resume
  fetool evaluate -k shards/shard-1 job.msg | cmp - answers/shard-1.msg
}

@test "over ssh, a shard that is not listed, not run, silent or another one is missing" {
  run -4 over_ssh ""
  run -4 over_ssh up:shards/shard-1 --dry-run
  run -4 over_ssh mute:x
  run -4 over_ssh up:shards/shard-0
  assert_equal "$(echo answers/shard-*)" answers/shard-0.msg
}

@test "a Slurm task that fails leaves no earlier answer in its place" {
  task() {
    SLURM_ARRAY_TASK_ID=1 SLURM_CPUS_PER_TASK=1 "$EXAMPLES/shards/slurm-array.sbatch" shards "$1" answers
  }
  task job.msg
  run -3 task lost.msg
  assert [ ! -e answers/shard-1.msg ]
}
