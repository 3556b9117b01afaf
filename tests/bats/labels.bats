#!/usr/bin/env bats
# A client encrypts one vector under a label, wherever its key goes, and that ciphertext is not lost.
load common
load faults
load functions

SCHEMES=(paillier multi-client)

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  for scheme in "${SCHEMES[@]}"; do
    keys_of "$scheme" "$scheme" --clients 2 --length 2 --bound-x 9 --bound-y 9
  done
}

setup() {
  cd "$BATS_TEST_TMPDIR" && cp -r "$BATS_FILE_TMPDIR"/* .
}

# Encrypts $VECTOR with the key $1 under the label $2.
encrypt() {
  fetool encrypt --quiet -k "$1" --label "$2" "${@:3}" <<<"${VECTOR:-1,2}"
}

@test "a fresh key works alone, and a used one only with its state" {
  for scheme in "${SCHEMES[@]}"; do
    cd "$BATS_TEST_TMPDIR/$scheme" && mkdir home away
    mv client-1.key home
    run -0 fetool encrypt -k home --label may -o 1.ct <<<1,2
    assert_output --partial "starts this key's list of used labels"
    assert_equal "$(stat -c %a home/client-1.key)" 600
    mv home/client-1.key away/renamed.key
    refused 5 "away/renamed.key.state, which records how, is missing" encrypt away may -o 2.ct
    refused 5 "is missing" encrypt away june -o 2.ct --force
    assert_equal "$(ls away)" renamed.key
    mv home/client-1.key.state away/renamed.key.state
    refused 5 "already encrypted" encrypt away may -o 2.ct
    run -0 fetool encrypt -k away --label june -o 2.ct <<<1,2
    assert_output ""
  done
}

@test "a state that is older than the key, or another key's or copy's, is refused" {
  for scheme in "${SCHEMES[@]}"; do
    cd "$BATS_TEST_TMPDIR/$scheme" && mkdir backup
    encrypt client-1.key april >/dev/null
    cp client-1.key* backup
    cp client-1.key.state older
    encrypt client-1.key may >/dev/null
    cp backup/client-1.key older.key
    for label in june july; do
      encrypt client-2.key "$label" >/dev/null
      encrypt backup "$label" >/dev/null
    done
    mv client-1.key.state newest
    for state in older client-2.key.state backup/client-1.key.state; do
      cp "$state" client-1.key.state
      refused 5 "an older copy, or another key's" encrypt client-1.key may
    done
    # The state is what counts, so an older copy of the key is safe beside it.
    mv newest older.key.state
    refused 5 "already encrypted" encrypt older.key may
    encrypt older.key june >/dev/null
  done
}

@test "a key is marked through a link, and under its passphrase" {
  echo secret >pass
  for scheme in "${SCHEMES[@]}"; do
    fetool passphrase -k "$scheme/client-1.key" --new-passphrase-file pass
    ln -sf "$scheme/client-1.key" link.key
    encrypt link.key may --passphrase-file <(cat pass) >/dev/null
    assert [ -L link.key ]
    assert_equal "$(fetool inspect --json link.key | jq .protected)" true
    refused 5 "already encrypted" encrypt "$scheme/client-1.key" may --passphrase-file pass
    fetool passphrase -k link.key --passphrase-file pass --remove
    cp link.key alone.key
    refused 5 "is missing" encrypt alone.key may
  done
}

@test "a protected key asks for its passphrase once" {
  fetool passphrase -k multi-client/client-1.key --new-passphrase-file <(echo secret)
  echo 1,2 >x.csv
  type_once() {
    until grep -qs assphrase screen; do sleep 0.1; done
    echo secret
  }
  type_once | timeout 60 script -qefc "fetool encrypt -k multi-client/client-1.key --label may x.csv -o 1.ct" screen
  assert_equal "$(grep -c assphrase screen)" 1
  assert [ -s 1.ct ]
}

@test "a key that an earlier release used is marked by its next command, even a refused one" {
  local released=$BATS_TEST_DIRNAME/released/v1
  for key in "$released"/{paillier/clients,multi-client/bls12-381/2}/client-2.key; do
    for label in première deuxième; do
      cp "$key"* .
      run encrypt client-2.key "$label" -o "$label.ct" --force
      assert_equal "$label $status" "$label $([[ $label == première ]] && echo 5 || echo 0)"
      rm client-2.key.state
      refused 5 "is missing" encrypt client-2.key première
    done
  done
}

@test "a client keeps its mark when it joins again, and gets one by issuing a share" {
  for client in 1 2; do
    keys_of multi-client "$client" --clients 2 --length 2 --bound-x 9 --bound-y 9 --client "$client"
  done
  fetool join -k 1 2/client-2.pub
  fetool join -k 2 1/client-1.pub
  encrypt 1 may >/dev/null
  fetool join -k 1 2/client-2.pub
  fetool keygen -k 2 -o 2.share <<<1,1,1,1
  rm ./?/*.state
  refused 5 "is missing" encrypt 1 may
  refused 5 "is missing" fetool keygen -k 2 <<<1,1,1,2
}

@test "nothing overwrites a labelled ciphertext without --force, and the refusal spends no label" {
  keys_of rlwe rlwe --length 2 --bound-x 9 --bound-y 9
  for scheme in "${SCHEMES[@]}"; do
    echo "not fetool's" >1.ct
    encrypt "$scheme/client-1.key" may -o 1.ct
    cp 1.ct before
    ln -sf 1.ct link.ct
    refused 2 "1.ct: already exists" encrypt "$scheme/client-1.key" june -o 1.ct
    refused 2 "already exists" encrypt "$scheme/client-2.key" may -o link.ct
    refused 2 "already exists" fetool encrypt -k rlwe -o 1.ct <<<1,2
    refused 5 "already encrypted" encrypt "$scheme/client-1.key" may -o 1.ct
    refused 5 "already encrypted" encrypt "$scheme/client-1.key" may -o 1.ct --force
    cmp before 1.ct
    VECTOR=3,4 encrypt "$scheme/client-1.key" june -o 1.ct --force
    assert_equal "$(fetool inspect --json 1.ct | jq -r .details.label)" june
  done
}

@test "a ciphertext that appears while a command waits for input is not overwritten" {
  mkfifo slow
  fetool encrypt -k paillier/client-1.key --label may slow -o 1.ct &
  exec {pipe}>slow
  # More than the pipe holds, so the command is reading rows before the rival starts.
  yes "" | head -n 300000 >&"$pipe"
  encrypt paillier/client-2.key may -o 1.ct
  echo 1,2 >&"$pipe"
  exec {pipe}>&-
  wait $! || lost=$?
  assert_equal "${lost:-0} $(fetool inspect --json 1.ct | jq .details.client)" "2 2"
  encrypt paillier/client-1.key may -o other.ct
}

@test "after a failed write, the label takes the same vector again, once, and no other" {
  fetool keygen -k paillier --label may -o y.key <<<1,1,1,1
  for scheme in "${SCHEMES[@]}"; do
    refused 4 "the same vector can still" encrypt "$scheme/client-1.key" may -o /dev/full
    VECTOR=1,3 refused 5 "only its vector" encrypt "$scheme/client-1.key" may
    encrypt "$scheme/client-1.key" may -o "$scheme.ct"
    refused 5 "already encrypted" encrypt "$scheme/client-1.key" may
  done
  assert_equal "$(encrypt paillier/client-2.key may | fetool decrypt -k y.key paillier.ct -)" 6
}

@test "of commands that race for a label, one wins" {
  for scheme in "${SCHEMES[@]}"; do
    cd "$BATS_TEST_TMPDIR/$scheme"
    for rival in {1..8}; do
      (
        VECTOR=1,$((rival % 2)) encrypt client-1.key may -o "$rival.ct" && echo 0 >"$rival.status" ||
          echo $? >"$rival.status"
      ) &
    done
    wait
    assert_equal "$(sort ./*.status | xargs) $(find . -name '*.ct' | wc -l)" "0 5 5 5 5 5 5 5 1"
  done
}

# shellcheck disable=SC2317  # at_every_write calls attempt and check
one_ciphertext_survives() {
  mkdir start && cp multi-client/client-1.key start
  attempt() { "$@" fetool encrypt -k client-1.key --label may -o 1.ct <<<1,2; }
  check() {
    [[ -e 1.ct ]] || encrypt client-1.key may -o 1.ct || return
    cp client-1.key alone.key
    VECTOR=3,4 refused 5 "already encrypted" encrypt client-1.key may &&
      refused 5 "is missing" encrypt alone.key may
  }
  at_every_write "$1" 20
}

@test "kill -9 at any write neither loses the label nor frees it" {
  one_ciphertext_survives signal=KILL
}

@test "a full disk at any write neither loses the label nor frees it" {
  one_ciphertext_survives error=ENOSPC
}

@test "a command reads no more of a long history than of a short one" {
  strace -o /dev/null true || skip "this machine does not allow strace"
  reads() {
    ASAN_OPTIONS=detect_leaks=0 strace -o trace -e trace=pread64 fetool --quiet "$@" >/dev/null
    wc -l <trace
  }
  both() {
    reads encrypt -k paillier/client-1.key --label "$1" <<<1,2
    reads keygen -k paillier --label "$1" <<<1,1,1,1
  }
  mapfile -t short < <(both may)
  for key in client-1 master; do
    sqlite3 "paillier/$key.key.state" "
      CREATE TEMP TABLE n AS SELECT value FROM generate_series(2, 100000);
      CREATE TEMP TABLE id AS SELECT setup FROM labels UNION SELECT setup FROM spans;
      INSERT INTO marks SELECT value, hex(randomblob(16)) FROM n;
      INSERT INTO labels SELECT setup, value FROM id, n;
      INSERT INTO unsent SELECT setup, value, value FROM id, n;
      INSERT INTO spans SELECT setup, value, 0, randomblob(56) FROM id, n"
  done
  mapfile -t long < <(both june)
  ((short[0] > 0 && long[0] < short[0] + 100 && long[1] < short[1] + 100))
}
