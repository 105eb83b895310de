// An executor and a viewer that do what a test tells them, and write what happens to them in one log.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cuda_backend/engine/launch/executor.h"

namespace wg::test {

/// Events by the name of their kind, which starts with a capital, and calls of the executor by their own.
using Log = std::vector<std::string>;

class ScriptedViewer final : public engine::Client {
 public:
  explicit ScriptedViewer(Log& log) : log_(log) {}

  void send(const Event& event) override;
  /// Resume, once there are no more `commands`.
  Command next_command() override;
  [[nodiscard]] bool has_command() const override { return !commands.empty(); }
  [[nodiscard]] bool has_cancelled() const override { return false; }
  [[nodiscard]] bool has_room() const override { return is_recording; }

  template <class Body>
  [[nodiscard]] std::vector<Body> all() const {
    std::vector<Body> found;
    for (const Event& event : events_) {
      if (const auto* body = std::get_if<Body>(&event)) found.push_back(*body);
    }
    return found;
  }

  std::deque<Command> commands;
  std::function<void()> at_stop;
  bool is_recording = true;

 private:
  Log& log_;
  std::vector<Event> events_;
};

/// What the passes over a launch find.
struct PassScript {
  engine::CountResult count{.counts = {.complete = true}, .footprints = Footprints{}};
  /// Found by the count if it is the only run, and else by the first pass that checks or traces.
  std::vector<Finding> hazards;
  /// The one byte of output, which every cell then holds.
  std::uint8_t output = 1;
};

struct Script {
  bool runs_once = false;
  std::optional<std::string> left_alone;
  std::optional<std::string> broken_limit;
  std::optional<std::string> not_replayed;
  std::optional<std::string> refusal;
  PassScript own;
  PassScript trial;
  /// What to do in a call, by its name in the log. The context is null until the executor has been given it.
  std::map<std::string, std::function<void(engine::LaunchContext*)>> during;
};

/// For one launch. Trials of more than 1,024 threads are invalid.
class ScriptedExecutor final : public engine::LaunchExecutor, private engine::ReplayExecutor {
 public:
  ScriptedExecutor(Script script, const KernelPlan& plan, Log& log);
  ~ScriptedExecutor() override;

  std::optional<std::string> prepare() override;
  [[nodiscard]] const engine::MemoryMap& memory() const override { return memory_; }
  std::optional<std::string> fit(LaunchBegin& begin) override;
  engine::PassExecutor* unstudied_run(engine::LaunchContext& context) override;
  std::optional<std::string> reason_not_to_replay() override { return script_.not_replayed; }
  ReplayExecutor& open_replays(engine::LaunchContext& context) override;
  std::optional<std::string> fit_trial(LaunchBegin& begin, const engine::LaunchShape& shape) override;
  void recover(const std::runtime_error& error, engine::LaunchContext& context) override;
  void close_replays() override { note("close_replays"); }
  std::optional<std::string> go_ahead(const engine::LaunchContext& context) override;

 private:
  class Passes;

  engine::PassExecutor& own_passes() override;
  bool with_own_outputs(engine::Dumped /*what*/, const UseOutputs& /*use*/) override { return false; }
  void prepare(engine::ShapeTrial& trial) override { trial.arrays = arrays_; }
  void with_trial(engine::ShapeTrial& trial, const UseTrial& use) override;
  void with_reads(engine::ShapeTrial& /*trial*/, const UseOutputs& /*use*/) override { note("with_reads"); }

  void note(const std::string& call);

  Script script_;
  Log& log_;
  engine::MemoryMap memory_;
  engine::LaunchArrays arrays_;
  engine::LaunchContext* context_ = nullptr;
  std::unique_ptr<Passes> own_;
};

}  // namespace wg::test
