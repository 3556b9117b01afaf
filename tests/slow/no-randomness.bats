#!/usr/bin/env bats
load ../bats/common
load ../bats/no_randomness

# A step spends its one-time key or message before it writes its answer, so a failure can cost one.
@test "failure of the system's generator stops each command of every scheme" {
  local scheme
  for scheme in $(schemes); do
    ROLL_BACK=1 scenario_survives_failures "$scheme"
  done
}
