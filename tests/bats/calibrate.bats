#!/usr/bin/env bats
load common

# Points on a line, whose distances are plain. Genuine: 1, 1 and 5. Impostor: 2, 3, 3, 3, 4, 4, 7...
write_points() {
  printf '%s\n' ann,1,1 ann,2,1 bob,4,1 bob,5,1 cy,8,1 cy,13,1 >points.csv
}

# Eight templates of four eyes, of 64 bits each, as id,code,mask.
write_eyes() {
  echo id,code,mask
  for eye in 1 2 3 4; do
    for sample in 1 2; do
      echo "$eye,$(sha256sum <<<"$eye" | head -c 6)$(sha256sum <<<"$eye $sample" | head -c 10),fffffffffff0fff$sample"
    done
  done
}

@test "rates are those counted by hand" {
  write_points
  run -0 fetool calibrate --metric euclidean --threshold 3 --gallery-size 2 --json points.csv
  assert_equal "$(jq -c '[.genuine_pairs, .impostor_pairs, .false_matches, .false_non_matches]' <<<"$output")" "[3,12,4,1]"
  assert_equal "$(jq '.fpir * 900 | round' <<<"$output")" 500

  run -0 --separate-stderr fetool calibrate --metric euclidean --fmr 0.25 --json points.csv
  assert_equal "$(jq -c '[.threshold, .false_matches]' <<<"$output")" "[2.999,1]"
}

@test "with no target, the threshold lets no stranger in for nothing, and its worth is stated" {
  write_points
  run -0 fetool calibrate --metric euclidean --quiet --json points.csv
  # Halfway between the genuine pairs at 1 and the nearest impostors, at 2.
  assert_equal "$(jq -c '[(.threshold * 10 | round), .false_matches, .false_non_matches]' <<<"$output")" "[15,0,1]"
  assert_equal "$(jq -c '[.fpir_by_gallery_size[].gallery_size]' <<<"$output")" "[10,100,1000,10000]"
  assert_regex "$(jq -r '.cautions[]' <<<"$output")" "turns away 33.3%.*too small to show"
  run -0 fetool calibrate --metric euclidean --quiet --threshold 3 --gallery-size 2 points.csv
  assert_line --regexp '^caution +33.3% of strangers match any one person'
  assert_line --regexp '^strangers who get in, gallery of 2 +55.6% '
  assert_line --regexp '^strangers who get in, gallery of 10 +98.3% '
  run -0 fetool calibrate --quiet <(cat points.csv && echo di,1,1)
  assert_line --regexp '^caution +.setup monchi. refuses these options: .*so near 1'
}

@test "the printed options give the printed errors in monchi" {
  need_data face-embeddings
  local faces=$DATA/face-embeddings/dlib128.npy
  report=$(fetool calibrate --labels "$DATA/face-embeddings/labels.csv" --metric euclidean --json "$faces")
  assert_equal "$(jq -c '[.false_matches <= 3, .quantised.false_matches <= 3, .fpir_by_gallery_size[2].fpir < 0.04]' <<<"$report")" \
    "[true,true,true]"
  read -ra options < <(jq -r .setup_options <<<"$report")
  fetool setup monchi "${options[@]}" -o site --quiet
  assert_equal "$(fetool inspect --json site/gate | jq .params.scale)" "$(jq .quantised.scale <<<"$report")"
  fetool enroll -k site --ids <(seq 0 399) "$faces"
  # monchi decides each pair both ways round, and calibrate one way: the count lies between those of
  # the pairs that match both ways and either way.
  fetool match -k site "$faces" | awk -v misses="$(jq .quantised.false_non_matches <<<"$report")" '
    { for (i = 3; i <= NF; i++) if ($i != $1 && int($i / 10) == int($1 / 10)) ways[$i < $1 ? $i " " $1 : $1 " " $i]++ }
    END { for (pair in ways) { either++; both += ways[pair] == 2 }
      exit !(both <= 1800 - misses && 1800 - misses <= either && either - both < 20) }'
}

