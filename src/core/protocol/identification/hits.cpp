#include "core/protocol/identification/hits.hpp"

#include <algorithm>

#include "core/biometrics/sample.hpp"

namespace fetool::identification {

void conclude(Verdicts& verdicts, std::size_t people_searched, const HitCheck& hits) {
  std::size_t probe = 0;
  for (Verdict& verdict : verdicts.each) {
    // Sorted, so that a result does not depend on where its templates lie.
    std::ranges::sort(verdict.ids);
    verdict.ids.erase(std::ranges::unique(verdict.ids).begin(), verdict.ids.end());
    if (hits.check) {
      hits.check(probe++, verdict.ids.size(), people_searched);
    }
    if (verdict.result == Verdict::ambiguous || (hits.only_one && verdict.ids.size() > 1)) {
      verdict = {Verdict::ambiguous};
    } else {
      verdict.result = verdict.ids.empty() ? Verdict::no_match : Verdict::match;
    }
  }
}

std::size_t people_among(std::span<const std::string> ids, const Verdicts& so_far) {
  const bool has_crowd = std::ranges::any_of(so_far.each, [](const Verdict& verdict) {
    return verdict.ids.size() >= lookalikes::least_crowd;
  });
  return has_crowd ? RowsByPerson(ids).people() : ids.size();
}

}  // namespace fetool::identification
