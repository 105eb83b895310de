#include "core/explain/working/follow_thread.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/explain/wording.h"
#include "core/explain/working/explain_visit.h"
#include "core/explain/working/recorded.h"

namespace wg {
namespace {

/// Deeper calls are not followed, so that a recursion cannot exhaust the stack.
constexpr std::uint32_t kDeepestCall = 200;
constexpr std::size_t kMostFacts = 8;

/// One run of a loop, from its start to its end.
struct LoopRun {
  SourceLine loop;
  std::uint32_t turns = 0;
  bool is_counted = true;
  bool is_cut_short = false;
};

/// One run of a function.
struct CallFrame {
  std::optional<std::uint32_t> function;
  std::string_view instance;
  /// The part that comes next, unless the thread's way was lost.
  std::optional<std::uint32_t> next;
  std::uint32_t last_line = 0;
  std::vector<Binding> values;
  /// The latest run of each loop.
  std::map<std::uint32_t, std::size_t> runs;
  /// The runs that the last step was in.
  std::vector<std::size_t> open_runs;
  /// What the head of a `for` has last assigned, until its test has shown it.
  std::string counter;
  std::optional<Term> result;
};

void add_facts(const LaunchSteps& steps, std::span<const Deed> deeds, const std::vector<bool>& explained,
               std::vector<std::string>& parts) {
  std::size_t facts = 0;
  for (std::size_t index = 0; index < deeds.size(); ++index) {
    if (index < explained.size() && explained[index]) continue;
    std::string fact = deed_text(steps, deeds[index]);
    if (!fact.empty() && ++facts <= kMostFacts) parts.push_back(std::move(fact));
  }
  if (facts > kMostFacts) parts.push_back(fmt::format("and {} more", facts - kMostFacts));
}

std::string verdict_text(const Tested& test) {
  std::string text = fmt::format("{}: {}", test.working, test.truth ? "true" : "false");
  if (test.deciding_text == test.text) return text;
  return fmt::format("{} ({} {})", text, test.deciding_text, test.truth ? "holds" : "fails");
}

class ThreadFollower {
 public:
  ThreadFollower(WorkingContext& context, ThreadId thread, std::size_t most_steps)
      : context_(context),
        program_(context.program()),
        steps_(context.steps()),
        thread_(thread),
        all_(steps_.of(thread)),
        end_(std::min(most_steps, all_.size())) {
    working_.steps.resize(end_);
  }

  ThreadWorking follow() {
    while (next_ < end_) follow_function();
    for (const Counted& counted : counted_) {
      const LoopRun& run = runs_[counted.run];
      if (!run.is_counted) continue;
      const std::optional<std::uint32_t> turns = run.is_cut_short ? std::nullopt : std::optional(run.turns);
      StepWorking& step = working_.steps[counted.step];
      if (!counted.part) step.loops.push_back({run.loop, counted.turn, turns});
      if (counted.part && turns) step.parts[*counted.part] += fmt::format(" of {}", *turns);
    }
    return std::move(working_);
  }

 private:
  /// Something that needs to know how many turns a loop comes to: a step in it, or a part that ends in "turn 2".
  struct Counted {
    std::uint32_t step = 0;
    std::size_t run = 0;
    std::uint32_t turn = 0;
    std::optional<std::size_t> part;
  };

  [[nodiscard]] std::string_view instance_at(std::size_t step) const {
    if (all_[step].depth == 0) return context_.kernel().name;
    return all_[step].twin_line < 0 ? std::string_view() : steps_.twin()->lines[all_[step].twin_line].function;
  }

  [[nodiscard]] const FlowPart* first_part(const CallFrame& frame, SourceLine line) const {
    if (!frame.function || program_.functions[*frame.function].file != line.file) return nullptr;
    const std::optional<std::uint32_t> part = program_.part_at(*frame.function, line.line);
    return part ? &program_.parts[*part] : nullptr;
  }

  [[nodiscard]] bool is_cut_short() const { return next_ == end_ && (end_ < all_.size() || steps_.is_capped(thread_)); }

