#!/usr/bin/env bash
# A door that opens for an iris and a token. The server decides, and never sees an iris code.
# Each party has a folder. In real use each is on its own machine, and the route's command is ssh.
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

fetool setup shade --layout daugman --max-attempts 2 --quiet -o site
fetool route add -k site/client --quiet server -- fetool serve -k site/server

# Alice keeps the token, and the server keeps a random-looking share.
fetool enroll -k site/client --id alice --token alice.token --quiet "$examples/alice.json"

# Someone who has stolen the token gets two tries, and then Alice must wait too.
for eye in alice-again stranger stranger alice-again; do
  status=0
  fetool match -k site/client --id alice --token alice.token "$examples/$eye.json" >/dev/null || status=$?
  case $status in
    0) echo "$eye: the door opens" ;;
    1) echo "$eye: the door stays shut" ;;
    5) echo "$eye: locked out" ;;
    *) exit "$status" ;;
  esac
done
