// The whole numbers that a launch was passed, among which are usually the sizes of its arrays.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/trace/events.h"

namespace wg {

class SizeArguments {
 public:
  /// What a parameter's name says that it is.
  enum class Role : std::uint8_t { Size, Width, Height, Pitch, Step };

  /// `parameters` may be empty.
  SizeArguments(std::span<const std::string> arguments, std::span<const Parameter> parameters);

  /// Whether it was passed as something that may be a length, unlike a stride or a radius.
  [[nodiscard]] bool is_size(std::int64_t number) const;
  [[nodiscard]] bool has(std::int64_t number, Role role) const;
  [[nodiscard]] std::vector<std::int64_t> sizes() const;

 private:
  struct Argument {
    std::int64_t number = 0;
    Role role = Role::Size;
  };

  std::vector<Argument> arguments_;
};

}  // namespace wg
