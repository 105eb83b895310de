// Which engine runs a program, and on which GPU.
#pragma once

#include <optional>
#include <string>

#include "app/session/profiles.h"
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

/// Whether a program could be run on a GPU here. Loads the driver in order to know.
[[nodiscard]] bool gpu_is_usable();

}  // namespace wg::app
