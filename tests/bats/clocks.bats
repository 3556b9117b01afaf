#!/usr/bin/env bats
# Challenges and lockouts, with the wall clock moved.
load common
load clocks
export MONOTONIC

# Makes a probe from ann, whose challenge was issued with the clock off by $1.
probe() {
  off_by "$1" challenge -k site/server --id ann -o c.msg
  eye ann | fetool encrypt -k site/client --token site/tokens/ann.*.token --challenge c.msg -o "$2"
}

@test "a clock that is set back stretches no challenge" {
  small_site --challenge-seconds 1
  eye ann | fetool enroll -k site --id ann
  probe +0 now.msg
  sleep 1.1
  refused 5 expired off_by -1d match -k site/server now.msg
  MONOTONIC=1 refused 5 expired off_by -1d match -k site/server now.msg
  MONOTONIC=1 probe +400d ahead.msg
  sleep 1.1
  refused 5 expired fetool match -k site/server ahead.msg
}

@test "logins go on, whichever way the clock has been moved" {
  local offset
  small_site
  eye ann | fetool enroll -k site --id ann
  for MONOTONIC in "" 1; do
    for offset in +0 +400d +0 -400d; do
      probe "$offset" p.msg
      run -0 off_by -1d match -k site/server p.msg
    done
  done
}

@test "a lockout runs down, and no faster, while the clock is behind" {
  local left=()
  small_site --max-attempts 1
  eye ann | fetool enroll -k site --id ann
  run -1 off_by +400d match -k site --id ann <(eye bob)
  for MONOTONIC in "" 1; do
    sleep 1.1
    run -5 off_by -1d challenge -k site/server --id ann -o c.msg
    [[ $output =~ another\ ([0-9]+)\ s ]]
    left+=("${BASH_REMATCH[1]}")
  done
  ((30 > left[0] && left[0] > left[1]))
}

@test "a lockout of version 1 that lies in the future runs from the migration" {
  cp -r "$BATS_TEST_DIRNAME/released/v1/iris/site/server" .
  sqlite3 server/state.db "UPDATE failures SET latest = (unixepoch() + 86400) * 1000"
  refused 5 "locked out" fetool challenge -k server --id locked -o c.msg
  off_by +1h challenge -k server --id locked -o c.msg
}
