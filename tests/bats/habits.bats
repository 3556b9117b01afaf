#!/usr/bin/env bats
# What every command does alike.
load common

keys() {
  fetool setup rlwe --length 4 --bound-x 9 --bound-y 9 --quiet -o keys
  echo 1,2,3,4 >x.csv
  fetool keygen -k keys x.csv -o y.key
}

@test "each command's help opens with an example that works" {
  count=0
  while read -r -a verb; do
    mkdir "$BATS_TEST_TMPDIR/$((++count))" && cd "$BATS_TEST_TMPDIR/$count"
    ln -s "$EXAMPLES" examples
    fetool "${verb[@]}" --help >help.txt
    assert_equal "$(head -n 1 help.txt)" "Example:"
    sed -n '2,/^$/p' help.txt >example.sh
    bash -e -o pipefail example.sh </dev/null >/dev/null || fail "the example of ${verb[*]} failed"
  done < <(verbs)
  ((count >= 19))
}

@test "each scheme's example in the help of setup works" {
  # Other suites find the schemes through `params`, so it must miss none.
  schemes=$(fetool complete -- setup "" | cut -f 1)
  assert_equal "$(schemes)" "$schemes"
  for scheme in $schemes; do
    read -r -a options < <(fetool setup --help | grep -A 1 "^  $scheme " | sed -n 's/.*for example: //p')
    assert_equal "$(fetool setup "$scheme" "${options[@]}" --dry-run --json | jq '.security_bits >= 128')" true
  done
}

@test "the help of one scheme's setup has that scheme's options alone" {
  run -0 fetool setup monchi --help
  assert_line --index 1 --partial "fetool setup monchi --length"
  assert_line --regexp "^  --packing"
  refute_line --regexp "^  --bound-x"
}

@test "a slip gets a suggestion" {
  refused 2 "did you mean 'encrypt'?" fetool encrpyt
  refused 2 "did you mean 'enroll'?" fetool enrol
  refused 2 "did you mean 'remove'?" fetool gallery remvoe
  refused 2 "did you mean 'rlwe'?" fetool setup rwle -o keys
  refused 2 "did you mean '--length'?" fetool setup rlwe --lenght 3 -o keys
  refused 2 "did you mean 'avx2'?" fetool params --isa avx
}

@test "a first try that lacks something is shown the way" {
  refused 2 "for example: fetool setup monchi --length" fetool setup monchi -o site
  small_site
  refused 2 "does not search" fetool match -k site <(eye alice)
  assert_equal "$(fetool version)" "$(fetool --version)"
}

@test "other wrong usage exits 2" {
  refused 2 "--help" fetool
  refused 2 "--help" fetool gallery
  refused 2 "needs -k" fetool encrypt
  refused 2 "needs -o" fetool setup rlwe
  refused 2 "--threads needs a value" fetool params --threads
  refused 2 "more than once" fetool params --threads 1 --threads 2
  for threads in 0 -1 0x2 1.5 nan; do
    refused 2 "--threads" fetool params --threads "$threads"
  done
  keys
  refused 2 "--token does not apply" fetool encrypt -k keys --token t x.csv
  refused 2 "read twice" fetool encrypt -k - <keys/public.key
}

@test "an option with an empty or missing value swallows no word" {
  keys
  small_site
  eye alice >alice.json
  refused 2 "--output needs a value" fetool encrypt -k keys --output= x.csv
  refused 2 "-o needs a value" fetool encrypt -k keys -o= x.csv
  refused 2 "-o needs a value" fetool encrypt -k keys -o "" x.csv
  refused 2 "-o needs a value" fetool encrypt -k keys -o --force x.csv
  refused 2 "-k needs a value" fetool encrypt -k -o x.ct x.csv
  refused 2 "--keys needs a value" fetool --keys= encrypt keys x.csv
  refused 2 "--id needs a value" fetool enroll -k site --id= --replace alice.json
  refused 2 "--id needs a value" fetool enroll -k site --id --replace alice.json
  refused 2 "--id needs a value" fetool enroll -k site --id -- alice.json
  refused 2 "--id needs a value" fetool match -k site --id "" alice.json
  assert_equal "$(cat x.csv)$(fetool gallery list -k site)" 1,2,3,4
  fetool encrypt -k keys --output=--force x.csv
  assert [ -s ./--force ]
  for threshold in -0.25 -.25; do
    fetool setup monchi --length 2 --threshold "$threshold" --dry-run --json >plan.json
    assert_equal "$(jq .params.threshold plan.json)" -0.25
  done
}

@test "an output that names a descriptor is written to that descriptor" {
  keys
  fetool encrypt -k keys x.csv -o x.ct
  mkdir folder && ln -s /dev/fd/3 folder/link && ln -s folder/link second && ln -s /dev/fd all
  echo start | tee expected >log
  for name in /dev/stdout /dev/stderr /dev/fd/{1,3} /proc/{self,thread-self}/fd/3 second all/3; do
    fetool decrypt -k y.key x.ct -o "$name" >>log 2>&1 3>&1
    echo 30 >>expected
  done
  bash -c 'fetool decrypt -k y.key x.ct -o /proc/$$/fd/1 && echo end' >>log
  printf '30\nend\n' >>expected
  diff expected log
  refused 4 "Bad file descriptor" bash -c 'fetool decrypt -k y.key x.ct -o /dev/fd/9 9<log'
  refused 4 "Bad file descriptor" bash -c 'fetool decrypt -k y.key x.ct -o /dev/fd/9 9>&-'
  diff expected log
}

