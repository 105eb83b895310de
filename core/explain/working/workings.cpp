#include "core/explain/working/workings.h"

#include <algorithm>

#include "core/explain/working/context.h"
#include "core/explain/working/follow_thread.h"
#include "core/explain/working/meaning.h"

namespace wg {
namespace {

constexpr std::size_t kKeptThreads = 128;

}  // namespace

Workings::Workings(const Recording& recording, const Launch& launch, const LaunchSteps& steps)
    : context_(std::make_unique<WorkingContext>(recording, launch, steps)) {}

Workings::~Workings() = default;

std::shared_ptr<const ThreadWorking> Workings::of(ThreadId thread) const {
  const auto found = std::ranges::find_if(kept_, [&](const auto& entry) { return entry.first == thread; });
  if (found != kept_.end()) {
    std::rotate(found, found + 1, kept_.end());
  } else {
    if (kept_.size() == kKeptThreads) kept_.erase(kept_.begin());
    kept_.emplace_back(thread, std::make_shared<const ThreadWorking>(start_of(thread, SIZE_MAX)));
  }
  return kept_.back().second;
}

ThreadWorking Workings::start_of(ThreadId thread, std::size_t most_steps) const {
  return follow_thread(*context_, thread, most_steps);
}

std::optional<Meaning> Workings::meaning(std::string_view name, SourceLine line, ThreadId thread,
                                         std::size_t steps_taken) const {
  return meaning_of(*context_, name, line, thread, steps_taken);
}

std::vector<HeldValue> Workings::values(SourceLine line, ThreadId thread, std::size_t steps_taken) const {
  const std::optional<std::uint32_t> function = context_->program().function_at(line.file, line.line);
  return function ? latest_values(*context_, *function, thread, steps_taken) : std::vector<HeldValue>{};
}

std::optional<std::pair<std::uint32_t, std::uint32_t>> Workings::function_around(SourceLine line) const {
  const SourceProgram& program = context_->program();
  const std::optional<std::uint32_t> function = program.function_at(line.file, line.line);
  if (!function) return std::nullopt;
  return std::pair(program.functions[*function].line, program.functions[*function].last_line);
}

std::optional<std::pair<std::uint32_t, std::uint32_t>> Workings::statements_at(SourceLine line) const {
  const SourceProgram& program = context_->program();
  const std::optional<std::uint32_t> function = program.function_at(line.file, line.line);
  const std::optional<std::uint32_t> part = function ? program.part_at(*function, line.line) : std::nullopt;
  if (!part) return std::nullopt;
  return std::pair(program.parts[*part].line, program.parts[*part].last_line);
}

std::string turn_text(const LoopTurn& turn) {
  return "turn " + std::to_string(turn.turn) + (turn.turns ? " of " + std::to_string(*turn.turns) : "");
}

}  // namespace wg
