#pragma once

#include <string_view>

#include "core/base/memory.hpp"

// Runs the library's operations on secrets, and watches them. tests/constant_time/README.md has the
// method. Every byte from the system's generator is a secret here, without being marked.
namespace fetool::watch {

// Ends the last step and begins another. A step fails if a secret reaches a branch, an address or
// a division, if it makes the same keystream twice, or if it never calls expect_secret.
void step(std::string_view name);

bool under_valgrind();

void conceal_bytes(ByteView bytes);
void expect_secret_bytes(ByteView bytes);
void publish_bytes(ByteView bytes);

template <class Range>
Range concealed(Range values) {
  conceal_bytes(bytes_of(values));
  return values;
}

// Shows that valgrind followed a secret all the way to a result.
template <class Range>
void expect_secret(const Range& values) {
  expect_secret_bytes(bytes_of(values));
}

// The same, for a result that then becomes public, such as a ciphertext.
template <class Range>
void publish(const Range& values) {
  publish_bytes(bytes_of(values));
}

// Subjects. Each is a run of steps.
void samplers();
void rings();
void rlwe_scheme();
void iris_client();
void shade_login();
void bgv_scheme();
void comparison_gates();
void trio_scheme();
void grote_scheme();
void big_powers();
void paillier_scheme();
void face_scheme();
void curves();
void pairing_schemes();
void sum_scheme();
void face_maps();
void planted_leaks();

}  // namespace fetool::watch
