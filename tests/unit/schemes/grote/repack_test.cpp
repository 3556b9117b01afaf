#include "core/schemes/grote/repack.hpp"

#include "schemes/grote/site.hpp"
#include "support/support.hpp"

namespace fetool::grote::test {
namespace {

using Places = std::vector<std::uint32_t>;
using Words = std::vector<ckks::Polynomial>;

Seed repack_seed(std::uint64_t index) {
  return ckks::derive_seed(fetool::test::seed_from(9), index);
}

// A ring far too small to be secure, in which any layout is quick.
Parameters small_ring(std::size_t length, std::size_t diagonals, std::size_t grid) {
  Parameters parameters{{length, 0.5, grid}, ckks::make_parameters(1024, 5, 1)};
  parameters.diagonals = diagonals;
  parameters.grid = grid;
  return parameters;
}

Places places_below(std::size_t count) {
  Places places(count);
  std::iota(places.begin(), places.end(), 0);
  return places;
}

// A gallery under a key, and in the clear.
struct Repacked {
  Repacked(const Scheme& chosen, std::size_t count) : scheme(chosen) { enrol(count); }

  Vector stranger() {
    Vector vector(scheme.parameters.length);
    std::ranges::generate(vector, [&] { return std::normal_distribution<double>()(generator); });
    return unit(vector);
  }
  void enrol(std::size_t count) {
    const std::size_t size = scheme.layout.block_size;
    for (const std::size_t end = templates.size() + count; templates.size() < end;) {
      const std::size_t first = templates.size() % size;
      if (first == 0) {
        words.emplace_back(scheme.block_words(), 0);
      }
      Vector flat;
      for (std::size_t place = first; place < size && templates.size() < end; ++place) {
        const Vector& added = templates.emplace_back(stranger());
        flat.insert(flat.end(), added.begin(), added.end());
      }
      add_to_block(scheme, words.back(),
                   encrypt_templates(scheme, key, first, flat, repack_seed(++seeds)));
    }
  }

  // All three steps. Only the positions that `keep` chooses are live.
  void rekey(const ckks::SecretKey& next, const std::function<bool(std::size_t)>& keep) {
    const std::size_t size = scheme.layout.block_size;
    std::vector<PadRemover::OldBlock> old(words.size());
    std::vector<Vector> kept;
    for (std::size_t position = 0; position < templates.size(); ++position) {
      if (keep(position)) {
        old[position / size].live.push_back(static_cast<std::uint32_t>(position % size));
        kept.push_back(templates[position]);
      }
    }
    Reencryptor provider(scheme, key, next, repack_seed(++seeds));
    PadRemover server(scheme, old.size(), [&](std::size_t index) { return old.at(index); });
    for (PadRemover::OldBlock& block : old) {
      block.pad = repack_seed(++seeds);
    }
    Words renewed;
    const auto install = [&](std::vector<NewBlock> blocks) {
      for (NewBlock& block : blocks) {
        EXPECT_EQ(server.unpad(block), std::min(size, kept.size() - renewed.size() * size));
        add_to_block(scheme, renewed.emplace_back(scheme.block_words(), 0), block);
      }
    };
    for (std::size_t index = 0; index < old.size(); ++index) {
      install(provider.absorb(pad_block(scheme, words[index], old[index].pad), old[index].live));
    }
    install(provider.finish());
    EXPECT_FALSE(server.expects_block());
    EXPECT_EQ(renewed.size(), divide_up(kept.size(), size));
    key = next;
    words = std::move(renewed);
    templates = std::move(kept);
  }
  void rekey(const std::function<bool(std::size_t)>& keep) {
    rekey({scheme.context, repack_seed(++seeds)}, keep);
  }

  ckks::Ciphertext diagonal(std::size_t block, std::size_t k) const {
    ckks::Ciphertext copy{{}, scheme.context.top(), input_scale};
    for (const ring::ConstResidues part : diagonal_of(scheme, words[block], k).parts) {
      copy.parts.emplace_back(part.begin(), part.end());
    }
    return copy;
  }

