#include "cuda_backend/instrument/facts/expressions.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace wg::instrument {
namespace {

constexpr std::string_view kFrameRegister = "%SP";
constexpr int kMostCallDepth = 4;
/// A library's templates unfold into very many calls.
constexpr std::size_t kMostInstructionsRead = 20'000;
constexpr std::size_t kMostTerms = 64;

}  // namespace

/// One run through a function's instructions.
class Expressions::Call {
 public:
  /// `values` has its parameters, unless it is the kernel.
  Call(Expressions& all, const ptx::Function& function, Values values, int depth)
      : all_(all), function_(function), values_(std::move(values)), depth_(depth) {
    if (std::ranges::count(all.functions_, function.name) == 0) all.functions_.push_back(function.name);
    const std::vector<const ptx::Instruction*> instructions = function.instructions();
    for (const ptx::Instruction* instruction : instructions) count_assignments(*instruction);
    for (const ptx::Instruction* instruction : instructions) follow(*instruction);
    all.instructions_read_ += instructions.size();
  }

  [[nodiscard]] const Values& values() const { return values_; }

 private:
  using Place = Values::key_type;

  /// Of a part of a load or store.
  static Place place_of(const ptx::Instruction& instruction, std::size_t part) {
    const ptx::Operand& address = *instruction.address();
    const std::uint32_t bytes = instruction.type().value_or(ptx::Type{}).bytes;
    return {address.name, address.constant_offset().value_or(0) + static_cast<std::int64_t>(part * bytes)};
  }

  static bool is_transfer(const ptx::Instruction& instruction) {
    return instruction.is_one_of({Mnemonic::Ld, Mnemonic::St}) && instruction.operands.size() == 2 &&
           instruction.address() != nullptr &&
           (instruction.address()->name == kFrameRegister || instruction.space() == ptx::StateSpace::Parameter);
  }

  void count_assignments(const ptx::Instruction& instruction) {
    for (const std::string_view name : instruction.names_written()) {
      // Others are declared anew wherever they are used. The frame's register would share a place with its first bytes.
      if (name.starts_with('%') && name != "%tmp" && name != kFrameRegister) ++assignments_[{name, 0}];
    }
    if (!is_transfer(instruction) || !instruction.is(Mnemonic::St) || instruction.address()->name != kFrameRegister)
      return;
    for (std::size_t part = 0; part < instruction.operands[1].components().size(); ++part)
      ++assignments_[place_of(instruction, part)];
  }

  ExpressionId read(Place place) {
    const auto known = values_.find(place);
    return known != values_.end() ? known->second : values_[place] = all_.unknown();
  }

  void write(Place place, ExpressionId value) {
    if (assignments_[place] > 1) return;
    values_[place] = value;
    if (place.first == kFrameRegister) all_.variables_.try_emplace({function_.name, place.second}, value);
  }

  ExpressionId read(const ptx::Operand& operand) {
    if (const std::optional<std::int64_t> number = operand.number()) return all_.number(*number);
    const std::string_view name = operand.name;
    if (name.empty() || name == kFrameRegister) return all_.unknown();
    const auto shape = [&](TermKind kind) {
      return all_.keep({.kind = kind, .value = name.back() - 'x', .is_uniform = true});
    };
    if (name.starts_with("%ntid.")) return shape(TermKind::BlockDim);
    if (name.starts_with("%nctaid.")) return shape(TermKind::GridDim);
    if (name.starts_with("%tid.") || name.starts_with("%ctaid."))
      return all_.keep({.form = Expression::Form::Position, .name = name});
    if (name.starts_with('%') || values_.contains({name, 0})) return read(Place{name, 0});
    return all_.keep({.form = Expression::Form::Address, .name = name});
  }

