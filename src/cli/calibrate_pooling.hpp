#pragma once

#include "cli/calibration/calibrate.hpp"
#include "cli/print.hpp"
#include "core/schemes/grote/pooled_rates.hpp"

// The part of `calibrate` that is about grote's power pooling.
namespace fetool::cli {

constexpr OptionSpec pooling_option{
    "pooling", "exact|power",
    "power: also the thresholds and errors of grote's pools, by alpha and size"};

// At the report's threshold. A usage error unless its scores are cosine similarities.
std::vector<grote::PooledRate> pooled_rates_of(const calibration::Report& report);

std::string pooling_text(const std::vector<grote::PooledRate>& rates);
Json pooling_json(const std::vector<grote::PooledRate>& rates);

}  // namespace fetool::cli
