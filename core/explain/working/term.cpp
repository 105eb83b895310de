#include "core/explain/working/term.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace wg {
namespace {

/// A float whose shortest spelling has no more digits is written in full; any other to kRoundedDigits.
constexpr int kExactDigits = 6;
constexpr int kRoundedDigits = 4;
constexpr long double kLargestPlainFloat = 1e9L;

double precision_of(NumberType type) {
  if (!type.is_float()) return 0;
  return 2 * (type.bytes == 4 ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon());
}

long double rounded_to(long double value, int digits) {
  const long double scale = std::pow(10.0L, digits - 1 - static_cast<int>(std::floor(std::log10(std::abs(value)))));
  return std::round(value * scale) / scale;
}

void write_float(Term& term, Digits digits) {
  const Number number = *term.number;
  const auto value = static_cast<double>(number.value());
  if (!std::isfinite(value) || (value == std::trunc(value) && std::abs(value) < kLargestPlainFloat)) {
    term.text = fmt::format("{:.0f}", value + 0.0);
    return;
  }
  const long double short_value = rounded_to(value, kExactDigits);
  if (Number::real(number.type(), static_cast<double>(short_value)).value() == value) {
    term.text = fmt::format("{:.{}g}", value, kExactDigits);
    term.reads_as = short_value;
  } else if (digits == Digits::All) {
    term.text = number.type().bytes == 4 ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
    term.is_rounded = true;
  } else {
    const int before_point = std::abs(value) < 1e7 ? static_cast<int>(std::log10(std::abs(value))) + 1 : 0;
    const int kept = std::max(kRoundedDigits, before_point + 1);
    term.text = fmt::format("{:.{}g}", value, kept);
    term.reads_as = rounded_to(value, kept);
    term.is_rounded = true;
  }
}

bool is_near(long double a, long double b, long double share) {
  return a == b || (std::isnan(a) && std::isnan(b)) || std::abs(a - b) <= share * std::max(std::abs(a), std::abs(b));
}

bool is_whole_text(const Term& term) { return term.text.find_first_not_of("0123456789") == std::string::npos; }

bool works_on_bits(Operator operation) {
  return (operation >= Operator::BitOr && operation <= Operator::BitAnd) || operation == Operator::ShiftLeft ||
         operation == Operator::ShiftRight;
}

/// An operand that the operation takes for another number than it reads as is written as that number.
void write_as_taken(Term& term, NumberType type, bool may_wrap) {
  if (term.is_doubtful || term.number->type().is_float() || (may_wrap && !type.is_float())) return;
  const Number taken = type.is_float() ? *term.number : term.number->as(type).value_or(*term.number);
  if (taken.value() == term.reads_as) return;
  const bool is_constant = term.is_constant;
  term = term_of(taken);
  term.is_constant = is_constant;
}

void work_out(Term& result, Term& left, Operator operation, Term& right) {
  result.number = calculate(*left.number, operation, *right.number);
  if (!result.number) return;
  const NumberType type = operand_type(left.number->type(), operation, right.number->type());
  const bool may_wrap = operation >= Operator::Add && operation <= Operator::Multiply;
  write_as_taken(left, type, may_wrap);
  write_as_taken(right, type, may_wrap);
  const auto a = static_cast<double>(std::abs(left.number->value()));
  const auto b = static_cast<double>(std::abs(right.number->value()));
  const double precision = precision_of(type);
  result.reads_as = result.number->value();
  if (compares(operation)) {
    const double slack = left.slack + right.slack;
    result.misleads = result.misleads || (result.is_rounded && compare(left.reads_as, operation, right.reads_as) !=
                                                                   result.number->is_true());
    result.is_rounded = false;
    if (slack > 0 && std::abs(left.number->value() - right.number->value()) <= slack) result.number.reset();
  } else if (operation == Operator::Add || operation == Operator::Subtract) {
    result.reads_as = operation == Operator::Add ? left.reads_as + right.reads_as : left.reads_as - right.reads_as;
    result.slack = left.slack + right.slack + precision * (a + b);
  } else if (operation == Operator::Multiply) {
    result.reads_as = left.reads_as * right.reads_as;
    result.slack = a * right.slack + b * left.slack + precision * a * b;
  } else if (type.is_float()) {
    result.reads_as = left.reads_as / right.reads_as;
    result.slack = (left.slack + a / b * right.slack) / b + 2 * precision * a / b;
    // So that it does not read as a division of integers.
    Term& marked = is_whole_text(right) ? right : left;
    if (is_whole_text(marked) && (left.text + right.text).find('.') == std::string::npos) marked.text += ".0";
  }
}

}  // namespace

