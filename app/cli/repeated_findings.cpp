#include "app/cli/repeated_findings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/explain/findings.h"
#include "core/text/regex.h"

namespace wg::app::cli {
namespace {

/// The numbers of advice are what it has to say, so with others it is given again.
std::string key_of(const Finding& finding) {
  return identity_of(finding) + (finding.severity == Severity::Advice ? finding.message : "");
}

}  // namespace

std::string identity_of(const Finding& finding) {
  static const Regex kNumber(R"(-?\b\d[\w,.]*)");
  constexpr std::size_t kMaxComparedBytes = 1000;
  const std::string words = finding.severity == Severity::Advice ? "" : finding.message.substr(0, kMaxComparedBytes);
  return fmt::format("{} {} {} {} {}", finding.kind, static_cast<int>(finding.severity), finding.file, finding.lines,
                     kNumber.replace_all(words, "#"));
}

RepeatedFindings::RepeatedFindings(SpeedModel& speeds, const std::vector<LaunchFold>& folds) {
  for (const LaunchFold& fold : folds) {
    std::set<std::string> keys;
    for (const Launch* launch : fold.launches) {
      if (!fold.are_alike || launch == fold.launches.front()) {
        keys.clear();
        for (const Finding& finding : findings_of(speeds, *launch)) keys.insert(key_of(finding));
      }
      for (const std::string& key : keys) {
        Repeats& repeats = repeats_[{launch->begin.kernel, key}];
        if (fold.are_alike && repeats.given_at == 0) repeats.given_at = launch->begin.launch;
        repeats.launches.push_back(launch->begin.launch);
      }
    }
  }
  for (auto& [key, repeats] : repeats_) std::ranges::sort(repeats.launches);
}

const RepeatedFindings::Repeats& RepeatedFindings::of(const Launch& launch, const Finding& finding) const {
  return repeats_.at({launch.begin.kernel, key_of(finding)});
}

}  // namespace wg::app::cli
