#pragma once

#include "core/format/json.hpp"
#include "core/protocols/monchi/encoding.hpp"
#include "core/schemes/bgv/context.hpp"

namespace fetool::monchi {

constexpr std::int64_t most_length = embedding::most_length;
constexpr std::int64_t most_capacity = 1'000'000'000;
constexpr double least_real = 1e-12;
constexpr double most_real = 1e12;

// What the parameters in the header of every file come to.
struct Settings {
  Encoding encoding;
  std::uint64_t capacity;  // A hint, which has done its work once `width` is chosen.
  std::size_t width;       // Features of one template in one polynomial.
  bgv::Parameters ring;

  bgv::Layout layout() const { return {ring.degree, encoding.encoded_length(), width}; }
};

// Bad input unless the parameters are secure, and hold every score without overflow.
Settings settings_from_json(const Json& params);
// For Protocol::retune.
void retune(const Json& of_setup, Json& params);
bgv::Parameters ring_from_json(const Json& params, unsigned score_bits);
Error insecure_ring(const bgv::Parameters& ring);
unsigned least_plain_bits(const Encoding& encoding);
// How far the noise's deviation lies below q.
double spare_bits(const Settings& settings);

// Bytes on each link for one probe and full blocks, before framing, sealing and the ids.
struct Traffic {
  std::uint64_t probe;    // From the gate to the server.
  std::uint64_t scores;   // From the server to each holder.
  std::uint64_t masked;   // From each holder to the other.
  std::uint64_t answers;  // From each holder to the gate.
  std::uint64_t keys;     // From the dealer to each holder.
};

Traffic traffic_of(const Settings& settings, std::uint64_t templates);

}  // namespace fetool::monchi
