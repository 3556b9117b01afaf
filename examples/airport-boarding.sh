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

fetool setup trio --length 16 --threshold 0.8 --quiet -o site

# A device needs one route, to the first server, which calls the others.
for device in enroller gate; do
  fetool route add -k "site/$device" --quiet server-a -- fetool serve -k site/server-a
done
for party in server-b server-c; do
  fetool route add -k site/server-a --quiet "$party" -- fetool serve -k "site/$party"
done

# Check-in. Nobody gets two seats.
fetool enroll -k site/enroller --unique --quiet "$data/passengers.csv"

while read -r face; do
  # Status 1 is no match. Anything higher is a fault, and ends the script.
  seat=$(fetool match -k site/gate --unique <<<"$face" | cut -f 3) || (($? == 1))
  if [[ -z $seat ]]; then
    echo "please see the desk"
  else
    echo "welcome aboard, $seat"
    # So that nobody boards twice.
    fetool gallery remove -k site/server-a --quiet -- "$seat"
  fi
done <"$data/queue.csv"

waiting=$(fetool gallery list -k site/server-a | paste -s -d ' ')
echo "still to board: $waiting"
