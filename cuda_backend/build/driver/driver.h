// Whether there is a GPU to run on. The driver is loaded at run time, so Warpglass starts without one.
#pragma once

#include <optional>
#include <string>

namespace wg::build {

struct GpuIdentity {
  std::string name;
  int compute_major = 0;
  int compute_minor = 0;
  /// Its place on the bus, if it is set to run one program at a time. Else empty.
  std::string exclusive_name;

  /// Such as "sm_90".
  [[nodiscard]] std::string arch() const;
};

/// What the driver said, before any judgement.
struct DriverFacts {
  bool loaded = false;
  /// The newest CUDA that the driver runs, such as 13000 for 13.0.
  int cuda_version = 0;
  /// The driver's words, if it failed to start for another reason than having no device.
  std::string start_error;
  /// Device 0.
  std::optional<GpuIdentity> gpu;
};

enum class GpuProblemKind { NoDriver, OldDriver, DriverFailed, NoDevice, OldDevice };

struct GpuProblem {
  GpuProblemKind kind;
  /// What is wrong, and how to fix it; a sentence each.
  std::string cause;
  std::string remedy;

  [[nodiscard]] std::string message() const { return cause + " " + remedy; }
};

[[nodiscard]] DriverFacts query_driver();

/// Empty if the GPU engine can run programs on `facts.gpu`.
[[nodiscard]] std::optional<GpuProblem> find_problem(const DriverFacts& facts);

/// 13000 as "13.0".
[[nodiscard]] std::string cuda_version_text(int version);

}  // namespace wg::build
