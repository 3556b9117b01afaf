#include "core/schemes/trio/evaluator.hpp"

#include "core/kernels/kernels.hpp"
#include "core/schemes/fss/sign_gate.hpp"

namespace fetool::trio {

Slicing slicing_of(const Encoding& encoding, std::span<const Test> tests, std::size_t probes,
                   std::size_t rows) {
  Slicing slicing{probes, encoding.rotations(), rows};
  for (const Test& test : tests) {
    slicing.gate_bits.push_back(test.compared_bits);
  }
  return slicing;
}

Evaluator::Evaluator(const Encoding& encoding, std::vector<Test> tests, Keys keys,
                     std::span<const std::uint32_t> probe_bits, std::size_t rows)
    : encoding_(encoding),
      tests_(std::move(tests)),
      keys_(std::move(keys)),
      slicing_(slicing_of(encoding, tests_, probe_bits.size() / encoding.probe_words(), rows)),
      checks_(slicing_.probes * encoding.check_words()) {
  probes_.reserve(slicing_.probes);
  for (std::size_t i = 0; i < slicing_.probes; ++i) {
    const ProbeShare& probe = probes_.emplace_back(encoding.take_probe(
        keys_.server, probe_bits.subspan(i * encoding.probe_words(), encoding.probe_words()),
        std::span(checks_).subspan(i * encoding.check_words(), encoding.check_words())));
    for (std::size_t rotation = 0; rotation < slicing_.rotations; ++rotation) {
      value_windows_.push_back(&probe.values[rotation * encoding.rotation_step()]);
      if (!probe.mask.empty()) {
        mask_windows_.push_back(&probe.mask[rotation * encoding.rotation_step()]);
      }
    }
  }
  hide(checks_, Use::check_zeros, Use::check_seal, 0);
}

// C knows the gates' masks, so the sum of all three servers' words would give it every score. The
// zero share hides either of A's and B's words from it, and the seal hides their sum.
void Evaluator::hide(std::span<std::uint32_t> words, Use zeros, Use seal, std::size_t index) const {
  keys_.add_zero_share(words, zeros, index);
  if (keys_.server == server_a) {
    const Words pads = draw_words(keys_.holders_stream(seal, index), words.size());
    for (std::size_t i = 0; i < words.size(); ++i) {
      words[i] += pads[i];
    }
  }
}

// The p and q of tests.hpp, but for the server's weight.
void Evaluator::multiply(std::span<const std::uint32_t> rows, std::uint32_t* first,
                         std::uint32_t* second) const {
  const auto products = kernels::active().window_products;
  const std::size_t stride = encoding_.row_words();
  const std::size_t length = encoding_.length();
  const std::size_t count = rows.size() / stride;
  products(first, rows.data(), stride, count, value_windows_.data(), value_windows_.size(), length);
  if (encoding_.kind().is_iris()) {
    products(second, &rows[length], stride, count, mask_windows_.data(), mask_windows_.size(),
             length);
  } else if (encoding_.kind().rule.is_euclidean()) {
    for (std::size_t index = 0; index < count; ++index) {
      const std::uint32_t* const row = &rows[index * stride];
      std::uint32_t squares = 0;
      products(&squares, row, stride, 1, &row, 1, length);
      for (const ProbeShare& probe : probes_) {
        *second++ = squares + probe.squares;
      }
    }
  }
}

// A and B mask the bits that are compared. C masks those below, which would show the score's.
void Evaluator::add_masks(std::size_t slice, std::size_t kind,
                          std::span<std::uint32_t> words) const {
  const std::uint32_t compared = tests_[kind].compared_bits;
  if (keys_.server == server_c) {
    const Words low =
        draw_words(keys_.stream(server_c, Use::low_bits, 2 * slice + kind), words.size());
    for (std::size_t i = 0; i < words.size(); ++i) {
      words[i] += low[i] >> compared;
    }
    return;
  }
  Words masks(words.size(), 0);
  fss::SignGate(compared).mask(keys_.seed(server_c, Use::sign_gate, kind),
                               slicing_.first_batch_of(slice) * fss::batch_size, masks);
  for (std::size_t i = 0; i < words.size(); ++i) {
    words[i] += masks[i] << (32 - compared);
  }
}

void Evaluator::deal(std::size_t slice, Slice& out) const {
  out.corrections.resize(slicing_.correction_bytes_in(slice));
  std::span<std::uint8_t> rest = out.corrections;
  for (std::size_t kind = 0; kind < tests_.size(); ++kind) {
    const fss::SignGate gate(tests_[kind].compared_bits);
    const std::array seeds{keys_.seed(server_a, Use::sign_gate, kind),
                           keys_.seed(server_b, Use::sign_gate, kind)};
    for (std::size_t batch = 0; batch < slicing_.batches_in(slice); ++batch) {
      gate.deal(seeds, slicing_.first_batch_of(slice) + batch, rest.first(gate.correction_bytes()));
      rest = rest.subspan(gate.correction_bytes());
    }
  }
  if (!slicing_.has_two_tests()) {
    return;
  }
  // A draws its f, g and h, and B its f and g. B's h makes h = f & g over the two.
  const std::size_t size = slicing_.bit_bytes_in(slice);
  SecretBytes drawn(3 * size);
  keys_.stream(server_a, Use::triple, slice).fill(drawn);
  toggle(std::span(drawn).first(2 * size), keys_.stream(server_b, Use::triple, slice));
  out.triples.resize(size);
  for (std::size_t i = 0; i < size; ++i) {
    out.triples[i] = (drawn[i] & drawn[size + i]) ^ drawn[2 * size + i];
  }
  // With both shares of h, A would know where f and g are both 1, and there read the results.
  toggle(out.triples, keys_.stream(server_b, Use::triple_seal, slice));
}

void Evaluator::evaluate(std::size_t slice, const ReadRows& read, Slice& out) const {
  const std::size_t count = slicing_.comparisons_in(slice);
  Words first(count);
  Words second(count, 0);
  std::size_t done = 0;
  read(slice * slicing_.rows_per_slice(), slicing_.rows_in(slice),
       [&](std::span<const std::uint32_t> rows) {
         multiply(rows, &first[done], &second[done]);
         done += rows.size() / encoding_.row_words() * value_windows_.size();
       });

  const Weights weights = weights_of.at(keys_.server);
  out.words.resize(tests_.size() * count);
  for (std::size_t kind = 0; kind < tests_.size(); ++kind) {
    const Test& test = tests_[kind];
    // The servers' numbers add up to 2v, which this moves to the top of the word.
    const auto scaled = [&](std::int64_t value, std::uint32_t weight) {
      return static_cast<std::uint32_t>(value) * weight << (most_test_bits - test.bits);
    };
    const std::uint32_t of_first = scaled(test.first, weights.product);
    const std::uint32_t of_second = scaled(test.second, weights.product);
    const std::uint32_t offset = scaled(test.offset, weights.one);
    const auto words = std::span(out.words).subspan(kind * count, count);
    for (std::size_t i = 0; i < count; ++i) {
      words[i] = of_first * first[i] + of_second * second[i] + offset;
    }
    add_masks(slice, kind, words);
  }
  hide(out.words, Use::word_zeros, Use::word_seal, slice);
  if (keys_.server == server_c) {
    deal(slice, out);
  }
}

}  // namespace fetool::trio
