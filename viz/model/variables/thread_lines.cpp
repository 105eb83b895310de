#include "viz/model/variables/thread_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/explain/wording.h"

namespace wg::viz {
namespace {

std::string why_no_variables(const Navigator& navigator) {
  const Launch& launch = *navigator.launch();
  const Twin* twin = navigator.recording().twin_of(launch);
  if (twin != nullptr && !twin->missing.empty()) return "No variables. " + twin->missing;
  if (const TraceWait wait = navigator.control().wait_for_steps(launch); wait != TraceWait::None)
    return wait == TraceWait::Engine ? "Variables are on their way…" : "Running the program again for its variables…";
  if (const std::string failure = navigator.control().rerun_failure(launch.begin.launch); !failure.empty())
    return "No variables. " + failure;
  if (launch.steps.blocks.empty() && !launch.steps.remark.empty()) return "No variables. " + launch.steps.remark;
  if (navigator.control().can_rerun(launch)) return "Click a thread to run the program again for its variables.";
  if (navigator.live() && !launch.ended) return "Variables are on their way…";
  if (launch.steps.blocks.empty()) return "No variables were recorded for this launch.";
  return fmt::format("Variables were recorded only for other blocks, such as {}.",
                     position_text(launch.begin.grid, launch.steps.blocks.begin()->first));
}

}  // namespace

bool ThreadLines::follow(const Navigator& navigator) {
  const MapCursor& map = navigator.map();
  const ThreadId thread = navigator.selection().thread_id();
  const bool is_new = steps_ != map.steps() || revision_ != map.steps_revision() || thread_ != thread;
  const StepMoment last = std::exchange(moment_, map.moment());
  steps_ = map.steps();
  workings_ = map.workings();
  revision_ = map.steps_revision();
  thread_ = thread;
  if (is_new) take_thread();
  if (is_new || last.round != moment_.round || last.is_end != moment_.is_end) take_moment();
  return is_new;
}

void ThreadLines::take_thread() {
  slots_.clear();
  functions_.clear();
  working_.reset();
  if (steps_ == nullptr) return;
  working_ = workings_->of(thread_);
  const std::span<const LineStep> steps = steps_->of(thread_);
  for (std::uint32_t index = 0; index < steps.size(); ++index) {
    const SourceLine line = steps[index].line;
    if (!working_->steps[index].parts.empty()) slots_[{line.file, working_->steps[index].last_line}].push_back(index);
    if (function_at(line) != nullptr) continue;
    if (const auto lines = workings_->function_around(line)) functions_[{line.file, lines->first}] = {lines->second};
  }
}

const ThreadLines::Function* ThreadLines::function_at(SourceLine line) const {
  const auto found = std::ranges::find_if(functions_, [&](const auto& entry) {
    return entry.first.file == line.file && entry.first.line <= line.line && line.line <= entry.second.last_line;
  });
  return found != functions_.end() ? &found->second : nullptr;
}

bool ThreadLines::is_in_its_functions(SourceLine line) const { return function_at(line) != nullptr; }

void ThreadLines::take_moment() {
  skipped_.clear();
  taken_ = steps_ != nullptr ? steps_->steps_through(thread_, moment_.round) : 0;
  if (steps_ == nullptr || steps_->twin() == nullptr) return;
  const std::span<const LineStep> steps = steps_->of(thread_);
  for (auto& [first, function] : functions_) {
    function = {function.last_line};
    const auto is_inside = [&, &start = first, &own = function](const LineStep& step) {
      return step.line.file == start.file && step.line.line >= start.line && step.line.line <= own.last_line;
    };
    std::size_t end = taken_;
    while (end > 0 && !is_inside(steps[end - 1])) --end;
    if (end == 0) continue;
    const std::uint16_t depth = steps[end - 1].depth;
    std::size_t entered = end - 1;
    while (entered > 0 && steps[entered - 1].depth >= depth) --entered;
    function.latest = static_cast<std::uint32_t>(end - 1);
    function.entered = static_cast<std::uint32_t>(entered);
    function.has_ended = end == steps.size() ? !steps_->is_capped(thread_) : steps[end].depth < depth;

    std::set<std::uint32_t> run;
    for (std::size_t index = entered; index < end; ++index)
      run.insert(is_inside(steps[index]) ? step(index).first_line : 0);
    // Others may be running lines that it has jumped over.
    const SourceLine now = steps_->rounds()[moment_.round];
    const std::uint32_t reached = function.has_ended                 ? function.last_line
                                  : is_inside(LineStep{.line = now}) ? std::max(now.line, steps[end - 1].line.line)
                                                                     : steps[end - 1].line.line;
    for (const TwinLine& line : steps_->twin()->lines) {
      if (line.file != first.file || line.line < first.line || line.line > reached) continue;
      const auto statements = workings_->statements_at({line.file, line.line});
      if (!statements || run.contains(statements->first)) continue;
      for (std::uint32_t number = statements->first; number <= statements->second; ++number)
        skipped_.insert({line.file, number});
    }
  }
}

bool ThreadLines::is_old(std::uint32_t index) const {
  const Function* function = function_at(steps_->of(thread_)[index].line);
  if (function == nullptr || !function->latest) return false;
  if (index < function->entered) return true;
  const std::vector<LoopTurn>& then = step(index).loops;
  const std::vector<LoopTurn>& now = step(*function->latest).loops;
  for (std::size_t level = 0; level < std::min(then.size(), now.size()) && then[level].loop == now[level].loop;
       ++level) {
    if (then[level].turn != now[level].turn) return true;
  }
  return false;
}

std::optional<ThreadLines::Shown> ThreadLines::under(SourceLine line) const {
  const auto slot = slots_.find(line);
  if (slot == slots_.end() || has_skipped(line)) return std::nullopt;
  const auto later = std::ranges::lower_bound(slot->second, taken_);
  if (later == slot->second.begin()) return std::nullopt;
  return Shown{&step(later[-1]), is_old(later[-1])};
}

std::optional<std::uint32_t> ThreadLines::round_for(SourceLine line) const {
  if (steps_ == nullptr) return std::nullopt;
  const auto [first, last] = workings_->statements_at(line).value_or(std::pair(line.line, line.line));
  const auto is_it = [&, from = first, to = last](SourceLine other) {
    return other.file == line.file && other.line >= from && other.line <= to;
  };
  const std::span<const LineStep> steps = steps_->of(thread_);
  for (const std::span<const LineStep> part : {steps.subspan(taken_), steps}) {
    if (const auto found = std::ranges::find_if(part, is_it, &LineStep::line); found != part.end()) return found->round;
  }
  const auto found = std::ranges::find_if(steps_->rounds(), is_it);
  if (found == steps_->rounds().end()) return std::nullopt;
  return static_cast<std::uint32_t>(found - steps_->rounds().begin());
}

std::optional<SourceLine> line_of_round(const Navigator& navigator) {
  const MapCursor& map = navigator.map();
  if (map.steps() == nullptr || map.moment().is_end) return std::nullopt;
  const SourceLine line = map.steps()->rounds()[map.moment().round];
  return line.file >= 0 ? std::optional(line) : std::nullopt;
}

Headline variables_remark(const Navigator& navigator) {
  if (!navigator.has_shape()) return {};
  const LaunchSteps* steps = navigator.map().steps();
  if (steps == nullptr || steps->twin() == nullptr) return {why_no_variables(navigator)};
  if (const std::string& remark = navigator.launch()->steps.remark; !remark.empty()) return {remark, Tone::Waste};
  const ThreadId thread = navigator.selection().thread_id();
  if (!steps->is_capped(thread)) return {};
  return {fmt::format("Only this thread's first {} were recorded.", counted(steps->of(thread).size(), "step"))};
}

std::string meaning_text(std::string_view name, const Meaning& meaning) {
  return fmt::format("{}{}{}{}{} ({})", meaning.type, meaning.type.empty() ? "" : " ", name,
                     meaning.value.empty() ? "" : " = ", meaning.value, meaning.kind);
}

}  // namespace wg::viz
