#include "viz/model/motion/tree_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/explain/wording.h"
#include "viz/model/motion/followed_block.h"
#include "viz/model/motion/motion_words.h"

namespace wg::viz {
namespace {

constexpr float kTreeDigitShare = 0.49F;
constexpr float kLeastTreeRow = 52;
constexpr float kMostTreeRow = 190;
constexpr float kMostTreeColumn = 124;

std::string node_number(const TreeNode& node) {
  if (node.is_unwritten) return {};
  return node.bits ? brief_number(node.type, *node.bits) : "?";
}

class TreeArranger {
 public:
  TreeArranger(const ValueTree& tree, const BlockFlow& flow, StepMoment moment, std::uint32_t thread)
      : tree_(tree), flow_(flow), moment_(moment), thread_(thread) {}

  void choose_columns(float width, bool is_close) {
    constexpr std::size_t kMostLetters = 6;
    const std::size_t stride = tree_.nodes.size() / 256 | 1U;
    std::size_t letters = node_number(tree_.nodes.back()).size();
    for (std::size_t node = 0; node < tree_.nodes.size(); node += stride)
      letters = std::max(letters, node_number(tree_.nodes[node]).size());
    letters_ = static_cast<float>(std::clamp<std::size_t>(letters, 1, kMostLetters));
    const auto fitting =
        static_cast<std::uint32_t>(std::max(1.0F, width / (letters_ * kTreeDigitShare * font::kTiny.size + 7)));
    layout.is_crowded = tree_.columns > fitting;
    columns_ = layout.is_crowded && is_close ? std::bit_floor(fitting) : tree_.columns;
    const auto own = std::ranges::find_if(tree_.nodes, [&](const TreeNode& node) { return node.thread == thread_; });
    const std::uint32_t column = own != tree_.nodes.end() ? own->column : 0;
    first_column_ = std::min(column / columns_ * columns_, tree_.columns - columns_);
  }

  void choose_rows(float height, std::uint32_t first_at_end) {
    const auto all = static_cast<std::uint32_t>(tree_.rows.size());
    rows_ = std::clamp(static_cast<std::uint32_t>(std::max(0.0F, height) / kLeastTreeRow), 2U, all);
    std::uint32_t reached = 0;
    while (reached < all && tree_.rows[reached].first_round <= moment_.round) ++reached;
    first_row_ = moment_.is_end ? std::min(first_at_end, all - rows_) : std::max(reached, rows_) - rows_;
  }

  void place(Rect gutter, Rect area) {
    pitch_.x = std::min(kMostTreeColumn, area.w / columns_);
    cell_height_ = std::clamp(0.42F * area.h / rows_, 26.0F, 76.0F);
    const bool has_numbers = !layout.is_crowded || columns_ < tree_.columns;
    if (!has_numbers) cell_height_ = std::min(cell_height_, 30.0F);
    const Rect header = area.cut_top(size::kTextRow);
    area.cut_bottom(size::kPad);
    pitch_.y = std::min(kMostTreeRow, (area.h - cell_height_) / (rows_ - 1));
    grid_ = {area.x, area.y + (area.h - cell_height_ - pitch_.y * (rows_ - 1)) / 2, pitch_.x * columns_, 0};
    if (has_numbers) {
      const float by_width = (pitch_.x - 10) / (letters_ * kTreeDigitShare);
      layout.font.size = std::max(font::kTiny.size, std::floor(std::min(by_width, 0.62F * cell_height_)));
    }
    layout.arrow_width = std::clamp(std::min(pitch_.x / 16, pitch_.y / 28), 1.8F, 4.0F);
    // More than these would run together into one band.
    constexpr std::uint32_t kMostArrowed = 64;
    constexpr std::uint32_t kArrowedInSample = 32;
    if (columns_ > kMostArrowed) layout.thinning = std::bit_ceil((columns_ + kArrowedInSample - 1) / kArrowedInSample);
    add_indices({header.x, grid_.y - header.h, header.w, header.h});
    for (std::uint32_t row = first_row_; row < first_row_ + rows_; ++row) add_row(row, gutter);
    for (std::uint32_t row = first_row_ + 1; row < first_row_ + rows_; ++row) add_arrows(row);
  }

  TreeLayout layout;

 private:
  [[nodiscard]] Rect rect_of(std::uint32_t row, std::uint32_t column) const {
    const float left = grid_.x + (static_cast<float>(column) - static_cast<float>(first_column_)) * pitch_.x;
    return {left, grid_.y + (row - first_row_) * pitch_.y, pitch_.x, cell_height_};
  }

  [[nodiscard]] bool is_in_sight(std::uint32_t column) const { return column - first_column_ < columns_; }

