#pragma once

#include "cli/calibration/calibrate.hpp"

// The part of `calibrate` that says what its threshold is worth in a gallery.
namespace fetool::cli {

// The share of strangers who match someone among `size` people, at this false match rate.
calibration::Rate in_gallery(const calibration::Rate& rate, std::uint64_t size);

// A few powers of ten, and the user's own size, in rising order.
std::vector<std::uint64_t> gallery_sizes(const calibration::Report& report);

// A sentence for each way in which the report's threshold would not serve.
std::vector<std::string> cautions_for(const calibration::Report& report);

}  // namespace fetool::cli
