#include "tests/arithmetic/warp.h"

#include <cstring>
#include <stdexcept>

namespace wg::test {
namespace {

using namespace engine;

constexpr std::size_t kFirstResult = std::tuple_size_v<Values>;
constexpr std::uint64_t kLitter = 0xa5c3'96e1'5a3c'691e;

/// Where a type's lanes lie in a register.
class Layout {
 public:
  explicit Layout(ptx::Type type) : bits_(type.bytes == 0 ? 1 : type.bytes == 8 ? 64 : 32) {}

  [[nodiscard]] std::uint64_t mask() const { return ~std::uint64_t{0} >> (64 - bits_); }

  [[nodiscard]] std::uint64_t get(std::span<const std::uint64_t> words, std::size_t lane) const {
    return words[lane * bits_ / 64] >> (lane * bits_ % 64) & mask();
  }

  void set(std::span<std::uint64_t> words, std::size_t lane, std::uint64_t value) const {
    words[lane * bits_ / 64] ^= ((get(words, lane) ^ value) & mask()) << (lane * bits_ % 64);
  }

 private:
  std::size_t bits_;
};

}  // namespace

Warp::Warp(const Form& form, const cpu::Operation& operation) : form_(form), operation_(operation) {
  std::uint64_t litter = kLitter;
  for (Register& words : before_) {
    for (std::uint64_t& word : words) word = litter *= kLitter + 1;
  }
  // An input beyond the form's own is a constant.
  const std::size_t constant = form.results.size() + form.inputs.size();
  if (constant == operation.uses.size()) return;
  const cpu::OperandUse& use = operation.uses.at(constant);
  for (std::size_t lane = 0; lane < kWarpSize; ++lane)
    Layout(use.type).set(before_[form.inputs.size()], lane, std::stoul(std::string(use.operand->text)));
}

void Warp::compute(Registers& registers, LaneMask active, std::size_t first_result) const {
  cpu::Operands operands{.mode = operation_.mode};
  std::size_t next_input = 0;
  for (std::size_t i = 0; i < operation_.uses.size(); ++i)
    operands.offsets.at(i) = (operation_.uses[i].is_result ? first_result++ : next_input++) * sizeof(Register);
  operation_.compute(reinterpret_cast<std::byte*>(registers.data()), operands, active);
}

void Warp::run(std::span<const Values> inputs, std::span<Values> results) {
  for (std::size_t i = 0; i < form_.inputs.size(); ++i) {
    const Layout layout(operation_.uses[form_.results.size() + i].type);
    const std::uint64_t above = kLitter & ~mask_of(form_.inputs[i].type);
    for (std::size_t lane = 0; lane < inputs.size(); ++lane)
      layout.set(before_[i], lane, inputs[lane][i] | above << lane % 2);
  }
  after_ = before_;
  compute(after_, ~LaneMask{0}, kFirstResult);
  for (std::size_t i = 0; i < form_.results.size(); ++i) {
    const Layout layout(operation_.uses[i].type);
    const std::uint64_t own = mask_of(form_.results[i].type);
    const bool is_signed = operation_.uses[i].type.kind == ptx::Type::Kind::Signed;
    for (std::size_t lane = 0; lane < inputs.size(); ++lane) {
      const std::uint64_t word = layout.get(after_[kFirstResult + i], lane);
      results[lane][i] = word & own;
      if ((word & ~own) != (is_signed && (word & own) > own / 2 ? layout.mask() & ~own : 0))
        throw std::logic_error(form_.text + " leaves the wrong bits above its result");
    }
  }
}

bool Warp::repeats(LaneMask active, std::size_t first_input) const {
  Registers expected = before_;
  for (std::size_t i = 0; i < form_.results.size(); ++i) {
    const Layout layout(operation_.uses[i].type);
    for (std::size_t lane = 0; lane < kWarpSize; ++lane) {
      if ((active >> lane & 1) != 0)
        layout.set(expected[first_input + i], lane, layout.get(after_[kFirstResult + i], lane));
    }
  }
  Registers registers = before_;
  compute(registers, active, first_input);
  return registers == expected;
}

}  // namespace wg::test
