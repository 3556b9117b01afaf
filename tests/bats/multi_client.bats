#!/usr/bin/env bats
load common

SIZES=(--clients 3 --length 2 --bound-x 255 --bound-y 127)
SHARES=(-k 1.share -k 2.share -k 3.share)

# Each client makes its key in a folder of its own, and hands over only its public file.
make_keys_apart() {
  for client in 1 2 3; do
    fetool setup multi-client "${SIZES[@]}" "$@" --client "$client" -o "home-$client"
    cp "home-$client/client-$client.pub" "$client.pub"
  done
}

form_group() {
  make_keys_apart "$@"
  fetool join -k home-1 3.pub 2.pub
  fetool join -k home-2 1.pub 2.pub 3.pub
  fetool join -k home-3/client-3.key 1.pub 2.pub
}

# Every client encrypts the vector $2 under the label $1.
encrypt_round() {
  for client in 1 2 3; do
    fetool encrypt -k "home-$client" --label "$1" -o "$1-$client.ct" <<<"$2"
  done
}

issue_shares() {
  for client in 1 2 3; do
    fetool keygen -k "home-$client" -o "${2:-}$client.share" <<<"$1"
  done
}

@test "clients that made their keys apart get exact results under every label, on both curves" {
  for curve in bls12-381 bn254-fentec; do
    mkdir "$BATS_TEST_TMPDIR/$curve" && cd "$BATS_TEST_TMPDIR/$curve"
    form_group --params "$curve"
    issue_shares $'127,127,127,127,127,127\n0,0,0,0,0,0\n1,0,0,0,-127,0'
    encrypt_round top 255,255
    encrypt_round bottom -255,-255
    encrypt_round zero 0,0
    assert_equal "$(fetool decrypt "${SHARES[@]}" top-{3,1,2}.ct)" 194310,0,-32130
    assert_equal "$(fetool decrypt "${SHARES[@]}" bottom-?.ct)" -194310,0,32130
    assert_equal "$(fetool decrypt "${SHARES[@]}" zero-?.ct)" 0,0,0
  done
}

@test "a missing share, a missing ciphertext and mixed labels are named" {
  form_group
  issue_shares 1,2,3,4,5,6
  issue_shares 1,1,1,1,1,1 sum-
  encrypt_round may 1,2
  encrypt_round june 3,4
  refused 3 "missing the key share of client 2" fetool decrypt -k 1.share -k 3.share may-?.ct
  refused 3 "second key share from client 1" fetool decrypt -k 1.share "${SHARES[@]}" may-?.ct
  refused 3 "sum-2.share is for other weights" fetool decrypt -k 1.share -k sum-2.share -k 3.share may-?.ct
  refused 3 "missing the ciphertext of clients 1, 3" fetool decrypt "${SHARES[@]}" may-2.ct
  refused 3 "june-2.ct: has the label 'june', but may-1.ct has 'may'" \
    fetool decrypt "${SHARES[@]}" may-1.ct june-2.ct may-3.ct
  run fetool decrypt -k sum-3.share "${SHARES[@]}" -k sum-1.share -k sum-2.share may-?.ct
  assert_output 9,33
}

@test "a client encrypts one vector under a label, even if it joins again" {
  form_group
  refused 3 "outside the bound" fetool encrypt -k home-1 --label may <<<256,0
  refused 5 "second vector" fetool encrypt -k home-1 --label may <<<$'1,2\n3,4'
  refused 2 "--label is required" fetool encrypt -k home-1 <<<1,2
  refused 2 "piped key" fetool encrypt -k <(cat home-1/client-1.key) --label may <<<1,2
  encrypt_round may 1,2
  fetool join -k home-1 2.pub 3.pub
  refused 5 "already encrypted under the label 'may'" fetool encrypt -k home-1 --label may -o again.ct <<<1,2
  assert [ ! -e again.ct ]
}

@test "join refuses public files that do not make one group, and keeps the key" {
  make_keys_apart
  fetool setup multi-client --clients 3 --length 2 --bound-x 255 --bound-y 9 --client 3 -o narrow
  fetool setup multi-client "${SIZES[@]}" --client 1 -o rival
  cp home-1/client-1.key before.key
  refused 3 "is a pending key" fetool encrypt -k home-1 --label may <<<1,2
  refused 3 "missing the public file of client 3" fetool join -k home-1 2.pub
  refused 3 "second public file from client 2" fetool join -k home-1 2.pub 2.pub 3.pub
  refused 3 "was made with 'bound_y' 9" fetool join -k home-1 2.pub narrow/client-3.pub
  refused 3 "does not belong to" fetool join -k home-1 rival/client-1.pub 2.pub 3.pub
  refused 3 "not a public file" fetool join -k home-1 2.pub home-3/client-3.key
  cmp before.key home-1/client-1.key
}

@test "clients that saw different public files are in different setups" {
  form_group
  fetool setup multi-client "${SIZES[@]}" --client 3 -o stranger
  refused 2 "already belongs to another group" fetool join -k home-2 1.pub stranger/client-3.pub
  fetool join -k home-2 1.pub stranger/client-3.pub --force
  issue_shares 1,2,3,4,5,6
  encrypt_round may 1,2
  refused 3 "2.share: is from another setup" fetool decrypt "${SHARES[@]}" may-?.ct
}

@test "a protected key stays protected and private when it joins" {
  echo secret >pass.txt
  make_keys_apart
  fetool passphrase -k home-1 --new-passphrase-file pass.txt
  fetool join -k home-1 2.pub 3.pub --passphrase-file pass.txt
  assert_equal "$(fetool inspect --json home-1 | jq -r '"\(.kind) \(.protected)"')" "client-key true"
  assert_equal "$(stat -c %a home-1/client-1.key)" 600
}

@test "a released key still joins the same group, and makes files that fit the released ones" {
  cp "$BATS_TEST_DIRNAME"/released/multi-client/* .
  fetool join -k client-1.key client-2.pub
  echo 3,-4 | fetool keygen -k client-1.key -o 1.share
  echo 5 | fetool encrypt -k client-1.key --label round -o 1.ct
  assert_equal "$(fetool decrypt -k 1.share -k 2.share 1.ct 2.ct)" -13
}
