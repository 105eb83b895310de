// What a thread works out on each line, as a teacher would write it under the code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/analysis/steps/launch_steps.h"

namespace wg {

/// One test of the condition of an if or a loop.
struct Tested {
  /// An index into LaunchSteps::of().
  std::uint32_t step = 0;
  SourceLine line;
  /// Tells the conditions of a launch apart, those of one line too. They are numbered in the order of the source.
  std::uint32_t condition = 0;
  /// "if", "for" or "while".
  std::string_view keyword;
  bool is_loop = false;
  bool truth = false;
  /// "col < w && row < h".
  std::string text;
  /// "7 < 7 && …".
  std::string working;
  /// The part that settled it, "col < w" and "7 < 7"; all of it where every part had to be tested.
  std::string deciding_text;
  std::string deciding_working;
};

struct LoopTurn {
  /// Where the loop starts.
  SourceLine loop;
  /// From 1.
  std::uint32_t turn = 0;
  /// Empty if the thread's steps were cut short inside the loop.
  std::optional<std::uint32_t> turns;
};

/// An element that a result is computed from.
struct Operand {
  /// Its load, as an index into LaunchSteps::deeds().
  std::size_t deed = 0;
  /// What stands before it: "+", "−", "×", "÷" and so on. Empty for the first.
  std::string_view joined_by;
};

struct StepWorking {
  /// The lines of the statements that it runs.
  std::uint32_t first_line = 0;
  std::uint32_t last_line = 0;
  /// One for each thing that the line did, in order: "9 < 10: true", "c[9] = 9 + 90 = 99".
  std::vector<std::string> parts;
  /// The loops of its function that it is in, outermost first. A loop's test that fails is in no turn of it.
  std::vector<LoopTurn> loops;
  /// Where the step's last assignment has nothing but elements and operators on its right, to be read in order.
  std::vector<Operand> operands;
  /// The operator of that assignment, if it is a compound one: "+" for `+=`.
  std::string_view accumulates_by;
};

struct ThreadWorking {
  /// One for each of LaunchSteps::of().
  std::vector<StepWorking> steps;
  /// In order. Steps from an ordinary trace have none.
  std::vector<Tested> tests;
};

/// What a name stands for.
struct Meaning {
  /// Such as "int"; may be empty.
  std::string type;
  /// "9", "&a[3]", or words such as "no value yet".
  std::string value;
  /// Such as "parameter" or "built in".
  std::string kind;
};

struct HeldValue {
  Binding binding;
  bool is_in_scope = true;
};

class WorkingContext;

/// Results are the recorded ones. The source is only worked through to say how they came about, and where it does not
/// come to the same, the recorded facts stand alone. It is cheap to make, and keeps what it has worked out.
class Workings {
 public:
  /// All three must outlive this.
  Workings(const Recording& recording, const Launch& launch, const LaunchSteps& steps);
  Workings(const Workings&) = delete;
  Workings& operator=(const Workings&) = delete;
  ~Workings();

  /// Takes some microseconds for each step. The last hundred or so are kept.
  [[nodiscard]] std::shared_ptr<const ThreadWorking> of(ThreadId thread) const;
  /// As of(), but of no more than its first steps, and not kept: for asking every thread of a launch.
  [[nodiscard]] ThreadWorking start_of(ThreadId thread, std::size_t most_steps) const;
  /// What a name such as "i", "p.x" or "threadIdx.x" on that line is, once the thread has taken so many steps.
  [[nodiscard]] std::optional<Meaning> meaning(std::string_view name, SourceLine line, ThreadId thread,
                                               std::size_t steps_taken) const;
  /// The variables of the function at a line, after the last of those steps that is in it, in the order of
  /// Twin.variables.
  [[nodiscard]] std::vector<HeldValue> values(SourceLine line, ThreadId thread, std::size_t steps_taken) const;
  /// The first and last line of the function at a line.
  [[nodiscard]] std::optional<std::pair<std::uint32_t, std::uint32_t>> function_around(SourceLine line) const;
  /// The first and last line of the statements on a line; empty if it has none that does anything.
  [[nodiscard]] std::optional<std::pair<std::uint32_t, std::uint32_t>> statements_at(SourceLine line) const;

 private:
  std::unique_ptr<WorkingContext> context_;
  mutable std::vector<std::pair<ThreadId, std::shared_ptr<const ThreadWorking>>> kept_;
};

/// "turn 2 of 8", or "turn 2".
[[nodiscard]] std::string turn_text(const LoopTurn& turn);

}  // namespace wg
