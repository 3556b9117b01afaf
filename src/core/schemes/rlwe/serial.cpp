#include "core/schemes/rlwe/serial.hpp"

#include "core/base/declassify.hpp"
#include "core/base/error.hpp"
#include "core/math/ring/packing.hpp"

namespace fetool::rlwe {
namespace {

std::int64_t largest_function_secret(const Parameters& p) {
  return static_cast<std::int64_t>(p.length) * p.bound_y *
         random::Gaussian(p.sigma1).largest_sample();
}

bool has_narrow_secret(const Parameters& p) {
  return largest_function_secret(p) <= INT32_MAX;
}

void expect_chunks(const HeldChunks& chunks, std::size_t count) {
  if (chunks.size() != count) {
    throw bad_input("{}: damaged: it has the wrong number of rows", chunks.name());
  }
}

}  // namespace

const std::vector<std::string>& lattice_fields() {
  static const std::vector<std::string> names{"degree", "primes", "sigma1", "sigma2", "sigma3"};
  return names;
}

Json lattice_to_json(const Parameters& p) {
  return {{"degree", p.degree},
          {"primes", p.primes},
          {"sigma1", p.sigma1},
          {"sigma2", p.sigma2},
          {"sigma3", p.sigma3}};
}

Parameters parameters_from_json(const Task& task, const Json& object) {
  Parameters parameters{task,
                        static_cast<std::size_t>(integer_field(object, "degree", 1, INT32_MAX)),
                        words_field(object, "primes"),
                        real_field(object, "sigma1", 0, 1e18),
                        real_field(object, "sigma2", 0, 1e18),
                        real_field(object, "sigma3", 0, 1e18)};
  check_parameters(parameters);
  return parameters;
}

void write_ciphertext(ByteWriter& out, const Scheme& scheme, const Ciphertext& ciphertext) {
  out.reserve(ciphertext_size(scheme.parameters, ciphertext.count));
  out.number<std::uint64_t>(ciphertext.count);
  for (std::size_t i = 0; i < scheme.ring.limbs(); ++i) {
    ring::write_packed(out, scheme.ring.limb(ciphertext.ct0, i), scheme.ring[i]);
    ring::write_packed(out, ciphertext.entries(i), scheme.ring[i]);
  }
}

Ciphertext read_ciphertext(ByteReader& in, const Scheme& scheme) {
  const auto count = in.number<std::uint64_t>();
  if (count < 1 || count > scheme.ring.degree()) {
    in.damaged("a batch has an impossible number of vectors");
  }
  // Taken first, so that a short file cannot ask for a large allocation.
  ByteReader packed(in.raw(ciphertext_size(scheme.parameters, count) - sizeof count), in.name());
  Ciphertext ciphertext(scheme, count);
  for (std::size_t i = 0; i < scheme.ring.limbs(); ++i) {
    ring::read_packed(packed, scheme.ring.limb(ciphertext.ct0, i), scheme.ring[i]);
    ring::read_packed(packed, ciphertext.entries(i), scheme.ring[i]);
  }
  return ciphertext;
}

std::uint64_t ciphertext_size(const Parameters& p, std::size_t count) {
  std::uint64_t size = sizeof(std::uint64_t);
  for (const std::uint32_t prime : p.primes) {
    size += ring::packed_size(p.degree, prime) + ring::packed_size(p.length * count, prime);
  }
  return size;
}

void write_function_secret(ByteWriter& out, const Parameters& parameters,
                           std::span<const std::int64_t> secret) {
  if (has_narrow_secret(parameters)) {
    out.raw(bytes_of(SecretBuffer<std::int32_t>(secret.begin(), secret.end())));
  } else {
    out.raw(bytes_of(secret));
  }
}

SecretBuffer<std::int64_t> read_function_secret(ByteReader& in, const Parameters& parameters) {
  if (has_narrow_secret(parameters)) {
    SecretBuffer<std::int32_t> narrow(parameters.degree);
    in.fill(narrow);
    return {narrow.begin(), narrow.end()};
  }
  SecretBuffer<std::int64_t> secret(parameters.degree);
  in.fill(secret);
  const auto bound = static_cast<std::uint64_t>(largest_function_secret(parameters));
  std::uint64_t outside = 0;
  for (const std::int64_t value : secret) {
    outside |= static_cast<std::uint64_t>(static_cast<std::uint64_t>(value) + bound > 2 * bound);
  }
  if (declassified(outside != 0)) {
    in.damaged("a coefficient is out of range");
  }
  return secret;
}

std::uint64_t function_secret_size(const Parameters& parameters) {
  return parameters.degree * (has_narrow_secret(parameters) ? 4 : 8);
}

void write_public_key(ChunkWriter& out, const Scheme& scheme, const PublicKey& key) {
  out.chunk(key.a_seed);
  for (std::size_t row = 0; row < scheme.parameters.length; ++row) {
    out.chunk(bytes_of(key.row(row, 0)));
  }
}

PublicKey read_public_key(const HeldChunks& chunks, std::size_t first, const Scheme& scheme,
                          std::size_t chunks_after) {
  expect_chunks(chunks, first + 1 + scheme.parameters.length + chunks_after);
  PublicKey key;
  ByteReader seed = chunks.fields(first);
  seed.fill(key.a_seed);
  seed.expect_end();
  key.row = [&chunks, &scheme, first](std::size_t row, std::size_t) {
    const auto residues = chunks.numbers<std::uint32_t>(first + 1 + row, scheme.ring.words());
    if (!scheme.ring.holds(residues)) {
      throw bad_input("{}: damaged: a residue is out of range", chunks.name());
    }
    return residues;
  };
  return key;
}

std::uint64_t public_key_file_size(const Header& header, const Parameters& p) {
  return predict_file_size(header, {{sizeof(Seed)}, {4 * p.degree * p.primes.size(), p.length}});
}

void write_master_key(ChunkWriter& out, const Scheme& scheme, const MasterKey& key) {
  for (std::size_t block = 0; block < block_count(scheme.parameters); ++block) {
    out.chunk(bytes_of(key.block(block, 0)));
  }
}

MasterKey read_master_key(const HeldChunks& chunks, const Scheme& scheme) {
  expect_chunks(chunks, block_count(scheme.parameters));
  return {[&chunks, &scheme](std::size_t block, std::size_t) {
    const Parameters& p = scheme.parameters;
    const auto secrets = chunks.numbers<std::int32_t>(block, rows_in_block(p, block) * p.degree);
    at_place(chunks.name() + ": damaged",
             [&] { check_within(secrets, scheme.key_noise.largest_sample()); });
    return secrets;
  }};
}

std::uint64_t master_key_file_size(const Header& header, const Parameters& p) {
  const std::size_t last = block_count(p) - 1;
  return predict_file_size(
      header, {{4 * p.degree * rows_per_block, last}, {4 * p.degree * rows_in_block(p, last)}});
}

}  // namespace fetool::rlwe
