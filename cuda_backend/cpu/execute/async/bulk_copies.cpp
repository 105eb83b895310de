#include "cuda_backend/cpu/execute/async/bulk_copies.h"

#include <algorithm>
#include <bit>

#include "core/trace/operands.h"
#include "cuda_backend/cpu/arithmetic/float_format.h"
#include "cuda_backend/cpu/arithmetic/reductions.h"
#include "cuda_backend/cpu/execute/access/access.h"
#include "cuda_backend/cpu/execute/access/shared_places.h"

namespace wg::engine::cpu {
namespace {

enum BulkOperand : std::size_t { kSharedPlace, kOtherPlace, kCompletion, kReceivers, kSizeOrCorner };

/// What a GPU fills in for NaN, in each two bytes of any type.
constexpr U16 kFilledNan = 0x7ff7;

DataType data_type_of(TensorMap::Type type) {
  using T = DataType;
  constexpr std::array kInOrder{T::U8,  T::U16, T::U32, T::S32,  T::U64, T::S64, T::F16,
                                T::F32, T::F32, T::F64, T::Bf16, T::F32, T::F32};
  return kInOrder.at(static_cast<std::size_t>(type));
}

/// Global memory as the block sees it.
void read_through(const WriteBuffer& pending, const std::byte* place, std::span<std::byte> into) {
  std::memcpy(into.data(), place, into.size());
  for (std::size_t done = 0; done < into.size() && !pending.is_empty();) {
    const std::size_t count = std::min(into.size() - done, kSectorBytes - offset_in_sector(place + done));
    pending.overlay(place + done, into.subspan(done, count));
    done += count;
  }
}

void round_to_tf32(std::span<std::byte> bytes) {
  for (U32 word = 0; word < bytes.size() / sizeof(U32); ++word) {
    const U64 rounded = kTf32.round(read_lane<float>(bytes.data(), word));
    write_lane(bytes.data(), word, static_cast<U32>(rounded << (kF32.fraction_bits - kTf32.fraction_bits)));
  }
}

/// That of one lane.
class BulkRun {
 public:
  BulkRun(const Op& op, U32 lane, const Frame& frame, WarpState& warp, const Turn& turn)
      : op_(op),
        mode_(std::bit_cast<BulkMode>(op.operands.mode)),
        lane_(lane),
        warp_(warp),
        turn_(turn),
        place_(place_of(kSharedPlace)),
        traced_(describe(frame)),
        rows_(traced_),
        shared_{place_.offset, rows_.size(), rows_[0].bytes, rows_.pitch(), rows_.map().swizzle_bytes} {}

  [[nodiscard]] ClusterAddress place() const { return place_; }
  [[nodiscard]] const TracedCopy& traced() const { return traced_; }
  [[nodiscard]] U64 bytes() const { return rows_.bytes(); }

  /// Returns whether the copy was good.
  bool run() {
    const bool is_good = is_aligned() && is_in_bounds();
    if (mode_.way == BulkMode::Way::ToGlobal) {
      if (is_good) write_global(shared_.read(turn_.block.shared));
      return is_good;
    }
    const std::vector<std::byte> bytes = !is_good                                 ? std::vector<std::byte>()
                                         : mode_.way == BulkMode::Way::FromGlobal ? read_global()
                                                                                  : read_own_block();
    if (traced_.multicast == 0) {
      if (ClusterAddress::of(traced_.barrier).rank != place_.rank) fail(BlockFailure::Cause::MisplacedBarrier);
      send(bytes, place_.rank);
    }
    for_each_lane(traced_.multicast, [&](U32 rank) { send(bytes, rank); });
    return is_good;
  }

 private:
  template <class T>
  [[nodiscard]] T input(std::size_t operand) const {
    return read_lane<T>(warp_.operand(op_, operand), lane_);
  }

  [[nodiscard]] LaneMask own_lane() const { return 1U << lane_; }

  [[noreturn]] void fail(BlockFailure::Cause cause) const { throw warp_.failure(turn_, op_, own_lane(), cause); }

  [[nodiscard]] ClusterAddress place_of(BulkOperand operand) const {
    const std::optional<ClusterAddress> place = shared_place(input<U64>(operand), op_, turn_.block);
    if (!place) fail(BlockFailure::Cause::NoSuchBlock);
    return *place;
  }

