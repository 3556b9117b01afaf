#!/usr/bin/env bats
# Weights have a step of their own, and a row that rounding would spoil is refused.
load common
load functions

# Prints the results of the rows of weights $1 on the vector $2, under the keys in `keys`.
result() {
  local round=()
  [[ ! -e keys/client-1.key ]] || round=(--label "$(date +%N)")
  fetool keygen -k keys --quiet --reveal --force -o y.key <<<"$1" &&
    fetool encrypt -k keys --quiet "${round[@]}" --force -o x.ct <<<"${2:-}" &&
    fetool decrypt -k y.key x.ct
}

# Makes `keys` for one vector, in the scheme $1.
single_keys() {
  local clients=()
  [[ $1 != multi-client ]] || clients=(--clients 1)
  keys_of "$1" keys --force "${clients[@]}" "${@:2}"
}

planned() {
  fetool setup --dry-run --quiet --json "${@:2}" | jq -r "$1"
}

@test "small weights on large values are exact, and refused under the values' own step" {
  local sizes=(--length 3 --bound-x 50000 --bound-y 5 --precision 0.01)
  for scheme in rlwe paillier function-hiding multi-client; do
    single_keys "$scheme" "${sizes[@]}"
    assert_equal "$(result $'0.004,0.004,5\n0.01,-2,0.5' 50000,30000,1)" 325,-59499.5
    single_keys "$scheme" "${sizes[@]}" --precision-y 0.01
    refused 3 "line 1: rounding to steps of 0.01 would turn weight 1 from 0.004 into 0" result 0.004,0.004,5
    refused 3 "weight 2 from 0.006 into 0.01" result 0,0.006,5
    assert_equal "$(result 1e-12,0,5 50000,30000,1)" 5
  done
}

@test "a quadratic form has a step of its own too" {
  local sizes=(--length 2 --bound-x 50 --bound-y 5 --precision 0.1)
  single_keys quadratic "${sizes[@]}"
  assert_equal "$(result 0.004,0,0,5 50,0.1)" 10.05
  single_keys quadratic "${sizes[@]}" --precision-y 0.1
  refused 3 "into 0" result 0.004,0,0,5
}

@test "a row that rounding moves by over 1% is refused, with its place" {
  single_keys rlwe --length 2 --bound-x 1 --bound-y 1 --precision 0.01 --precision-y 0.01
  refused 3 "line 2: rounding to steps of 0.01 would move these weights by 1.32%" result $'1,1\n0.304,0.304'
  assert_equal "$(result 0.504,0.504 1,1)" 1
}

@test "a weight that vanishes is refused if it could matter, and not for being one of many" {
  single_keys rlwe --length 2 --bound-x 100 --bound-y 100 --precision 1 --precision-y 1
  refused 3 "weight 1 from 0.4 into 0" result 0.4,100
  assert_equal "$(result 0.004,100 100,1)" 100
  single_keys rlwe --length 21 --bound-x 10 --bound-y 1 --precision 0.01 --precision-y 0.01
  assert_equal "$(result "$(yes 0.903 | head -n 20 | paste -sd,),0.003" "$(yes 1 | head -n 21 | paste -sd,)")" 18
}

@test "keygen states the worst error, which the worst values reach" {
  single_keys rlwe --length 2 --bound-x 100 --bound-y 9 --precision 0.1 --precision-y 0.01
  run -0 fetool keygen -k keys --reveal -o two.key <<<$'1,1\n2.004,-0.997'
  assert_output --partial "worst error of a result is 0.85: 0.7 from rounding the weights, and 0.15 from"
  # In full, this is 200.299802 - 99.650150 = 100.649652.
  assert_equal "$(result 2.004,-0.997 99.9499,99.9501)" 99.8
  run -0 fetool keygen -k keys --reveal -o exact.key <<<0.07,1.13
  assert_output --partial ": 0 from rounding the weights"
}

@test "weights may be fractions where values are whole, and only if setup is told" {
  single_keys rlwe --length 2 --bound-x 255 --bound-y 1 --precision-y 0.25
  assert_equal "$(result 0.25,-1 255,3)" 60.75
  refused 3 "not a whole number" result 1,1 0.5,1
  single_keys rlwe --length 2 --bound-x 255 --bound-y 1
  refused 3 "not a whole number" result 0.25,1
  refused 2 "precision cannot be '0'" single_keys rlwe --length 2 --bound-x 1 --bound-y 1 --precision-y 0
}

@test "whole steps of any precision stay exact, and so do the doubles nearest to them" {
  for scheme in rlwe paillier function-hiding; do
    single_keys "$scheme" --length 2 --bound-x 9 --bound-y 0.9 --precision 0.03
    assert_equal "$(result 0.3000000000000000444,-8.999999999999999667e-02 0.06,9)" -0.792
  done
}

@test "a bound on weights may lie below the values' step" {
  single_keys rlwe --length 2 --bound-x 1000 --bound-y 0.001 --precision 1
  assert_equal "$(result 0.0005,-0.001 1000,1)" 0.499
}

@test "the default step leaves a setup at a scheme's limit as it is" {
  local step='.params.precision_y // "none"'
  assert_equal "$(planned "$step" rlwe --length 1 --bound-x 1 --bound-y 2e7 --precision 0.01)" none
  assert_equal "$(planned "$step" paillier --length 2 --bound-x 1 --bound-y 9e16 --precision 0.01)" none
  assert_equal "$(planned "$step" function-hiding --length 1 --bound-x 1e6 --bound-y 100 --precision 0.01)" none
  assert_equal "$(planned "$step" rlwe --params standard --bound-x 0.4 --bound-y 1.6 --precision 0.1 \
    --precision-y 0.1)" none
}

@test "the default step costs rlwe one prime at most, once weights have four digits" {
  local ring='"\(.params.degree) \(.params.primes | length) \(.params.precision_y)"' length degree primes step
  for length in 3 30 784 10000; do
    sizes=(rlwe --length "$length" --bound-x 10 --bound-y 100 --precision 0.01)
    read -r degree primes step < <(planned "$ring" "${sizes[@]}" --precision-y 0.01)
    assert_regex "$(planned "$ring" "${sizes[@]}")" "^$degree ($primes|$((primes + 1))) 0.000"
  done
}

@test "a chosen ring gives weights the room that it has" {
  keys_of rlwe keys --params standard --length 3 --bound-x 0.4 --bound-y 1.6 --precision 0.1
  assert_equal "$(result 0.004,0,1.5 0.4,0,0.1)" 0.1516
}
