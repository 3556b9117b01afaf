#pragma once

#include "cli/commands/call.hpp"
#include "cli/input/ids.hpp"
#include "core/biometrics/sample.hpp"
#include "core/store/spool.hpp"

namespace fetool {

// The samples of a command's inputs, which may be too many to hold. They are read to the end and
// checked before any step runs, so a slow pipe holds no lock, and a bad row costs nothing.
class SampleFile {
 public:
  // `see` is shown each as it is read, and may refuse it. Each is added to any `templates`.
  SampleFile(Call& call, SampleKind kind, input::TemplateIds* templates,
             const std::function<void(const Sample&)>& see);

  const SampleKind& kind() const { return kind_; }
  std::size_t size() const { return rows_.rows(); }
  // The place of an embedding is not kept.
  void read(std::size_t row, Sample& sample) const;

 private:
  void read_embeddings(Call& call, input::TemplateIds* templates,
                       const std::function<void(const Sample&)>& take);
  void read_eyes(Call& call, input::TemplateIds* templates,
                 const std::function<void(const Sample&)>& take);

  SampleKind kind_;
  store::Spool rows_;
  std::vector<std::pair<std::string, std::string>> encoders_and_places_;  // Of iris codes.
};

}  // namespace fetool
