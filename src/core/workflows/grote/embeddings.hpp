#pragma once

#include <functional>

#include "core/workflows/common/call.hpp"

namespace fetool::grote {

// Calls `take` with each embedding of the call's inputs, normalised, and its id if its file has
// one.
void read_embeddings(
    Call& call, std::size_t length,
    const std::function<void(std::span<const double>, const std::optional<std::string>&)>& take);

}  // namespace fetool::grote
