#include <algorithm>
#include <vector>

#include <zlib.h>

#include "cli/input/faults.hpp"
#include "cli/input/file_kind.hpp"
#include "cli/input/limits.hpp"

namespace fetool::input {
namespace {

class Inflater {
 public:
  Inflater(std::shared_ptr<Source> packed, Wrapping wrapping)
      : packed_(std::move(packed)), is_gzip_(wrapping == Wrapping::gzip) {
    stream_.opaque = &blocks_;
    stream_.zalloc = [](void* blocks, uInt count, uInt size) -> void* {
      return static_cast<Blocks*>(blocks)->emplace_back(std::size_t{count} * size).data();
    };
    stream_.zfree = [](void* /*blocks*/, void* /*block*/) {};
    if (inflateInit2(&stream_, is_gzip_ ? MAX_WBITS + 16 : -MAX_WBITS) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;

  std::size_t read(std::span<std::uint8_t> into) {
    stream_.next_out = into.data();
    stream_.avail_out = static_cast<uInt>(std::min<std::size_t>(into.size(), 1 << 20));
    while (stream_.next_out == into.data() && !ended_) {
      const ByteView input = packed_->peek(std::size_t{16} << 10);
      stream_.next_in = const_cast<Bytef*>(input.data());  // zlib does not write to it.
      stream_.avail_in = static_cast<uInt>(input.size());
      const int status = inflate(&stream_, Z_NO_FLUSH);
      packed_->skip(input.size() - stream_.avail_in);
      refuse_if(status != Z_OK && status != Z_STREAM_END,
                "{}: its compressed data is damaged or cut short", packed_->name());
      if (status == Z_STREAM_END) {
        ended_ = !is_gzip_ || packed_->at_end();  // gzip files that were joined are one.
        inflateReset(&stream_);
      }
    }
    const std::size_t count = stream_.next_out - into.data();
    total_ += count;
    refuse_if(
        total_ > std::max(limits::inflated_bytes, limits::inflation_ratio * packed_->position()),
        Hint{"if that is right, give it without compression"},
        "{}: inflates past the limit of {} times its size", packed_->name(),
        limits::inflation_ratio);
    return count;
  }

 private:
  using Blocks = std::vector<SecretBytes>;

  std::shared_ptr<Source> packed_;
  bool is_gzip_;
  Blocks blocks_;
  z_stream stream_{};
  std::uint64_t total_ = 0;
  bool ended_ = false;
};

}  // namespace

Source inflated(std::shared_ptr<Source> packed, Wrapping wrapping) {
  std::string name = packed->name();
  const auto inflater = std::make_shared<Inflater>(std::move(packed), wrapping);
  return Source::from_function([inflater](auto into) { return inflater->read(into); },
                               std::move(name));
}

}  // namespace fetool::input
