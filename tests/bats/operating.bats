#!/usr/bin/env bats
# What an operator has for keeping a site running: permissions, quotas, the log and the status.
# shellcheck disable=SC2154  # run sets stderr
load common

@test "with --json an error is an object, with the text and the status that it has without" {
  small_site
  fetool device revoke -k site client
  eye alice >alice.json
  same_error() {
    run "-$1" --separate-stderr fetool "${@:2}"
    local text=${stderr#fetool: }
    run "-$1" --separate-stderr fetool --json "${@:2}"
    assert_output ""
    assert_equal "$stderr" "$(jq -cn --arg text "$text" "{error: \$text, status: $1}")"
  }
  same_error 2 no-such-command
  same_error 2 match --no-such-option
  same_error 3 gallery remove -k site $'"quoted" \\ \e[31m \xff'
  same_error 4 gallery list -k site -o no-such-folder/out
  same_error 5 enroll -k site --id alice alice.json
  refused 3 "fetool: " fetool gallery remove -k site -- --json
}
