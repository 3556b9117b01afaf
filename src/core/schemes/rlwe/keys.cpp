#include "core/schemes/rlwe/keys.hpp"

#include <algorithm>
#include <memory>

#include "core/base/declassify.hpp"
#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/base/progress.hpp"

namespace fetool::rlwe {
namespace {

template <class Narrow>
void narrow(std::span<Narrow> out, std::span<const std::int64_t> samples) {
  const std::size_t count = out.size();
#pragma omp simd
  for (std::size_t k = 0; k < count; ++k) {
    out[k] = static_cast<Narrow>(samples[k]);
  }
}

// Expands a seed into rows of the keys. Each s_i and e_i has a stream of its own.
class KeyExpander {
 public:
  struct Scratch {
    SecretBuffer<std::int64_t> samples;
    SecretBuffer<std::uint32_t> error;
    SecretBuffer<std::uint32_t> public_row;
    SecretBuffer<std::int32_t> secret_block;
    SecretBuffer<std::int16_t> small_parts;
  };

  KeyExpander(const Scheme& scheme, const Seed& seed, random::Expansion expansion)
      : scheme_(scheme), noise_(seed, expansion), scratch_([&scheme] {
          const std::size_t degree = scheme.ring.degree();
          return Scratch{SecretBuffer<std::int64_t>(degree), SecretBuffer<std::uint32_t>(degree),
                         SecretBuffer<std::uint32_t>(scheme.ring.words()),
                         SecretBuffer<std::int32_t>(rows_per_block * degree),
                         SecretBuffer<std::int16_t>(2 * kernels::sliding_rows * degree)};
        }) {
    random::Stream(seed, for_public_seed, 0).fill(a_seed_);
    declassify(a_seed_.data(), a_seed_.size());
    a_ = expand_a(scheme, a_seed_);
  }

  const Seed& a_seed() const { return a_seed_; }
  Scratch& scratch(std::size_t worker) { return scratch_[worker]; }

  // Writes s_i and pk_i, leaving out either whose span is empty.
  void expand(std::size_t row, std::size_t worker, std::span<std::int32_t> secret,
              ring::Residues public_row) {
    const ring::Ring& ring = scheme_.ring;
    Scratch& work = scratch_[worker];
    sample(for_s, row, work.samples);
    narrow(secret, work.samples);
    if (public_row.empty()) {
      return;
    }
    const std::int64_t largest = scheme_.key_noise.largest_sample();
    ring.evaluate(public_row, work.samples, largest);
    sample(for_e, row, work.samples);
    for (std::size_t i = 0; i < ring.limbs(); ++i) {
      ring[i].reduce(work.error, work.samples, largest);
      ring[i].forward(work.error);
      const ring::Residues limb = ring.limb(public_row, i);
      ring[i].multiply(limb, limb, ring.limb(a_, i), work.error);
    }
  }

  SmallParts small_parts(std::size_t first_row, std::size_t rows, std::size_t worker) {
    const std::size_t degree = scheme_.ring.degree();
    Scratch& work = scratch_[worker];
    const auto part = [&](Purpose purpose, std::span<std::int16_t> out) {
      for (std::size_t i = 0; i < rows; ++i) {
        sample(purpose, first_row + i, work.samples);
        narrow(out.subspan(i * degree, degree), work.samples);
      }
      std::ranges::fill(out.subspan(rows * degree), 0);
      return out;
    };
    const std::span<std::int16_t> both = work.small_parts;
    return {part(for_s, both.first(both.size() / 2)), part(for_e, both.last(both.size() / 2))};
  }

 private:
  void sample(Purpose purpose, std::size_t row, std::span<std::int64_t> out) const {
    random::NoiseStream(noise_, purpose, row).sample(scheme_.key_noise, out);
  }

