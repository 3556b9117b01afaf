#!/usr/bin/env bats
# Migrations, read-only stores, and what history costs.
load common
load faults

V1=$BATS_TEST_DIRNAME/released/v1

# Everything but the order and spacing in which tables were made.
shape_of() {
  sqlite3 "$1" "PRAGMA application_id; PRAGMA user_version;
    SELECT t.name, c.name, c.type, c.\"notnull\", c.pk FROM sqlite_schema t, pragma_table_info(t.name) c ORDER BY 1, c.cid;
    SELECT i.name, c.name FROM sqlite_schema i, pragma_index_info(i.name) c WHERE i.type = 'index' ORDER BY 1, c.seqno"
}

version_of() {
  sqlite3 "$1" 'PRAGMA user_version'
}

teardown() {
  chmod -R u+w "$BATS_TEST_TMPDIR"
}

@test "every store of version 1 comes out with the tables of a new one" {
  local store count=0
  small_site
  cp -r "$V1" old
  for store in old/*/site/*/state.db; do
    fetool device list -k "${store%/*}" >/dev/null
    assert_equal "$(shape_of "$store")" "$(shape_of site/server/state.db)"
    count=$((count + 1))
  done
  assert_equal "$count" 23

  fetool encrypt -k old/paillier/clients/client-1.key --label new -o 1.ct <<<0,0
  fetool keygen -k old/rlwe/keys -o y.key <<<2,-1,1
  assert_equal "$(shape_of old/rlwe/keys/master.key.state)" "$(shape_of old/paillier/clients/client-1.key.state)"
}

@test "a store of version 1 that has lost a table is refused, and left as it is" {
  local party table count=0
  for party in {iris,ltp,monchi,grote}/site/server monchi/site/holder-0 grote/site/provider; do
    for table in $(sqlite3 -readonly "$V1/$party/state.db" .tables); do
      rm -rf party && cp -r "$V1/$party" party
      sqlite3 party/state.db "DROP TABLE $table"
      refused 3 "a table is missing" fetool device list -k party
      assert_equal "$(version_of party/state.db)" 1
      count=$((count + 1))
    done
  done
  assert_equal "$count" 42

  cp -r "$V1/monchi/site/dealer" "$V1/paillier/clients" .
  sqlite3 dealer/state.db "DROP TABLE dealer"
  refused 3 "damaged" fetool keygen -k dealer --searches 1 -o pool.msg
  sqlite3 clients/client-1.key.state "DROP TABLE labels"
  refused 3 "a table is missing" fetool encrypt -k clients/client-1.key --label première <<<0,0
}

@test "a store that is newer, or of the other kind, is refused" {
  small_site
  cp -r "$V1/paillier/clients" .
  for store in site/server/state.db "$V1/iris/site/server/state.db"; do
    cp "$store" clients/client-1.key.state
    refused 3 "kind" fetool encrypt -k clients/client-1.key --label a <<<0,0
  done
  sqlite3 site/server/state.db 'PRAGMA user_version = 1000'
  refused 3 "has format version 1000" fetool gallery list -k site
}

# shellcheck disable=SC2317  # at_every_write calls these
@test "a migration is whole or absent after kill -9 at any write" {
  cp -r "$V1/paillier/clients" start
  attempt() { "$@" fetool encrypt -k client-1.key --label new -o new.ct <<<0,0; }
  check() { refused 5 "already encrypted" fetool encrypt -k client-1.key --label première <<<0,0; }
  at_every_write signal=KILL 20
}

@test "processes that meet an old store at once all get on" {
  local number workers=()
  cp -r "$V1/iris/site/server" .
  for number in {1..8}; do
    fetool challenge -k server --id zoë -o "$number.msg" &
    workers+=($!)
  done
  for number in "${workers[@]}"; do wait "$number"; done
  assert_equal "$(sqlite3 server/state.db 'SELECT count(*) FROM challenges')" 8
  assert_equal "$(fetool gallery check -k server)" "ok: 2 enrolled"
}

@test "a store that cannot be written is read, old or new, and inspect migrates none" {
  local store
  cp -r "$V1/monchi/site" old
  fetool inspect old/server >/dev/null
  cmp old/server/state.db "$V1/monchi/site/server/state.db"
  cp -r old new
  fetool gallery list -k new/server >/dev/null
  cp -r old old-folder
  chmod -R a-w old new
  chmod a-w old-folder/server
  for store in old new old-folder; do
    assert_equal "$(unprivileged inspect --json "$store/server" | jq .state.templates)" 2
    assert_equal "$(unprivileged gallery list -k "$store/server" | xargs)" "zoë bob"
    assert_equal "$(unprivileged gallery check -k "$store/server")" "ok: 2 enrolled"
    refused 4 "readonly" unprivileged device revoke -k "$store/server" gate
  done
  cmp old/server/state.db "$V1/monchi/site/server/state.db"

  cp -r "$V1/iris/site/server" iris && chmod -R a-w iris
  assert_equal "$(unprivileged gallery check -k iris)" "ok: 2 enrolled"
  refused 4 "readonly" unprivileged challenge -k iris --id zoë -o c.msg
}

@test "a store that was switched to a write-ahead log is switched back" {
  small_site
  sqlite3 site/server/state.db 'PRAGMA journal_mode = WAL'
  eye ann | fetool enroll -k site --id ann
  assert_equal "$(sqlite3 site/server/state.db 'PRAGMA journal_mode')" delete
}

@test "encrypt reads little more of KEY.state after 100,000 labels than after one" {
  strace -o /dev/null true || skip "this machine does not allow strace"
  reads() {
    ASAN_OPTIONS=detect_leaks=0 strace -o trace -e trace=pread64 -P clients/client-1.key.state \
      fetool encrypt -k clients/client-1.key --label "$1" -o "$1.ct" <<<0,0 2>/dev/null
    grep -c pread64 trace
  }
  cp -r "$V1/paillier/clients" .
  reads first
  few=$(reads second)
  sqlite3 clients/client-1.key.state "INSERT INTO labels (setup, label)
    SELECT setup, 'round ' || value FROM (SELECT setup FROM labels LIMIT 1), generate_series(1, 100000)"
  assert [ "$(reads third)" -le $((few + 20)) ]
  refused 5 "already encrypted" fetool encrypt -k clients/client-1.key --label "round 777" <<<0,0
}
