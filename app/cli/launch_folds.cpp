#include "app/cli/launch_folds.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "app/cli/repeated_findings.h"
#include "core/explain/findings.h"
#include "core/explain/wording.h"

namespace wg::app::cli {
namespace {

/// Fewer launches than this are listed one by one, each with its own time, if their kernel has few in all.
constexpr std::size_t kFewestFolded = 4;
/// So many reports that differ are given for a kernel. Its other launches are summed.
constexpr std::size_t kReportsPerKernel = 24;
constexpr std::size_t kMaxListedRanges = 12;

struct KernelFolds {
  /// Indices of folds.
  std::map<std::string, std::size_t> by_text;
  std::optional<std::size_t> rest;
  std::set<std::string> findings;
  std::size_t launches = 0;
};

}  // namespace

std::vector<LaunchFold> fold_launches(SpeedModel& speeds, const std::function<std::string(const Launch&)>& describe) {
  std::vector<LaunchFold> gathered;
  std::map<std::uint32_t, KernelFolds> kernels;
  for (const Launch& launch : speeds.recording().launches()) {
    KernelFolds& kernel = kernels[launch.begin.kernel];
    ++kernel.launches;
    std::string text = describe(launch);
    if (const auto alike = kernel.by_text.find(text); alike != kernel.by_text.end()) {
      gathered[alike->second].launches.push_back(&launch);
      continue;
    }
    const std::size_t known = kernel.findings.size();
    for (const Finding& finding : findings_of(speeds, launch)) kernel.findings.insert(identity_of(finding));
    if (kernel.by_text.size() < kReportsPerKernel || kernel.findings.size() > known) {
      kernel.by_text.emplace(std::move(text), gathered.size());
      gathered.push_back({{&launch}});
    } else if (kernel.rest) {
      gathered[*kernel.rest].launches.push_back(&launch);
    } else {
      kernel.rest = gathered.size();
      gathered.push_back({{&launch}, false});
    }
  }

  std::vector<LaunchFold> folds;
  for (LaunchFold& fold : gathered) {
    const bool has_many = kernels.at(fold.launches.front()->begin.kernel).launches > kReportsPerKernel;
    if (fold.launches.size() >= kFewestFolded || (fold.are_alike && has_many)) {
      folds.push_back(std::move(fold));
    } else {
      for (const Launch* launch : fold.launches) folds.push_back({{launch}});
    }
  }
  std::ranges::sort(folds, {}, [](const LaunchFold& fold) { return fold.launches.front()->begin.launch; });
  return folds;
}

std::string numbers_text(std::span<const std::uint32_t> numbers) {
  std::vector<std::string> ranges;
  while (!numbers.empty() && ranges.size() < kMaxListedRanges) {
    const std::uint32_t step = numbers.size() > 1 ? numbers[1] - numbers[0] : 1;
    std::size_t count = 1;
    while (count < numbers.size() && numbers[count] - numbers[count - 1] == step) ++count;
    if (count < (step == 1 ? 3 : kFewestFolded)) count = 1;
    std::string& range = ranges.emplace_back(std::to_string(numbers[0]));
    if (count > 1) range += fmt::format(" to {}", numbers[count - 1]);
    if (count > 1 && step > 1) range += fmt::format(" in steps of {}", step);
    numbers = numbers.subspan(count);
  }
  if (!numbers.empty()) ranges.push_back(fmt::format("and {} more up to {}", grouped(numbers.size()), numbers.back()));
  return fmt::to_string(fmt::join(ranges, ", "));
}

std::string numbers_text(const LaunchFold& fold) {
  std::vector<std::uint32_t> numbers;
  numbers.reserve(fold.launches.size());
  for (const Launch* launch : fold.launches) numbers.push_back(launch->begin.launch);
  return numbers_text(numbers);
}

}  // namespace wg::app::cli