  const Scheme& scheme_;
  random::NoiseKey noise_;
  Seed a_seed_;
  Buffer<std::uint32_t> a_;
  PerWorker<Scratch> scratch_;
};

}  // namespace

std::size_t block_count(const Parameters& parameters) {
  return divide_up(parameters.length, rows_per_block);
}

std::size_t rows_in_block(const Parameters& parameters, std::size_t block) {
  return std::min(rows_per_block, parameters.length - block * rows_per_block);
}

Buffer<std::uint32_t> expand_a(const Scheme& scheme, const Seed& a_seed) {
  Buffer<std::uint32_t> a(scheme.ring.words());
  random::Stream stream(a_seed, for_a, 0);
  scheme.ring.sample_uniform(a, stream);
  scheme.ring.prepare(a);
  return a;
}

KeyPair generate_keys(const Scheme& scheme, const Seed& seed, random::Expansion expansion) {
  const std::size_t length = scheme.parameters.length;
  const std::size_t degree = scheme.ring.degree();
  const std::size_t words = scheme.ring.words();
  const auto secrets = std::make_shared<SecretBuffer<std::int32_t>>(length * degree);
  const auto rows = std::make_shared<Buffer<std::uint32_t>>(length * words);
  KeyExpander expander(scheme, seed, expansion);
  Progress progress("making keys", length);
  parallel_for(block_count(scheme.parameters), [&](std::size_t block, std::size_t worker) {
    for (std::size_t i = 0; i < rows_in_block(scheme.parameters, block); ++i) {
      const std::size_t row = block * rows_per_block + i;
      expander.expand(row, worker, std::span(*secrets).subspan(row * degree, degree),
                      std::span(*rows).subspan(row * words, words));
      progress.advance();
    }
  });
  const auto public_row = [rows, words](std::size_t row, std::size_t) {
    return ring::ConstResidues(*rows).subspan(row * words, words);
  };
  const auto secret_block = [secrets, p = scheme.parameters](std::size_t block, std::size_t) {
    return std::span<const std::int32_t>(*secrets).subspan(block * rows_per_block * p.degree,
                                                           rows_in_block(p, block) * p.degree);
  };
  return {{expander.a_seed(), public_row}, {secret_block}};
}

KeyPair keys_on_demand(const Scheme& scheme, const Seed& seed, random::Expansion expansion) {
  const auto expander = std::make_shared<KeyExpander>(scheme, seed, expansion);
  const auto public_row = [expander](std::size_t row, std::size_t worker) {
    const ring::Residues out = expander->scratch(worker).public_row;
    expander->expand(row, worker, {}, out);
    return ring::ConstResidues(out);
  };
  const auto secret_block = [expander, &scheme](std::size_t block, std::size_t worker) {
    const std::size_t degree = scheme.ring.degree();
    const std::size_t rows = rows_in_block(scheme.parameters, block);
    const auto out = std::span(expander->scratch(worker).secret_block).first(rows * degree);
    for (std::size_t i = 0; i < rows; ++i) {
      expander->expand(block * rows_per_block + i, worker, out.subspan(i * degree, degree), {});
    }
    return std::span<const std::int32_t>(out);
  };
  KeyPair keys{{expander->a_seed(), public_row}, {secret_block}};
  if (scheme.key_noise.largest_sample() <= INT16_MAX) {
    keys.public_key.small_parts = std::bind_front(&KeyExpander::small_parts, expander);
  }
  return keys;
}

void check_within(std::span<const std::int32_t> values, std::int64_t bound) {
  // Adding the bound takes the admitted values, and only those, to [0, 2 bound].
  const auto offset = static_cast<std::uint32_t>(std::min<std::int64_t>(bound, INT32_MAX));
  const std::size_t count = values.size();
  std::uint32_t outside = 0;
#pragma omp simd reduction(| : outside)
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t shifted = static_cast<std::uint32_t>(values[i]) + offset;
    outside |= static_cast<std::uint32_t>(shifted > 2 * offset);
  }
  if (declassified(outside != 0)) {
    throw bad_input("a value lies beyond plus or minus {}", bound);
  }
}

std::vector<FunctionKey> derive_function_keys(const Scheme& scheme, const MasterKey& master,
                                              std::span<const std::int32_t> weights) {
  const Parameters& p = scheme.parameters;
  check_within(weights, p.bound_y);
  const std::size_t count = weights.size() / p.length;
  PerWorker<SecretBuffer<std::int64_t>> sums(
      [&] { return SecretBuffer<std::int64_t>(count * p.degree, 0); });
  parallel_for(block_count(p), [&](std::size_t block, std::size_t worker) {
    const std::span<const std::int32_t> secrets = master.block(block, worker);
    for (std::size_t key = 0; key < count; ++key) {
      kernels::active().add_signed_rows(&sums[worker][key * p.degree], secrets.data(), p.degree,
                                        p.degree, &weights[key * p.length + block * rows_per_block],
                                        rows_in_block(p, block));
    }
  });
  std::vector<FunctionKey> keys(count);
  for (std::size_t key = 0; key < count; ++key) {
    const auto own_weights = weights.subspan(key * p.length, p.length);
    keys[key].weights.assign(own_weights.begin(), own_weights.end());
    keys[key].secret.assign(p.degree, 0);
    sums.for_each([&](const SecretBuffer<std::int64_t>& part) {
      for (std::size_t k = 0; k < p.degree; ++k) {
        keys[key].secret[k] += part[key * p.degree + k];
      }
    });
  }
  return keys;
}

}  // namespace fetool::rlwe
