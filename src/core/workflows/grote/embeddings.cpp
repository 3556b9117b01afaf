#include "core/workflows/grote/embeddings.hpp"

#include "core/biometrics/embedding.hpp"
#include "core/input/vector_files.hpp"

namespace fetool::grote {

void read_embeddings(
    Call& call, std::size_t length,
    const std::function<void(std::span<const double>, const input::VectorReader&)>& take,
    embedding::Batch* batch) {
  input::VectorFiles files(call.options, length);
  for (Input& file : call.inputs) {
    files.read(file.data(), [&](input::VectorReader& reader) {
      const auto values = reader.reals();
      take(at_place(reader.place(), [&] { return embedding::normalised(values); }), reader);
      if (batch != nullptr) {
        batch->add(values);
      }
    });
  }
}

}  // namespace fetool::grote
