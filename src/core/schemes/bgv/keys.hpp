#pragma once

#include <array>

#include "core/base/bytes.hpp"
#include "core/schemes/bgv/context.hpp"

namespace fetool::bgv {

// Polynomials in keys are evaluations, prepared for multiplying.
struct PublicKey {
  Buffer<std::uint32_t> b;  // t e - a s
  Buffer<std::uint32_t> a;
};

// One holder's uniform shares of s and of s^2. With the second, products need no relinearising.
struct KeyShare {
  unsigned holder;
  SecretBuffer<std::uint32_t> linear;
  SecretBuffer<std::uint32_t> square;
};

struct Keys {
  PublicKey public_key;
  std::array<KeyShare, 2> shares;
};

// s itself is wiped before this returns.
Keys generate_keys(const Context& context, const Seed& seed);

// Equal runs of residues for each limb, bit-packed.
void write_limbs(ByteWriter& out, const ring::Ring& ring, ring::ConstResidues residues);
void read_limbs(ByteReader& in, const ring::Ring& ring, ring::Residues residues);

void write_key(ByteWriter& out, const Context& context, const PublicKey& key);
void write_key(ByteWriter& out, const Context& context, const KeyShare& share);
PublicKey read_public_key(ByteReader& in, const Context& context);
KeyShare read_key_share(ByteReader& in, const Context& context, unsigned holder);

}  // namespace fetool::bgv
