#pragma once

#include "core/format/header.hpp"
#include "core/protocol/sample_settings.hpp"
#include "core/schemes/rlwe/parameters.hpp"
#include "core/store/logins.hpp"

namespace fetool::iris {

constexpr std::string_view keyserver_scheme = "iris-keyserver";

// What the parameters in the header of every file come to.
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

rlwe::Task task_for(const Layout& layout);

}  // namespace fetool::iris
