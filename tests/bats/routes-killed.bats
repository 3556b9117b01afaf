#!/usr/bin/env bats
# Each party is killed at each point at which it sends a message or commits a change. Whatever was
# under way then fails with status 4, or is whole, and the next try works.
# ALL_PROTOCOLS=1 adds the slower ones.
load common
load monchi
load routes

setup_file() {
  strace -o /dev/null true || skip "this machine does not allow strace"
  export KILLED=${ALL_PROTOCOLS:+trio grote iris-keyserver ltp shade}" monchi iris"
  # shellcheck disable=SC2086  # one word for each
  prepare_routed $KILLED
}

# Runs $3 with the party $2 killed at each point in turn, and then $4. $1 is the party that runs $3.
with_each_kill() {
  local starter=$1 victim=$2 call count killer caller kills=0
  caller=$([[ $victim == "$HUB" ]] && echo "$starter" || echo "$HUB")
  for call in sendto ${ALL_PROTOCOLS:+fsync fdatasync} unlink; do
    for ((count = 1; ; count++)); do
      cd "$BATS_TEST_TMPDIR" && rm -rf work && routed "$PROTOCOL" work
      killer=(env ASAN_OPTIONS=detect_leaks=0 strace -o trace -e "trace=$call" -e "inject=$call:signal=KILL:when=$count")
      RUN=()
      if [[ $victim == "$starter" ]]; then RUN=("${killer[@]}"); else by_command "$caller" "$victim" "${killer[@]}"; fi
      run --separate-stderr "$3"
      grep -qs 'killed by' trace || break
      [[ $status == @(0|4|137) && ($status == 0 || -z $output) ]] ||
        fail "$PROTOCOL, $victim at $call $count: status $status, $output"
      RUN=()
      [[ $victim == "$starter" ]] || by_command "$caller" "$victim"
      "$4" "$status" || fail "$PROTOCOL, after $victim at $call $count"
      kills=$((kills + 1))
    done
  done
  ((kills >= 2)) || fail "$PROTOCOL: $victim was never killed"
}

search() {
  "${RUN[@]}" fetool match -k "site/$DOOR" "${CLAIM[@]}" alice
}

still_opens() {
  [[ $(search) == $'0\tmatch\talice' ]]
}

enrol_bob() {
  "${RUN[@]}" fetool enroll -k "site/$ENROLLER" --id bob ${CLAIM[2]:+--token bob.token} stranger
}

# Bob is enrolled, with a token that works, or he can be.
bob_is_whole() {
  [[ $PROTOCOL != trio ]] || fetool gallery repair -k site --quiet || return
  if ! fetool gallery list -k "site/$HUB" | grep -qx bob; then
    (($1 != 0)) && rm -f bob.token && enrol_bob || return
  fi
  fetool match -k "site/$DOOR" --id bob ${CLAIM[2]:+--token bob.token} stranger && still_opens
}

rekey() {
  "${RUN[@]}" fetool gallery rekey -k "site/$HUB"
}

rekeys_again() {
  { [[ $PROTOCOL == trio ]] || still_opens; } && rekey && still_opens
}

@test "a search" {
  local victim
  for PROTOCOL in $KILLED; do
    roles_of "$PROTOCOL"
    for victim in "$DOOR" "$HUB" "${HELPERS[@]:0:2}"; do
      with_each_kill "$DOOR" "$victim" search still_opens
    done
  done
}

@test "an enrolment" {
  local victim
  for PROTOCOL in $KILLED; do
    roles_of "$PROTOCOL"
    for victim in "$ENROLLER" "$HUB"; do
      with_each_kill "$ENROLLER" "$victim" enrol_bob bob_is_whole
    done
  done
}

@test "a re-keying" {
  local victim
  for PROTOCOL in monchi ${ALL_PROTOCOLS:+trio grote}; do
    roles_of "$PROTOCOL"
    for victim in "$HUB" "${HELPERS[@]}"; do
      with_each_kill "$HUB" "$victim" rekey rekeys_again
    done
  done
}
