#!/usr/bin/env bats
# Searches, changes and re-keyings of a 1:N gallery that run at the same time.
load common
load monchi

setup_file() {
  prepare_each site_of_two
}

teardown() {
  exec 8<&-
}

# Runs fetool in the background, with its output in $1, and returns once it waits for a lock.
queue() {
  fetool "${@:2}" >"$1" 2>&1 3>&- 8<&- &
  until grep -q -- "-> FLOCK .* $! " /proc/locks; do
    kill -0 $! || fail "fetool ${*:2} did not wait: $(<"$1")"
    sleep 0.02
  done
}

# Runs fetool in the background on a pipe that has had all of the file $1, and that descriptor 8
# keeps open. The file is far longer than the pipe holds, so fetool has been reading.
stall() {
  mkfifo pipe
  fetool "${@:2}" pipe >out 2>&1 3>&- &
  exec 8>pipe
  cat "$1" >&8
}

@test "a change waits only for the searches that came before it" {
  local scheme change
  for scheme in monchi grote; do
    use "$scheme"
    faces 0 1 >probes.csv
    exec 8<site/server/gallery
    flock --shared 8
    queue removed gallery remove -k site p0
    change=$!
    queue found match -k site probes.csv
    exec 8<&-
    wait "$change"
    wait $! || (($? == 1))
    assert_equal "$(<found)" $'0\tno-match\t\n1\tmatch\tp1'
  done
}

@test "a search whose input stalls holds up no change, and sees it" {
  use monchi
  # Long lines, so that there are few probes for all that the reader takes at once.
  faces 0 | awk -F , '{ for (i = 0; i < 300; i++) printf "%s%8000s\n", $0, "" }' >long.csv
  stall long.csv match -k site
  timeout 60 fetool gallery remove -k site p0
  exec 8>&-
  wait $! || (($? == 1))
  assert_equal "$(cut -f 2 out | uniq -c | xargs)" "300 no-match"
}

@test "an enrolment whose input stalls holds up nobody, and outlasts a re-keying" {
  local scheme
  for scheme in monchi grote; do
    use "$scheme"
    # More than either protocol encrypts at once.
    fetool setup "$scheme" --length 128 --threshold 0.8 --capacity 1 --quiet --force -o site
    awk 'BEGIN { srand(1); for (i = 1; i <= 128 * 1500; i++) printf "%.9f%s", rand() - 0.5, i % 128 ? "," : "\n" }' >long.csv
    stall long.csv enroll -k site --ids <(seq 1500)
    run -0 timeout 60 fetool gallery list -k site
    assert_output ""
    timeout 60 fetool gallery rekey -k site
    exec 8>&-
    wait $!
    run -0 fetool match -k site <(sed -n '1p; 700p; $p' long.csv)
    assert_output $'0\tmatch\t1\n1\tmatch\t700\n2\tmatch\t1500'
  done
}

@test "commands that began before a re-keying ended use its keys" {
  local scheme waiting pid
  for scheme in monchi grote; do
    use "$scheme"
    faces 1 >probe.csv
    faces 2 >new.csv
    exec 8<site/server/gallery
    flock --shared 8
    queue first gallery rekey -k site && waiting=($!)
    queue found match -k site probe.csv && waiting+=($!)
    queue enrolled enroll -k site --id p2 new.csv && waiting+=($!)
    queue second gallery rekey -k site && waiting+=($!)
    exec 8<&-
    for pid in "${waiting[@]}"; do
      wait "$pid" || fail "$(cat first found enrolled second)"
    done
    assert_equal "$(<found)" $'0\tmatch\tp1'
    assert_equal "$(found 0 1 2) $(fetool inspect --json site/server | jq .state.key_generation)" "p0 p1 p2 3"
  done
}

@test "the whole folder works while a key update has yet to reach the devices" {
  use monchi
  start_rekey
  fetool gallery rekey -k site/server half.0 half.1 -o update.msg
  enrol 2
  assert_equal "$(found 0 2)" "p0 p2"
  use grote
  fetool gallery rekey -k site/server | fetool gallery rekey -k site/provider -o new.msg
  fetool gallery rekey -k site/server new.msg -o update.msg
  enrol 2
  assert_equal "$(found 0 2)" "p0 p2"
}
