#!/usr/bin/env bash
# A logistic regression sorts loan applicants into three classes, without seeing their figures.
# The analyst learns three scores for each applicant. All the data is made up.
#
# It prints:
#   id,best
#   A-101,approve
#   A-102,decline
#   A-103,review
#   A-104,approve
set -euo pipefail
data=$(cd "$(dirname "$0")/data" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# The key authority takes the columns and their ranges from a sample, and approves the model as it
# was trained: raw weights and an intercept, with a row for each class.
fetool setup rlwe --like "$data/sample.csv" --quiet -o keys
fetool keygen -k keys/master.key --quiet "$data/model.csv" -o model.key

# A branch needs only the public key. Its columns may come in any order, and its ids stay readable.
fetool encrypt -k keys/public.key --keep-ids "$data/applicants.csv" -o applicants.ct

fetool decrypt -k model.key --names --best applicants.ct
