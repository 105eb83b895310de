// Runs the toolkit's programs in a folder.
#pragma once

#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "core/system/process.h"
#include "cuda_backend/build/toolkit/toolchain.h"

namespace wg::build {

/// Calls throw Cancelled once a stop is requested. Several threads may call at once.
class ToolRunner {
 public:
  ToolRunner(Toolchain toolchain, std::filesystem::path folder, std::stop_token stop);

  [[nodiscard]] const Toolchain& toolchain() const { return toolchain_; }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  /// nvcc with the toolchain's flags, then `arguments`.
  [[nodiscard]] ToolResult nvcc(const std::vector<std::string>& arguments) const;
  /// Without its analysis of data flow nvdisasm takes a third less time, and does not name the targets of jump tables.
  [[nodiscard]] ToolResult disassemble(const std::filesystem::path& cubin, bool follows_data_flow) const;
  [[nodiscard]] ToolResult resource_usage(const std::filesystem::path& cubin) const;

 private:
  [[nodiscard]] ToolResult run(const std::filesystem::path& tool, std::vector<std::string> arguments) const;

  Toolchain toolchain_;
  std::filesystem::path folder_;
  std::stop_token stop_;
};

}  // namespace wg::build
