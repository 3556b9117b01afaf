#include "cli/commands/presets.hpp"

#include <filesystem>

#include "core/base/error.hpp"
#include "core/base/source.hpp"
#include "core/base/text.hpp"

namespace fetool {
namespace {

struct Preset {
  std::string_view scheme;
  std::string_view name;
  std::string_view text;
};

constexpr Preset built_in_presets[] = {
#include "presets.inc"
};

constexpr std::size_t most_params_bytes = std::size_t{1} << 20;

Json read_params(std::string_view scheme, const std::string& name_or_path) {
  for (const Preset& preset : built_in_presets) {
    if (preset.scheme == scheme && preset.name == name_or_path) {
      return parse_json_object(preset.text);
    }
  }
  const bool looks_like_path = name_or_path.find_first_of("./") != std::string::npos;
  if (!looks_like_path && name_or_path != "-" && !std::filesystem::exists(name_or_path)) {
    throw usage_error("no preset or file is called {}", in_quotes(name_or_path))
        .with_hint(suggest(name_or_path, preset_names(scheme)));
  }
  Source source = Source::open(name_or_path);
  const std::string_view text = text_of(source.peek(most_params_bytes + 1));
  return at_place(source.name(), [&] {
    if (text.size() > most_params_bytes) {
      throw bad_input("too large for a parameter file");
    }
    if (text.substr(0, 4).find('\0') != std::string_view::npos) {
      throw bad_input("is binary or UTF-16").with_hint("save it as UTF-8 JSON");
    }
    return parse_json_object(text);
  });
}

}  // namespace

std::vector<std::string> preset_names(std::string_view scheme) {
  std::vector<std::string> names;
  for (const Preset& preset : built_in_presets) {
    if (preset.scheme == scheme) {
      names.emplace_back(preset.name);
    }
  }
  return names;
}

Json load_params(std::string_view scheme, const std::string& name_or_path) {
  Json params = read_params(scheme, name_or_path);
  params.erase("about");
  return params;
}

}  // namespace fetool
