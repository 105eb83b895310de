// Which engine runs a program, and on which GPU.
#pragma once

#include <optional>
#include <string>

#include "app/session/session.h"

namespace wg::app {

struct ChosenEngine {
  /// The JSON of the GPU that the CPU engine simulates. Absent for the GPU engine.
  std::optional<std::string> profile;
  /// Such as "sm_90". Empty with a refusal.
  std::string arch;
  /// For RunInfo.
  std::string reason;
  /// Why the GPU engine, which the user asked for, cannot run here.
  std::string refusal;
  /// As GpuIdentity::exclusive_name.
  std::string exclusive_gpu;
};

/// Loads the driver if the choice depends on it. Throws std::runtime_error for a bad profile, or options at odds.
[[nodiscard]] ChosenEngine choose_engine(const SessionOptions& options);

/// The profiles that come with Warpglass.
[[nodiscard]] std::filesystem::path profile_folder();
/// The same as GPUs, by name and as a list, without any that cannot be read.
[[nodiscard]] std::map<std::string, Device> bundled_profiles();
[[nodiscard]] std::vector<Device> profile_devices();

}  // namespace wg::app
