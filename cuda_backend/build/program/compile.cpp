#include "cuda_backend/build/program/compile.h"

#include <algorithm>
#include <chrono>
#include <future>

#include "cuda_backend/build/toolkit/in_parallel.h"
#include "cuda_backend/build/toolkit/kept_code.h"

namespace wg::build {
namespace {

std::vector<std::string> compile_arguments(const BuildSteps& build, const CopiedUnit& unit) {
  std::vector<std::string> arguments = build.folder.compile_arguments();
  if (build.recipe.relocatable) arguments.emplace_back("-rdc=true");
  arguments.insert(arguments.end(), {"-Xcompiler", "@" + unit.host_flags_file.string()});
  arguments.insert(arguments.end(), {"-keep", "-keep-dir", unit.output_folder, "-MD", "-MF", unit.output(".d")});
  arguments.insert(arguments.end(), {"-c", unit.source, "-o", unit.output(".o")});
  if (unit.language != Language::C) arguments.push_back("-std=" + build.recipe.standard);
  return arguments;
}

/// nvcc is done with a unit's device code long before its host code, so the cubin is disassembled meanwhile.
ToolResult compile_unit(const BuildSteps& build, const CopiedUnit& unit) {
  const std::filesystem::path fat_binary = build.folder.folder() / unit.output(".fatbin");
  std::filesystem::remove(fat_binary);
  std::future<ToolResult> compiling =
      std::async(std::launch::async, [&] { return build.tools.nvcc(compile_arguments(build, unit)); });
  while (compiling.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready) {
    if (!std::filesystem::exists(fat_binary)) continue;
    build.modules.start_disassembly(kept_unit(build.folder, unit, build.recipe.arch), build.tools.toolchain());
    break;
  }
  return compiling.get();
}

bool calls_into_another_unit(const ToolResult& result) {
  return result.err.find("Unresolved extern") != std::string::npos ||
         result.err.find("requires separate compilation mode") != std::string::npos;
}

/// Returns whether it has fetched a library whose headers the units lack.
bool fetch_missing_headers(BuildSteps& build, const std::vector<ToolResult>& results) {
  bool has_fetched = false;
  for (const ToolResult& result : results) {
    if (result.succeeded()) continue;
    for (const ToolMessage& message : parse_tool_messages(result.err + result.out)) {
      if (const auto feature = missing_gpu_feature(message.diagnostic.message, build.tools.toolchain().toolkit))
        has_fetched |= build.fetch(*feature->library);
    }
  }
  return has_fetched;
}

}  // namespace

bool compile_units(BuildSteps& build) {
  std::vector<ToolResult> results(build.folder.units().size());
  const auto compile_all = [&] {
    build.start_debug_compile();
    in_parallel(results.size(), [&](std::size_t i) { results[i] = compile_unit(build, build.folder.units()[i]); });
  };
  compile_all();
  while (build.recipe.target == Target::Gpu && fetch_missing_headers(build, results)) compile_all();
  if (!build.recipe.relocatable && std::ranges::any_of(results, calls_into_another_unit)) {
    build.recipe.relocatable = true;
    build.sink(Progress{.text = "Compiling again with relocatable device code", .fraction = 0.25F});
    compile_all();
  }
  build.folder.read_dependencies();
  for (const ToolResult& result : results) build.messages.collect(result);
  return std::ranges::all_of(results, &ToolResult::succeeded);
}

}  // namespace wg::build