@test "labels may come from a file, and templates from several files or a pipe" {
  write_points
  cut -d, -f1 points.csv >labels.txt
  expected=$(fetool calibrate points.csv)
  assert_equal "$(cut -d, -f2- points.csv | fetool calibrate --labels labels.txt)" "$expected"
  assert_equal "$(fetool calibrate <(tail -3 points.csv) <(head -3 points.csv))" "$expected"
}

@test "what the data cannot support is refused, and no picture is left" {
  write_points
  refused 3 "12 impostor pairs are too few" fetool calibrate --fmr 0.2 --plot det.svg points.csv
  assert [ ! -e det.svg ]
  refused 3 "too few" fetool calibrate --fpir 0.5 --gallery-size 10 points.csv
  refused 3 "no genuine pairs" fetool calibrate --labels <(seq 6) points.csv
  refused 3 "has 5 labels for 6 templates" fetool calibrate --labels <(seq 5) points.csv
  refused 3 "line 7: the vector is all zeros" fetool calibrate <(cat points.csv && echo di,0,0)
  refused 2 "--labels is required" fetool calibrate <(cut -d, -f2- points.csv)
  refused 2 "--gallery-size is required" fetool calibrate --fpir 0.5 points.csv
  refused 2 "--shifts is for iris codes" fetool calibrate --shifts 1 points.csv
  refused 2 "also an input" fetool calibrate --plot ./points.csv points.csv
}

@test "a picture replaces an earlier one, but a key or a store only with --force" {
  write_points
  small_site
  cp -r site before
  for file in site/server/party.key site/server/state.db; do
    refused 2 "$file: already exists" fetool calibrate --plot "$file" points.csv
  done
  diff -r site before
  echo earlier >det.svg
  fetool calibrate --plot det.svg points.csv
  fetool calibrate --plot site/server/party.key --force points.csv
  cmp det.svg site/server/party.key
}

@test "the printed options give the printed errors in the encrypted iris matcher" {
  write_eyes >eyes.csv
  report=$(fetool calibrate --layout 2x16x2 --shifts 2 --min-bits 8 --fmr 0.3 --json --quiet eyes.csv)
  read -ra options < <(jq -r .setup_options <<<"$report")
  fetool setup iris "${options[@]}" --max-attempts 0 -o site --quiet
  mapfile -t rows <eyes.csv
  false_matches=0 false_non_matches=0
  for ((a = 1; a < 8; a++)); do
    printf '%s\n' "${rows[0]}" "${rows[a]}" | fetool enroll -k site --id "$a" --quiet
    for ((b = a + 1; b <= 8; b++)); do
      run fetool match -k site --id "$a" <(printf '%s\n' "${rows[0]}" "${rows[b]}")
      assert [ "$status" -le 1 ]
      if [[ ${rows[a]%%,*} == "${rows[b]%%,*}" ]]; then
        false_non_matches=$((false_non_matches + status))
      else
        false_matches=$((false_matches + 1 - status))
      fi
    done
  done
  assert [ "$false_matches" -gt 0 ]
  assert_equal "$(jq -c '[.false_matches, .false_non_matches]' <<<"$report")" "[$false_matches,$false_non_matches]"
}

@test "real faces give their known error rates, and a picture" {
  need_data face-embeddings
  cd "$DATA/face-embeddings"
  run -0 fetool calibrate --labels labels.csv --fmr 1e-3 --plot "$BATS_TEST_TMPDIR/det.svg" facenet512.npy
  assert_line --regexp '^equal error rate +0\.39% '
  assert_line --regexp '^  impostor pairs +78 of 78000 '
  assert grep -q 'equal error rate 0.39%' "$BATS_TEST_TMPDIR/det.svg"
  run -0 fetool calibrate --labels labels.csv --metric euclidean dlib128.npy
  assert_line --regexp '^equal error rate +0\.33% '
}
