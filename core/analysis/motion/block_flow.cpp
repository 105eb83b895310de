#include "core/analysis/motion/block_flow.h"

#include <algorithm>
#include <bit>
#include <bitset>
#include <cmath>
#include <tuple>

#include "core/analysis/arrays/atomics.h"
#include "core/analysis/motion/recent_reads.h"

namespace wg {

bool nearly_equal(double a, double b) {
  constexpr double kRounding = 1e-5;
  return std::abs(a - b) <= kRounding * std::max(std::abs(a), std::abs(b));
}

BlockFlow::BlockFlow(const LaunchSteps& steps, std::uint64_t block, std::size_t most_touches)
    : steps_(&steps), block_(block), by_thread_(steps.block_threads()), cells_(steps.arrays().size()) {
  for (const Array& each : steps.arrays()) geometries_.push_back(Geometry::of(each));
  const std::uint32_t threads = steps.block_threads();
  std::vector<std::span<const LineStep>> own;
  own.reserve(threads);
  for (std::uint32_t thread = 0; thread < threads; ++thread) own.push_back(steps.of({block, thread}));
  std::vector<std::size_t> next(threads);
  for (std::uint32_t round = 0; round < steps.rounds().size() && !is_cut_; ++round) {
    const auto first = static_cast<std::ptrdiff_t>(touches_.size());
    for (std::uint32_t thread = 0; thread < threads; ++thread) {
      if (next[thread] < own[thread].size() && own[thread][next[thread]].round == round)
        add_step(thread, next[thread]++);
    }
    std::stable_sort(touches_.begin() + first, touches_.end(), [](const Touch& a, const Touch& b) {
      return std::tie(a.barriers, a.wave) < std::tie(b.barriers, b.wave);
    });
    is_cut_ = touches_.size() > most_touches;
  }
  for (std::uint32_t thread = 0; thread < threads && !is_cut_; thread += kWarpSize)
    is_cut_ = steps.is_capped({block, thread});
  link_sources();
  link_inputs();
}

void BlockFlow::add_step(std::uint32_t thread, std::size_t step) {
  const ThreadId id{block_, thread};
  // Reads have even waves and the rest odd ones, so in `s[t] += s[t + 1]` all threads read before any writes.
  std::uint16_t wave = 0;
  for (const Deed& deed : steps_->deeds(id, step)) {
    if (deed.site == nullptr) continue;
    const bool is_read = deed.site->kind == SiteKind::Load;
    Touch touch{.site = static_cast<std::uint32_t>(deed.site - steps_->sites().data()),
                .round = steps_->of(id)[step].round,
                .barriers = deed.barriers,
                .thread = static_cast<std::uint16_t>(thread),
                .wave = static_cast<std::uint16_t>(is_read ? wave : wave + 1)};
    if (deed.site->kind == SiteKind::Barrier) wave = 0;
    if (deed.site->kind == SiteKind::Shuffle) {
      touch.kind = TouchKind::Shuffle;
      touches_.push_back(touch);
    } else if (deed.array && !deed.is_left_out && deed.space != Space::Local) {
      add_access(touch, deed);
    } else {
      continue;
    }
    if (!is_read) wave += 2;
  }
}

void BlockFlow::add_access(Touch touch, const Deed& deed) {
  const Site& site = *deed.site;
  const auto index = static_cast<std::uint32_t>(*deed.array);
  Component type = component_of(site, &array(index));
  if (site.kind == SiteKind::Atomic) {
    touch.kind = TouchKind::Update;
    touch.slot = slot_for(index, deed.address, type);
    // The operand, until link_sources() has worked out the result.
    touch.bits = bits_at(deed.words, 0, type.bytes);
    if (touch.slot != kNoIndex) touches_.push_back(touch);
    return;
  }
  touch.kind = site.kind == SiteKind::Load ? TouchKind::Read : TouchKind::Write;
  type.bytes = std::min(type.bytes, std::bit_floor(geometries_[index].cell_bytes));
  for (std::uint32_t at = 0; at + type.bytes <= site.bytes && at < deed.words.size_bytes(); at += type.bytes) {
    if (at < 32 && ((site.unused_bytes >> at) & 1U) != 0) continue;
    touch.slot = slot_for(index, deed.address + at, type);
    touch.bits = bits_at(deed.words, at, type.bytes);
    if (touch.slot != kNoIndex) touches_.push_back(touch);
  }
}

std::uint32_t BlockFlow::slot_for(std::uint32_t index, std::uint64_t address, Component type) {
  const std::optional<Spot> spot = geometries_[index].spot_of(address - array(index).base);
  if (!spot) return kNoIndex;
  const auto fresh = static_cast<std::uint32_t>(slots_.size());
  std::uint32_t* link = &cells_[index].try_emplace(geometries_[index].byte_of(*spot), kNoIndex).first->second;
  for (; *link != kNoIndex; link = &slots_[*link].next) {
    Slot& slot = slots_[*link];
    if (slot.address != address) continue;
    if (slot.type.type == ValueType::Bits && slot.type.bytes == type.bytes) slot.type = type;
    return *link;
  }
  *link = fresh;
  slots_.push_back({.array = index, .spot = *spot, .address = address, .type = type});
  return fresh;
}

void BlockFlow::link_sources() {
  constexpr std::size_t kMostThreads = 1024;
  std::unordered_map<std::uint32_t, std::bitset<kMostThreads>> readers;
  // Bytes may be written as one type and read as another.
  const auto overlapping_write = [this](const Slot& slot) {
    for (const Slot* other = slot_at(slot.array, slot.spot);; other = &slots_[other->next]) {
      if (!other->writes.empty() && other->address < slot.address + slot.type.bytes &&
          slot.address < other->address + other->type.bytes) {
        return other->writes.back();
      }
      if (other->next == kNoIndex) return kNoIndex;
    }
  };
  for (std::uint32_t index = 0; index < touches_.size(); ++index) {
    Touch& touch = touches_[index];
    by_thread_[touch.thread].push_back(index);
    if (touch.slot == kNoIndex) continue;
    Slot& slot = slots_[touch.slot];
    touch.source = slot.writes.empty() ? overlapping_write(slot) : slot.writes.back();
    if (touch.writes()) {
      if (touch.kind == TouchKind::Update) {
        // No other block can reach shared memory, so its updates can be made again in the order of the rounds.
        touch.is_known = false;
        if (is_shared(touch) && touch.source != kNoIndex && touches_[touch.source].is_known) {
          const auto result = atomic_result(steps_->sites()[touch.site], touches_[touch.source].bits, touch.bits);
          touch.is_known = result.has_value();
          touch.bits = result.value_or(0);
        }
      }
      slot.writes.push_back(index);
      readers.erase(touch.slot);
    } else if (touch.source == kNoIndex) {
      if (slot.fetches++ == 0) slot.first_fetch = index;
    } else if (is_shared(touch)) {
      Touch& write = touches_[touch.source];
      auto seen = readers[write.slot][touch.thread % kMostThreads];
      if (!seen) ++write.readers;
      seen = true;
      if (!write.is_known && write.slot == touch.slot)
        std::tie(write.bits, write.is_known) = std::pair{touch.bits, true};
    }
  }
}

void BlockFlow::link_inputs() {
  for (const std::vector<std::uint32_t>& own : by_thread_) {
    RecentReads recent(*this);
    for (const std::uint32_t index : own) {
      Touch& touch = touches_[index];
      if (touch.kind == TouchKind::Read) {
        recent.add(index);
        continue;
      }
      const RecentReads::Taken taken = recent.take_for(touch);
      touch.first_input = static_cast<std::uint32_t>(inputs_.size());
      touch.inputs = static_cast<std::uint8_t>(taken.reads.size());
      touch.is_copy = taken.is_copy;
      inputs_.insert(inputs_.end(), taken.reads.begin(), taken.reads.end());
    }
  }
}

std::uint32_t BlockFlow::touches_before(std::uint32_t round) const {
  return static_cast<std::uint32_t>(std::ranges::lower_bound(touches_, round, {}, &Touch::round) - touches_.begin());
}

const Slot* BlockFlow::slot_at(std::uint32_t array, Spot spot) const {
  const auto found = cells_[array].find(geometries_[array].byte_of(spot));
  return found == cells_[array].end() ? nullptr : &slots_[found->second];
}

const Touch* BlockFlow::last_write(const Slot& slot, std::uint32_t touches) const {
  const auto after = std::ranges::lower_bound(slot.writes, touches);
  return after == slot.writes.begin() ? nullptr : &touches_[*(after - 1)];
}

bool BlockFlow::is_out_of_order(const Touch& read) const {
  if (read.kind != TouchKind::Read || read.source == kNoIndex) return false;
  const Touch& write = touches_[read.source];
  return write.kind == TouchKind::Write && write.slot == read.slot &&
         slot_of(read).type.trimmed(write.bits) != slot_of(read).type.trimmed(read.bits);
}

}  // namespace wg
