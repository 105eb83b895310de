#include "core/analysis/motion/registers.h"

#include <algorithm>
#include <map>
#include <utility>

namespace wg {
namespace {

struct Gathering {
  Accumulator accumulator;
  /// Assignments on lines that read memory; and of those, the ones that add a product and the ones that do not.
  std::size_t fed = 0;
  std::size_t products = 0;
  std::size_t others = 0;

  void add(Accumulator::Change change, Component type, std::span<const double> read) {
    if (!read.empty()) {
      ++fed;
      const bool adds_product =
          read.size() == 2 && !accumulator.changes.empty() &&
          nearly_equal(type.number(accumulator.changes.back().bits) + read[0] * read[1], type.number(change.bits));
      if (!adds_product) ++others;
      if (adds_product && read[0] * read[1] != 0) ++products;
    }
    accumulator.changes.push_back(change);
  }
};

/// A shuffle, and the thread's variables at it and when the thread next does something that others can see.
struct Shuffled {
  Handover handover;
  const Site* site = nullptr;
  std::uint64_t got = 0;
  std::map<std::uint32_t, std::uint64_t> before;
  std::map<std::uint32_t, std::uint64_t> after;
  /// What it then gives to a shuffle, or stores.
  std::optional<std::uint64_t> next_given;
  std::optional<std::uint64_t> next_stored;
};

class ShuffleReader {
 public:
  ShuffleReader(const LaunchSteps& steps, ThreadId thread) : steps_(steps), thread_(thread) {
    for (std::size_t step = 0; step < steps.of(thread).size(); ++step) {
      for (const Deed& deed : steps.deeds(thread, step)) follow(deed);
    }
    close();
  }

  std::vector<Shuffled> shuffles;

 private:
  void follow(const Deed& deed) {
    if (deed.site == nullptr) {
      variables_[deed.variable] = bits_at(deed.words, 0, steps_.twin()->variables[deed.variable].bytes);
    } else if (deed.site->kind == SiteKind::Shuffle) {
      add(deed);
    } else if (deed.site->kind == SiteKind::Barrier) {
      close();
    } else if (deed.array && deed.space != Space::Local) {
      const Component type = component_of(*deed.site, &steps_.arrays()[*deed.array]);
      if (open_ && deed.site->kind != SiteKind::Load) shuffles[*open_].next_stored = bits_at(deed.words, 0, type.bytes);
      if (deed.site->kind == SiteKind::Load) read_type_ = type;
      close();
    }
  }

  void add(const Deed& deed) {
    constexpr std::uint32_t kWord = 4;
    const auto lane = static_cast<std::uint32_t>(deed.address % kWarpSize);
    Shuffled now{.handover = {.from = thread_.thread / kWarpSize * kWarpSize + lane,
                              .type = {read_type_.bytes == kWord ? read_type_.type : ValueType::Bits, kWord},
                              .given = bits_at(deed.words, 0, kWord)},
                 .site = deed.site,
                 .got = bits_at(deed.words, kWord, kWord),
                 .before = variables_};
    if (open_) {
      Shuffled& last = shuffles[*open_];
      const bool is_same_way = last.handover.from == now.handover.from && last.site != now.site;
      const bool is_same_call = last.site->line == now.site->line && last.site->column == now.site->column;
      // A lane that gets its own value does so at every distance, so only the second half of a wide value repeats it.
      const bool is_half = is_same_way && is_same_call && read_type_.bytes > kWord && last.handover.type.bytes == kWord;
      if (is_half) {
        last.handover.given = last.handover.given << 32 | now.handover.given;
        last.got = last.got << 32 | now.got;
        last.handover.type = read_type_;
      }
      now.handover.is_repeat = is_half || (is_same_way && now.handover.from != thread_.thread);
    }
    if (!now.handover.is_repeat) {
      follows_.push_back(open_);
      close();
      open_ = shuffles.size();
    } else {
      follows_.emplace_back();
    }
    shuffles.push_back(std::move(now));
  }

  void close() {
    if (open_) shuffles[*open_].after = variables_;
    // Only now is the whole of a wide value known.
    if (open_ && follows_[*open_]) shuffles[*follows_[*open_]].next_given = shuffles[*open_].handover.given;
    open_.reset();
  }

