#pragma once

#include <functional>

#include "cli/input/ids.hpp"
#include "cli/input/options.hpp"
#include "core/base/source.hpp"
#include "core/biometrics/calibration/scorer.hpp"

// How calibration reads a kind of template. To add a kind, write a file that defines its
// TemplateKind, declare that below, and list it in calibrate.cpp.
namespace fetool::calibration {

// The user's files of templates, and the labels that they carry.
class TemplateFiles {
 public:
  TemplateFiles(std::vector<std::string> paths, const Options& options);

  Source& first() { return first_; }
  // Opens each file in turn. Call it once.
  void for_each(const std::function<void(Source&)>& read);

  // A reader adds each template to these.
  input::TemplateIds& labels() { return labels_; }

 private:
  std::vector<std::string> paths_;
  Source first_;
  input::TemplateIds labels_;
};

struct TemplateKind {
  std::string_view name;
  OptionSpecs options;
  // Whether the options, or the start of the first file, mean this kind.
  bool (*claims)(const Options& options, ByteView start);
  std::unique_ptr<Scorer> (*load)(TemplateFiles& files, const Options& options);
};

TemplateKind embedding_kind();
TemplateKind face_kind();
TemplateKind iris_kind();

}  // namespace fetool::calibration
