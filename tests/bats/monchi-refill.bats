#!/usr/bin/env bats
# A monchi server that refills its own pool over routes.
load common
load monchi
load routes

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  roles_of monchi && new_site && enrol 0 && faces 0 >face
  for_each_route by_command
}

teardown() {
  stop_listeners
}

opens() {
  run -0 --separate-stderr fetool match -k site/gate "${1:-face}"
  assert_line $'0\tmatch\tp0'
}

searches_left() {
  fetool inspect --json site/server | jq .state.searches_left
}

@test "a site that was never dealt a pool opens, and refills before it runs out" {
  opens
  assert_equal "$(searches_left)" 255
  # shellcheck disable=SC2046  # one word for each face
  faces $(yes 0 | head -n 200) >many
  opens many
  refilled() { (($(searches_left) == 311)); }
  eventually refilled
}

@test "the dealer keeps to its daily budget" {
  fetool budget -k site/dealer --searches 2 --gallery-size 1
  opens && opens
  refused 5 "daily budget of 2 keys has 0 left" fetool match -k site/gate face
  assert_equal "$(fetool budget -k site/dealer --json)" '{"daily_keys":2,"dealt":2}'
  fetool budget -k site/dealer --searches 3 --gallery-size 1
  opens
}

@test "the next opening works after any party is restored, and after all are" {
  local party parties
  opens
  for party in server holder-0 holder-1 dealer gate; do
    fetool backup -k "site/$party" --quiet -o "$party.bak"
  done
  for parties in server holder-0 "dealer server" "holder-1 gate" "server holder-0 holder-1 dealer gate"; do
    opens
    for party in $parties; do
      fetool restore "$party.bak" --quiet -o "host/$party" && rm -r "site/$party" && mv "host/$party" site
    done
    opens
  done
}

@test "a serve that stays up takes up the folder that is restored under it" {
  for_each_route by_socket
  fetool backup -k site -o site.bak
  opens
  fetool gallery remove -k site p0
  fetool restore site.bak --force -o site
  opens
}
