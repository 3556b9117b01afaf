#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/memory.hpp"

// The embeddings that a step of a 1:N protocol asks its caller for.
namespace fetool::identification {

// The probes of one search; at least one.
struct Probes {
  SecretBuffer<double> values;      // End to end.
  std::vector<std::string> places;  // Where each came from, for errors.

  std::size_t size() const { return places.size(); }

  template <class Take>
  void for_each(Take take) const {
    const std::size_t length = values.size() / size();
    for (std::size_t row = 0; row < size(); ++row) {
      at_place(places[row], [&] { take(std::span(values).subspan(row * length, length)); });
    }
  }
};

// People to enrol, who may be too many to hold.
struct Newcomers {
  using Take = std::function<void(std::span<const double>)>;
  // Calls `take` with each embedding, and returns their ids.
  std::function<std::vector<std::string>(const Take& take)> read;
};

// Sees how many people a probe matches, of those searched, before its answer is used up. It may
// refuse.
struct HitCheck {
  std::function<void(std::size_t probe, std::size_t hits, std::size_t searched)> check;
};

}  // namespace fetool::identification