  std::optional<Term> follow_function() {
    const std::uint16_t depth = all_[next_].depth;
    CallFrame frame{.instance = instance_at(next_), .values = steps_.variables_before(thread_, next_)};
    if (depth < kDeepestCall)
      frame.function =
          program_.function_at(all_[next_].line.file, all_[next_].line.line, bare_function_name(frame.instance));
    if (frame.function) frame.next = program_.functions[*frame.function].entry;
    for (bool is_first = true; next_ < end_ && all_[next_].depth >= depth; is_first = false) {
      if (all_[next_].depth > depth && depth < kDeepestCall) {
        follow_function();
        continue;
      }
      const Visit visit = take_visit(frame);
      explain(frame, visit);
      if (is_first && first_part(frame, visit.line) == nullptr) list_parameters(frame, visit.last_step);
    }
    if (is_cut_short()) {
      for (const std::size_t run : frame.open_runs) runs_[run].is_cut_short = true;
    }
    return std::move(frame.result);
  }

  void assign(CallFrame& frame, Binding binding) const {
    std::erase_if(frame.values, [&](const Binding& held) {
      return context_.slot_of(held.variable) == context_.slot_of(binding.variable);
    });
    frame.values.push_back(binding);
  }

  void take_deeds(CallFrame& frame, Visit& visit, std::uint32_t last_line) const {
    const std::vector<Deed> deeds = steps_.deeds(thread_, next_);
    for (std::size_t place = 0; place < deeds.size(); ++place) {
      const Deed& deed = deeds[place];
      if (deed.site == nullptr) {
        const Binding binding = binding_of(steps_, deed);
        const auto held = std::ranges::find(frame.values, context_.slot_of(binding.variable),
                                            [&](const Binding& one) { return context_.slot_of(one.variable); });
        const bool is_passed = held == frame.values.end() && context_.variable(binding.variable).is_parameter;
        if (held != frame.values.end() && held->bits == binding.bits) continue;
        assign(frame, binding);
        if (is_passed) {
          visit.values.push_back(binding);
          continue;
        }
      } else if (deed.site->kind == SiteKind::Branch) {
        if (deed.site->file == visit.line.file && deed.site->line >= visit.line.line && deed.site->line <= last_line)
          visit.jumps.push_back(deed.jumps);
        continue;
      } else if (deed.site->kind == SiteKind::Exit || deed.site->kind == SiteKind::Fence) {
        continue;
      }
      visit.deeds.push_back(deed);
      visit.places.push_back(place);
    }
  }

  Visit take_visit(CallFrame& frame) {
    const std::uint16_t depth = all_[next_].depth;
    const FlowPart* first = first_part(frame, all_[next_].line);
    Visit visit{.thread = thread_,
                .line = {all_[next_].line.file, first != nullptr ? first->line : all_[next_].line.line},
                .instance = frame.instance,
                .first_step = static_cast<std::uint32_t>(next_),
                .values = frame.values};
    const std::uint32_t last_line = first != nullptr ? first->last_line : visit.line.line;
    for (bool goes_on = true; goes_on;) {
      take_deeds(frame, visit, last_line);
      visit.last_step = static_cast<std::uint32_t>(next_++);
      working_.steps[visit.last_step].first_line = visit.line.line;
      working_.steps[visit.last_step].last_line = last_line;
      while (next_ < end_ && all_[next_].depth > depth && depth < kDeepestCall) {
        const std::string_view name = bare_function_name(instance_at(next_));
        visit.calls.push_back({name, visit.last_step, follow_function()});
      }
      goes_on = next_ < end_ && all_[next_].depth == depth &&
                (all_[next_].resumes || (first != nullptr && first_part(frame, all_[next_].line) == first &&
                                         all_[next_].line != all_[visit.last_step].line));
    }
    visit.next_line = next_line(frame, depth);
    return visit;
  }

  [[nodiscard]] std::optional<std::uint32_t> next_line(const CallFrame& frame, std::uint16_t depth) const {
    for (const LineStep& step : all_.subspan(next_)) {
      if (step.depth < depth) return kEndOfFunction;
      if (const FlowPart* part = step.depth == depth ? first_part(frame, step.line) : nullptr) return part->line;
    }
    return steps_.is_capped(thread_) ? std::nullopt : std::optional(kEndOfFunction);
  }

