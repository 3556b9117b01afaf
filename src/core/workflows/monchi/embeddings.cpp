#include "core/workflows/monchi/embeddings.hpp"

#include "core/base/progress.hpp"
#include "core/input/vector_files.hpp"
#include "core/workflows/common/lookalike_guard.hpp"
#include "core/workflows/common/row_batches.hpp"
#include "core/workflows/parties/enrolment_ids.hpp"

namespace fetool::monchi {
namespace {

void read_encoded(Call& call, const Encoding& encoding, std::size_t batch_rows,
                  const std::function<void(input::VectorReader&, Rows&)>& append,
                  const TakeRows& take) {
  const auto read = [&](Rows& rows, const auto& end_row) {
    input::VectorFiles files(call.options, encoding.length);
    for (Input& file : call.inputs) {
      files.read(file.data(), [&](input::VectorReader& reader) {
        append(reader, rows);
        end_row();
      });
    }
  };
  gather_batches<std::int32_t>(batch_rows * encoding.encoded_length(), read, take);
}

}  // namespace

void read_probes(Call& call, const Scheme& scheme, const TakeRows& take) {
  const Encoding& encoding = scheme.settings.encoding;
  Progress progress("probes", 0);
  const auto append = [&](input::VectorReader& reader, Rows& rows) {
    const auto values = reader.reals();
    at_place(reader.place(), [&] { encoding.append_probe(rows, values); });
    progress.advance();
  };
  read_encoded(call, encoding, scheme.probes_in_a_pass(), append, take);
}

std::vector<std::string> read_templates(Call& call, const Scheme& scheme, const TakeRows& take) {
  const Encoding& encoding = scheme.settings.encoding;
  const bool ids_given = call.options.has(id_option.name) || call.options.has(ids_option.name);
  std::vector<std::optional<std::string>> own_ids;
  embedding::Batch batch(encoding);
  Progress progress("enrolling", 0);
  const auto append = [&](input::VectorReader& reader, Rows& rows) {
    const auto values = reader.reals();
    at_place(reader.place(), [&] { encoding.append_template(rows, values); });
    batch.add(values);
    own_ids.push_back(ids_given ? std::nullopt : reader.id());
    progress.advance();
  };
  read_encoded(call, encoding, scheme.bundles_at_once() * scheme.layout().slots, append, take);
  std::vector<std::string> ids = enrolment_ids(call, own_ids);
  refuse_lookalikes(call.options, batch);
  return ids;
}

}  // namespace fetool::monchi
