#include "core/schemes/ckks/serial.hpp"

#include "core/math/ring/packing.hpp"

namespace fetool::ckks {
namespace {

void write_polynomial(ByteWriter& out, const Context& context, const Polynomial& polynomial,
                      std::size_t limbs) {
  const ring::Ring& ring = context.ring();
  for (std::size_t i = 0; i < polynomial.size() / ring.degree(); ++i) {
    ring::write_packed(out, ring.limb(polynomial, i), ring[context.prime_of(i, limbs)]);
  }
}

Polynomial read_polynomial(ByteReader& in, const Context& context, std::size_t limbs,
                           bool extended) {
  const ring::Ring& ring = context.ring();
  const std::size_t all_limbs = limbs + (extended ? context.special_limbs() : 0);
  Polynomial polynomial(all_limbs * ring.degree());
  for (std::size_t i = 0; i < all_limbs; ++i) {
    ring::read_packed(in, ring.limb(polynomial, i), ring[context.prime_of(i, limbs)]);
  }
  return polynomial;
}

void skip_limbs(ByteReader& in, const Context& context, std::size_t limbs, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    in.raw(ring::packed_size(context.degree(), context.ring()[context.prime_of(i, limbs)].prime()));
  }
}

}  // namespace

std::uint64_t packed_size(const Parameters& parameters, std::size_t limbs, bool extended) {
  return limbs * ring::packed_size(parameters.degree, parameters.chain[0]) +
         (extended ? parameters.special.size() : 0) *
             ring::packed_size(parameters.degree, parameters.special[0]);
}

SecretBytes sample_to_bytes(const Context& context, const Sample& sample) {
  ByteWriter out;
  out.reserve(sample.seed.size() + bytes_of(sample.body).size());
  write_polynomial(out.raw(sample.seed), context, sample.body, sample.limbs);
  return out.take();
}

Sample read_sample(ByteReader in, const Context& context, std::size_t limbs, bool extended) {
  Sample sample{limbs};
  in.fill(sample.seed);
  sample.body = read_polynomial(in, context, limbs, extended);
  in.expect_end();
  expand_mask(context, sample);
  return sample;
}

Sample hold_key_sample(ByteReader in, const Context& context, std::size_t limbs) {
  Sample sample{limbs};
  in.fill(sample.seed);
  sample.packed = in;
  skip_limbs(in, context, limbs, limbs + context.special_limbs());
  in.expect_end();
  return sample;
}

void unpack_body_limb(const Context& context, const Sample& sample, std::size_t index,
                      ring::Residues out) {
  ByteReader in = sample.packed.value();
  skip_limbs(in, context, sample.limbs, index);
  ring::read_packed(in, out, context.ring()[context.prime_of(index, sample.limbs)]);
}

void unpack_key_sample(const Context& context, Sample& sample) {
  if (std::optional<ByteReader> in = sample.packed) {
    sample.body = read_polynomial(*in, context, sample.limbs, true);
    expand_mask(context, sample);
    sample.packed.reset();
  }
}

SecretBytes ciphertext_to_bytes(const Context& context, const Ciphertext& ciphertext) {
  ByteWriter out;
  out.reserve(2 * bytes_of(ciphertext.parts[0]).size());
  for (const Polynomial& part : ciphertext.parts) {
    write_polynomial(out, context, part, ciphertext.limbs);
  }
  return out.take();
}

Ciphertext read_ciphertext(ByteReader in, const Context& context, std::size_t limbs, double scale) {
  Ciphertext ciphertext{{}, limbs, scale};
  for (int part = 0; part < 2; ++part) {
    ciphertext.parts.push_back(read_polynomial(in, context, limbs, false));
  }
  in.expect_end();
  return ciphertext;
}

}  // namespace fetool::ckks
