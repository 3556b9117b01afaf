#include "core/schemes/bgv/keys.hpp"

#include "core/math/ring/packing.hpp"
#include "core/random/ternary.hpp"

namespace fetool::bgv {

Keys generate_keys(const Context& context, const Seed& seed) {
  enum Purpose : std::uint16_t { for_secret, for_error, for_uniform, for_shares };
  const ring::Ring& ring = context.ring();
  using Secret = SecretBuffer<std::uint32_t>;
  SecretBuffer<std::int64_t> coefficients(ring.degree());
  Secret secret(ring.words());
  Secret error(ring.words());
  random::Stream secret_stream(seed, for_secret, 0);
  random::sample_ternary(secret_stream, coefficients);
  ring.evaluate(secret, coefficients);
  ring.prepare(secret);
  random::Stream error_stream(seed, for_error, 0);
  context.sample_error(error_stream, coefficients);
  ring.evaluate(error, coefficients);
  ring.prepare(error);

  Keys keys{{Buffer<std::uint32_t>(ring.words()), Buffer<std::uint32_t>(ring.words())},
            {KeyShare{0, Secret(ring.words()), Secret(ring.words())},
             KeyShare{1, Secret(ring.words()), Secret(ring.words())}}};
  auto& [first, second] = keys.shares;
  random::Stream uniform_stream(seed, for_uniform, 0);
  ring.sample_uniform(keys.public_key.a, uniform_stream);
  random::Stream share_stream(seed, for_shares, 0);
  ring.sample_uniform(first.linear, share_stream);
  ring.sample_uniform(first.square, share_stream);

  // The product of two prepared factors is prepared too.
  Secret product(ring.degree());
  for (std::size_t i = 0; i < ring.limbs(); ++i) {
    ring[i].multiply(product, ring.limb(keys.public_key.a, i), ring.limb(secret, i));
    ring[i].subtract(ring.limb(keys.public_key.b, i), ring.limb(error, i), product);
    ring[i].subtract(ring.limb(second.linear, i), ring.limb(secret, i), ring.limb(first.linear, i));
    ring[i].multiply(product, ring.limb(secret, i), ring.limb(secret, i));
    ring[i].subtract(ring.limb(second.square, i), product, ring.limb(first.square, i));
  }
  return keys;
}

void write_limbs(ByteWriter& out, const ring::Ring& ring, ring::ConstResidues residues) {
  const std::size_t run = residues.size() / ring.limbs();
  for (std::size_t i = 0; i < ring.limbs(); ++i) {
    ring::write_packed(out, residues.subspan(i * run, run), ring[i]);
  }
}

void read_limbs(ByteReader& in, const ring::Ring& ring, ring::Residues residues) {
  const std::size_t run = residues.size() / ring.limbs();
  for (std::size_t i = 0; i < ring.limbs(); ++i) {
    ring::read_packed(in, residues.subspan(i * run, run), ring[i]);
  }
}

void write_key(ByteWriter& out, const Context& context, const PublicKey& key) {
  write_limbs(out, context.ring(), key.b);
  write_limbs(out, context.ring(), key.a);
}

void write_key(ByteWriter& out, const Context& context, const KeyShare& share) {
  write_limbs(out, context.ring(), share.linear);
  write_limbs(out, context.ring(), share.square);
}

PublicKey read_public_key(ByteReader& in, const Context& context) {
  const std::size_t words = context.ring().words();
  PublicKey key{Buffer<std::uint32_t>(words), Buffer<std::uint32_t>(words)};
  read_limbs(in, context.ring(), key.b);
  read_limbs(in, context.ring(), key.a);
  return key;
}

KeyShare read_key_share(ByteReader& in, const Context& context, unsigned holder) {
  const std::size_t words = context.ring().words();
  KeyShare share{holder, SecretBuffer<std::uint32_t>(words), SecretBuffer<std::uint32_t>(words)};
  read_limbs(in, context.ring(), share.linear);
  read_limbs(in, context.ring(), share.square);
  return share;
}

}  // namespace fetool::bgv
