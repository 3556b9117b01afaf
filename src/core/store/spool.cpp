#include "core/store/spool.hpp"

#include <algorithm>

#include <fcntl.h>
#include <sodium.h>
#include <unistd.h>

#include "core/base/error.hpp"
#include "core/format/sodium.hpp"
#include "core/random/system.hpp"

namespace fetool::store {

Spool::Spool(std::filesystem::path folder, std::size_t row_bytes, std::size_t most_held)
    : folder_(std::move(folder)),
      row_bytes_(row_bytes),
      most_held_(most_held),
      key_(random::fresh_seed()) {}

void Spool::toggle(std::span<std::uint8_t> row, std::uint64_t number) const {
  start_sodium();
  static_assert(sizeof number == crypto_stream_chacha20_NONCEBYTES);
  crypto_stream_chacha20_xor(row.data(), row.data(), row.size(),
                             bytes_of(std::span(&number, 1)).data(), key_.data());
}

void Spool::append(ByteView row) {
  if (held_.size() >= most_held_ && !file_) {
    file_.emplace(open(folder_.c_str(), O_TMPFILE | O_RDWR, 0600));
  }
  if (held_.size() >= most_held_ && file_.value().is_open()) {
    for (std::size_t start = 0; start < held_.size(); start += row_bytes_) {
      toggle(std::span(held_).subspan(start, row_bytes_), stored_++);
    }
    file_.value().write_all(held_, folder_.string());
    held_.clear();
  }
  const std::size_t end = held_.size();
  held_.resize(end + row_bytes_);
  std::ranges::copy(row, held_.data() + end);
}

void Spool::read(std::size_t row, std::span<std::uint8_t> bytes) const {
  if (row >= stored_) {
    std::copy_n(&held_[(row - stored_) * row_bytes_], row_bytes_, bytes.data());
    return;
  }
  if (pread(file_.value().number(), bytes.data(), row_bytes_,
            static_cast<off_t>(row * row_bytes_)) != static_cast<ssize_t>(row_bytes_)) {
    throw system_failure(folder_.string(), "read a temporary file");
  }
  toggle(bytes, row);
}

}  // namespace fetool::store
