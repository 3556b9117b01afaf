#include "cli/protocols/sample_file.hpp"

#include <algorithm>
#include <cmath>

#include "cli/input/binary_code.hpp"
#include "cli/input/vector_files.hpp"
#include "core/base/progress.hpp"
#include "core/base/text.hpp"

namespace fetool {
namespace {

constexpr std::size_t longest_encoder = 256;

// An iris code has four positions to a byte.
std::size_t row_bytes(const SampleKind& kind) {
  return kind.is_iris() ? divide_up(kind.eye.shape.bits(), 4) : kind.length * sizeof(double);
}

std::filesystem::path spool_place(const FileReader& key) {
  const auto& path = key.source().path();
  return path ? folder_of(*path) : spool_folder();
}

}  // namespace

SampleFile::SampleFile(Call& call, SampleKind kind, input::TemplateIds* templates,
                       const std::function<void(const Sample&)>& see)
    : kind_(std::move(kind)), rows_(spool_place(call.keys.front()), row_bytes(kind_)) {
  Progress progress("reading", 0);
  const auto take = [&](const Sample& sample) {
    at_place(sample.place, [&] { see(sample); });
    progress.advance();
  };
  if (kind_.is_iris()) {
    read_eyes(call, templates, take);
  } else {
    read_embeddings(call, templates, take);
  }
}

void SampleFile::read_embeddings(Call& call, input::TemplateIds* templates,
                                 const std::function<void(const Sample&)>& take) {
  const embedding::Rule& rule = kind_.rule;
  input::VectorFiles files(call.options,
                           rule.is_hamming() ? std::nullopt : std::optional(kind_.length));
  Sample sample;
  for (Input& file : call.inputs) {
    files.read(file.data(), [&](input::VectorReader& reader) {
      const std::span<const double> values = reader.reals();
      sample.place = reader.place();
      at_place(sample.place, [&] {
        if (rule.is_hamming()) {
          sample.values = input::unpack_code(values, kind_.length);
          return;
        }
        embedding::check_max_norm(values, rule.is_euclidean() ? kind_.max_norm : HUGE_VAL);
        sample.values.resize(values.size());
        std::ranges::copy(values, sample.values.data());
      });
      take(sample);
      rows_.append(bytes_of(sample.values));
      if (templates != nullptr) {
        templates->add(reader);
      }
    });
  }
}

void SampleFile::read_eyes(Call& call, input::TemplateIds* templates,
                           const std::function<void(const Sample&)>& take) {
  const auto add = [&](input::IrisBits bits) {
    if (bits.encoder.size() > longest_encoder || !is_printable(bits.encoder)) {
      throw bad_input("{}: its iris_code_version is not printable text of up to {} bytes",
                      bits.place, longest_encoder);
    }
    if (templates != nullptr) {
      templates->add(bits);
    }
    Sample sample{.encoder = bits.encoder, .place = bits.place};
    sample.eye = to_template(std::move(bits), kind_.layout);
    take(sample);
    SecretBytes row(row_bytes(kind_), 0);
    for (std::size_t bit = 0; bit < sample.eye.code.size(); ++bit) {
      row[bit / 4] |= static_cast<std::uint8_t>((sample.eye.code[bit] | sample.eye.mask[bit] << 1)
                                                << bit % 4 * 2);
    }
    rows_.append(row);
    encoders_and_places_.emplace_back(sample.encoder, sample.place);
  };
  for (Input& file : call.inputs) {
    input::visit_iris_templates(file.data(), call.options, kind_.layout.shape, add);
  }
}

void SampleFile::read(std::size_t row, Sample& sample) const {
  if (!kind_.is_iris()) {
    sample.values.resize(kind_.length);
    rows_.read(row, {reinterpret_cast<std::uint8_t*>(sample.values.data()), row_bytes(kind_)});
    return;
  }
  SecretBytes packed(row_bytes(kind_));
  rows_.read(row, packed);
  const std::size_t bits = kind_.eye.shape.bits();
  sample.eye.code.resize(bits);
  sample.eye.mask.resize(bits);
  for (std::size_t bit = 0; bit < bits; ++bit) {
    sample.eye.code[bit] = packed[bit / 4] >> bit % 4 * 2 & 1;
    sample.eye.mask[bit] = packed[bit / 4] >> (bit % 4 * 2 + 1) & 1;
  }
  std::tie(sample.encoder, sample.place) = encoders_and_places_[row];
}

}  // namespace fetool
