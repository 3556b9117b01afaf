#pragma once

#include <functional>

#include "core/workflows/common/call.hpp"
#include "core/workflows/monchi/protocol.hpp"

// Each reads the embeddings of the call's inputs, and hands them on, encoded, in batches: the
// probes of one pass, or the templates of scheme.bundles_at_once() blocks.
namespace fetool::monchi {

using TakeRows = std::function<void(std::span<const std::int32_t>)>;

void read_probes(Call& call, const Scheme& scheme, const TakeRows& take);

// Returns their ids. A batch of lookalikes is refused only once all of it has been handed on.
std::vector<std::string> read_templates(Call& call, const Scheme& scheme, const TakeRows& take);

}  // namespace fetool::monchi
