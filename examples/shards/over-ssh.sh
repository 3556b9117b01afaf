#!/usr/bin/env bash
# Usage: over-ssh.sh PLACES JOB ANSWERS [OPTION OF GNU PARALLEL...]
# Runs JOB, from `fetool scatter`, on every shard's host, and writes ANSWERS/shard-N.msg for each.
# PLACES has a line for each shard: its name, then HOST:FOLDER for each copy, with blanks between.
#
#   shard-0  alpha:/srv/shard-0  beta:/srv/shard-0
#   shard-1  beta:/srv/shard-1
#
# The copies are tried in turn. If a shard has no answer, the status is 4; the same command then runs
# only what is missing. The hosts need fetool on their PATH, and to let ssh in without a prompt.
set -euo pipefail

if (($# < 3)); then
  echo "usage: $0 PLACES JOB ANSWERS [OPTION OF GNU PARALLEL...]" >&2
  exit 2
fi
places=$1
export JOB=$2 ANSWERS=$3
shift 3
# This script resumes by itself, and these would make parallel pass over a shard that has no answer.
options=()
for option; do
  [[ $option == --resume || $option == --resume-failed ]] || options+=("$option")
done

# Prints the number in the field $1 of the header that the fetool file $2 starts with.
header_number() {
  [[ $(head -c 8192 -- "$2" | tr -cd '[:print:]') =~ \"$1\":([0-9]+) ]] && echo "${BASH_REMATCH[1]}"
}
count=$(header_number shards "$JOB") || {
  echo "$JOB: is not a job from fetool scatter" >&2
  exit 2
}

# An answer that is left from another job must not stand in for one to this.
digest=$(sha256sum <"$JOB")
mkdir -p -- "$ANSWERS"
if [[ -z $(ls -A -- "$ANSWERS") ]]; then
  echo "$digest" >"$ANSWERS/job.sha256"
elif ! cmp -s -- "$ANSWERS/job.sha256" - <<<"$digest"; then
  echo "$ANSWERS: is neither empty nor a folder of answers to $JOB" >&2
  exit 2
fi

# Takes a line of PLACES. ssh gives up on a host that has been silent for about 15 seconds.
search_shard() {
  local words place answer
  read -r -a words <<<"$1"
  answer=$ANSWERS/${words[0]}.msg
  [[ ! -e $answer ]] || return 0
  for place in "${words[@]:1}"; do
    if ssh -T -o BatchMode=yes -o ConnectTimeout=15 -o ServerAliveInterval=5 -o ServerAliveCountMax=2 \
      -- "${place%%:*}" "fetool evaluate --keys $(printf %q "${place#*:}")" <"$JOB" >"$answer.part" &&
      [[ shard-$(header_number shard "$answer.part") == "${words[0]}" ]]; then
      mv -- "$answer.part" "$answer"
      return
    fi
    echo "${words[0]}: no answer from $place" >&2
  done
  rm -f -- "$answer.part"
  return 1
}
export -f header_number search_shard

shards=$(grep -vE '^[[:space:]]*(#|$)' -- "$places") || {
  echo "$places: lists no shard" >&2
  exit 2
}
# The answers decide, not parallel's status: that says nothing of a shard that it never ran.
PARALLEL_SHELL=$BASH parallel --jobs 0 "${options[@]}" search_shard <<<"$shards" || true
missing=()
for ((number = 0; number < count; number++)); do
  [[ -e $ANSWERS/shard-$number.msg ]] || missing+=("shard-$number")
done
if ((${#missing[@]} > 0)); then
  echo "$ANSWERS: lacks ${missing[*]}; run this again when $places lists a working host for each" >&2
  exit 4
fi
