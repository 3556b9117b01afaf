#!/usr/bin/env bash
# A boarding gate that knows passengers by their faces. It learns who is there, and nobody learns a score.
# Each party has a folder. In real use each is on its own machine, and a route's command is ssh.
#
# It prints:
#   welcome aboard, seat-2A
#   welcome aboard, seat-1A
#   please see the desk
#   welcome aboard, seat-3B
#   please see the desk
#   welcome aboard, seat-2B
#   still to board: seat-1B seat-3A
set -euo pipefail
data=$(cd "$(dirname "$0")/data" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fetool setup monchi --length 16 --threshold 0.8 --capacity 6 --quiet -o site

# A device needs one route, to the server, which calls the others.
for device in enroller gate; do
  fetool route add -k "site/$device" --quiet server -- fetool serve -k site/server
done
for party in holder-0 holder-1 dealer; do
  fetool route add -k site/server --quiet "$party" -- fetool serve -k "site/$party"
done

# Check-in. The server will fetch one-time keys from the dealer as searches need them.
fetool enroll -k site/enroller --quiet "$data/passengers.csv"

while read -r face; do
  # Status 1 is no match. Anything higher is a fault, and ends the script.
  seat=$(fetool match -k site/gate <<<"$face" | cut -f 3) || (($? == 1))
  if [[ -z $seat || $seat == *$'\t'* || $seat == *,* ]]; then
    echo "please see the desk"
  else
    echo "welcome aboard, $seat"
    # So that nobody boards twice.
    fetool gallery remove -k site/server --quiet -- "$seat"
  fi
done <"$data/queue.csv"

waiting=$(fetool gallery list -k site/server | paste -s -d ' ')
echo "still to board: $waiting"
