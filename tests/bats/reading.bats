#!/usr/bin/env bats
# Users' files, through the commands that read them.
load common

# Keys under which decrypting gives the vector back, as the weights are the unit vectors.
setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  fetool setup rlwe --length 3 --bound-x 10 --bound-y 1 --precision 0.01 -o keys --quiet
  printf '1,0,0\n0,1,0\n0,0,1\n' | fetool keygen --reveal -k keys -o y.key --quiet
}

encrypt() {
  fetool encrypt -k "$BATS_FILE_TMPDIR/keys" "$@"
}

encrypt_text() {
  printf '%b' "$1" | encrypt
}

read_back() {
  encrypt "$@" | fetool decrypt -k "$BATS_FILE_TMPDIR/y.key"
}

@test "a table gives the same numbers however it was saved, from a file or a pipe" {
  printf 'Survey\r\n\r\nname;a;b;c\r\nann;0,285;-2;3\r\nbob;4;0,25;-6\r\n' >excel.csv
  iconv -t UTF-16 excel.csv >utf16.txt
  printf ',0,1,2\n0,0.285,-2.0,3.0\n1,4.0,2.5e-01,-6.0\n' >pandas.csv
  printf 'ann,"[0.285 -2.\n 3.]"\nbob,"[4. 0.25 -6.]"\n' >cells.csv
  echo '{"results":[{"embedding":[0.285,-2,3]},{"embedding":[4,0.25,-6]}]}' >rest.json
  for file in *; do
    assert_equal "$(read_back "$file")" $'0.28,-2,3\n4,0.25,-6'
    assert_equal "$(read_back <(cat "$file"))" $'0.28,-2,3\n4,0.25,-6'
  done
}

@test "a doubt names its option, and the option settles it" {
  printf '0,1,2\n3,4,5\n' >x.csv
  refused 3 "--header yes or --header no" encrypt x.csv
  assert_equal "$(read_back --header yes x.csv)" "3,4,5"
  assert_equal "$(read_back --header no x.csv)" $'0,1,2\n3,4,5'

  printf '7,1,2,3\n' >x.csv
  refused 3 "--id-column" encrypt x.csv
  assert_equal "$(read_back --id-column 1 x.csv)" "1,2,3"
}

@test "an error gives the line and the column" {
  refused 3 "standard input: line 3, column 2: '10.001' is outside" encrypt_text 'a,b,c\n1,2,3\n1,10.001,3\n'
  refused 3 "line 2, column 5: 'NaN' is not a finite number" encrypt_text '[[1,2,3],\n [1,NaN,3]]'
  refused 3 "'a\\x00b' is not a number" encrypt_text '1,a\0b,3\n'
}

@test "endless, deep and foreign input is refused" {
  refused 3 "unknown binary data" encrypt /dev/zero
  refused 3 "deeper than the limit" encrypt <(yes '[')
  refused 3 "a file that fetool wrote" fetool calibrate "$BATS_FILE_TMPDIR/y.key"
}

@test "iris codes and masks in hex match their own JSON" {
  fetool setup iris --layout daugman -o site --quiet
  for part in iris mask; do
    jq -r ".${part}_codes" "$EXAMPLES/alice.json" | base64 -d | od -An -v -tx1 >$part.hex
  done
  refused 3 "--mask" fetool enroll -k site --id alice iris.hex
  fetool enroll -k site --id alice --mask mask.hex iris.hex
  run fetool match -k site --id alice --show-score --json "$EXAMPLES/alice.json"
  assert_equal "$(jq .score <<<"$output")" 0
}

@test "every real sample file gives the vectors of the clean array" {
  need_data formats
  fetool setup rlwe --length 128 --bound-x 1 --bound-y 1 --precision 0.001 -o keys --quiet
  seq 128 | awk '{ print $1 / 128 }' | fetool keygen -k keys -o y.key
  clean=$(fetool encrypt -k keys "$DATA/formats/npy_f8.npy" | fetool decrypt -k y.key)
  assert_equal "$(wc -l <<<"$clean")" 4
  for file in "$DATA"/formats/*; do
    case ${file##*/} in
      *labels* | npy_f2.npy) continue ;; # Ids, and floats with too few digits for this step.
      *single* | deepface*) expected=${clean%%$'\n'*} ;;
      *) expected=$clean ;;
    esac
    assert_equal "$file $(fetool encrypt -k keys <(cat "$file") | fetool decrypt -k y.key)" "$file $expected"
  done
}
