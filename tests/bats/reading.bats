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
  refused 3 "a list is longer than the limit" encrypt <(echo '[1,' && yes '1,')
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

four_site() {
  fetool setup "${1:-monchi}" --length 4 --threshold 0.6 -o site --quiet
  printf 'ann,0.9,0.1,-0.2,0.3\nbob,-0.1,0.8,0.4,-0.3\ncy,0.2,-0.4,0.7,0.5\n' >gallery.csv
}

matched() {
  fetool match -k site "$@" | cut -f 3 | paste -sd ' '
}

@test "ids are joined on the column that they share with the templates" {
  printf 'file,e0,e1,e2,e3\na.jpg,0.9,0.1,-0.2,0.3\nb.jpg,-0.1,0.8,0.4,-0.3\n' >keyed.csv
  printf 'file,name\nb.jpg,bob\na.jpg,ann\n' >ids.csv
  for scheme in monchi grote; do
    rm -rf site
    four_site $scheme
    refused 3 "no row for 'a.jpg'" fetool enroll -k site --ids <(sed s/a.jpg/c.jpg/ ids.csv) keyed.csv
    fetool enroll -k site --quiet --ids ids.csv keyed.csv
    assert_equal "$(matched keyed.csv)" "ann bob"
  done
}

@test "files of one template each are joined on their names" {
  small_site
  eye ann >a.json
  eye bob >b.json
  fetool enroll -k site --quiet --ids <(printf 'file,name\nb.json,bob\na.json,ann\n') ./a.json ./b.json
  fetool match -k site --id ann a.json
}

@test "calibrate joins its labels, and compares the codes of one encoder only" {
  printf 'image,x,y\na1,1,0.1\na2,1,0.2\nb1,0.1,1\nb2,0.2,1\n' >points.csv
  assert_equal "$(fetool calibrate --labels <(printf 'image,person\na1,a\nb1,b\na2,a\nb2,b\n') points.csv)" \
    "$(fetool calibrate --labels <(printf 'a\na\nb\nb\n') points.csv)"
  for version in v0.1 v2.1; do
    eye $version | jq -c ".id = \"ann\" | .iris_code_version = \"$version\""
  done >eyes.json
  refused 3 "the encoder 'v2.1', and the codes before it by 'v0.1'" fetool calibrate --layout 1x128x2 eyes.json
}

@test "a new id must be visible, unlike any other, and no formula" {
  for scheme in monchi iris; do
    rm -rf site
    if [[ $scheme == iris ]]; then small_site; else four_site; fi
    template() { if [[ $scheme == iris ]]; then eye "$1"; else echo "$1,1,0,0"; fi; }
    fetool enroll -k site --quiet --id $'Jos\xc3\xa9 Lee' <(template 1)
    for replace in --quiet --replace; do
      refused 3 "formula" fetool enroll -k site $replace --id '=1+1' <(template -1)
      refused 3 "with a space" fetool enroll -k site $replace --id 'ann ' <(template -1)
      refused 3 "U+200B" fetool enroll -k site $replace --id $'\xe2\x80\x8b' <(template -1)
      refused 3 "looks like" fetool enroll -k site $replace --id $'Jose\xcc\x81 Lee' <(template -1)
    done
    fetool enroll -k site --quiet --id '+44 20 7946 0000' <(template -1)
    assert_equal "$(fetool gallery list -k site | wc -l)" 2
  done
}

@test "an odd id that is stored already is listed, matched, replaced and removed" {
  four_site
  fetool enroll -k site --quiet gallery.csv
  sqlite3 site/server/state.db "UPDATE positions SET id = '=ann ' WHERE id = 'ann'"
  assert_equal "$(fetool gallery list -k site | head -n 1)" "=ann "
  assert_equal "$(head -n 1 gallery.csv | matched --id '=ann ')" "=ann "
  fetool enroll -k site --quiet --replace --id '=ann ' <<<0,0,0,1
  assert_equal "$(matched <<<0,0,0,1)" "=ann "
  fetool gallery remove -k site --quiet '=ann '
  assert_equal "$(fetool gallery list -k site | paste -sd ' ')" "bob cy"
}

