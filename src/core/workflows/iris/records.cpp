#include "core/workflows/iris/records.hpp"

#include <algorithm>

#include "core/schemes/rlwe/serial.hpp"

namespace fetool::iris {

void write_bits(ByteWriter& out, ByteView bits) {
  const std::span<std::uint8_t> packed = out.extend(divide_up(bits.size(), 8));
  std::ranges::fill(packed, 0);
  for (std::size_t i = 0; i < bits.size(); ++i) {
    packed[i / 8] |= static_cast<std::uint8_t>(bits[i] << i % 8);
  }
}

SecretBytes read_bits(ByteReader& in, std::size_t count) {
  const ByteView packed = in.raw(divide_up(count, 8));
  SecretBytes bits(count);
  for (std::size_t i = 0; i < count; ++i) {
    bits[i] = packed[i / 8] >> i % 8 & 1;
  }
  return bits;
}

SecretBytes record_to_bytes(const Settings& settings, const Record& record) {
  ByteWriter out;
  write_bits(out, record.padded_code);
  write_bits(out, record.padded_mask);
  out.raw(record.token_key);
  if (!settings.has_keyserver) {
    rlwe::write_function_secret(out, settings.parameters, record.function_secret);
  }
  return out.take();
}

Record record_from_bytes(const Settings& settings, ByteView bytes, const std::string& name) {
  ByteReader in(bytes, name);
  Record record{read_bits(in, settings.bits()), read_bits(in, settings.bits())};
  in.fill(record.token_key);
  if (!settings.has_keyserver) {
    record.function_secret = rlwe::read_function_secret(in, settings.parameters);
  }
  in.expect_end();
  return record;
}

SecretBytes challenge_to_bytes(const Challenge& challenge) {
  ByteWriter out;
  write_bits(out.raw(challenge.tag).raw(challenge.enrolment), challenge.padded_mask);
  return out.take();
}

Challenge read_challenge(const Settings& settings, ByteReader in) {
  Challenge challenge;
  in.fill(challenge.tag);
  in.fill(challenge.enrolment);
  challenge.padded_mask = read_bits(in, settings.bits());
  in.expect_end();
  return challenge;
}

SecretBytes probe_to_bytes(const Protocol& protocol, const Probe& probe) {
  ByteWriter out;
  out.raw(probe.challenge).raw(bytes_of(probe.overlaps));
  rlwe::write_ciphertext(out, protocol.scheme, probe.ciphertext);
  return out.take();
}

Probe read_probe(const Protocol& protocol, ByteReader in) {
  store::Tag challenge{};
  SecretBuffer<std::uint32_t> overlaps(protocol.rotations());
  in.fill(challenge);
  in.fill(overlaps);
  Probe probe{challenge, std::move(overlaps), rlwe::read_ciphertext(in, protocol.scheme)};
  in.expect_end();
  if (probe.ciphertext.count != protocol.rotations()) {
    in.damaged("it has the wrong number of rotations");
  }
  return probe;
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
