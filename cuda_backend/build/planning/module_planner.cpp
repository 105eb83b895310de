#include "cuda_backend/build/planning/module_planner.h"

#include <chrono>
#include <functional>
#include <optional>

#include "cuda_backend/instrument/facts/print_formats.h"
#include "cuda_backend/twin/twin.h"

namespace wg::build {
namespace {

/// Clones that are being assembled on the guess that ptxas fused nothing. They serve only if the real ones turn out to
/// have the very same text.
class GuessedImage {
 public:
  using Assemble = std::function<std::string(const instrument::InstrumentedModule&, const std::stop_token&)>;

  GuessedImage(instrument::InstrumentedModule guess, const Assemble& assemble, const std::stop_token& stop)
      : guess_(std::move(guess)),
        on_stop_(stop, [this] { ending_.request_stop(); }),
        image_(std::async(std::launch::async, assemble, std::cref(guess_), ending_.get_token())) {}
  GuessedImage(const GuessedImage&) = delete;
  GuessedImage& operator=(const GuessedImage&) = delete;
  ~GuessedImage() { ending_.request_stop(); }

  /// Blocks if the guess was right, and else drops it.
  [[nodiscard]] std::optional<std::string> take_for(const instrument::InstrumentedModule& module) {
    if (module.ptx == guess_.ptx) return image_.get();
    ending_.request_stop();
    return std::nullopt;
  }

 private:
  instrument::InstrumentedModule guess_;
  std::stop_source ending_;
  std::stop_callback<std::function<void()>> on_stop_;
  std::future<std::string> image_;
};

}  // namespace

void ModulePlanner::start_disassembly(const UnitCode& unit, const Toolchain& toolchain) {
  if (has_kernels(unit)) std::ignore = disassembly_of(unit, toolchain);
}

ModulePlanner::Disassembly ModulePlanner::disassembly_of(const UnitCode& unit, const Toolchain& toolchain) {
  const CacheKey key = disassembly_key(unit, toolchain);
  const std::scoped_lock lock(mutex_);
  Disassembly& disassembly = disassemblies_[key.name()];
  if (disassembly.valid()) return disassembly;
  if (std::optional<std::string> text = cache_.find(key)) {
    std::promise<std::string> ready;
    ready.set_value(std::move(*text));
    return disassembly = ready.get_future();
  }
  return disassembly = std::async(std::launch::async, [this, key, unit, toolchain] {
           std::string text = tools_.disassemble(unit, toolchain, stop_);
           cache_.store(key, text);
           return text;
         });
}

instrument::ModuleInput ModulePlanner::input_of(const ModuleJob& job) {
  instrument::ModuleInput input{.relocatable = job.is_relocatable(),
                                .files = job.files,
                                .file_index = [&job](std::string_view path) { return job.file_index(path); }};
  for (const UnitCode& unit : job.code.units) input.units.push_back({.ptx = unit.ptx});
  if (job.has_kernels()) input.resource_usage = tools_.resource_usage(job, stop_);
  return input;
}

std::string ModulePlanner::image_of(const ModuleJob& job, const instrument::InstrumentedModule& module,
                                    const std::string& usage, const std::stop_token& stop) {
  return cache_.find_or_make(image_key(job, module.ptx), [&] { return tools_.assemble(job, module, usage, stop); });
}

PlannedModule ModulePlanner::make_plan(const ModuleJob& job) {
  std::vector<Disassembly> disassemblies;
  if (job.has_kernels()) {
    for (const UnitCode& unit : job.code.units) disassemblies.push_back(disassembly_of(unit, job.toolchain));
  }
  instrument::ModuleInput input = input_of(job);
  const GuessedImage::Assemble assemble = [&](const instrument::InstrumentedModule& module,
                                              const std::stop_token& stop) {
    return image_of(job, module, input.resource_usage, stop);
  };
  std::optional<GuessedImage> guessed;
  if (job.target == Target::Gpu && disassemblies.size() == 1 &&
      disassemblies.front().wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
    guessed.emplace(instrument::instrument_module(input), assemble, stop_);
  }
  for (std::size_t i = 0; i < disassemblies.size(); ++i) input.units[i].disassembly = disassemblies[i].get();
  job.debug.get().add_to(input);

  PlannedModule planned;
  if (job.target == Target::Cpu) {
    planned.plan = std::make_unique<ModulePlan>(instrument::plan_for_cpu(input));
  } else {
    instrument::InstrumentedModule module = instrument::instrument_module(input);
    std::optional<std::string> image = guessed ? guessed->take_for(module) : std::nullopt;
    module.plan.image = image ? std::move(*image) : assemble(module, stop_);
    planned.plan = std::make_unique<ModulePlan>(std::move(module.plan));
  }
  planned.warnings = instrument::format_warnings(input);
  return planned;
}

PlannedModule ModulePlanner::plan(const ModuleJob& job) {
  const CacheKey key = plan_key(job);
  if (const std::optional<std::string> bytes = cache_.find(key)) return unpack_table<PlannedModule>(*bytes);
  PlannedModule planned = make_plan(job);
  if (!job.debug.get().is_late) cache_.store(key, pack_table(planned));
  return planned;
}

ModulePlan ModulePlanner::plan_twin(const ModuleJob& job, const std::string& symbol) {
  // It keeps the kernel's resource usage, so that it gets no more registers and fits wherever the kernel does.
  instrument::ModuleInput input = input_of(job);
  job.debug.get().add_to(input);
  twin::TwinCode code = twin::write_twin(input, symbol);
  input.is_twin = true;
  for (std::size_t i = 0; i < code.ptx.size(); ++i) input.units[i].ptx = std::move(code.ptx[i]);

  ModulePlan plan;
  if (job.target == Target::Cpu) {
    plan = instrument::plan_for_cpu(input);
  } else {
    instrument::InstrumentedModule module = instrument::instrument_module(input);
    ModuleJob optimised = job;
    optimised.is_twin = true;
    std::erase(optimised.toolchain.flags, "-G");
    module.plan.image = image_of(optimised, module, input.resource_usage, stop_);
    plan = std::move(module.plan);
  }
  twin::add_twin(plan, std::move(code.twin));
  return plan;
}

ModulePlan ModulePlanner::draft(const ModuleJob& job) { return instrument::plan_for_cpu(input_of(job)); }

}  // namespace wg::build
