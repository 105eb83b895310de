// Runs a scenario of programs/scenarios.cu as a user would, through a session with the GPU engine. The build, the hook
// and the engine are the real ones; the CUDA runtime and the driver are those of fake/.
#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tests/driver/fake/settings.h"
#include "tests/engines/on_engine.h"

namespace wg::test {

/// A run of a kernel or of a clone, as the driver saw it.
struct KernelRun {
  std::string kernel;
  std::string pass;
  std::string shape;
  int resident_blocks = 0;
  int attributes = 0;
  std::int64_t loaded_sum = 0;
};

/// As fake::kLogVariable describes it.
struct DriverLog {
  std::map<std::string, int> calls;
  std::vector<KernelRun> runs;
  std::vector<std::string> violations;
  std::map<std::string, std::uint64_t> left;
};

class OnFakeDriver : public OnEngine {
 protected:
  void SetUp() override;

  /// Fills `recording` and `driver`, and expects nothing.
  void run_unchecked(const std::string& scenario, int number = 0);
  /// The program must end well, break no rule of the driver's, and leave only what the engine keeps for later launches.
  void run_scenario(const std::string& scenario, int number = 0);

  /// Has the first launch stop for a trial of this shape. Returns the trial's number.
  std::uint32_t ask_for_trial(std::uint32_t blocks, std::uint32_t threads, std::uint32_t shared_bytes = 0);

  /// Of the runs in their order, with neighbours that are equal given once.
  [[nodiscard]] std::vector<std::string> passes() const;
  [[nodiscard]] std::vector<std::int64_t> loaded_sums() const;

  DriverLog driver;
  /// What is sent when the first launch stops, before it is resumed.
  std::vector<Command> commands;
  /// If set, it sees each event.
  React on_event;
};

}  // namespace wg::test
