#pragma once

#include <string>
#include <vector>

#include "core/base/memory.hpp"
#include "core/base/source.hpp"
#include "core/biometrics/grey_image.hpp"

namespace fetool::input {

// Larger images are refused from their header, before any pixel is read.
constexpr std::size_t longest_image_side = 4096;
constexpr std::size_t shortest_image_side = 16;

// Whether a file that starts with these bytes is an image that read_images knows.
bool looks_like_image(ByteView start);

// The images of a PGM, PPM, PNG or JPEG file, upright, grey, and stretched to side x side. Only PGM
// and PPM files can hold more than one. Every fault is bad input that names the file.
std::vector<GreyImage> read_images(Source& source, std::size_t side);

}  // namespace fetool::input
