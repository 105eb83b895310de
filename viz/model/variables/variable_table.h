// Threads against their variables and conditions, at the Map's moment. Only the rows that are asked for are worked out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/explain/working/workings.h"
#include "viz/model/navigation/navigator.h"

namespace wg::viz {

class VariableTable {
 public:
  /// What a column shows. They are in the order of the source.
  struct Subject {
    std::uint32_t line = 0;
    bool is_condition = false;
    /// Tested::condition, or the first of Twin.variables with its name and line.
    std::uint32_t index = 0;

    auto operator<=>(const Subject&) const = default;
  };
  struct Column {
    std::string title;
    std::string tip;
    /// The most characters that a cell has had. It only grows, so that columns stay where they are.
    std::size_t characters = 0;
  };
  struct Cell {
    enum class Look : std::uint8_t { Value, True, False, Past };

    std::string text;
    Look look = Look::Value;
    /// This round has set it.
    bool is_new = false;
    std::string tip;
  };
  struct Row {
    ThreadId thread;
    std::map<Subject, Cell> cells;
    /// Empty for one that runs this round's line; else "stopped: 10 < 10 is false", "waits" or "done".
    std::string state;
    /// A condition has kept it from its work.
    bool is_stopped = false;
  };

  /// The Map must have steps from a twin. The navigator must then stay as it is while the rest is called.
  void follow(const Navigator& navigator);

  [[nodiscard]] std::size_t size() const { return steps_->blocks().size() * steps_->block_threads(); }
  [[nodiscard]] std::optional<std::size_t> index_of(ThreadId thread) const;
  /// It may add columns and widen them.
  const Row& row(std::size_t index);
  /// Those of the function that the round is in.
  [[nodiscard]] const std::map<Subject, Column>& columns() const { return columns_.at(function_); }
  /// The characters of the longest state so far.
  [[nodiscard]] std::size_t state_characters() const { return state_characters_; }
  /// "n = 10, w = 7": the kernel's numbers, which all threads share.
  [[nodiscard]] const std::string& parameters() const { return parameters_; }
  [[nodiscard]] const std::string& headline() const { return headline_; }

 private:
  [[nodiscard]] ThreadId thread_at(std::size_t index) const;
  [[nodiscard]] bool is_in_function(SourceLine line) const;
  [[nodiscard]] Subject subject_of(std::uint32_t variable) const;
  void start_function(ThreadId sample);
  void add_conditions(const ThreadWorking& working);
  void put(Row& row, Subject subject, Cell cell);
  void fill_values(Row& row, std::size_t taken, bool runs);
  void fill_tests(Row& row, const ThreadWorking& working, std::size_t taken, bool runs);
  /// The test that kept the thread from doing anything more, if one did.
  [[nodiscard]] const Tested* stopping_test(ThreadId thread, const ThreadWorking& working) const;
  [[nodiscard]] std::string round_headline() const;
  [[nodiscard]] std::string end_headline() const;

  const LaunchSteps* steps_ = nullptr;
  const Workings* workings_ = nullptr;
  std::uint64_t revision_ = 0;
  StepMoment moment_;
  /// Its first line, and its last.
  SourceLine function_;
  std::uint32_t function_end_ = 0;
  std::map<SourceLine, std::map<Subject, Column>> columns_;
  std::map<std::size_t, Row> rows_;
  std::size_t state_characters_ = 0;
  std::string parameters_;
  std::string headline_;
};

}  // namespace wg::viz
