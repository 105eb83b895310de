// What stands under each line of the source for the selected thread, at the Map's moment.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/explain/working/workings.h"
#include "viz/model/navigation/navigator.h"

namespace wg::viz {

class ThreadLines {
 public:
  struct Shown {
    const StepWorking* working = nullptr;
    /// It is from an earlier turn of a loop that is still going, or from an earlier call.
    bool is_old = false;
  };

  /// Catches up with the Map. Returns whether the thread or its steps have changed. What this hands out is valid until
  /// the next call.
  bool follow(const Navigator& navigator);
  void clear() { *this = {}; }

  /// The lines that ever have a working under them, with the steps that put one there.
  [[nodiscard]] const std::map<SourceLine, std::vector<std::uint32_t>>& slots() const { return slots_; }
  [[nodiscard]] const StepWorking& step(std::uint32_t index) const { return working_->steps[index]; }
  /// The latest so far.
  [[nodiscard]] std::optional<Shown> under(SourceLine line) const;
  /// Whether the thread has gone past the line without running it.
  [[nodiscard]] bool has_skipped(SourceLine line) const { return skipped_.contains(line); }
  /// Whether the line is in a function that the thread ever runs.
  [[nodiscard]] bool is_in_its_functions(SourceLine line) const;
  /// How many of its steps it has taken.
  [[nodiscard]] std::size_t taken() const { return taken_; }
  /// The round in which it next runs the line, or else first did; or in which others do, if it never does.
  [[nodiscard]] std::optional<std::uint32_t> round_for(SourceLine line) const;

 private:
  struct Function {
    std::uint32_t last_line = 0;
    /// The thread's latest step in it, and the first of that call.
    std::optional<std::uint32_t> latest;
    std::uint32_t entered = 0;
    bool has_ended = false;
  };

  void take_thread();
  void take_moment();
  [[nodiscard]] const Function* function_at(SourceLine line) const;
  [[nodiscard]] bool is_old(std::uint32_t index) const;

  const LaunchSteps* steps_ = nullptr;
  const Workings* workings_ = nullptr;
  std::uint64_t revision_ = 0;
  ThreadId thread_;
  StepMoment moment_;
  std::shared_ptr<const ThreadWorking> working_;
  std::map<SourceLine, std::vector<std::uint32_t>> slots_;
  /// By their first lines.
  std::map<SourceLine, Function> functions_;
  std::size_t taken_ = 0;
  std::set<SourceLine> skipped_;
};

/// The line of the Map's round; empty while it shows the launch as a whole.
[[nodiscard]] std::optional<SourceLine> line_of_round(const Navigator& navigator);

/// Why the selected thread has no variables, or why they are to be taken with care. Empty if there is nothing to say.
[[nodiscard]] Headline variables_remark(const Navigator& navigator);

/// "int i = 9 (variable)".
[[nodiscard]] std::string meaning_text(std::string_view name, const Meaning& meaning);

}  // namespace wg::viz
