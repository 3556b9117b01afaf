#!/usr/bin/env bats
# The scheme sum, against the sums of awk and of the shell.
load common

keys() {
  fetool setup sum --quiet -o keys "$@"
}

# Client $1 encrypts the vector $2 into the folder round, under the label $3 or r.
sends() {
  mkdir -p round
  fetool encrypt -k "keys/client-$1.key" --label "${3:-r}" --quiet -o "round/$1${3:-}.ct" <<<"$2"
}

# Writes a .npy file of one row of $2 bytes that are all $3, as int8.
bytes_npy() {
  printf '\x93NUMPY\1\0\x76\0%-117s\n' "{'descr': '|i1', 'fortran_order': False, 'shape': ($2,), }" >"$1"
  head -c "$2" /dev/zero | tr '\0' "$3" >>"$1"
}

@test "sums are exact at the bounds, in words of either size" {
  local bound
  # Three of the first just fit 32 bits, and three of the last 64.
  for bound in 715827882 715827883 3074457345618258602; do
    rm -rf keys round
    keys --clients 3 --length 3 --bound-x "$bound"
    for client in 1 2 3; do sends "$client" "$bound,-$bound,$client"; done
    fetool keygen -k keys --label r -o round/r.key
    run -0 fetool decrypt -k round/r.key round
    assert_output "$((3 * bound)),$((-3 * bound)),6"
    fetool decrypt -k round/r.key round --format npy -o round/total.npy
    assert_equal "$(npy_to_csv round/total.npy d8 3)" "$output"
  done
  refused 3 "outside the bound" fetool encrypt -k keys/client-1.key --label s <<<"$((bound + 1)),0,0"
  refused 2 "could reach 2^63" fetool setup sum --clients 3 --length 1 --bound-x $((bound + 1)) -o wide
}

