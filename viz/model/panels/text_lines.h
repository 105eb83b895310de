// Splits source code and program output into the lines and coloured runs that a monospaced panel draws.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/trace/events.h"

namespace wg::viz {

enum class Syntax : std::uint8_t { Plain, Keyword, Type, Cuda, Number, String, Comment, Directive };

struct CodeLine {
  std::string text;            ///< With tabs expanded.
  std::vector<Syntax> syntax;  ///< One for each byte.
};

[[nodiscard]] std::vector<CodeLine> highlight(std::string_view source);

/// The index of the line that closes the first brace opened from line `first` on; the number of lines if none does.
[[nodiscard]] std::size_t closing_line(std::span<const CodeLine> lines, std::size_t first);

/// How many bytes of UTF-8 `text` go on a row of `columns` characters. It breaks after a space where there is one,
/// by preference before the body of an `if` or a loop, or else between expressions and outside subscripts.
[[nodiscard]] std::size_t row_bytes(std::string_view text, std::size_t columns);

/// The program's output as rows. Each update reads only what is new.
class OutputRows {
 public:
  struct Row {
    std::string text;
    OutputStream stream = OutputStream::Stdout;
  };

  void update(std::span<const Output> output, std::size_t columns);
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }

 private:
  void add(char byte, OutputStream stream);

  std::vector<Row> rows_;
  std::size_t columns_ = 0;
  std::size_t chunk_ = 0;
  std::size_t offset_ = 0;
  std::size_t column_ = 0;
  bool row_open_ = false;
  bool in_escape_ = false;
  bool returned_ = false;
};

}  // namespace wg::viz
