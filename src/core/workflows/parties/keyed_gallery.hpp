#pragma once

#include "core/store/block_gallery.hpp"
#include "core/workflows/parties/party.hpp"

// What the servers of the 1:N protocols have in common.
namespace fetool {

// A line for each id.
void write_ids(ByteWriter& out, std::span<const std::string> ids);
std::vector<std::string> read_ids(ByteView bytes, const std::string& file);

using OpenBlock = std::function<FileReader(const store::GalleryBlock&)>;

// The server's gallery, locked for as long as this lives.
class KeyedGallery : public store::BlockGallery {
 public:
  // For `inspect`.
  static Json facts(const store::Database& database);

  KeyedGallery(Party& server, std::size_t slots_per_block, store::Access access);

  // Bad input, with what to do about it, unless the file's header names the gallery's key.
  void require_key(const FileReader& file) const;

  // Of one person, or if the id is empty of everyone.
  store::Roster roster_for(const std::string& id) const {
    return id.empty() ? roster() : roster_of(id);
  }
  // The result borrows the gallery.
  OpenBlock opener() const {
    return [this](const store::GalleryBlock& block) { return open(block); };
  }

  // Takes an enrolment, whose last chunk has its ids, and which is good only once. `store` adds its
  // templates. Returns their number.
  std::size_t admit(const Message& enrolment,
                    const std::function<void(const std::vector<std::string>& ids)>& store) const;

  // The steps of `gallery list`, `remove` and `check`. Removing commits, and returns how many.
  void list(Call& call) const;
  std::size_t remove_operands(const Call& call);
  void check(Call& call, const std::function<void(const store::GalleryBlock&)>& read_block) const;

 private:
  Party& server_;
};

}  // namespace fetool
