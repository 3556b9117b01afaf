#pragma once

#include "core/base/source.hpp"

// Each gives the shades of one image, as in GreyImage. Their errors do not name the file.
namespace fetool::input {

// Leaves `source` at the next image, or at its end.
SecretBuffer<double> decode_netpbm(Source& source, std::size_t side);
SecretBuffer<double> decode_png(ByteView file, std::size_t side);
SecretBuffer<double> decode_jpeg(ByteView file, std::size_t side);

// Other bytes may follow a PNG or JPEG image, but a second image must not be lost in silence.
void refuse_second_image(ByteView rest);

}  // namespace fetool::input
