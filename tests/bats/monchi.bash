# shellcheck shell=bash
# For the monchi suites. Face n is the n-th unit vector, so two faces match only if they are one.
LENGTH=8

new_site() {
  fetool setup monchi --length "$LENGTH" --threshold 0.9 --quiet -o site "$@"
}

faces() {
  awk -v length_="$LENGTH" 'BEGIN {
    for (face = 1; face < ARGC; face++)
      for (i = 0; i < length_; i++) printf "%d%s", i == ARGV[face], i + 1 < length_ ? "," : "\n"
  }' "$@"
}

# Enrols face n as pn.
enrol() {
  faces "$@" | fetool enroll -k site --quiet --ids <(printf 'p%s\n' "$@")
}

# Prints the ids that each face matches, or a dash, on one line.
found() {
  faces "$@" | fetool match -k site --json | jq -r '.ids | join("+") | sub("^$"; "-")' | xargs
}

fill_pool() {
  fetool keygen -k site/dealer "$@" -o pool.msg
  fetool keygen -k site/holder-0 --quiet pool.msg
  fetool keygen -k site/holder-1 --quiet pool.msg
}

keys_left() {
  fetool inspect --json "site/holder-$1" | jq .state.one_time_keys_left
}

# The gate's probe for these faces, in $1.p, and the server's message, in $1.s.
scores() {
  faces "${@:2}" | fetool encrypt -k site/gate -o "$1.p" && fetool evaluate -k site/server "$1.p" -o "$1.s"
}

first_round() {
  fetool share -k site/holder-0 "$1.s" -o "$1.m0" && fetool share -k site/holder-1 "$1.s" -o "$1.m1"
}

second_round() {
  fetool share -k site/holder-0 "$1.m0" "$1.m1" -o "$1.r0" &&
    fetool share -k site/holder-1 "$1.m1" "$1.m0" -o "$1.r1"
}

decision() {
  first_round "$1" && second_round "$1" && fetool match -k site/gate "$1.r0" "$1.r1" "${@:2}"
}

# Every step of a re-keying up to the server's last, which takes half.0 and half.1.
start_rekey() {
  fetool gallery rekey -k site/dealer -o keys.msg
  fetool gallery rekey -k site/server keys.msg -o old.msg
  fetool gallery rekey -k site/holder-0 old.msg -o half.0
  fetool gallery rekey -k site/holder-1 old.msg -o half.1
}

update_keys() {
  local party
  for party in holder-0 holder-1 gate enroller; do
    fetool gallery rekey -k "site/$party" "$1" || return
  done
}

gallery_bytes() {
  cat site/server/gallery/* | wc -c
}

# For setup_file: runs $1 for each 1:N protocol, with its name, in a folder of that name.
prepare_each() {
  local scheme
  for scheme in monchi grote; do
    mkdir "$BATS_FILE_TMPDIR/$scheme" && cd "$BATS_FILE_TMPDIR/$scheme" || return
    "$1" "$scheme"
  done
}

# Goes into a copy of one of those folders, which is called $2 if that is given.
use() {
  cp -a "$BATS_FILE_TMPDIR/$1" "$BATS_TEST_TMPDIR/${2:-$1}" && cd "$BATS_TEST_TMPDIR/${2:-$1}" || return
}

site_of_two() {
  fetool setup "$1" --length "$LENGTH" --threshold 0.8 --quiet -o site
  enrol 0 1
}
