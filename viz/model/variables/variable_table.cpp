#include "viz/model/variables/variable_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/explain/wording.h"
#include "core/explain/working/recorded.h"
#include "core/trace/site_traits.h"
#include "viz/model/variables/code_text.h"

namespace wg::viz {
namespace {

constexpr std::size_t kMostKeptRows = 256;
/// A headline counts the outcomes of a test only where that takes no more steps than this, of all threads together.
constexpr std::size_t kMostCountedSteps = 3'000;

/// "12 threads run" or "1 thread runs".
std::string threads_do(std::size_t threads, std::string_view verb) {
  return fmt::format("{} {}{}", counted(threads, "thread"), verb, threads == 1 ? "s" : "");
}

/// How many of its steps it takes to have done all that it does.
std::size_t steps_with_work(const ThreadWorking& working) {
  std::size_t count = working.steps.size();
  while (count > 0 && working.steps[count - 1].parts.empty()) --count;
  return count;
}

}  // namespace

ThreadId VariableTable::thread_at(std::size_t index) const {
  return {steps_->blocks()[index / steps_->block_threads()],
          static_cast<std::uint32_t>(index % steps_->block_threads())};
}

std::optional<std::size_t> VariableTable::index_of(ThreadId thread) const {
  if (!steps_->has_block(thread.block)) return std::nullopt;
  const auto place = std::ranges::lower_bound(steps_->blocks(), thread.block) - steps_->blocks().begin();
  return static_cast<std::size_t>(place) * steps_->block_threads() + thread.thread;
}

bool VariableTable::is_in_function(SourceLine line) const {
  return line.file == function_.file && line.line >= function_.line && line.line <= function_end_;
}

VariableTable::Subject VariableTable::subject_of(std::uint32_t variable) const {
  const std::vector<Variable>& all = steps_->twin()->variables;
  const auto first = std::ranges::find_if(
      all, [&](const Variable& other) { return other.line == all[variable].line && other.name == all[variable].name; });
  return {first->line, false, static_cast<std::uint32_t>(first - all.begin())};
}

void VariableTable::follow(const Navigator& navigator) {
  const MapCursor& map = navigator.map();
  const bool is_new = steps_ != map.steps() || revision_ != map.steps_revision();
  const StepMoment last = std::exchange(moment_, map.moment());
  if (!is_new && last.round == moment_.round && last.is_end == moment_.is_end) return;
  steps_ = map.steps();
  workings_ = map.workings();
  revision_ = map.steps_revision();
  rows_.clear();
  if (is_new) {
    columns_.clear();
    parameters_.clear();
    state_characters_ = 0;
  }
  for (const SourceLine line : {steps_->rounds().front(), steps_->rounds()[moment_.is_end ? 0 : moment_.round]}) {
    const auto lines = workings_->function_around(line).value_or(std::pair(line.line, line.line));
    function_ = {line.file, lines.first};
    function_end_ = lines.second;
    if (!columns_.contains(function_)) start_function(navigator.selection().thread_id());
  }
  headline_ = moment_.is_end ? end_headline() : round_headline();
}

void VariableTable::start_function(ThreadId sample) {
  const bool is_kernel = columns_.empty();
  std::map<Subject, Column>& columns = columns_[function_];
  const std::vector<Variable>& variables = steps_->twin()->variables;
  const std::vector<HeldValue> first = workings_->values(function_, sample, 1);
  const std::vector<HeldValue> last = workings_->values(function_, sample, SIZE_MAX);
  const auto bits_in = [](const std::vector<HeldValue>& values, std::uint32_t variable) {
    const auto found = std::ranges::find(values, variable, [](const HeldValue& held) { return held.binding.variable; });
    return found != values.end() ? std::optional(found->binding.bits) : std::nullopt;
  };
  for (std::uint32_t index = 0; index < variables.size(); ++index) {
    const Variable& variable = variables[index];
    if (!is_in_function({variable.file, variable.line})) continue;
    const std::optional<std::uint64_t> given = bits_in(first, index);
    if (!is_kernel || !variable.is_parameter || (given && given != bits_in(last, index))) {
      columns.try_emplace(subject_of(index), variable.name,
                          fmt::format("{} {}, from line {}", variable.type, variable.name, variable.line));
    } else if (given && variable.kind != VariableKind::Pointer) {
      parameters_.append(parameters_.empty() ? "" : ", ")
          .append(binding_text(*steps_, {index, *given}).of(variable.name));
    }
  }
  for (const ThreadId thread : {thread_at(0), sample, thread_at(size() - 1)}) add_conditions(*workings_->of(thread));
}

void VariableTable::add_conditions(const ThreadWorking& working) {
  for (const Tested& test : working.tests) {
    const Subject subject{test.line.line, true, test.condition};
    if (!is_in_function(test.line) || columns().contains(subject)) continue;
    columns_[function_].try_emplace(subject, test.text,
                                    fmt::format("{} ({}), on line {}", test.keyword, test.text, test.line.line),
                                    std::string_view(test.is_loop ? "turn 1 of 1" : "false").size());
  }
}

void VariableTable::put(Row& row, Subject subject, Cell cell) {
  const auto column = columns_[function_].find(subject);
  if (column == columns().end()) return;
  column->second.characters = std::max(column->second.characters, characters_in(cell.text));
  row.cells[subject] = std::move(cell);
}

void VariableTable::fill_values(Row& row, std::size_t taken, bool runs) {
  std::set<std::uint32_t> assigned;
  for (const Deed& deed : runs ? steps_->deeds(row.thread, taken - 1) : std::vector<Deed>{}) {
    if (deed.site == nullptr) assigned.insert(deed.variable);
  }
  for (const auto& [binding, is_in_scope] : workings_->values(function_, row.thread, taken)) {
    const ValueText value = binding_text(*steps_, binding);
    const bool is_past = !is_in_scope && !moment_.is_end;
    put(row, subject_of(binding.variable),
        {.text = (value.is_rounded ? "≈" : "") + value.text,
         .look = is_past ? Cell::Look::Past : Cell::Look::Value,
         .is_new = assigned.contains(binding.variable),
         .tip = is_past ? "Its last value: it is out of scope now" : ""});
  }
}

void VariableTable::fill_tests(Row& row, const ThreadWorking& working, std::size_t taken, bool runs) {
  add_conditions(working);
  // By condition: the latest test, and how many in a row have been true before it.
  std::map<std::uint32_t, std::pair<const Tested*, std::uint32_t>> latest;
  for (const Tested& test : working.tests) {
    if (test.step >= taken) break;
    auto& [before, turns] = latest[test.condition];
    turns = before != nullptr && before->truth ? turns + 1 : 0;
    before = &test;
  }
  for (const auto& [condition, entry] : latest) {
    const Tested& test = *entry.first;
    Cell cell{.text = test.truth ? "true" : "false",
              .look = test.truth ? Cell::Look::True : Cell::Look::False,
              .is_new = runs && test.step + 1 == taken,
              .tip = fmt::format("{}: {}", test.working, test.truth ? "true" : "false")};
    const std::vector<LoopTurn>& loops = working.steps[test.step].loops;
    if (test.is_loop && test.truth && !loops.empty() && loops.back().loop == test.line) {
      cell.text = turn_text(loops.back());
    } else if (test.is_loop && !test.truth && test.keyword == "for") {
      cell.text = entry.second == 0 ? "no turn" : counted(entry.second, "turn");
      cell.look = entry.second == 0 ? Cell::Look::False : Cell::Look::True;
    }
    put(row, {test.line.line, true, condition}, std::move(cell));
  }
}

const Tested* VariableTable::stopping_test(ThreadId thread, const ThreadWorking& working) const {
  if (working.tests.empty() || steps_->is_capped(thread)) return nullptr;
  const Tested& test = working.tests.back();
  if (test.is_loop && std::ranges::count(working.tests, test.condition, &Tested::condition) > 1) return nullptr;
  for (std::size_t step = test.step; step < working.steps.size(); ++step) {
    for (const Deed& deed : steps_->deeds(thread, step)) {
      const bool is_work = deed.site == nullptr ? step > test.step
                                                : traits_of(*deed.site).writes || deed.site->kind == SiteKind::Barrier;
      if (is_work) return nullptr;
    }
  }
  return &test;
}

const VariableTable::Row& VariableTable::row(std::size_t index) {
  if (const auto known = rows_.find(index); known != rows_.end()) return known->second;
  if (rows_.size() == kMostKeptRows) rows_.erase(index > rows_.begin()->first ? rows_.begin() : std::prev(rows_.end()));
  Row& row = rows_[index];
  row.thread = thread_at(index);
  const std::span<const LineStep> steps = steps_->of(row.thread);
  const std::shared_ptr<const ThreadWorking> working = workings_->of(row.thread);
  const std::size_t taken = steps_->steps_through(row.thread, moment_.round);
  const bool runs = !moment_.is_end && taken > 0 && steps[taken - 1].round == moment_.round;
  fill_values(row, taken, runs);
  fill_tests(row, *working, taken, runs);

  const Tested* stop = stopping_test(row.thread, *working);
  const std::string reason =
      stop != nullptr ? fmt::format("stopped: {} is {}", stop->deciding_working, stop->truth ? "true" : "false") : "";
  row.is_stopped = stop != nullptr && taken > stop->step;
  if (row.is_stopped) {
    row.state = reason;
  } else if (taken == steps.size() && steps_->is_capped(row.thread)) {
    row.state = "not recorded further";
  } else if (!runs && !moment_.is_end) {
    row.state = taken >= steps_with_work(*working) ? "done" : "waits";
  }
  state_characters_ = std::max({state_characters_, characters_in(row.state), characters_in(reason)});
  return row;
}

std::string VariableTable::round_headline() const {
  std::vector<std::pair<ThreadId, std::size_t>> running;
  std::size_t steps = 0;
  for (std::size_t index = 0; index < size(); ++index) {
    const ThreadId thread = thread_at(index);
    const std::size_t taken = steps_->steps_through(thread, moment_.round);
    if (taken == 0 || steps_->of(thread)[taken - 1].round != moment_.round) continue;
    running.emplace_back(thread, taken - 1);
    steps += taken;
  }
  const std::uint32_t line = steps_->rounds()[moment_.round].line;
  const auto first_test = [](const ThreadWorking& working, std::size_t step) {
    const auto found = std::ranges::find(working.tests, step, &Tested::step);
    return found != working.tests.end() ? std::optional(*found) : std::nullopt;
  };
  const auto [first, first_step] = running.front();
  if (const std::optional<Tested> test = first_test(*workings_->of(first), first_step)) {
    if (steps > kMostCountedSteps) return fmt::format("{} {}", threads_do(running.size(), "test"), test->text);
    const auto trues = static_cast<std::size_t>(std::ranges::count_if(running, [&](const auto& one) {
      const std::optional<Tested> own = first_test(workings_->start_of(one.first, one.second + 1), one.second);
      return own && own->truth;
    }));
    if (trues != 0 && trues != running.size())
      return fmt::format("{} is true for {} and false for {}", test->text, counted(trues, "thread"),
                         grouped(running.size() - trues));
    return fmt::format("{} is {} for {}{}", test->text, trues != 0 ? "true" : "false", running.size() > 1 ? "all " : "",
                       counted(running.size(), "thread"));
  }
  std::vector<std::string_view> names;
  for (const Deed& deed : steps_->deeds(first, first_step)) {
    if (deed.site != nullptr && deed.site->kind == SiteKind::Barrier)
      return fmt::format("{} at the barrier on line {}", threads_do(running.size(), "meet"), line);
    const Variable* variable = deed.site == nullptr ? &steps_->twin()->variables[deed.variable] : nullptr;
    if (variable != nullptr && !variable->is_parameter && std::ranges::count(names, variable->name) == 0)
      names.push_back(variable->name);
  }
  if (names.empty() || names.size() > 4) return fmt::format("{} line {}", threads_do(running.size(), "run"), line);
  return fmt::format("{} {} own {}", threads_do(running.size(), "set"), running.size() == 1 ? "its" : "their",
                     fmt::join(names, ", "));
}

std::string VariableTable::end_headline() const {
  const std::string all = size() == 1 ? "One thread, with its variables"
                                      : fmt::format("{}, each with its own variables", counted(size(), "thread"));
  std::size_t steps = 0;
  for (std::size_t index = 0; index < size(); ++index) steps += steps_->of(thread_at(index)).size();
  std::size_t stopped = 0;
  for (std::size_t index = 0; steps <= kMostCountedSteps && index < size(); ++index)
    stopped += stopping_test(thread_at(index), workings_->start_of(thread_at(index), SIZE_MAX)) != nullptr ? 1 : 0;
  return stopped == 0 ? all : fmt::format("{}; {} early", all, stopped == 1 ? "1 stops" : grouped(stopped) + " stop");
}

}  // namespace wg::viz
