#pragma once

#include "cli/functions/integer_task.hpp"
#include "core/math/pairing/curve.hpp"

// The parameters of the three workflows that are built on the pairing.
namespace fetool::pairing {

// How one of them differs from the others.
struct Traits {
  std::string_view name;
  std::size_t most_length;
  int degree;  // Of the result, in x.
  bool has_clients;
  bool hides_weights = false;
};

struct Settings {
  IntegerTask task;
  const Curve* curve;
  int degree;
  std::size_t clients;  // 1 where the scheme has none.
  std::size_t weights;  // In one row of y.
  std::int64_t largest_result;

  functions::Shape shape() const { return {task.length, clients, degree == 2}; }
};

OptionSpecs setup_options(const Traits& traits);

// Bad input if a result could be too large for the logarithm.
Settings settings_from_json(const Traits& traits, const Json& params);

// With no sizes the preset's are used, and with --params it supplies any that are left out.
Json choose_params(const Traits& traits, const Options& options);

// All but the sizes of files.
Description describe_settings(const Settings& settings);

// The bytes of so many points of G1 and G2.
std::uint64_t size_of_points(const Curve& curve, std::size_t in_g1, std::size_t in_g2);

// The sizes of ciphertext files in which each vector takes one chunk of `size` bytes.
Json ciphertext_sizes(const Setup& setup, std::uint64_t size);

}  // namespace fetool::pairing