Term term_of(Number number, Digits digits) {
  Term term{.number = number, .reads_as = number.value()};
  switch (number.type().kind) {
    case NumberType::Kind::Truth:
      term.text = number.is_true() ? "true" : "false";
      break;
    case NumberType::Kind::Signed:
      term.text = std::to_string(number.whole());
      break;
    case NumberType::Kind::Unsigned:
      term.text = std::to_string(static_cast<std::uint64_t>(number.whole()));
      break;
    case NumberType::Kind::Float:
      write_float(term, digits);
  }
  if (term.text.starts_with('-')) term.binding = binding::kPrefix;
  return term;
}

std::string bracketed(const Term& term, int least_binding) {
  return term.binding < least_binding ? fmt::format("({})", term.text) : term.text;
}

Term collapsed(const Term& term, Digits digits) {
  if (!term.number) return term;
  Term single = term_of(*term.number, digits);
  single.slack = term.slack;
  single.is_constant = term.is_constant;
  single.is_doubtful = term.is_doubtful;
  return single;
}

Term combined(Term left, Operator operation, Term right) {
  Term result{.binding = binding_of(operation),
              .is_rounded = left.is_rounded || right.is_rounded,
              .misleads = left.misleads || right.misleads,
              .is_constant = left.is_constant && right.is_constant,
              .is_doubtful = left.is_doubtful || right.is_doubtful};
  if (left.number && right.number) work_out(result, left, operation, right);
  // Few readers know how tightly the operators on bits bind.
  const bool is_chain = left.binding == result.binding && operation >= Operator::BitOr && operation <= Operator::BitAnd;
  const int least = works_on_bits(operation) && !is_chain ? binding::kPrefix
                    : compares(operation)                 ? binding::kSum
                                                          : result.binding;
  const bool is_negative = right.text.starts_with('-') && !compares(operation);
  const int least_right = is_negative ? binding::kAtom
                          : is_chain  ? binding::kPrefix
                                      : std::max(least, result.binding + 1);
  result.text = fmt::format("{} {} {}", bracketed(left, least), spelling_of(operation), bracketed(right, least_right));
  if (!left.operands.empty() && !right.operands.empty() && left.binding >= result.binding &&
      right.binding > result.binding) {
    right.operands.front().joined_by = sign_of(operation);
    result.operands = std::move(left.operands);
    result.operands.insert(result.operands.end(), right.operands.begin(), right.operands.end());
  }
  return result;
}

Term combined(Operator operation, Term operand) {
  Term result{.text = fmt::format("{}{}", spelling_of(operation), bracketed(operand, binding::kAtom)),
              .binding = binding::kPrefix,
              .number = operand.number ? calculate(operation, *operand.number) : std::nullopt,
              .misleads = operand.misleads,
              .is_constant = operand.is_constant,
              .is_doubtful = operand.is_doubtful};
  if (operation == Operator::Negate) {
    result.reads_as = -operand.reads_as;
    result.slack = operand.slack;
    result.is_rounded = operand.is_rounded;
  } else if (result.number) {
    result.reads_as = result.number->value();
  }
  return result;
}

