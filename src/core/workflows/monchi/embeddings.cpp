#include "core/workflows/monchi/embeddings.hpp"

#include "core/base/progress.hpp"
#include "core/input/vector_reader.hpp"
#include "core/workflows/parties/enrolment_ids.hpp"

namespace fetool::monchi {
namespace {

void read_batches(Call& call, const Encoding& encoding, std::size_t batch_rows,
                  const std::function<void(input::VectorReader&, Rows&)>& append,
                  const TakeRows& take) {
  Rows rows;
  for (Input& file : call.inputs) {
    for (input::VectorReader reader(file.data(), call.options, encoding.length); reader.next();) {
      append(reader, rows);
      if (rows.size() == batch_rows * encoding.encoded_length()) {
        take(rows);
        rows.clear();
      }
    }
  }
  if (!rows.empty()) {
    take(rows);
  }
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
  read_batches(call, encoding, scheme.bundles_at_once(), append, take);
}

std::vector<std::string> read_templates(Call& call, const Scheme& scheme, const TakeRows& take) {
  const Encoding& encoding = scheme.settings.encoding;
  const bool ids_given = call.options.has(id_option.name) || call.options.has(ids_option.name);
  std::vector<std::optional<std::string>> own_ids;
  Progress progress("enrolling", 0);
  const auto append = [&](input::VectorReader& reader, Rows& rows) {
    const auto values = reader.reals();
    at_place(reader.place(), [&] { encoding.append_template(rows, values); });
    own_ids.push_back(ids_given ? std::nullopt : reader.id());
    progress.advance();
  };
  read_batches(call, encoding, scheme.bundles_at_once() * scheme.layout().slots, append, take);
  return enrolment_ids(call, own_ids);
}

}  // namespace fetool::monchi
