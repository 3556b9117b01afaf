#pragma once

#include <functional>
#include <span>

#include "core/protocol/results.hpp"

// From the templates that a probe has matched to its verdict, which speaks of people.
namespace fetool::identification {

// What the party that decides is asked to do about many hits.
struct HitCheck {
  // Sees how many people a probe matches, of those searched, before its answer is used up. It may
  // refuse.
  std::function<void(std::size_t probe, std::size_t hits, std::size_t searched)> check;
  bool only_one = false;  // Several people make a result ambiguous.
};

// Each verdict comes with the id of every template that has matched. One that is ambiguous already
// stays so.
void conclude(Verdicts& verdicts, std::size_t people_searched, const HitCheck& hits);

// For conclude(): how many people these are. That matters only where a probe has matched a crowd,
// and is otherwise taken to be the number of ids, which is much quicker.
std::size_t people_among(std::span<const std::string> ids, const Verdicts& so_far);

}  // namespace fetool::identification
