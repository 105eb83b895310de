// All the code that one kernel can run, with its sites numbered. Every engine takes its site numbers from here.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "core/trace/events.h"
#include "cuda_backend/ptx/module.h"

namespace wg::ptx {

/// A place in the user's own files.
struct SourcePosition {
  std::int32_t file = -1;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  auto operator<=>(const SourcePosition&) const = default;
};

/// Gives the index among the user's files of a path in a `.file` directive, or -1.
using FileIndex = std::function<std::int32_t(std::string_view)>;

/// One instruction of an Instance.
struct Step {
  const Instruction* instruction = nullptr;
  SourcePosition position;
  /// The first of its sites. Any others follow it.
  std::optional<std::uint32_t> site;
  std::uint32_t site_count = 0;
  /// For a call: the instances that it can reach. Empty if the target is defined in no unit.
  std::vector<std::size_t> callees;
};

/// A function as one kernel uses it. A library function, such as atomicAdd under -G, has an instance for each of the
/// user's lines that lead to it, so that its cost lands on that line.
struct Instance {
  std::size_t unit = 0;
  const Function* function = nullptr;
  SourcePosition position;
  std::map<const Instruction*, Step> steps;  ///< Statements lie in one vector, so this is in their order.
};

struct KernelCode {
  std::vector<Instance> instances;  ///< The kernel itself comes first.
  std::vector<Site> sites;
  bool recurses = false;
};

/// `units` are linked together; `kernel` is defined in units[unit].
[[nodiscard]] KernelCode collect_kernel(std::span<const Module> units, std::size_t unit, const Function& kernel,
                                        const FileIndex& file_index);

struct SiteAddress {
  std::uint32_t site = 0;
  const Operand* address = nullptr;
};

/// Of each site of the instance that is an access or a bulk copy, in their order.
[[nodiscard]] std::vector<SiteAddress> access_addresses(const Instance& instance, std::span<const Site> sites);

struct UsedVariable {
  const Variable* variable = nullptr;
  std::size_t unit = 0;
  SourcePosition near;  ///< Where the first function that uses it is declared.
};

[[nodiscard]] std::set<std::string_view> operand_names(const Instance& instance);

/// The shared and constant variables that the code names, and the kernel's own local ones, in the order of their
/// declarations within each function.
[[nodiscard]] std::vector<UsedVariable> used_variables(const KernelCode& code, std::span<const Module> units);

}  // namespace wg::ptx
