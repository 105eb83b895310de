#include "cuda_backend/build/planning/module_tools.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "core/system/files.h"
#include "cuda_backend/instrument/facts/machine_code.h"

namespace wg::build {
namespace {

namespace fs = std::filesystem;

using instrument::ResourceUsages;

class CoreInUse {
 public:
  explicit CoreInUse(std::counting_semaphore<>& free_cores) : free_cores_(free_cores) { free_cores_.acquire(); }
  CoreInUse(const CoreInUse&) = delete;
  CoreInUse& operator=(const CoreInUse&) = delete;
  ~CoreInUse() { free_cores_.release(); }

 private:
  std::counting_semaphore<>& free_cores_;
};

std::string output_of(ToolResult result, const char* tool) {
  if (result.succeeded()) return std::move(result.out);
  const std::string words = result.err + result.out;
  const std::size_t error = words.find("error");
  const std::size_t start = error == std::string::npos ? 0 : words.rfind('\n', error) + 1;
  constexpr std::size_t kMaxLength = 400;
  throw std::runtime_error(fmt::format("{} failed with status {}: {}", tool, result.status.code,
                                       words.substr(start, std::min(words.find('\n', start) - start, kMaxLength))));
}

/// Returns the file's absolute path, of which a message for the user keeps only the name.
fs::path put_file(const ToolRunner& tools, const fs::path& name, std::string_view bytes) {
  fs::path path = tools.folder() / name;
  fs::create_directories(path.parent_path());
  write_file(path, bytes);
  return path;
}

fs::path put_probed_ptx(const ToolRunner& tools, const ModuleJob& job, std::size_t unit, std::string_view ptx) {
  return put_file(tools, fmt::format("unit-{}/{}_probed.ptx", unit, job.code.units[unit].stem), ptx);
}

/// nvcc hands names to a shell, so it gets links in place of any that are not plain.
void add_link_inputs(std::vector<std::string>& arguments, const ToolRunner& tools) {
  const auto plain = [&](const fs::path& path, const fs::path& extension) {
    if (is_plain(path.native())) return path.string();
    const fs::path link = tools.folder() / fmt::format("input-{}{}", arguments.size(), extension.string());
    fs::create_symlink(path, link);
    return link.string();
  };
  const LinkInputs& inputs = tools.toolchain().link_inputs;
  for (const fs::path& file : inputs.files) arguments.push_back(plain(file, file.extension()));
  for (const fs::path& folder : inputs.folders) arguments.push_back("-L" + plain(folder, ""));
  for (const std::string& library : inputs.libraries) arguments.push_back("-l" + library);
}

/// Exempts each kernel that needs more than `limit` from -maxrregcount, by giving it a limit of its own.
std::string with_own_register_limits(std::string ptx, const ResourceUsages& kernels, std::uint32_t limit) {
  for (const auto& [symbol, usage] : kernels) {
    if (usage.registers <= limit) continue;
    const std::string start = ".entry " + symbol + "(";
    for (std::size_t at = ptx.find(start); at != std::string::npos; at = ptx.find(start, at + 1)) {
      const std::size_t end = ptx.find_first_of("{;", at);
      if (end == std::string::npos || ptx[end] == ';') continue;
      const std::string_view header = std::string_view(ptx).substr(at, end - at);
      if (header.find(".maxn") == std::string_view::npos)
        ptx.insert(end, fmt::format(".maxnreg {}\n", usage.registers));
    }
  }
  return ptx;
}

/// A relocatable function gets its registers without regard to its callers, and the linker refuses one that has more
/// than a calling clone may use. So functions are held to what every clone can afford.
void assemble_and_link(const ToolRunner& tools, const ModuleJob& job, const instrument::InstrumentedModule& module,
                       const ResourceUsages& original, const fs::path& image) {
  std::uint32_t fewest = instrument::kMaxRegisters;
  for (const KernelPlan& kernel : module.plan.kernels) fewest = std::min(fewest, original.at(kernel.symbol).registers);
  const std::uint32_t limit = std::max(fewest, instrument::kRegistersOfEveryClone);

  std::vector<std::string> arguments = {"-rdc=true", "-dlink", "-fatbin", "-o", image};
  for (std::size_t i = 0; i < job.code.units.size(); ++i) {
    const fs::path ptx = put_probed_ptx(tools, job, i, with_own_register_limits(module.ptx.at(i), original, limit));
    arguments.push_back(fs::path(ptx).replace_extension(".cubin"));
    output_of(tools.nvcc({"-rdc=true", fmt::format("-maxrregcount={}", limit), "-cubin", ptx, "-o", arguments.back()}),
              "ptxas");
  }
  add_link_inputs(arguments, tools);
  output_of(tools.nvcc(arguments), "nvlink");

  if (job.is_twin) return;
  // Times and occupancy are taken from the original kernels in this image, so those must still fit as they did.
  const ResourceUsages now = instrument::parse_resource_usage(output_of(tools.resource_usage(image), "cuobjdump"));
  for (const KernelPlan& kernel : module.plan.kernels) {
    if (instrument::register_limit(now.at(kernel.symbol).registers) !=
        instrument::register_limit(original.at(kernel.symbol).registers)) {
      throw std::runtime_error(
          fmt::format("with relocatable device code, the probes would change {} from {} to {} registers",
                      kernel.kernel->name, original.at(kernel.symbol).registers, now.at(kernel.symbol).registers));
    }
  }
}

}  // namespace

// With fewer than two, clones that are assembled on a guess could hold up the disassembly that they wait for.
ModuleTools::ModuleTools() : free_cores_(std::max(2U, std::thread::hardware_concurrency())) {}

ToolRunner ModuleTools::new_runner(const Toolchain& toolchain, const std::stop_token& stop) {
  std::call_once(has_folder_, [this] { folder_.emplace(); });
  const fs::path folder = folder_->path() / std::to_string(runners_++);
  fs::create_directory(folder);
  return {toolchain, folder, stop};
}

std::string ModuleTools::disassemble(const UnitCode& unit, const Toolchain& toolchain, const std::stop_token& stop) {
  const CoreInUse core(free_cores_);
  const ToolRunner tools = new_runner(toolchain, stop);
  const fs::path cubin = put_file(tools, unit.stem + ".cubin", unit.cubin);
  if (unit.ptx.find("brx.idx") == std::string::npos) {
    std::string text = output_of(tools.disassemble(cubin, false), "nvdisasm");
    // ptxas may make a jump table that the PTX does not have.
    if (text.find(" BRX") == std::string::npos) return text;
  }
  return output_of(tools.disassemble(cubin, true), "nvdisasm");
}

std::string ModuleTools::resource_usage(const ModuleJob& job, const std::stop_token& stop) {
  // This takes a few milliseconds, so it waits for no core.
  const ToolRunner tools = new_runner(job.toolchain, stop);
  const UnitCode& unit = job.code.units.front();
  const std::string& cubin = job.is_relocatable() ? job.code.linked_cubin : unit.cubin;
  return output_of(tools.resource_usage(put_file(tools, unit.stem + ".cubin", cubin)), "cuobjdump");
}

std::string ModuleTools::assemble(const ModuleJob& job, const instrument::InstrumentedModule& module,
                                  const std::string& usage, const std::stop_token& stop) {
  const CoreInUse core(free_cores_);
  const ToolRunner tools = new_runner(job.toolchain, stop);
  const fs::path image = tools.folder() / "probed.fatbin";
  if (job.is_relocatable()) {
    assemble_and_link(tools, job, module, instrument::parse_resource_usage(usage), image);
  } else {
    const fs::path ptx = put_probed_ptx(tools, job, 0, module.ptx.at(0));
    output_of(tools.nvcc({"-fatbin", "-Xptxas=--split-compile=0", ptx, "-o", image}), "ptxas");
  }
  return read_file(image);
}

}  // namespace wg::build
