#include "core/explain/working/explain_visit.h"

#include <fmt/format.h>

#include <algorithm>
#include <compare>
#include <utility>

#include "core/explain/working/evaluator.h"

namespace wg {
namespace {

constexpr std::size_t kMostAttempts = 64;

/// Runs the parts of a line, in one attempt.
class PartRunner {
 public:
  PartRunner(WorkingContext& context, const Visit& visit, Attempt& attempt)
      : context_(context),
        program_(context.program()),
        visit_(visit),
        attempt_(attempt),
        evaluator_(context, visit, attempt) {}

  void run_from(std::uint32_t index) {
    while (!attempt_.is_contradicted && !ends_before(index)) {
      const std::uint32_t next = run(index);
      attempt_.passed.push_back(std::exchange(index, next));
    }
    attempt_.exit = index;
  }

 private:
  [[nodiscard]] bool ends_before(std::uint32_t index) const {
    const FlowPart& part = program_.parts[index];
    if (part.kind == FlowPart::Kind::End || part.line != visit_.line.line) return true;
    if (std::ranges::count(attempt_.passed, index) != 0) return true;
    // Each turn of a loop within the line is a step, and what comes before the first may be one too.
    if (attempt_.passed.empty() || visit_.next_line != visit_.line.line) return false;
    return part.clause == FlowPart::Clause::Step || (part.is_loop_head && attempt_.jumps.size() >= visit_.jumps.size());
  }

  /// Returns the next part.
  std::uint32_t run(std::uint32_t index) {
    const FlowPart& part = program_.parts[index];
    switch (part.kind) {
      case FlowPart::Kind::Evaluate:
        std::ignore = evaluator_.evaluate(*part.expression);
        break;
      case FlowPart::Kind::Declare:
        evaluator_.initialise(program_.declarations[part.declaration]);
        break;
      case FlowPart::Kind::Test:
        return test(index);
      case FlowPart::Kind::Switch:
        return choose_case(part);
      case FlowPart::Kind::Return:
        leave(part);
        break;
      case FlowPart::Kind::Break:
        if (part.keyword.empty()) attempt_.note("leaves the loop");
        break;
      case FlowPart::Kind::Continue:
        attempt_.note("skips the rest of this turn");
        break;
      case FlowPart::Kind::Unread:
        attempt_.hides_deeds = true;
        break;
      case FlowPart::Kind::EnterLoop:
      case FlowPart::Kind::Turn:
      case FlowPart::Kind::End:
        break;
    }
    return part.next;
  }

  std::uint32_t test(std::uint32_t index) {
    const FlowPart& part = program_.parts[index];
    const Term condition = evaluator_.evaluate(*part.expression);
    // Unoptimised code jumps past what a false condition guards, but back to a `do` on a true one.
    const bool truth = evaluator_.decide(condition, part.own_loop && program_.loops[*part.own_loop].tests_last);
    const bool has_decider = condition.decider != nullptr && condition.decided_as == truth;
    Tested tested{
        .step = attempt_.calls_made < visit_.calls.size() ? visit_.calls[attempt_.calls_made].step : visit_.last_step,
        .line = visit_.line,
        .condition = index,
        .keyword = part.keyword,
        .is_loop = part.own_loop.has_value(),
        .truth = truth,
        .text = on_one_line(part.expression->spelled)};
    const bool says_nothing = attempt_.is_blind || condition.text == "true" || condition.text == "false";
    tested.working = says_nothing ? tested.text : condition.text;
    tested.deciding_text = has_decider ? on_one_line(condition.decider->spelled) : tested.text;
    tested.deciding_working = !has_decider        ? tested.working
                              : attempt_.is_blind ? tested.deciding_text
                                                  : condition.decider_text;
    attempt_.note({});
    attempt_.notes.back().test = std::move(tested);
    attempt_.other_exit = truth ? part.otherwise : part.next;
    return truth ? part.next : part.otherwise;
  }

  std::uint32_t choose_case(const FlowPart& part) {
    const Term value = evaluator_.evaluate(*part.expression);
    const std::string working = attempt_.is_blind ? on_one_line(part.expression->spelled) : value.text;
    for (const FlowPart::Case& one : part.cases) {
      if (!evaluator_.decide(combined(value, Operator::Equal, evaluator_.evaluate(one.value)), false)) continue;
      attempt_.note(fmt::format("{}: case {}", working, on_one_line(one.value.spelled)));
      return one.part;
    }
    attempt_.note(fmt::format("{}: none of the cases", working));
    return part.otherwise;
  }

