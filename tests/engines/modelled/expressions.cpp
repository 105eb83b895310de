#include "tests/engines/modelled/expressions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace wg::test::modelled {
namespace {

constexpr long long kWholeModulus = 9973;
constexpr long long kWideModulus = 1'000'000'000'000'000'003;

/// Every operator is in brackets, so its operands need none. `work` takes and gives a `Number`.
template <class Number, class Work>
Expression joined(const char* form, const Expression& left, const Expression& right, Work work) {
  return {fmt::format(fmt::runtime(form), left.text, right.text),
          [work, a = left.value, b = right.value](const Thread& thread) -> Value {
            return work(static_cast<Number>(a(thread)), static_cast<Number>(b(thread)));
          }};
}

template <class Number, class Work>
Expression applied(const char* form, const Expression& operand, Work work) {
  return joined<Number>(form, operand, {"", [](const Thread&) -> Value { return 0; }},
                        [work](Number a, Number) { return work(a); });
}

Expression constant(std::string text, Value value) {
  return {std::move(text), [value](const Thread&) { return value; }};
}

}  // namespace

const char* spelling(Type type) {
  constexpr std::array kSpellings{"int", "unsigned", "long long", "unsigned char", "bool", "float", "double"};
  return kSpellings[static_cast<std::size_t>(type)];
}

Expression number(int value) { return constant(std::to_string(value), value); }

Expression reading(const Name& name) {
  return {name.text, [place = name.place](const Thread& thread) { return thread.variables.at(place); }};
}

Expression Expressions::of(Type type, int depth) {
  if (type == Type::Bool) return depth < 0 ? leaf(type) : truth(depth);
  if (depth <= 0) return leaf(type);
  if (dice_->one_in(9)) {
    const Expression test = truth(0);
    const Expression yes = of(type, depth - 1);
    const Expression no = of(type, depth - 1);
    return {fmt::format("({} ? {} : {})", test.text, yes.text, no.text),
            [=](const Thread& thread) { return (test.value(thread) != 0 ? yes : no).value(thread); }};
  }
  if (type == Type::Int) return whole(depth - 1);
  if (type == Type::Unsigned) return wrapping(depth - 1);
  if (type == Type::Long) return wide(depth - 1);
  if (type != Type::Byte) return real(type, depth - 1);
  return applied<int>("(unsigned char){0}", of(Type::Int, depth - 1),
                      [](int a) { return static_cast<std::uint8_t>(a); });
}

