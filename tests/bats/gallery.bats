#!/usr/bin/env bats
load common

eyes() {
  local name
  for name in "$@"; do eye "$name"; done | jq -s .
}

@test "people are enrolled in bulk, listed, replaced and removed" {
  small_site
  printf 'ann\nbob\ncy\n' >names.txt
  eyes ann bob cy | fetool enroll -k site --ids names.txt
  assert_equal "$(fetool gallery list -k site)" "$(cat names.txt)"
  run -0 fetool match -k site --id bob <(eye bob)

  refused 3 "--replace" fetool enroll -k site --id bob <(eye new)
  fetool enroll -k site --id bob --replace <(eye new)
  run -1 fetool match -k site --id bob <(eye bob)
  run -0 fetool match -k site --id bob <(eye new)

  refused 3 "'zed' is not enrolled" fetool gallery remove -k site ann zed
  fetool gallery remove -k site bob
  refused 3 "not enrolled" fetool match -k site --id bob <(eye new)
  assert_equal "$(fetool gallery list -k site --json)" $'{"id":"ann"}\n{"id":"cy"}'
  assert_equal "$(find site/tokens -type f | wc -l)" 2
  assert_equal "$(fetool gallery check -k site)" "ok: 2 enrolled"
  refused 2 "re-enrolment" fetool gallery rekey -k site
}

@test "a bulk enrolment with any fault enrols nobody" {
  small_site
  eye bob | fetool enroll -k site --id bob
  eyes ann bob cy >eyes.json
  refused 3 "'bob' is enrolled already" fetool enroll -k site --ids <(printf 'ann\nbob\ncy\n') eyes.json
  refused 3 "a third eye under the id 'ann'" fetool enroll -k site --ids <(printf 'ann\nann\nann\n') eyes.json
  refused 3 "its first id is 'name'" fetool enroll -k site --ids <(printf 'id\nname\na\nb\nc\n') eyes.json
  refused 3 "2 ids for 3 templates" fetool enroll -k site --ids <(printf 'ann\ndi\n') eyes.json
  refused 3 "--ids" fetool enroll -k site --id ann eyes.json
  refused 2 "--id" fetool enroll -k site eyes.json
  fetool enroll -k site/client --ids <(printf 'ann\nbob\ncy\n') --token tokens eyes.json -o all.rec
  refused 3 "'bob' is enrolled already" fetool enroll -k site/server all.rec
  assert_equal "$(fetool gallery list -k site)" bob

  fetool enroll -k site/server --replace all.rec
  run -0 fetool match -k site --id cy --token tokens/cy.*.token <(eye cy)
}

@test "any printable text is an id, and stays text" {
  small_site
  # shellcheck disable=SC2016  # the dollar is the point
  ids=("../x" "a'; --" "/etc/passwd" "-1" '$(reboot)' "Zoë 李" "zoë 李" "007" "7" 'a"b\c' "%s%n{}" "[a,b]" "." "$(printf 'x%.0s' {1..1000})")
  for id in "${ids[@]}"; do
    eye "$id" | fetool enroll -k site --id "$id"
  done
  assert_equal "$(fetool gallery list -k site)" "$(printf '%s\n' "${ids[@]}")"
  assert_equal "$(find . -name '*.token' | grep -c '^./site/tokens/[^/.][^/]*$')" "${#ids[@]}"
  for id in "${ids[@]}"; do
    assert_equal "$(eye "$id" | fetool match -k site --id "$id" --json | jq -r '.ids[0]')" "$id"
    fetool gallery remove -k site -- "$id"
  done
  assert_equal "$(fetool gallery list -k site)$(ls -A site/tokens)" ""
  refused 2 "--id needs a value" fetool enroll -k site --id "" <(eye a)
  for id in $'a\tb' $'a\nb' $'\e[2J' $'\xff'; do
    refused 3 "--id" fetool enroll -k site --id "$id" <(eye a)
  done
}

@test "a removed person cannot come back by an old probe or an old enrolment" {
  small_site
  eye alice | fetool enroll -k site/client --id alice-the-person --token t -o a.rec
  fetool enroll -k site/server a.rec
  fetool challenge -k site/server --id alice-the-person -o c.msg
  eye alice | fetool encrypt -k site/client --token t --challenge c.msg -o p.msg
  fetool gallery remove -k site/server alice-the-person
  refused 5 "withdrawn" fetool match -k site/server p.msg
  refused 5 "used before" fetool enroll -k site/server a.rec
  run -1 grep -rl alice-the-person site
}

@test "check finds a damaged record, a damaged store and a damaged token" {
  small_site
  eye alice | fetool enroll -k site --id alice
  cp site/server/state.db sound.db
  sqlite3 site/server/state.db "UPDATE people SET record = substr(record, 2)"
  refused 3 "record of 'alice' is damaged" fetool gallery check -k site/server
  refused 3 "record of 'alice' is damaged" fetool match -k site --id alice <(eye alice)
  head -c 20000 sound.db >site/server/state.db
  refused 3 "state.db: damaged" fetool gallery check -k site/server
  cp sound.db site/server/state.db
  flip_bit site/tokens/*.token 500
  refused 3 ".token: damaged" fetool gallery check -k site
}
