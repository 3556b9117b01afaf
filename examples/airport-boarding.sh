#!/usr/bin/env bash
# A boarding gate that knows passengers by their faces. It learns who is there, and nobody learns a score.
# Each party has a folder. In real use each is on its own machine, and the pipes are a network.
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

# Before the flight: one-time keys for the holders, which the server counts, and check-in.
fetool keygen -k site/dealer --searches 20 --quiet -o pool.msg
for party in holder-0 holder-1 server; do
  fetool keygen -k "site/$party" --quiet pool.msg
done
fetool enroll -k site/enroller --quiet "$data/passengers.csv" | fetool enroll -k site/server --quiet

# Turns a face on standard input into the two holders' shares of the decision.
search() {
  local holder
  fetool encrypt -k site/gate | fetool evaluate -k site/server -o scores.msg
  for holder in 0 1; do
    fetool share -k "site/holder-$holder" scores.msg -o "masked-$holder.msg"
  done
  for holder in 0 1; do
    fetool share -k "site/holder-$holder" masked-{0,1}.msg -o "share-$holder.msg"
  done
}

while read -r face; do
  search <<<"$face"
  # Status 1 is no match. Anything higher is a fault, and ends the script.
  seat=$(fetool match -k site/gate share-{0,1}.msg | cut -f 3) || (($? == 1))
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
