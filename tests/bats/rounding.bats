#!/usr/bin/env bats
# Decisions on embeddings of few distinct values, whose rounding errors could all point one way.
load common

# Prints a vector of $1 entries. The first $2 are $3, and the others $4.
two_runs() {
  awk -v count="$1" -v first="$2" -v a="$3" -v b="$4" \
    'BEGIN { for (i = 1; i <= count; i++) printf "%s%s", i <= first ? a : b, i < count ? "," : "\n" }'
}

# Enrols the first vector of standard input. The second must match it, and the third must not.
separates() {
  cat >three.csv
  fetool setup "$@" --capacity 1 --quiet --force -o site
  head -n 1 three.csv | fetool enroll -k site --quiet --id ann
  run -1 fetool match -k site <(tail -n 2 three.csv)
  assert_output $'0\tmatch\tann\n1\tno-match\t'
}

@test "monchi decides signs and bits to within 0.01, under both metrics" {
  # Cosines of 0.6104 and 0.5898, and distances of 0.99 and 1.01 times the threshold.
  separates monchi --length 2048 --threshold 0.6 < <(for n in 2048 1649 1628; do two_runs 2048 $n 1 -1; done)
  separates monchi --length 2048 --threshold 0.6 < <(for n in 1551 578 539; do two_runs 2048 $n 1 0; done)
  separates monchi --length 2048 --metric euclidean --threshold 1 \
    < <(for n in 2048 1547 1525; do two_runs 2048 $n 0.0221 -0.0221; done)
}

@test "grote decides signs and bits at the ends of its band" {
  separates grote --length 512 --threshold 0.6 < <(for n in 512 415 404; do two_runs 512 $n 1 -1; done)
  separates grote --length 512 --threshold 0.6 < <(for n in 18 7 6; do two_runs 512 $n 1 0; done)
}

@test "a gallery that rounds to the nearest refuses what it would round badly" {
  for options in "--threshold 0.6" "--metric euclidean --threshold 1"; do
    read -r -a options <<<"$options"
    fetool setup monchi --length 2048 "${options[@]}" --scale 256 --capacity 1 --quiet --force -o site
    two_runs 2048 1000 0.0215 -0.0215 >signs.csv
    refused 3 "signs.csv: line 1: this setup would round the vector badly" fetool enroll -k site --id ann signs.csv
    refused 3 "round the vector badly" fetool match -k site signs.csv
    refused 3 "round the vector badly" fetool encrypt -k site/gate signs.csv
  done
}

@test "such a gallery takes real embeddings" {
  need_data face-embeddings
  for case in "facenet512 512 cosine 0.6 256" "facenet512 512 euclidean 1 256" \
    "dlib128 128 cosine 0.93 256" "dlib128 128 euclidean 0.6 512"; do
    read -r file length metric threshold scale <<<"$case"
    fetool setup monchi --length "$length" --metric "$metric" --threshold "$threshold" --scale "$scale" \
      --quiet --force -o site
    run -0 fetool enroll -k site --ids <(seq 400) "$DATA/face-embeddings/$file.npy"
  done
}

@test "a threshold near 1 gets a scale that suits it, or is refused, as a coarse scale is" {
  # Cosines of 1 and 0.9978.
  separates monchi --length 4 --threshold 0.999 <<<$'1,2,3,4\n1,2,3,4\n1,2,3,4.57'
  refused 2 "so near 1" fetool setup monchi --length 4 --threshold 0.9999 --dry-run
  refused 2 "so near 1" fetool setup monchi --length 4 --threshold 1 --scale 4096 --dry-run
  refused 2 "leave --scale out" fetool setup monchi --length 4 --threshold 0.999 --scale 256 --dry-run
  refused 2 "leave --scale out" fetool setup monchi --length 4 --threshold 0.6 --scale 100 --dry-run
}

@test "the widest scores move to the larger ring, and work with the parties apart" {
  load monchi
  separates monchi --length 2 --metric euclidean --threshold 1 --max-norm 30 <<<$'29.9,0\n28.91,0\n-29.9,0'
  assert_equal "$(fetool inspect --json site/gate | jq -c '.params | [.score_bits, .degree]')" "[31,8192]"
  fetool gallery rekey -k site
  fill_pool --searches 3
  printf '28.91,0\n28.89,0\n-29.9,0\n' | fetool encrypt -k site/gate | fetool evaluate -k site/server -o a.s
  run -1 decision a
  assert_output $'0\tmatch\tann\n1\tno-match\t\n2\tno-match\t'
  refused 2 "lower --max-norm" fetool setup monchi --length 2 --metric euclidean --threshold 1 --max-norm 40 --dry-run
}
