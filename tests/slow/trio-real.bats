#!/usr/bin/env bats
# trio on real faces and irises, against scores as awk computes them and distances as open-iris does.
# shellcheck disable=SC2016  # awk has its own fields
load ../bats/common

# Takes the file, its length, the metric, the threshold and the type of its values. Every face is both enrolled and a probe.
agrees_on_every_pair() {
  need_data face-embeddings
  npy_to_csv "$DATA/face-embeddings/$1" "$5" "$2" >faces.csv
  fetool setup trio --length "$2" --metric "$3" --threshold "$4" --quiet -o site
  fetool enroll -k site --quiet --ids <(seq 0 399) "$DATA/face-embeddings/$1"
  fetool match -k site "$DATA/face-embeddings/$1" >found.txt
  run -0 awk -F '[,\t]' -v metric="$3" -v threshold="$4" '
    NR == FNR { for (i = 3; i <= NF; i++) found[$1, $i] = 1; next }
    { for (i = 1; i <= NF; i++) { v[(FNR - 1) * NF + i] = $i; squares[FNR - 1] += $i * $i } }
    END {
      for (a = 0; a < 400; a++) for (b = a; b < 400; b++) {
        product = 0
        for (i = 1; i <= NF; i++) product += v[a * NF + i] * v[b * NF + i]
        if (metric == "cosine") margin = product / sqrt(squares[a] * squares[b]) - threshold
        else margin = threshold - sqrt(squares[a] + squares[b] - 2 * product + 1e-12)
        if (margin > -0.004 && margin < 0.004) continue
        decided++
        matching += margin > 0
        wrong += ((a, b) in found) != (margin > 0) || ((b, a) in found) != (margin > 0)
      }
      print wrong + 0, (decided > 78000), (matching > 1000)
    }' found.txt faces.csv
  assert_output "0 1 1"
}

@test "FaceNet by cosine" {
  agrees_on_every_pair facenet512.npy 512 cosine 0.506 f4
}

@test "FaceNet by distance" {
  agrees_on_every_pair facenet512.npy 512 euclidean 0.994 f4
}

@test "dlib by cosine" {
  agrees_on_every_pair dlib128.npy 128 cosine 0.935 f8
}

@test "dlib by distance" {
  agrees_on_every_pair dlib128.npy 128 euclidean 0.544 f8
}

@test "real irises match at any threshold above their distance, and not at it" {
  need_data iris
  fetool setup trio --layout open-iris --quiet -o site
  for name in matcher pipeline orchestration; do
    fetool enroll -k site --quiet --id "$name" "$DATA/iris/$name.json"
  done
  run -0 fetool match -k site "$DATA/iris/matcher.json"
  assert_output $'0\tmatch\tmatcher\torchestration\tpipeline'
  pairs=0
  while IFS=, read -r probe reference _ distance _; do
    [[ $distance != 0.0 ]] || continue
    fetool gallery set -k site --quiet --threshold "$distance"
    run -1 fetool match -k site --id "$reference" "$DATA/iris/$probe.json"
    fetool gallery set -k site --quiet --threshold "$(jq -n "$distance + 1e-12")"
    run -0 fetool match -k site --id "$reference" "$DATA/iris/$probe.json"
    pairs=$((pairs + 1))
  done < <(tail -n +2 "$DATA/iris/expected_pairs.csv")
  assert_equal "$pairs" 6
}
