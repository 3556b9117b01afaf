#pragma once

#include "core/base/bytes.hpp"
#include "core/schemes/ckks/encryption.hpp"

// Values as bytes, bit-packed limb by limb. Their limbs and scale follow from the parameters, and
// are not written. A reader takes all of its input, and checks sizes and ranges.
namespace fetool::ckks {

// Of one polynomial.
std::uint64_t packed_size(const Parameters& parameters, std::size_t limbs, bool extended = false);

// The seed of the mask, then the body.
SecretBytes sample_to_bytes(const Context& context, const Sample& sample);
Sample read_sample(ByteReader in, const Context& context, std::size_t limbs, bool extended = false);

// A switching key's sample that stays in its bytes, which must outlive it. Each use then unpacks,
// and checks, one limb at a time inside the cache, until the whole is unpacked.
Sample hold_key_sample(ByteReader in, const Context& context, std::size_t limbs);
void unpack_body_limb(const Context& context, const Sample& sample, std::size_t index,
                      ring::Residues out);
void unpack_key_sample(const Context& context, Sample& sample);

SecretBytes ciphertext_to_bytes(const Context& context, const Ciphertext& ciphertext);
Ciphertext read_ciphertext(ByteReader in, const Context& context, std::size_t limbs, double scale);

}  // namespace fetool::ckks
