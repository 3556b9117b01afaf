#pragma once

#include <functional>

#include "core/biometrics/embedding_batch.hpp"
#include "core/input/vector_reader.hpp"
#include "core/workflows/common/call.hpp"

namespace fetool::grote {

// Calls `take` with each embedding of the call's inputs, normalised, and the reader that
// is at it. Any `batch` gets each as it was written.
void read_embeddings(
    Call& call, std::size_t length,
    const std::function<void(std::span<const double>, const input::VectorReader&)>& take,
    embedding::Batch* batch = nullptr);

}  // namespace fetool::grote