  [[nodiscard]] TracedCopy describe(const Frame& frame) const {
    TracedCopy copy{.multicast = input<U16>(kReceivers), .axes = mode_.axes};
    if (mode_.way != BulkMode::Way::ToGlobal) copy.barrier = place_of(kCompletion).bits();
    if (mode_.axes == 0) {
      copy.bytes = input<U32>(kSizeOrCorner);
      copy.other = mode_.way == BulkMode::Way::ToOtherBlock
                       ? ClusterAddress{turn_.block.rank, place_of(kOtherPlace).offset}.bits()
                       : input<U64>(kOtherPlace);
      return copy;
    }
    for (U32 axis = 0; axis < mode_.axes; ++axis) copy.corner[axis] = input<S32>(kSizeOrCorner + axis);
    const std::span<const std::byte> words = readable_at(input<U64>(kOtherPlace), lane_, frame, warp_, turn_);
    if (words.size() < sizeof copy.map) fail(BlockFailure::Cause::BadTensorMap);
    read_through(turn_.block.global.pending(), words.data(), std::as_writable_bytes(std::span(copy.map)));
    const TensorMap map = TensorMap::of(copy.map);
    if (map.base == 0 || map.axes != mode_.axes || map.type == TensorMap::Type::Unknown ||
        map.row_bytes() % kBulkCopyUnit != 0)
      fail(BlockFailure::Cause::BadTensorMap);
    if (map.interleave_bytes != 0) fail(BlockFailure::Cause::InterleavedTensor);
    return copy;
  }

  /// Where its array starts in global memory.
  [[nodiscard]] U64 base() const { return mode_.axes == 0 ? traced_.other : rows_.map().base; }

  [[nodiscard]] bool is_aligned() const {
    const U64 other = base() + S64{traced_.corner[0]} * rows_.map().element_bytes();
    if (place_.offset % (mode_.axes == 0 ? kBulkCopyUnit : kBoxAlignment) != 0) {
      report_shared(place_, Problem::Misaligned, op_, own_lane(), warp_, turn_);
    } else if ((other | traced_.bytes) % kBulkCopyUnit == 0) {
      return true;
    } else if (mode_.way == BulkMode::Way::ToOtherBlock) {
      report_shared(ClusterAddress::of(other), Problem::Misaligned, op_, own_lane(), warp_, turn_);
    } else {
      warp_.report(turn_, op_, own_lane(), Problem::Misaligned, Space::Global, other);
    }
    return false;
  }

  [[nodiscard]] bool is_in_bounds() const {
    if (!check_shared_bounds(place_, shared_.span(), turn_.launch.reach[op_.site], op_, own_lane(), warp_, turn_))
      return false;
    if (mode_.way == BulkMode::Way::ToOtherBlock)
      return check_shared_bounds(ClusterAddress::of(traced_.other), traced_.bytes, {}, op_, own_lane(), warp_, turn_);
    const Region* region = turn_.launch.memory->find(base());
    for (U32 index = 0; index < rows_.size(); ++index) {
      const CopiedRow row = rows_[index];
      if (row.inside_bytes == 0) continue;
      if (region != nullptr && region->holds(row.address, row.inside_bytes)) continue;
      const bool starts_inside = region != nullptr && region->holds(row.address, 1);
      warp_.report(turn_, op_, own_lane(), Problem::OutOfBounds, Space::Global,
                   starts_inside ? region->base + region->bytes : row.address,
                   region != nullptr ? std::optional(region->base) : std::nullopt);
      return false;
    }
    return true;
  }

  /// Counts each row that is in the tensor, tells the observers, and calls `move` with its region, its address and its
  /// part of `bytes`.
  template <class Move>
  void for_each_row(std::span<std::byte> bytes, AccessKind kind, Move move) const {
    BlockState& block = turn_.block;
    U32 hint = 0;
    for (U32 index = 0; index < rows_.size(); ++index) {
      const CopiedRow row = rows_[index];
      if (row.inside_bytes == 0) continue;
      RegionUse& use = *block.global.find(row.address, row.inside_bytes, hint);
      const U64 last = row.address + row.inside_bytes - 1;
      RegionUse::Traffic& traffic = kind == AccessKind::Load ? use.loads : use.stores;
      traffic.sectors += last / kSectorBytes - row.address / kSectorBytes + 1;
      traffic.parts |= 2 * use.part_at(last) - use.part_at(row.address);
      ++block.global_accesses;
      block.observers.tell(block.observers.watching(use, kind),
                           CopiedBytes{use, kind, row.address, row.inside_bytes, warp_.first_thread(own_lane())});
      move(use, row.address, bytes.subspan(std::size_t{index} * row.bytes + row.inside_from, row.inside_bytes));
    }
  }

  [[nodiscard]] std::vector<std::byte> read_global() const {
    std::vector<std::byte> bytes(rows_.bytes());
    for (std::size_t at = 0; rows_.map().fills_with_nan && at < bytes.size(); at += sizeof kFilledNan)
      std::memcpy(&bytes[at], &kFilledNan, sizeof kFilledNan);
    for_each_row(bytes, AccessKind::Load, [&](const RegionUse& use, U64 address, std::span<std::byte> row) {
      read_through(turn_.block.global.pending(), use.region().at(address), row);
      if (rows_.map().type >= TensorMap::Type::Tf32) round_to_tf32(row);
    });
    return bytes;
  }

