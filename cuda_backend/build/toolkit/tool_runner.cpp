#include "cuda_backend/build/toolkit/tool_runner.h"

#include <algorithm>

namespace wg::build {

ToolRunner::ToolRunner(Toolchain toolchain, std::filesystem::path folder, std::stop_token stop)
    : toolchain_(std::move(toolchain)), folder_(std::move(folder)), stop_(std::move(stop)) {}

ToolResult ToolRunner::nvcc(const std::vector<std::string>& arguments) const {
  std::vector<std::string> words = toolchain_.flags;
  if (std::ranges::count(arguments, "-cubin") + std::ranges::count(arguments, "-dlink") > 0)
    words.front() = without_ptx(words.front());
  words.insert(words.end(), arguments.begin(), arguments.end());
  return run(toolchain_.toolkit.nvcc, std::move(words));
}

ToolResult ToolRunner::disassemble(const std::filesystem::path& cubin, bool follows_data_flow) const {
  std::vector<std::string> arguments = {"-gp", "-c", cubin};
  if (!follows_data_flow) arguments.emplace_back("--no-dataflow");
  return run(toolchain_.toolkit.nvdisasm, std::move(arguments));
}

ToolResult ToolRunner::resource_usage(const std::filesystem::path& cubin) const {
  return run(toolchain_.toolkit.cuobjdump, {"--dump-resource-usage", cubin});
}

ToolResult ToolRunner::run(const std::filesystem::path& tool, std::vector<std::string> arguments) const {
  // Messages are parsed, so must be in English; and what a killed tool leaves behind goes with the folder.
  return run_to_end({.executable = tool,
                     .arguments = std::move(arguments),
                     .working_folder = folder_,
                     .environment = {{"LC_ALL", "C"},
                                     {"TMPDIR", folder_},
                                     {"PWD", folder_},
                                     {"NVCC_CCBIN", toolchain_.host_compiler}}},
                    stop_);
}

}  // namespace wg::build
