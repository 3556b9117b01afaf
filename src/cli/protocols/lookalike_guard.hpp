#pragma once

#include "cli/input/options.hpp"
#include "core/biometrics/embedding_batch.hpp"
#include "core/biometrics/sample.hpp"

// The refusals of people who match one another. Each is bad input, unless the options allow it.
namespace fetool {

constexpr OptionSpec lookalikes_option{"allow-lookalikes", "",
                                       "go on although most of these people match one another"};

// `advice` says what is probably wrong.
void refuse_lookalikes(const Options& options, const lookalikes::PairCount& count,
                       std::string_view advice);
void refuse_lookalikes(const Options& options, const embedding::Batch& batch);

// For a probe that matches `hits` of the `gallery` people who were searched.
void refuse_many_hits(const Options& options, const SampleKind& kind, std::uint64_t probe,
                      std::uint64_t hits, std::uint64_t gallery);

}  // namespace fetool
