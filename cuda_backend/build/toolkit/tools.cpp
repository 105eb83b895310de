#include "cuda_backend/build/toolkit/tools.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "core/system/files.h"

namespace wg::build {

Tools::Tools(Toolkit toolkit, std::filesystem::path host_compiler, std::filesystem::path folder, std::stop_token stop)
    : toolkit_(std::move(toolkit)),
      host_compiler_(std::move(host_compiler)),
      folder_(std::move(folder)),
      stop_(std::move(stop)) {}

ToolResult Tools::nvcc(const Recipe& recipe, const std::vector<std::string>& arguments) const {
  std::vector<std::string> words = {"-arch=" + recipe.arch, recipe.debug ? "-G" : "-lineinfo"};
  if (recipe.relocatable) words.emplace_back("-rdc=true");
  words.insert(words.end(), recipe.flags.begin(), recipe.flags.end());
  words.insert(words.end(), arguments.begin(), arguments.end());
  return run(toolkit_.nvcc, std::move(words));
}

ToolResult Tools::compile(const Recipe& recipe, const std::vector<std::string>& arguments,
                          const std::filesystem::path& stem) const {
  const std::filesystem::path fat_binary = (folder_ / stem).concat(".fatbin");
  std::filesystem::remove(fat_binary);
  std::future<ToolResult> compiling = std::async(std::launch::async, [&] { return nvcc(recipe, arguments); });
  while (!std::filesystem::exists(fat_binary)) {
    if (compiling.wait_for(std::chrono::milliseconds(10)) == std::future_status::ready &&
        !std::filesystem::exists(fat_binary))
      return compiling.get();
  }
  const std::filesystem::path code = cubin(recipe, stem);
  ToolResult disassembly = run(toolkit_.nvdisasm, {"-gp", "-c", code});
  ToolResult result = compiling.get();
  const std::scoped_lock lock(mutex_);
  disassembled_[code] = std::move(disassembly);
  return result;
}

std::filesystem::path Tools::cubin(const Recipe& recipe, const std::filesystem::path& stem) const {
  // nvcc puts the architecture in the name only in some modes.
  const std::filesystem::path with_arch = std::filesystem::path(stem).concat("." + recipe.arch + ".cubin");
  return std::filesystem::exists(folder_ / with_arch) ? with_arch : std::filesystem::path(stem).concat(".cubin");
}

ToolResult Tools::disassemble(const std::filesystem::path& cubin) const {
  if (const std::scoped_lock lock(mutex_); disassembled_.contains(cubin))
    return std::move(disassembled_.extract(cubin).mapped());
  if (waiting_) {
    if (auto text = waiting_->disassemble(read_file(folder_ / cubin), stop_)) return {.out = std::move(*text)};
  }
  return run(toolkit_.nvdisasm, {"-gp", "-c", cubin});
}

ToolResult Tools::resource_usage(const std::filesystem::path& cubin) const {
  return run(toolkit_.cuobjdump, {"--dump-resource-usage", cubin});
}

ToolResult Tools::run(const std::filesystem::path& tool, std::vector<std::string> arguments) const {
  // Messages are parsed, so must be in English; and what a killed tool leaves behind goes with the build folder.
  return run_to_end(
      {.executable = tool,
       .arguments = std::move(arguments),
       .working_folder = folder_,
       .environment = {{"LC_ALL", "C"}, {"TMPDIR", folder_}, {"PWD", folder_}, {"NVCC_CCBIN", host_compiler_}}},
      stop_);
}

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& job) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < count; index = next++) job(index);
  };
  std::vector<std::future<void>> workers(
      std::min<std::size_t>(count, std::max(1U, std::thread::hardware_concurrency())));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace wg::build