@test "a long file takes no more memory than a short one" {
  local padding peaks=()
  padding=$(printf '%50000s' '' | tr ' ' x)
  for rows in 10 600; do
    yes "1,2,3,$padding" | head -n $rows >rows.csv
    sed -E 's/(.*),(x*)/{"v":[\1],"note":"\2"}/' rows.csv >rows.jsonl
    gzip -1 -f -k rows.csv
    peaks+=("$(peak_kilobytes fetool encrypt -k "$BATS_FILE_TMPDIR/keys" rows.csv rows.jsonl rows.csv.gz)")
  done
  ((peaks[1] < peaks[0] + 15000)) || fail "peaks of ${peaks[*]} KB for files of 30 MB"
}

@test "the shared cases of embeddings give the right result" {
  need_data cases
  local cases=$DATA/cases
  four_site
  fetool enroll -k site --quiet "$cases/gallery.csv"
  for file in person-called-data.json float32array.json pandas-wide-records.json name-vector-pairs.json \
    array-per-person.npz psql-footer.txt list-of-array.csv faces.safetensors gallery.csv.gz; do
    assert_equal "$file $(matched "$cases/$file")" "$file ann bob cy"
  done
  assert_equal "$(matched "$cases/rest-faces.json" "$cases/normed-embedding.json")" "ann ann"
  assert_equal "$(matched --array vec "$cases/rest-faces.json")" ann
  assert_equal "$(matched --flatten "$cases/batch-of-short.npy")" ann
  refused 3 "line 3" fetool match -k site "$cases/nan-row.csv"
  refused 3 "--flatten" fetool match -k site "$cases/batch-of-short.npy"
  refused 3 "Kaldi" fetool match -k site "$cases/kaldi-binary.ark"
  refused 3 "Git LFS" fetool match -k site "$cases/lfs-pointer.npy"
  local enroll=(fetool enroll -k site --quiet --replace)
  refused 3 "--allow-no-face" "${enroll[@]}" --id ann "$cases/no-face.json"
  run -0 fetool enroll -k site --replace "$cases/two-per-person.json"
  assert_line --partial "averaged 3 samples into 2 templates"
  "${enroll[@]}" --id ann --allow-no-face "$cases/no-face.json"
  "${enroll[@]}" --ids "$cases/keyed-ids.csv" "$cases/keyed-gallery.csv"
  assert_equal "$(matched "$cases/gallery.csv")" "ann bob cy"
  "${enroll[@]}" "$cases/label-name.json"
  "${enroll[@]}" --array test_embeddings "$cases/splits.npz"
  assert_equal "$(matched "$cases/gallery.csv")" "ann bob cy"
}

@test "the shared cases of iris codes give the right result" {
  need_data cases
  local cases=$DATA/cases
  fetool setup iris --layout iris-mpc -o site --quiet
  refused 3 "'iris_template' is null" fetool enroll -k site --id a "$cases/iris-failed.json"
  refused 3 "--array left_iris_code" fetool enroll -k site --id a "$cases/both-eyes.json"
  fetool enroll -k site --quiet --id a --array left_iris_code --mask left_mask_code "$cases/both-eyes.json"
  fetool enroll -k site --quiet --id b --mask "$cases/mask-base64.txt" "$cases/code-base64.txt"
  fetool enroll -k site --quiet --id c "$cases/iris-v0.1.json"
  for id in a b c; do
    fetool match -k site --id $id "$cases/iris-v0.1.json"
  done
  refused 3 "encoder 'v2.1'" fetool match -k site --id c "$cases/iris-v2.1.json"
}

@test "the shared cases of tables give the right result" {
  need_data cases
  local cases=$DATA/cases
  fetool setup rlwe --length 2 --bound-x 100000 --bound-y 10 -o keys --quiet
  printf '1,0\n0,1\n' | fetool keygen -k keys -o y.key --quiet --reveal
  rows() { fetool encrypt -k keys "$@" | fetool decrypt -k y.key | paste -sd ' '; }
  assert_equal "$(rows "$cases/one-feature.csv")" "1,0 3,1"
  assert_equal "$(rows "$cases/booleans.csv")" "1,1 3,0"
  assert_equal "$(rows "$cases/flat-records.jsonl")" "30,5 41,7"
  assert_equal "$(rows --comments no "$cases/hash-id.csv")" "1,2 3,4 5,6"
  refused 3 "--comments" fetool encrypt -k keys "$cases/hash-id.csv"
  refused 3 "has 3 values" fetool encrypt -k keys "$cases/extra-column.csv"
  refused 3 "has 3 values" fetool keygen -k keys -o z.key "$cases/extra-column.csv"
  refused 3 "row of totals" fetool encrypt -k keys "$cases/margins.csv"
  refused 3 "a value is missing" fetool encrypt -k keys "$cases/empty-values.csv"
}
