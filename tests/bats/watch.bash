# shellcheck shell=bash
# Runs fetool_watch, which is built from tests/constant_time.
WATCH=${FETOOL%/*}/tests/fetool_watch
LISTING=$BATS_FILE_TMPDIR/listing

# Skips where CMake does not build it. Anywhere else its absence is a failure.
need_watch() {
  [[ $(uname -m) == x86_64 && -z ${FETOOL_SANITIZED:-} ]] || skip "it needs a plain x86-64 build"
}

# Watches the subjects $2... on the instruction set $1, under valgrind.
watch_for_leaks() {
  need_watch
  fetool --isa "$1" --version >/dev/null || skip "this processor cannot run $1"
  if [[ ! -e $LISTING ]]; then
    objdump -d --demangle --insn-width=15 "$WATCH" | grep -E '>:$|div|sqrt' >"$LISTING"
  fi
  run valgrind --quiet --error-limit=no --leak-check=no \
    --suppressions="$PROJECT/tests/constant_time/points.supp" "$WATCH" leaks "$LISTING" "$@"
}
