// An instruction's modifiers, packed into the word that its Compute receives.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "cuda_backend/ptx/module.h"

namespace wg::engine::cpu {

/// Finer than ptx::Type, which does not tell the packed and 16-bit float types apart.
enum class DataType : std::uint32_t {
  // clang-format off
  Pred, B16, B32, B64,
  U8, U16, U32, U64, S8, S16, S32, S64, U16x2, S16x2,
  F16, Bf16, F16x2, Bf16x2, Tf32, F32, F64, E4m3x2, E5m2x2,
  // clang-format on
};

[[nodiscard]] std::optional<DataType> data_type_named(std::string_view modifier);
[[nodiscard]] std::string_view name_of(DataType type);
[[nodiscard]] ptx::Type register_type(DataType type);

enum class Rounding : std::uint32_t { NearestEven, Zero, Down, Up, NearestAway };
enum class Combine : std::uint32_t { And, Or, Xor };

/// A comparison is the set of outcomes for which it holds.
enum Outcome : std::uint32_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };
/// And `testp` asks for a set of these.
enum FloatClass : std::uint32_t { kZero = 1, kSubnormal = 2, kNormal = 4, kInfinite = 8, kNan = 16 };
enum Permutation : std::uint32_t {
  kBySelectors,
  kForward,
  kBackward,
  kReplicate8,
  kClampLeft,
  kClampRight,
  kReplicate16
};

struct Mode {
  DataType type : 5;    ///< The first type named.
  DataType source : 5;  ///< The last one.
  Rounding rounding : 3;
  std::uint32_t choice : 5;  ///< Outcomes, FloatClasses or a Permutation.
  Combine combine : 2;
  bool ftz : 1;
  bool sat : 1;
  bool satfinite : 1;
  bool relu : 1;
  bool keeps_nan : 1;
  bool xorsign : 1;
  bool high : 1;
  bool clamp : 1;
  bool left : 1;
  bool shift_amount : 1;
  bool accumulates : 1;
  bool spare : 1;  ///< Leaves no bit of the word indeterminate.
};
static_assert(sizeof(Mode) == sizeof(std::uint32_t));

/// Modifiers that only tell one Family from another leave no trace.
[[nodiscard]] Mode mode_of(std::span<const std::string_view> modifiers);

}  // namespace wg::engine::cpu
