// The tables of supported forms. Whatever they do not spell out is refused.
#pragma once

#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "cuda_backend/cpu/arithmetic/operation.h"

namespace wg::engine::cpu {

/// The opcodes that a line such as "add rn|rz? ftz? f32" stands for: a mnemonic, then a choice for each modifier, with
/// `?` where it can be left out. As in ptxas, only the order of the types matters.
struct Pattern {
  struct Slot {
    std::vector<std::string_view> choices;
    bool is_optional = false;
  };

  /// The line may come in pieces, which must outlive the pattern.
  Pattern(std::initializer_list<std::string_view> pieces);

  [[nodiscard]] bool matches(std::span<const std::string_view> modifiers) const;

  std::string_view mnemonic;
  std::vector<Slot> slots;
};

/// Forms that one function computes.
struct Family {
  Pattern pattern;
  /// The results, `=`, and the inputs, a letter each. Braces hold the parts of a Group.
  ///
  /// - `T`, `S`: the first and the last type that the opcode names.
  /// - `W`, `H`, `Q`: twice, a half and a quarter as wide as `T`.
  /// - `u`, `s`, `p`: u32, s32 and a predicate.
  /// - `c`: the carry flag, which is not written out.
  std::string_view signature;
  Compute compute = nullptr;
};

class Families {
 public:
  void add(std::initializer_list<std::string_view> pattern, std::string_view signature, Compute compute);
  [[nodiscard]] std::span<const Family> all() const { return families_; }

 private:
  std::vector<Family> families_;
};

inline constexpr std::string_view kRounding = "rn|rz|rm|rp";
inline constexpr std::string_view kOptionalRounding = "rn|rz|rm|rp?";

void add_moves(Families& families);
void add_integer_arithmetic(Families& families);
void add_bit_operations(Families& families);
void add_comparisons(Families& families);
void add_float_arithmetic(Families& families);
void add_half_arithmetic(Families& families);
void add_approximations(Families& families);
void add_conversions(Families& families);

/// Every supported form, computed lane by lane.
[[nodiscard]] std::span<const Family> general_families();
/// The common ones again, for this processor's vector instructions. Empty if it has no fused multiply-add.
[[nodiscard]] std::span<const Family> vector_families();

struct AtomicFamily {
  /// Of `atom`, without a space, scope or ordering.
  Pattern pattern;
  AtomicUpdate update = nullptr;
};

[[nodiscard]] std::span<const AtomicFamily> atomic_families();

}  // namespace wg::engine::cpu
