#include "viz/model/pipeline/pipeline_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "core/explain/wording.h"

namespace wg::viz {
namespace {

constexpr std::size_t kMostBufferRows = 12;
constexpr std::size_t kTurnsInSight = 8;
constexpr float kTallestBufferRow = 240;
constexpr float kWidestBufferLabel = 300;
constexpr float kNarrowestBar = 4;

/// "tile[1]" for the buffer that starts at tile[1][0][0], and "tile" for an array's only one.
std::string buffer_name(const Pipeline& pipeline, const Pipeline::Buffer& buffer, const TracedBlock& block) {
  if (buffer.array && std::ranges::count(pipeline.buffers, buffer.array, &Pipeline::Buffer::array) == 1)
    return block.arrays()[*buffer.array].name;
  std::string name = block.element(Space::Shared, buffer.first_byte);
  while (name.ends_with("][0]")) name.resize(name.size() - 3);
  return name;
}

/// A page starts with a turn, and lasts until all its turns have been used.
void choose_page(PipelineLayout& layout, const Pipeline& pipeline, std::size_t now, std::size_t events) {
  const auto later =
      std::ranges::upper_bound(pipeline.fills, now, {}, [](const auto& fill) { return fill.filling.first; });
  const std::size_t page = later == pipeline.fills.begin() ? 0 : (later - 1)->turn / kTurnsInSight;
  layout.first = events;
  layout.end = 0;
  for (const Pipeline::Fill& fill : pipeline.fills) {
    if (fill.turn / kTurnsInSight != page) continue;
    layout.first = std::min(layout.first, fill.filling.first);
    layout.end =
        std::max({layout.end, fill.awaited.value_or(fill.filling.last) + 1, fill.use ? fill.use->last + 1 : 0});
  }
}

}  // namespace

const char* state_name(BufferState state) {
  constexpr std::array kNames{"free", "filling", "in flight", "ready", "in use", "used early"};
  return kNames.at(static_cast<std::size_t>(state));
}

Headline pipeline_headline(const Pipeline& pipeline, const TracedBlock& block) {
  if (pipeline.fills.empty()) return {"This block starts no asynchronous copy into its shared memory"};
  if (const auto early = std::ranges::find_if(pipeline.fills, &Pipeline::Fill::is_used_early);
      early != pipeline.fills.end() && !block.capped()) {
    return {fmt::format("‘{}’ is read while its copy is still in flight",
                        buffer_name(pipeline, pipeline.buffers[early->buffer], block)),
            Tone::Error};
  }
  const std::size_t ahead = pipeline.turns_ahead();
  if (ahead == 0) return {"No copy is in flight while a buffer is in use, so work waits for each"};
  if (ahead == 1) return {"While one buffer is in use, the next is already on its way"};
  return {fmt::format("While one buffer is in use, up to {} more turns are on their way", ahead)};
}

std::size_t most_telling_time(const Pipeline& pipeline) {
  const Pipeline::Fill* best = &pipeline.fills.front();
  for (const Pipeline::Fill& fill : pipeline.fills) {
    if (fill.turn > 1 || best->is_used_early) break;
    if (fill.use && fill.turn + 1 < pipeline.fills.back().turn) best = &fill;
  }
  return best->use ? (best->use->first + best->use->last) / 2 : best->filling.last;
}

PipelineLayout PipelineLayout::of(const Pipeline& pipeline, const TracedBlock& block, std::size_t now, Rect area,
                                  const ScreenMetrics& metrics) {
  PipelineLayout layout;
  const std::size_t events = block.order().interleaved().size();
  choose_page(layout, pipeline, now, events);
  layout.rows.resize(std::min(pipeline.buffers.size(), kMostBufferRows));
  layout.hidden_rows = pipeline.buffers.size() - layout.rows.size();
  const auto count = static_cast<float>(layout.rows.size());
  layout.key = area.cut_top(size::kHeading);
  area.cut_top(size::kPad);
  layout.tracks = area.cut_top(std::min(area.h - size::kHeading - size::kGap, count * kTallestBufferRow));
  const bool is_low = layout.tracks.h / count < 3 * size::kTextRow;
  float width = 0;
  for (std::size_t index = 0; index < layout.rows.size(); ++index) {
    Row& row = layout.rows[index];
    row.name = buffer_name(pipeline, pipeline.buffers[index], block);
    row.bytes = pipeline.buffers[index].bytes;
    const float name = metrics.text_width(row.name, is_low ? font::kCode : font::kLargeCode);
    const float state =
        metrics.text_width(state_name(BufferState::UsedEarly), is_low ? font::kSmallBold : font::kTitle);
    width = std::max(
        width, std::max(std::min(name, kWidestBufferLabel), is_low ? 0 : state) + (is_low ? state + size::kGap : 0));
  }
  const Rect labels = layout.tracks.cut_left(width + size::kPad);
  area.cut_top(size::kGap);
  area.cut_left(labels.w);
  layout.axis = area.cut_top(size::kHeading);
  const float gap = is_low ? size::kTight : size::kPad;
  for (std::size_t index = 0; index < layout.rows.size(); ++index) {
    layout.rows[index].label = labels.row(index, count, gap);
    layout.rows[index].label.w -= size::kPad;
    layout.rows[index].track = layout.tracks.row(index, count, gap);
  }

  const auto share = [&](std::size_t time) {
    return fraction(time - std::min(time, layout.first), layout.end - layout.first);
  };
  for (auto fill = pipeline.fills.begin(); fill != pipeline.fills.end(); ++fill) {
    if (fill->buffer >= layout.rows.size()) continue;
    Row& row = layout.rows[fill->buffer];
    const auto add = [&](BufferState state, std::size_t from, std::size_t to) {
      if (from <= now && now < to) row.now = state;
      if (from >= to || to <= layout.first || from >= layout.end) return;
      Rect rect = row.track.span(share(from), share(to));
      rect.w = std::max(rect.w, kNarrowestBar);
      row.bars.push_back({rect, state, fill->turn, from});
    };
    // One that nobody waits for is in flight until it is overwritten.
    const auto next = fill->awaited ? fill : std::find_if(fill + 1, pipeline.fills.end(), [&](const auto& other) {
      return other.buffer == fill->buffer;
    });
    const std::size_t landed = fill->awaited.value_or(next == pipeline.fills.end() ? events : next->filling.first);
    add(BufferState::InFlight, fill->filling.last + 1, landed);
    add(BufferState::Filling, fill->filling.first, fill->filling.last + 1);
    if (!fill->use) continue;
    add(BufferState::Ready, landed, fill->use->first);
    add(fill->is_used_early && !block.capped() ? BufferState::UsedEarly : BufferState::InUse, fill->use->first,
        fill->use->last + 1);
  }
  if (now >= layout.first && now < layout.end)
    layout.cursor =
        layout.tracks.span(share(now), share(now + 1)).centered(size::kLine, layout.tracks.h + 2 * size::kGap);
  return layout;
}

Response respond(const PipelineLayout& layout, const TracedBlock& block, std::uint32_t lane, const Mouse& mouse) {
  const Pointer pointer = mouse.over(layout.tracks);
  if (!pointer.hovered) return {};
  const double share = fraction(pointer.position.x - layout.tracks.x, layout.tracks.w);
  const std::size_t time = std::min(
      layout.first + static_cast<std::size_t>(share * static_cast<double>(layout.end - layout.first)), layout.end - 1);
  const EventId id = block.order().interleaved()[time];
  std::string tip;
  for (const PipelineLayout::Row& row : layout.rows) {
    for (const PipelineLayout::Bar& bar : row.bars) {
      if (bar.rect.contains(pointer.position))
        tip = fmt::format("{}, turn {}: {}\n", row.name, bar.turn + 1, state_name(bar.state));
    }
  }
  tip += fmt::format("Warp {}: {}", id.warp, block.name(id));
  if (block.site(id).file >= 0) tip += fmt::format(", line {}", block.site(id).line);
  return Response::of(std::move(tip), pointer.clicked, action::GoToEvent{id, lane});
}

}  // namespace wg::viz
