// Where the parts of the Memory view go: a card for each kind of memory, the hardware below, and one SM's slots.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/analysis/costs/memory_model.h"
#include "viz/model/cell_layout.h"
#include "viz/model/navigation/navigator.h"
#include "viz/model/response.h"
#include "viz/model/sizes.h"

namespace wg::viz {

/// One kind of memory: a card, and the way down from it to where the bytes are.
struct MemoryColumn {
  const char* title = "";
  Space space = Space::None;  ///< None for registers.
  MemoryKind kind;
  const char* seen_by = "";
  const char* on_sm = "";
  /// Else `on_sm` is only a cache on the way.
  bool lives_on_sm = false;
  /// Instances for each resident block; 0 where there is one in all.
  std::uint64_t per_block = 0;
  /// Registers are saved there, which no count includes. A recursive kernel's stack has no size that is known ahead.
  bool has_spills = false;

  struct Card {
    Rect rect;
    Rect title;
    Rect seen_by;
    Rect amount;
    Rect parts;
    Rect traffic;
    Rect instances;  ///< Two lines of text.
    /// The share of the instances that is alive at the cursor, where that is known; and a line under it.
    std::optional<Rect> alive_bar;
    Rect alive_text;
  } card;
  Rect pipe;
  Rect sm_box;
  Rect l2_box;
  Rect dram_box;

  [[nodiscard]] bool is_used() const { return kind.bytes != 0 || kind.requests != 0 || has_spills; }
};

struct MemoryLayout {
  std::array<MemoryColumn, 5> columns;
  /// Over the columns of each thread, of each block, and of the whole program.
  std::array<Rect, 3> scopes;
  Rect sm_band;
  Rect l2_band;
  Rect dram_band;
  /// Both are empty where there is no room left for them.
  Rect slots;
  Rect threads;

  [[nodiscard]] static MemoryLayout of(const Navigator& navigator, const MemoryModel& model, Rect area);
};

[[nodiscard]] Response respond(const MemoryLayout& layout, const Mouse& mouse);

/// The places for blocks on the selected SM, each with its owner at the cursor.
struct SlotsLayout {
  struct Slot {
    Rect box;
    /// The block that runs there, and those that will. Empty while it is free.
    std::span<const std::uint32_t> blocks;
  };

  std::uint32_t sm = 0;
  Rect title;
  std::vector<Slot> slots;
  bool fits_long_names = false;  ///< "block 7", and not just "7".

  /// The launch must have a schedule.
  [[nodiscard]] static SlotsLayout of(const Navigator& navigator, Rect area, const ScreenMetrics& metrics);
};

/// A click selects a slot's block.
[[nodiscard]] Response respond(const SlotsLayout& layout, Dim3 grid, const Mouse& mouse);

}  // namespace wg::viz
