#include "core/schemes/bgv/encrypt.hpp"

#include <algorithm>

#include "core/base/parallel.hpp"
#include "core/random/ternary.hpp"

namespace fetool::bgv {
namespace {

struct EncryptionScratch {
  explicit EncryptionScratch(std::size_t degree)
      : ternary(degree), errors(2 * degree), mask(degree), term(degree) {}

  SecretBuffer<std::int64_t> ternary;
  SecretBuffer<std::int64_t> errors;
  SecretBuffer<std::uint32_t> mask;
  SecretBuffer<std::uint32_t> term;
};

// add_message(bundle, part, coefficients) adds m to t e0.
template <class AddMessage>
std::vector<Bundle> encrypt_bundles(const Context& context, const PublicKey& key, std::size_t count,
                                    const Seed& seed, AddMessage add_message) {
  enum Purpose : std::uint16_t { for_mask, for_errors };
  const ring::Ring& ring = context.ring();
  const std::size_t parts = context.layout().parts;
  std::vector<Bundle> bundles;
  bundles.reserve(count);
  while (bundles.size() < count) {
    bundles.emplace_back(context);
  }
  PerWorker<EncryptionScratch> scratches([&] { return EncryptionScratch(ring.degree()); });
  parallel_for(count * parts, [&](std::size_t index, std::size_t worker) {
    auto& [ternary, errors, mask, term] = scratches[worker];
    random::Stream mask_stream(seed, for_mask, index);
    random::sample_ternary(mask_stream, ternary);
    random::Stream error_stream(seed, for_errors, index);
    context.sample_error(error_stream, errors);
    add_message(index / parts, index % parts, std::span(errors).first(ring.degree()));
    for (std::size_t limb = 0; limb < ring.limbs(); ++limb) {
      ring[limb].reduce(mask, ternary, 1);
      ring[limb].forward(mask);
      for (std::size_t k = 0; k < 2; ++k) {
        ring[limb].reduce(term, std::span(errors).subspan(k * ring.degree(), ring.degree()));
        ring[limb].forward(term);
        ring[limb].multiply(term, mask, ring.limb(k == 0 ? key.b : key.a, limb), term);
        bundles[index / parts].set(index % parts, k, limb, term);
      }
    }
  });
  return bundles;
}

std::span<const std::int32_t> features_of(const Layout& layout, std::span<const std::int32_t> rows,
                                          std::size_t row, std::size_t part) {
  const std::size_t first = part * layout.width;
  return rows.subspan(row * layout.length + first, std::min(layout.width, layout.length - first));
}

}  // namespace

std::vector<Bundle> encrypt_probes(const Context& context, const PublicKey& key,
                                   std::span<const std::int32_t> rows, const Seed& seed) {
  const Layout& layout = context.layout();
  return encrypt_bundles(context, key, rows.size() / layout.length, seed,
                         [&](std::size_t probe, std::size_t part, std::span<std::int64_t> message) {
                           const auto features = features_of(layout, rows, probe, part);
                           message[0] += features[0];
                           for (std::size_t j = 1; j < features.size(); ++j) {
                             message[message.size() - j] -= features[j];  // X^-j = -X^(n - j)
                           }
                         });
}

std::vector<Bundle> encrypt_templates(const Context& context, const PublicKey& key,
                                      std::span<const std::int32_t> rows, const Seed& seed) {
  const Layout& layout = context.layout();
  const std::size_t count = rows.size() / layout.length;
  return encrypt_bundles(context, key, divide_up(count, layout.slots), seed,
                         [&](std::size_t block, std::size_t part, std::span<std::int64_t> message) {
                           const std::size_t first = block * layout.slots;
                           for (std::size_t slot = 0; slot < std::min(layout.slots, count - first);
                                ++slot) {
                             const auto features = features_of(layout, rows, first + slot, part);
                             for (std::size_t j = 0; j < features.size(); ++j) {
                               message[slot * layout.width + j] += features[j];
                             }
                           }
                         });
}

}  // namespace fetool::bgv
