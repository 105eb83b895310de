#include "cuda_backend/build/toolkit/debug_compile.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "core/system/encodings.h"
#include "core/system/files.h"
#include "cuda_backend/build/planning/file_directives.h"
#include "cuda_backend/build/source_files.h"
#include "cuda_backend/build/toolkit/in_parallel.h"

namespace wg::build {
namespace {

/// Even with -G, nvcc moves variables into registers, and then its DWARF loses some of them and cannot tell an
/// assignment from a copy. With LLVM's limit on optional passes it drops unused functions and stops there, so each
/// variable keeps a place in its function's frame, and each assignment is a store.
constexpr const char* kKeepVariables = "--Xopt,-opt-bisect-limit=1";
/// The compiler for later architectures does not heed that limit. They all run code for this one.
constexpr int kLastArchitectureThatKeepsVariables = 90;

constexpr std::chrono::seconds kLeastPatience(20);
constexpr int kPatienceInOrdinaryCompiles = 3;

struct DebugCall {
  std::vector<std::string> arguments;
  std::filesystem::path output;
};

std::string arch_that_keeps_variables(const std::string& arch) {
  const bool is_later = std::strtol(arch.substr(3).c_str(), nullptr, 10) > kLastArchitectureThatKeepsVariables;
  return is_later ? fmt::format("sm_{}", kLastArchitectureThatKeepsVariables) : arch;
}

Toolchain debugging(Toolchain toolchain, const std::string& arch) {
  toolchain.flags.front() = architecture_flag(arch);
  std::erase_if(toolchain.flags, [](const std::string& flag) { return flag == "-lineinfo" || flag == "-G"; });
  toolchain.flags.insert(toolchain.flags.end(), {"-G", "-w", "-Xcicc", kKeepVariables});
  return toolchain;
}

std::string first_error(const ToolResult& result) {
  const std::size_t at = std::min(result.err.find("error"), result.err.find("fatal"));
  return at == std::string::npos ? fmt::format("status {}", result.status.code)
                                 : displayable_text(result.err.substr(at, result.err.find('\n', at) - at));
}

DebugCode compile_for_debugging(const ToolRunner& tools, const DebugCall& call) try {
  const ToolResult result = tools.nvcc(call.arguments);
  if (result.succeeded()) return {.ptx = read_file(tools.folder() / call.output)};
  return {.missing = fmt::format("The source does not compile with -G ({}).", without_folders(first_error(result)))};
} catch (const Cancelled&) {
  return {.missing = "Compiling with -G took far longer than the ordinary build, and was stopped.", .is_late = true};
} catch (const std::system_error& error) {
  return {.missing = fmt::format("Compiling with -G failed: {}.", without_folders(error.what()))};
}

/// Code that needs a later architecture has no twin, but its arrays can still have their names.
DebugCode compile_for_names(const ToolRunner& tools, const DebugCall& call) {
  DebugCode code = compile_for_debugging(tools, call);
  if (code.missing.empty()) {
    code.missing =
        fmt::format("The source needs a later GPU than sm_{}, and for those nvcc does not keep every variable.",
                    kLastArchitectureThatKeepsVariables);
  }
  return code;
}

}  // namespace

DebugCompile::DebugCompile(const Recipe& recipe, const BuildFolder& folder, const Toolchain& toolchain,
                           const std::stop_token& stop)
    : on_stop_(stop, [this] { ending_.request_stop(); }) {
  std::vector<DebugCall> calls;
  for (const CopiedUnit& unit : folder.units()) {
    if (unit.language != Language::Cuda) continue;
    DebugCall call{folder.compile_arguments(), unit.output(".debug.ptx")};
    if (recipe.relocatable) call.arguments.emplace_back("-rdc=true");
    call.arguments.insert(call.arguments.end(), {"-Xcompiler", "@" + unit.host_flags_file.string(),
                                                 "-std=" + recipe.standard, "-ptx", unit.source, "-o", call.output});
    calls.push_back(std::move(call));
  }
  const std::string arch = arch_that_keeps_variables(recipe.arch);
  const ToolRunner tools(debugging(toolchain, arch), folder.folder(), ending_.get_token());
  const ToolRunner own_tools(debugging(toolchain, recipe.arch), folder.folder(), ending_.get_token());
  compiled_ = std::async(std::launch::async, [tools, own_tools, calls, is_later = arch != recipe.arch] {
    std::vector<DebugCode> codes(calls.size());
    in_parallel(calls.size(), [&](std::size_t i) {
      codes[i] = compile_for_debugging(tools, calls[i]);
      if (is_later && codes[i].ptx.empty() && !codes[i].is_late) codes[i] = compile_for_names(own_tools, calls[i]);
    });
    return codes;
  });
}

void DebugCompile::cancel() {
  ending_.request_stop();
  compiled_.wait();
}

std::vector<DebugCode> DebugCompile::finish(const BuildFolder& folder) {
  const auto ordinary = std::chrono::steady_clock::now() - started_;
  if (compiled_.wait_for(kLeastPatience + kPatienceInOrdinaryCompiles * ordinary) != std::future_status::ready)
    cancel();
  std::vector<DebugCode> codes = compiled_.get();
  const std::vector<std::filesystem::path> paths = folder.paths();
  for (DebugCode& code : codes) {
    for (const std::string& spelled : paths_in_ptx(code.ptx)) {
      if (const std::int32_t index = folder.file_index(spelled); index >= 0)
        code.files.push_back({.path = paths[index], .spellings = {spelled}});
    }
  }
  return codes;
}

}  // namespace wg::build
