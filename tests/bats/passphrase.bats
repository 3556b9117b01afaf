#!/usr/bin/env bats
load common
load faults

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  echo 'correct horse' >right
  echo 'battery staple' >wrong
}

# With no terminal to prompt on.
detached() {
  setsid --wait "$@"
}

# Types each line of $1 at a prompt of the command $2, and prints what the terminal showed.
typing() {
  local line prompts=0
  : >screen
  while read -r line; do
    prompts=$((prompts + 1))
    for _ in {1..300}; do
      (($(grep -ciE 'passphrase for|again' screen) < prompts)) || break
      sleep 0.1
    done
    echo "$line"
  done <<<"$1" | script -qefc "$2" screen
}

@test "a protected master key works only with its passphrase" {
  fetool setup rlwe --length 4 --bound-x 9 --bound-y 9 --passphrase-file right -o keys
  assert_equal "$(fetool inspect --json keys | jq -r '"\(.kind) \(.protected)"')" \
    $'master-key true\npublic-key false'
  echo 1,2,3,4 >v.csv
  refused 2 "--passphrase-file" detached fetool keygen -k keys v.csv -o y.key
  refused 3 "wrong passphrase" fetool keygen -k keys --passphrase-file wrong v.csv -o y.key
  refused 3 "first line" fetool keygen -k keys --passphrase-file /dev/null v.csv -o y.key
  fetool keygen -k keys --passphrase-file <(printf '\xef\xbb\xbfcorrect horse\r\n') v.csv -o y.key
  assert_equal "$(fetool encrypt -k keys v.csv | fetool decrypt -k y.key)" 30
  refused 2 "no option" fetool keygen -k keys --passphrase 'correct horse' v.csv
}

@test "a protected site covers its parties and its tokens" {
  small_site --passphrase-file right
  eye alice | fetool enroll -k site --id alice --passphrase-file right
  assert_equal "$(fetool inspect --json site site/tokens/* | jq .protected | uniq)" true
  refused 3 "wrong passphrase" fetool match -k site --id alice --passphrase-file wrong <(eye alice)
  run -0 fetool match -k site --id alice --passphrase-file <(cat right) <(eye alice)
}

@test "a token may have a passphrase of its own" {
  small_site
  eye alice | fetool enroll -k site/client --id alice --token t --token-passphrase-file right |
    fetool enroll -k site/server
  fetool challenge -k site/server --id alice -o c.msg
  answer() { eye alice | fetool encrypt -k site/client --token t --challenge c.msg "$@"; }
  refused 3 "t: wrong passphrase" answer --token-passphrase-file wrong
  answer --token-passphrase-file right | fetool match -k site/server
}

@test "a passphrase is set, changed and removed, and a wrong one changes nothing" {
  small_site
  cp site/server/party.key plain.key
  fetool passphrase -k site/server --new-passphrase-file right
  cp -r site before
  refused 3 "wrong passphrase" fetool passphrase -k site --passphrase-file wrong --new-passphrase-file wrong
  diff -r site before
  fetool passphrase -k site/server --passphrase-file right --new-passphrase-file wrong
  refused 3 "wrong passphrase" fetool gallery list -k site --passphrase-file right
  fetool passphrase -k site/server --passphrase-file wrong --remove
  cmp site/server/party.key plain.key
}

@test "the prompt asks twice for a new passphrase, and does not echo it" {
  run -3 typing $'one\ntwo' "fetool setup iris --protect -o site"
  assert [ ! -e site ]
  run -0 typing $'correct horse\ncorrect horse' "fetool setup iris --protect -o site"
  refute_output --partial horse
  run -0 typing 'correct horse' "fetool gallery check -k site/server"
  assert_output --partial "ok: 0 enrolled"
  fetool gallery list -k site --passphrase-file right
}

