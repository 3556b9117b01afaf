#pragma once

#include <array>

#include "core/base/bytes.hpp"
#include "core/schemes/bgv/context.hpp"

namespace fetool::bgv {

// What gates and enrollers encrypt with: an encryption of 0, with a uniform a. Polynomials in keys
// are evaluations, prepared for multiplying.
struct PublicKey {
  Buffer<std::uint32_t> b;  // t e - a s
  Buffer<std::uint32_t> a;
};

// One holder's uniform shares of s and of s^2, modulo q. With the second, products need no
// relinearising, and so gain no noise from it.
struct KeyShare {
  unsigned holder;
  SecretBuffer<std::uint32_t> linear;
  SecretBuffer<std::uint32_t> square;
};

// Everything that the dealer hands out.
struct Keys {
  PublicKey public_key;
  std::array<KeyShare, 2> shares;
};

// s itself is wiped before this returns.
Keys generate_keys(const Context& context, const Seed& seed);

// Equal runs of residues for each limb, bit-packed. Reading refuses one that is not below its
// prime.
void write_limbs(ByteWriter& out, const ring::Ring& ring, ring::ConstResidues residues);
void read_limbs(ByteReader& in, const ring::Ring& ring, ring::Residues residues);

void write_key(ByteWriter& out, const Context& context, const PublicKey& key);
void write_key(ByteWriter& out, const Context& context, const KeyShare& share);
PublicKey read_public_key(ByteReader& in, const Context& context);
KeyShare read_key_share(ByteReader& in, const Context& context, unsigned holder);

}  // namespace fetool::bgv
