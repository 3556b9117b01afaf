#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/input/names.hpp"
#include "cli/input/options.hpp"
#include "core/base/memory.hpp"
#include "core/base/source.hpp"
#include "core/biometrics/iris.hpp"

namespace fetool::input {

// reading_options(), and those that name the masks when they are a second file or array.
const OptionSpecs& iris_reading_options();

// One iris template as its file holds it: a byte, 0 or 1, for each bit, in the order row, column,
// bit of the cell. What a mask bit means is the layout's business.
struct IrisBits {
  SecretBytes code;
  SecretBytes mask;
  Labels labels;
  std::string place;    // For messages.
  std::string encoder;  // What made it, as open-iris's iris_code_version says; empty if unsaid.
  std::string file;
};

iris::Template to_template(IrisBits bits, const iris::Layout& layout);

// Every template of a user's file; at least one.
std::vector<IrisBits> read_iris_templates(Source& source, const Options& options,
                                          iris::Shape shape);

// The same, one at a time, for a caller that keeps them in a smaller form.
using IrisVisitor = std::function<void(IrisBits)>;
void visit_iris_templates(Source& source, const Options& options, iris::Shape shape,
                          const IrisVisitor& visit);

}  // namespace fetool::input