  const LaunchSteps& steps_;
  ThreadId thread_;
  std::map<std::uint32_t, std::uint64_t> variables_;
  Component read_type_;
  std::optional<std::size_t> open_;
  /// For each shuffle, the one just before it.
  std::vector<std::optional<std::size_t>> follows_;
};

std::optional<std::uint64_t> result_without_variables(const Shuffled& shuffle) {
  if (shuffle.next_given || !shuffle.next_stored) return shuffle.next_given;
  const Handover& own = shuffle.handover;
  const std::uint64_t stored = *shuffle.next_stored;
  const bool follows = stored == own.given || stored == shuffle.got ||
                       nearly_equal(own.type.number(own.given) + own.type.number(shuffle.got), own.type.number(stored));
  return follows ? shuffle.next_stored : std::nullopt;
}

}  // namespace

std::optional<Accumulator> Accumulator::of(const BlockFlow& flow, std::uint32_t thread) {
  const LaunchSteps& steps = flow.steps();
  if (steps.twin() == nullptr) return std::nullopt;
  const ThreadId id{flow.block(), thread};
  std::map<std::uint32_t, Gathering> variables;
  std::optional<std::uint64_t> stored;
  for (std::size_t step = 0; step < steps.of(id).size(); ++step) {
    std::vector<double> read;
    for (const Deed& deed : steps.deeds(id, step)) {
      if (deed.site == nullptr) {
        const Variable& variable = steps.twin()->variables[deed.variable];
        if (variable.kind != VariableKind::Number) continue;
        const Change change{steps.of(id)[step].round, bits_at(deed.words, 0, variable.bytes)};
        variables[deed.variable].add(change, type_of(variable), std::exchange(read, {}));
      } else if (deed.array && deed.space != Space::Local && !deed.is_left_out) {
        const Component type = component_of(*deed.site, &steps.arrays()[*deed.array]);
        const std::uint64_t bits = bits_at(deed.words, 0, type.bytes);
        if (deed.site->kind == SiteKind::Load && !deed.site->only_decides) read.push_back(type.number(bits));
        if (deed.site->kind != SiteKind::Load && deed.space == Space::Global) stored = bits;
      }
    }
  }
  const auto rank = [&](const auto& entry) {
    const Gathering& each = entry.second;
    const bool is_stored = stored == each.accumulator.changes.back().bits;
    return std::pair{is_stored && each.fed > 0, each.fed > 1 || is_stored ? each.fed : 0};
  };
  const auto best = std::ranges::max_element(variables, {}, rank);
  if (best == variables.end() || rank(*best).second == 0) return std::nullopt;
  Accumulator found = std::move(best->second.accumulator);
  found.variable = best->first;
  found.sums_products = best->second.products > 0 && best->second.others == 0;
  return found;
}

std::vector<std::vector<Handover>> handovers_of(const BlockFlow& flow) {
  const LaunchSteps& steps = flow.steps();
  std::vector<std::vector<Shuffled>> threads;
  // The variable that a site shuffles is the one that most often holds what it is given.
  std::map<const Site*, std::map<std::uint32_t, std::size_t>> votes;
  for (std::uint32_t thread = 0; thread < steps.block_threads(); ++thread) {
    threads.push_back(ShuffleReader(steps, {flow.block(), thread}).shuffles);
    for (const Shuffled& shuffle : threads.back()) {
      for (const auto& [variable, bits] : shuffle.before) {
        if (bits == shuffle.handover.given)
          votes[shuffle.site][variable] +=
              shuffle.after.contains(variable) && shuffle.after.at(variable) != bits ? 2 : 1;
      }
    }
  }
  std::vector<std::vector<Handover>> all(threads.size());
  for (std::size_t thread = 0; thread < threads.size(); ++thread) {
    for (const Shuffled& shuffle : threads[thread]) {
      Handover& handover = all[thread].emplace_back(shuffle.handover);
      handover.result = result_without_variables(shuffle);
      const auto& own = votes[shuffle.site];
      const auto best = std::ranges::max_element(own, {}, [](const auto& vote) { return vote.second; });
      if (best == own.end() || !shuffle.after.contains(best->first) || !shuffle.before.contains(best->first) ||
          shuffle.before.at(best->first) != handover.given) {
        continue;
      }
      handover.type = type_of(steps.twin()->variables[best->first]);
      handover.result = shuffle.next_given.value_or(shuffle.after.at(best->first));
    }
  }
  return all;
}

}  // namespace wg
