// The whole numbers in a program's source that size its launches, found without a compiler.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/source/expression.h"
#include "core/trace/events.h"

namespace wg {

/// What a constant does for one launch, weightiest first.
enum class Role { Block, Template, Grid, Body, Other };

struct Constant {
  /// Such as "TILE", "block.x", or "saxpy.block" for a literal between <<< and >>>.
  std::string name;
  std::int64_t value = 0;
  Role role = Role::Other;
  std::int32_t file = 0;
  std::uint32_t line = 0;
  /// Where the value is written in the file's text.
  std::size_t offset = 0;
  std::size_t bytes = 0;
  /// A macro such as `32*32`: `x / N` does not divide by its value, but would by a number in its place.
  bool lacks_brackets = false;
};

/// Macros, constants and enumerators whose value is written in numbers alone; and such variables, literals and template
/// arguments where they feed a launch. Sorted by their role for the launches of `kernel`, such as "tiled<0>". Macros
/// that `defines` (NAME or NAME=VALUE) set are left out, since their text has no effect.
[[nodiscard]] std::vector<Constant> find_constants(std::span<const SourceFile> files, std::string_view kernel,
                                                   std::span<const std::string> defines = {});

/// The constant that sets `block`, the block of a launch of `kernel`, if the kernel's code counts on that too, as it
/// does on the side of a tile. Another shape can then only work with another value.
[[nodiscard]] std::optional<Constant> block_constant(std::span<const SourceFile> files, std::string_view kernel,
                                                     Dim3 block, std::span<const std::string> defines = {});
/// The value of that constant that comes nearest to turning the block `own` into `wanted`, and the block that a value
/// is likely to give. Only a run can tell for sure.
[[nodiscard]] std::int64_t value_for_block(const Constant& constant, Dim3 own, Dim3 wanted);
[[nodiscard]] Dim3 block_for_value(const Constant& constant, Dim3 own, std::int64_t value);

/// `text` is that of the constant's file. The lines keep their numbers, and the value its suffix.
[[nodiscard]] std::string with_value(std::string text, const Constant& constant, std::int64_t value);

/// Values worth trying, in order, with its own among them. `block` is that of the launch.
[[nodiscard]] std::vector<std::int64_t> values_to_try(const Constant& constant, Dim3 block);

}  // namespace wg
