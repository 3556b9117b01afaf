#include "core/format/file_stream.hpp"

#include "core/base/error.hpp"

namespace fetool {

FileStream::FileStream(Source source, CopyTo copy_to)
    : name_(source.name()), copy_to_(copy_to), source_(std::move(source)) {
  source_->stop_reading_ahead();
}

void FileStream::take_source_back() {
  const std::shared_ptr<FrameReader> frames = std::move(latest_);
  if (!frames || frames->is_last_in_file()) {
    return;
  }
  if (frames.use_count() > 1) {
    frames->copy_rest(copy_to_);
  } else {
    frames->skip_rest();
  }
  source_ = frames->hand_over();
}

std::optional<FileReader> FileStream::next_file() {
  take_source_back();
  std::optional<Source> source = std::exchange(source_, std::nullopt);
  if (!source || source->at_end()) {
    return std::nullopt;
  }
  if (count_++ > 0) {
    if (!is_container(*source)) {
      throw bad_input("{}: damaged: there are bytes after its end", source->name());
    }
    source->continue_as(fmt::format("{} (file {})", name_, count_));
  }
  latest_ = std::make_shared<FrameReader>(std::move(*source));
  return FileReader(latest_, false);
}

FileReader FileStream::file() {
  std::optional<FileReader> next = next_file();
  if (!next) {
    throw bad_input("{}: {}", name_, count_ == 0 ? "is empty" : "ends too soon");
  }
  return std::move(*next);
}

}  // namespace fetool
