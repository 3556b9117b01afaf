#include "core/protocols/iris/messages.hpp"

#include <algorithm>
#include <set>

#include "core/protocol/site.hpp"
#include "core/schemes/rlwe/serial.hpp"

namespace fetool::iris {
namespace {

// A byte for each bit in memory, and eight to a byte, low bit first, in a file.
void bits_field(Chunk& chunk, SecretBytes& bits, std::size_t count) {
  const auto write = [&](ByteWriter& out) {
    const std::span<std::uint8_t> packed = out.extend(divide_up(count, 8));
    std::ranges::fill(packed, 0);
    for (std::size_t i = 0; i < count; ++i) {
      packed[i / 8] |= static_cast<std::uint8_t>(bits[i] << i % 8);
    }
  };
  chunk.either(write, [&](ByteReader& in) {
    const ByteView packed = in.raw(divide_up(count, 8));
    bits.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      bits[i] = packed[i / 8] >> i % 8 & 1;
    }
  });
}

void secret_field(Chunk& chunk, const Settings& settings, SecretBuffer<std::int64_t>& secret) {
  chunk.either(
      [&](ByteWriter& out) { rlwe::write_function_secret(out, settings.parameters, secret); },
      [&](ByteReader& in) { secret = rlwe::read_function_secret(in, settings.parameters); });
}

void record_fields(Chunk& chunk, const Settings& settings, Record& record) {
  bits_field(chunk, record.padded_code, settings.bits());
  bits_field(chunk, record.padded_mask, settings.bits());
  chunk.array(record.token_key);
  if (!settings.has_keyserver) {
    secret_field(chunk, settings, record.function_secret);
  }
}

}  // namespace

const Scheme& scheme_of(const Party& party) {
  return party.site().common<Scheme>();
}

SecretBytes record_to_bytes(const Settings& settings, Record record) {
  ByteWriter out;
  Chunk chunk(out);
  record_fields(chunk, settings, record);
  return out.take();
}

Record record_from_bytes(const Settings& settings, ByteView bytes, const std::string& name) {
  ByteReader in(bytes, name);
  Chunk chunk(in);
  Record record;
  record_fields(chunk, settings, record);
  in.expect_end();
  return record;
}

void Person::fields(Wire& wire) {
  const Scheme& scheme = scheme_of(wire.party());
  wire.sealed(server_role, [&](Chunk& chunk) {
    login::id_field(chunk, id);
    Record parts = chunk.reading() ? Record() : record_from_bytes(scheme, record, id);
    record_fields(chunk.array(enrolment), scheme, parts);
    record = record_to_bytes(scheme, std::move(parts));
    further_fields(chunk);
  });
}

void Challenge::fields(Wire& wire) {
  const Scheme& scheme = scheme_of(wire.party());
  wire.chunk([&](Chunk& chunk) {
    chunk.array(tag).each(samples, [&](Enrolled& sample) {
      bits_field(chunk.array(sample.tag), sample.padded_mask, scheme.bits());
    });
  });
  // One that came twice would be answered twice under the same pads.
  std::set<store::Tag> tags;
  for (const Enrolled& sample : samples) {
    tags.insert(sample.tag);
  }
  wire.require(!tags.empty() && tags.size() <= store::most_samples && tags.size() == samples.size(),
               "its list of samples is impossible");
  if (scheme.has_keyserver) {
    wire.sealed_for_one("keyserver", [&](Chunk& chunk) {
      for (Enrolled& sample : samples) {
        bits_field(chunk, sample.padded_code, scheme.bits());
      }
    });
  }
}

void KeyGrant::fields(Wire& wire) {
  wire.sealed(server_role, [&](Chunk& chunk) {
    chunk.array(challenge).each(function_secrets, [&](SecretBuffer<std::int64_t>& secret) {
      secret_field(chunk, scheme_of(wire.party()), secret);
    });
  });
}

void Attempt::fields(Wire& wire) {
  const rlwe::Scheme& lattice = scheme_of(wire.party()).lattice;
  wire.enclosed(challenge);
  wire.enclosed(grant);
  const auto write = [&](ChunkWriter& out) {
    for (const rlwe::PublicKey& key : public_keys) {
      rlwe::write_public_key(out, lattice, key);
    }
  };
  wire.either(write, [&](const HeldChunks& chunks, std::size_t first) {
    const std::size_t each = 1 + lattice.parameters.length;
    for (std::size_t after = std::max<std::size_t>((chunks.size() - first) / each, 1);
         after-- > 0;) {
      public_keys.push_back(
          rlwe::read_public_key(chunks, first + public_keys.size() * each, lattice, after * each));
    }
    return chunks.size() - first;
  });
}

void Probe::fields(Wire& wire) {
  const Scheme& scheme = scheme_of(wire.party());
  const auto signed_fields = [&](Chunk& chunk) {
    chunk.array(challenge).each(counts, [&](Counts& own) {
      chunk.array(own.overlaps, scheme.rotations());
      chunk.either(
          [&](ByteWriter& out) { rlwe::write_ciphertext(out, scheme.lattice, *own.ciphertext); },
          [&](ByteReader& in) { own.ciphertext = rlwe::read_ciphertext(in, scheme.lattice); });
      chunk.require(own.ciphertext->count == scheme.rotations(),
                    "it has the wrong number of rotations");
    });
  };
  wire.sealed(server_role,
              [&](Chunk& chunk) { token.fields(wire, chunk, "fetool iris probe", signed_fields); });
  if (scheme.has_keyserver) {
    wire.enclosed(grant);
  }
}

Json predict_sizes(const Setup& setup, const Settings& settings) {
  constexpr std::uint64_t tag = sizeof(store::Tag);
  constexpr std::uint64_t sealing = 80;
  constexpr ChunkRun signature{sizeof(Signature)};
  const rlwe::Parameters& p = settings.parameters;
  const std::uint64_t bits = divide_up(settings.bits(), 8);
  const std::uint64_t secret = rlwe::function_secret_size(p);
  const std::uint64_t keyserver = settings.has_keyserver ? 1 : 0;
  const auto message = [&](const char* kind, std::initializer_list<ChunkRun> chunks) {
    return predict_file_size({kind, setup, {{"sender", "client"}}}, chunks);
  };
  const std::uint64_t record = 2 * bits + sizeof(VerifyingKey) + (1 - keyserver) * secret;
  const std::uint64_t challenge =
      message("challenge", {{2 * tag + bits}, {sealing + bits, keyserver}, signature});
  const std::uint64_t grant = message("key-grant", {{sealing + tag + secret}, signature});
  const std::uint64_t probe = sealing + sizeof(Signature) + tag + 4 * settings.rotations() +
                              rlwe::ciphertext_size(p, settings.rotations());
  Json sizes{{"token", predict_file_size({"token", setup}, {{tag + sizeof(Seed)}})},
             {"enrolment", message("enrolment", {{sealing + 16 + tag + record}, signature})},
             {"challenge", challenge}};
  if (settings.has_keyserver) {
    sizes["attempt_keys"] = message("attempt-keys", {{challenge},
                                                     {grant},
                                                     {sizeof(Seed)},
                                                     {4 * p.degree * p.primes.size(), p.length},
                                                     signature});
  }
  sizes["probe"] = message("probe", {{probe}, {grant, keyserver}, signature});
  return sizes;
}

}  // namespace fetool::iris
