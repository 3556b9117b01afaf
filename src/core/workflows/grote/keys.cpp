#include "core/workflows/grote/keys.hpp"

#include "core/base/parallel.hpp"
#include "core/random/system.hpp"
#include "core/schemes/ckks/serial.hpp"

namespace fetool::grote {
namespace {

constexpr std::string_view search_keys_extension = ".keys";

}  // namespace

NewKeys::NewKeys(const Scheme& scheme, std::int64_t generation)
    : name(fresh_key_name(generation)),
      seed(random::fresh_seed()),
      secret(scheme.context, seed),
      search(make_search_keys(scheme, secret, random::fresh_seed())),
      for_provider{name, ByteWriter().raw(seed).take()},
      for_gate{name, ckks::sample_to_bytes(
                         scheme.context,
                         ckks::make_public_key(scheme.context, secret, random::fresh_seed()))} {}

ckks::SecretKey secret_key_of(const Scheme& scheme, const Keyring& provider,
                              const std::string& name) {
  ByteReader in = provider.fields_of(name);
  Seed seed;
  in.fill(seed);
  in.expect_end();
  return {scheme.context, seed};
}

ckks::Sample public_key_of(const Scheme& scheme, const Keyring& gate, const std::string& name) {
  return ckks::read_sample(gate.fields_of(name), scheme.context, scheme.context.top());
}

ckks::SwitchingKeys search_keys_of(const Scheme& scheme, const Party& server,
                                   const std::string& name) {
  FileReader file(Source::open(server.folder() / search_keys_file(name)));
  file.expect(search_keys_kind, server.setup());
  if (text_detail(file, "key") != name) {
    file.damaged("it was written under another name");
  }
  std::size_t next = 0;
  const HeldChunks chunks = file.hold_chunks();
  ckks::SwitchingKeys keys = read_search_keys(scheme, chunks, next);
  if (next != chunks.size()) {
    file.damaged("it has too many chunks");
  }
  return keys;
}

void write_search_keys(ChunkWriter& out, const Scheme& scheme, const ckks::SwitchingKeys& keys) {
  for (const auto& [name, digits] : keys) {
    write_samples(out, scheme, digits);
  }
}

ckks::SwitchingKeys read_search_keys(const Scheme& scheme, const HeldChunks& chunks,
                                     std::size_t& next) {
  ckks::SwitchingKeys keys;
  std::vector<ckks::Sample*> digits;
  for (const auto& [name, limbs] : needed_keys(scheme.parameters)) {
    keys[name].resize(divide_up(limbs, scheme.context.special_limbs()), {limbs});
    for (ckks::Sample& digit : keys[name]) {
      digits.push_back(&digit);
    }
  }
  parallel_for(digits.size(), [&](std::size_t index, std::size_t /*worker*/) {
    *digits[index] =
        ckks::read_sample(chunks.fields(next + index), scheme.context, digits[index]->limbs, true);
  });
  next += digits.size();
  return keys;
}

// Only the number of a name from a message goes into a path.
std::string search_keys_file(const std::string& name) {
  return fmt::format("generation-{}{}", generation_of(name), search_keys_extension);
}

void store_search_keys(const Scheme& scheme, const Party& server, const std::string& name,
                       const ckks::SwitchingKeys& keys) {
  OutputFile file(server.folder() / search_keys_file(name), {.replace = true});
  FileWriter out(file, {std::string(search_keys_kind), server.setup(), {{"key", name}}});
  write_search_keys(out, scheme, keys);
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

void write_samples(ChunkWriter& out, const Scheme& scheme,
                   const std::vector<ckks::Sample>& samples) {
  for (const ckks::Sample& sample : samples) {
    out.chunk(ckks::sample_to_bytes(scheme.context, sample));
  }
}

std::vector<ckks::Sample> read_diagonals(const Scheme& scheme, const HeldChunks& chunks,
                                         std::size_t& next) {
  std::vector<ckks::Sample> diagonals(scheme.parameters.diagonals);
  parallel_for(diagonals.size(), [&](std::size_t index, std::size_t /*worker*/) {
    diagonals[index] =
        ckks::read_sample(chunks.fields(next + index), scheme.context, scheme.context.top());
  });
  next += diagonals.size();
  return diagonals;
}

}  // namespace fetool::grote
