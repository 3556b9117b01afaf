#!/usr/bin/env bats
# Real faces, alone and among synthetic ones, against cosine similarity as awk computes it.
load ../bats/common

# The rows of a float32 .npy file of 400 x 512, as text.
rows_of() {
  od -An -v -f -w2048 -j $(($(size_of "$1") - 400 * 2048)) "$1" | awk '{ $1 = $1; print }'
}

synthetic() {
  awk -v count="$1" 'BEGIN {
    srand(1)
    for (row = 0; row < count; row++) for (i = 1; i <= 512; i++) printf "%d%s", int(199 * rand()) - 99, i < 512 ? " " : "\n"
  }'
}

# For each probe in $2, the line that the gallery $1 should give, or nothing if a score is in the band.
plain_results() {
  awk -v low="$3" -v high="$4" '
    { norm = 0; for (i = 1; i <= NF; i++) norm += $i * $i; for (i = 1; i <= NF; i++) v[i] = $i / sqrt(norm) }
    NR == FNR { probes = FNR; for (i = 1; i <= NF; i++) probe[FNR * 512 + i] = v[i]; next }
    {
      for (p = 1; p <= probes; p++) {
        score = 0
        for (i = 1; i <= NF; i++) score += v[i] * probe[p * 512 + i]
        if (score >= high) { hits[p]++; who[p] = FNR } else if (score > low) unsure[p] = 1
      }
    }
    END {
      for (p = 1; p <= probes; p++)
        if (!unsure[p]) print p - 1 "\t" (hits[p] == 1 ? "match\t" who[p] : hits[p] ? "ambiguous\t" : "no-match\t")
    }' "$2" "$1"
}

# Takes the pooling, the threshold, the number of synthetic templates, and every how many real images to try.
agrees_with_plain() {
  need_data face-embeddings
  rows_of "$DATA/face-embeddings/facenet512.npy" >real.txt
  # The first image of 36 people, and another of the second person. Real faces are first and last.
  { awk 'NR % 10 == 1 && NR < 350 || NR == 13' real.txt && synthetic "$3" && sed -n 351p real.txt; } >gallery.txt
  {
    awk -v step="$4" 'NR % step == 0 || NR == 1 || NR == 11 || NR == 351' real.txt
    awk 'NR == 1 { for (i = 1; i <= NF; i++) $i = -$i; print }' real.txt
  } >probes.txt
  local count band
  count=$(wc -l <gallery.txt)
  band=$(fetool setup grote --length 512 --threshold "$2" --capacity "$count" --pooling "$1" --json -o site |
    jq -r '"\(.band_low) \(.band_high)"')
  fetool enroll -k site --ids <(seq "$count") gallery.txt
  fetool match -k site probes.txt >found.txt || (($? == 1))
  # shellcheck disable=SC2086  # two numbers
  plain_results gallery.txt probes.txt $band >expected.txt
  run -1 grep -vxFf found.txt expected.txt
  for result in $'match\t1' $'match\t'"$count" $'ambiguous\t' $'no-match\t'; do
    grep -q $'\t'"$result\$" expected.txt || fail "no probe outside the band gives $result"
  done
  echo "# $(wc -l <expected.txt) of $(wc -l <probes.txt) probes are outside the band, and agree" >&3
}

@test "exact pooling, alone" {
  agrees_with_plain exact 0.6 0 1
}

@test "exact pooling, among templates that fill two ciphertexts" {
  agrees_with_plain exact 0.6 8400 25
}

@test "power pooling, alone" {
  agrees_with_plain power 0.7 0 12
}

@test "power pooling, among templates that fill two ciphertexts" {
  agrees_with_plain power 0.75 16500 100
}
