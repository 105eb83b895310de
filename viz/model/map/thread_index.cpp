#include "viz/model/map/thread_index.h"

#include <algorithm>
#include <cstring>

#include "core/analysis/arrays/atomics.h"

namespace wg::viz {
namespace {

bool is_placed_by_writes(const MapArray& home) { return home.placement ? home.placement->writes : home.is_written; }

/// The vector that an address misses by the fewest cells, and the index that it has there.
std::optional<std::pair<const MapArray*, Spot>> nearest_vector(const MapSubject& subject, const Deed& deed) {
  constexpr std::int64_t kMostCellsOutside = 64;
  std::optional<std::pair<const MapArray*, Spot>> nearest;
  std::int64_t least = kMostCellsOutside + 1;
  for (const MapArray& array : subject.arrays) {
    if (array.array.space != deed.space || array.geometry.rank != 1) continue;
    const std::int64_t index = floor_divide(static_cast<std::int64_t>(deed.address - array.array.base),
                                            static_cast<std::int64_t>(array.geometry.cell_bytes));
    const std::int64_t outside = index < 0 ? -index : index - array.geometry.size.x + 1;
    if (outside <= 0 || outside >= least) continue;
    least = outside;
    nearest = {&array, Spot{index}};
  }
  return nearest;
}

}  // namespace

bool ThreadStory::stops_before(const MapArray& home, std::uint64_t turn) const {
  // One that only has nothing to fetch goes on to help its block.
  return is_whole && !faults && use_of(home, turn) == nullptr && (!cooperates || is_placed_by_writes(home));
}

const CellUse* ThreadStory::use_of(const MapArray& home, std::uint64_t turn) const {
  const bool writes = is_placed_by_writes(home);
  const auto found = std::ranges::find_if(uses, [&](const CellUse& use) {
    if (use.array != &home || (use.kind != SiteKind::Load) != writes) return false;
    return !home.placement || home.placement->stride == Spot{} ||
           home.thread_at(use.spot).value_or(PlacedThread{}).turn == turn;
  });
  return found != uses.end() ? &*found : nullptr;
}

template <typename Take, typename See>
void ThreadIndex::for_each_access(ThreadId thread, Take take, See see) const {
  const std::span<const LineStep> own = steps_->of(thread);
  for (std::uint32_t step = 0; step < own.size(); ++step) {
    const std::vector<Deed> deeds = steps_->deeds(thread, step);
    for (std::uint32_t index = 0; index < deeds.size(); ++index) {
      const Deed& deed = deeds[index];
      see(deed, step);
      if (!deed.array || deed.is_left_out) continue;
      const Array& reached = steps_->arrays()[*deed.array];
      const MapArray* array = subject_->with_base(reached.space, reached.base);
      // The twin has constant memory of its own.
      if (reached.space == Space::Constant) {
        const auto named =
            std::ranges::find(subject_->arrays, reached.name, [](const MapArray& a) { return a.array.name; });
        array = named != subject_->arrays.end() ? &*named : nullptr;
      }
      const std::span<const std::byte> value = std::as_bytes(deed.words);
      for (std::uint32_t done = 0; array != nullptr && done < std::min<std::size_t>(deed.site->bytes, value.size());) {
        const std::uint64_t byte = deed.address - reached.base + done;
        const std::optional<Spot> spot = array->geometry.spot_of(byte);
        if (!spot) break;
        const auto offset = static_cast<std::uint32_t>(byte - array->geometry.byte_of(*spot));
        const std::size_t bytes =
            std::min<std::size_t>({deed.site->bytes - done, value.size() - done, array->geometry.cell_bytes - offset});
        take(Write{{array, *spot, deed.site->kind, own[step].round, step, index},
                   deed.site,
                   offset,
                   value.subspan(done, bytes)});
        done += bytes;
      }
    }
  }
}

const ThreadStory* ThreadIndex::of(ThreadId thread) const {
  if (!steps_->has_block(thread.block) || thread.thread >= steps_->block_threads()) return nullptr;
  const auto [entry, is_new] = stories_.try_emplace(thread);
  ThreadStory& story = entry->second;
  if (!is_new) return &story;
  const auto note_use = [&](const Write& access) { story.uses.push_back(access.use); };
  const auto note_deed = [&](const Deed& deed, std::uint32_t step) {
    if (deed.site == nullptr) return;
    story.cooperates = story.cooperates || deed.space == Space::Shared || deed.site->kind == SiteKind::Barrier ||
                       deed.site->kind == SiteKind::Shuffle;
    if (!deed.is_left_out) return;
    story.faults = true;
    if (const auto missed = nearest_vector(*subject_, deed))
      story.overruns.push_back({missed->first, missed->second, deed.site->kind, steps_->of(thread)[step].round, step});
  };
  for_each_access(thread, note_use, note_deed);
  story.is_whole = !steps_->is_capped(thread);
  // A thread that stops does so early, and one that works has passed its guard early.
  constexpr std::size_t kMostStepsRead = 256;
  story.tests = workings_->start_of(thread, kMostStepsRead).tests;
  return &story;
}

void ThreadIndex::list_writes() const {
  std::vector<Write> writes;
  const auto keep_write = [&](const Write& access) {
    if (access.use.kind != SiteKind::Load) writes.push_back(access);
  };
  for (const std::uint64_t block : steps_->blocks()) {
    for (std::uint32_t thread = 0; thread < steps_->block_threads(); ++thread)
      for_each_access({block, thread}, keep_write, [](const Deed& /*deed*/, std::uint32_t /*step*/) {});
  }
  std::ranges::stable_sort(writes, {}, [](const Write& write) { return write.use.round; });
  writes_ = std::move(writes);
}

void ThreadIndex::apply(const Write& write) const {
  const MapArray& array = *write.use.array;
  const std::optional<Sample> sample = array.sample_at(write.use.spot);
  const bool is_own = sample && sample->patch->spot_of(sample->index) == write.use.spot;
  const CellFacts facts = is_own ? facts_of(sample->patch->cells, sample->index, subject_->launch->begin) : CellFacts{};
  const bool is_whole = write.use.kind == SiteKind::Store && write.bytes.size() == array.geometry.cell_bytes;
  if (!is_own && !is_whole) return;
  const auto [entry, is_new] = written_.try_emplace({&array, write.use.spot}, facts.before.begin(), facts.before.end());
  std::vector<std::uint8_t>& cell = entry->second;
  cell.resize(array.geometry.cell_bytes);
  const std::span<std::uint8_t> part = std::span(cell).subspan(write.offset, write.bytes.size());
  if (write.use.kind == SiteKind::Store) {
    std::memcpy(part.data(), write.bytes.data(), part.size());
    return;
  }
  std::uint64_t old = 0;
  std::uint64_t operand = 0;
  const std::size_t bytes = std::min(part.size(), sizeof old);
  std::memcpy(&old, part.data(), bytes);
  std::memcpy(&operand, write.bytes.data(), bytes);
  if (const std::optional<std::uint64_t> result = atomic_result(*write.site, old, operand)) {
    std::memcpy(part.data(), &*result, bytes);
  } else {
    cell.assign(facts.after.begin(), facts.after.end());
  }
}

const std::vector<std::uint8_t>* ThreadIndex::written_by(std::uint32_t round, const MapArray& array, Spot spot) const {
  if (!writes_) list_writes();
  const std::vector<Write>& writes = writes_.value();
  if (applied_ > 0 && writes[applied_ - 1].use.round > round) {
    written_.clear();
    applied_ = 0;
  }
  for (; applied_ < writes.size() && writes[applied_].use.round <= round; ++applied_) apply(writes[applied_]);
  const auto found = written_.find({&array, spot});
  return found != written_.end() ? &found->second : nullptr;
}

}  // namespace wg::viz
