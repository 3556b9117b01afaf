#!/usr/bin/env bats
# gallery set: a new threshold or limit, with nobody enrolled again.
load common
load monchi
load routes

setup_file() {
  prepare_routed monchi grote iris
}

@test "a new threshold holds on one machine and over routes, and only the server sets it" {
  for scheme in monchi grote; do
    routed "$scheme"
    echo 1,1,0,0,0,0,0,0 >near  # A cosine of 0.707 from alice.
    run -1 at_door near
    run -0 --separate-stderr fetool gallery set -k site/server --threshold 0.65
    assert_output "threshold 0.65"
    run -0 at_door near
    run -0 fetool match -k site near
    refused 5 "'bob' matches 'alice'" fetool enroll -k "site/$ENROLLER" --unique --id bob near
    refused 3 "needs the whole folder or the server's folder" fetool gallery set -k site/gate --threshold 0.1
    refused 2 "--min-bits does not apply" fetool gallery set -k site --min-bits 3
    refused 2 "cannot resolve the threshold 0.999; it takes" fetool gallery set -k site --threshold 0.999
    assert_equal "$(fetool gallery set -k site --json)" '{"threshold":0.65}'
    assert_equal "$(fetool inspect --json site/server | jq .state.threshold)" 0.65
    fetool gallery rekey -k site --quiet
    run -0 fetool match -k site near
    fetool gallery set -k site --threshold 0.95 --quiet
    run -1 fetool match -k site near alice
    assert_output $'0\tno-match\t\n1\tmatch\talice'
    assert_equal "$(fetool log -k site/server | grep -c 'policy.*threshold')" 2
  done
}

@test "a new setup takes any distance from half to twice its own" {
  fetool setup monchi --length 2 --metric euclidean --threshold 0.6 --quiet -o site
  echo 1,1 | fetool enroll -k site --quiet --id alice
  for threshold in 0.3 1.2; do
    fetool gallery set -k site --threshold "$threshold" --quiet
    run -1 fetool match -k site <(jq -nr "(0.98, 1.02) | \"1,\(1 - . * $threshold)\"")
    assert_output $'0\tmatch\talice\n1\tno-match\t'
  done
  run -2 fetool gallery set -k site --threshold 0.01
  [[ $output =~ takes\ ([0-9.]+)\ to\ ([0-9.]+) ]]
  least=${BASH_REMATCH[1]} most=${BASH_REMATCH[2]}
  fetool gallery set -k site --threshold "$least"
  fetool gallery set -k site --threshold "$most"
  run -2 fetool gallery set -k site --threshold "$(jq -n "$least - 0.001")"
}

@test "power pooling takes the thresholds that its keys allow" {
  fetool setup grote --length "$LENGTH" --threshold 0.8 --pooling power --capacity 1 --quiet -o site
  enrol 0
  refused 2 "cannot resolve the threshold 0.1" fetool gallery set -k site --threshold 0.1
  run -0 fetool gallery set -k site --threshold 0.75
  assert_output --partial "the band is"
  run -0 fetool match -k site <(echo 785,620,0,0,0,0,0,0)
}

@test "a login takes a new threshold, overlap and number of attempts" {
  routed iris
  fetool gallery set -k site/server --threshold 0.7 2>warning
  grep -q "lets in strangers" warning
  run -0 at_door stranger
  refused 2 "can never have more than 256" fetool gallery set -k site --min-bits 256
  refused 2 "cannot resolve the threshold 0" fetool gallery set -k site --threshold 0
  run -0 --separate-stderr fetool gallery set -k site --threshold 0.25 --min-bits 255 --max-attempts 2
  assert_output $'threshold 0.25\tmin-bits 255\tmax-attempts 2'
  door_works
  jq '.mask_codes |= "f" + .[1:]' alice >shaded  # One bit less.
  run -1 at_door shaded
  refused 3 "no more than 255 valid bits" fetool enroll -k site/client --id bob --token bob.token shaded
  run -1 at_door stranger
  refused 5 "locked out" at_door alice
  run -1 fetool status -k site/server
  assert_output --partial "locked out"
}
