#!/usr/bin/env bats
# Files that are joined in one pipe or file count as if each had been named.
load common

# Makes keys for vectors of two entries, and a ciphertext for each of the rows 1,2 and 3,4 and 5,6.
three_ciphertexts() {
  local row
  fetool setup "$1" --length 2 --bound-x 9 --bound-y 9 --quiet -o keys
  for row in 1,2 3,4 5,6; do
    fetool encrypt -k keys -o "$row.ct" <<<"$row"
  done
  fetool keygen -k keys --quiet -o a.key <<<"${2:-1,1}"
}

@test "joined ciphertexts and joined function keys decrypt, in every scheme" {
  local scheme weights expected
  for scheme in rlwe paillier function-hiding quadratic; do
    mkdir "$BATS_TEST_TMPDIR/$scheme" && cd "$BATS_TEST_TMPDIR/$scheme"
    weights=1,1 expected=$'3\n7\n11'
    [[ $scheme != quadratic ]] || weights=1,0,0,1 expected=$'5\n25\n61'
    three_ciphertexts "$scheme" "$weights"
    cat ./*.ct >all
    assert_equal "$(cat ./*.ct | fetool decrypt -k a.key)" "$expected"
    assert_equal "$(fetool decrypt -k a.key all)" "$expected"
    assert_equal "$(fetool decrypt -k a.key 1,2.ct <(cat 3,4.ct 5,6.ct))" "$expected"
    expected=$(paste -d , <(echo "$expected") <(echo "$expected"))
    cat a.key a.key >both
    assert_equal "$(fetool decrypt -k both all)" "$expected"
    assert_equal "$(cat a.key a.key | fetool decrypt -k - all)" "$expected"
  done
}

@test "a round of several clients may come in one stream, and so may its key shares" {
  load scenarios/multi-client
  scenario
  cat 2.ct 1.ct >round
  assert_equal "$(cat 1.share 2.share | fetool decrypt -k - round)" -36
  assert_equal "$(cat 1.ct 2.ct | fetool decrypt -k 1.share -k 2.share)" -36
  refused 3 "(file 2): is a second ciphertext" fetool decrypt -k 1.share -k 2.share <(cat 1.ct 1.ct)

  fetool setup paillier --clients 2 --length 1 --bound-x 9 --bound-y 9 --quiet -o sums
  fetool keygen -k sums --label a --quiet -o sum.key <<<1,1
  for client in 1 2; do
    fetool encrypt -k "sums/client-$client.key" --label a --quiet <<<"$client"
  done >round
  assert_equal "$(fetool decrypt -k sum.key round)" 3
}

@test "a monchi search runs on joined enrolments, pools and shares" {
  fetool setup monchi --length 2 --threshold 0.9 --quiet -o site
  {
    fetool enroll -k site/enroller --id alice <<<1,0
    fetool enroll -k site/enroller --id bob <<<0,1
  } | fetool enroll -k site/server
  for _ in 1 2; do
    fetool keygen -k site/dealer --searches 1 --gallery-size 2
  done >pools
  fetool keygen -k site pools
  both_holders() { fetool share -k site/holder-1 "$1" && fetool share -k site/holder-0 "$1"; }
  for person in alice:1,0 bob:0,1; do
    fetool encrypt -k site/gate -o p.msg <<<"${person#*:}"
    fetool evaluate -k site/server p.msg -o s.msg
    both_holders s.msg >masked
    assert_equal "$(both_holders masked | fetool match -k site/gate)" $'0\tmatch\t'"${person%:*}"
  done
  refused 2 "takes one input here, not 2" fetool evaluate -k site/server <(cat p.msg p.msg)
}

@test "a server takes joined enrolments and logins, or none of them" {
  small_site
  for name in ann bob; do
    eye "$name" | fetool enroll -k site/client --id "$name" --token "$name.token"
  done >enrolments
  refused 3 "(file 2): damaged: there are bytes after" fetool enroll -k site/server <(cat enrolments && echo)
  assert_equal "$(fetool gallery list -k site)" ""
  fetool enroll -k site/server enrolments
  for name in ann bob; do
    fetool challenge -k site/server --id "$name" -o c.msg
    eye "$name" | fetool encrypt -k site/client --token "$name.token" --challenge c.msg
  done >probes
  assert_equal "$(fetool match -k site/server <probes)" $'0\tmatch\tann\n1\tmatch\tbob'
}

@test "inspect reports each file of a stream" {
  three_ciphertexts rlwe
  report() { fetool inspect --json "$@" | jq -c 'del(.file, .state)'; }
  assert_equal "$(report <(cat keys/*.key a.key ./*.ct))" "$(report keys/*.key a.key ./*.ct)"
  cat ./*.ct >all
  assert_equal "$(fetool inspect --json all | jq -r .file)" $'all\nall (file 2)\nall (file 3)'
}

@test "anything else after an end marker is damage, and a stored key stays alone" {
  three_ciphertexts rlwe
  refused 3 "bytes after its end" fetool decrypt -k a.key <(cat 1,2.ct && echo && cat 3,4.ct)
  refused 3 "(file 2): is cut short" fetool decrypt -k a.key <(cat 1,2.ct && head -c -1 3,4.ct)
  refused 3 "(file 2): is a function key, not" fetool decrypt -k a.key <(cat 1,2.ct a.key)
  refused 3 "(file 2): is a ciphertext, not" fetool decrypt -k <(cat a.key 1,2.ct) 1,2.ct
  refused 3 "bytes after its end" fetool decrypt -k <(cat a.key && echo) 1,2.ct

  cat a.key 1,2.ct | tee before >mixed
  refused 2 "alone" fetool passphrase -k mixed --new-passphrase-file <(echo secret)
  cmp before mixed
  cat 1,2.ct >>keys/public.key
  refused 3 "must be alone" fetool encrypt -k keys <<<1,2
  refused 3 "must be alone" fetool encrypt -k keys/public.key <<<1,2
  refused 3 "must be alone" fetool inspect keys/public.key
}

@test "a long stream of ciphertexts needs no more memory than a short one" {
  three_ciphertexts rlwe
  copies() { yes 1,2.ct | head -n "$1" | xargs cat; }
  short=$(copies 3 | peak_kilobytes fetool decrypt -k a.key)
  long=$(copies 1500 | peak_kilobytes fetool decrypt -k a.key)
  ((long < short + 5000))
}
