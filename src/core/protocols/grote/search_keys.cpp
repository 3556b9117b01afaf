#include "core/protocols/grote/search_keys.hpp"

#include <set>

#include "core/base/huge_heap.hpp"
#include "core/base/output_file.hpp"
#include "core/base/parallel.hpp"
#include "core/protocols/grote/messages.hpp"
#include "core/schemes/ckks/serial.hpp"

namespace fetool::grote {
namespace {

constexpr std::string_view search_keys_extension = ".keys";

std::size_t hold_keys(const Scheme& scheme, const HeldChunks& chunks, std::size_t first,
                      ckks::SwitchingKeys& keys) {
  std::vector<ckks::Sample*> digits;
  for (const auto& [name, limbs] : needed_keys(scheme.parameters)) {
    keys[name].resize(divide_up(limbs, scheme.context.special_limbs()), {limbs});
    for (ckks::Sample& digit : keys[name]) {
      digits.push_back(&digit);
    }
  }
  parallel_for(digits.size(), [&](std::size_t index, std::size_t /*worker*/) {
    *digits[index] =
        ckks::hold_key_sample(chunks.fields(first + index), scheme.context, digits[index]->limbs);
  });
  return digits.size();
}

void unpack_keys(const Scheme& scheme, ckks::SwitchingKeys& keys,
                 const std::set<std::size_t>& but_for) {
  std::vector<ckks::Sample*> digits;
  for (auto& [name, key] : keys) {
    for (ckks::Sample& digit : key) {
      if (!but_for.contains(name)) {
        digits.push_back(&digit);
      }
    }
  }
  parallel_for(digits.size(), [&](std::size_t index, std::size_t /*worker*/) {
    ckks::unpack_key_sample(scheme.context, *digits[index]);
  });
}

}  // namespace

void write_search_keys(ChunkWriter& out, const Scheme& scheme, const ckks::SwitchingKeys& keys) {
  for (const auto& [name, digits] : keys) {
    for (const ckks::Sample& digit : digits) {
      out.chunk(ckks::sample_to_bytes(scheme.context, digit));
    }
  }
}

std::size_t read_search_keys(const Scheme& scheme, const HeldChunks& chunks, std::size_t first,
                             ckks::SwitchingKeys& keys) {
  const std::size_t count = hold_keys(scheme, chunks, first, keys);
  unpack_keys(scheme, keys, {});
  return count;
}

// Only the number of a name from a message goes into a path.
std::string search_keys_file(const std::string& name) {
  return fmt::format("generation-{}{}", identification::generation_of(name), search_keys_extension);
}

StoredSearchKeys::StoredSearchKeys(const Party& server, const std::string& name)
    : scheme_(scheme_of(server)),
      file_(std::make_unique<FileReader>(Source::open(server.folder() / search_keys_file(name)))) {
  use_huge_heap();
  file_->expect(search_keys_kind, server.setup());
  if (text_detail(*file_, "key") != name) {
    file_->damaged("it was written under another name");
  }
  chunks_ = file_->hold_chunks();
  if (hold_keys(scheme_, chunks_, 0, keys_) != chunks_.size()) {
    file_->damaged("it has too many chunks");
  }
  ckks::SwitchingKey& much_used = keys_.at(ckks::relinearisation);
  parallel_for(much_used.size(), [&](std::size_t digit, std::size_t /*worker*/) {
    ckks::unpack_key_sample(scheme_.context, much_used[digit]);
  });
}

void StoredSearchKeys::unpack_for_blocks() {
  std::set<std::size_t> rotations;
  for (std::size_t steps = 1; steps < scheme_.layout.diagonals; ++steps) {
    rotations.insert(ckks::rotation(scheme_.parameters.ckks, steps));
  }
  unpack_keys(scheme_, keys_, rotations);
}

void StoredSearchKeys::unpack() {
  if (file_) {
    unpack_keys(scheme_, keys_, {});
    chunks_ = {};
    file_.reset();
  }
}

void store_search_keys(const Party& server, const std::string& name,
                       const ckks::SwitchingKeys& keys) {
  OutputFile file(server.folder() / search_keys_file(name), {.replace = true});
  FileWriter out(file, {std::string(search_keys_kind), server.setup(), {{"key", name}}});
  write_search_keys(out, scheme_of(server), keys);
  out.finish();
  file.commit();
}

void delete_other_search_keys(const Party& server, const std::string& name) {
  for (const auto& entry : std::filesystem::directory_iterator(server.folder())) {
    const std::string file = entry.path().filename();
    if (file.starts_with("generation-") && file.ends_with(search_keys_extension) &&
        file != search_keys_file(name)) {
      std::filesystem::remove(entry.path());
    }
  }
}

}  // namespace fetool::grote
