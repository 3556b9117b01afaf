#include "core/protocols/grote/search_keys.hpp"

#include "core/base/output_file.hpp"
#include "core/base/parallel.hpp"
#include "core/protocols/grote/messages.hpp"
#include "core/schemes/ckks/serial.hpp"

namespace fetool::grote {
namespace {

constexpr std::string_view search_keys_extension = ".keys";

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
  std::vector<ckks::Sample*> digits;
  for (const auto& [name, limbs] : needed_keys(scheme.parameters)) {
    keys[name].resize(divide_up(limbs, scheme.context.special_limbs()), {limbs});
    for (ckks::Sample& digit : keys[name]) {
      digits.push_back(&digit);
    }
  }
  parallel_for(digits.size(), [&](std::size_t index, std::size_t /*worker*/) {
    *digits[index] =
        ckks::read_sample(chunks.fields(first + index), scheme.context, digits[index]->limbs, true);
  });
  return digits.size();
}

// Only the number of a name from a message goes into a path.
std::string search_keys_file(const std::string& name) {
  return fmt::format("generation-{}{}", identification::generation_of(name), search_keys_extension);
}

ckks::SwitchingKeys load_search_keys(const Party& server, const std::string& name) {
  FileReader file(Source::open(server.folder() / search_keys_file(name)));
  file.expect(search_keys_kind, server.setup());
  if (text_detail(file, "key") != name) {
    file.damaged("it was written under another name");
  }
  const HeldChunks chunks = file.hold_chunks();
  ckks::SwitchingKeys keys;
  if (read_search_keys(scheme_of(server), chunks, 0, keys) != chunks.size()) {
    file.damaged("it has too many chunks");
  }
  return keys;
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
