#pragma once

#include "core/schemes/bgv/context.hpp"
#include "core/workflows/common/workflow.hpp"
#include "core/workflows/monchi/encoding.hpp"

namespace fetool::monchi {

struct Settings {
  Encoding encoding;
  std::uint64_t capacity;  // A hint, which has done its work once `width` is chosen.
  std::size_t width;       // Features of one template in one polynomial.
  bgv::Parameters ring;

  bgv::Layout layout() const { return {ring.degree, encoding.encoded_length(), width}; }
};

OptionSpecs setup_options();
Json plan(const Options& options);
// Bad input unless the parameters are secure, and hold every score without overflow.
Settings settings_from_json(const Json& params);
Description describe(const Setup& setup);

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
