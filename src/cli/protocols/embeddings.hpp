#pragma once

#include "cli/protocols/invocation.hpp"
#include "core/biometrics/embedding.hpp"

namespace fetool {

// What a 1:N protocol's setup says of its embeddings.
struct EmbeddingTask {
  embedding::Rule rule;
  std::size_t length;
  std::size_t probes_at_once;  // In one exchange on one machine.
};

// The arguments of the steps that take embeddings, which are read from the command's inputs.
ArgumentList embedding_arguments(EmbeddingTask (*task_of)(Site&));

}  // namespace fetool