@test "an output that is replaced becomes no more readable" {
  keys
  umask 022
  fetool encrypt -k keys x.csv -o x.ct
  for modes in 600:600 640:640 400:400 644:644 666:644; do
    rm -f out && install -m "${modes%:*}" /dev/null out
    fetool decrypt -k y.key x.ct -o out
    assert_equal "$(stat -c %a out)" "${modes#*:}"
  done
  chmod 640 out
  chgrp 65534 out || skip "only root can give a file to any group"
  fetool decrypt -k y.key x.ct -o out
  assert_equal "$(stat -c '%a %g' out)" "640 65534"
}

@test "the hint to use setup --force says what that destroys" {
  keys
  refused 2 "cannot read the existing ciphertexts" fetool setup iris --quiet -o keys
  small_site
  for name in ann bob; do eye "$name" | fetool enroll -k site --id "$name"; done
  refused 2 "erases this setup for good, and with it the 2 enrolled people" small_site
  echo damaged >site/server/state.db
  refused 2 "any enrolled people" small_site
  fetool setup monchi --length 2 --threshold 0.9 -o faces
  fetool enroll -k faces --id ann <<<1,0
  refused 2 "the 1 enrolled person" fetool setup iris --quiet -o faces
}

@test "common options may stand anywhere" {
  keys
  fetool encrypt -k keys x.csv -o x.ct
  for line in "--json --threads 1 decrypt -k y.key x.ct" "decrypt --threads=1 x.ct --json --keys y.key" \
    "-k y.key --isa portable decrypt x.ct --quiet --json"; do
    read -r -a words <<<"$line"
    assert_equal "$(fetool "${words[@]}")" '{"row":0,"results":[30]}'
  done
}

@test "keys are not overwritten without --force, by anything" {
  keys
  before=$(cat keys/*.key y.key | sha256sum)
  refused 2 "already exists" fetool setup rlwe --params low --quiet -o keys
  refused 2 "already exists" fetool setup iris --quiet -o keys
  refused 2 "already exists" fetool keygen -k keys x.csv -o y.key
  refused 2 "already exists" fetool encrypt -k keys/public.key x.csv -o keys/master.key
  refused 2 "already exists" fetool encrypt -k keys/public.key x.csv -o keys/master.key.state
  assert_equal "$(cat keys/*.key y.key | sha256sum)" "$before"
  fetool encrypt -k keys x.csv -o x.ct
  fetool encrypt -k keys x.csv -o x.ct
  fetool keygen -k keys x.csv --force -o y.key
}

@test "setup --force replaces the earlier setup and nothing else" {
  small_site
  eye alice | fetool enroll -k site --id alice
  echo mine >site/notes.txt
  fetool setup rlwe --params low --force -o site/
  assert_equal "$(find site -mindepth 1 | sort | xargs)" "site/master.key site/notes.txt site/public.key"
  mkdir site/server && echo mine >site/server/main.c
  refused 2 "not fetool's" small_site --force
  assert [ -e site/master.key ]
}

@test "an output that is also an input is refused, even with --force" {
  keys
  ln x.csv linked.csv
  refused 2 "both an input and the output" fetool encrypt -k keys x.csv -o linked.csv --force
  refused 2 "both an input and the output" bash -c 'fetool encrypt -k keys -o x.csv <x.csv'
  refused 2 "both an input and the output" fetool keygen -k keys x.csv -o keys/master.key --force
  assert_equal "$(cat x.csv)" 1,2,3,4
}

@test "a secret that the shell redirects is private too" {
  keys
  fetool keygen -k keys --quiet x.csv >z.key
  assert_equal "$(stat -c %a z.key)" 600
}

@test "binary never goes to a terminal, and names never carry escapes to one" {
  keys
  run -2 script -qec "fetool encrypt -k keys x.csv" /dev/null </dev/null
  assert_output --partial "will not be written to a terminal"
  refused 3 'no\x1b[2J\x0afile' fetool encrypt -k keys $'no\e[2J\nfile'
}

@test "slow work shows progress on a terminal, and nowhere else" {
  keys
  slow="(echo 1,2,3,4; yes 1,2,3,4 | head -n 99999; sleep 0.5) | fetool encrypt -k keys -o x.ct"
  run -0 script -qec "$slow" /dev/null </dev/null
  assert_output --partial $'\rencrypting'
  run -0 script -qec "$slow --quiet" /dev/null </dev/null
  assert_output ""
  run -0 bash -c "$slow"
  assert_output ""
}

@test "a closed pipe ends the command quietly" {
  keys
  yes 1,2,3,4 | head -n 100000 | fetool encrypt -k keys -o x.ct
  run -0 bash -c 'trap "" PIPE; fetool decrypt -k y.key x.ct | head -n 1'
  assert_output 30
}

@test "Ctrl-C while input is awaited leaves no output" {
  keys
  mkdir out
  run -124 bash -c '{ yes 1,2,3,4 | head -n 50000; sleep 1; } | timeout -s INT 0.5 fetool encrypt -k keys -o out/x.ct'
  assert_equal "$output$(ls -A out)" ""
}

@test "if the system has no randomness, no key is made" {
  strace -o /dev/null true || skip "this machine does not allow strace"
  ASAN_OPTIONS=detect_leaks=0 refused 4 "random generator" \
    strace -o /dev/null -e inject=getrandom:error=EIO fetool setup rlwe -o keys
  assert [ ! -e keys ]
}
