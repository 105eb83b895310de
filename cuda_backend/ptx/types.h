// The types and state spaces of PTX, which instructions and declarations share.
#pragma once

#include <cstdint>
#include <optional>

#include "core/analysis/opcodes/vocabulary.h"

namespace wg::ptx {

/// Generic is that of an instruction which names none. ClusterShared is the shared memory of any block of the cluster.
enum class StateSpace : std::uint8_t {
  Generic,
  Register,
  Parameter,
  Global,
  Shared,
  ClusterShared,
  Local,
  Constant,
  Texture,
};

/// A fundamental type, such as `.f32`, or a packed one, such as `.f16x2`.
struct Type {
  enum class Kind { Bits, Unsigned, Signed, Float, Predicate };

  Kind kind = Kind::Bits;
  std::uint32_t bytes = 0;

  bool operator==(const Type&) const = default;
};

/// Each is empty for a modifier that names no such thing.
[[nodiscard]] std::optional<Type> type_named(Modifier modifier);
[[nodiscard]] std::optional<StateSpace> space_named(Modifier modifier);
[[nodiscard]] std::optional<std::uint32_t> vector_length_named(Modifier modifier);

/// All that type_named() knows.
[[nodiscard]] const Modifiers& type_modifiers();

}  // namespace wg::ptx
