#!/usr/bin/env bats
# examples/shards/over-ssh.sh with real GNU parallel, ssh and rsync.
load ../bats/common
load ../bats/monchi
load ../bats/shards
load hosts

setup_file() {
  start_hosts
}

teardown_file() {
  stop_hosts
}

# Shard N lies on host N, and shard 1 on alpha too. The folder's name must survive the remote shell.
deploy() {
  local host shard=0
  mkdir "$BATS_TEST_TMPDIR/$1" && cd "$BATS_TEST_TMPDIR/$1" || return
  split_site "$1"
  for host in "${HOSTS[@]}"; do
    revive "$host"
    : >"$DISKS/$host/commands"
    rsync -a --delete "shards/shard-$((shard++))/" "$host:/srv/shard/"
  done
  rsync -a --delete shards/shard-1/ alpha:/srv/spare/
  rm -rf "$DISKS/alpha/it's;spare" && mv "$DISKS/alpha/spare" "$DISKS/alpha/it's;spare"
  rm -r shards
  printf '%s\n' "shard-0 alpha:/srv/shard" "shard-1 beta:/srv/shard alpha:/srv/it's;spare" \
    "shard-2 gamma:/srv/shard" >places
  scatter a 0 1 2 3 4
  faces 0 1 2 3 4 | fetool match -k site >expected || (($? == 1))
}

search() {
  "$EXAMPLES/shards/over-ssh.sh" places a.job answers
}

merge_answers() {
  local file
  for file in answers/*.msg; do
    cp "$file" "${file#*/}.s" && pass_on "${file#*/}" || return
  done
  merge shard-*.r*
}

gives_the_single_machines_answer() {
  run -1 merge_answers
  assert_output "$(<expected)"
  assert_line $'1\tmatch\tp130'
}

@test "shards on three hosts give the single machine's answer" {
  local scheme
  for scheme in monchi grote; do
    deploy "$scheme"
    search
    assert_equal "$(runs)" "1 1 1"
    gives_the_single_machines_answer
  done
}

@test "the job of a host that is lost while it answers goes to the next copy" {
  local scheme
  for scheme in grote monchi; do
    deploy "$scheme"
    touch "$DISKS/beta/doomed"
    run -0 search
    assert_output --partial "shard-1: no answer from beta:/srv/shard"
    assert_equal "$(runs)" "2 1 1"
    gives_the_single_machines_answer
  done
  # Had the lost answer arrived after all, the holders would have seen nothing new.
  cmp "$DISKS/beta/lost.msg" answers/shard-1.msg
  assert_equal "$(keys_left 0) $(keys_left 1)" "4500 4500"
}

@test "a shard with no host is an error until its host is back, and then only it is run" {
  local scheme
  for scheme in grote monchi; do
    deploy "$scheme"
    ip -n gamma link set eth0 down
    run -4 search
    refused 3 "no answer from shard-2" merge_answers
    revive gamma
    search
    assert_equal "$(runs)" "1 1 1"
    gives_the_single_machines_answer
  done
  assert_equal "$(keys_left 0) $(keys_left 1)" "4500 4500"
}

@test "a list of places that leaves a shard out, or has one twice, gives no decision" {
  deploy monchi
  sed -i /shard-2/d places
  run -4 search
  refused 3 "no answer from shard-2" merge_answers
  echo "shard-2 beta:/srv/shard" >>places
  run -4 search
  refused 3 "no answer from shard-2" merge_answers
}
