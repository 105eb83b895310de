// The Evaluator's calls: of the user's functions, and of CUDA's.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/analysis/arrays/atomics.h"
#include "core/analysis/arrays/components.h"
#include "core/explain/working/evaluator.h"
#include "core/explain/working/recorded.h"

namespace wg {

Term Evaluator::call(const Expression& expression) {
  const Expression& function = expression.operands[0];
  const std::string_view name = function.text;
  const bool is_method = function.kind == Expression::Kind::Member;
  std::vector<Term> arguments;
  const std::string callee = is_method ? fmt::format("{}.{}", place_of(function.operands[0]).text, name)
                                       : std::string(name.empty() ? "…" : name);
  std::string text = fmt::format("{}({})", callee, evaluate_all(std::span(expression.operands).subspan(1), arguments));
  if (attempt_.calls_made < visit_.calls.size()) {
    const std::string_view called = visit_.calls[attempt_.calls_made].function;
    if (called == name || (called.starts_with("operator") && function.declaration)) return own_call(std::move(text));
  }
  if (attempt_.is_blind) return {.text = std::move(text)};
  if (!arguments.empty() && arguments[0].target) {
    if (name.starts_with("atomic")) return atomic(arguments[0], std::move(text));
    if (name == "__ldg") return read({.text = text, .memory = arguments[0].target});
  }
  if (const std::size_t value = is_method ? 0 : 1;
      name.find("shfl") != std::string_view::npos && value < arguments.size())
    return shuffle(arguments[value], std::move(text));
  if (name.starts_with("__sync") || name == "sync") {
    if (const Deed* wait = take_next({SiteKind::Barrier, SiteKind::WarpSync}))
      attempt_.note(deed_text(context_.steps(), *wait));
    return {.text = std::move(text)};
  }
  if (name.ends_with("_sync")) take_next({SiteKind::WarpSync});
  Term result = computed_call(is_method ? "" : name, arguments, std::move(text));
  attempt_.hides_deeds = attempt_.hides_deeds || !result.number;
  return result;
}

Term Evaluator::own_call(std::string text) {
  const Visit::Call& made = visit_.calls[attempt_.calls_made++];
  attempt_.note("calls " + text);
  attempt_.notes.back().call_step = made.step;
  attempt_.hides_deeds = true;
  if (!made.result || !made.result->number || made.result->is_doubtful || attempt_.is_blind)
    return {.text = std::move(text)};
  Term result = collapsed(*made.result, attempt_.digits);
  result.is_constant = false;
  return result;
}

Term Evaluator::atomic(const Term& pointer, std::string text) {
  const auto found = find_access({.memory = pointer.target}, SiteKind::Atomic);
  attempt_.hides_deeds = attempt_.hides_deeds || !found;
  if (!found) return {.text = std::move(text)};
  attempt_.explained[found->first] = true;
  const Deed& deed = visit_.deeds[found->first];
  attempt_.note(deed_text(context_.steps(), deed));
  const std::optional<NumberType> type = scalar_at(*pointer.target, deed);
  if (!type || deed.is_left_out || !returns_old_value(*deed.site)) return {.text = std::move(text)};
  return term_of({*type, bits_at(deed.words.subspan(deed.words.size() / 2), 0, type->bytes)}, attempt_.digits);
}

Term Evaluator::shuffle(const Term& value, std::string text) {
  const Deed* first = take_next({SiteKind::Shuffle});
  if (first == nullptr) return {.text = std::move(text)};
  // A shuffle moves 32 bits, so a wider value takes two.
  const bool is_wide = value.number && value.number->type().bytes == 8;
  const Deed* second = is_wide ? take_next({SiteKind::Shuffle}) : first;
  if (value.number && second != nullptr && first->words.size() == 2 && second->words.size() == 2) {
    for (const auto& [low, high] : {std::pair(first, second), std::pair(second, first)}) {
      const auto half = [&](std::size_t word) {
        return Number(value.number->type(), std::uint64_t{high->words[word]} << 32 | low->words[word]);
      };
      if (!comes_to(value, half(0))) continue;
      Term got = term_of(half(1), attempt_.digits);
      attempt_.note(fmt::format("gets {}{} from lane {}", got.is_rounded ? "≈ " : "", got.text, first->address));
      return got;
    }
  }
  attempt_.note(deed_text(context_.steps(), *first));
  attempt_.hides_deeds = true;
  return {.text = std::move(text)};
}

const Deed* Evaluator::take_next(std::initializer_list<SiteKind> kinds) {
  for (std::size_t index = 0; index < visit_.deeds.size(); ++index) {
    const Site* site = visit_.deeds[index].site;
    if (attempt_.explained[index] || site == nullptr || std::ranges::count(kinds, site->kind) == 0) continue;
    attempt_.explained[index] = true;
    return &visit_.deeds[index];
  }
  return nullptr;
}

}  // namespace wg