  // The root mean square over all slots, empty ones too, in units of one encryption's noise. No
  // slot may be far above it.
  double noise() const {
    const Layout& layout = scheme.layout;
    double squares = 0;
    double worst = 0;
    for (std::size_t index = 0; index < words.size() * layout.diagonals; ++index) {
      const std::size_t block = index / layout.diagonals;
      const std::size_t k = index % layout.diagonals;
      ckks::Slots errors = ckks::decrypt(scheme.context, key, diagonal(block, k));
      for (std::size_t slot = 0; slot < layout.slots; ++slot) {
        const std::size_t position = block * layout.block_size + slot % layout.stride;
        if (slot % layout.stride < layout.block_size && position < templates.size()) {
          const Vector& features = templates[position];
          const auto at = [&](std::size_t i) { return i < features.size() ? features[i] : 0; };
          const std::size_t pair = layout.pair_at(slot + k);
          errors[slot] -= ckks::Slot(at(2 * pair), at(2 * pair + 1));
        }
        squares += std::norm(errors[slot]);
        worst = std::max(worst, std::norm(errors[slot]));
      }
    }
    const double mean =
        squares / static_cast<double>(words.size() * layout.diagonals * layout.slots);
    EXPECT_LT(worst, 400 * mean);
    return std::sqrt(mean / static_cast<double>(scheme.context.degree())) * input_scale / 3.2;
  }

