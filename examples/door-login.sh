#!/usr/bin/env bash
# A door that opens for an iris and a token. The server decides, and never sees an iris code.
# Each party has a folder. In real use each is on its own machine, and the pipes are a network.
#
# It prints:
#   alice-again: the door opens
#   stranger: the door stays shut
#   stranger: the door stays shut
#   alice-again: locked out
set -euo pipefail
examples=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fetool setup iris --layout daugman --max-attempts 2 --quiet -o site

# Alice keeps the token, and the server keeps a padded record.
fetool enroll -k site/client --id alice --token alice.token --quiet "$examples/alice.json" |
  fetool enroll -k site/server --quiet

# Usage: login ID EYE. Exits 0 for a match, 1 for none, and 5 while the id is locked.
login() {
  fetool challenge -k site/server --id "$1" -o challenge.msg || return
  fetool encrypt -k site/client --token "$1.token" --challenge challenge.msg "$2" -o probe.msg || return
  fetool match -k site/server --challenge challenge.msg probe.msg >/dev/null
}

# Someone who has stolen the token gets two tries, and then Alice must wait too.
for eye in alice-again stranger stranger alice-again; do
  status=0
  login alice "$examples/$eye.json" || status=$?
  case $status in
    0) echo "$eye: the door opens" ;;
    1) echo "$eye: the door stays shut" ;;
    5) echo "$eye: locked out" ;;
    *) exit "$status" ;;
  esac
done
