#!/usr/bin/env bats
# No branch, address or division depends on a secret. tests/constant_time/README.md has the method.
load common
load watch

@test "the portable code leaks nothing" {
  watch_for_leaks portable
  assert_success
}

@test "the AVX2 code leaks nothing" {
  watch_for_leaks avx2
  assert_success
}

@test "each planted leak is caught, and a public division is not" {
  local leak
  watch_for_leaks portable planted
  assert_failure 1
  for leak in branch index "call of variable-time GMP"; do
    assert_line "FAILED planted $leak; a branch or an address depends on a secret"
  done
  for leak in dividend divisor "real division"; do
    assert_line --partial "FAILED planted $leak; a division depends on a secret in <fetool::watch::"
  done
  assert_line "FAILED planted step without a secret; no secret reached a result"
  assert_line "ok public division beside a secret"
}

# This reaches AVX-512, which valgrind cannot run.
@test "no kernel of any instruction set holds a division" {
  need_watch
  local objects
  mapfile -t objects < <(find "${FETOOL%/*}/CMakeFiles" -path '*per_isa*' -name '*.o')
  objdump -dr --no-show-raw-insn "${objects[@]}" >kernels.txt
  grep -q vpmadd52 kernels.txt
  run grep -E $'\t(f?i?|v)(div|sqrt)|__u?(div|mod)' kernels.txt
  assert_failure 1
}
