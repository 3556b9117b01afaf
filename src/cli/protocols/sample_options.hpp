#pragma once

#include "cli/commands/workflow.hpp"
#include "core/protocol/sample_settings.hpp"

// The options of `setup` that say what the samples are, in any protocol. Each pair of functions
// gives the parameters that SampleSettings reads.
namespace fetool {

// --layout, --threshold, --shifts and --min-bits
const OptionSpecs& eye_options();
Json choose_eye_params(const Options& options, const std::string& default_layout = "open-iris");
void warn_of_lax_eyes(const iris::Rule& rule, Description& description);

// --length, --threshold, --metric and --max-norm
const OptionSpecs& embedding_options();
Json choose_embedding_params(const Options& options);

// For a protocol that takes either: embeddings if there is a --length.
OptionSpecs sample_options();
Json choose_sample_params(const Options& options);

}  // namespace fetool
