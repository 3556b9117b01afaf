#!/usr/bin/env bats
# What every scheme promises. A scheme's file in scenarios/ defines:
#   scenario        runs the scheme in the current folder, up to but not including its last step
#   last_step       runs that step, which prints EXPECTED
# and what tests/damage/sweep asks for.
load common

setup_file() {
  local scheme copy
  for scheme in $(schemes); do
    for copy in own other; do
      mkdir -p "$BATS_FILE_TMPDIR/$scheme/$copy"
      (cd "$BATS_FILE_TMPDIR/$scheme/$copy" && load "scenarios/$scheme" && scenario)
    done
  done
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

@test "every kind of file, damaged or swapped, is refused or gives the right answer" {
  local scheme
  for scheme in $(schemes); do
    "$PROJECT/tests/damage/sweep" "$scheme" "$BATS_FILE_TMPDIR/$scheme" 50
  done
}

@test "what a quick sweep may pass over is refused too" {
  local block scheme
  cp -r "$BATS_FILE_TMPDIR/paillier/own/keys" .
  : >keys/client-1.key.state
  refused 3 "client-1.key.state: is damaged" fetool encrypt -k keys/client-1.key --label a <<<1,2,3

  for scheme in grote monchi; do
    block=$(cd "$BATS_FILE_TMPDIR/$scheme/own" && echo site/server/gallery/*)
    fetool_rewrite copy "$BATS_FILE_TMPDIR/$scheme/own" "$scheme" "forged: chunk 1 all ones" "$block"
    refused 3 "a residue is out of range" fetool evaluate -k "$scheme/site/server" "$scheme/p.msg"
    cp "$BATS_FILE_TMPDIR/$scheme/other/site/server/state.db" "$scheme/site/server"
    refused 3 "another party or another setup" fetool inspect "$scheme/site/server"
  done
  refused 3 "is a probe, not" fetool share -k monchi/site/holder-0 monchi/p.msg monchi/m1.msg

  fetool_rewrite copy "$BATS_FILE_TMPDIR/grote/own" renamed "forged: details.pads = longer" new.msg
  refused 3 "no re-keying has such a name" fetool gallery rekey -k renamed/site/server renamed/new.msg -o update
  fetool_rewrite copy "$BATS_FILE_TMPDIR/grote/own" longer "forged: chunk 20 repeated" site/server/generation-1.keys
  refused 3 "too many chunks" fetool evaluate -k longer/site/server longer/p.msg

  fetool_rewrite copy "$BATS_FILE_TMPDIR/ltp/own" zeros "forged: chunk 4 all zeros" site/device/party.key
  refused 3 "its secret key does not fit" fetool match -k zeros/site/device --id alice zeros/r.msg
}

@test "inspect names every file, and secret ones are private" {
  local scheme files file bytes secret named version
  for scheme in $(schemes); do
    mapfile -t files < <(LC_ALL=C grep -rlm 1 $'^\x89FETOOL$' "$BATS_FILE_TMPDIR/$scheme/own")
    fetool inspect --json "${files[@]}" | jq -r '[.scheme, .version, .bytes, .secret, .file] | @tsv' >report
    assert_equal "$(wc -l <report)" "${#files[@]}"
    while read -r named version bytes secret file; do
      assert_equal "$named $version $bytes" "$scheme 1 $(size_of "$file")"
      [[ $secret == false ]] || assert_equal "$(stat -c %a "$file")" 600
    done <report
  done
}