@test "decimals pass through several blocks, as text, JSON and an array" {
  keys --clients 2 --length 70000 --bound-x 8 --precision 1e-3
  sends 1 "$(seq 70000 | awk '{ print $1 % 8000 / 1000 }')"
  sends 2 "$(seq 70000 | awk '{ print -($1 % 77) / 10 }')"
  seq 70000 | awk '{ print ($1 % 8000 - $1 % 77 * 100) / 1000 }' >expected
  fetool keygen -k keys --label r -o r.key
  cat round/*.ct | fetool decrypt -k r.key | tr , '\n' | cmp - expected
  fetool decrypt -k r.key round --json | jq '.results[]' | cmp - expected
  fetool decrypt -k r.key round --format npy -o total.npy
  npy_to_csv total.npy f8 1 | cmp - expected
  grep -qa "'<f8', 'fortran_order': False, 'shape': (70000,)" total.npy
  assert [ "$(size_of round/1.ct)" -lt $((4 * 70000 + 1000)) ]
}

@test "a label has one key, for enough clients" {
  keys --clients 5 --length 1 --bound-x 9
  refused 5 "at least 3 clients, not 2" fetool keygen -k keys --label r --clients 1,2,2 -o out
  refused 2 "'4-6' is no client from 1 to 5" fetool keygen -k keys --label r --clients 1,4-6 -o out
  fetool keygen -k keys --label r --clients 1-2,5 -o first.key
  printf '5\r\n2\r\n1\r\n' | fetool keygen -k keys --label r --clients-file - | cmp - first.key
  refused 5 "other clients under the label 'r'" fetool keygen -k keys --label r -o out
  fetool keygen -k keys --label s -o second.key
  refused 5 "piped key" fetool keygen -k <(cat keys/master.key) --label t -o out
  rm keys/master.key.state
  refused 5 "is missing" fetool keygen -k keys --label r -o out
  assert [ ! -e out ]
  refused 2 "from 2 to 5" fetool setup sum --clients 5 --min-clients 1 --length 1 --bound-x 9 -o few
}

@test "a client encrypts once under a label, and each label has its own pad" {
  keys --clients 2 --length 8 --bound-x 9
  sends 1 0,0,0,0,0,0,0,0
  refused 5 "already encrypted" fetool encrypt -k keys/client-1.key --label r -o out <<<1,0,0,0,0,0,0,0
  refused 5 "a second vector" fetool encrypt -k keys/client-2.key --label r -o out <<<$'1,1,1,1,1,1,1,1\n2,2,2,2,2,2,2,2'
  sends 2 0,0,0,0,0,0,0,0
  sends 1 0,0,0,0,0,0,0,0 s
  assert_equal "$(for file in round/*; do tail -c 72 "$file" | head -c 40 | cksum; done | sort -u | wc -l)" 3
}

@test "a late client is passed over, and a missing, repeated or foreign one is named" {
  keys --clients 4 --length 2 --bound-x 99
  for client in 1 2 3 4; do sends "$client" "$client,-$client$client"; done
  fetool keygen -k keys --label r --clients 1,2,4 -o r.key
  run -0 --separate-stderr fetool decrypt -k r.key round
  assert_output 7,-77
  # shellcheck disable=SC2154  # run sets it
  [[ $stderr == *"passed over round/3.ct"*"client 3"* ]]
  refused 3 "missing the ciphertext of clients 1, 4" fetool decrypt -k r.key round/[23].ct
  cp round/2.ct again
  refused 3 "again: is a second ciphertext from client 2" fetool decrypt -k r.key round again
  sends 3 1,1 s
  refused 3 "round/3s.ct has 's'" fetool decrypt -k r.key round
  fetool setup sum --clients 4 --length 2 --bound-x 99 --quiet -o other
  fetool encrypt -k other/client-3.key --label r --force --quiet -o round/3s.ct <<<1,1
  refused 3 "round/3s.ct: is from another setup" fetool decrypt -k r.key round
  refused 3 "keys: holds no ciphertexts" fetool decrypt -k r.key keys
}

@test "columns in two orders are not added" {
  keys --clients 2 --length 2 --bound-x 9
  sends 1 $'flu,mumps\n1,2'
  sends 2 $'Mumps,Flu\n3,4'
  fetool keygen -k keys --label r -o r.key
  refused 3 "round/2.ct: has the columns of round/1.ct in another order" fetool decrypt -k r.key round
}

@test "more clients than a process may open files" {
  keys --clients 300 --min-clients 2 --length 1 --bound-x 999
  sends 7 7
  sends 300 300
  (ulimit -n 40 && fetool keygen -k keys --label r --clients 7,300 -o r.key)
  run -0 fetool decrypt -k r.key round
  assert_output 307
  fetool setup sum --clients 70 --length 1 --bound-x 9 --force --quiet -o keys
  assert_equal "$(find keys -type f | wc -l)" 71
}

@test "a long vector streams, from an array or from text" {
  local length=2200000
  keys --clients 2 --length "$length" --bound-x 1e15
  bytes_npy fives.npy "$length" '\5'
  assert [ "$(peak_kilobytes fetool encrypt -k keys/client-1.key --label r fives.npy -o 1.ct)" -lt 30000 ]
  local encrypt=(fetool encrypt -k keys/client-2.key --label r -o 2.ct)
  refused 3 "has 3 values, not $length" "${encrypt[@]}" <<<1,2,3
  refused 3 "line 2: a vector this long must be one line" "${encrypt[@]}" <<<$'0,5\n1,7'
  refused 3 "a value is missing" "${encrypt[@]}" <<<1,,3
  refused 3 "value 2: " "${encrypt[@]}" <<<1,nan,3
  (echo update && seq "$length") | "${encrypt[@]}" --header yes
  fetool keygen -k keys --label r -o r.key
  fetool decrypt -k r.key 1.ct 2.ct | tr , '\n' | cmp - <(seq 6 $((length + 5)))
}

@test "in paillier and multi-client, a client with no weight need send nothing" {
  local client
  fetool setup paillier --params 2048 --clients 3 --length 2 --bound-x 9 --bound-y 9 --quiet -o paillier
  fetool setup multi-client --clients 3 --length 2 --bound-x 9 --bound-y 9 --quiet -o multi-client
  mkdir by-paillier by-multi-client
  echo 1,2,0,0,-3,4 >y.csv
  fetool keygen -k paillier --label r y.csv -o by-paillier/y.key
  for client in 1 2 3; do fetool keygen -k "multi-client/client-$client.key" y.csv -o "by-multi-client/$client.share"; done
  for scheme in paillier multi-client; do
    fetool encrypt -k "$scheme/client-1.key" --label r --quiet -o "by-$scheme/1.ct" <<<5,6
    refused 3 "missing the ciphertext of client 3;" fetool decrypt -k "by-$scheme" "by-$scheme"
    fetool encrypt -k "$scheme/client-3.key" --label r --quiet -o "by-$scheme/third" <<<7,-8
    run -0 fetool decrypt -k "by-$scheme" "by-$scheme"
    assert_output $((5 + 2 * 6 - 3 * 7 + 4 * -8))
  done
  fetool keygen -k paillier --label r -o all.key <<<1,1,0,1,1,1
  refused 3 "missing the ciphertext of client 2" fetool decrypt -k by-paillier -k all.key by-paillier
  rm by-multi-client/2.share
  refused 3 "missing the key share of client 2" fetool decrypt -k by-multi-client by-multi-client
}
