#include "cuda_backend/build/kernel_file/kernel_file.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nvrtc.h>

#include <algorithm>

#include "core/source/words.h"
#include "core/system/encodings.h"
#include "core/system/files.h"
#include "cuda_backend/build/inputs/includes.h"

namespace wg::build {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMaxScannedBytes = std::uintmax_t{1} << 20;
constexpr std::size_t kMaxScannedFiles = 200;

/// Headers that kernels include from habit, and of which NVRTC has what a kernel needs built in.
constexpr std::array kHabitualHeaders{
    "stdio.h",  "cstdio",  "stdlib.h", "cstdlib", "math.h",   "cmath",  "assert.h",       "cassert",
    "stddef.h", "cstddef", "stdint.h", "cstdint", "iostream", "cuda.h", "cuda_runtime.h", "device_launch_parameters.h"};
constexpr const char* kHabitualText = R"(#pragma once
typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long int64_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t; typedef unsigned long uint64_t;
)";

/// The files in `folders` that `file` includes, directly or not, whatever #if they stand under.
void add_included(const fs::path& file, const std::vector<fs::path>& folders,
                  const std::function<std::string(const fs::path&)>& read, std::vector<fs::path>& found) {
  for (const Include& include : includes_in(read(file))) {
    std::vector<fs::path> places = folders;
    if (include.is_quoted) places.insert(places.begin(), file.parent_path());
    for (const fs::path& place : places) {
      const fs::path header = place / include.name;
      std::error_code error;
      if (fs::file_size(header, error) > kMaxScannedBytes || error) continue;
      const auto is_it = [&](const fs::path& other) { return fs::equivalent(other, header, error); };
      if (found.size() < kMaxScannedFiles && std::ranges::none_of(found, is_it)) {
        found.push_back(header);
        add_included(header, folders, read, found);
      }
      break;
    }
  }
}

bool may_define_main(Words words) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    // Test and benchmark libraries define it with a macro.
    if (begins_with(words.subspan(i), {"main", "("}) || words[i].text.ends_with("_MAIN")) return true;
  }
  return false;
}

#define WG_NVRTC(name) reinterpret_cast<decltype(&(name))>(dlsym(library, #name))

/// Whether a string in the code starts with the folder. PTX writes strings as lists of bytes.
bool spells_out(const std::string& ptx, const fs::path& folder) {
  const std::vector<unsigned char> bytes(folder.native().begin(), folder.native().end());
  return ptx.find(fmt::format("{}", fmt::join(bytes, ", "))) != std::string::npos;
}

/// Empty if the toolkit has no NVRTC, or NVRTC refuses the file. Else the PTX is in `result.out`.
std::optional<CompiledKernel> compile_with_nvrtc(const std::string& expression, const Recipe& recipe,
                                                 const BuildFolder& build_folder, const Toolkit& toolkit) {
  const fs::path file = toolkit.runtime_folder / fmt::format("libnvrtc.so.{}", toolkit.version / 1000);
  // Never closed: the next edit needs it again.
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr || !recipe.pre_includes.empty()) return std::nullopt;
  std::vector<std::string> words = {"-arch=compute_" + recipe.arch.substr(3), "-std=" + recipe.standard,
                                    recipe.debug ? "-G" : "-lineinfo"};
  // Its cache starts the driver, and never has an edited file.
  words.emplace_back("--no-cache");
  for (const std::string& definition : recipe.defines) words.push_back("-D" + definition);
  for (const fs::path& folder : build_folder.header_folders())
    words.push_back("-I" + (build_folder.folder() / folder).string());
  for (const char* folder : {"include", "include/cccl"})
    words.push_back("-I" + (toolkit.runtime_folder.parent_path() / folder).string());
  words.insert(words.end(), recipe.flags.begin(), recipe.flags.end());
  std::vector<const char*> options(words.size());
  std::ranges::transform(words, options.begin(), &std::string::c_str);

  const fs::path source = build_folder.folder() / build_folder.units().front().source;
  const std::vector<const char*> texts(kHabitualHeaders.size(), kHabitualText);
  nvrtcProgram program = nullptr;
  if (WG_NVRTC(nvrtcCreateProgram)(&program, read_file(source).c_str(), source.c_str(), static_cast<int>(texts.size()),
                                   texts.data(), kHabitualHeaders.data()) != NVRTC_SUCCESS) {
    return std::nullopt;
  }
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, WG_NVRTC(nvrtcDestroyProgram));
  const char* symbol = nullptr;
  if (WG_NVRTC(nvrtcAddNameExpression)(program, expression.c_str()) != NVRTC_SUCCESS ||
      WG_NVRTC(nvrtcCompileProgram)(program, static_cast<int>(options.size()), options.data()) != NVRTC_SUCCESS ||
      WG_NVRTC(nvrtcGetLoweredName)(program, expression.c_str(), &symbol) != NVRTC_SUCCESS) {
    return std::nullopt;
  }
  const auto fetch = [&](auto get_size, auto get) {
    std::size_t bytes = 1;
    get_size(program, &bytes);
    std::string text(bytes, '\0');
    get(program, text.data());
    text.pop_back();
    return text;
  };
  return CompiledKernel{{.out = fetch(WG_NVRTC(nvrtcGetPTXSize), WG_NVRTC(nvrtcGetPTX)),
                         .err = fetch(WG_NVRTC(nvrtcGetProgramLogSize), WG_NVRTC(nvrtcGetProgramLog))},
                        symbol};
}

