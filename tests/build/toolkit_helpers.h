// The real toolkit for tests of planning: watched or held up, and compiling a module that no build knows of.
#pragma once

#include <gtest/gtest.h>
#include <xxhash.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "core/system/files.h"
#include "core/system/process.h"
#include "core/system/temp_folder.h"
#include "cuda_backend/build/toolkit/toolchain.h"
#include "cuda_backend/plan/plan.h"

namespace wg::test {

/// While this exists, the toolkit that is found notes each call, and first runs the shell's words given for that tool.
class WatchedToolkit {
 public:
  explicit WatchedToolkit(std::map<std::string, std::string> first = {}) {
    const build::Toolkit real = build::find_toolkit();
    std::filesystem::create_directory(folder_.path() / "bin");
    for (const std::filesystem::path& tool : {real.nvcc, real.nvdisasm, real.cuobjdump}) {
      const std::filesystem::path script = folder_.path() / "bin" / tool.filename();
      write_file(script, "#!/bin/sh\nhome='" + folder_.path().string() + "'\necho \"" + tool.filename().string() +
                             " $*\" >> \"$home/calls\"\n" + first[tool.filename()] + "\nexec '" + tool.string() +
                             "' \"$@\"\n");
      std::filesystem::permissions(script, std::filesystem::perms::owner_all);
    }
    std::filesystem::create_directory_symlink(real.runtime_folder, folder_.path() / "lib64");
    forget_calls();
    setenv("PATH", ((folder_.path() / "bin").string() + ":" + original_path_).c_str(), 1);
  }
  WatchedToolkit(const WatchedToolkit&) = delete;
  WatchedToolkit& operator=(const WatchedToolkit&) = delete;
  ~WatchedToolkit() { setenv("PATH", original_path_.c_str(), 1); }

  /// Holds a tool up until some call has had `words`, or note() has been given them.
  static std::string wait_for(const std::string& words) {
    return "until grep -q '" + words + "' \"$home/calls\"; do sleep 0.02; done";
  }
  void note(const std::string& words) const { write_file(folder_.path() / "calls", words + "\n"); }

  [[nodiscard]] int calls_with(const std::string& words) const {
    std::istringstream calls(read_file(folder_.path() / "calls"));
    int count = 0;
    for (std::string call; std::getline(calls, call);) count += call.find(words) != std::string::npos ? 1 : 0;
    return count;
  }
  void forget_calls() const { write_file(folder_.path() / "calls", ""); }

 private:
  TempFolder folder_;
  std::string original_path_ = environment_variable("PATH");
};

inline build::Toolchain toolchain_for(const std::string& arch) {
  const build::Toolkit toolkit = build::find_toolkit();
  return {toolkit, build::find_host_compiler(toolkit), {"-arch=" + arch, "-lineinfo"}};
}

/// Runs nvcc on `source` with these arguments, in a folder that is gone afterwards.
inline ModuleCode compile_module(const std::filesystem::path& source, const std::string& arch,
                                 std::vector<std::string> arguments = {"-fatbin"}) {
  const TempFolder folder;
  const build::Toolchain toolchain = toolchain_for(arch);
  arguments.insert(arguments.end(), toolchain.flags.begin(), toolchain.flags.end());
  arguments.insert(arguments.end(), {"-keep", source});
  const ToolResult result = run_to_end({.executable = toolchain.toolkit.nvcc,
                                        .arguments = arguments,
                                        .working_folder = folder.path(),
                                        .environment = {{"NVCC_CCBIN", toolchain.host_compiler}}});
  EXPECT_TRUE(result.succeeded()) << result.err;
  const auto kept = [&](const std::string& suffix) {
    return read_file((folder.path() / source.stem()).concat(suffix));
  };
  const std::string image = kept(".fatbin");
  return {.hash = XXH3_64bits(image.data(), image.size()),
          .name = source.filename(),
          .units = {{.stem = source.stem(), .ptx = kept(".ptx"), .cubin = kept("." + arch + ".cubin")}},
          .files = {{.path = source, .name = source.filename(), .text = read_file(source), .spellings = {source}}}};
}

}  // namespace wg::test
