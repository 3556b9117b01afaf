#pragma once

#include <string>

#include "core/base/memory.hpp"

namespace fetool {

// A square of shades from 0 (black) to 1 (white), row by row.
struct GreyImage {
  SecretBuffer<double> shades;
  std::string place;  // For messages.
};

}  // namespace fetool
