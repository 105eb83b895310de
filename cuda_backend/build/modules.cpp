#include "cuda_backend/build/modules.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>

#include "core/system/encodings.h"
#include "core/system/files.h"
#include "cuda_backend/instrument/facts/machine_code.h"
#include "cuda_backend/instrument/facts/print_formats.h"
#include "cuda_backend/instrument/instrument.h"

namespace wg::build {
namespace {

namespace fs = std::filesystem;

using instrument::ResourceUsages;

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

/// One image that the program registers, on its way to an instrumented one.
struct Module {
  std::vector<const CopiedUnit*> units;
  /// The path of the original image, less ".fatbin".
  fs::path original;
  instrument::ModuleInput input;
  instrument::InstrumentedModule result;
  /// Why the module has no plan. Empty while all is well.
  std::string failure;

  void add_to(PlannedProgram& program) {
    program.plan.modules.push_back(std::move(result.plan));
    std::ranges::move(instrument::format_warnings(input), std::back_inserter(program.warnings));
  }

  [[nodiscard]] bool has_kernels() const {
    return std::ranges::any_of(input.units, [](const instrument::CompiledUnit& unit) {
      return unit.ptx.find(".entry ") != std::string::npos;
    });
  }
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

class Instrumenter {
 public:
  Instrumenter(const Recipe& recipe, const BuildFolder& build_folder, const Tools& tools)
      : recipe_(recipe), build_folder_(build_folder), tools_(tools) {}

  [[nodiscard]] std::vector<Module> find_modules(const fs::path& linked) const {
    std::vector<Module> modules;
    for (const CopiedUnit& unit : build_folder_.units()) {
      if (unit.language != Language::Cuda) continue;
      if (modules.empty() || !recipe_.relocatable) {
        modules.push_back({.original = recipe_.relocatable ? linked : unit.output("")});
      }
      modules.back().units.push_back(&unit);
      modules.back().input.units.push_back({.ptx = read_file(build_folder_.folder() / unit.output(".ptx"))});
    }
    return modules;
  }

  void inspect(Module& module) const {
    if (!module.has_kernels()) return;
    in_parallel(module.units.size() + 1, [&](std::size_t i) {
      if (i == module.units.size()) {
        module.input.resource_usage =
            output_of(tools_.resource_usage(tools_.cubin(recipe_, module.original)), "cuobjdump");
      } else {
        module.input.units[i].disassembly =
            output_of(tools_.disassemble(tools_.cubin(recipe_, module.units[i]->output(""))), "nvdisasm");
      }
    });
  }

  /// For the GPU engine, this adds the probes too.
  void make_plan(Module& module, std::uint32_t first_kernel_id) const {
    module.input.relocatable = recipe_.relocatable;
    module.input.files = build_folder_.files();
    module.input.file_index = [this](std::string_view path) { return build_folder_.file_index(path); };
    module.input.first_kernel_id = first_kernel_id;
    if (recipe_.target == Target::Gpu) {
      module.result = instrument::instrument_module(module.input);
    } else {
      module.result.plan = instrument::plan_for_cpu(module.input);
    }
    const std::string original = read_file(build_folder_.folder() / fs::path(module.original).concat(".fatbin"));
    module.result.plan.original_hash = XXH3_64bits(original.data(), original.size());
  }

  void assemble(Module& module, std::size_t number, const fs::path& output_folder) const {
    ModulePlan& plan = module.result.plan;
    plan.image_file = fmt::format("module-{}.fatbin", number);

    const fs::path image = output_folder / plan.image_file;
    if (recipe_.relocatable) {
      assemble_and_link(module, image);
    } else {
      const fs::path ptx = write_ptx(*module.units.front(), module.result.ptx.at(0));
      output_of(tools_.nvcc(recipe_, {"-fatbin", "-Xptxas=--split-compile=0", ptx, "-o", image}), "ptxas");
    }
  }

 private:
  [[nodiscard]] fs::path write_ptx(const CopiedUnit& unit, const std::string& text) const {
    fs::path ptx = unit.output("_probed.ptx");
    write_file(build_folder_.folder() / ptx, text);
    return ptx;
  }

