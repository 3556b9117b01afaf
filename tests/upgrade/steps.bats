#!/usr/bin/env bats
# Sites that the last release, $RELEASE, has made and used, taken through the changelog's steps and
# then given what is new.
load ../bats/common
load ../bats/monchi
load ../bats/routes

old() {
  "$RELEASE" --quiet "$@"
}

@test "a gallery gains samples, a threshold, routes and a backup" {
  for scheme in monchi grote; do
    mkdir "$BATS_TEST_TMPDIR/$scheme" && cd "$BATS_TEST_TMPDIR/$scheme"
    roles_of "$scheme"
    faces 0 >alice
    old setup "$scheme" --length "$LENGTH" --threshold 0.8 -o site
    faces 0 1 2 | old enroll -k site --ids <(printf '%s\n' alice bob gone)
    old gallery remove -k site gone

    faces 3 | fetool enroll -k site --id alice --add --unique
    assert_equal "$(found 0 1 2 3)" "alice bob - alice"
    refused 3 "format version" "$RELEASE" gallery list -k site
    echo 1,0,0,0,0,0,0,1.1 >near
    run -1 fetool match -k site near
    fetool gallery set -k site --threshold 0.6
    for_each_route by_command
    run -0 at_door near
    fetool gallery rekey -k site/server
    fetool backup -k site -o site.bak && rm -r site && fetool restore site.bak -o site
    assert_equal "$(found 0 1 2 3)" "alice bob - alice"
  done
}

@test "a login's token serves for a second eye, and an added device needs --may-enroll" {
  for scheme in iris iris-keyserver; do
    mkdir "$BATS_TEST_TMPDIR/$scheme" && cd "$BATS_TEST_TMPDIR/$scheme"
    roles_of "$scheme"
    eye 1 >alice && eye 2 >other
    old setup "$scheme" --layout 1x128x2 --shifts 1 --threshold 0.25 --min-bits 100 -o site
    old enroll -k site --id alice --token alice.token alice
    old device add -k site/server old-desk -o old-desk

    fetool enroll -k site --id alice --token alice.token --add other
    fetool gallery set -k site --min-bits 200
    for_each_route by_command
    run -0 at_door alice other
    fetool device add -k site/server new-desk -o new-desk
    for desk in old new; do
      fetool enroll -k "$desk-desk" --id "$desk" --token "$desk.token" other -o "$desk.msg"
    done
    fetool enroll -k site/server old.msg
    refused 5 "may not enrol" fetool enroll -k site/server new.msg
    fetool device set -k site/server new-desk --may-enroll
    fetool enroll -k site/server new.msg
  done
}

@test "an ltp device needs --id, and one that was not upgraded cannot miss a new threshold" {
  old setup ltp --params 2048 -o site
  old enroll -k site --id alice "$EXAMPLES/alice.pgm"
  cp -r site/device forgotten
  fetool gallery set -k site --threshold 12700
  fetool challenge -k site/server --id alice -o c.msg
  refused 2 "--id is required" fetool encrypt -k site/device --challenge c.msg "$EXAMPLES/alice.pgm" -o p.msg
  old encrypt -k forgotten --id alice --challenge c.msg "$EXAMPLES/alice-again.pgm" -o p.msg
  fetool evaluate -k site/server p.msg -o r.msg
  run -3 old match -k forgotten --id alice r.msg
  run -1 fetool match -k site --id alice "$EXAMPLES/alice.pgm" "$EXAMPLES/alice-again.pgm"
  assert_output $'0\tmatch\talice\n1\tno-match\t'
}

@test "weights that give a vector away need --reveal" {
  for scheme in rlwe paillier; do
    old setup "$scheme" --length 2 --bound-x 10 --bound-y 10 -o "$scheme"
    old encrypt -k "$scheme" -o x.ct <<<3,-4
    refused 5 --reveal fetool keygen -k "$scheme" -o "$scheme.key" <<<$'1,0\n0,1'
    fetool keygen -k "$scheme" --reveal -o "$scheme.key" <<<$'1,0\n0,1'
    assert_equal "$(fetool decrypt -k "$scheme.key" x.ct)" 3,-4
  done
}
