#include "cli/leftovers.hpp"

#include "core/base/scratch_name.hpp"
#include "core/protocol/party.hpp"

namespace fetool::cli {

void settle_around_keys(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code failure;
  fs::path place = fs::weakly_canonical(fs::absolute(path, failure), failure);
  if (failure || path == "-") {
    return;
  }
  if (!place.has_filename() || place.filename() == party_key_name) {
    place = place.parent_path();
  }
  settle_leftovers_if_quick(place.parent_path());
  settle_leftovers(place);
  for (const auto& entry : fs::directory_iterator(place, failure)) {
    // A party's folder may have lost even its key to a restore that was killed.
    if (is_party_name(entry.path().filename().native()) && entry.is_directory(failure)) {
      settle_leftovers_if_quick(entry.path());
    }
  }
}

}  // namespace fetool::cli
