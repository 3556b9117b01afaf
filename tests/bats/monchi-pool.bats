#!/usr/bin/env bats
# monchi's one-time keys, where the server is told of them.
# shellcheck disable=SC2154  # run sets stderr
load common
load monchi

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  new_site --capacity 2
  enrol 0 1 2 3 4 5
}

give_to_all() {
  local party
  for party in holder-0 holder-1 server; do
    fetool keygen -k "site/$party" --quiet "$1" || return
  done
}

server_has() {
  assert_equal "$(fetool inspect --json site/server | jq -c '.state | [.one_time_keys_left, .searches_left]')" "$1"
}

@test "a search that needs too many keys is refused at the server, and costs nothing" {
  fetool keygen -k site/dealer --searches 2 --gallery-size 7 -o pool.msg
  give_to_all pool.msg
  fetool gallery split -k site --shards 1 --quiet -o shards
  refused 5 "needs 18 one-time keys, and the pools that the server knows have 14 left" scores big 0 1 2
  refused 5 "have 14 left" fetool scatter -k site/server big.p
  server_has "[14,2]"
  scores a 3 4
  run -0 decision a
  faces 5 | fetool encrypt -k site/gate --id p5 | fetool evaluate -k site/server -o one.s
  run -0 decision one
  server_has "[1,0]"

  refused 5 "refill the pool" fetool evaluate -k site/server big.p
  read -r -a options < <(sed -E 's/.*DEALER (.*) -o pool.*/\1/' <<<"$stderr")
  fetool keygen -k site/dealer "${options[@]}" -o more.msg
  give_to_all more.msg && give_to_all pool.msg
  fetool evaluate -k site/server big.p -o big.s
  run -0 decision big --probe big.p
  server_has "[601,100]"
  assert_equal "$(keys_left 0)" 601
}

@test "the dealer says what gallery a pool covers, and the server how many searches" {
  run -0 fetool keygen -k site/dealer --searches 100 -o pool.msg
  assert_output --partial "100 searches of a gallery of 2 templates, the capacity; a larger one gets fewer"
  run -0 fetool keygen -k site/server pool.msg
  assert_output --partial "200 one-time keys, which is 33 searches of its 6 templates"
  assert_output --partial "pool.msg: was dealt for 100 searches of a smaller gallery, and covers 33"
}

@test "the whole folder deals for the real gallery, after the keys that searches have taken" {
  scores lost 0 1
  fetool keygen -k site --searches 100 -o pool.msg
  run -0 fetool keygen -k site pool.msg
  assert_output --partial "100 searches of its 6 templates"
  refute_output --partial warning
  scores a 2
  run -0 decision a
}

@test "the server passes over a pool that was never delivered" {
  local pool
  for pool in lost first lost second; do
    fetool keygen -k site/dealer --searches 1 --gallery-size 6 -o "$pool.msg"
  done
  give_to_all second.msg && give_to_all first.msg
  for pool in 0 1; do
    scores a "$pool"
    run -0 decision a
  done
  refused 5 "have 0 left" scores a 2
}

@test "a server that is told late goes on with the keys that the holders had" {
  fill_pool --searches 3 --gallery-size 6
  scores a 0 && decision a
  server_has "[null,null]"
  fetool keygen -k site/dealer --searches 1 --gallery-size 6 -o more.msg
  give_to_all more.msg
  server_has "[18,3]"
  scores a 0 1 2
  run -0 decision a
}

@test "a dealer and a server that are restored from backups catch up" {
  cp -a site backup
  fill_pool --searches 2 --gallery-size 6 && fill_pool --searches 1 --gallery-size 6
  scores a 0 && decision a
  rm -r site/dealer site/server && mv backup/dealer backup/server site
  fetool keygen -k site/dealer --searches 4 --gallery-size 6 -o new.msg
  fetool keygen -k site new.msg
  assert_equal "$(sqlite3 site/holder-0/state.db 'SELECT end_key FROM pieces ORDER BY serial DESC LIMIT 1')" 24
  server_has "[18,3]"
  scores b 1
  run -0 decision b
}
