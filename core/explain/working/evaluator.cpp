#include "core/explain/working/evaluator.h"

#include <fmt/format.h>

#include <utility>

#include "core/source/expression_reader.h"

namespace wg {
namespace {

using ExpressionKind = Expression::Kind;

constexpr int kDeepestConstant = 12;
constexpr std::string_view kNotRun = "…";

/// A pointer is true, or a number that is compared with another.
std::optional<Number> as_number(const Term& term) {
  if (!term.target) return term.number;
  if (!term.target->address) return std::nullopt;
  return Number({NumberType::Kind::Unsigned, 8}, *term.target->address);
}

Term truth_of(Term term) {
  const std::optional<Number> number = as_number(term);
  term.number = number ? number->as(kTruthType) : std::nullopt;
  term.target.reset();
  return term;
}

}  // namespace

Term Evaluator::evaluate(const Expression& expression) {
  Term term = evaluate_in_full(expression);
  attempt_.misleads = attempt_.misleads || term.misleads;
  if (expression.macro.empty() || !term.number || !term.is_constant) return term;
  if (!expression.is_doubtful)
    return expression.kind == ExpressionKind::Literal ? term : collapsed(term, attempt_.digits);
  term.text = expression.macro;
  term.binding = binding::kAtom;
  term.is_doubtful = true;
  return term;
}

Term Evaluator::evaluate_in_full(const Expression& expression) {
  switch (expression.kind) {
    case ExpressionKind::Literal:
      return literal(expression);
    case ExpressionKind::Name:
    case ExpressionKind::Index:
    case ExpressionKind::Member:
      return read(place_of(expression));
    case ExpressionKind::Prefix: {
      if (expression.operation == Operator::Dereference) return read(place_of(expression));
      if (expression.operation == Operator::AddressOf) {
        const Place place = place_of(expression.operands[0]);
        const bool is_whole = place.memory && place.memory->member.empty();
        return {.text = "&" + place.text, .binding = binding::kPrefix, .target = is_whole ? place.memory : Location{}};
      }
      Term operand = evaluate(expression.operands[0]);
      return combined(expression.operation, operand.target ? truth_of(std::move(operand)) : std::move(operand));
    }
    case ExpressionKind::Binary:
      return binary(expression);
    case ExpressionKind::Assignment:
    case ExpressionKind::StepBefore:
    case ExpressionKind::StepAfter:
      return assignment(expression);
    case ExpressionKind::Choice:
      return choice(expression);
    case ExpressionKind::Call:
      return call(expression);
    case ExpressionKind::Cast:
      return cast(expression);
    case ExpressionKind::Size: {
      const std::uint32_t bytes = context_.resolve(expression.type, visit_.line, visit_.instance).bytes();
      Term size =
          bytes != 0 ? term_of({{NumberType::Kind::Unsigned, 8}, bytes}) : Term{on_one_line(expression.spelled)};
      size.is_constant = true;
      return size;
    }
    case ExpressionKind::List: {
      std::vector<Term> terms;
      return {.text = fmt::format("{{{}}}", evaluate_all(expression.operands, terms))};
    }
    case ExpressionKind::Other:
      break;
  }
  attempt_.hides_deeds = true;
  return {.text = on_one_line(expression.spelled)};
}

std::string Evaluator::evaluate_all(std::span<const Expression> expressions, std::vector<Term>& terms) {
  std::string text;
  for (const Expression& expression : expressions)
    text.append(text.empty() ? "" : ", ").append(terms.emplace_back(evaluate(expression)).text);
  return text;
}

Term Evaluator::literal(const Expression& expression) const {
  Term term = term_of(expression.number, attempt_.digits);
  const std::string_view text = expression.text;
  if (text.starts_with('\'') || text.starts_with("0x")) term.text = text.substr(0, text.find_last_not_of("uUlL") + 1);
  term.is_constant = true;
  return term;
}

bool Evaluator::decide(const Term& condition, bool jumps_if) {
  const std::optional<Number> number = condition.is_doubtful ? std::nullopt : as_number(condition);
  if (!number && attempt_.guesses_taken == attempt_.guesses.size()) attempt_.guesses.push_back(false);
  const bool truth = number ? number->is_true() : static_cast<bool>(attempt_.guesses[attempt_.guesses_taken++]);
  if (!condition.is_constant) attempt_.jumps.push_back(truth == jumps_if);
  return truth;
}

Term Evaluator::apply(Term left, Operator operation, Term right) const {
  if (!left.target && !right.target) return combined(std::move(left), operation, std::move(right));
  std::optional<Location> target;
  if ((operation == Operator::Add || operation == Operator::Subtract) && !(left.target && right.target))
    target =
        left.target ? moved(*left.target, right, operation == Operator::Subtract) : moved(*right.target, left, false);
  const bool is_comparable =
      compares(operation) && (!left.target || !right.target || left.target->space == right.target->space);
  const std::optional<Number> a = is_comparable ? as_number(left) : std::nullopt;
  const std::optional<Number> b = is_comparable ? as_number(right) : std::nullopt;
  left.number.reset();
  Term result = combined(std::move(left), operation, std::move(right));
  result.target = std::move(target);
  result.number = a && b ? calculate(*a, operation, *b) : std::nullopt;
  result.reads_as = result.number ? result.number->value() : 0;
  return result;
}

Term Evaluator::binary(const Expression& expression) {
  if (expression.operation == Operator::And || expression.operation == Operator::Or) return logical(expression);
  Term left = evaluate(expression.operands[0]);
  Term right = evaluate(expression.operands[1]);
  return expression.operation == Operator::Comma ? right
                                                 : apply(std::move(left), expression.operation, std::move(right));
}

Term Evaluator::logical(const Expression& expression) {
  const bool is_or = expression.operation == Operator::Or;
  const int own = binding_of(expression.operation);
  // An && within an || gets brackets that it does not need.
  const auto written = [&](const Term& term) { return bracketed(term, term.binding == own ? own : own + 2); };
  const Term left = evaluate(expression.operands[0]);
  const bool is_settled = decide(left, is_or) == is_or;
  const Term last = is_settled ? left : evaluate(expression.operands[1]);
  Term result{.text = written(left),
              .binding = own,
              .number = is_settled ? Number::truth(is_or) : truth_of(last).number,
              .is_constant = left.is_constant && last.is_constant,
              .is_doubtful = !is_settled && last.is_doubtful,
              .decider = &expression.operands[is_settled ? 0 : 1],
              .decider_text = last.text,
              .decided_as = is_or};
  result.reads_as = result.number ? result.number->value() : 0;
  if (!is_settled || left.binding != own || !left.text.ends_with(kNotRun))
    result.text += fmt::format(" {} {}", spelling_of(expression.operation), is_settled ? kNotRun : written(last));
  if (last.decider != nullptr && last.decided_as == is_or) {
    result.decider = last.decider;
    result.decider_text = last.decider_text;
  }
  return result;
}

Term Evaluator::choice(const Expression& expression) {
  const Term condition = evaluate(expression.operands[0]);
  const bool truth = decide(condition, false);
  Term result = evaluate(expression.operands[truth ? 1 : 2]);
  const std::string taken = bracketed(result, binding::kAssignment + 1);
  result.text = fmt::format("{} ? {} : {}", bracketed(condition, binding::kAssignment + 1), truth ? taken : kNotRun,
                            truth ? kNotRun : taken);
  // The side that is not taken has a say in the type.
  const Expression& other = expression.operands[truth ? 2 : 1];
  if (result.number && other.kind == ExpressionKind::Literal && other.number.type().is_float())
    result.number = result.number->as(operand_type(result.number->type(), Operator::Add, other.number.type()));
  result.binding = binding::kAssignment;
  result.is_constant = result.is_constant && condition.is_constant;
  result.element.clear();
  result.operands.clear();
  result.decider = nullptr;
  return result;
}

Term Evaluator::cast(const Expression& expression) {
  const Expression& operand = expression.operands[0];
  DataType type = context_.resolve(expression.type, visit_.line, visit_.instance);
  if (expression.type.is_reference) return read(place_of(expression));
  Term term = evaluate(operand);
  if (type.scalar() && !term.target) return converted(std::move(term), *type.scalar(), expression.type.base);
  Term result{.text = fmt::format("({}{}){}", expression.type.base, std::string(expression.type.pointers, '*'),
                                  bracketed(term, binding::kPrefix)),
              .binding = binding::kPrefix};
  if (type.pointers == 0) return result;
  --type.pointers;
  result.target = term.target.value_or(Location{});
  result.target->type = type;
  result.target->subscripts = 0;
  return result;
}

Term Evaluator::assignment(const Expression& expression) {
  const bool is_step = expression.kind != ExpressionKind::Assignment;
  Term value = is_step ? term_of({{}, 1}) : evaluate(expression.operands[1]);
  const Place place = place_of(expression.operands[0]);
  attempt_.operands = value.operands;
  attempt_.accumulates_by = sign_of(expression.operation);
  if (expression.operation == Operator::None) return write(place, value);
  const Term old = read(place);
  Term result = write(place, apply(old, expression.operation, std::move(value)));
  if (expression.kind != ExpressionKind::StepAfter) return result;
  return old.number ? collapsed(old, attempt_.digits) : old;
}

void Evaluator::initialise(const NameDeclaration& declaration) {
  const Place place{.text = std::string(declaration.name), .declaration = &declaration};
  if (declaration.type.is_stored) return;
  if (declaration.type.is_reference) {
    const Place bound = place_of(*declaration.value);
    std::ignore = write(place, {.text = "&" + bound.text, .target = bound.memory.value_or(Location{})});
    return;
  }
  const Term value = evaluate(*declaration.value);
  attempt_.operands = value.operands;
  attempt_.accumulates_by = {};
  write(place, value);
}

Term Evaluator::constant(const NameDeclaration& declaration) {
  const std::string name(declaration.name);
  std::optional<Expression> argument;
  if (declaration.kind == NameDeclaration::Kind::TemplateArgument)
    argument = expression_of(context_.template_argument(declaration, visit_.instance));
  const bool is_fixed = declaration.type.is_const && declaration.type.pointers == 0 && declaration.dimensions == 0 &&
                        !declaration.type.is_reference;
  const std::optional<Expression>& source = is_fixed && !argument ? declaration.value : argument;
  if ((!source && !declaration.is_enumerator) || constants_open_ == kDeepestConstant) return {.text = name};

  // With nothing recorded, only what is the same at any time has a value.
  const Visit nothing{
      .thread = visit_.thread, .line = {declaration.file, declaration.line}, .instance = visit_.instance};
  Attempt apart;
  Evaluator inner(context_, nothing, apart);
  inner.constants_open_ = constants_open_ + 1;
  Term value = source ? inner.evaluate(*source) : term_of({});
  if (declaration.is_enumerator) {
    value = combined(std::move(value), Operator::Add, term_of({{}, declaration.place}));
    value.is_constant = true;
  }
  const std::optional<NumberType> type = context_.resolve(declaration.type, nothing.line, visit_.instance).scalar();
  if (value.number && type) value.number = value.number->as(*type);
  if (!value.number || !apart.guesses.empty() || (!type && declaration.type.base != "auto")) return {.text = name};
  value = collapsed(value, attempt_.digits);
  if (value.is_doubtful) value.text = name;
  return value;
}

}  // namespace wg
