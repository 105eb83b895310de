// Runs the toolkit's programs in a build folder.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "core/system/process.h"
#include "cuda_backend/build/inputs/recipe.h"
#include "cuda_backend/build/toolkit/disassembler.h"
#include "cuda_backend/build/toolkit/toolkit.h"

namespace wg::build {

/// Calls throw Cancelled once a stop is requested. Several threads may call at once.
class Tools {
 public:
  Tools(Toolkit toolkit, std::filesystem::path host_compiler, std::filesystem::path folder, std::stop_token stop);

  /// For a build folder with one unit: disassemble() tries this first.
  void use(std::unique_ptr<WaitingDisassembler> disassembler) { waiting_ = std::move(disassembler); }

  /// nvcc with the recipe's device flags and the user's own, then `arguments`.
  [[nodiscard]] ToolResult nvcc(const Recipe& recipe, const std::vector<std::string>& arguments) const;
  /// The same for a unit whose kept files start with `stem`. nvcc is done with its device code long before its host
  /// code, so the cubin is disassembled meanwhile.
  [[nodiscard]] ToolResult compile(const Recipe& recipe, const std::vector<std::string>& arguments,
                                   const std::filesystem::path& stem) const;
  /// The one that nvcc has kept.
  [[nodiscard]] std::filesystem::path cubin(const Recipe& recipe, const std::filesystem::path& stem) const;
  [[nodiscard]] ToolResult disassemble(const std::filesystem::path& cubin) const;
  [[nodiscard]] ToolResult resource_usage(const std::filesystem::path& cubin) const;

 private:
  [[nodiscard]] ToolResult run(const std::filesystem::path& tool, std::vector<std::string> arguments) const;

  Toolkit toolkit_;
  std::filesystem::path host_compiler_;
  std::filesystem::path folder_;
  std::stop_token stop_;
  std::unique_ptr<WaitingDisassembler> waiting_;
  mutable std::mutex mutex_;
  /// By cubin.
  mutable std::map<std::filesystem::path, ToolResult> disassembled_;
};

/// Calls `job` with 0 to count - 1, as many at once as there are cores, and passes on what one throws.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& job);

}  // namespace wg::build
