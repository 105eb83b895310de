#include "app/session/local/engine_choice.h"

#include <stdexcept>

#include "app/session/local/profile_file.h"
#include "cuda_backend/build/driver/driver.h"

namespace wg::app {
namespace {

ChosenEngine cpu_engine(const SessionOptions& options, std::string reason) {
  GpuProfile profile = find_profile(options.gpu_profile.value_or(kDefaultProfile), profile_folder());
  std::string arch = "sm_" + std::to_string(profile.architecture());
  return {.profile = std::move(profile.json), .arch = std::move(arch), .reason = std::move(reason)};
}

}  // namespace

ChosenEngine choose_engine(const SessionOptions& options) {
  if (options.engine == EngineChoice::Cpu) return cpu_engine(options, "");
  if (options.gpu_profile) {
    if (options.engine == EngineChoice::Auto) return cpu_engine(options, "--gpu names a GPU to simulate.");
    throw std::runtime_error(
        "--gpu names a GPU for the CPU engine to simulate, so it cannot go with --engine gpu. CUDA_VISIBLE_DEVICES "
        "chooses among real ones.");
  }
  const build::DriverFacts driver = build::query_driver();
  const std::optional<build::GpuProblem> problem = build::find_problem(driver);
  if (!problem) return {.arch = driver.gpu->arch(), .exclusive_gpu = driver.gpu->exclusive_name};
  if (options.engine == EngineChoice::Auto) return cpu_engine(options, problem->cause);
  return {.refusal = problem->message() + " --engine cpu needs no GPU."};
}

bool gpu_is_usable() { return !build::find_problem(build::query_driver()); }

}  // namespace wg::app
