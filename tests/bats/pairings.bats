#!/usr/bin/env bats
# function-hiding and quadratic, and what all three schemes on the pairing share.
load common

RELEASED=$BATS_TEST_DIRNAME/released

@test "function-hiding is exact at the bounds, at zero and below it, on both curves" {
  for curve in bls12-381 bn254-fentec; do
    fetool setup function-hiding --params "$curve" --length 3 --bound-x 255 --bound-y 127 -o "$curve"
    printf '127,127,127\n0,0,0\n-127,1,0\n' | fetool keygen -k "$curve" -o "$curve.key"
    printf '255,255,255\n-255,-255,-255\n0,0,0\n' | fetool encrypt -k "$curve" -o x.ct
    run fetool decrypt -k "$curve.key" x.ct
    assert_output $'97155,0,-32130\n-97155,0,32130\n0,0,0'
  done
  refused 3 "outside the bound of 255" fetool encrypt -k bls12-381 <<<256,0,0
}

@test "quadratic is exact at the bounds, at zero and below it, on both curves" {
  for curve in bls12-381 bn254-fentec; do
    fetool setup quadratic --params "$curve" --length 2 --bound-x 15 --bound-y 7 -o "$curve"
    printf '7,7,7,7\n-7,-7,-7,-7\n0,0,0,0\n0,1,0,0\n' | fetool keygen --reveal -k "$curve" -o "$curve.key"
    printf -- '-15,-15\n0,0\n15,-2\n' | fetool encrypt -k "$curve" -o x.ct
    run fetool decrypt -k "$curve.key" x.ct
    assert_output $'6300,-6300,0,225\n0,0,0,0\n1183,-1183,0,-30'
  done
  refused 3 "one row holds a whole matrix" fetool keygen -k bls12-381 <<<$'1,0\n0,1'
}

@test "rows keep their order across batches and files" {
  fetool setup function-hiding --length 1 --bound-x 50 --bound-y 2 -o keys
  echo 2 | fetool keygen -k keys -o twice.key
  echo -1 | fetool keygen -k keys -o minus.key
  seq 1 35 | fetool encrypt -k keys --threads 2 -o first.ct
  seq 36 40 | fetool encrypt -k keys -o rest.ct
  run fetool decrypt -k twice.key -k minus.key --threads 2 first.ct rest.ct
  assert_output "$(seq 1 40 | awk '{ print 2 * $1 "," (-$1) }')"
}

@test "the manual's variance comes out, in decimals" {
  # The first shell block under this heading, run as it stands.
  # shellcheck disable=SC2016
  sed -n '/^### An encrypted variance/,/^```$/p' "$PROJECT/docs/pairings.md" | sed '1,/^```sh/d;$d' >variance.sh
  run --separate-stderr bash -e variance.sh
  assert_success
  assert_output $'9\n0.3125'
}

@test "the report's curve warns, and the default does not" {
  for scheme in function-hiding quadratic multi-client; do
    run fetool setup "$scheme" --params bn254-fentec -o "weak-$scheme"
    assert_output --partial "warning: the curve bn254-fentec gives only about 100 bits"
    run fetool setup "$scheme" -o "$scheme"
    refute_output --partial warning
  done
}

@test "setup refuses bounds that would make the logarithm too slow" {
  limit=$((1 << 40))
  fetool setup function-hiding --length 1 --bound-x "$limit" --bound-y 1 --dry-run
  refused 2 "too slow" fetool setup function-hiding --length 1 --bound-x $((limit + 1)) --bound-y 1 -o keys
  refused 2 "too slow" fetool setup function-hiding --length 9 --bound-x 1e18 --bound-y 1e18 -o keys
  refused 2 "too slow" fetool setup quadratic --length 32 --bound-x 32768 --bound-y 2 -o keys
  refused 2 "too slow" fetool setup multi-client --clients 3 --length 1 --bound-x "$((limit / 2))" --bound-y 1 -o keys
  refused 2 "at most 1024" fetool setup quadratic --length 1025 --bound-x 1 --bound-y 1 -o keys
  assert [ ! -e keys ]
}

@test "predicted sizes are the real ones" {
  for scheme in function-hiding quadratic; do
    fetool setup "$scheme" --length 1 --bound-x 5 --bound-y 5 --json -o "$scheme" >plan.json
    echo 1 | fetool keygen -k "$scheme" -o "$scheme.key"
    echo 1 | fetool encrypt -k "$scheme" -o x.ct
    assert_equal "$(size_of "$scheme.key") $(size_of x.ct)" \
      "$(jq -r '.bytes | "\(.function_key) \(.ciphertext_of_one_vector)"' plan.json)"
  done
}

@test "released keys still work with released and with new files" {
  cp -r "$RELEASED"/{function-hiding,quadratic} .
  cd function-hiding
  assert_equal "$(fetool decrypt -k y.key x.ct)" -7
  assert_equal "$(echo 1,1 | fetool encrypt -k master.key | fetool decrypt -k y.key)" 7
  cd ../quadratic
  assert_equal "$(fetool decrypt -k y.key x.ct)" 19
  assert_equal "$(echo 1,0,0,1 | fetool keygen -k master.key | fetool decrypt -k - x.ct)" 13
}

@test "function-hiding gives MNIST's inner products" {
  need_data mnist
  # The first row of a .npy file whose header takes 128 bytes, as CSV.
  first_row() {
    od -An -v -t "$2" -j 128 -N "$3" "$DATA/mnist/$1.npy" | xargs | tr ' ' ,
  }
  fetool setup function-hiding --length 784 --bound-x 255 --bound-y 127 -o keys
  fetool keygen -k keys "$DATA/mnist/weights.npy" -o model.key
  first_row test_x u1 784 | fetool encrypt -k keys -o x.ct
  run fetool decrypt -k model.key x.ct
  assert_output "$(first_row expected_inner_products d4 40)"
}

@test "bench times the pairing's parts and each scheme" {
  run fetool bench pairing --params bn254-fentec --runs 1
  assert_success
  for part in "Fp12 square" "doubling step" "Miller loop" "final exponentiation" "G2 hash"; do
    assert_output --partial "$part"
  done
  for scheme in function-hiding quadratic multi-client; do
    run fetool bench "$scheme" --length 4 --runs 1 --json
    assert_success
    assert_output --partial '"operation":"decrypt"'
  done
}
