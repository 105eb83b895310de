// The two ways in which a race can go, with what each leads to.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/analysis/arrays/components.h"
#include "core/analysis/costs/totals.h"
#include "core/trace/recording.h"

namespace wg {

struct RaceValue {
  /// Empty where it cannot be known.
  std::optional<std::uint64_t> bits;
  /// Nothing has written the cell, so it may hold anything.
  bool is_unwritten = false;

  bool operator==(const RaceValue&) const = default;
};

struct RaceMove {
  /// Which of the two threads makes it.
  std::size_t party = 0;
  SiteKind kind = SiteKind::Load;
  SourceLine line;
  /// What it reads or leaves, and so what the cell holds afterwards.
  RaceValue value;
  /// A write whose change a later one undoes.
  bool is_lost = false;
};

struct RaceOrder {
  std::vector<RaceMove> moves;
  RaceValue result;
  bool is_recorded = false;
};

enum class RaceKind : std::uint8_t {
  /// The result is the value that stays.
  WriteWrite,
  /// The result is the value that is read. The first party writes.
  ReadWrite,
  /// Both read and then write. In the first order they take turns, and in the second both read first.
  LostUpdate,
};

struct RaceOrders {
  RaceKind kind = RaceKind::WriteWrite;
  std::array<ThreadId, 2> threads;
  /// Whether each thread's access is in a trace.
  std::array<bool, 2> is_traced{};
  Space space = Space::Global;
  std::uint64_t address = 0;
  /// In Launch.arrays.
  std::optional<std::size_t> array;
  Component type;
  RaceValue start;
  std::array<RaceOrder, 2> orders;
  /// What all the launch's threads together left in a global cell.
  std::optional<std::uint64_t> at_end;

  /// The finding is one for which shows_two_orders() holds.
  [[nodiscard]] static RaceOrders of(const Recording& recording, const Launch& launch, const Finding& finding);
};

[[nodiscard]] bool shows_two_orders(const Kernel& kernel, const Finding& finding);

}  // namespace wg
