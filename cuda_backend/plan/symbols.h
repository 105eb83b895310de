// What mangled symbols and type names say.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wg {

struct Signature {
  std::string name;        ///< Such as "ns::tiled<0>".
  std::string identifier;  ///< Such as "tiled".
  /// Absent for an extern "C" function, whose symbol does not have them.
  std::optional<std::vector<std::string>> parameter_types;
};

[[nodiscard]] Signature signature_of(std::string_view symbol);

/// A variable's own name, without its namespace or function.
[[nodiscard]] std::string variable_name_of(std::string_view symbol);

/// The type without qualifiers: "float const" gives "float".
[[nodiscard]] std::string plain_type(std::string_view type);

/// What a pointer type points to, without qualifiers.
[[nodiscard]] std::optional<std::string> pointee_of(std::string_view type);

/// The size of a fundamental, pointer or CUDA vector type without qualifiers; 0 for any other.
[[nodiscard]] std::uint32_t size_of_type(std::string_view type);

}  // namespace wg