  void transfer(const ptx::Instruction& instruction) {
    const bool stores = instruction.is(Mnemonic::St);
    const std::span<const ptx::Operand> parts = instruction.operands[stores ? 1 : 0].components();
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const Place place = place_of(instruction, part);
      const auto parameter = std::ranges::find(function_.parameters, place.first, &ptx::Variable::name);
      if (stores) {
        write(place, read(parts[part]));
      } else if (function_.is_kernel && parameter != function_.parameters.end()) {
        write({parts[part].name, 0},
              all_.keep({.kind = TermKind::Argument,
                         .value = parameter - function_.parameters.begin(),
                         .offset = static_cast<std::uint32_t>(place.second),
                         .bytes = static_cast<std::uint8_t>(instruction.type().value_or(ptx::Type{}).bytes),
                         .is_uniform = true}));
      } else {
        write({parts[part].name, 0}, read(place));
      }
    }
  }

  static void pass(const Values& from, std::string_view name, Values& to, std::string_view as) {
    for (auto each = from.lower_bound({name, 0}); each != from.end() && each->first.first == name; ++each)
      to[{as, each->first.second}] = each->second;
  }

  void call(const ptx::Instruction& instruction, const ptx::Call& effect) {
    const auto names = [&](std::optional<ptx::OperandIndex> index) {
      return index ? instruction.operand(index)->names() : std::vector<std::string_view>{};
    };
    const auto forget = [&](std::string_view name) {
      values_.erase(values_.lower_bound({name, 0}), values_.upper_bound({name, INT64_MAX}));
    };
    const std::vector<std::string_view> arguments = names(effect.arguments);
    const std::vector<std::string_view> results = names(effect.results);
    const ptx::Function* callee = all_.module_->function(effect.target);
    Values passed;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (callee != nullptr && i < callee->parameters.size())
        pass(values_, arguments[i], passed, callee->parameters[i].name);
      forget(arguments[i]);
    }
    std::ranges::for_each(results, forget);
    if (callee == nullptr || depth_ == kMostCallDepth || all_.instructions_read_ > kMostInstructionsRead) return;
    const Call inner(all_, *callee, std::move(passed), depth_ + 1);
    if (results.size() == 1 && callee->results.size() == 1)
      pass(inner.values(), callee->results[0].name, values_, results[0]);
  }

  std::optional<ExpressionId> result_of(const ptx::Instruction& instruction) {
    const auto at = [&](std::size_t index) { return read(instruction.operands[index]); };
    const std::size_t inputs = instruction.operands.size() - 1;
    const auto has_floats = [&] {
      return instruction.has(Modifier::F32) || instruction.has(Modifier::F64) || instruction.has(Modifier::F16);
    };
    if (instruction.guard || instruction.has(Modifier::Hi) || has_floats()) return std::nullopt;
    using enum TermKind;
    if (inputs == 1 && instruction.is_one_of({Mnemonic::Mov, Mnemonic::Cvt, Mnemonic::Cvta})) return at(1);
    if (inputs == 1 && instruction.is(Mnemonic::Neg)) return all_.join(Multiply, at(1), all_.number(-1));
    if (inputs == 3 && instruction.is(Mnemonic::Mad)) return all_.join(Add, all_.join(Multiply, at(1), at(2)), at(3));
    if (inputs != 2) return std::nullopt;
    if (instruction.is(Mnemonic::Sub)) return all_.join(Add, at(1), all_.join(Multiply, at(2), all_.number(-1)));
    const std::optional<std::int64_t> number = instruction.operands[2].number();
    if (instruction.is_one_of({Mnemonic::Shl, Mnemonic::Shr}) && number >= 0 && number < 32)
      return all_.join(instruction.is(Mnemonic::Shl) ? Multiply : Divide, at(1),
                       all_.number(std::int64_t{1} << *number));
    if (instruction.is(Mnemonic::And) && number > 0 && std::has_single_bit(static_cast<std::uint64_t>(*number) + 1) &&
        *number < INT32_MAX)
      return all_.join(Remainder, at(1), all_.number(*number + 1));
    for (const auto& [mnemonic, kind] : {std::pair{Mnemonic::Add, Add},
                                         {Mnemonic::Mul, Multiply},
                                         {Mnemonic::Div, Divide},
                                         {Mnemonic::Rem, Remainder},
                                         {Mnemonic::And, And},
                                         {Mnemonic::Min, Min},
                                         {Mnemonic::Max, Max}}) {
      if (instruction.is(mnemonic)) return all_.join(kind, at(1), at(2));
    }
    return std::nullopt;
  }

  void follow(const ptx::Instruction& instruction) {
    if (is_transfer(instruction)) return transfer(instruction);
    if (const auto* effect = instruction.effect<ptx::Call>()) return call(instruction, *effect);
    if (const ptx::Operand* address = instruction.address()) {
      if (instruction.access() != nullptr) all_.addresses_.push_back(read(*address));
      return;
    }
    const ptx::Operand* result = instruction.result();
    if (result == nullptr || result->kind != ptx::Operand::Kind::Name || result->name == kFrameRegister) return;
    const std::optional<ExpressionId> value = result_of(instruction);
    write({result->name, 0}, value ? *value : all_.unknown());
  }

  Expressions& all_;
  const ptx::Function& function_;
  Values values_;
  int depth_;
  std::map<Place, int> assignments_;
};

