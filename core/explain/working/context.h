// Ties a launch's source to its twin: which variable, array or type a name is, and how control gets to a line.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/analysis/steps/launch_steps.h"
#include "core/explain/working/term.h"
#include "core/source/program.h"

namespace wg {

/// The texts of a recording's files, read as a program. The recording must outlive it.
[[nodiscard]] SourceProgram program_of(const Recording& recording);

/// From one part to the first on a line, with no step in between.
struct Route {
  std::uint32_t arrival = 0;
  /// The parts on the way, and how many of them should have had code.
  std::vector<std::uint32_t> through;
  std::uint32_t skipped = 0;
};

/// The line that stands for a function's end.
inline constexpr std::uint32_t kEndOfFunction = 0;

class WorkingContext {
 public:
  WorkingContext(const Recording& recording, const Launch& launch, const LaunchSteps& steps);

  [[nodiscard]] const Launch& launch() const { return *launch_; }
  [[nodiscard]] const Kernel& kernel() const { return recording_->kernel_of(*launch_); }
  [[nodiscard]] const LaunchSteps& steps() const { return *steps_; }
  /// It is read when it is first needed.
  [[nodiscard]] const SourceProgram& program();

  /// Twin variables that have one name and line share a slot, which is the index of the first.
  [[nodiscard]] std::uint32_t slot_of(std::uint32_t variable) const { return slots_[variable]; }
  /// The slots of a declaration: its own, or one for each of its members.
  [[nodiscard]] const std::vector<std::uint32_t>& slots_of(const NameDeclaration& declaration);
  [[nodiscard]] const Variable& variable(std::uint32_t index) const { return steps_->twin()->variables[index]; }
  [[nodiscard]] const DataType& type_of_variable(std::uint32_t index);

  /// `instance` is the name of the function that the type is written in, with its template's arguments.
  [[nodiscard]] DataType resolve(const TypeName& type, SourceLine line, std::string_view instance);
  /// What `instance` has for a template's parameter; empty if it does not say.
  [[nodiscard]] std::vector<SourceToken> template_argument(const NameDeclaration& parameter, std::string_view instance);
  /// One that has memory of its own, such as a shared one; not what a parameter points to.
  [[nodiscard]] const Array* array_named(std::string_view name) const;
  /// Such as `threadIdx` and `x`.
  [[nodiscard]] std::optional<Number> built_in(std::string_view name, std::string_view member, ThreadId thread) const;

  /// The one that skips least; null if there is none.
  [[nodiscard]] const Route* route(std::uint32_t from, std::uint32_t line);

 private:
  const Recording* recording_;
  const Launch* launch_;
  const LaunchSteps* steps_;
  std::optional<SourceProgram> program_;
  std::vector<std::uint32_t> slots_;
  std::map<const NameDeclaration*, std::vector<std::uint32_t>> declared_slots_;
  std::map<std::uint32_t, DataType> variable_types_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::optional<Route>> routes_;
};

/// "tiled" for "ns::tiled<float, 16>".
[[nodiscard]] std::string_view bare_function_name(std::string_view instance);

}  // namespace wg
