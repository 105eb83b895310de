#include "app/session/constants/run_verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "app/session/constants/output_verdict.h"
#include "core/analysis/races/moments.h"
#include "core/trace/lanes.h"
#include "cuda_backend/engine/verdicts/memory_dump.h"
#include "cuda_backend/engine/verdicts/objections.h"

namespace wg::app {
namespace {

std::optional<Verdict> judge_by_memory(const ObservedRun& own, const ObservedRun& tried) {
  const Launch& launch = *tried.launch();
  const auto dumped = [&](engine::Dumped what) {
    return engine::DumpedOutputs({own.dump_folder(), own.launch()->arrays}, {tried.dump_folder(), launch.arrays}, what);
  };
  const engine::DumpedOutputs outputs = dumped(engine::Dumped::Writes);
  if (!outputs.are_comparable()) return std::nullopt;
  engine::LaunchSummary summary;
  const Counts counts = own.launch()->counts.value_or(Counts());
  for (const SiteCount& count : counts.sites) summary.most_lanes = std::max(summary.most_lanes, count.tally.lanes);
  engine::Judgement judgement(outputs, tried.recording.kernel_of(launch), summary, launch.arrays, "value");
  if (judgement.depends_on_reads()) judgement.weigh_reads(dumped(engine::Dumped::Reads), launch.arrays);
  Verdict verdict = judgement.verdict();
  verdict.message.insert(0, "Judged by what the launch wrote. ");
  return verdict;
}

std::map<std::string, engine::MarkedArray> marked(const ObservedRun& run, engine::Dumped what) {
  return engine::marked_arrays({run.dump_folder(), run.launch()->arrays}, what);
}

/// Whether an array takes the results of each block, or of each warp, and the value changes how many there are. Such an
/// array cannot be compared, whether or not the program sizes it to fit.
bool changes_partial_results(const ObservedRun& own, const ObservedRun& tried) {
  const LaunchBegin& before = own.launch()->begin;
  const LaunchBegin& after = tried.launch()->begin;
  const std::map<std::string, engine::MarkedArray> written = marked(tried, engine::Dumped::Writes);
  return std::ranges::any_of(marked(own, engine::Dumped::Writes), [&](const auto& named) {
    const engine::MarkedArray& expected = named.second;
    const auto actual = written.find(named.first);
    if (actual == written.end() || actual->second.bytes == expected.bytes) return false;
    const auto follows = [&](std::uint64_t own_in_block, std::uint64_t tried_in_block) {
      return expected.bytes * after.grid.volume() * tried_in_block ==
             actual->second.bytes * before.grid.volume() * own_in_block;
    };
    const bool is_fewer_than_threads =
        expected.bytes / std::max(expected.array->element_bytes, 1U) < before.grid.volume() * before.block.volume();
    return (follows(1, 1) && (is_fewer_than_threads || engine::can_reorder(own.recording.kernel_of(*own.launch())))) ||
           (follows(warps_in(before.block), warps_in(after.block)) && is_fewer_than_threads);
  });
}

/// Output may show too little of the result to tell that some input was left out.
engine::UnreadInput unread_input(const ObservedRun& own, const ObservedRun& tried) {
  const Launch& launch = *tried.launch();
  const std::map<std::string, engine::MarkedArray> written = marked(own, engine::Dumped::Writes);
  std::set<std::uint64_t> written_bases;
  for (const Array& array : launch.arrays) {
    if (written.contains(array.name)) written_bases.insert(array.base);
  }
  const engine::DumpedOutputs reads({own.dump_folder(), own.launch()->arrays}, {tried.dump_folder(), launch.arrays},
                                    engine::Dumped::Reads, engine::DumpedOutputs::IfUnlike::TheRest);
  return {reads, tried.recording.kernel_of(launch), launch.arrays, written_bases, "value"};
}

Verdict judge_result(const ObservedRun& own, const ObservedRun& tried, const ControlSource& controls) {
  const std::optional<Verdict> by_memory = judge_by_memory(own, tried);
  if (by_memory && (by_memory->result != Result::Differs || !changes_partial_results(own, tried))) return *by_memory;
  Verdict by_output = judge_by_output(own, tried, controls);
  if (by_output.result == Result::Differs) return by_output;
  const engine::UnreadInput unread = unread_input(own, tried);
  if (unread.counts_against(by_output.result)) return {.result = Result::Differs, .message = unread.message()};
  return by_output;
}

/// Empty if it ran as well as the program's own build.
std::string failure_of(const ObservedRun& own, const ObservedRun& tried) {
  const RunEnd& end = *tried.recording.end();
  const std::vector<Diagnostic>& diagnostics = tried.recording.diagnostics();
  if (const auto error = std::ranges::find(diagnostics, Severity::Error, &Diagnostic::severity);
      error != diagnostics.end())
    return fmt::format("{} {}:{}: {}", end.message, error->file_name, error->line, error->message);
  if (tried.launch() == nullptr) {
    for (const Launch& earlier : tried.recording.launches()) {
      if (const Finding* error = first_error(earlier))
        return fmt::format("The program ended after an error in launch {}: {}", earlier.begin.launch, error->message);
    }
    return fmt::format("The program ended before launch {}. {}", tried.number,
                       end.message.empty() ? fmt::format("Its exit status was {}.", end.exit_code) : end.message);
  }
  const auto identifier = [](const ObservedRun& run) {
    const std::string& name = run.recording.kernel_of(*run.launch()).name;
    return name.substr(0, name.find('<'));
  };
  if (identifier(own) != identifier(tried))
    return fmt::format("Launch {} is now of another kernel, {}.", tried.number, identifier(tried));
  if (auto objection = engine::objection_to(tried.recording.kernel_of(*tried.launch()), tried.launch()->findings,
                                            own.launch()->findings))
    return std::move(*objection);
  for (const Finding& finding : tried.recording.findings()) {
    if (finding.severity == Severity::Error &&
        std::ranges::count(own.recording.findings(), finding.kind, &Finding::kind) == 0)
      return finding.message;
  }
  const std::vector<Notice>& notices = tried.launch()->notices;
  const auto unseen = std::ranges::find_if(
      notices, [](const Notice& notice) { return notice.kind == NoticeKind::Untouched || notice.races_unseen; });
  if (unseen != notices.end()) return "It could not be checked. " + unseen->text;
  if (end.outcome != Outcome::Exited && end.outcome != own.recording.end()->outcome) return end.message;
  if (end.exit_code != 0 && end.exit_code != own.recording.end()->exit_code)
    return fmt::format("The program exited with status {}.", end.exit_code);
  return {};
}

}  // namespace

Verdict judge_run(const ObservedRun& own, const ObservedRun& tried, const ControlSource& controls) {
  if (std::string failure = failure_of(own, tried); !failure.empty()) return engine::failed_verdict(std::move(failure));
  if (first_error(*own.launch()) != nullptr || own.recording.end()->exit_code != tried.recording.end()->exit_code)
    return {.result = Result::Differs, .message = "It runs without the error that the program had."};
  Verdict verdict = judge_result(own, tried, controls);
  verdict.checked = true;
  return verdict;
}

}  // namespace wg::app
