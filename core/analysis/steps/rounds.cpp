#include "core/analysis/steps/rounds.h"

#include <algorithm>
#include <compare>
#include <map>
#include <optional>

namespace wg {
namespace {

/// Where a thread waits for its turn. The least goes first.
struct Queue {
  std::uint32_t barriers = 0;
  /// Negated, so that a call ends before its caller's neighbours go on.
  std::int32_t depth = 0;
  /// For a step back to a loop's head, the loop's last line, so that the rest of the turn goes first.
  SourceLine after;
  bool is_back = false;
  /// Negated, so that an inner loop turns before the outer one that ends with it.
  std::int64_t line = 0;
  bool resumes = false;

  auto operator<=>(const Queue&) const = default;
};

/// The line from which the step goes back, if it does.
std::optional<SourceLine> comes_back_from(std::span<const LineStep> steps, std::size_t index) {
  const LineStep& step = steps[index];
  if (index == 0 || step.resumes) return std::nullopt;
  const LineStep& last = steps[index - 1];
  const bool is_back = last.depth == step.depth && last.line.file == step.line.file && last.line.line >= step.line.line;
  return is_back ? std::optional(last.line) : std::nullopt;
}

/// By the line that a loop goes back to.
std::map<SourceLine, SourceLine> loop_ends(std::span<const std::vector<LineStep>> threads) {
  std::map<SourceLine, SourceLine> ends;
  for (const std::vector<LineStep>& steps : threads) {
    for (std::size_t index = 0; index < steps.size(); ++index) {
      if (const std::optional<SourceLine> from = comes_back_from(steps, index)) {
        SourceLine& end = ends[steps[index].line];
        end = std::max(end, *from);
      }
    }
  }
  return ends;
}

}  // namespace

std::vector<SourceLine> put_in_rounds(std::span<std::vector<LineStep>> threads) {
  const std::map<SourceLine, SourceLine> ends = loop_ends(threads);
  std::vector<std::size_t> next(threads.size());
  std::map<Queue, std::vector<std::size_t>> waiting;
  const auto join = [&](std::size_t thread) {
    if (next[thread] == threads[thread].size()) return;
    const LineStep& step = threads[thread][next[thread]];
    const bool is_back = comes_back_from(threads[thread], next[thread]).has_value();
    waiting[{step.barriers, -step.depth, is_back ? ends.at(step.line) : step.line, is_back,
             -std::int64_t{step.line.line}, step.resumes}]
        .push_back(thread);
  };
  for (std::size_t thread = 0; thread < threads.size(); ++thread) join(thread);

  std::vector<SourceLine> rounds;
  while (!waiting.empty()) {
    const std::vector<std::size_t> going = std::move(waiting.extract(waiting.begin()).mapped());
    const auto round = static_cast<std::uint32_t>(rounds.size());
    rounds.push_back(threads[going.front()][next[going.front()]].line);
    for (const std::size_t thread : going) {
      threads[thread][next[thread]++].round = round;
      join(thread);
    }
  }
  return rounds;
}

}  // namespace wg
