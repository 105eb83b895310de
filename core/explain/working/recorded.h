// What a thread was recorded to do and to hold, in plain words and with no help from the source.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "core/analysis/steps/launch_steps.h"
#include "core/source/number.h"

namespace wg {

/// "&a[3]", "nullptr" or "0x7f00c0".
[[nodiscard]] std::string pointer_text(std::span<const Array> arrays, std::uint64_t pointer);

/// Empty for a pointer, and for a float of two bytes.
[[nodiscard]] std::optional<NumberType> number_type_of(const Variable& variable);
/// What a site moves, where that is one number of a known type.
[[nodiscard]] std::optional<NumberType> number_type_of(const Site& site, const Array* array);

struct ValueText {
  std::string text;
  bool is_rounded = false;

  /// "x = 5" or "x ≈ 0.3333".
  [[nodiscard]] std::string of(std::string_view name) const;
};

/// `steps` must have a twin.
[[nodiscard]] ValueText binding_text(const LaunchSteps& steps, Binding binding);
[[nodiscard]] Binding binding_of(const LaunchSteps& steps, const Deed& mark);

/// Of an access: "a[3]", or "shared memory at 0x400".
[[nodiscard]] std::string accessed_text(const LaunchSteps& steps, const Deed& access);
/// "x = 5", "reads a[3] = 7", "waits at barrier 2". Empty for what is not worth saying, such as a branch.
[[nodiscard]] std::string deed_text(const LaunchSteps& steps, const Deed& deed);

}  // namespace wg
