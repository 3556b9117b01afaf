#!/usr/bin/env bats
load common

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  fetool setup paillier --params 2048 --clients 3 --length 2 --bound-x 255 --bound-y 255 -o keys
  echo 255,-255 | fetool encrypt -k keys/client-1.key --label 2026-Q4 -o 1.ct
  echo -255,255 | fetool encrypt -k keys/client-2.key --label 2026-Q4 -o 2.ct
  echo 255,255 | fetool encrypt -k keys/client-3.key --label 2026-Q4 -o 3.ct
  printf '255,-255,-255,255,255,255\n1,2,3,4,-5,-6\n' | fetool keygen -k keys --label 2026-Q4 -o y.key
}

copy_round() {
  cp -r "$BATS_FILE_TMPDIR"/* .
}

@test "ciphertexts come in any order, and there is a column for each key" {
  copy_round
  run fetool decrypt -k y.key 3.ct 1.ct 2.ct
  assert_output 390150,-2805
  echo 0,0,0,0,0,1 | fetool keygen --reveal -k keys/master.key --label 2026-Q4 -o last.key
  run fetool decrypt --json -k last.key -k y.key 2.ct <(cat 3.ct) - <1.ct
  assert_output '{"row":0,"results":[255,390150,-2805]}'
}

@test "a missing client, a client twice and mixed labels are named" {
  copy_round
  refused 3 "client 2" fetool decrypt -k y.key 3.ct 1.ct
  refused 3 "client 1" fetool decrypt -k y.key 1.ct 2.ct 1.ct 3.ct
  echo 1,1 | fetool encrypt -k keys/client-2.key --label 2027-Q1 -o later.ct
  refused 3 "later.ct: has the label '2027-Q1'" fetool decrypt -k y.key 1.ct later.ct 3.ct
  echo 1,1,1,1,1,1 | fetool keygen -k keys --label 2027-Q1 -o later.key
  refused 3 "later.key: is for the label '2027-Q1'" fetool decrypt -k later.key 1.ct 2.ct 3.ct
}

@test "a client encrypts one vector under a label, and bad input does not use it up" {
  copy_round
  refused 5 "already encrypted" fetool encrypt -k keys/client-1.key --label 2026-Q4 -o out <<<1,2
  refused 5 "second vector" fetool encrypt -k keys/client-1.key --label new -o out <<<$'1,2\n3,4'
  printf '1,2\n3,4\n' >two.csv
  refused 5 "two.csv: line 2: has a second vector" \
    fetool encrypt -k keys/client-1.key --label new -o out two.csv <(echo 5,6)
  refused 3 256 fetool encrypt -k keys/client-1.key --label new -o out <<<256,0
  refused 2 "piped key" fetool encrypt -k <(cat keys/client-1.key) --label new -o out <<<1,2
  refused 2 --label fetool encrypt -k keys/client-1.key -o out <<<1,2
  refused 2 --label fetool keygen -k keys -o out <<<1,2,3,4,5,6
  assert [ ! -e out ]
  fetool encrypt -k keys/client-1.key --label new -o out <<<1,2
}

@test "one input, at the default size, takes large signed decimals" {
  run fetool setup paillier --length 2 --bound-x 9e16 --bound-y 9e16 --precision 0.01 -o keys --json
  assert_output --partial '"modulus_bits":3072'
  printf '90000000000000000,-90000000000000000\n0.01,0.02\n' | fetool keygen --reveal -k keys -o y.key
  printf '90000000000000000,-90000000000000000\n-1.25,0.004\n' | fetool encrypt -k keys/public.key -o x.ct
  run fetool decrypt -k y.key x.ct
  assert_output "16200000000000000000000000000000000,-900000000000000
-112500000000000000,-0.0125"
  refused 2 --label fetool keygen -k keys --label a -o out <<<1,2
  refused 2 --label fetool encrypt -k keys --label a -o out <<<1,2
}

@test "many rows keep their order across batches and files" {
  fetool setup paillier --params 2048 --length 1 --bound-x 99 --bound-y 99 -o keys
  seq 1 20 | fetool keygen -k keys -o y.key
  seq -7 7 | fetool encrypt -k keys -o a.ct
  fetool encrypt -k keys -o b.ct <<<99
  run fetool decrypt -k y.key a.ct b.ct
  assert_equal "$(cut -d, -f20 <<<"$output")" "$(seq -140 20 140 && echo 1980)"
}

@test "setup warns of 2048 bits, refuses fewer, and predicts its sizes" {
  local sizes=(--clients 3 --length 2 --bound-x 255 --bound-y 255 --dry-run)
  run fetool setup paillier --params 2048 "${sizes[@]}"
  assert_output --partial "only 112 bits"
  run --separate-stderr fetool setup paillier --params 2048 "${sizes[@]}" --json
  assert_equal "$(jq -r '.bytes | "\(.client_key) \(.master_key) \(.ciphertext_of_one_vector)"' <<<"$output")" \
    "$(cd "$BATS_FILE_TMPDIR" && echo "$(size_of keys/client-1.key) $(size_of keys/master.key) $(size_of 1.ct)")"
  refused 3 modulus_bits fetool setup paillier --params <(echo '{"modulus_bits":1024}') "${sizes[@]}"
  refused 2 "65536" fetool setup paillier --clients 1000 --length 1000 --bound-x 1 --bound-y 1 -o keys
  refused 2 --length fetool setup paillier -o keys
}

@test "bench checks the report's three sizes" {
  run fetool bench paillier --runs 1
  assert_success
  assert_line --regexp "^encrypt one of 4 x 16.*360 ms"
  assert_line --regexp "^decrypt 16 x 32.*1234 ms"
  assert_line --regexp "^decrypt 64 x 64.*4328 ms"
}