CompiledKernel compile_with_nvcc(const std::string& expression, const Recipe& recipe, const BuildFolder& build_folder,
                                 const ToolRunner& tools) {
  const CopiedUnit& unit = build_folder.units().front();
  std::vector<std::string> arguments = build_folder.compile_arguments();
  arguments.insert(arguments.end(), {"-Xcompiler", "@" + unit.host_flags_file.string(), "-std=" + recipe.standard,
                                     "-ptx", unit.source, "-o", unit.output(".ptx")});
  CompiledKernel compiled{tools.nvcc(arguments)};
  if (!compiled.result.succeeded()) return compiled;
  std::string& ptx = compiled.result.out = read_file(build_folder.folder() / unit.output(".ptx"));
  constexpr std::string_view kMark = " warpglass_kernel = ";
  const std::size_t mark = ptx.find(kMark);
  if (mark == std::string::npos) throw BuildError(fmt::format("nvcc made no code for {}.", expression));
  const std::size_t start = ptx.rfind('\n', mark) + 1;
  const std::size_t end = ptx.find(';', mark);
  compiled.symbol = ptx.substr(mark + kMark.size(), end - mark - kMark.size());
  ptx.erase(start, end + 1 - start);
  return compiled;
}

}  // namespace

bool is_kernel_file(const BuildOptions& options) {
  const Recipe recipe = make_recipe(options);
  const auto may_hold_main = [](const std::string& library) { return library.find("main") != std::string::npos; };
  const Source& source = recipe.sources.front();
  if (recipe.sources.size() != 1 || source.language != Language::Cuda || !recipe.link_files.empty() ||
      std::ranges::any_of(recipe.libraries, may_hold_main) || fs::file_size(source.path) > kMaxScannedBytes) {
    return false;
  }
  const auto read = [&](const fs::path& file) { return displayable_text(recipe.bytes_of(file)); };
  if (may_define_main(words_of(read(source.path)))) return false;
  std::vector<fs::path> files = {source.path};
  add_included(source.path, recipe.include_folders, read, files);
  bool has_kernel = false;
  for (const fs::path& file : files) {
    const std::string text = read(file);
    const std::vector<Word> words = words_of(text);
    if (may_define_main(words)) return false;
    has_kernel = has_kernel || std::ranges::find(words, "__global__", &Word::text) != words.end();
  }
  return has_kernel;
}

void note_included_files(BuildFolder& build_folder) {
  std::vector<fs::path> folders;
  for (const fs::path& folder : build_folder.header_folders()) folders.push_back(build_folder.folder() / folder);
  std::vector<fs::path> headers;
  add_included(build_folder.folder() / build_folder.units().front().source, folders, read_file, headers);
  for (const fs::path& header : headers) build_folder.note_header_of_all(header.native());
}

/// A variable that holds the kernel's address makes nvcc instantiate it and tell its symbol.
void name_kernel(const std::string& expression, const BuildFolder& build_folder) {
  const fs::path source = build_folder.folder() / build_folder.units().front().source;
  write_file(source,
             read_file(source) +
                 fmt::format("\n\n#ifndef __CUDACC_RTC__\n#line 1 \"the launch form\"\n"
                             "extern \"C\" {{ __device__ const void* warpglass_kernel = (const void*){}; }}\n#endif\n",
                             expression));
}

CompiledKernel compile_kernel(const std::string& expression, const Recipe& recipe, const BuildFolder& build_folder,
                              const ToolRunner& tools) {
  const Toolkit& toolkit = tools.toolchain().toolkit;
  std::optional<CompiledKernel> quick = compile_with_nvrtc(expression, recipe, build_folder, toolkit);
  // NVRTC has no way to make __FILE__ the user's name, and what a kernel prints ends up in the recording.
  if (quick && (spells_out(quick->result.out, build_folder.folder()) ||
                spells_out(quick->result.out, toolkit.runtime_folder.parent_path())))
    quick.reset();
  CompiledKernel compiled = quick ? std::move(*quick) : compile_with_nvcc(expression, recipe, build_folder, tools);
  if (!compiled.result.succeeded()) return compiled;
  const CopiedUnit& unit = build_folder.units().front();
  write_file(build_folder.folder() / unit.output(".ptx"), compiled.result.out);
  const std::string warnings = std::move(compiled.result.err);
  std::vector<std::string> arguments = {"-fatbin",   unit.output(".ptx"), "-o", unit.output(".fatbin"), "-keep",
                                        "-keep-dir", unit.output_folder};
  // Only the kernels in the cubin get clones, which take far longer to assemble than they do.
  if (is_plain(compiled.symbol)) arguments.insert(arguments.end(), {"-Xptxas", "--entry=" + compiled.symbol});
  compiled.result = tools.nvcc(arguments);
  compiled.result.err.insert(0, warnings + "\n");
  return compiled;
}

}  // namespace wg::build
