#!/usr/bin/env bats
# Probes and answers of a 1:N search that are replayed, held back or late: whole, and over shards.
# shellcheck disable=SC2030,SC2031,SC2317  # each test sets its own variables; each_way calls check
load common
load monchi
load shards
# shellcheck disable=SC2034  # monchi.bash reads it
LENGTH=8

ready_site() {
  site_of_two "$1"
  [[ $1 == grote ]] || fill_pool --searches 20 --gallery-size 2
  fetool gallery split -k site --shards 1 --quiet -o shards
}

setup_file() {
  prepare_each ready_site
}

# Runs $1 on a fresh copy of each protocol's site, with the server's step in $STEP.
each_way() {
  local scheme
  for scheme in monchi grote; do
    for STEP in evaluate scatter; do
      echo "$scheme, $STEP"
      use "$scheme" "$scheme-$STEP"
      DECIDER=$(compgen -G site/provider || echo site/gate)
      "$1"
    done
  done
}

# Runs fetool with its wall clock off by $OFF, if that is set.
at_time() {
  ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0 faketime --exclude-monotonic -f "${OFF:-+0}" fetool "$@"
}

probe() {
  faces "$2" | at_time encrypt -k site/gate -o "$1.p"
}

serve() {
  at_time "$STEP" -k site/server "$1.p" -o "$1.s" "${@:2}"
}

# Takes the probe $1.p as far as $1.r*.
search() {
  serve "$1"
  [[ $STEP == evaluate ]] || { mv "$1.s" "$1.job" && at_time evaluate -k shards/shard-0 "$1.job" -o "$1.s"; }
  pass_on "$1"
}

decide() {
  at_time match -k "$DECIDER" "$1".r* "${@:2}"
}

next_key() {
  fetool inspect --json site/server | jq .state.next_key
}

@test "a probe is searched for once, and its answer decided once" {
  check() {
    local before
    probe a 0 && search a
    before=$(next_key)
    refused 5 "a.p: is stale" serve a
    STEP=evaluate refused 5 "good only once" serve a
    assert_equal "$(next_key)" "$before"
    run -0 decide a
    assert_output $'0\tmatch\tp0'
    refused 5 "decided already" decide a
    refused 5 "decided already" decide a --probe a.p
  }
  each_way check
}

@test "a probe or an answer that is held back does not let the next person in" {
  check() {
    probe answered 0 && search answered
    probe unsent 0
    probe stranger 5
    # A gate knows its newest probe at once, and a provider when it has been answered.
    [[ $DECIDER == site/provider ]] || refused 5 "has made a newer probe" decide answered
    search stranger
    refused 5 "answers another probe" decide answered --probe stranger.p
    run -1 decide stranger
    search unsent
    refused 5 "has made a newer probe" decide answered
    refused 5 "has made a newer probe" decide unsent
    refused 3 "not a probe" decide unsent --probe unsent.s

    run -0 decide unsent --probe unsent.p
    run -0 decide answered --probe answered.p
  }
  each_way check
}

@test "probes and answers expire, unless the step allows longer" {
  check() {
    probe late 0
    probe a 0 && search a
    OFF=+601 refused 5 "late.p: has expired" serve late
    OFF=-700 refused 5 "clocks agree" serve late
    OFF=+601 serve late --message-seconds 3600
    OFF=+601 refused 5 "has expired" decide a
    OFF=+601 refused 5 "has expired" decide a --probe a.p
    OFF=+601 run -0 decide a --message-seconds 3600
  }
  each_way check
}

@test "expired stamps are forgotten, and setting the clocks back brings no replay" {
  check() {
    probe a 0 && search a && decide a
    OFF=+1d
    probe b 1 && search b && decide b
    OFF=
    assert_equal "$(for party in site/server "$DECIDER"; do sqlite3 "$party/state.db" 'SELECT count(*) FROM stamps'; done | xargs)" "1 1"
    refused 5 "may have been used" serve a
    refused 5 "has expired" decide a --probe a.p
    refused 5 "may have been used" decide a --probe a.p --message-seconds 999999
    probe c 1 && search c
    run -0 decide c
  }
  each_way check
}

@test "monchi's gate dates its own probes, whatever its wall clock does" {
  use monchi
  STEP=evaluate DECIDER=site/gate
  cp -a site/gate copy
  probe a 0 && search a
  DECIDER=copy refused 5 "did not make" decide a
  sleep 1.1
  OFF=-1 refused 5 "has expired" decide a --message-seconds 1
}

@test "a provider of version 1 keeps the number of the last answer that it decided" {
  cp -r "$BATS_TEST_DIRNAME/released/v1/grote/site/provider" .
  sqlite3 provider/state.db "REPLACE INTO answers VALUES ('gate', 1700000000 << 16)"
  fetool device list -k provider
  assert_equal "$(sqlite3 provider/state.db 'SELECT * FROM gates')" "gate|$((1700000000 << 16))|$((1700000000 << 16))"
}

@test "a search that fails uses up neither its probe nor keys" {
  local scheme block
  for scheme in monchi grote; do
    use "$scheme"
    STEP=evaluate block=$(echo site/server/gallery/*)
    probe a 0
    flip_bit "$block" 50000
    refused 3 "$block" serve a
    assert_regex "$(next_key)" '^(0|null)$'
    flip_bit "$block" 50000
    serve a
  done
}
