# shellcheck shell=bash
# Loaded by every suite. Each test runs in an empty folder of its own, with `fetool` on the PATH.
bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert

PROJECT=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
export EXAMPLES=$PROJECT/examples
export DATA=${FETOOL_TEST_DATA:-$PROJECT/../shared/data}
FETOOL=${FETOOL:-$PROJECT/build/fetool}
PATH=${FETOOL%/*}:$PATH

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

need_data() {
  [[ -e $DATA/$1 ]] || skip "the real test data ($1) is absent"
}

# Runs a command that must exit with $1, print nothing, and give one line of error that contains $2.
# shellcheck disable=SC2154  # run sets stderr and stderr_lines
refused() {
  local expected=$1 cause=$2
  shift 2
  run --separate-stderr "$@"
  [[ $status == "$expected" && -z $output && ${#stderr_lines[@]} == 1 && $stderr == *"$cause"* ]] ||
    fail "$*: wanted status $expected and '$cause'; got status $status, '$output' and '$stderr'"
}

# Passes on a list that tests loop over. A loop over nothing would pass, and no status gets out of
# `for x in $(...)`, so an empty list becomes one word on which the loop's body fails.
never_empty() {
  grep . || echo "the-list-of-${FUNCNAME[1]}-is-empty"
}

schemes() {
  fetool params --json | jq -r .scheme | uniq | never_empty
}

verbs() {
  fetool --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\( [a-z]\+\)\?\)  .*/\1/p' | never_empty
}

supported_isas() {
  local isa
  for isa in portable avx2 avx512; do
    if fetool --isa "$isa" --version >/dev/null 2>&1; then
      echo "$isa"
    fi
  done | never_empty
}

# Inverts the lowest bit of byte $2 of file $1.
flip_bit() {
  local byte
  byte=$(od -An -tu1 -j "$2" -N 1 "$1")
  printf '%b' "\\$(printf '%03o' $((byte ^ 1)))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

size_of() {
  stat -c %s "$1"
}

# Prints the numbers of a C-order .npy file, $3 to a line, with commas. $2 is od's type, such as d8.
npy_to_csv() {
  local header
  header=$(od -An -tu2 -j 8 -N 2 "$1")
  od -An -v -t "$2" -w$((${2:1} * $3)) -j $((10 + header)) "$1" | sed -E 's/^ +//; s/ +/,/g'
}

# Prints the peak memory of a command, in kilobytes.
peak_kilobytes() {
  [[ -z ${FETOOL_SANITIZED:-} ]] || skip "the sanitizers' own memory would count"
  /usr/bin/time -f %M -o peak.txt "$@" >/dev/null
  cat peak.txt
}

# A small iris site, and made-up codes for it: `eye NAME` prints the same code for the same name.
small_site() {
  fetool setup "${SCHEME:-iris}" --layout 1x128x2 --shifts 1 --threshold 0.25 --min-bits 100 \
    --quiet -o site "$@"
}

eye() {
  local code mask
  code=$(printf %s "$1" | sha256sum | cut -c 1-64 | tr a-f A-F | basenc --base16 -d | base64)
  mask=$(head -c 32 /dev/zero | tr '\0' '\377' | base64)
  printf '{"iris_codes": "%s", "mask_codes": "%s"}\n' "$code" "$mask"
}

# Runs fetool without root's power to write to anything.
unprivileged() {
  if ((EUID == 0)); then setpriv --bounding-set=-dac_override --inh-caps=-all fetool "$@"; else fetool "$@"; fi
}
