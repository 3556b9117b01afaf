#!/usr/bin/env bats
load common

small_keys() {
  fetool setup rlwe --length 4 --bound-x 10 --bound-y 5 --quiet -o keys
  echo 4,5,-1,0 | fetool keygen -k keys -o y.key
}

@test "all 10,000 inner products of MNIST are exact" {
  need_data mnist
  fetool setup rlwe --length 784 --bound-x 255 --bound-y 127 -o keys
  fetool encrypt -k keys/public.key "$DATA/mnist/test_x.npy" -o x.ct
  fetool keygen -k keys/master.key "$DATA/mnist/weights.npy" -o y.key
  fetool decrypt -k y.key x.ct -o found.csv
  npy_to_csv "$DATA/mnist/expected_inner_products.npy" d4 10 >expected.csv
  assert_equal "$(wc -l <expected.csv)" 1000
  cmp found.csv expected.csv
}

@test "rows stream through pipes, past the end of a batch, and come out in order" {
  small_keys
  rows() { seq 9000 | awk '{ print $1 % 21 - 10 "," $1 % 11 "," (-($1 % 7)) ",10" }'; }
  rows | fetool encrypt -k <(cat keys/public.key) | fetool decrypt -k <(cat y.key) >found.csv
  rows | awk -F, '{ print 4 * $1 + 5 * $2 - $3 }' | cmp - found.csv
}

@test "memory does not grow with the number of rows" {
  small_keys
  for rows in 100000 1000000; do
    yes 1,2,3,4 | head -n "$rows" >x.csv
    encrypting[rows]=$(peak_kilobytes fetool encrypt -k keys x.csv -o x.ct)
    decrypting[rows]=$(peak_kilobytes fetool decrypt -k y.key x.ct)
  done
  ((encrypting[1000000] < encrypting[100000] + 4000))
  ((decrypting[1000000] < decrypting[100000] + 6000))
}

@test "several weight vectors, keys and ciphertexts make columns and rows in order" {
  small_keys
  seq 70 | awk '{ print $1 % 6 ",0,0,1" }' | fetool keygen -k keys --quiet -o many.key
  echo 1,0,0,0 | fetool encrypt -k keys -o a.ct
  echo 0,1,0,7 | fetool encrypt -k keys -o b.ct
  run fetool decrypt -k y.key -k many.key a.ct b.ct
  assert_line --index 0 "4,$(seq 70 | awk '{ print $1 % 6 }' | paste -sd,)"
  assert_line --index 1 "5,$(yes 7 | head -n 70 | paste -sd,)"
  run fetool --json decrypt -k y.key a.ct b.ct
  assert_output $'{"row":0,"results":[4]}\n{"row":1,"results":[5]}'
}

@test "decimals are rounded to the precision, and results print in full" {
  fetool setup rlwe --length 4 --bound-x 10 --bound-y 1 --precision 0.01 -o keys
  echo 0.01,-1,0.333,0 | fetool keygen -k keys -o y.key
  run bash -c 'printf "0.01,0,0,0\n-10,9.994,3,1\n" | fetool encrypt -k keys | fetool decrypt -k y.key'
  assert_output $'0.0001\n-9.091'
}

@test "one vector under biometric-standard takes at most 70 KB, as --dry-run predicts" {
  fetool setup rlwe --params biometric-standard --dry-run --json -o keys >plan.json
  assert [ ! -e keys ]
  fetool setup rlwe --params biometric-standard -o keys
  yes 2 | head -n 2048 | paste -sd, >x.csv
  fetool encrypt -k keys x.csv -o x.ct
  fetool keygen -k keys x.csv -o y.key
  (($(size_of x.ct) <= 70000))
  assert_equal "$(stat -c %s keys/public.key keys/master.key y.key x.ct)" \
    "$(jq '.bytes | .public_key, .master_key, .function_key, .ciphertext_of_one_vector' plan.json)"
  assert_equal "$(fetool decrypt -k y.key x.ct)" 8192
}

@test "two setups differ in their secrets, and two encryptions differ" {
  for name in a b; do
    fetool setup rlwe --params low --quiet -o "$name"
    yes 0 | head -n 64 | paste -sd, | fetool encrypt -k a -o "$name.ct"
  done
  (($(cmp -l a/master.key b/master.key | wc -l) > 100000))
  (($(cmp -l a.ct b.ct | wc -l) > 15000))
}