  [[nodiscard]] bool is_made(const TreeNode& node) const {
    return moment_.is_end || node.thread == kNoIndex || node.round < moment_.round + (has_arrived(moment_) ? 1 : 0);
  }

  void add_indices(Rect header) {
    constexpr float kIndexRoom = 62;
    const std::uint32_t step = std::bit_ceil(
        static_cast<std::uint32_t>(std::ceil((columns_ > 32 ? 2 * kIndexRoom : kIndexRoom / 2) / pitch_.x)));
    for (std::uint32_t column = first_column_; is_in_sight(column); column += step) {
      const TreeNode* node = tree_.node_at(0, column);
      if (node == nullptr) continue;
      std::int64_t index = column;
      if (node->slot != kNoIndex) {
        const Slot& slot = flow_.slots()[node->slot];
        index = slot.spot.x - flow_.geometry(slot.array).origin.x;
      }
      const Rect cell = rect_of(first_row_, column);
      layout.indices.emplace_back(
          Rect{cell.x, header.y, cell.w, header.h}.centered(std::max(cell.w * step, 2 * kIndexRoom), header.h),
          std::to_string(index));
    }
  }

  void add_threads(TreeRowLayout& shown, const TreeRow& row, Rect gutter) const {
    constexpr float kStrip = 12;
    const std::uint32_t threads = flow_.steps().block_threads();
    shown.name =
        shown.is_registers ? (row.after == RowBreak::Shuffle ? "shuffle" : "registers") : flow_.array(row.array).name;
    shown.workers = row.threads.empty()
                        ? "at the start"
                        : fmt::format("{} of {}", grouped(row.threads.size()), counted(threads, "thread"));
    Rect room = Rect{gutter.x, shown.band.y, gutter.w - size::kPad, cell_height_}.centered(gutter.w - size::kPad,
                                                                                           size::kTextRow + kStrip);
    shown.caption = room.cut_top(size::kTextRow);
    if (row.threads.empty()) return;
    shown.threads = room;
    const float pitch = room.w / threads;
    for (const std::uint32_t thread : row.threads) {
      const Rect mark{room.x + thread * pitch, room.y, pitch > 4 ? pitch - 2 : pitch, room.h};
      if (!shown.working.empty() && mark.x - shown.working.back().right() < 0.01F) {
        shown.working.back().w = mark.right() - shown.working.back().x;
      } else {
        shown.working.push_back(mark);
      }
    }
  }

  void add_result(const TreeCell& cell) {
    const std::string words = "= " + node_number(*cell.node);
    const float width = static_cast<float>(words.size() + 1) * kTreeDigitShare * font::kLargeCode.size;
    const bool fits_right = cell.rect.right() + size::kGap + width <= grid_.right();
    const Rect room{fits_right ? cell.rect.right() + size::kGap : cell.rect.x - size::kGap - width, cell.rect.y, width,
                    cell.rect.h};
    layout.result = {room.inset(0, -size::kLine), fits_right ? words : node_number(*cell.node)};
  }

  void add_row(std::uint32_t index, Rect gutter) {
    const TreeRow& row = tree_.rows[index];
    TreeRowLayout& shown = layout.rows.emplace_back();
    shown.row = index;
    shown.is_reached = moment_.is_end || row.first_round <= moment_.round;
    shown.is_registers = row.array == kNoIndex;
    shown.space = shown.is_registers ? Space::Local : flow_.array(row.array).space;
    shown.band = {grid_.x, rect_of(index, first_column_).y, grid_.w, cell_height_};
    add_threads(shown, row, gutter);
    if (index > first_row_ && row.barriers != tree_.rows[index - 1].barriers)
      shown.barrier = {gutter.x, shown.band.y - (pitch_.y - cell_height_) / 2, grid_.right() - gutter.x, 2};
    for (std::uint32_t column = first_column_; shown.is_reached && is_in_sight(column); ++column) {
      const TreeNode* node = tree_.held_at(index, column);
      if (node != nullptr && !is_made(*node))
        node = index > 0 && tree_.rows[index - 1].buffer == row.buffer ? tree_.held_at(index - 1, column) : nullptr;
      if (node == nullptr || !is_made(*node)) continue;
      const bool is_written = node->row == index;
      shown.cells.push_back({rect_of(index, column), node, is_written, is_written && node->thread == thread_,
                             layout.font.size > 0 ? node_number(*node) : ""});
      if (layout.font.size == 0 && is_written && node->is_result && tree_.results == 1) add_result(shown.cells.back());
    }
  }

