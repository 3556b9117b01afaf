# shellcheck shell=bash
# A gallery of either 1:N protocol in three shards. It needs monchi.bash, for faces and the pool.
LENGTH=128

# Blocks are small here: 32 templates in monchi, and 128 in grote. In both, p0, p130 and p260 lie in
# shards 0, 1 and 2, and have faces 0, 1 and 2. Face 3 is in two shards, and face 4 in none.
split_site() {
  local -A face_of=([0]=0 [130]=1 [260]=2 [1]=3 [131]=3)
  local person
  if [[ $1 == monchi ]]; then
    new_site --packing matrix
    fill_pool --searches 20 --gallery-size 300
  else
    fetool setup grote --length "$LENGTH" --threshold 0.9 --capacity 1 --message-seconds 3600 \
      --quiet -o site
  fi
  # shellcheck disable=SC2046  # one word for each face
  faces $(for person in {0..299}; do echo "${face_of[$person]:-127}"; done) |
    fetool enroll -k site --quiet --allow-lookalikes --ids <(printf 'p%s\n' {0..299})
  fetool gallery split -k site/server --shards 3 --quiet -o shards
}

# The gate's probe for these faces, in $1.p, and the server's job, in $1.job.
scatter() {
  faces "${@:2}" | fetool encrypt -k site/gate -o "$1.p" && fetool scatter -k site/server "$1.p" -o "$1.job"
}

# Takes a shard's answer in $1.s to what the deciding party reads, in $1.r*.
pass_on() {
  if [[ -d site/provider ]]; then
    cp "$1.s" "$1.r"
  else
    first_round "$1" && second_round "$1"
  fi
}

# Runs $1.job on each of the other arguments' shards, as far as $1.N.r*.
answer() {
  local shard
  for shard in "${@:2}"; do
    fetool evaluate -k "shards/shard-$shard" "$1.job" -o "$1.$shard.s" && pass_on "$1.$shard" || return
  done
}

merge() {
  if [[ -d site/provider ]]; then
    fetool match -k site/provider "$@"
  else
    fetool match -k site/gate --message-seconds 3600 "$@"
  fi
}
