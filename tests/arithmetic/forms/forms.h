// Every form that the CPU engine's tables spell out.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cuda_backend/cpu/arithmetic/mode.h"

namespace wg::test {

using namespace engine;

struct Value {
  /// `%d0` for a result and `%a0` for an input, or empty for the carry flag.
  std::string name;
  cpu::DataType type = cpu::DataType::Pred;
};

enum class Memory { None, Global, Shared };

struct Form {
  /// Such as "add.rz.f32 %d0, %a0, %a1", with no semicolon.
  std::string text;
  /// In the order of Operation::uses. An atomic's first input and its result are the memory, before and after.
  std::vector<Value> results;
  std::vector<Value> inputs;
  /// What an atomic reaches, through `[%cell]`.
  Memory memory = Memory::None;
};

/// Sorted by text.
[[nodiscard]] std::vector<Form> all_forms();

/// 1 for a predicate.
[[nodiscard]] unsigned bits_in(cpu::DataType type);
[[nodiscard]] std::uint64_t mask_of(cpu::DataType type);
[[nodiscard]] bool is_float(cpu::DataType type);
[[nodiscard]] bool is_pair(cpu::DataType type);

/// One instruction, with the text that it points into.
class Parsed {
 public:
  explicit Parsed(std::string_view instruction);
  Parsed(const Parsed&) = delete;
  Parsed& operator=(const Parsed&) = delete;

  [[nodiscard]] const ptx::Instruction& instruction() const { return instruction_; }

 private:
  std::string module_text_;
  ptx::Instruction instruction_;
};

}  // namespace wg::test