  void list_parameters(const CallFrame& frame, std::uint32_t step) {
    std::vector<Binding> values = frame.values;
    std::ranges::sort(values, {}, &Binding::variable);
    for (const Binding& held : values) {
      const Variable& variable = context_.variable(held.variable);
      if (variable.is_parameter && (variable.kind != VariableKind::Pointer || all_[step].depth > 0) &&
          working_.steps[step].parts.size() < kMostFacts) {
        working_.steps[step].parts.push_back(binding_text(steps_, held).of(variable.name));
      }
    }
  }

  /// Counts the turns of loops.
  void pass(CallFrame& frame, const FlowPart& part) {
    if (part.kind == FlowPart::Kind::EnterLoop) {
      frame.runs[*part.own_loop] = runs_.size();
      runs_.push_back({.loop = {program_.functions[part.function].file, program_.loops[*part.own_loop].line}});
    }
    if (part.kind == FlowPart::Kind::Turn) ++runs_[run_of(frame, *part.loop)].turns;
  }

  std::size_t run_of(CallFrame& frame, std::uint32_t loop) {
    const auto [run, is_new] = frame.runs.try_emplace(loop, runs_.size());
    if (is_new) runs_.push_back({.is_counted = false});
    return run->second;
  }

  /// Where the thread comes into the line. Empty where it only passes a scrap of the line's code.
  std::optional<std::uint32_t> arrive(CallFrame& frame, const Visit& visit) {
    if (const Route* route = frame.next ? context_.route(*frame.next, visit.line.line) : nullptr) {
      const bool is_idle = visit.deeds.empty() && visit.jumps.empty() && visit.calls.empty();
      if (is_idle && route->skipped > 0 && route->arrival < *frame.next) return std::nullopt;
      for (const std::uint32_t part : route->through) pass(frame, program_.parts[part]);
      return route->arrival;
    }
    if (frame.next && visit.deeds.empty() && visit.jumps.empty() && visit.calls.empty()) return std::nullopt;
    const std::uint32_t first = *program_.part_at(*frame.function, visit.line.line);
    for (const auto& [loop, run] : frame.runs) {
      const SourceLoop& known = program_.loops[loop];
      const bool is_tested_first = program_.parts[known.after_body].line == known.line && !known.tests_last;
      if (known.line == visit.line.line && frame.last_line >= known.line && frame.last_line <= known.last_line &&
          is_tested_first) {
        return known.after_body;
      }
    }
    return first;
  }

  void explain(CallFrame& frame, const Visit& visit) {
    const FlowPart* first = first_part(frame, visit.line);
    const std::optional<std::uint32_t> entry = first != nullptr ? arrive(frame, visit) : std::nullopt;
    std::optional<Attempt> attempt = entry ? explain_visit(context_, visit, *entry) : std::nullopt;
    StepWorking& last = working_.steps[visit.last_step];
    if (attempt) {
      write_notes(frame, visit, *attempt);
      frame.next = attempt->exit;
      frame.result = std::move(attempt->returned);
      if (!attempt->is_blind && visit.first_step == visit.last_step && !attempt->operands.empty()) {
        last.operands = std::move(attempt->operands);
        last.accumulates_by = attempt->accumulates_by;
      }
    } else if (entry) {
      lose_way(frame, visit);
    }
    add_facts(steps_, visit.deeds, attempt ? attempt->explained : std::vector<bool>{}, last.parts);
    if (last.parts.empty() && !visit.calls.empty())
      last.parts.push_back(fmt::format("back from {}", visit.calls.back().function));
    if (entry) {
      frame.last_line = visit.line.line;
      frame.open_runs.clear();
      const FlowPart& part = program_.parts[attempt && !attempt->passed.empty() ? attempt->passed.back() : *entry];
      for (std::optional<std::uint32_t> loop = part.loop; loop; loop = program_.loops[*loop].outer)
        frame.open_runs.insert(frame.open_runs.begin(), run_of(frame, *loop));
    }
    for (std::uint32_t step = visit.first_step; step <= visit.last_step; ++step) {
      if (all_[step].depth != all_[visit.first_step].depth) continue;
      for (const std::size_t run : frame.open_runs) counted_.push_back({step, run, runs_[run].turns});
    }
  }