  const Scheme& scheme;
  std::uint64_t seeds = 0;
  std::mt19937_64 generator{5};
  ckks::SecretKey key{scheme.context, repack_seed(0)};
  std::vector<Vector> templates;
  Words words;
};

TEST(GroteRepack, ClosesGapsInEveryLayout) {
  // The last two have blocks smaller than a run, and runs no longer than the diagonals are many.
  for (const Parameters& parameters :
       {small_ring(3, 1, 512), small_ring(3, 2, 512), small_ring(128, 8, 512),
        small_ring(300, 4, 512), small_ring(512, 32, 512), small_ring(3, 2, 16),
        small_ring(512, 1, 512)}) {
    SCOPED_TRACE(fmt::format("length {}, {} diagonals", parameters.length, parameters.diagonals));
    const Scheme scheme(parameters);
    const std::size_t size = scheme.layout.block_size;
    Repacked gallery(scheme, 5 * size + 1);
    // One dead block, one whole, and gaps on both sides of the others' ends.
    gallery.rekey([&](std::size_t position) {
      const std::size_t block = position / size;
      return block != 1 && (block == 3 || (position % 3 != 0 && position != 3 * size - 1));
    });
    EXPECT_LT(gallery.noise(), 1.6);
    gallery.enrol(size);
    EXPECT_LT(gallery.noise(), 1.8);
    // Ends with a full block, so that nothing is left for finish().
    gallery.rekey([&](std::size_t position) { return position >= 1 && position <= 2 * size; });
    EXPECT_LT(gallery.noise(), 2.1);
    gallery.rekey([&](std::size_t position) { return position == 2 * size - 1; });
    EXPECT_LT(gallery.noise(), 1.9);
    gallery.rekey([](std::size_t /*position*/) { return false; });
    gallery.rekey([](std::size_t /*position*/) { return true; });
    EXPECT_TRUE(gallery.words.empty());
  }
}

TEST(GroteRepack, AddsOneEncryptionsNoiseEachTime) {
  const Scheme scheme(small_ring(8, 4, 512));
  Repacked gallery(scheme, 512);
  for (int round = 1; round < 25; ++round) {
    gallery.rekey([](std::size_t position) { return position != 0; });
  }
  EXPECT_NEAR(gallery.noise(), 5, 0.25);
}

TEST(GroteRepack, SearchesFindTheLivingInTheirNewPlaces) {
  for (const Task& task : {Task{128, 0.6, 300, Pooling::exact}, {16, 0.9, 256, Pooling::power}}) {
    Site site(task);
    const std::size_t size = site.scheme.layout.block_size;
    Repacked gallery(site.scheme, size + 10);
    const std::vector<Vector> before = gallery.templates;
    const ckks::SecretKey old_key = gallery.key;
    gallery.rekey(site.key, [](std::size_t position) { return position % 2 == 1; });
    EXPECT_LT(gallery.noise(), 1.6);
    EXPECT_GT(std::abs(ckks::decrypt(site.scheme.context, old_key, gallery.diagonal(0, 0))[0]),
              1e50);
    // With every place live, so that the search's own mask hides nothing.
    site.blocks = {{gallery.words.at(0), std::vector<bool>(size, true)}};
    EXPECT_EQ(site.search(before[size + 3]), (Decision{Outcome::match, size / 2 + 1}));
    if (task.pooling == Pooling::exact) {
      EXPECT_EQ(site.search(before[4]), Decision{});
    }
  }
}

// Two galleries that differ only in the removed slots, with the same pads and noise.
TEST(GroteRepack, LeavesNoTraceOfTheRemoved) {
  const Scheme scheme(small_ring(2, 1, 512));
  Repacked first(scheme, 512);
  Repacked second(scheme, 512);
  // Another template would be rounded differently, and so change the others' noise. But
  // X^(n/4) - X^(3n/4) is the square root of 2 in even slots and minus that in odd ones, and these
  // numbers' ratio is very near that root. So they add 2^26.7 to even slots, and 2^-26.7 to odd.
  ckks::Coefficients removed(scheme.context.degree(), 0);
  removed[0] = 54608393;
  removed[256] = 38613965;
  removed[768] = -38613965;
  for (std::size_t i = 0; i < scheme.context.top(); ++i) {
    const ring::Ring& ring = scheme.context.ring();
    ckks::Polynomial added(ring.degree());
    ring[i].reduce(added, removed);
    ring[i].forward(added);
    ring[i].add(ring.limb(second.words[0], i), ring.limb(second.words[0], i), added);
  }
  const auto slot = [&](const Repacked& gallery, std::size_t index) {
    return ckks::decrypt(scheme.context, gallery.key, gallery.diagonal(0, 0))[index];
  };
  ASSERT_GT(std::abs(slot(first, 0) - slot(second, 0)), 0.2);
  for (Repacked* gallery : {&first, &second}) {
    gallery->rekey([](std::size_t position) { return position % 2 == 1; });
  }
  EXPECT_TRUE(first.words == second.words);
}

TEST(GroteRepack, ShowsTheProviderOnlyPaddedValues) {
  const Scheme scheme(small_ring(4, 2, 512));
  const ring::Ring& ring = scheme.context.ring();
  const Repacked gallery(scheme, 512);
  const auto padded = pad_block(scheme, gallery.words[0], repack_seed(100));
  for (std::size_t k = 0; k < padded.size(); ++k) {
    // The pad, as docs/formats/grote.md has it.
    random::Stream stream(repack_seed(100), 0, k);
    ckks::Polynomial digits(3 * ring.degree());
    for (std::size_t i = 0; i < 3; ++i) {
      stream.fill_below(ring.limb(digits, i), ring[i].prime() - (i == 2 ? 2 : 0));
    }
    auto seen = ckks::decrypt_raw(scheme.context, gallery.key, padded[k]);
    const auto plain = ckks::decrypt_raw(scheme.context, gallery.key, gallery.diagonal(0, k));
    for (std::size_t i = 0; i < 3; ++i) {
      const ring::Residues added = ring.limb(seen, i);
      ring[i].subtract(added, added, ring.limb(plain, i));
      ring[i].inverse(added);
      for (std::size_t j = 0; j < ring.degree(); ++j) {
        const Int128 top = ring.limb(digits, 2)[j] + 1;
        const Int128 pad =
            digits[j] + (ring.limb(digits, 1)[j] + top * ring[1].prime()) * ring[0].prime();
        ASSERT_EQ(added[j], static_cast<std::uint32_t>(pad % ring[i].prime()));
      }
    }
    for (const ckks::Slot& slot : ckks::decrypt(scheme.context, gallery.key, padded[k])) {
      ASSERT_GT(std::abs(slot), 0x1p52);
    }
  }
}

TEST(GroteRepack, RefusesWhatDoesNotFitAndRepeatsNoRandomness) {
  const Scheme scheme(small_ring(4, 2, 16));
  const Repacked gallery(scheme, 16);
  const auto padded = pad_block(scheme, gallery.words[0], repack_seed(100));
  Reencryptor provider(scheme, gallery.key, gallery.key, repack_seed(101));
  for (const Places& live : {Places{16}, {3, 3}, {4, 2}, {99, 1}}) {
    fetool::test::expect_error(Failure::bad_input, "must rise, and be below 16",
                               [&] { provider.absorb(padded, live); });
  }
  EXPECT_THROW(provider.absorb({padded[0]}, places_below(1)), std::length_error);
  EXPECT_TRUE(provider.finish().empty());

  NewBlock block = provider.absorb(padded, places_below(16)).at(0);
  NewBlock extra = provider.absorb(padded, places_below(16)).at(0);
  EXPECT_NE(block[0].seed, block[1].seed);
  EXPECT_NE(block[0].seed, extra[0].seed);
  PadRemover server(scheme, 1, [](std::size_t /*index*/) {
    return PadRemover::OldBlock{repack_seed(100), places_below(16)};
  });
  EXPECT_TRUE(server.expects_block());
  EXPECT_EQ(server.unpad(block), 16);
  fetool::test::expect_error(Failure::bad_input, "more new blocks", [&] { server.unpad(extra); });
}

}  // namespace
}  // namespace fetool::grote::test
