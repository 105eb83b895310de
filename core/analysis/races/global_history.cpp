#include "core/analysis/races/global_history.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace wg {
namespace {

/// Empty if the lanes differ in it, or it is too wide.
std::optional<std::uint64_t> common_value(const WarpAccess& store, std::uint32_t bytes) {
  if (store.values == nullptr || bytes > sizeof(std::uint64_t)) return std::nullopt;
  std::optional<std::uint64_t> common;
  for (LaneMask rest = store.lanes; rest != 0; rest &= rest - 1) {
    std::uint64_t value = 0;
    std::memcpy(&value, store.values + std::countr_zero(rest) * store.value_stride, bytes);
    if (std::exchange(common, value).value_or(value) != value) return std::nullopt;
  }
  return common;
}

}  // namespace

GlobalLog::Entry::Entry(const WarpAccess& of, const Stamp& when, Knowledge knowing, std::size_t first)
    : access(of), stamp(when), knowledge(std::move(knowing)), first_value(first) {
  std::copy_n(of.offsets, kWarpSize, offsets.begin());
}

void GlobalLog::add(const WarpAccess& access, const Stamp& stamp, const Knowledge& knowledge) {
  entries_.emplace_back(access, stamp, knowledge, values_.size());
  if (access.values != nullptr)
    values_.insert(values_.end(), access.values, access.values + std::size_t{kWarpSize} * access.value_stride);
}

void GlobalLog::add(const Hull& row, SiteKind kind, std::uint32_t lane, const Stamp& stamp,
                    const Knowledge& knowledge) {
  rows_.push_back({row, kind, lane, stamp, knowledge, entries_.size()});
}

LineHistory& GlobalHistory::line_at(std::uint64_t address) {
  const std::uint64_t line = address / LineHistory::kBytes;
  if (latest_ == nullptr || latest_number_ != line / kPageLines) {
    latest_number_ = line / kPageLines;
    const auto [place, is_new] = pages_.try_emplace(latest_number_);
    latest_ = &place->second;
    if (is_new) used_bytes_ += sizeof(Page);
  }
  return (*latest_)[line % kPageLines];
}

void GlobalHistory::judge(const GlobalLog::Row& row, Hazards& hazards) {
  const RaceQuery query{*rules_, Space::Global, row.stamp, row.knowledge, &order_, hazards};
  LineHistory::for_each_part(row.bytes.begin, row.bytes.end - row.bytes.begin,
                             [&](std::uint64_t address, LineHistory::ByteMask bytes) {
                               LineHistory& line = line_at(address);
                               used_bytes_ -= line.heap_bytes();
                               line.enter({address, bytes, row.kind, row.lane}, query);
                               used_bytes_ += line.heap_bytes();
                             });
}

void GlobalHistory::take(GlobalLog& log, Hazards& hazards) {
  if (used_bytes_ > limit_bytes_) {
    pages_.clear();
    latest_ = nullptr;
    used_bytes_ = 0;
    ++restarts_;
  }
  auto row = log.rows_.begin();
  const auto judge_rows = [&](std::size_t after_entries) {
    for (; row != log.rows_.end() && row->after_entries == after_entries; ++row) judge(*row, hazards);
  };
  for (GlobalLog::Entry& entry : log.entries_) {
    judge_rows(&entry - log.entries_.data());
    WarpAccess& access = entry.access;
    access.offsets = entry.offsets.data();
    if (access.values != nullptr) access.values = log.values_.data() + entry.first_value;
    const std::uint32_t site = entry.stamp.site;
    if (const SyncRule& rule = (*rules_)[site];
        rule.kind == SiteKind::Store && rules_->has_deciding_loads() && !hazards.stores_several_values(site)) {
      hazards.note_stored(site, common_value(access, rule.bytes));
    }
    const RaceQuery query{*rules_, Space::Global, entry.stamp, entry.knowledge, &order_, hazards};
    for (LaneMask rest = access.lanes; rest != 0;) {
      LineHistory& line = line_at(access.address_of(std::countr_zero(rest)));
      used_bytes_ -= line.heap_bytes();
      rest &= ~line.enter(access, rest, query);
      used_bytes_ += line.heap_bytes();
    }
  }
  judge_rows(log.entries_.size());
  log.rows_.clear();
  log.entries_.clear();
  log.values_.clear();
}

}  // namespace wg
