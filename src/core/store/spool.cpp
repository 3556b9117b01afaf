#include "core/store/spool.hpp"

#include <fcntl.h>
#include <sodium.h>
#include <unistd.h>

#include "core/base/error.hpp"
#include "core/format/sodium.hpp"
#include "core/random/system.hpp"

namespace fetool::store {

Spool::Spool(std::filesystem::path folder, std::size_t batch_bytes)
    : folder_(std::move(folder)), batch_bytes_(batch_bytes), key_(random::fresh_seed()) {}

void Spool::toggle(std::span<std::uint8_t> batch, std::uint64_t number) const {
  start_sodium();
  static_assert(sizeof number == crypto_stream_chacha20_NONCEBYTES);
  crypto_stream_chacha20_xor(batch.data(), batch.data(), batch.size(),
                             bytes_of(std::span(&number, 1)).data(), key_.data());
}

void Spool::append(ByteView bytes) {
  if (held_.size() >= batch_bytes_ && !file_) {
    file_.emplace(open(folder_.c_str(), O_TMPFILE | O_RDWR, 0600));
  }
  while (held_.size() >= batch_bytes_ && file_.value().is_open()) {
    const auto batch = std::span(held_).first(batch_bytes_);
    toggle(batch, stored_++);
    file_.value().write_all(batch, folder_.string());
    held_.erase(held_.begin(), held_.begin() + std::ssize(batch));
  }
  held_.insert(held_.end(), bytes.begin(), bytes.end());
}

ByteView Spool::next_bytes() {
  const std::size_t number = taken_++;
  if (number >= stored_) {
    const ByteView rest = ByteView(held_).subspan((number - stored_) * batch_bytes_);
    return rest.first(std::min(batch_bytes_, rest.size()));
  }
  const Descriptor& file = file_.value();
  lseek(file.number(), static_cast<off_t>(number * batch_bytes_), SEEK_SET);
  read_back_.resize(batch_bytes_);
  for (std::span<std::uint8_t> rest = read_back_; !rest.empty();) {
    const std::size_t got = file.read_some(rest, folder_.string());
    if (got == 0) {
      throw Error(Failure::system, folder_.string() + ": a temporary file was cut short");
    }
    rest = rest.subspan(got);
  }
  toggle(read_back_, number);
  return read_back_;
}

}  // namespace fetool::store
