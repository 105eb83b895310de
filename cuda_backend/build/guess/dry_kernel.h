// Follows one thread through a kernel's PTX with no memory behind it, to learn where its indexing leads.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/source/launch_form.h"
#include "core/trace/events.h"
#include "cuda_backend/cpu/arithmetic/operation.h"

namespace wg::build::guess {

inline constexpr int kAxes = 3;

[[nodiscard]] inline std::uint32_t& along(Dim3& shape, int axis) {
  return axis == 0 ? shape.x : axis == 1 ? shape.y : shape.z;
}
[[nodiscard]] inline std::uint32_t length_along(Dim3 shape, int axis) { return along(shape, axis); }

struct DryArgument {
  /// Of a number.
  std::uint64_t bits = 0;
  /// Of the array that a pointer leads to.
  std::optional<Fill> fill;
};

struct DryLaunch {
  Dim3 grid{1, 1, 1};
  Dim3 block{1, 1, 1};
  std::vector<DryArgument> arguments;
};

struct DryAccess {
  using Kind = ptx::LaneAccess::Kind;

  Kind kind = Kind::Read;
  /// The same for each execution of one instruction.
  std::size_t instruction = 0;
  /// The parameter that points to the array, or else -1 and a variable.
  int parameter = -1;
  const ptx::Variable* variable = nullptr;
  /// In bytes from the array's start.
  std::int64_t offset = 0;
  std::int64_t end = 0;
};

struct DryRun {
  std::vector<DryAccess> accesses;
  std::uint64_t steps = 0;
  bool is_cut_short = false;
  /// It failed an assert, or trapped.
  bool has_failed = false;
};

/// A load gives the largest value that its array's fill has there. Other memory, atomics and calls give 0.
class DryKernel {
 public:
  /// `kernel` is a function of `module`, which must outlive this.
  DryKernel(const ptx::Module& module, const ptx::Function& kernel);

  /// Whether the kernel, or a function that it calls, reads a special register such as "%tid" along the axis.
  [[nodiscard]] bool reads(std::string_view special, int axis) const;
  [[nodiscard]] bool has(SiteKind kind) const { return kinds_.contains(kind); }
  /// Whether it divides whole numbers. The compiler leaves no division by a constant.
  [[nodiscard]] bool divides() const { return divides_; }

  [[nodiscard]] DryRun run(const DryLaunch& launch, Dim3 block, Dim3 thread) const;

 private:
  enum class Action { Compute, Copy, Argument, Access, Jump, End, Fail, Clear };

  /// Registers are known by their place in a thread's memory.
  struct Step {
    Action action = Action::Clear;
    std::optional<std::uint32_t> guard;
    bool is_guard_negated = false;
    engine::cpu::Compute compute = nullptr;
    engine::cpu::Operands operands;
    std::vector<std::uint32_t> results;
    /// What is copied, or holds the address.
    std::uint32_t source = 0;
    /// Of an access; else the parameter's number, or the step to jump to.
    std::int64_t number = 0;
    DryAccess::Kind kind = DryAccess::Kind::Read;
    ptx::Type type;
    std::uint32_t bytes = 0;
  };

  std::uint32_t place_of(std::string_view name);
  std::uint32_t place_of(const ptx::Operand& operand, ptx::Type type);
  Step read_step(const ptx::Instruction& instruction, const ptx::Function& kernel);
  /// These fill in the step's action, and what that needs.
  void read_arithmetic(const ptx::Instruction& instruction, Step& step);
  void read_access(const ptx::Instruction& instruction, const ptx::Function& kernel, Step& step);
  /// Returns the value that a load gives.
  std::uint64_t access(const DryLaunch& launch, std::size_t at, std::uint64_t address, DryRun& run) const;

  std::vector<Step> steps_;
  std::map<std::string, std::uint32_t, std::less<>> places_;
  /// The places of constants and of variables' addresses.
  std::map<std::uint32_t, std::uint64_t> presets_;
  std::vector<const ptx::Variable*> variables_;
  std::set<std::string_view> names_read_;
  std::set<SiteKind> kinds_;
  bool divides_ = false;
};

}  // namespace wg::build::guess