  void add_arrows(std::uint32_t row) {
    const std::vector<std::uint32_t>& nodes = tree_.rows[row].nodes;
    const std::size_t stride =
        std::max<std::size_t>(1, layout.thinning * nodes.size() / columns_ * (columns_ == tree_.columns ? 1 : 0));
    for (std::size_t place = 0; place < nodes.size(); ++place) {
      const TreeNode& node = tree_.nodes[nodes[place]];
      const bool is_own = node.thread == thread_;
      if ((!moment_.is_end && node.round > moment_.round) || !is_in_sight(node.column) ||
          (place % stride != 0 && !is_own))
        continue;
      for (std::size_t side = 0; side < node.inputs.size(); ++side) {
        const TreeNode& input = tree_.nodes[node.inputs[side]];
        // It starts from the last row that still shows the value.
        std::uint32_t above = row - 1;
        while (above > input.row && tree_.rows[above].buffer != tree_.rows[input.row].buffer) --above;
        if (above < first_row_) continue;
        const Rect source = rect_of(above, input.column);
        const Rect target = rect_of(row, node.column);
        const float lean = std::clamp(source.x - target.x, -0.22F * pitch_.x, 0.22F * pitch_.x);
        layout.arrows.push_back({source.bottom_center(),
                                 {target.center().x + lean, target.y},
                                 is_own,
                                 node.is_spare || (node.is_choice && side > 0),
                                 !is_made(node)});
        if (!is_own) continue;
        for (TreeCell& cell : layout.rows[above - first_row_].cells) cell.is_own |= cell.node == &input;
      }
    }
  }

  const ValueTree& tree_;
  const BlockFlow& flow_;
  StepMoment moment_;
  std::uint32_t thread_;
  float letters_ = 1;
  std::uint32_t first_column_ = 0;
  std::uint32_t columns_ = 1;
  std::uint32_t first_row_ = 0;
  std::uint32_t rows_ = 2;
  Rect grid_;
  Point pitch_;
  float cell_height_ = 0;
};

std::string node_words(const TreeNode& node, const BlockFlow& flow, const LaunchBegin& launch) {
  const std::string name = node.slot != kNoIndex ? slot_name(flow, flow.slots()[node.slot])
                                                 : "a register of " + thread_name(launch, {0, node.thread}, false);
  if (node.is_unwritten) return name + ", which nothing has written";
  return node.bits ? name + " = " + component_text(node.type, *node.bits) : name + ", whose value is not recorded";
}

}  // namespace

TreeLayout TreeLayout::of(const ValueTree& tree, const BlockFlow& flow, StepMoment moment, std::uint32_t thread,
                          TreeSight sight, Rect area, const ScreenMetrics& metrics) {
  TreeArranger arranger(tree, flow, moment, thread);
  arranger.layout.legend = area.cut_bottom(size::kControl);
  float name_width = 0;
  for (const TreeRow& row : tree.rows)
    name_width = std::max(
        name_width,
        metrics.text_width(row.array == kNoIndex ? "registers" : flow.array(row.array).name, font::kSmallBold));
  const std::string threads = grouped(flow.steps().block_threads());
  const float words = name_width + metrics.text_width(fmt::format("{0} of {0} threads", threads), font::kSmall);
  const Rect gutter = area.cut_left(std::min(words + 2 * size::kPad, area.w / 3));
  arranger.choose_columns(area.w, sight.is_close);
  arranger.choose_rows(area.h, sight.first_row);
  arranger.place(gutter, area);
  return std::move(arranger.layout);
}

Response respond(const TreeLayout& layout, const ValueTree& tree, const BlockFlow& flow, const LaunchBegin& launch,
                 const Mouse& mouse) {
  for (const TreeRowLayout& row : layout.rows) {
    if (!mouse.over(row.band).hovered) continue;
    for (const TreeCell& cell : row.cells) {
      if (!mouse.over(cell.rect).hovered) continue;
      const TreeNode& node = *cell.node;
      std::string story = node_words(node, flow, launch);
      if (node.thread == kNoIndex) return {story};
      const ThreadId writer{flow.block(), node.thread};
      story += fmt::format("\n{} by {}",
                           !cell.is_written ? "Unchanged since it was written"
                           : node.is_choice ? "Chosen"
                                            : "Written",
                           thread_name(launch, writer, false));
      for (const std::uint32_t input : cell.is_written ? std::span(node.inputs) : std::span<const std::uint32_t>())
        story += "\nfrom " + node_words(tree.nodes[input], flow, launch);
      if (cell.is_written && node.is_spare) story += "\nThe result does not depend on it";
      return offer_thread(std::move(story), writer, mouse);
    }
  }
  return {};
}

}  // namespace wg::viz
