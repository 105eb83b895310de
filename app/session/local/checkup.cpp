#include "app/session/local/checkup.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <optional>
#include <stdexcept>

#include "app/session/local/engine_choice.h"
#include "app/session/local/profile_file.h"
#include "core/system/process.h"
#include "cuda_backend/build/builder.h"
#include "cuda_backend/build/driver/driver.h"
#include "cuda_backend/build/toolkit/toolkit.h"

namespace wg::app {
namespace {

std::string version_output(const std::filesystem::path& tool) {
  const ToolResult result = run_to_end({.executable = tool, .arguments = {"--version"}});
  if (!result.succeeded()) {
    throw std::runtime_error(fmt::format("{} does not run ({}). Install it again.", tool.string(),
                                         result.err.substr(0, result.err.find('\n'))));
  }
  return result.out;
}

bool examine_tools(Checkup& checkup) {
  build::Toolkit toolkit;
  const bool has_toolkit = checkup.examine("CUDA toolkit", [&] {
    toolkit = build::find_toolkit();
    version_output(toolkit.nvcc);
    return fmt::format("CUDA {}, {}", build::cuda_version_text(toolkit.version), toolkit.nvcc.string());
  });
  const bool has_compiler = checkup.examine("Host compiler", [&] {
    const std::string version = version_output(build::find_host_compiler(toolkit));
    return version.substr(0, version.find('\n'));
  });
  const bool has_folder = lets_programs_run(temp_parent()) || checkup.examine("Temporary folder", [] {
    require_runnable_temp();
    return temp_parent().string();
  });
  return has_toolkit && has_compiler && has_folder;
}

bool examine_gpu(Checkup& checkup) {
  const build::DriverFacts facts = build::query_driver();
  const std::optional<build::GpuProblem> problem = build::find_problem(facts);
  const bool device_at_fault = problem && (problem->kind == build::GpuProblemKind::NoDevice ||
                                           problem->kind == build::GpuProblemKind::OldDevice);
  checkup.examine("NVIDIA driver", [&] {
    if (problem && !device_at_fault) throw std::runtime_error(problem->message());
    return "runs CUDA up to " + build::cuda_version_text(facts.cuda_version);
  });
  checkup.examine("GPU", [&] {
    if (device_at_fault) throw std::runtime_error(problem->message());
    if (!facts.gpu) throw std::runtime_error("None can be seen without a working driver.");
    return fmt::format("{} ({})", facts.gpu->name, facts.gpu->arch());
  });
  return !problem;
}

bool examine_cpu_engine(Checkup& checkup) {
  return checkup.examine("CPU engine", [] {
    build::require_engine(build::Target::Cpu);
    std::ignore = find_profile(kDefaultProfile, profile_folder());
    return fmt::format("simulates {}", fmt::join(profile_names(profile_folder()), ", "));
  });
}

const char* conclusion(bool can_build, bool has_gpu, bool has_cpu_engine) {
  if (!can_build || (!has_gpu && !has_cpu_engine)) return "Programs cannot be run here yet. Recordings open.";
  if (!has_gpu) {
    return "Programs run on the CPU engine, which simulates a GPU. Measured times need an NVIDIA GPU, Turing or newer.";
  }
  return has_cpu_engine ? "Programs run on the GPU, or with --engine cpu on a simulated one."
                        : "Programs run on the GPU.";
}

}  // namespace

Checkup examine_machine() {
  Checkup checkup;
  const bool can_build = examine_tools(checkup);
  const bool has_gpu = examine_gpu(checkup);
  const bool has_cpu_engine = examine_cpu_engine(checkup);
  checkup.can_run = can_build && (has_gpu || has_cpu_engine);
  checkup.conclusion = conclusion(can_build, has_gpu, has_cpu_engine);
  return checkup;
}

}  // namespace wg::app
