#include "app/cli/sweep_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/cli/report.h"
#include "core/analysis/costs/occupancy.h"
#include "core/analysis/costs/shapes.h"
#include "core/analysis/costs/totals.h"
#include "core/analysis/races/moments.h"
#include "core/explain/comparison.h"
#include "core/explain/speed_words.h"
#include "core/explain/wording.h"

namespace wg::app::cli {
namespace {

using Row = std::vector<std::string>;

std::string label(const LaunchBegin& begin, bool with_shared) {
  if (!begin.trial->constant.empty()) return fmt::format("{}={}", begin.trial->constant, begin.trial->value);
  return compact_shape(begin.block) + (with_shared ? fmt::format(" with {} B", begin.dynamic_shared_bytes) : "");
}

Row row_of(SpeedModel& speeds, const Launch& own, const Launch& trial, std::span<const Launch* const> fastest) {
  const Recording& recording = speeds.recording();
  const LaunchBegin& begin = trial.begin;
  Row row{compact_shape(begin.block), compact_shape(begin.grid), grouped(begin.dynamic_shared_bytes)};
  const bool is_constant = is_constant_trial(trial);
  if (is_constant) row.insert(row.begin(), std::to_string(begin.trial->value));
  if (begin.occupancy) {
    const double share = warp_share(*recording.device(), *begin.occupancy, begin.block.volume());
    row.insert(row.end(), {std::to_string(begin.occupancy->blocks_per_sm), fmt::format("{:.0f}%", 100 * share),
                           limits_text(*begin.occupancy)});
  } else {
    row.insert(row.end(), 3, "-");
  }
  if (trial.counts && trial.counts->complete) {
    const Totals totals = totals_of(recording.kernel_of(trial), *trial.counts);
    row.insert(row.end(), {grouped(totals.global_sectors()), grouped(conflicts_of(totals.shared()))});
  } else {
    row.insert(row.end(), 2, "-");
  }
  const Result result = trial.verdict->result;
  if (const std::optional<Timing>& timing = trial.timing) {
    const std::string median = fmt::format("{:.1f}", timing->median_us);
    row.insert(row.end(), {result == Result::Differs ? "(" + median + ")" : median,
                           fmt::format("{:.1f}-{:.1f}", timing->min_us, timing->max_us)});
  } else if (!recording.device()->simulated) {
    row.insert(row.end(), 2, "-");
  }
  const std::shared_ptr<const Speed> speed = result <= Result::Reordered ? speeds.of(trial) : nullptr;
  row.insert(row.end(), {speed ? fmt::format("{:.1f}", speed->time_ns() / 1000) : "-",
                         speed ? std::string(limit_noun(speed->bound_by())) : "-"});
  Row remarks{result == Result::Reordered ? "same but for rounding" : name_of(result)};
  if (!is_wrong(trial) && !trial.verdict->checked) remarks.emplace_back("not checked for races");
  if (std::ranges::count(fastest, &trial) > 0)
    remarks.emplace_back(!trial.timing ? "likely best" : fastest.size() == 1 ? "BEST" : "tied for best");
  if (begin.occupancy && begin.block.volume() == begin.suggested_threads) remarks.emplace_back("suggested size");
  if (!is_constant && is_same_shape(begin, own.begin)) remarks.emplace_back("the program's own");
  row.push_back(fmt::format("{}", fmt::join(remarks, ", ")));
  return row;
}

/// All columns but the last are set flush right.
std::string aligned(std::span<const Row> rows) {
  std::vector<std::size_t> widths(rows.front().size() - 1);
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column)
      text += fmt::format("{:>{}}  ", row[column], widths[column]);
    text += row.back() + "\n";
  }
  return text;
}

std::string conclusion(std::span<const Launch* const> fastest, bool with_shared) {
  if (fastest.empty()) return "No shape has both the program's output and a time, so none is called the best.\n";
  const Launch& first = *fastest.front();
  if (fastest.size() == 1) {
    return fmt::format("The best correct shape is {}, at {:.1f} us.\n", label(first.begin, with_shared),
                       first.timing->median_us);
  }
  return fmt::format("No winner: {} correct shapes, from {:.1f} to {:.1f} us, cannot be told apart within the noise.\n",
                     fastest.size(), first.timing->median_us, fastest.back()->timing->median_us);
}

}  // namespace

std::string sweep_table(const Recording& recording, const Launch& launch, std::span<const Launch* const> trials) {
  const Device& device = *recording.device();
  SpeedModel speeds(recording);
  const std::vector<const Launch*> fastest = device.simulated ? speeds.likely_best(trials) : fastest_correct(trials);
  Row heads{"block", "grid", "shared", "blocks/SM", "theoretical occupancy", "limited by", "sectors", "conflicts"};
  if (!device.simulated) heads.insert(heads.end(), {"time (us)", "range"});
  heads.insert(heads.end(), {"estimate (us)", "bound by"});
  const std::string& constant = trials.front()->begin.trial->constant;
  if (!constant.empty()) heads.insert(heads.begin(), constant);
  heads.emplace_back("output");
  std::vector<Row> rows{heads};
  const bool with_shared =
      std::ranges::adjacent_find(trials, {}, [](const Launch* trial) { return trial->begin.block; }) != trials.end();
  std::string reasons;
  for (const Launch* trial : trials) {
    rows.push_back(row_of(speeds, launch, *trial, fastest));
    if (trial->verdict->result == Result::Same && constant.empty()) continue;
    const Finding* error = first_error(*trial);
    reasons += fmt::format("{}{}: {}", constant.empty() ? "block " : "", label(trial->begin, with_shared),
                           error != nullptr ? finding_line(recording, *error) : trial->verdict->message + "\n");
  }
  std::string text =
      fmt::format("launch {}: {}, {} on {}{}\n\n{}\n{}{}", launch.begin.launch, recording.kernel_of(launch).name,
                  counted(trials.size(), constant.empty() ? "shape" : "value"), device.name,
                  device.simulated ? " (simulated)" : "", aligned(rows), reasons, reasons.empty() ? "" : "\n");
  if (launch.begin.suggested_threads > 0)
    text += fmt::format("cudaOccupancyMaxPotentialBlockSize suggests {} threads.\n", launch.begin.suggested_threads);
  if (const std::string unranked = why_unranked(trials); !unranked.empty()) return text + unranked + "\n";
  if (!device.simulated) return text + conclusion(fastest, with_shared);
  const auto name = [&](const Launch& trial) { return label(trial.begin, with_shared); };
  const auto [choice, reason] = forecast_of(speeds, launch, trials, name);
  return text + in_ascii(choice + (reason.empty() ? "" : " ") + reason) + "\n";
}

}  // namespace wg::app::cli
