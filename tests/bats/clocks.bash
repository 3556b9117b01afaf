# shellcheck shell=bash
# Runs fetool with its wall clock off by $1, and with its monotonic clocks too if $MONOTONIC is set.
off_by() {
  local options=(--exclude-monotonic)
  [[ -z ${MONOTONIC:-} ]] || options=()
  ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0 faketime "${options[@]}" -f "$1" fetool "${@:2}"
}
