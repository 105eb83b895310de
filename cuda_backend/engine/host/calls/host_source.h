// Which of the user's lines a host thread is on, and what is written there.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/costs/totals.h"
#include "core/source/words.h"
#include "cuda_backend/plan/plan.h"

namespace wg::engine {

/// A call as the source has it.
struct WrittenCall {
  /// Empty if it was not found.
  std::string_view function;
  std::vector<Words> arguments;

  /// Empty if there is no such argument.
  [[nodiscard]] std::string_view text(std::size_t argument) const;
  /// The array that a pointer leads into: "d" for "(char*)&d[i]", "d + i" and "d.data()".
  [[nodiscard]] std::string array(std::size_t argument) const;
  /// The variable that gets a result: "d[i]" for "(void**)&d[i]".
  [[nodiscard]] std::string result(std::size_t argument) const;
};

/// Not thread-safe, but for line_of_caller().
class HostSource {
 public:
  /// Of the process's own executable.
  explicit HostSource(HostLines lines);

  /// The innermost that is on this thread's stack. Works in a signal handler too.
  [[nodiscard]] SourceLine line_of_caller() const;
  /// For an address as it is in the executable's file.
  [[nodiscard]] SourceLine line_at(std::uint64_t address) const;

  /// It lasts as long as this.
  [[nodiscard]] const WrittenCall& call_at(SourceLine line, std::string_view function);
  /// " on line 7", with " of util.h" unless that is `file`; empty if the line is not known.
  [[nodiscard]] std::string on_line(SourceLine line, std::int32_t file) const;
  /// Empty for -1.
  [[nodiscard]] std::string file_name(std::int32_t file) const { return file < 0 ? "" : lines_.files.at(file).name; }

 private:
  HostLines lines_;
  /// How far the loader has moved the executable.
  std::uint64_t shift_ = 0;
  std::map<std::int32_t, std::vector<Word>> words_;
  std::map<std::pair<SourceLine, std::string_view>, WrittenCall> calls_;
};

}  // namespace wg::engine