@test "a bad value or row gives status 3, its place, and no output" {
  small_keys
  bad() {
    { yes 1,2,3,4 | head -n 5000 && echo "$1"; } >x.csv
    refused 3 "$2" fetool encrypt -k keys x.csv -o x.ct
    refused 3 "x.csv: line 5001" fetool encrypt -k keys x.csv
    assert [ ! -e x.ct ]
  }
  bad 1,2,-11,4 "column 3"
  bad 1,2,3 "3 "
  bad 1,2,3,4,5 "5 "
  bad 1,2.5,3,4 "--precision"
  bad 1,nan,3,4 "column 2"
  refused 3 "line 1" fetool keygen -k keys -o z.key <<<6,0,0,0
  refused 3 "standard input" fetool encrypt -k keys </dev/null
  assert [ ! -e z.key ]
}

@test "damage in a late batch prints none of the earlier results" {
  small_keys
  yes 1,2,3,4 | head -n 9000 | fetool encrypt -k keys -o x.ct
  flip_bit x.ct $(($(size_of x.ct) - 1000))
  refused 3 "x.ct: damaged" fetool decrypt -k y.key x.ct
}

@test "the presets are listed, and the weak one warns" {
  run bash -c "fetool params rlwe --json | jq -r '\"\(.preset) \(.security_bits >= 128)\"'"
  assert_output $'biometric-high true\nbiometric-standard true\nhigh true\nlow false\nstandard true'
  run fetool setup rlwe --params "$PROJECT/params/rlwe/low.json" -o keys
  assert_success
  assert_output --partial "warning: these parameters give only 71 bits"
}

@test "a parameter file is used if sound, and otherwise refused with the reason" {
  with() { jq "$1" "$PROJECT/params/rlwe/standard.json" >p.json; }
  with '.length = 5'
  sed -i 's/4096/4096.0/' p.json
  fetool setup rlwe --params p.json -o keys
  assert_equal "$(fetool inspect --json keys/public.key | jq .params.length)" 5
  while IFS='|' read -r change reason; do
    with "$change"
    refused 3 "$reason" fetool setup rlwe --params p.json -o bad
  done <<'END'
.degree = 2048|insecure: degree 2048
.primes += [40961]|insecure: degree 4096
.sigma1 = 3.2|insecure: sigma1
.sigma2 = 1000|insecure: sigma2
.sigma3 = 1000|insecure: sigma3
.primes = .primes[:2]|incorrect: decryption could fail
.bound_y = 100000|incorrect: decryption could fail
.primes[0] = 8193|not prime
.degree = 4000|power of two
.length = -1|'length'
del(.sigma2)|'sigma2' is missing
.lenght = 3|did you mean 'length'
END
  assert [ ! -e bad ]
}

@test "options that make no setup are usage errors" {
  refused 2 "--bound-y is required" fetool setup rlwe --length 3 --bound-x 1 -o keys
  refused 2 "--length" fetool setup rlwe --length -1 --bound-x 1 --bound-y 1 -o keys
  refused 2 "bound on x" fetool setup rlwe --length 3 --bound-x nan --bound-y 1 -o keys
  refused 2 "--precision" fetool setup rlwe --length 3 --bound-x 0.5 --bound-y 1 -o keys
  refused 2 "too large" fetool setup rlwe --length 3 --bound-x 1e15 --bound-y 1 -o keys
  refused 2 "does not fit" fetool setup rlwe --params standard --bound-x 255 -o keys
  refused 2 "did you mean 'standard'" fetool setup rlwe --params standrd -o keys
  refused 2 "--layout does not apply" fetool setup rlwe --layout daugman -o keys
  assert_equal "$(find . -mindepth 1 -not -name '*stderr*')" ""
}

@test "bench reports each operation" {
  run bash -c 'fetool bench rlwe --params low --runs 2 --json | jq -r "select(.median_ms > 0 and .runs == 2) | .operation"'
  for operation in setup keygen "encrypt one vector" "encrypt 2048 vectors" "decrypt 2048 vectors"; do
    assert_line "$operation"
  done
}
