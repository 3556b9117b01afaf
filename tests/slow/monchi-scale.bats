#!/usr/bin/env bats
# monchi with large galleries.
# shellcheck disable=SC2034  # monchi.bash reads LENGTH
load ../bats/common
load ../bats/monchi

# Prints $2 made-up embeddings of 512 features, from number $1 on.
random_faces() {
  awk -v first="$1" -v count="$2" 'BEGIN {
    for (face = first; face < first + count; face++) {
      srand(face + 1)
      for (i = 1; i <= 512; i++) printf "%d%s", rand() * 19 - 9.5, i < 512 ? "," : "\n"
    }
  }'
}

# The data limit counts private memory, and not files that are mapped for reading.
in_512_megabytes() {
  [[ -z ${FETOOL_SANITIZED:-} ]] || skip "the sanitizers' own memory would count"
  ulimit -d 500000
}

@test "a thousand single enrolments cost the same room and traffic as one in bulk" {
  LENGTH=512
  new_site
  random_faces 0 1000 | fetool enroll -k site --ids <(seq 0 999)
  random_faces 999 1 | fetool encrypt -k site/gate | fetool evaluate -k site/server -o bulk.s
  bulk=$(gallery_bytes)
  new_site --force
  for face in {0..999}; do
    random_faces "$face" 1 | fetool enroll -k site --quiet --id "$face"
  done
  random_faces 999 1 | fetool encrypt -k site/gate | fetool evaluate -k site/server -o single.s
  assert_equal "$(gallery_bytes) $(size_of single.s)" "$bulk $(size_of bulk.s)"
  assert_equal "$(random_faces 0 1000 | fetool match -k site | cut -f 3-)" "$(seq 0 999)"
}

@test "100,000 templates take under 17 KB each, and every step fits in 512 MB" {
  in_512_megabytes
  LENGTH=512
  new_site --capacity 100000
  random_faces 0 100000 | fetool enroll -k site/enroller --ids <(seq 0 99999) |
    fetool enroll -k site/server
  (($(du -sb site/server | cut -f 1) < 17000 * 100000))
  fetool gallery rekey -k site
  assert_equal "$(random_faces 99980 20 | fetool match -k site | cut -f 3-)" "$(seq 99980 99999)"
  fill_pool --searches 1
  random_faces 99999 1 | fetool encrypt -k site/gate | fetool evaluate -k site/server -o a.s
  assert_equal "$(decision a)" $'0\tmatch\t99999'
}
