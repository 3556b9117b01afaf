#!/usr/bin/env bats
# Each step of a re-keying apart needs about as much memory for a large gallery as for a small one.
load ../bats/common

# Makes a site of protocol $1 with $2 templates of 64 features, in a folder of its own.
go_to_site() {
  mkdir "$BATS_TEST_TMPDIR/$2" && cd "$BATS_TEST_TMPDIR/$2" || return
  fetool setup "$1" --length 64 --threshold 0.9 --capacity 150000 --quiet -o site
  awk -v count="$2" 'BEGIN {
    srand(1)
    while (count--) for (i = 1; i <= 64; i++) printf "%d%s", rand() * 19 - 9.5, i < 64 ? "," : "\n"
  }' | fetool enroll -k site --quiet --ids <(seq "$2")
  fetool gallery remove -k site --quiet 1
}

peak_at() {
  peak_kilobytes fetool gallery rekey --quiet -k "site/$1" "${@:2}"
}

monchi_peaks() {
  peak_at dealer -o keys.msg
  peak_at server keys.msg -o old.msg
  peak_at holder-0 old.msg -o half.0
  fetool gallery rekey -k site/holder-1 old.msg -o half.1
  peak_at server half.0 half.1 -o update.msg
}

grote_peaks() {
  peak_at server -o old.msg
  peak_at provider old.msg -o new.msg
  peak_at server new.msg -o update.msg
}

# A step may grow by a tenth, and by 200 bytes for each id. A template takes ten times that.
stays_flat() {
  local small large
  go_to_site "$1" 30000
  "$1_peaks" >../small
  go_to_site "$1" 150000
  "$1_peaks" >../large
  paste ../small ../large | tee ../both
  assert [ "$(wc -l <../both)" -ge 3 ]
  while read -r small large; do
    assert [ "$large" -lt $((small * 11 / 10 + 120000 / 5)) ]
  done <../both
}

@test "monchi re-keys in flat memory" {
  stays_flat monchi
}

@test "grote re-keys in flat memory" {
  stays_flat grote
}
