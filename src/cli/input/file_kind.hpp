#pragma once

#include "cli/input/options.hpp"
#include "core/base/source.hpp"

namespace fetool::input {

enum class FileKind { text, npy, npz, safetensors, fvecs };

// A user's file, with any gzip taken off.
struct Content {
  FileKind kind;
  std::shared_ptr<Source> source;
};

// Tells the kind from the first bytes. `file` must outlive the result. An empty file, or one of a
// kind that is not read, is bad input that says what it is. `wanted` is "vectors", "ids" or the
// like.
Content recognise(Source& file, const Options& options, std::string_view wanted);

// What `packed` holds in deflate's format, inflated as it is read. zlib's memory is wiped.
enum class Wrapping { none, gzip };
Source inflated(std::shared_ptr<Source> packed, Wrapping wrapping);

}  // namespace fetool::input
