#include "core/analysis/motion/pipeline.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <set>

#include "core/analysis/arrays/elements.h"
#include "core/analysis/matrix/shared_tile.h"
#include "core/analysis/opcodes/opcode.h"
#include "core/analysis/races/moments.h"
#include "core/trace/cluster_address.h"

namespace wg {
namespace {

constexpr std::uint64_t kCopiedWordBytes = 4;
/// No GPU has more shared memory for a block.
constexpr std::uint64_t kMostCopiedWords = (256 << 10) / kCopiedWordBytes;
constexpr std::uint32_t kNoFill = ~0U;

class PipelineReader {
 public:
  PipelineReader(const Kernel& kernel, std::span<const Array> arrays, const BlockTrace& trace)
      : kernel_(kernel), arrays_(arrays), trace_(trace), warps_(trace.warps.size()), words_(kMostCopiedWords, kNoFill) {
    opcodes_.reserve(kernel.sites.size());
    for (const Site& site : kernel.sites) opcodes_.push_back(opcode_of(site));
  }

  void read(EventId id, std::size_t time) {
    const WarpTrace& warp = trace_.warps[id.warp];
    const TraceEvent& event = warp.events[id.index];
    const Site& site = kernel_.sites[event.site()];
    const Opcode& opcode = opcodes_[event.site()];
    now_ = time;
    if (site.kind == SiteKind::BulkCopy) return read_bulk_copy(site, warp, event);
    if (site.kind == SiteKind::Matrix && opcode.mnemonic == Mnemonic::Wgmma) return read_product(site, id.warp, event);
    if (site.kind == SiteKind::Arrive || site.kind == SiteKind::Wait) return read_barrier(site, id.warp, event);
    if (event.space() != Space::Shared) return;
    for (LaneMask lanes = good_lanes(event); lanes != 0; lanes &= lanes - 1) {
      const Bytes bytes{address_of(warp, event, std::countr_zero(lanes)), site.bytes};
      if (site.kind == SiteKind::Load) {
        use(bytes);
      } else if (opcode.mnemonic == Mnemonic::Cp) {
        warps_[id.warp].open.push_back({bytes, now_});
      } else {
        for_words(bytes, [](std::uint32_t& word) { word = kNoFill; });
      }
    }
  }

  [[nodiscard]] Pipeline take() {
    for (WarpCopies& warp : warps_) {
      if (!warp.open.empty()) close(warp, group_turn(warp.groups));
    }
    std::vector<std::size_t> by_address(result_.buffers.size());
    std::iota(by_address.begin(), by_address.end(), 0);
    std::ranges::stable_sort(by_address, {}, [&](std::size_t index) { return result_.buffers[index].first_byte; });
    std::vector<std::size_t> places(by_address.size());
    for (std::size_t place = 0; place < places.size(); ++place) places[by_address[place]] = place;
    std::ranges::stable_sort(result_.buffers, {}, &Pipeline::Buffer::first_byte);
    std::ranges::stable_sort(result_.fills, {}, [](const Pipeline::Fill& fill) { return fill.filling.first; });
    // Turns in which nothing was copied are not counted.
    std::map<std::size_t, std::size_t> numbers;
    for (Pipeline::Fill& fill : result_.fills) {
      fill.buffer = places[fill.buffer];
      const std::optional<Pipeline::Stretch>& waits = waits_[fill.turn];
      if (waits) fill.awaited = waits->last;
      fill.is_used_early = fill.use && (!waits || fill.use->first < waits->first);
      fill.turn = numbers.try_emplace(fill.turn, numbers.size()).first->second;
    }
    return std::move(result_);
  }

 private:
  struct Bytes {
    std::uint64_t first = 0;
    std::uint64_t count = 0;
  };
  struct OpenCopy {
    Bytes bytes;
    std::size_t time = 0;
  };
  struct WarpCopies {
    /// What they will be waited for with is not known until they are committed, or arrive at a barrier.
    std::vector<OpenCopy> open;
    std::size_t groups = 0;
    std::size_t awaited_groups = 0;
  };

  template <class Visit>
  void for_words(Bytes bytes, Visit visit) {
    const std::uint64_t end =
        std::min((bytes.first + bytes.count + kCopiedWordBytes - 1) / kCopiedWordBytes, kMostCopiedWords);
    for (std::uint64_t word = bytes.first / kCopiedWordBytes; word < end; ++word) visit(words_[word]);
  }

  std::size_t new_turn() {
    waits_.emplace_back();
    return waits_.size() - 1;
  }
  /// The nth groups of all warps make one turn.
  std::size_t group_turn(std::size_t group) {
    while (group_turns_.size() <= group) group_turns_.push_back(new_turn());
    return group_turns_[group];
  }
  /// All that arrives at a barrier before the next wait for it makes one turn.
  std::size_t barrier_turn(std::uint64_t address) {
    const auto [known, is_new] = barrier_turns_.try_emplace(ClusterAddress::of(address).offset, waits_.size());
    return is_new ? new_turn() : known->second;
  }

  void close(WarpCopies& warp, std::size_t turn) {
    for (const OpenCopy& copy : warp.open) fill(copy.bytes, turn, copy.time);
    warp.open.clear();
  }

