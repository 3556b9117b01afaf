#include "core/format/file_writer.hpp"

#include "core/format/frame.hpp"

namespace fetool {

FileWriter::FileWriter(Sink& sink, const Header& header, Passphrase* passphrase,
                       const std::string& name)
    : sink_(sink) {
  Json object = header_to_json(header);
  if (passphrase != nullptr) {
    object["protection"] = passphrase->new_protection(name);
  }
  header_text_ = json_line(object);
  ByteWriter start;
  start.raw(bytes_of(container::magic)).number(container::version);
  sink_.write(start.view());
  position_ = start.view().size();
  write_chunk(bytes_of(header_text_), false);
  if (passphrase != nullptr) {
    const Json& protection = object["protection"];
    cipher_.emplace(passphrase->key_for(protection, name), protection, bytes_of(header_text_));
  }
}

void FileWriter::write_chunk(ByteView bytes, bool last) {
  Bytes encrypted;
  if (cipher_) {
    encrypted = cipher_->encrypt(bytes, number_, last);
    bytes = encrypted;
  }
  const container::Frame frame{number_, last ? 1U : 0U, bytes.size(),
                               container::checksum_of(bytes, number_)};
  const std::array<std::uint8_t, 64> zeros{};
  const ByteView padding = ByteView(zeros).first(container::padding_at(position_));
  for (const ByteView piece : {padding, bytes_of(std::span(&frame, 1)), bytes}) {
    sink_.write(piece);
    position_ += piece.size();
  }
  chain_ = container::chain(chain_, frame);
  ++number_;
}

void FileWriter::finish() {
  const std::array<std::uint64_t, 1> marker{chain_};
  write_chunk(bytes_of(marker), true);
}

std::uint64_t predict_file_size(const Header& header, std::initializer_list<ChunkRun> chunks) {
  CountingSink empty;
  FileWriter(empty, header).finish();
  std::uint64_t total = empty.size();
  for (const auto& [size, count] : chunks) {
    total += count * round_up(size + sizeof(container::Frame), 64);
  }
  return total;
}

}  // namespace fetool
