#!/usr/bin/env bats
# Re-keying closes the gaps in a grote gallery.
load common
load monchi

# Long vectors and a small capacity make small blocks.
LENGTH=512

# Leaves p0 to p4 and p100 to p139, scattered over several blocks.
setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  fetool setup grote --length "$LENGTH" --threshold 0.8 --capacity 10 --quiet -o site
  enrol {0..139}
  fetool gallery remove -k site --quiet p{5..99}
  faces {110..139} | fetool enroll -k site --quiet --replace --ids <(printf 'p%s\n' {110..139})
}

setup() {
  cd "$BATS_TEST_TMPDIR" && cp -r "$BATS_FILE_TMPDIR/site" .
}

dead_positions() {
  fetool gallery check -k site/server --json | jq .dead_positions
}

blocks() {
  find site/server/gallery -type f | wc -l
}

rekey_apart() {
  fetool gallery rekey -k site/server | fetool gallery rekey -k site/provider -o new.msg
  fetool gallery rekey -k site/server new.msg -o update.msg
  fetool gallery rekey -k site/provider update.msg
  fetool gallery rekey -k site/gate update.msg
}

closes_gaps() {
  local before
  before=$(blocks)
  assert [ "$(dead_positions)" -gt 0 ]
  "$@"
  assert_equal "$(dead_positions)" 0
  assert [ "$(blocks)" -lt "$before" ]
  faces 200 | fetool enroll -k site/provider --id p200 | fetool enroll -k site/server
  assert_equal "$(dead_positions)" 0
  assert_equal "$(found 5 139 200)" "- p139 p200"
}

@test "re-keying on one machine closes the gaps, and the next enrolment opens none" {
  closes_gaps fetool gallery rekey -k site
}

@test "re-keying apart closes the gaps, and the next enrolment opens none" {
  closes_gaps rekey_apart
}

@test "a re-keying that release 0.2.0 started is refused" {
  cp -r "$BATS_TEST_DIRNAME/released/v1/grote/site" old
  refused 3 "release 0.2.0, which has other pads" fetool gallery rekey -k old/provider \
    "$BATS_TEST_DIRNAME/released/grote-rekeying/old-gallery.msg" -o new.msg
  assert [ ! -e new.msg ]
}
