#include "viz/model/arrays/array_history.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <numeric>
#include <ranges>

#include "core/analysis/arrays/atomics.h"
#include "core/analysis/arrays/geometry.h"
#include "core/analysis/arrays/kept_cells.h"
#include "core/analysis/arrays/writers.h"
#include "core/trace/site_traits.h"
#include "viz/model/geometry.h"

namespace wg::viz {
namespace {

/// No array is larger, and sums of cell numbers cannot overflow.
constexpr std::uint64_t kMaxArrayBytes = std::uint64_t{1} << 48;

constexpr std::uint32_t kMaxTypedBytes = 4096;

/// One of the size that most of an element's bytes are in.
const Field& usual_field(std::span<const Field> fields) {
  std::array<std::uint64_t, sizeof(std::uint64_t) + 1> bytes{};
  for (const Field& field : fields) bytes[field.bytes] += field.bytes;
  return *std::ranges::max_element(fields, {}, [&](const Field& field) { return bytes[field.bytes]; });
}

/// A cell's bytes as they become known.
struct Bytes {
  std::uint64_t bits = 0;
  std::uint32_t known = 0;

  void set(std::uint32_t reached, std::optional<std::uint64_t> value) {
    // The bytes that one access reaches are neighbours.
    const std::uint64_t mask =
        (UINT64_MAX >> (64 - 8 * std::bit_width(reached))) & (UINT64_MAX << (8 * std::countr_zero(reached)));
    bits = (bits & ~mask) | (value.value_or(0) & mask);
    known = value ? known | reached : known & ~reached;
  }
  [[nodiscard]] std::optional<std::uint64_t> whole(std::uint32_t bytes) const {
    return known == (1U << bytes) - 1 ? std::optional(bits) : std::nullopt;
  }
};

/// Lanes that collide in one atomic take turns in an order of the hardware's. What they got back tells who was last.
void put_last_turn_last(std::span<ArrayHistory::Touch> lanes, const Site& site) {
  const auto last = std::ranges::find_if(lanes, [&](const ArrayHistory::Touch& lane) {
    const auto result = lane.before && lane.after ? atomic_result(site, *lane.before, *lane.after) : std::nullopt;
    return result &&
           std::ranges::none_of(lanes, [&](const auto& other) { return &other != &lane && other.before == result; });
  });
  if (last != lanes.end()) std::rotate(last, last + 1, lanes.end());
}

/// A stable radix sort. A block's cells lie close together, so it takes one or two passes where merging takes twenty.
void sort_by_cell(std::vector<ArrayHistory::Touch>& touches) {
  if (touches.empty()) return;
  constexpr int kDigitBits = 11;
  const auto [lowest, highest] = std::ranges::minmax(touches | std::views::transform(&ArrayHistory::Touch::cell));
  std::vector<ArrayHistory::Touch> sorted(touches.size());
  for (int shift = 0; std::cmp_less(shift, std::bit_width(static_cast<std::uint64_t>(highest - lowest)));
       shift += kDigitBits) {
    const auto digit = [&](const ArrayHistory::Touch& touch) {
      return ((touch.cell - lowest) >> shift) % (1 << kDigitBits);
    };
    std::vector<std::size_t> places(1 << kDigitBits);
    for (const ArrayHistory::Touch& touch : touches) ++places[digit(touch)];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
    for (const ArrayHistory::Touch& touch : touches) sorted[places[digit(touch)]++] = touch;
    touches.swap(sorted);
  }
}

}  // namespace

ArrayHistory::ArrayHistory(const Kernel& kernel, const Array& array, Dim3 block, const BlockTrace& trace,
                           const EventOrder& order, std::optional<InLaunch> in_launch)
    : space_(array.space),
      origin_(array.origin - array.base <= std::min(array.bytes, kMaxArrayBytes) ? array.origin : array.base),
      block_(trace.block),
      in_launch_(in_launch) {
  // What the counts miss, the traces miss too.
  if (in_launch && std::ranges::count(in_launch->launch->notices, NoticeKind::Uncounted, &Notice::kind) == 0 &&
      (array.space != Space::Shared || !is_shared_filled_unseen(kernel.sites, in_launch->launch->begin))) {
    const bool is_capped = std::ranges::any_of(trace.warps, &WarpTrace::capped);
    sees_writes_until_ = is_capped ? order.begun_by(order.complete_until()) : SIZE_MAX;
  }
  const std::uint64_t bytes = std::min(array.bytes, kMaxArrayBytes);
  choose_cells({}, array);
  for (std::uint32_t rank = 0; rank < order.interleaved().size(); ++rank) {
    const EventId id = order.interleaved()[rank];
    const WarpTrace& warp = trace.warps[id.warp];
    const TraceEvent& event = warp.events[id.index];
    if (event.space() != array.space) continue;
    const std::size_t words = event.value_words();
    std::size_t nth = 0;
    for (LaneMask lanes = event.mask(); lanes != 0; lanes &= lanes - 1, ++nth) {
      const auto lane = static_cast<std::uint32_t>(std::countr_zero(lanes));
      const std::uint64_t address = warp.addresses[event.first_address() + nth];
      if (has_lane(event.detail(), lane) || address - array.base >= bytes) continue;
      if (touches_.empty()) choose_cells(kernel.sites[event.site()], array);
      add_touches(kernel.sites[event.site()], rank, id.warp * kWarpSize + lane, address,
                  std::span(warp.values).subspan(event.first_value() + nth * words, words));
    }
  }
  if (space_ == Space::Local) cell_count_ *= static_cast<std::int64_t>(block.volume());

  sort_by_cell(touches_);
  for (auto first = touches_.begin(); first != touches_.end();) {
    const auto end = std::find_if(first, touches_.end(), [&](const Touch& touch) { return touch.cell != first->cell; });
    follow_cell({first, end}, kernel, trace, order);
    cells_.push_back(first->cell);
    firsts_.push_back(end - touches_.begin());
    first = end;
  }
}

void ArrayHistory::choose_cells(const Site& site, const Array& array) {
  component_ = component_of(site, &array);
  const std::uint32_t element = array.element_bytes * array.channels;
  const bool is_vector = !array.type.empty() && std::isdigit(static_cast<unsigned char>(array.type.back())) != 0;
  is_pixel_ = element != 0 && is_colour(array) &&
              (Geometry::of(array).rank == 1 || Geometry::of(array).row_bytes % element == 0);
  members_.clear();
  if (is_pixel_) {
    component_ = {ValueType::Unsigned, element};
  } else if (array.fields.size() > 1) {
    component_ = component_of(usual_field(array.fields));
    if (array.element_bytes % component_.bytes == 0 && array.element_bytes <= kMaxTypedBytes)
      members_.assign(array.element_bytes / component_.bytes, {ValueType::Bits, component_.bytes});
    for (const Field& field : array.fields) {
      if (field.bytes == component_.bytes && !members_.empty())
        members_[field.offset / field.bytes] = component_of(field);
    }
  } else if (!is_vector && std::has_single_bit(array.element_bytes) && array.element_bytes <= 8) {
    component_.bytes = array.element_bytes;
  }
  const std::int64_t size = component_.bytes;
  cells_per_element_ = element % size == 0 ? std::max<std::int64_t>(1, element / size) : 1;
  first_cell_ = floor_divide(static_cast<std::int64_t>(array.base - origin_), size);
  cell_count_ =
      std::max<std::int64_t>(1, divide_up(static_cast<std::int64_t>(std::min(array.bytes, kMaxArrayBytes)), size));
  cells_per_thread_ = space_ == Space::Local ? cell_count_ : 0;
}

/// For now, `after` is what the lane moved and `before` what an atomic got back; follow_cell() makes them the cell's.
void ArrayHistory::add_touches(const Site& site, std::uint32_t rank, std::uint32_t thread, std::uint64_t address,
                               std::span<const std::uint32_t> words) {
  for (std::uint32_t done = 0; done < site.bytes;) {
    const std::int64_t cell = cell_of(address + done, thread);
    const auto inside = static_cast<std::uint32_t>((address + done - address_of(cell)) % component_.bytes);
    const std::uint32_t bytes = std::min(site.bytes - done, component_.bytes - inside);
    Touch touch{.cell = cell,
                .rank = rank,
                .thread = static_cast<std::uint16_t>(thread),
                .kind = site.kind,
                .reached = static_cast<std::uint8_t>(((1U << bytes) - 1) << inside)};
    if (!words.empty()) touch.after = bits_at(words, done, bytes) << (8 * inside);
    if (!words.empty() && site.kind == SiteKind::Atomic && returns_old_value(site)) {
      touch.before = bits_at(words.last(words.size() / 2), done, bytes) << (8 * inside);
    }
    touches_.push_back(touch);
    done += bytes;
  }
}

void ArrayHistory::follow_cell(std::span<Touch> touches, const Kernel& kernel, const BlockTrace& trace,
                               const EventOrder& order) {
  Bytes cell;
  std::uint16_t owner = touches.front().thread;
  for (auto touch = touches.begin(); touch != touches.end(); ++touch) {
    std::optional<std::uint64_t> value = touch->after;
    if (touch->kind == SiteKind::Atomic) {
      const EventId id = order.interleaved()[touch->rank];
      const Site& site = kernel.sites[trace.warps[id.warp].events[id.index].site()];
      // No other block changes shared memory, so there the operations add up in any order.
      const bool adds_up = space_ == Space::Shared && cell.whole(component_.bytes).has_value();
      if (!adds_up && (touch == touches.begin() || (touch - 1)->rank != touch->rank)) {
        put_last_turn_last(
            {touch, std::find_if(touch, touches.end(), [&](const Touch& t) { return t.rank != touch->rank; })}, site);
      }
      if (!adds_up || !atomic_result(site, 0, 0)) cell.set(touch->reached, touch->before);
      const auto old = cell.whole(component_.bytes);
      value.reset();
      if (site.bytes == component_.bytes && old && touch->after) value = atomic_result(site, *old, *touch->after);
    } else if (touch->kind == SiteKind::Load) {
      cell.set(touch->reached, value);
    }
    touch->before = cell.whole(component_.bytes);
    cell.set(touch->reached, value);
    touch->after = cell.whole(component_.bytes);
    if (traits_of(touch->kind).writes) owner = touch->thread;
    touch->owner = owner;
    touch->has_written = traits_of(touch->kind).writes || (touch != touches.begin() && (touch - 1)->has_written);
  }
  most_accesses_ = std::max(most_accesses_, touches.size());
}

std::int64_t ArrayHistory::cell_of(std::uint64_t address, std::uint32_t thread) const {
  return floor_divide(static_cast<std::int64_t>(address - origin_), component_.bytes) + thread * cells_per_thread_;
}

std::uint64_t ArrayHistory::address_of(std::int64_t cell) const {
  return origin_ +
         static_cast<std::uint64_t>(cells_per_thread_ == 0 ? cell : cell % cells_per_thread_) * component_.bytes;
}

std::span<const ArrayHistory::Touch> ArrayHistory::touches_of(std::int64_t cell) const {
  std::size_t place = 0;
  return touches_of(cell, place);
}

std::span<const ArrayHistory::Touch> ArrayHistory::touches_of(std::int64_t cell, std::size_t& place) const {
  if (place < cells_.size() && cells_[place] < cell)
    place = std::lower_bound(cells_.begin() + static_cast<std::ptrdiff_t>(place), cells_.end(), cell) - cells_.begin();
  if (place == cells_.size() || cells_[place] != cell) return {};
  ++place;
  return std::span(touches_).subspan(firsts_[place - 1], firsts_[place] - firsts_[place - 1]);
}

Component ArrayHistory::component_at(std::int64_t cell) const {
  if (members_.empty()) return component_;
  const std::int64_t count = std::ssize(members_);
  return members_[((cells_per_thread_ == 0 ? cell : cell % cells_per_thread_) % count + count) % count];
}

CellState ArrayHistory::state_after(std::int64_t cell, std::span<const Touch> touches, std::size_t begun) const {
  const auto count =
      static_cast<std::uint32_t>(std::ranges::lower_bound(touches, begun, {}, &Touch::rank) - touches.begin());
  CellState state{.covered = !touches.empty()};
  if (count != 0) state = {touches[count - 1].after, count, touches[count - 1].owner, true};
  if (count != 0 && touches[count - 1].has_written) return state;
  if (count == 0 && state.covered) state.bits = touches.front().before;
  if (space_ == Space::Shared || space_ == Space::Local) {
    state.is_unwritten = begun < sees_writes_until_;
  } else if (in_launch_ && !in_launch_->launch->cells.empty()) {
    add_kept(state, cell);
  }
  if (state.is_unwritten) state.bits.reset();
  return state;
}

/// For a cell that the block has not written so far.
void ArrayHistory::add_kept(CellState& state, std::int64_t cell) const {
  const Array& array = in_launch_->launch->arrays[in_launch_->index];
  const std::uint64_t byte = address_of(cell) - array.base;
  const std::optional<CellFacts> facts = facts_at(*in_launch_->launch, in_launch_->index, byte);
  if (!facts) return;
  const bool others_write = facts->has(cell_state::kUsesUnknown) ||
                            (facts->has(cell_state::kWritten) && (!facts->writer || facts->writer->block != block_));
  state.is_unwritten = !others_write && !facts->has(cell_state::kSetBefore);
  if (state.bits || (others_write && (state.covered || !facts->is_set_after()))) return;
  const Geometry geometry = Geometry::of(array);
  const std::optional<Spot> spot = geometry.spot_of(byte);
  const std::uint64_t inside = spot ? byte - geometry.byte_of(*spot) : 0;
  if (!spot || facts->before.size() != geometry.cell_bytes || inside + component_.bytes > geometry.cell_bytes) return;
  state.is_of_others = others_write;
  state.bits = field_bits({.offset = static_cast<std::uint32_t>(inside), .bytes = component_.bytes},
                          others_write ? facts->after : facts->before);
}

}  // namespace wg::viz
