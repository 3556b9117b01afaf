#!/usr/bin/env bats
# Every protocol over real ssh, with the forced command of examples/serve, and under systemd's sockets.
load ../bats/common
load ../bats/monchi
load ../bats/routes
load hosts

setup_file() {
  start_hosts
}

teardown_file() {
  stop_hosts
}

teardown() {
  stop_listeners
}

host_of() {
  case $1 in
    server | server-a) echo alpha ;;
    holder-0 | server-b | keyserver | provider) echo beta ;;
    *) echo gamma ;;
  esac
}

# Each route has an ssh key that can run nothing but that party's serve.
by_ssh() {
  local key=$PWD/$1-$2.key
  rm -f "$key" && ssh-keygen -q -t ed25519 -N '' -f "$key"
  sed -n "s|/srv/fetool/server\" .*|/srv/fetool/$2\" $(<"$key.pub")|p" "$EXAMPLES/serve/authorized_keys" \
    >>"$BATS_FILE_TMPDIR/user_key.pub"
  fetool route add -k "site/$1" --quiet "$2" -- "$(command -v ssh)" -i "$key" "$(host_of "$2")" whoami
}

start_site() {
  mkdir "$BATS_TEST_TMPDIR/$1$2" && cd "$BATS_TEST_TMPDIR/$1$2" || return
  roles_of "$1" && make_site "$1"
}

whole_life() {
  enrol_alice
  door_works
  run -1 at_door --follow < <(cat stranger alice)
  assert_equal "$(cut -f 2 <<<"$output" | xargs)" "no-match match"
}

@test "every protocol over ssh, between hosts that see only their own parties" {
  local protocol party disk
  for protocol in "${PROTOCOLS[@]}"; do
    start_site "$protocol" ""
    for_each_route by_ssh
    for party in "$HUB" "${HELPERS[@]}"; do
      disk=$DISKS/$(host_of "$party")/fetool
      mkdir -p "$disk" && rm -rf "${disk:?}/$party" && mv "site/$party" "$disk"
    done
    # grote's provider enrols as well as answers.
    [[ -e site/$ENROLLER ]] || ln -s "$DISKS/beta/fetool/$ENROLLER" site
    whole_life
    if [[ $DOOR == gate ]]; then
      ssh alpha fetool gallery rekey -k "/srv/fetool/$HUB"
      door_works
    fi
    ip -n alpha link set eth0 down
    run -4 --separate-stderr at_door --timeout 3 alice
    assert_output ""
    revive alpha
    door_works
  done
}

by_systemd() {
  if [[ ! -S $2.sock ]]; then
    # shellcheck disable=SC2086  # no word, or two
    systemd-socket-activate --listen "$PWD/$2.sock" $MODE "$FETOOL" serve -k "$PWD/site/$2" 2>"$2.err" 3>&- &
    echo $! >"$2.pid"
    eventually test -S "$2.sock"
  fi
  fetool route add -k "site/$1" --quiet "$2" --socket "$2.sock"
}

@test "every protocol under systemd-socket-activate, with one service and with one for each caller" {
  local protocol round=0
  for MODE in "" --accept "--accept --inetd"; do
    for protocol in "${PROTOCOLS[@]}"; do
      start_site "$protocol" $((round++))
      for_each_route by_systemd
      whole_life
    done
  done
}

@test "systemd finds no fault in the units" {
  sed "s|/usr/bin/fetool|$FETOOL|" "$EXAMPLES/serve/fetool@.service" >fetool@.service
  cp "$EXAMPLES/serve/fetool@.socket" .
  run -0 systemd-analyze verify "$PWD/fetool@.service:fetool@server.service" "$PWD/fetool@.socket:fetool@server.socket"
  assert_output ""
}
