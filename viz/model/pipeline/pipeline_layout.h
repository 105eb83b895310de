// Where a block's buffers and their fills go in the Pipeline view: a row for each buffer, and time from left to right.
#pragma once

#include <string>
#include <vector>

#include "core/analysis/motion/pipeline.h"
#include "viz/model/block/traced_block.h"
#include "viz/model/response.h"
#include "viz/model/sizes.h"

namespace wg::viz {

enum class BufferState { Empty, Filling, InFlight, Ready, InUse, UsedEarly };

/// "in flight".
[[nodiscard]] const char* state_name(BufferState state);
[[nodiscard]] Headline pipeline_headline(const Pipeline& pipeline, const TracedBlock& block);
/// The event at which a still picture says most. There must be a fill.
[[nodiscard]] std::size_t most_telling_time(const Pipeline& pipeline);

struct PipelineLayout {
  struct Bar {
    Rect rect;
    BufferState state = BufferState::Empty;
    std::size_t turn = 0;
    /// The event that begins it.
    std::size_t time = 0;
  };

  struct Row {
    std::string name;
    std::uint64_t bytes = 0;
    BufferState now = BufferState::Empty;
    Rect label;
    Rect track;
    /// Later ones lie over earlier ones.
    std::vector<Bar> bars;
  };

  /// The events that are in sight: a few turns around the cursor.
  std::size_t first = 0;
  std::size_t end = 1;
  std::vector<Row> rows;
  std::size_t hidden_rows = 0;
  Rect tracks;
  Rect cursor;
  Rect axis;
  Rect key;

  /// There must be a fill. `now` is the last event that has begun.
  [[nodiscard]] static PipelineLayout of(const Pipeline& pipeline, const TracedBlock& block, std::size_t now, Rect area,
                                         const ScreenMetrics& metrics);
};

/// A click goes to the event under the mouse.
[[nodiscard]] Response respond(const PipelineLayout& layout, const TracedBlock& block, std::uint32_t lane,
                               const Mouse& mouse);

}  // namespace wg::viz