@test "protecting a whole site covers its tokens, and a new device gets its own passphrase" {
  small_site
  eye alice | fetool enroll -k site --id alice
  fetool passphrase -k site --new-passphrase-file right
  assert_equal "$(fetool inspect --json site site/tokens/* | jq .protected | uniq)" true
  fetool device add -k site/server door -o door --passphrase-file right --new-passphrase-file wrong
  refused 3 "wrong passphrase" fetool device list -k door --passphrase-file right
  fetool device list -k door --passphrase-file wrong
}

@test "a protected party makes no unprotected device unless that is asked for" {
  small_site --passphrase-file right
  add() { fetool device add --passphrase-file right "$@"; }
  refused 2 "--no-passphrase" add -k site/server door -o door
  refused 2 "--no-passphrase" add -k site door -o door
  refused 2 "neither" add -k site/server door -o door --no-passphrase --protect
  assert [ ! -e door ]
  add -k site/server door -o door --no-passphrase
  fetool device list -k door
  add -k site inside
  refused 3 "wrong passphrase" fetool device list -k site/inside --passphrase-file wrong
  fetool device list -k site/inside --passphrase-file right
}

@test "a protected server makes no unprotected shards unless that is asked for" {
  fetool setup monchi --length 2 --threshold 0.9 --passphrase-file right --quiet -o site
  split_up() { fetool gallery split -k site/server --passphrase-file right --shards 1 -o shards "$@"; }
  refused 2 "--no-passphrase" split_up
  assert [ ! -e shards ]
  split_up --new-passphrase-file wrong
  assert_equal "$(fetool inspect --json shards/shard-0 | jq .protected)" true
  split_up --no-passphrase
  assert_equal "$(fetool inspect --json shards/shard-0 | jq .protected)" false
}

# shellcheck disable=SC2317  # at_every_write calls attempt and check
@test "a change of passphrase that is killed says so, and the same command finishes it" {
  mkdir start && cp right wrong start && cd start
  fetool setup multi-client --clients 2 --length 1 --bound-x 1 --bound-y 1 --quiet -o keys
  cd ..
  attempt() { "$@" fetool passphrase -k keys --quiet "${passphrases[@]}"; }
  uses() { fetool encrypt -k "keys/client-$1.key" --quiet --label "$RANDOM" --force -o out --passphrase-file "$2" <<<1; }
  check() {
    [[ $(uses 1 "$old" 2>&1) != *"wrong passphrase"* || $(uses 1 "$old" 2>&1) == *"was interrupted"* ]] &&
      attempt env && uses 1 "$new" && uses 2 "$new" && [[ -z $(find keys -name '.*') ]]
  }
  only_at_calls rename
  old=wrong new=right passphrases=(--new-passphrase-file right)
  at_every_write signal=KILL 2
  (cd start && attempt env)
  old=right new=wrong passphrases=(--passphrase-file right --new-passphrase-file wrong)
  at_every_write signal=KILL 2
  (cd start && attempt env && attempt env)
}

@test "a site that was left with two passphrases is mended at the prompt too" {
  small_site --passphrase-file right
  strace -o /dev/null true || skip "this machine does not allow strace"
  with_fault rename signal=KILL 2 fetool passphrase -k site --passphrase-file right --new-passphrase-file wrong
  for either in right wrong; do
    refused 3 "again to finish it" fetool device list -k site --passphrase-file "$either"
  done
  run -0 typing $'battery staple\nbattery staple\ncorrect horse' "fetool passphrase -k site"
  fetool device list -k site --passphrase-file wrong
}

@test "a key that a re-keying adds while the passphrase is awaited is kept" {
  fetool setup monchi --length 2 --threshold 0.9 --quiet -o site
  fetool enroll -k site --id alice <<<1,0
  mkfifo typed
  fetool passphrase -k site/holder-0 --new-passphrase-file typed 3>&- &
  # Opening the pipe waits until fetool, which has read the key by then, wants the passphrase.
  { fetool gallery rekey -k site >&2 && cat right; } >typed
  wait $!
  assert_equal "$(fetool inspect --json site/holder-0 | jq .protected)" true
  run -0 fetool match -k site --passphrase-file right <<<1,0
}
