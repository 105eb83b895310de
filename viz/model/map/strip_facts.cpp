#include "viz/model/map/strip_facts.h"

#include <algorithm>
#include <ranges>

#include "core/explain/wording.h"

namespace wg::viz {
namespace {

constexpr std::size_t kMostVariableRows = 2;

/// The step at which the thread gets to its cell in that turn, or else its last.
std::optional<std::size_t> key_step(const MapNow& now, PlacedThread thread) {
  const ThreadStory* story = now.story(thread.id);
  if (story == nullptr || now.threads()->steps().of(thread.id).empty()) return std::nullopt;
  if (const CellUse* use = now.home() != nullptr ? story->use_of(*now.home(), thread.turn) : nullptr) return use->step;
  if (!story->is_whole) return std::nullopt;
  const Tested* stop = now.stopping_test(thread);
  return stop != nullptr ? stop->step : now.threads()->steps().of(thread.id).size() - 1;
}

std::vector<Binding> index_bindings(const MapNow& now, PlacedThread thread) {
  const std::optional<std::size_t> step = key_step(now, thread);
  if (!step) return {};
  const LaunchSteps& steps = now.threads()->steps();
  std::vector<Binding> bindings = steps.variables_after(thread.id, *step);
  std::erase_if(bindings, [&](Binding binding) {
    const Variable& variable = steps.twin()->variables[binding.variable];
    return variable.is_parameter || variable.kind != VariableKind::Number || variable.value_type == ValueType::Float;
  });
  return bindings;
}

/// Two threads at work, as far apart as the steps allow: the selected one if it is.
std::vector<ThreadId> sample_threads(const MapNow& now) {
  const LaunchSteps& steps = now.threads()->steps();
  const auto works = [&](ThreadId thread) {
    const ThreadStory* story = now.story(thread);
    return story != nullptr && (now.home() == nullptr || story->use_of(*now.home(), 0) != nullptr);
  };
  const std::uint32_t last = steps.block_threads() - 1;
  std::vector<ThreadId> samples;
  for (const ThreadId thread :
       {now.selected(), ThreadId{steps.blocks().front(), last}, ThreadId{steps.blocks().front(), last / 2},
        ThreadId{steps.blocks().back(), 0}, ThreadId{steps.blocks().front(), 0}}) {
    if (works(thread) && std::ranges::count(samples, thread) == 0) samples.push_back(thread);
  }
  return samples;
}

bool is_index_along(const MapNow& now, const MapArray& array, std::size_t axis, std::uint32_t variable,
                    std::span<const ThreadId> samples) {
  return !samples.empty() && std::ranges::all_of(samples, [&](ThreadId thread) {
    const CellUse* use = now.story(thread)->use_of(array, 0);
    const std::vector<Binding> bindings = index_bindings(now, {thread});
    const auto found = std::ranges::find(bindings, variable, &Binding::variable);
    return use != nullptr && found != bindings.end() &&
           std::cmp_equal(found->bits, along(use->spot - array.geometry.origin, axis));
  });
}

/// Whether the home array has a grid-stride loop.
bool has_turns(const MapNow& now) { return now.home()->placement && now.home()->placement->stride != Spot{}; }

/// Leaves out the variables that differ between the first cell that a thread gets to and the last of that turn.
void drop_changing(const MapNow& now, ThreadId thread, std::vector<Binding>& shown) {
  if (now.home() == nullptr) return;
  const ThreadStory& story = *now.story(thread);
  const CellUse* first = story.use_of(*now.home(), 0);
  const CellUse* next = has_turns(now) ? story.use_of(*now.home(), 1) : nullptr;
  const CellUse* last = first;
  for (const CellUse& use : std::span(first, next != nullptr ? next : std::to_address(story.uses.end()))) {
    if (use.array == first->array && use.kind == first->kind) last = &use;
  }
  if (last == first) return;
  const std::vector<Binding> at_last = now.threads()->steps().variables_after(thread, last->step);
  for (const Binding at_first : index_bindings(now, {thread})) {
    const auto same = std::ranges::find(at_last, at_first.variable, &Binding::variable);
    if (same != at_last.end() && same->bits != at_first.bits)
      std::erase_if(shown, [&](Binding each) { return each.variable == at_first.variable; });
  }
}

const Tested* guard_of(const MapNow& now, ThreadId sample) {
  const MapArray* home = now.home();
  if (home == nullptr) return nullptr;
  const LaunchSteps& steps = now.threads()->steps();
  const std::uint64_t last_turn = home->placement ? home->placement->turns().x - 1 : 0;
  for (const PlacedThread thread : {PlacedThread{{steps.blocks().back(), steps.block_threads() - 1}, last_turn},
                                    PlacedThread{{steps.blocks().front(), 0}}}) {
    if (const Tested* stop = now.stopping_test(thread)) return stop;
  }
  const ThreadStory& story = *now.story(sample);
  const std::size_t step = key_step(now, {sample}).value_or(0);
  const bool loops = last_turn > 0;
  const auto first =
      std::ranges::find_if(story.tests, [&](const Tested& test) { return test.step <= step && test.is_loop == loops; });
  return first != story.tests.end() ? &*first : nullptr;
}

/// Whether a thread tests it again and again on its way to one cell, so that no one answer is true of it.
bool is_retested(const MapNow& now, const Tested& guard, std::span<const ThreadId> samples) {
  return !has_turns(now) && std::ranges::any_of(samples, [&](ThreadId thread) {
    return std::ranges::count(now.story(thread)->tests, guard.condition, &Tested::condition) > 1;
  });
}

}  // namespace

std::vector<ThreadFact> thread_facts(const MapNow& now) {
  if (now.threads() == nullptr || now.threads()->steps().twin() == nullptr) return {};
  const std::vector<ThreadId> samples = sample_threads(now);
  if (samples.empty()) return {};
  std::vector<Binding> own = index_bindings(now, {samples.front()});
  const auto is_index = [&](Binding binding) {
    return now.home() != nullptr && is_index_along(now, *now.home(), 0, binding.variable, samples);
  };
  // One that is the same in every thread says nothing here.
  std::erase_if(own, [&](Binding binding) {
    return samples.size() > 1 && std::ranges::all_of(samples, [&](ThreadId thread) {
             return std::ranges::any_of(index_bindings(now, {thread}), [&](Binding other) {
               return other.variable == binding.variable && other.bits == binding.bits;
             });
           });
  });
  for (const ThreadId thread : samples) drop_changing(now, thread, own);
  for (std::size_t i = own.size(); i > 0 && own.size() > kMostVariableRows; --i) {
    if (!is_index(own[i - 1])) own.erase(own.begin() + static_cast<std::ptrdiff_t>(i) - 1);
  }
  own.resize(std::min(own.size(), kMostVariableRows));
  std::vector<ThreadFact> facts;
  facts.reserve(own.size() + 1);
  for (const Binding binding : own)
    facts.push_back({now.threads()->steps().twin()->variables[binding.variable].name, false, binding.variable});
  if (const Tested* guard = guard_of(now, samples.front()); guard != nullptr && !is_retested(now, *guard, samples))
    facts.push_back({guard->text, true, guard->condition});
  return facts;
}

std::string fact_text(const MapNow& now, const ThreadFact& fact, PlacedThread thread) {
  const std::optional<std::size_t> key = key_step(now, thread);
  if (!key) return "";
  const LaunchSteps& steps = now.threads()->steps();
  const ThreadStory& story = *now.story(thread.id);
  const std::size_t done = steps.steps_through(thread.id, now.moment().round);
  // A turn shows nothing until the one before it is over, and nothing at all if that was the thread's last.
  const CellUse* before = thread.turn > 0 ? story.use_of(*now.home(), thread.turn - 1) : nullptr;
  const std::size_t from = before != nullptr ? before->step + 1 : 0;
  if (done <= from || (thread.turn > 0 && before == nullptr)) return "";
  const std::size_t step = std::min(*key, done - 1);
  if (fact.is_guard) {
    for (const Tested& test : std::views::reverse(story.tests)) {
      if (test.condition == fact.subject && test.step >= from && test.step <= step)
        return test.truth ? "true" : "false";
    }
    return "";
  }
  const std::vector<Binding> bindings = steps.variables_after(thread.id, step);
  const auto found = std::ranges::find(bindings, fact.subject, &Binding::variable);
  const Variable& variable = steps.twin()->variables[fact.subject];
  return found != bindings.end() ? component_text({variable.value_type, variable.bytes}, found->bits) : "";
}

std::string index_variable(const MapNow& now, const MapArray& array, std::size_t axis) {
  if (now.threads() == nullptr || now.threads()->steps().twin() == nullptr || &array != now.home()) return "";
  const std::vector<ThreadId> samples = sample_threads(now);
  for (const Binding binding : samples.empty() ? std::vector<Binding>() : index_bindings(now, {samples.front()})) {
    if (is_index_along(now, array, axis, binding.variable, samples))
      return now.threads()->steps().twin()->variables[binding.variable].name;
  }
  return "";
}

}  // namespace wg::viz
