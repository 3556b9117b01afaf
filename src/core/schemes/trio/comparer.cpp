#include "core/schemes/trio/comparer.hpp"

#include <algorithm>
#include <cstring>

#include "core/base/declassify.hpp"
#include "core/schemes/fss/sign_gate.hpp"

namespace fetool::trio {

Words Comparer::sum(const Three<Words>& words, Use seal, std::size_t index) const {
  Words total = draw_words(keys_.holders_stream(seal, index), words[server_a]->size());
  const std::uint32_t* const a = words[server_a]->data();
  const std::uint32_t* const b = words[server_b]->data();
  const std::uint32_t* const c = words[server_c]->data();
  for (std::size_t i = 0; i < total.size(); ++i) {
    total[i] = a[i] + b[i] + c[i] - total[i];
  }
  return total;
}

bool Comparer::is_well_formed(const Three<Words>& checks) const {
  std::uint32_t faults = 0;
  for (const std::uint32_t word : sum(checks, Use::check_seal, 0)) {
    faults |= word;
  }
  return declassified(faults) == 0;
}

Words Comparer::open(std::size_t slice, const Three<Slice>& parts) const {
  Words opened = sum({&parts[server_a]->words, &parts[server_b]->words, &parts[server_c]->words},
                     Use::word_seal, slice);
  declassify(opened.data(), opened.size() * sizeof(std::uint32_t));
  return opened;
}

Bits Comparer::compare(std::size_t slice, const Three<Slice>& parts) const {
  const Words opened = open(slice, parts);
  const std::size_t count = slicing_.comparisons_in(slice);
  ByteView corrections = parts[server_c]->corrections;
  Bits results(slicing_.gate_bits.size() * slicing_.bit_bytes_in(slice));
  std::uint8_t* out = results.data();
  for (std::size_t kind = 0; kind < slicing_.gate_bits.size(); ++kind) {
    const fss::SignGate gate(slicing_.gate_bits[kind]);
    const Seed seed = keys_.seed(server_c, Use::sign_gate, kind);
    for (std::size_t batch = 0; batch < slicing_.batches_in(slice); ++batch) {
      const std::size_t first = batch * fss::batch_size;
      fss::Batch<std::uint32_t> values{};
      for (std::size_t lane = 0; lane < std::min(fss::batch_size, count - first); ++lane) {
        values[lane] = opened[kind * count + first + lane] >> (32 - gate.bits());
      }
      fss::Batch<std::uint8_t> bits = gate.evaluate(
          static_cast<unsigned>(keys_.server), seed, slicing_.first_batch_of(slice) + batch,
          corrections.first(gate.correction_bytes()), values);
      corrections = corrections.subspan(gate.correction_bytes());
      for (std::size_t lane = 0; lane < fss::batch_size; lane += 8) {
        // The product gathers the low bit of each byte in the top byte.
        std::uint64_t eight = 0;
        std::memcpy(&eight, &bits[lane], sizeof eight);
        *out++ = static_cast<std::uint8_t>(eight * 0x0102'0408'1020'4080 >> 56);
      }
      wipe(bits.data(), bits.size());
    }
  }
  return results;
}

// C knows f and g, and so must not see these bits either.
random::Stream Comparer::opening_seal(std::size_t holder, std::size_t slice) const {
  return keys_.holders_stream(holder == server_a ? Use::opening_seal : Use::opening_seal_of_b,
                              slice);
}

Bits Comparer::conceal(std::size_t slice, Bits results) const {
  toggle(results, keys_.stream(server_c, Use::triple, slice));
  toggle(results, opening_seal(keys_.server, slice));
  return results;
}

// With u' = u ^ f and o' = o ^ g in the open, u & o = h ^ u' & g ^ o' & f ^ u' & o'.
Bits Comparer::conjoin(std::size_t slice, const Bits& from_a, const Bits& from_b,
                       ByteView triples) const {
  const std::size_t size = slicing_.bit_bytes_in(slice);
  Bits opened(2 * size);
  std::ranges::transform(from_a, from_b, opened.begin(), std::bit_xor());
  toggle(opened, opening_seal(server_a, slice));
  toggle(opened, opening_seal(server_b, slice));

  SecretBytes own(3 * size);
  keys_.stream(server_c, Use::triple, slice).fill(own);
  const auto h = std::span(own).last(size);
  if (keys_.server == server_b) {
    std::ranges::copy(triples, h.begin());
    toggle(h, keys_.stream(server_c, Use::triple_seal, slice));
  }
  const std::uint8_t adds_product = keys_.server == server_a ? 0xff : 0;
  Bits both(size);
  for (std::size_t i = 0; i < size; ++i) {
    const std::uint8_t u = opened[i];
    const std::uint8_t o = opened[size + i];
    both[i] = h[i] ^ (u & own[size + i]) ^ (o & own[i]) ^ (u & o & adds_product);
  }
  return both;
}

}  // namespace fetool::trio
