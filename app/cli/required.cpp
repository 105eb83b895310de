#include "app/cli/required.h"

#include <fmt/format.h>

#include <stdexcept>
#include <string>

#include "core/explain/run_wording.h"
#include "core/explain/wording.h"

namespace wg::app::cli {
namespace {

bool lies_in(Dim3 shape, Dim3 position) { return position.x < shape.x && position.y < shape.y && position.z < shape.z; }

}  // namespace

std::string typed_position(Dim3 position) { return fmt::format("{},{},{}", position.x, position.y, position.z); }

void require_run(const Recording& recording) {
  const RunEnd& end = *recording.end();
  if (end.outcome == Outcome::CouldNotRun && (!is_late_refusal(end) || recording.launches().empty()))
    throw std::runtime_error(end.message);
}

const Launch& require_launch(const Recording& recording, std::uint32_t launch) {
  require_run(recording);
  if (launch <= recording.launches().size()) return recording.launches()[launch - 1];
  std::string text = fmt::format("There is no launch {}: the run has {}.", launch, recording.launches().size());
  for (const std::string& reason : {unrecorded_text(recording), recording.end()->message})
    text += reason.empty() ? "" : " " + reason;
  throw std::runtime_error(text);
}

std::uint64_t require_block(const Launch& launch, Dim3 block) {
  const Dim3 grid = launch.begin.grid;
  if (lies_in(grid, block)) return grid.index_of(block);
  throw std::runtime_error(fmt::format("Launch {} has no block {}: its grid is {}.", launch.begin.launch,
                                       typed_position(block), shape_text(grid)));
}

std::uint32_t require_thread(const Launch& launch, Dim3 thread) {
  const Dim3 block = launch.begin.block;
  if (lies_in(block, thread)) return static_cast<std::uint32_t>(block.index_of(thread));
  throw std::runtime_error(fmt::format("Launch {} has no thread {}: its blocks are {}.", launch.begin.launch,
                                       typed_position(thread), shape_text(block)));
}

const BlockTrace& require_trace(const Launch& launch, Dim3 block) {
  if (const auto found = launch.traces.find(require_block(launch, block)); found != launch.traces.end())
    return found->second;
  std::string remark = launch.notices.empty() ? "" : " " + launch.notices.back().text;
  if (!launch.traces.empty())
    remark = fmt::format(" It has {}; record with --trace for another.", traced_blocks_text(launch));
  throw std::runtime_error(
      fmt::format("Launch {} has no trace of block {}.{}", launch.begin.launch, typed_position(block), remark));
}

void require_place(const Launch& shown, const PictureOptions& picture) {
  if (const std::optional<Dim3> block = picture.block) {
    // The Map draws every block, and needs a trace only to step through one.
    const bool is_map_alone = picture.view == viz::View::Map && picture.later_views.empty();
    require_block(shown, *block);
    if (!is_map_alone) require_trace(shown, *block);
  }
  if (picture.thread) require_thread(shown, *picture.thread);
}

}  // namespace wg::app::cli