  void fill(Bytes bytes, std::size_t turn, std::size_t time) {
    if (bytes.first >= kMostCopiedWords * kCopiedWordBytes) return;
    const std::optional<std::size_t> array = array_at(arrays_, Space::Shared, bytes.first);
    const auto [home, is_first] = buffer_at_.try_emplace(bytes.first, 0);
    if (is_first) {
      const auto [made, is_new] = made_buffers_.try_emplace({turn, array}, result_.buffers.size());
      if (is_new) result_.buffers.push_back({array, bytes.first});
      Pipeline::Buffer& buffer = result_.buffers[home->second = made->second];
      buffer.first_byte = std::min(buffer.first_byte, bytes.first);
      buffer.bytes += bytes.count;
    }
    const auto [known, is_new] =
        fill_of_.try_emplace({turn, home->second}, static_cast<std::uint32_t>(result_.fills.size()));
    if (is_new) result_.fills.push_back({home->second, turn, {time, time}});
    Pipeline::Stretch& filling = result_.fills[known->second].filling;
    filling = {std::min(filling.first, time), std::max(filling.last, time)};
    for_words(bytes, [index = known->second](std::uint32_t& word) { word = index; });
  }

  void extend(std::optional<Pipeline::Stretch>& stretch) const { stretch = {stretch ? stretch->first : now_, now_}; }

  void use(Bytes bytes) {
    for_words(bytes, [this](std::uint32_t word) {
      if (word != kNoFill) extend(result_.fills[word].use);
    });
  }

  void read_bulk_copy(const Site& site, const WarpTrace& warp, const TraceEvent& event) {
    for (LaneMask lanes = good_lanes(event); lanes != 0; lanes &= lanes - 1) {
      const std::uint32_t lane = std::countr_zero(lanes);
      const auto copy = operands_in<TracedCopy>(value_of(warp, event, lane));
      const CopiedRows rows(copy);
      const bool is_between_blocks = copy_source(site) == copy_destination(site);
      const Bytes bytes{ClusterAddress::of(is_between_blocks ? copy.other : address_of(warp, event, lane)).offset,
                        std::uint64_t{rows.size()} * rows.pitch()};
      copy_source(site) == Space::Global ? fill(bytes, barrier_turn(copy.barrier), now_) : use(bytes);
    }
  }

  void read_product(const Site& site, std::uint32_t warp, const TraceEvent& event) {
    const std::optional<ProductForm> form = product_form(site.opcode);
    if (!form) return;
    const auto product =
        operands_in<TracedProduct>(value_of(trace_.warps[warp], event, std::countr_zero(event.mask())));
    for (const std::uint32_t piece : pieces_read(*form, product, warp)) use({piece, kSwizzlePieceBytes});
  }

  void read_barrier(const Site& site, std::uint32_t index, const TraceEvent& event) {
    const Opcode& opcode = opcodes_[event.site()];
    const std::uint32_t lane = std::countr_zero(event.mask());
    const std::uint64_t address = address_of(trace_.warps[index], event, lane);
    WarpCopies& warp = warps_[index];
    if (opcode.barrier() == BarrierKind::Copies && site.kind == SiteKind::Arrive) {
      close(warp, group_turn(warp.groups++));
    } else if (opcode.barrier() == BarrierKind::Copies) {
      const std::uint64_t left = value_of(trace_.warps[index], event, lane).front();
      while (warp.awaited_groups + left < warp.groups) extend(waits_[group_turn(warp.awaited_groups++)]);
    } else if (opcode.barrier() != BarrierKind::InMemory) {
      return;
    } else if (site.kind == SiteKind::Arrive) {
      if (opcode.mnemonic == Mnemonic::Cp) close(warp, barrier_turn(address));
    } else if (const auto pending = barrier_turns_.extract(ClusterAddress::of(address).offset)) {
      extend(waits_[pending.mapped()]);
    }
  }

  const Kernel& kernel_;
  std::span<const Array> arrays_;
  const BlockTrace& trace_;
  std::vector<Opcode> opcodes_;
  std::vector<WarpCopies> warps_;
  /// For each word of shared memory, the fill whose bytes it holds.
  std::vector<std::uint32_t> words_;
  /// By turn: from the first wait for it to the last.
  std::vector<std::optional<Pipeline::Stretch>> waits_;
  std::vector<std::size_t> group_turns_;
  std::map<std::uint32_t, std::size_t> barrier_turns_;
  /// By the first address of a copy; and by the turn and the array that made it.
  std::map<std::uint64_t, std::size_t> buffer_at_;
  std::map<std::pair<std::size_t, std::optional<std::size_t>>, std::size_t> made_buffers_;
  /// By turn and buffer.
  std::map<std::pair<std::size_t, std::size_t>, std::uint32_t> fill_of_;
  std::size_t now_ = 0;
  Pipeline result_;
};

}  // namespace

Pipeline Pipeline::of(const Kernel& kernel, std::span<const Array> arrays, const BlockTrace& trace,
                      std::span<const EventId> order) {
  const auto starts_copies = [](const Site& site) { return mnemonic_of(site) == Mnemonic::Cp; };
  if (std::ranges::none_of(kernel.sites, starts_copies)) return {};
  PipelineReader reader(kernel, arrays, trace);
  for (std::size_t time = 0; time < order.size(); ++time) reader.read(order[time], time);
  return reader.take();
}

std::size_t Pipeline::turns_ahead() const {
  std::size_t most = 0;
  for (auto fill = fills.begin(); fill != fills.end(); ++fill) {
    if (!fill->use) continue;
    std::set<std::size_t> ahead;
    for (auto later = fill + 1; later != fills.end() && later->filling.first < fill->use->last; ++later) {
      // Tiles that are waited for one by one, and then used together, overlap nothing.
      if (later->turn != fill->turn && later->awaited.value_or(SIZE_MAX) > fill->use->first) ahead.insert(later->turn);
    }
    most = std::max(most, ahead.size());
  }
  return most;
}

}  // namespace wg
