#include <algorithm>
#include <cmath>
#include <cstring>

#include "cli/calibration/template_kind.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/biometrics/iris.hpp"
#include "core/kernels/kernels.hpp"

namespace fetool::calibration {
namespace {

// Bits are packed column by column, each column in whole bytes, so a rotation is only an offset
// into a code that has been written out twice.
class IrisScorer final : public Scorer {
 public:
  IrisScorer(iris::Layout layout, std::size_t shifts, std::size_t min_bits)
      : layout_(std::move(layout)),
        shifts_(shifts),
        min_bits_(min_bits),
        column_bytes_(divide_up(layout_.shape.rows * layout_.shape.cell_bits, 8)),
        bytes_(column_bytes_ * layout_.shape.columns),
        words_(round_up(divide_up(bytes_, 4), 16)) {}

  void add(const iris::Template& eye) { eyes_.push_back({packed(eye.code), packed(eye.mask)}); }

  std::size_t size() const override { return eyes_.size(); }

  ScoreKind kind() const override {
    return {"fractional Hamming distance",
            MatchRule::below,
            0,
            1,
            true,
            fmt::format("--layout {} --shifts {} --min-bits {}", layout_.name, shifts_, min_bits_)};
  }

  void score(Indices probes, Indices references, std::span<double> scores) const override {
    constexpr std::size_t lanes = kernels::lane_group;
    const std::size_t panel_words = words_ * lanes;
    const SecretBuffer<std::uint32_t> codes = panels(references, &Packed::code);
    const SecretBuffer<std::uint32_t> masks = panels(references, &Packed::mask);
    std::array<std::uint32_t, lanes> differing{};
    std::array<std::uint32_t, lanes> overlap{};
    for (std::size_t probe = 0; probe < probes.size(); ++probe) {
      const SecretBytes code = unrolled(eyes_[probes[probe]].code);
      const SecretBytes mask = unrolled(eyes_[probes[probe]].mask);
      const kernels::ShiftedCode shifted{code.data(), mask.data(), column_bytes_, 2 * shifts_ + 1,
                                         static_cast<std::uint32_t>(min_bits_)};
      for (std::size_t reference = 0; reference < references.size(); ++reference) {
        const std::size_t lane = reference % lanes;
        if (lane == 0) {
          const std::size_t start = reference / lanes * panel_words;
          kernels::active().panel_hamming(differing.data(), overlap.data(), shifted, &codes[start],
                                          &masks[start], words_);
        }
        const iris::Comparison best{differing[lane], overlap[lane]};
        scores[probe * references.size() + reference] =
            iris::least_distance({&best, 1}, min_bits_).value_or(std::nan(""));
      }
    }
  }

 private:
  // Padded with zeros to `words_`, so that a reference's mask hides what lies past its end.
  struct Packed {
    SecretBytes code;
    SecretBytes mask;
  };

  SecretBytes packed(const SecretBytes& bits) const {
    const auto [rows, columns, cell_bits] = layout_.shape;
    SecretBytes bytes(4 * words_, 0);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t bit = 0; bit < cell_bits; ++bit) {
        const std::size_t depth = row * cell_bits + bit;
        const std::uint8_t* const from = &bits[row * columns * cell_bits + bit];
        for (std::size_t column = 0; column < columns; ++column) {
          bytes[column * column_bytes_ + depth / 8] |=
              static_cast<std::uint8_t>(from[column * cell_bits] << depth % 8);
        }
      }
    }
    return bytes;
  }

  SecretBuffer<std::uint32_t> panels(Indices references, SecretBytes Packed::* plane) const {
    constexpr std::size_t lanes = kernels::lane_group;
    SecretBuffer<std::uint32_t> words(round_up(references.size(), lanes) * words_, 0);
    for (std::size_t reference = 0; reference < references.size(); ++reference) {
      const SecretBytes& bytes = eyes_[references[reference]].*plane;
      std::uint32_t* const first = &words[reference / lanes * lanes * words_ + reference % lanes];
      for (std::size_t word = 0; word < words_; ++word) {
        std::memcpy(first + word * lanes, &bytes[4 * word], 4);
      }
    }
    return words;
  }

  // The columns from -shifts onwards, round and round.
  SecretBytes unrolled(const SecretBytes& plane) const {
    SecretBytes bytes(2 * shifts_ * column_bytes_ + 4 * words_);
    std::size_t from = (bytes_ - shifts_ * column_bytes_ % bytes_) % bytes_;
    for (std::size_t filled = 0; filled < bytes.size(); from = 0) {
      const std::size_t count = std::min(bytes_ - from, bytes.size() - filled);
      std::copy_n(&plane[from], count, &bytes[filled]);
      filled += count;
    }
    return bytes;
  }

  iris::Layout layout_;
  std::size_t shifts_;
  std::size_t min_bits_;
  std::size_t column_bytes_;
  std::size_t bytes_;
  std::size_t words_;
  std::vector<Packed> eyes_;
};

bool claims_iris_codes(const Options& options, ByteView start) {
  const std::string_view text = text_of(start);
  // An archive starts with the name of its first array.
  const std::string_view first_array = text.starts_with("PK\3\4") ? text.substr(0, 48) : "";
  const auto has = [](std::string_view part, std::string_view word) {
    return part.find(word) != std::string_view::npos;
  };
  return options.has("layout") || options.has("mask") ||
         (!options.has("metric") &&
          (has(text, "\"iris_codes\"") || has(first_array, "code") || has(first_array, "mask")));
}

std::unique_ptr<Scorer> load_iris_codes(TemplateFiles& files, const Options& options) {
  const iris::Layout layout = iris::find_layout(options.text("layout").value_or("open-iris"));
  const auto shifts =
      options.integer("shifts", 0, static_cast<std::int64_t>(layout.shape.columns / 2));
  const auto min_bits =
      options.integer("min-bits", 0, static_cast<std::int64_t>(layout.shape.bits() - 1));
  auto scorer =
      std::make_unique<IrisScorer>(layout, shifts.value_or(layout.usual_shifts.value_or(0)),
                                   min_bits.value_or(iris::default_min_bits(layout.shape)));
  std::string encoder;
  files.for_each([&](Source& source) {
    input::visit_iris_templates(source, options, layout.shape, [&](input::IrisBits bits) {
      if (!bits.encoder.empty() && !encoder.empty() && bits.encoder != encoder) {
        throw bad_input("{}: was made by the encoder {}, and the codes before it by {}", bits.place,
                        in_quotes(bits.encoder), in_quotes(encoder))
            .with_hint("codes of two encoders cannot be compared");
      }
      encoder = bits.encoder.empty() ? encoder : bits.encoder;
      files.labels().add(bits);
      scorer->add(input::to_template(std::move(bits), layout));
    });
  });
  return scorer;
}

}  // namespace

TemplateKind iris_kind() {
  return {
      "iris codes",
      {{"layout", "NAME",
        "iris codes: open-iris (the default), daugman, iris-mpc, masek or ROWSxCOLUMNSxBITS"},
       {"shifts", "N", "iris codes: rotations to try each way"},
       {"min-bits", "N", "iris codes: a shift counts if more bits than this are valid in both"}},
      claims_iris_codes,
      load_iris_codes};
}

}  // namespace fetool::calibration
