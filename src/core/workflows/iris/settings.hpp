#pragma once

#include "core/biometrics/iris.hpp"
#include "core/schemes/rlwe/scheme.hpp"
#include "core/store/logins.hpp"
#include "core/workflows/common/workflow.hpp"

namespace fetool::iris {

constexpr std::string_view keyserver_scheme = "iris-keyserver";

struct Settings {
  bool has_keyserver = false;
  Layout layout;
  std::size_t shifts = 0;  // To each side.
  double threshold = 0;
  std::size_t min_bits = 0;
  store::LoginPolicy policy;
  rlwe::Parameters parameters;
  std::size_t full_bits = 0;  // See is_match.

  std::size_t bits() const { return layout.shape.bits(); }
  std::size_t rotations() const { return 2 * shifts + 1; }
};

Settings settings_of(const Setup& setup);

// The settings with the scheme that they name, which every step needs.
struct Protocol : Settings {
  explicit Protocol(const Settings& settings) : Settings(settings), scheme(parameters) {}
  // Blames the call's key for any fault.
  explicit Protocol(const Call& call);

  rlwe::Scheme scheme;
};

const OptionSpecs& setup_options();
Json plan(const Options& options);
Description describe(const Setup& setup);

}  // namespace fetool::iris