Expression Expressions::leaf(Type type) {
  std::vector<Name> fitting = names_;
  std::erase_if(fitting, [type](const Name& name) { return name.type != type; });
  if (!fitting.empty() && !dice_->one_in(5)) return reading(dice_->one_of(fitting));
  const int small = dice_->between(0, 40);
  switch (type) {
    case Type::Unsigned:
      return constant(fmt::format("{}u", small * 107'374'182U), small * 107'374'182U);
    case Type::Long:
      return constant(fmt::format("{}LL", small * 22'222'222'222'222'223LL), small * 22'222'222'222'222'223LL);
    case Type::Bool:
      return constant(small % 2 == 0 ? "false" : "true", small % 2);
    case Type::Float:
      return constant(fmt::format("{}.{}f", small / 10, small % 10), static_cast<float>(small) / 10);
    case Type::Double:
      return constant(fmt::format("{}.{}", small / 10, small % 10), small / 10.0);
    default:
      return number(small);
  }
}

Expression Expressions::unforeseen(Type type) {
  std::vector<Name> fitting = names_;
  std::erase_if(fitting, [type](const Name& name) { return name.type != type; });
  return fitting.empty() ? element("table", kTableCount, 0) : reading(dice_->one_of(fitting));
}

Expression Expressions::element(const std::string& array, int count, int depth) {
  const Expression index = of(Type::Int, depth);
  return {fmt::format("{}[{} & {}]", array, index.text, count - 1), [=](const Thread& thread) {
            return thread.global->at(array).at(static_cast<int>(index.value(thread)) & (count - 1)).before.value();
          }};
}

Expression Expressions::whole(int depth) {
  const int choice = dice_->between(0, 10);
  if (choice == 0) return element("table", kTableCount, depth);
  if (choice <= 2 && has_inputs_) return element("in", kInputCount, depth);
  if (choice == 3) {
    return applied<float>("(int)fminf(fmaxf({0}, -99.0f), 99.0f)", of(Type::Float, depth),
                          [](float a) { return static_cast<int>(std::fmin(std::fmax(a, -99.0F), 99.0F)); });
  }
  if (choice == 4) return applied<int>("({0} + 1)", of(Type::Byte, depth), [](int a) { return a + 1; });
  if (choice == 5)
    return applied<unsigned>("(int)({0} >> 20)", of(Type::Unsigned, depth), [](unsigned a) { return a >> 20; });
  const Expression left = of(Type::Int, depth);
  const Expression right = of(Type::Int, depth);
  if (choice == 6)
    return joined<int>("({} * {} % 9973)", left, right, [](int a, int b) { return a * b % kWholeModulus; });
  if (choice == 7) return joined<int>("min({}, {})", left, right, [](int a, int b) { return std::min(a, b); });
  if (choice == 8)
    return joined<int>("({} / (({} & 3) + 1))", left, right, [](int a, int b) { return a / ((b & 3) + 1); });
  if (choice == 9) return joined<int>("(({} - {}) / 2)", left, right, [](int a, int b) { return (a - b) / 2; });
  return joined<int>("(({} + {}) % 9973)", left, right, [](int a, int b) { return (a + b) % kWholeModulus; });
}

Expression Expressions::wrapping(int depth) {
  const int choice = dice_->between(0, 3);
  if (choice == 0)
    return applied<int>("(unsigned){0}", of(Type::Int, depth), [](int a) { return static_cast<unsigned>(a); });
  const Expression left = of(Type::Unsigned, depth);
  const Expression right = of(Type::Unsigned, depth);
  if (choice == 1)
    return joined<unsigned>("({} ^ {} >> 3)", left, right, [](unsigned a, unsigned b) { return a ^ b >> 3; });
  if (choice == 2) return joined<unsigned>("({} - {})", left, right, std::minus<unsigned>());
  return joined<unsigned>("({} * 2654435761u + {})", left, right,
                          [](unsigned a, unsigned b) { return a * 2654435761U + b; });
}

Expression Expressions::wide(int depth) {
  if (dice_->one_in(2)) {
    return applied<long long>("({0} * 99999999999999LL)", of(Type::Int, depth),
                              [](long long a) { return a * 99'999'999'999'999; });
  }
  const Expression left = of(Type::Long, depth);
  return joined<long long>("(({} - {}) % 1000000000000000003LL)", left, of(Type::Long, depth),
                           [](long long a, long long b) { return (a - b) % kWideModulus; });
}

Expression Expressions::truth(int depth) {
  const int choice = dice_->between(depth > 0 ? 0 : 2, 6);
  if (choice <= 1) {
    const Expression left = truth(depth - 1);
    const Expression right = dice_->one_in(4) ? leaf(Type::Bool) : truth(depth - 1);
    return choice == 0 ? joined<bool>("({} && {})", left, right, std::logical_and<bool>())
                       : joined<bool>("({} || {})", left, right, std::logical_or<bool>());
  }
  const Type type = choice == 2 ? Type::Float : Type::Int;
  const Expression left = of(type, depth);
  const Expression right = unforeseen(type);
  if (choice == 3)
    return joined<int>("(({} + {}) % 3 == 0)", left, right, [](int a, int b) { return (a + b) % 3 == 0; });
  if (choice == 4) return applied<int>("({0} % 2 != 0)", right, [](int a) { return a % 2 != 0; });
  return joined<Value>("({} < {})", left, right, std::less<Value>());
}

/// The only products are exact or cannot be fused, since a fused one is rounded once and not twice.
Expression Expressions::real(Type type, int depth) {
  const int choice = dice_->between(0, 6);
  const auto same = [](Value a) { return a; };
  if (type == Type::Double && choice <= 2) return applied<Value>("(double){0}", of(Type::Float, depth), same);
  if (type == Type::Float && choice == 0) return applied<Value>("(float){0}", of(Type::Int, depth), same);
  if (choice == 1 && has_inputs_) return element("weights", kInputCount, depth);
  const Expression left = of(type, depth);
  const Expression right = of(type, depth);
  if (type == Type::Double)
    return joined<double>("({} / 3.0 - {})", left, right, [](double a, double b) { return a / 3 - b; });
  if (choice == 2) return joined<float>("({} * 0.5f + {})", left, right, [](float a, float b) { return a * 0.5F + b; });
  if (choice == 3) return joined<float>("({} / 7.0f - {})", left, right, [](float a, float b) { return a / 7 - b; });
  if (choice == 4) return joined<float>("__fmul_rn({}, {})", left, right, std::multiplies<float>());
  return joined<float>("({} + {})", left, right, std::plus<float>());
}

}  // namespace wg::test::modelled
