# shellcheck shell=bash
# For the suites that hold the five schemes of functional encryption to one rule.

# Makes keys in the folder $2 for the scheme $1. A paillier modulus is the quicker to find for being short.
keys_of() {
  local scheme=$1 folder=$2 preset=()
  shift 2
  [[ $scheme != paillier ]] || preset=(--params 2048)
  fetool setup "$scheme" "${preset[@]}" --quiet -o "$folder" "$@"
}

# Prints rows $2 to $3 of the identity matrix of size $1.
unit_rows() {
  awk -v n="$1" -v first="$2" -v last="$3" 'BEGIN {
    for (row = first; row <= last; row++) for (i = 1; i <= n; i++) printf "%d%s", i == row, i < n ? "," : "\n" }'
}