  void leave(const FlowPart& part) {
    const SourceFunction& function = program_.functions[part.function];
    if (!part.expression) return attempt_.note(function.is_kernel ? "returns: this thread is done" : "returns");
    const Term value = evaluator_.evaluate(*part.expression);
    if (attempt_.is_blind) return;
    const DataType type = context_.resolve(function.result, visit_.line, visit_.instance);
    if (value.number && !value.is_doubtful && !function.result.is_reference) {
      Term result = value;
      if (type.scalar()) result.number = value.number->as(*type.scalar());
      if (result.number) attempt_.returned = collapsed(result, attempt_.digits);
    }
    const std::string equation = equation_text(value, attempt_.returned ? &*attempt_.returned : nullptr);
    attempt_.note("returns" + equation.substr(equation.starts_with(" =") ? 2 : 0));
  }

  WorkingContext& context_;
  const SourceProgram& program_;
  const Visit& visit_;
  Attempt& attempt_;
  Evaluator evaluator_;
};

/// How badly an attempt fits. The least is best.
struct Misfit {
  /// What changed something and is not explained.
  std::uint32_t deeds = 0;
  std::uint32_t missing_loads = 0;
  /// 1 if the branches went otherwise, and 1 more if the thread went on to another line.
  int way = 0;
  std::uint32_t loads = 0;

  auto operator<=>(const Misfit&) const = default;
};

bool leads_on(WorkingContext& context, const Visit& visit, std::uint32_t exit) {
  const Route* route = visit.next_line ? context.route(exit, *visit.next_line) : nullptr;
  return !visit.next_line || (route != nullptr && route->skipped == 0);
}

/// Empty for one that cannot be what happened.
std::optional<Misfit> misfit_of(WorkingContext& context, const Visit& visit, const Attempt& attempt) {
  if (attempt.is_contradicted) return std::nullopt;
  const bool has_jumps = attempt.jumps == visit.jumps;
  const bool leads = leads_on(context, visit, attempt.exit);
  Misfit misfit{.way = (has_jumps ? 0 : 1) + (leads ? 0 : 1)};
  if (misfit.way == 2 && attempt.other_exit && leads_on(context, visit, *attempt.other_exit)) return std::nullopt;
  if (!attempt.is_blind) {
    misfit.missing_loads = attempt.missing_loads;
    for (std::size_t index = 0; index < visit.deeds.size(); ++index) {
      const Deed& deed = visit.deeds[index];
      if (attempt.explained[index] || deed.space == Space::Local) continue;
      ++(deed.site != nullptr && deed.site->kind == SiteKind::Load ? misfit.loads : misfit.deeds);
    }
  }
  const bool hides_deeds = attempt.hides_deeds || attempt.calls_made < visit.calls.size();
  if (misfit.deeds > 0 && !hides_deeds) return std::nullopt;
  // A guess needs something in its favour.
  if (!attempt.guesses.empty() && !has_jumps && (!leads || misfit.deeds > 0)) return std::nullopt;
  return misfit;
}

/// Tries every way that the unknown conditions can go.
std::optional<Attempt> best_attempt(WorkingContext& context, const Visit& visit, std::uint32_t entry, bool is_blind,
                                    Digits digits) {
  std::optional<std::pair<Misfit, Attempt>> best;
  bool is_tied = false;
  std::vector<bool> guesses;
  for (std::size_t made = 0; made < kMostAttempts; ++made) {
    Attempt attempt{.is_blind = is_blind,
                    .digits = digits,
                    .guesses = guesses,
                    .values = is_blind ? std::vector<Binding>{} : visit.values,
                    .explained = std::vector<bool>(visit.deeds.size(), is_blind)};
    PartRunner(context, visit, attempt).run_from(entry);
    guesses = attempt.guesses;
    if (const std::optional<Misfit> misfit = misfit_of(context, visit, attempt)) {
      if (!best || *misfit < best->first) {
        best.emplace(*misfit, std::move(attempt));
        is_tied = false;
      } else if (*misfit == best->first) {
        is_tied = is_tied || !is_blind || attempt.passed != best->second.passed || attempt.exit != best->second.exit;
        // Which part of a condition decided it is then not known.
        for (Attempt::Note& note : best->second.notes) {
          if (note.test) note.test->deciding_text = note.test->deciding_working = note.test->text;
        }
      }
    }
    while (!guesses.empty() && guesses.back()) guesses.pop_back();
    if (guesses.empty()) return best && !is_tied ? std::optional(std::move(best->second)) : std::nullopt;
    guesses.back() = true;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Attempt> explain_visit(WorkingContext& context, const Visit& visit, std::uint32_t entry) {
  std::optional<Attempt> attempt = best_attempt(context, visit, entry, false, Digits::Few);
  if (attempt && attempt->misleads) attempt = best_attempt(context, visit, entry, false, Digits::All);
  if (attempt) return attempt;
  attempt = best_attempt(context, visit, entry, true, Digits::Few);
  if (attempt) attempt->explained.assign(visit.deeds.size(), false);
  return attempt;
}

}  // namespace wg
