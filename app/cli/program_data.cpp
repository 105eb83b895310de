#include "app/cli/program_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "app/cli/destination.h"
#include "app/cli/required.h"
#include "app/cli/unattended.h"
#include "core/analysis/arrays/kept_cells.h"
#include "core/explain/wording.h"
#include "core/export/variables.h"
#include "core/export/whole_array.h"
#include "core/file/recording_reader.h"

namespace wg::app::cli {
namespace {

constexpr const char* kMadeWithoutData = "The recording was made with --no-data, or by an earlier Warpglass.";

/// Sentences on why a launch may lack something; empty if the run does not tell.
std::string known_limits(const Recording& recording, const Launch& launch) {
  std::string text;
  for (const Notice& notice : launch.notices) {
    if (notice.kind == NoticeKind::Untouched || notice.kind == NoticeKind::Limited) text += " " + notice.text;
  }
  const auto error = std::ranges::find(launch.findings, Severity::Error, &Finding::severity);
  if (error != launch.findings.end()) text += " " + error->message;
  const std::string& ending = recording.end()->message;
  return text.empty() && !ending.empty() ? " " + ending : text;
}

bool holds_data(const Recording& recording) {
  return std::ranges::any_of(recording.launches(), [&](const Launch& launch) {
    return !launch.cells.empty() || recording.twin_of(launch) != nullptr;
  });
}

std::string why_no_steps(const Recording& recording, const Launch& launch, Dim3 block, bool is_live) {
  const Twin* twin = recording.twin_of(launch);
  if (twin != nullptr && !twin->missing.empty()) return " " + twin->missing;
  if (launch.steps.blocks.empty() && !launch.steps.remark.empty()) return " " + launch.steps.remark;
  if (is_live || !launch.counts) return known_limits(recording, launch);
  if (!holds_data(recording)) return fmt::format(" {}", kMadeWithoutData);
  return fmt::format(" The recording has those of {}; record with --trace {} for this one.",
                     counted(launch.steps.blocks.size(), "block"), typed_position(block));
}

std::string why_not_whole(const Recording& recording, const Launch& launch, std::uint64_t kept, bool is_live) {
  if (is_live || !launch.counts) return known_limits(recording, launch);
  if (!holds_data(recording)) return fmt::format(" {}", kMadeWithoutData);
  if (kept == 0) return known_limits(recording, launch) + " Run `array` on the source files to get it.";
  return fmt::format(
      " The recording has only an overview of it, as it may of any array of more than {} elements. Run `array` on the "
      "source files to get all of it.",
      grouped(kMostExactCells));
}

/// Answers the stops of a live run: at one launch it asks for all of an array, piece by piece.
class ArrayFetcher {
 public:
  ArrayFetcher(std::uint32_t launch, std::string name) : launch_(launch), name_(std::move(name)) {}

  void operator()(const Recording& recording, Session& session) {
    const Launch& launch = recording.launches().back();
    if (launch.begin.launch == launch_ && !requests_) plan(recording, launch);
    // One that has brought nothing is the last, since the array could not be whole.
    const bool has_failed = std::exchange(windows_known_, launch.cells.size()) == launch.cells.size() && sent_ > 0;
    if (launch.begin.launch == launch_ && sent_ < requests_->size() && !has_failed) {
      session.send((*requests_)[sent_++]);
    } else {
      session.send(Resume{.stop_again = launch.begin.launch < launch_});
    }
  }

 private:
  void plan(const Recording& recording, const Launch& launch) try {
    requests_.emplace();
    const WholeArray array(recording, launch, name_);
    for (const CellWindow& window : array.missing_windows())
      requests_->push_back({.launch = launch_, .array = array.index(), .window = window});
  } catch (const std::runtime_error&) {
    // The name is looked up again when the run is over, which reports it.
    requests_->clear();
  }

  std::uint32_t launch_;
  std::string name_;
  std::optional<std::vector<AskCells>> requests_;
  std::size_t sent_ = 0;
  std::size_t windows_known_ = 0;
};

}  // namespace

Recording write_variables(const Arguments& arguments, std::ostream& out, std::ostream& err) {
  Destination json(arguments.json_file);
  const PictureOptions& place = arguments.picture;
  Recording recording = run_unattended(arguments.session, place.launch, json.is_stdout() ? err : out, err);
  const Launch& launch = require_launch(recording, place.launch);
  const ThreadId thread{require_block(launch, *place.block), require_thread(launch, place.thread.value_or(Dim3{}))};
  if (!launch.steps.blocks.contains(thread.block)) {
    throw std::runtime_error(
        fmt::format("Launch {} has no variables of block {}.{}", place.launch, typed_position(*place.block),
                    why_no_steps(recording, launch, *place.block, !is_recording(arguments.session.inputs.front()))));
  }
  const ThreadVariables variables = variables_json(recording, launch, thread);
  json.write(variables.json, out);
  if (!out.flush()) throw SaveError("Cannot write the variables to stdout.");
  if (!launch.steps.remark.empty()) err << "warpglass: warning: " << launch.steps.remark << '\n';
  if (variables.is_capped) err << "warpglass: warning: The thread ran on after the last step that was kept.\n";
  return recording;
}

Recording write_array(const Arguments& arguments, std::ostream& out, std::ostream& err) {
  Destination json(arguments.json_file);
  const std::uint32_t number = arguments.picture.launch;
  Recording recording = run_unattended(arguments.session, number, json.is_stdout() ? err : out, err,
                                       ArrayFetcher(number, arguments.array_name));
  const Launch& launch = require_launch(recording, number);
  if (launch.arrays.empty() && !launch.counts)
    throw std::runtime_error(fmt::format("Launch {} has no arrays.{}", number, known_limits(recording, launch)));
  const WholeArray array(recording, launch, arguments.array_name);
  if (const std::uint64_t kept = array.kept(); kept < array.count()) {
    throw std::runtime_error(
        fmt::format("Launch {} has {} of the {} of {}.{}", number, kept == 0 ? "none" : "only " + grouped(kept),
                    counted(array.count(), "element"), arguments.array_name,
                    why_not_whole(recording, launch, kept, !is_recording(arguments.session.inputs.front()))));
  }
  array.write_json([&](std::string_view text) { json.append(text, out); });
  json.finish();
  if (!out.flush()) throw SaveError("Cannot write the array to stdout.");
  return recording;
}

}  // namespace wg::app::cli
