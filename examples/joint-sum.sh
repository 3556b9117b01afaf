#!/usr/bin/env bash
# Four hospitals let an analyst learn their total cases of each disease, and no hospital's own.
# One reports too late, and the round goes on without it. All the data is made up.
#
# It prints:
#   flu,measles,mumps
#   1779,15,63
set -euo pipefail
data=$(cd "$(dirname "$0")/data" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# The authority gives each hospital its own key, and never sees the inbox.
fetool setup sum --clients 4 --length 3 --bound-x 10000 --quiet -o keys
mkdir inbox

report() {
  grep -e ^hospital, -e "^$2," "$data/cases.csv" |
    fetool encrypt -k "keys/client-$1.key" --label week-1 --quiet -o "inbox/$2.ct"
}
report 1 north
report 2 south
report 3 harbour

# The week's one key is for those that have reported, so the last one's counts stay secret.
fetool keygen -k keys/master.key --label week-1 --clients 1-3 -o week-1.key
report 4 island

head -n 1 "$data/cases.csv" | cut -d , -f 2-
fetool decrypt -k week-1.key inbox
