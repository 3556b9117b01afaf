#!/usr/bin/env bats
# Each threshold leads to another chain and other polynomials, so try the ends of many bands.
load ../bats/common

# A unit vector in the plane for each score against (1, 0).
scoring() {
  awk 'BEGIN { for (i = 1; i < ARGC; i++) printf "%.9f,%.9f\n", ARGV[i], sqrt(1 - ARGV[i] ^ 2) }' "$@"
}

# One template scores as the probe says, and a whole grid of others are at the band's low end.
decides_at_the_ends() {
  local pooling=$1 threshold=$2 low high grid
  read -r low high grid < <(fetool setup grote --length 3 --threshold "$threshold" --pooling "$pooling" \
    --capacity "$3" --force --json -o site | jq -r '"\(.band_low) \(.band_high) \(.params.grid)"')
  yes -- "$(scoring "$low"),0" | head -n $((grid - 1)) |
    fetool enroll -k site --allow-lookalikes --ids <(seq $((grid - 1)))
  run -1 fetool match -k site <<<1,0,0
  assert_output $'0\tno-match\t'
  for score in "$high" 1; do
    echo "$(scoring "$score"),0" | fetool enroll -k site --id hit --replace
    run -0 fetool match -k site <<<1,0,0
    assert_output $'0\tmatch\thit'
  done
}

@test "exact pooling decides at the ends of its band" {
  decides_at_the_ends exact 0 65536
  decides_at_the_ends exact 0.02 10
  decides_at_the_ends exact -0.9 10
  decides_at_the_ends exact 0.99 10
}

@test "power pooling decides at the ends of its band" {
  decides_at_the_ends power 0.4 1024
  decides_at_the_ends power 0.6 65536
  decides_at_the_ends power 0.85 4096
  decides_at_the_ends power 0.93 100
  decides_at_the_ends power 0.98 100
}
