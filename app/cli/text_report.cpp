#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "app/cli/host_report.h"
#include "app/cli/launch_folds.h"
#include "app/cli/repeated_findings.h"
#include "app/cli/report.h"
#include "core/analysis/costs/left_out.h"
#include "core/analysis/costs/request_cost.h"
#include "core/analysis/costs/totals.h"
#include "core/explain/findings.h"
#include "core/explain/headline.h"
#include "core/explain/run_wording.h"
#include "core/explain/speed_words.h"
#include "core/explain/wording.h"

namespace wg::app::cli {
namespace {

/// One phrase for each kind of traffic that there was. `spills` are a part of the totals.
std::vector<std::string> cost_phrases(const Totals& totals, const Totals& spills, bool leaves_out = false) {
  std::vector<std::string> phrases;
  const char* bound = leaves_out ? "at least " : "";
  const auto add_access = [&](const char* name, const Tally& tally, const char* unit, bool conflicts = false) {
    if (tally.requests == 0) return;
    std::string& phrase = phrases.emplace_back(
        fmt::format("{}: {}{}, {} ({:.1f} a request)", name, bound, counted(tally.requests, "request"),
                    counted(tally.cost, unit), static_cast<double>(tally.cost) / static_cast<double>(tally.requests)));
    if (conflicts) {
      phrase += fmt::format(", {}{}", bound, counted(conflicts_of(tally), "bank conflict"));
    } else if (tally.cost > tally.ideal && tally.ideal > 0) {
      phrase += fmt::format(", where {} would do", grouped(tally.ideal));
    }
  };
  const auto add_local = [&](const char* name, const Tally& tally, const Tally& spilled) {
    add_access(name, tally, "sector");
    if (spilled.requests == 0) return;
    phrases.back() +=
        fmt::format("; {} for register spills", spilled == tally ? "all" : counted(spilled.requests, "request"));
  };
  add_access("global load", totals.global_load, "sector");
  add_access("global store", totals.global_store, "sector");
  add_access("global atomic", totals.global_atomic, "sector");
  add_local("local load", totals.local_load, spills.local_load);
  add_local("local store", totals.local_store, spills.local_store);
  add_access("constant load", totals.constant_load, "address");
  add_access("shared load", totals.shared_load, "wavefront", true);
  add_access("shared store", totals.shared_store, "wavefront", true);
  add_access("shared atomic", totals.shared_atomic, "wavefront", true);
  add_access("other blocks' shared", totals.cluster_shared, "wavefront", true);
  add_access("bulk copy", totals.bulk_copy, "byte");
  if (totals.texel.requests > 0) phrases.push_back("texture or surface: " + counted(totals.texel.requests, "request"));
  if (totals.matrix.requests > 0)
    phrases.push_back("matrix instruction: " + counted(totals.matrix.requests, "request"));
  if (totals.branch.requests > 0) {
    phrases.push_back(fmt::format("branch: reached by a warp {}, {} divergent", counted(totals.branch.requests, "time"),
                                  grouped(totals.branch.cost)));
  }
  if (totals.barrier.requests > 0) phrases.push_back("barrier: " + counted(totals.barrier.requests, "warp arrival"));
  if (totals.shuffle.requests > 0) phrases.push_back("shuffle: " + counted(totals.shuffle.requests, "request"));
  return phrases;
}

/// One time, or the range of a fold's. Empty if none was timed.
std::string time_text(const LaunchFold& fold) {
  std::vector<double> times;
  for (const Launch* launch : fold.launches) {
    if (launch->timing) times.push_back(launch->timing->median_us);
  }
  if (times.empty()) return "";
  const auto [least, most] = std::ranges::minmax(times);
  return fold.launches.size() == 1 ? fmt::format("{:.1f} us", least) : fmt::format("{:.1f} to {:.1f} us", least, most);
}

std::string resources_text(const LaunchBegin& begin, const std::string& time) {
  std::vector<std::string> parts;
  if (!time.empty()) parts.push_back(time);
  if (begin.registers > 0) parts.push_back(counted(begin.registers, "register") + " a thread");
  if (const std::uint64_t shared = std::uint64_t{begin.static_shared_bytes} + begin.dynamic_shared_bytes; shared > 0) {
    parts.push_back(counted(shared, "shared byte") + " a block");
  }
  if (begin.occupancy) {
    parts.push_back(fmt::format("{} an SM (limited by {})", counted(begin.occupancy->blocks_per_sm, "block"),
                                limits_text(*begin.occupancy)));
  }
  return parts.empty() ? "" : fmt::format("  {}\n", fmt::join(parts, ", "));
}

std::string totals_text(const Kernel& kernel, const Counts& counts, bool leaves_out) {
  std::string text;
  for (const std::string& phrase : cost_phrases(totals_of(kernel, counts), spills_of(kernel, counts), leaves_out))
    text += "  " + phrase + "\n";
  return text;
}

std::string lines_text(const Recording& recording, const Kernel& kernel, const Counts& counts) {
  std::string text;
  for (const auto& [where, totals] : totals_by_line(kernel, counts)) {
    const std::string prefix =
        where.file < 0 ? "(library code): " : place(file_name(recording, where.file), where.line);
    for (const std::string& phrase : cost_phrases(totals, spills_of(kernel, counts, where)))
      text += prefix + phrase + "\n";
  }
  return text;
}

std::string speed_lines(const Speed& speed) {
  const Flow& flow = speed.traffic.total;
  const auto bytes = [](double amount) { return bytes_text(std::llround(amount)); };
  return fmt::format("  modelled reads: {} from L1, {} from L2, {} from DRAM\n  {}: {:.1f} us, bound by {}\n",
                     bytes(flow.read_sectors * kSectorBytes), bytes(flow.l2_read_sectors * kSectorBytes),
                     bytes(flow.dram_read_bytes), estimate_label(speed), speed.time_ns() / 1000,
                     limit_noun(speed.bound_by()));
}

/// What follows the kernel's name, up to the findings. `more` goes below that line.
std::string launch_text(const Recording& recording, const Launch& launch, const std::string& more = "",
                        const std::string& time = "", const Speed* speed = nullptr) {
  const Kernel& kernel = recording.kernel_of(launch);
  const LaunchBegin& begin = launch.begin;
  std::string text;
  if (begin.grid != Dim3{} || begin.block != Dim3{}) {
    text += fmt::format(", grid {}, block {}", compact_shape(begin.grid), compact_shape(begin.block));
  }
  text += "\n" + more;
  if (!begin.guess.empty()) text += "  note: " + begin.guess + "\n";
  text += resources_text(begin, time);

  if (!launch.counts) {
    text += "  not counted\n";
  } else {
    if (!launch.counts->complete) text += "  counting stopped early, so these numbers are too low\n";
    text += totals_text(kernel, *launch.counts, leaves_traffic_out(launch));
  }
  if (speed != nullptr) text += speed_lines(*speed);
  for (const Notice& notice : launch.notices) text += "  note: " + notice.text + "\n";
  if (launch.counts) text += lines_text(recording, kernel, *launch.counts);
  return text;
}

/// For launches that are alike. What an earlier launch of the kernel has too is only named.
std::string findings_text(SpeedModel& speeds, const LaunchFold& fold, const RepeatedFindings& repeated) {
  const Recording& recording = speeds.recording();
  const Launch& launch = *fold.launches.front();
  std::string text;
  for (const Finding& finding : findings_of(speeds, launch)) {
    const auto& [given_at, launches] = repeated.of(launch, finding);
    if (given_at != launch.begin.launch) {
      text += fmt::format("  as in launch {}: {}\n", given_at, finding_heading(finding));
      continue;
    }
    text += finding_line(recording, finding);
    if (launches.size() > fold.launches.size())
      text += fmt::format("  found in {}: {}\n", counted(launches.size(), "launch"), numbers_text(launches));
  }
  return text;
}

/// For launches that differ.
std::string sum_text(const Recording& recording, const LaunchFold& fold) {
  const Kernel& kernel = recording.kernel_of(*fold.launches.front());
  Counts all;
  std::size_t uncounted = 0;
  for (const Launch* launch : fold.launches) {
    if (launch->counts) all.sites.insert(all.sites.end(), launch->counts->sites.begin(), launch->counts->sites.end());
    if (!launch->counts || !launch->counts->complete) ++uncounted;
  }
  std::string text = fmt::format("\n  the sum of {} that differ but find nothing new; --json lists each\n",
                                 counted(fold.launches.size(), "launch"));
  if (const std::string time = time_text(fold); !time.empty()) text += "  " + time + " each\n";
  if (uncounted > 0) text += fmt::format("  {} of them not counted in full\n", grouped(uncounted));
  const bool leaves_out =
      std::ranges::any_of(fold.launches, [](const Launch* one) { return leaves_traffic_out(*one); });
  return text + totals_text(kernel, all, leaves_out) + lines_text(recording, kernel, all);
}

std::string fold_text(SpeedModel& speeds, const LaunchFold& fold, const RepeatedFindings& repeated) {
  const Recording& recording = speeds.recording();
  const Launch& first = *fold.launches.front();
  const Kernel& kernel = recording.kernel_of(first);
  const std::string where = place(file_name(recording, kernel.file), kernel.line);
  if (!fold.are_alike)
    return fmt::format("{}launches {}: {}{}", where, numbers_text(fold), kernel.name, sum_text(recording, fold));
  const std::string repeats =
      fold.launches.size() == 1
          ? ""
          : fmt::format("  the same in each of {}: {}\n", counted(fold.launches.size(), "launch"), numbers_text(fold));
  return fmt::format("{}launch {}: {}{}{}", where, first.begin.launch, kernel.name,
                     launch_text(recording, first, repeats, time_text(fold), speeds.of(first).get()),
                     findings_text(speeds, fold, repeated));
}

}  // namespace

std::string place(const std::string& file, std::uint32_t line) {
  if (file.empty()) return "";
  return line == 0 ? file + ": " : fmt::format("{}:{}: ", file, line);
}

std::string in_ascii(std::string text) {
  constexpr std::string_view kMicro = "µ";
  for (std::size_t at = text.find(kMicro); at != std::string::npos; at = text.find(kMicro))
    text.replace(at, kMicro.size(), "u");
  return text;
}

std::string compact_shape(Dim3 shape) {
  if (shape.z != 1) return fmt::format("{}x{}x{}", shape.x, shape.y, shape.z);
  return shape.y != 1 ? fmt::format("{}x{}", shape.x, shape.y) : fmt::format("{}", shape.x);
}

std::string limits_text(const Occupancy& occupancy) {
  std::vector<std::string> limits;
  for (const Resource resource : occupancy.limited_by)
    std::ranges::replace(limits.emplace_back(name_of(resource)), '_', ' ');
  return fmt::format("{}", fmt::join(limits, " and "));
}

std::string diagnostic_line(const Diagnostic& diagnostic) {
  return fmt::format("{}{}: {}\n", place(diagnostic.file_name, diagnostic.line), name_of(diagnostic.severity),
                     diagnostic.message);
}

std::string finding_line(const Recording& recording, const Finding& finding) {
  return fmt::format("{}{}: {} [{}]\n",
                     place(file_name(recording, finding.file), finding.lines.empty() ? 0 : finding.lines.front()),
                     name_of(finding.severity), in_ascii(finding.message), finding.kind);
}

std::string text_report(SpeedModel& speeds, const RunTimeline& timeline) {
  const Recording& recording = speeds.recording();
  const std::uint64_t launches =
      recording.launches().size() + (recording.end() ? recording.end()->unrecorded_launches : 0);
  std::string text = fmt::format("{}: {}", recording.info().program, counted(launches, "launch"));
  if (const std::optional<Device>& device = recording.device()) {
    text += fmt::format(" on {}{}", device->name, device->simulated ? " (simulated)" : "");
  }
  text += "\n";
  const std::vector<LaunchFold> folds = fold_launches(speeds, [&](const Launch& launch) {
    std::string whole = launch_text(recording, launch);
    for (const Finding& finding : findings_of(speeds, launch)) whole += finding_line(recording, finding);
    return whole;
  });
  const RepeatedFindings repeated(speeds, folds);
  for (const LaunchFold& fold : folds) text += "\n" + fold_text(speeds, fold, repeated);
  if (const std::string host = host_text(recording, timeline); !host.empty()) text += "\n" + host;
  if (const std::string rest = unrecorded_text(recording); !rest.empty()) text += "\nnote: " + rest + "\n";
  if (recording.end() && is_late_refusal(*recording.end()))
    text += "\nnote: The program was ended here, since it went on to something that its engine cannot run.\n";
  return text;
}

}  // namespace wg::app::cli