  /// The turns of a loop can then only be counted on if each begins with a line of its own.
  void lose_way(CallFrame& frame, const Visit& visit) {
    frame.next.reset();
    frame.result.reset();
    for (const auto& [loop, run] : frame.runs) {
      const SourceLoop& known = program_.loops[loop];
      const bool is_around = known.line <= visit.line.line && visit.line.line <= known.last_line;
      if (is_around && (known.line == visit.line.line || program_.parts[known.after_body].line != known.line))
        runs_[run].is_counted = false;
    }
  }

  void write_notes(CallFrame& frame, const Visit& visit, Attempt& attempt) {
    std::vector<std::string>& parts = working_.steps[visit.last_step].parts;
    auto note = attempt.notes.begin();
    bool has_new_counter = false;
    for (std::size_t place = 0; place < attempt.passed.size(); ++place) {
      const FlowPart& part = program_.parts[attempt.passed[place]];
      pass(frame, part);
      for (; note != attempt.notes.end() && note->place == place; ++note) {
        if (note->call_step) {
          if (*note->call_step == visit.last_step) continue;
          working_.steps[*note->call_step].parts = parts;
          working_.steps[*note->call_step].parts.push_back(std::move(note->text));
        } else if (note->test) {
          write_test(frame, visit, part, *note->test);
          working_.tests.push_back(std::move(*note->test));
          has_new_counter = false;
        } else if (part.clause != FlowPart::Clause::None) {
          if (!std::exchange(has_new_counter, true)) frame.counter.clear();
          const bool is_plain = part.clause == FlowPart::Clause::Step && !note->result.empty() &&
                                std::ranges::count(note->text, ' ') <= std::ranges::count(note->result, ' ') + 4;
          frame.counter.append(frame.counter.empty() ? "" : ", ").append(is_plain ? note->result : note->text);
        } else {
          parts.push_back(std::move(note->text));
        }
      }
    }
    if (has_new_counter) parts.push_back((parts.empty() ? "" : "then ") + frame.counter);
  }

  void write_test(CallFrame& frame, const Visit& visit, const FlowPart& part, const Tested& test) {
    std::vector<std::string>& parts = working_.steps[visit.last_step].parts;
    if (!part.own_loop) return parts.push_back(verdict_text(test));
    const std::size_t run = run_of(frame, *part.own_loop);
    const std::uint32_t turns = runs_[run].turns;
    std::string counter = std::exchange(frame.counter, {});
    if (test.truth && runs_[run].is_counted) {
      counted_.push_back({.step = visit.last_step, .run = run, .part = parts.size()});
      parts.push_back(program_.loops[*part.own_loop].tests_last
                          ? fmt::format("{}, after turn {}", verdict_text(test), turns)
                      : counter.empty() ? fmt::format("{}, turn {}", verdict_text(test), turns + 1)
                                        : fmt::format("{}: turn {}", counter, turns + 1));
      return;
    }
    if (!counter.empty()) parts.push_back(std::move(counter));
    parts.push_back(verdict_text(test));
    if (runs_[run].is_counted) parts.back() += turns == 0 ? ", so no turn" : ", after " + counted(turns, "turn");
  }

  WorkingContext& context_;
  const SourceProgram& program_;
  const LaunchSteps& steps_;
  ThreadId thread_;
  std::span<const LineStep> all_;
  std::size_t end_;
  std::size_t next_ = 0;
  std::vector<LoopRun> runs_;
  std::vector<Counted> counted_;
  ThreadWorking working_;
};

}  // namespace

ThreadWorking follow_thread(WorkingContext& context, ThreadId thread, std::size_t most_steps) {
  const LaunchSteps& steps = context.steps();
  if (steps.twin() != nullptr) {
    ThreadWorking working = ThreadFollower(context, thread, most_steps).follow();
    std::ranges::stable_sort(working.tests, {}, &Tested::step);
    return working;
  }
  ThreadWorking working;
  const std::span<const LineStep> all = steps.of(thread);
  for (const LineStep& step : all.first(std::min(most_steps, all.size()))) {
    const std::vector<Deed> deeds = steps.deeds(thread, working.steps.size());
    add_facts(steps, deeds, {}, working.steps.emplace_back(step.line.line, step.line.line).parts);
  }
  return working;
}

}  // namespace wg
