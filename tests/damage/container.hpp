#pragma once

#include "changes.hpp"
#include "core/format/json.hpp"

namespace fetool::damage {

// A container taken apart as docs/formats lays it out, with none of fetool's checks. Seals are
// opened, and a message's signature is left off. Under a passphrase the chunks stay encrypted.
struct Container {
  struct Chunk {
    std::string bytes;
    const Identity* sealed_to = nullptr;
  };

  Container(std::string_view bytes, const std::vector<Identity>& parties);
  // With new checksums, and sealed and signed again.
  std::string to_bytes() const;

  Json header;
  std::vector<Chunk> chunks;
  const Identity* sender = nullptr;
  std::string encrypted_end;
  std::vector<std::size_t> frames;  // Where each began.
};

bool is_container(std::string_view bytes);

}  // namespace fetool::damage
