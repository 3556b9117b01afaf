# shellcheck shell=bash disable=SC2034
# A small site of any protocol, with its parties joined by routes. Alice is enrolled, and the files
# `alice` and `stranger` are live samples. It needs monchi.bash.
PROTOCOLS=(trio monchi grote iris iris-keyserver ltp shade)

# Sets DOOR, ENROLLER, HUB, HELPERS (whom it calls) and CLAIM (a login's options) for protocol $1.
roles_of() {
  DOOR=gate ENROLLER=enroller HUB=server HELPERS=() CLAIM=()
  case $1 in
    trio) HUB=server-a HELPERS=(server-b server-c) ;;
    monchi) HELPERS=(holder-0 holder-1 dealer) ;;
    grote) ENROLLER=provider HELPERS=(provider) ;;
    iris | shade) DOOR=client ENROLLER=client CLAIM=(--id alice --token alice.token) ;;
    iris-keyserver) DOOR=client ENROLLER=client HELPERS=(keyserver) CLAIM=(--id alice --token alice.token) ;;
    ltp) DOOR=device CLAIM=(--id alice) ;;
  esac
}

make_site() {
  case $1 in
    trio | monchi | grote)
      fetool setup "$1" --length "$LENGTH" --threshold 0.8 --quiet -o site
      faces 0 >alice && faces 1 >stranger
      [[ $1 != monchi ]] || {
        fill_pool --searches 400 --gallery-size 1 --quiet
        fetool keygen -k site/server --quiet pool.msg
      }
      ;;
    iris* | shade)
      SCHEME=$1 small_site
      eye "first eye" >alice && eye "second eye" >stranger
      ;;
    ltp)
      fetool setup ltp --params 2048 --quiet -o site
      cp "$EXAMPLES/alice.pgm" alice && cp "$EXAMPLES/stranger.pgm" stranger
      ;;
  esac
}

# Runs `$1 FROM TO` for each route that the protocol needs.
for_each_route() {
  local helper
  "$1" "$DOOR" "$HUB"
  "$1" "$ENROLLER" "$HUB"
  for helper in "${HELPERS[@]}"; do
    "$1" "$HUB" "$helper"
  done
}

# The paths are relative, so a copy of the site has routes of its own.
by_command() {
  fetool route add -k "site/$1" --quiet "$2" -- "${@:3}" fetool serve -k "site/$2"
}

by_socket() {
  [[ -S $2.sock ]] || listen "$2"
  fetool route add -k "site/$1" --quiet "$2" --socket "$2.sock"
}

listen() {
  fetool serve -k "site/$1" --socket "$1.sock" "${@:2}" 2>"$1.err" 3>&- 7>&- &
  echo $! >"$1.pid"
  eventually grep -q listening "$1.err"
}

eventually() {
  local try
  for ((try = 0; try < 1200; try++)); do
    "$@" && return
    sleep 0.05
  done
  fail "it never came to pass: $*"
}

stop_listeners() {
  find "$BATS_TEST_TMPDIR" -name '*.pid' -exec sh -c 'kill "$(cat "$1")" 2>/dev/null' - {} ';'
}

enrol_alice() {
  fetool enroll -k "site/$ENROLLER" --quiet --id alice "${CLAIM[@]:2}" alice
}

at_door() {
  fetool match -k "site/$DOOR" "${CLAIM[@]}" "$@"
}

door_works() {
  run -0 --separate-stderr at_door alice "$@"
  assert_output $'0\tmatch\talice'
}

# For setup_file. `routed PROTOCOL` then goes into a copy of that site.
prepare_routed() {
  local protocol
  for protocol; do
    mkdir "$BATS_FILE_TMPDIR/$protocol" && cd "$BATS_FILE_TMPDIR/$protocol" || return
    roles_of "$protocol" && make_site "$protocol" && for_each_route by_command && enrol_alice || return
  done
}

routed() {
  roles_of "$1" && use "$@"
}
