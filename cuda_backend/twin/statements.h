// Which statement each line of a source file belongs to.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>

namespace wg::twin {

class Statements {
 public:
  struct Line {
    /// The first line of its statement, where the head of an `if` or a loop is one by itself. 0 for a line of nothing
    /// but braces, `else` or `do`.
    std::uint32_t first = 0;
    /// It has a `break`, `continue`, `return` or `goto`, whose whole code may be one jump.
    bool jumps = false;
    bool has_while = false;
  };

  explicit Statements(std::string_view text);

  [[nodiscard]] Line at(std::uint32_t line) const;

 private:
  std::map<std::uint32_t, Line> lines_;
};

}  // namespace wg::twin