Term converted(Term term, NumberType type, std::string_view type_name) {
  const std::optional<Number> before = std::exchange(term.number, term.number ? term.number->as(type) : std::nullopt);
  if (term.number && type.is_float()) {
    term.slack += term.slack > 0 ? precision_of(type) * static_cast<double>(std::abs(term.number->value())) : 0;
    if (is_near(before->value(), term.reads_as, 0.5L) || before->type().is_float()) return term;
  }
  if (term.number && term.number->value() == term.reads_as && !before->type().is_float()) return term;
  term.text = fmt::format("({}){}", type_name, bracketed(term, binding::kPrefix));
  term.binding = binding::kPrefix;
  term.reads_as = term.number ? term.number->value() : 0;
  term.slack = 0;
  term.is_rounded = term.is_rounded && type.is_float();
  term.element.clear();
  term.operands.clear();
  return term;
}

Term computed_call(std::string_view name, const std::vector<Term>& arguments, std::string text) {
  Term result{.text = std::move(text), .is_rounded = std::ranges::any_of(arguments, &Term::is_rounded)};
  result.is_doubtful = std::ranges::any_of(arguments, &Term::is_doubtful);
  if (arguments.empty() || arguments.size() > 2 || !arguments.front().number || !arguments.back().number) return result;
  const Term& first = arguments.front();
  const Term& last = arguments.back();
  NumberType type = operand_type(first.number->type(), Operator::Add, last.number->type());
  const bool is_single = name.ends_with('f');
  if (is_single) name.remove_suffix(1);
  if (is_single || (name.starts_with('f') && !type.is_float())) type = {NumberType::Kind::Float, is_single ? 4U : 8U};
  if (name.starts_with('f')) name.remove_prefix(1);
  const Number a = first.number->as(type).value_or(Number{});
  const Number b = last.number->as(type).value_or(Number{});
  if (std::isnan(a.value()) || std::isnan(b.value())) return result;
  result.slack = first.slack + last.slack;
  if (arguments.size() == 2 && (name == "min" || name == "max")) {
    const bool takes_first = (a.value() < b.value()) == (name == "min");
    result.number = takes_first ? a : b;
    result.reads_as = (first.reads_as < last.reads_as) == (name == "min") ? first.reads_as : last.reads_as;
  } else if (arguments.size() == 1 && name == "abs") {
    result.number = a.value() < 0 ? calculate(Operator::Negate, a) : a;
    result.reads_as = std::abs(first.reads_as);
  } else if (arguments.size() == 1 && name == "sqrt" && type.is_float() && a.value() > first.slack) {
    const double root = std::sqrt(static_cast<double>(a.value()));
    result.number = Number::real(type, root);
    result.reads_as = std::sqrt(first.reads_as);
    result.slack = first.slack / root + 2 * precision_of(type) * root;
  }
  return result;
}

bool comes_to(const Term& term, Number recorded) {
  const std::optional<Number> value = term.number->as(recorded.type());
  if (!value) return false;
  if (!recorded.type().is_float()) return value->whole() == recorded.whole();
  return is_near(value->value(), recorded.value(), term.slack > 0 ? precision_of(recorded.type()) : 0) ||
         std::abs(value->value() - recorded.value()) <= term.slack;
}

std::string equation_text(const Term& term, const Term* result) {
  const std::string working = term.element.empty() ? bracketed(term, binding_of(Operator::ShiftLeft)) : term.element;
  if (result == nullptr || working == result->text)
    return fmt::format(" {} {}", term.is_rounded && result != nullptr ? "≈" : "=", working);
  const bool is_float = result->number && result->number->type().is_float();
  const bool is_rounded = is_float && (result->is_rounded || term.is_rounded);
  std::string_view relation = is_rounded ? "≈" : "=";
  if (term.number && result->number && !is_rounded &&
      !is_near(term.reads_as, result->reads_as, is_float ? 1e-12L : 0)) {
    const bool is_rounding =
        is_float && std::abs(term.reads_as - result->reads_as) <= 2 * term.slack + 1e-6L * std::abs(result->reads_as);
    relation = is_rounding ? "≈" : "→";
  }
  return fmt::format(" = {} {} {}", working, relation, result->text);
}

std::string_view sign_of(Operator operation) {
  if (operation == Operator::Subtract) return "−";
  return operation == Operator::Multiply ? "×" : operation == Operator::Divide ? "÷" : spelling_of(operation);
}

}  // namespace wg
