#include "core/analysis/motion/recent_reads.h"

#include <algorithm>
#include <ranges>

namespace wg {

void RecentReads::add(std::uint32_t index) {
  constexpr std::size_t kMostKept = 32;
  const Touch& read = flow_.touches()[index];
  std::vector<Entry>& entries = entries_[flow_.is_shared(read) ? 1 : 0];
  std::erase_if(entries, [&](const Entry& old) {
    return (old.read->slot == read.slot && old.read->source == read.source) ||
           (old.read->site == read.site && old.read->barriers != read.barriers);
  });
  if (entries.size() == kMostKept) entries.erase(entries.begin());
  entries.push_back({index, &read});
}

bool RecentReads::is_on_line_of(const Touch& read, const Touch& write) const {
  const Site& load = flow_.steps().sites()[read.site];
  const Site& store = flow_.steps().sites()[write.site];
  return load.file == store.file && load.line == store.line;
}

RecentReads::Entry* RecentReads::copied_by(const Touch& write) {
  if (write.kind != TouchKind::Write) return nullptr;
  const std::int32_t load = flow_.steps().sites()[write.site].copies;
  Entry* by_code = nullptr;
  Entries on_line;
  for (std::vector<Entry>& entries : entries_) {
    for (Entry& entry : entries) {
      // The parts of a vector are stored in the order in which they were loaded.
      if (static_cast<std::int32_t>(entry.read->site) == load && entry.read->bits == write.bits &&
          (by_code == nullptr || by_code->is_used || by_code->read->round != entry.read->round)) {
        by_code = &entry;
      }
      if (!entry.is_used && entry.read->barriers == write.barriers && is_on_line_of(*entry.read, write))
        on_line.push_back(&entry);
    }
  }
  if (by_code != nullptr) return by_code;
  const bool is_plain =
      on_line.size() == 1 && on_line[0]->read->bits == write.bits && on_line[0]->read->slot != write.slot;
  return is_plain ? on_line[0] : nullptr;
}

RecentReads::Entries RecentReads::within_reach(const Touch& write) {
  constexpr std::size_t kMostHeld = 3;
  Entries fresh;
  Entries held;
  for (std::vector<Entry>& entries : entries_) {
    for (Entry& entry : entries) {
      if (flow_.steps().sites()[entry.read->site].only_decides) continue;
      if (entry.read->barriers == write.barriers) fresh.push_back(&entry);
      if (entry.read->barriers + 1 == write.barriers && !entry.is_used) held.push_back(&entry);
    }
  }
  const bool loads_anew = flow_.is_shared(write) &&
                          std::ranges::any_of(fresh, [&](const Entry* each) { return !flow_.is_shared(*each->read); });
  if (held.size() <= kMostHeld && !loads_anew) fresh.insert(fresh.begin(), held.begin(), held.end());
  return fresh;
}

bool RecentReads::add_up_to(const Entries& entries, const Touch& write) const {
  double sum = 0;
  for (const Entry* entry : entries) sum += flow_.slot_of(*entry->read).type.number(entry->read->bits);
  return !entries.empty() && nearly_equal(sum, flow_.slot_of(write).type.number(write.bits));
}

RecentReads::Taken RecentReads::take_for(const Touch& write) {
  if (Entry* copied = copied_by(write)) {
    copied->is_used = true;
    return {{copied->index}, true};
  }
  const Entries reach = within_reach(write);
  Entries chosen = reach;
  std::erase_if(chosen, [](const Entry* entry) { return entry->is_used; });
  if (write.kind == TouchKind::Write && !add_up_to(chosen, write)) {
    // A swap through a register uses a value twice.
    if (reach.size() == 2 && add_up_to(reach, write)) chosen = reach;
    // A zero that stands for a value beyond the edge is made of nothing, whatever else has been read. One that
    // follows a zero among several reads is more likely their product.
    const bool may_be_product =
        chosen.size() > 1 && std::ranges::any_of(chosen, [](const Entry* entry) { return entry->read->bits == 0; });
    if (write.bits == 0 && flow_.is_shared(write) && !may_be_product) {
      std::erase_if(chosen, [&](const Entry* entry) {
        return !flow_.is_shared(*entry->read) && !is_on_line_of(*entry->read, write);
      });
    }
  }
  Taken taken;
  for (Entry* entry : chosen) {
    entry->is_used = true;
    taken.reads.push_back(entry->index);
  }
  taken.is_copy = write.kind == TouchKind::Write && chosen.size() == 1 && chosen[0]->read->bits == write.bits;
  return taken;
}

}  // namespace wg