  /// A relocatable function gets its registers without regard to its callers, and the linker refuses one that has more
  /// than a calling clone may use. So functions are held to what every clone can afford.
  void assemble_and_link(const Module& module, const fs::path& image) const {
    const ResourceUsages original = instrument::parse_resource_usage(module.input.resource_usage);
    std::uint32_t fewest = instrument::kMaxRegisters;
    for (const KernelPlan& kernel : module.result.plan.kernels)
      fewest = std::min(fewest, original.at(kernel.symbol).registers);
    const std::uint32_t limit = std::max(fewest, instrument::kRegistersOfEveryClone);

    std::vector<std::string> arguments = {"-dlink", "-fatbin", "-o", image};
    for (std::size_t i = 0; i < module.units.size(); ++i) {
      const fs::path ptx =
          write_ptx(*module.units[i], with_own_register_limits(module.result.ptx.at(i), original, limit));
      arguments.push_back(module.units[i]->output("_probed.cubin"));
      output_of(tools_.nvcc(recipe_, {fmt::format("-maxrregcount={}", limit), "-cubin", ptx, "-o", arguments.back()}),
                "ptxas");
    }
    arguments.insert(arguments.end(), build_folder_.link_arguments().begin(), build_folder_.link_arguments().end());
    output_of(tools_.nvcc(recipe_, arguments), "nvlink");

    // Times and occupancy are taken from the original kernels in this image, so those must still fit as they did.
    const ResourceUsages now = instrument::parse_resource_usage(output_of(tools_.resource_usage(image), "cuobjdump"));
    for (const KernelPlan& kernel : module.result.plan.kernels) {
      if (instrument::register_limit(now.at(kernel.symbol).registers) !=
          instrument::register_limit(original.at(kernel.symbol).registers)) {
        throw std::runtime_error(
            fmt::format("with relocatable device code, the probes would change {} from {} to {} registers",
                        kernel.kernel->name, original.at(kernel.symbol).registers, now.at(kernel.symbol).registers));
      }
    }
  }

  const Recipe& recipe_;
  const BuildFolder& build_folder_;
  const Tools& tools_;
};

/// Notes a failure in the module, and skips the steps after one.
template <class Step>
void attempt(Module& module, Step step) {
  if (!module.failure.empty()) return;
  try {
    step();
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    module.failure = error.what();
  }
}

void plan_modules(const Instrumenter& instrumenter, std::vector<Module>& modules) {
  in_parallel(modules.size(), [&](std::size_t i) { attempt(modules[i], [&] { instrumenter.inspect(modules[i]); }); });
  std::uint32_t kernel_count = 0;
  for (Module& module : modules) {
    attempt(module, [&] { instrumenter.make_plan(module, kernel_count); });
    kernel_count += static_cast<std::uint32_t>(module.result.plan.kernels.size());
  }
}

}  // namespace

PlannedProgram instrument_program(const Recipe& recipe, const BuildFolder& build_folder, const Tools& tools,
                                  const fs::path& linked, const fs::path& output_folder) {
  const Instrumenter instrumenter(recipe, build_folder, tools);
  std::vector<Module> modules = instrumenter.find_modules(linked);
  std::erase_if(modules, [](const Module& module) { return !module.has_kernels(); });
  plan_modules(instrumenter, modules);
  in_parallel(modules.size(), [&](std::size_t i) {
    attempt(modules[i], [&] { instrumenter.assemble(modules[i], i, output_folder); });
  });

  // A failure costs the module its probes, never the user the run.
  PlannedProgram program;
  for (Module& module : modules) {
    if (module.failure.empty()) {
      module.add_to(program);
      continue;
    }
    program.warnings.push_back({.severity = Severity::Warning,
                                .file_name = module.units.front()->name,
                                .message = "its kernels run untouched, because Warpglass could not instrument them: " +
                                           displayable_text(build_folder.in_users_terms(module.failure))});
  }
  return program;
}

PlannedProgram plan_program_for_cpu(const Recipe& recipe, const BuildFolder& build_folder, const Tools& tools,
                                    const fs::path& linked) {
  const Instrumenter instrumenter(recipe, build_folder, tools);
  std::vector<Module> modules = instrumenter.find_modules(linked);
  plan_modules(instrumenter, modules);
  PlannedProgram program;
  for (Module& module : modules) {
    if (!module.failure.empty()) {
      throw BuildError(fmt::format("The CPU engine cannot read the device code of {}: {}.", module.units.front()->name,
                                   displayable_text(build_folder.in_users_terms(module.failure))));
    }
    module.add_to(program);
  }
  return program;
}

}  // namespace wg::build