  [[nodiscard]] std::vector<std::byte> read_own_block() const {
    const auto first = turn_.block.shared.begin() + ClusterAddress::of(traced_.other).offset;
    return {first, first + traced_.bytes};
  }

  void write_global(std::vector<std::byte> bytes) const {
    WriteBuffer& pending = turn_.block.global.pending();
    const AccessKind kind = mode_.reduces ? AccessKind::Ordered : AccessKind::Store;
    std::vector<std::byte> joined;
    for_each_row(bytes, kind, [&](RegionUse& use, U64 address, std::span<std::byte> row) {
      std::byte* place = use.region().at(address);
      if (mode_.reduces) {
        joined.resize(row.size());
        read_through(pending, place, joined);
        join(joined, row, false);
      }
      use.note_pending(address, address + row.size());
      pending.write(use.region(), place, mode_.reduces ? joined : row);
      U64& highest = turn_.worker.store_ends[op_.site];
      highest = std::max(highest, address + row.size());
    });
  }

  void join(std::span<std::byte> into, std::span<const std::byte> with, bool in_shared) const {
    const bool is_tensor = mode_.axes != 0;
    const AtomicUpdate update =
        is_tensor ? find_reduction(mode_.operation, data_type_of(rows_.map().type)) : op_.update;
    if (update == nullptr) fail(BlockFailure::Cause::BadTensorMap);
    const U32 width = is_tensor ? rows_.map().element_bytes() : op_.component_bytes;
    for (std::size_t at = 0; at < with.size(); at += width) {
      U64 old = 0;
      U64 given = 0;
      std::memcpy(&old, &into[at], width);
      std::memcpy(&given, &with[at], width);
      const U64 value = update(old, given, 0, in_shared);
      std::memcpy(&into[at], &value, width);
    }
  }

  /// `bytes` is empty for a bad copy.
  void send(const std::vector<std::byte>& bytes, U32 rank) const {
    BlockState& receiver = running_block(rank, op_, own_lane(), warp_, turn_);
    const auto found = receiver.memory_barriers.find(ClusterAddress::of(traced_.barrier).offset);
    MemoryBarrier* barrier = found != receiver.memory_barriers.end() ? &found->second : nullptr;
    // A GPU still delivers the bytes to a block that has no barrier for them.
    if (barrier == nullptr && rank == turn_.block.rank) fail(BlockFailure::Cause::NoBarrier);
    if (mode_.reduces && !bytes.empty()) {
      join(std::span(receiver.shared).subspan(place_.offset), bytes, true);
    } else if (!bytes.empty()) {
      barrier != nullptr ? barrier->hold_back(shared_, bytes) : shared_.write(bytes, receiver.shared);
    }
    if (barrier != nullptr) barrier->expect(-static_cast<S64>(rows_.bytes()));
    turn_.block.cluster.failed_tries = 0;
  }

  const Op& op_;
  BulkMode mode_;
  U32 lane_;
  WarpState& warp_;
  const Turn& turn_;
  ClusterAddress place_;
  TracedCopy traced_;
  CopiedRows rows_;
  SharedRows shared_;
};

}  // namespace

bool execute_bulk_copy(const Op& op, LaneMask lanes, const Frame& frame, WarpState& warp, const Turn& turn) {
  const auto mode = std::bit_cast<BulkMode>(op.operands.mode);
  const bool is_atomic = mode.reduces && mode.way == BulkMode::Way::ToGlobal;
  if (is_atomic && !turn.claim_memory()) return false;
  LaneAddresses places{};
  std::array<U32, std::size_t{kWarpSize} * kWordsOf<TracedCopy>> words{};
  LaneMask left_out = 0;
  U64 bytes = 0;
  for (LaneMask rest = lanes; rest != 0; rest &= rest - 1) {
    const U32 lane = std::countr_zero(rest);
    BulkRun copy(op, lane, frame, warp, turn);
    if (!copy.run()) left_out |= 1U << lane;
    places[lane] = copy.place().bits();
    std::memcpy(&words[lane * kWordsOf<TracedCopy>], &copy.traced(), sizeof(TracedCopy));
    bytes += copy.bytes();
  }
  // The next block of the cluster may join its bytes with the same ones.
  if (is_atomic) turn.block.global.commit(turn.exclusive->journal);
  warp.note_operands(turn, op.site, lanes, places, words, left_out, bytes);
  return true;
}

}  // namespace wg::engine::cpu
