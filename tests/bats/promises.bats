#!/usr/bin/env bats
# What every scheme promises. A scheme's file in scenarios/ defines:
#   scenario        runs the scheme in the current folder, up to but not including its last step
#   last_step       runs that step, which prints EXPECTED
#   READERS         for each file that was made, a command that reads all of it; any output is `out`
load common

schemes() {
  fetool params --json | jq -r .scheme | uniq
}

setup_file() {
  local scheme copy
  for scheme in $(schemes); do
    for copy in own other; do
      mkdir -p "$BATS_FILE_TMPDIR/$scheme/$copy"
      (cd "$BATS_FILE_TMPDIR/$scheme/$copy" && load "scenarios/$scheme" && scenario)
    done
  done
}

# Calls $1 with each file of each scenario and the command that reads it, in a copy of the scenario.
for_each_reader() {
  local scheme file
  for scheme in $(schemes); do
    load "scenarios/$scheme"
    cp -r "$BATS_FILE_TMPDIR/$scheme/own" "$BATS_TEST_TMPDIR/$scheme"
    cd "$BATS_TEST_TMPDIR/$scheme" || return
    for file in "${!READERS[@]}"; do
      "$1" "$scheme" "$file" "${READERS[$file]}"
      cp "$BATS_FILE_TMPDIR/$scheme/own/$file" "$file"
    done
    # None of that may have cost anything.
    run last_step
    assert_output "$EXPECTED"
  done
}

expect_bad_input() {
  refused 3 "$1" bash -c "$2"
  assert [ ! -e out ]
}

@test "every instruction set and thread count reads what another wrote" {
  local scheme isa threads=0
  for scheme in $(schemes); do
    load "scenarios/$scheme"
    for isa in $(supported_isas); do
      cp -r "$BATS_FILE_TMPDIR/$scheme/own" "$BATS_TEST_TMPDIR/$scheme-$isa"
      cd "$BATS_TEST_TMPDIR/$scheme-$isa"
      run last_step --isa "$isa" --threads $((threads++ % 3 + 1))
      assert_success
      assert_output "$EXPECTED"
    done
  done
}

@test "a cut or damaged file is refused by name" {
  damage() {
    local size place
    size=$(size_of "$2")
    for place in 8 100 $((size / 2)) $((size - 1)); do
      flip_bit "$2" "$place"
      expect_bad_input "$2" "$3"
      flip_bit "$2" "$place"
    done
    for place in $((size - 1)) $((size / 2)) 0; do
      truncate -s "$place" "$2"
      expect_bad_input "$2" "$3"
    done
  }
  for_each_reader damage
}

@test "a file from another setup is refused" {
  swap() {
    # A key that is read alone has nothing to disagree with.
    if [[ " ${READ_ALONE:-} " != *" $2 "* ]]; then
      cp "$BATS_FILE_TMPDIR/$1/other/$2" "$2"
      expect_bad_input "another setup" "$3"
    fi
  }
  for_each_reader swap
}

@test "a file of another kind is refused" {
  impostor() {
    local other
    for other in "${!READERS[@]}"; do
      if [[ $(fetool inspect --json "$other" | jq -r .kind) != "$(fetool inspect --json "$2" | jq -r .kind)" ]]; then
        cp "$other" "$2"
        expect_bad_input "" "$3"
        return
      fi
    done
    fail "$1 has only one kind of file"
  }
  for_each_reader impostor
}

@test "inspect names every file, and secret ones are private" {
  describe() {
    run fetool inspect --json "$2"
    assert_equal "$(jq -r '"\(.scheme) \(.version) \(.bytes)"' <<<"$output")" "$1 1 $(size_of "$2")"
    if [[ $(jq .secret <<<"$output") == true ]]; then
      assert_equal "$(stat -c %a "$BATS_FILE_TMPDIR/$1/own/$2")" 600
    fi
  }
  for_each_reader describe
}