Expressions::Expressions(const ptx::Module& module, const ptx::Function& kernel) : module_(&module) {
  const Call run(*this, kernel, {}, 0);
}

std::optional<ExpressionId> Expressions::variable(std::string_view function, std::uint64_t offset) const {
  const auto found = variables_.find({function, static_cast<std::int64_t>(offset)});
  return found != variables_.end() ? std::optional(found->second) : std::nullopt;
}

ExpressionId Expressions::keep(const Expression& expression) {
  const auto [place, is_new] = ids_.try_emplace(expression, count());
  if (is_new) all_.push_back(expression);
  return place->second;
}

ExpressionId Expressions::unknown() {
  all_.push_back({.form = Expression::Form::Unknown, .value = count()});
  return count() - 1;
}

ExpressionId Expressions::number(std::int64_t value) { return keep({.value = value, .is_uniform = true}); }

ExpressionId Expressions::join(TermKind kind, ExpressionId left, ExpressionId right) {
  if (all_[left].is(TermKind::Number) && all_[right].is(TermKind::Number)) {
    const auto a = static_cast<std::uint64_t>(all_[left].value);
    const auto b = static_cast<std::uint64_t>(all_[right].value);
    if (kind == TermKind::Add) return number(static_cast<std::int64_t>(a + b));
    if (kind == TermKind::Multiply) return number(static_cast<std::int64_t>(a * b));
  }
  const bool commutes = kind != TermKind::Divide && kind != TermKind::Remainder;
  if (commutes && (all_[left].is(TermKind::Number) || (left > right && !all_[right].is(TermKind::Number))))
    std::swap(left, right);
  const std::int64_t neutral = kind == TermKind::Add ? 0 : 1;
  if ((kind == TermKind::Add || kind == TermKind::Multiply) && all_[right].is(TermKind::Number) &&
      all_[right].value == neutral)
    return left;
  return keep(
      {.kind = kind, .left = left, .right = right, .is_uniform = all_[left].is_uniform && all_[right].is_uniform});
}

std::vector<Term> Expressions::formula_of(ExpressionId id) const {
  std::vector<Term> terms;
  for (std::vector<ExpressionId> open{id}; !open.empty();) {
    if (terms.size() == kMostTerms) return {};
    const Expression& next = all_[open.back()];
    open.pop_back();
    terms.emplace_back(next.value, next.offset, next.bytes, next.kind);
    if (next.left) open.insert(open.end(), {*next.left, *next.right});
  }
  std::ranges::reverse(terms);
  return terms;
}

}  // namespace wg::instrument
