#include "tests/policy/scripted_executor.h"

#include <memory>
#include <utility>

#include "core/trace/cell_state.h"

namespace wg::test {
namespace {

using namespace engine;

constexpr Allocation kOutput{.base = 4096, .bytes = 1, .number = 1};

class OneByte final : public Outputs {
 public:
  OneByte(std::uint8_t own, std::uint8_t trial) : own_(own), trial_(trial) {}

  [[nodiscard]] std::vector<Allocation> written() const override { return {kOutput}; }
  void visit(const Allocation& /*array*/, const probes::ElementLayout& /*layout*/, std::uint64_t /*first*/,
             std::uint64_t /*end*/, const Visit& visit) const override {
    visit(0, {own_, 1}, {trial_, 1});
  }

 private:
  std::uint8_t own_;
  std::uint8_t trial_;
};

}  // namespace

void ScriptedViewer::send(const Event& event) {
  if (std::holds_alternative<Progress>(event)) return;
  log_.emplace_back(wire::EnumNameEventBody(static_cast<wire::EventBody>(event.index() + 1)));
  events_.push_back(event);
}

Command ScriptedViewer::next_command() {
  if (at_stop) at_stop();
  if (commands.empty()) return Resume{};
  Command command = std::move(commands.front());
  commands.pop_front();
  return command;
}

class ScriptedExecutor::Passes final : public PassExecutor {
 public:
  Passes(ScriptedExecutor& executor, PassScript script, LaunchReporter& reporter, LaunchArrays& arrays)
      : executor_(executor), script_(std::move(script)), reporter_(reporter), arrays_(arrays) {}

  [[nodiscard]] bool runs_once() const override { return executor_.script_.runs_once; }
  LaunchArrays& arrays() override { return arrays_; }
  bool read_array(const Array& /*array*/, std::uint64_t /*offset*/, std::span<std::byte> /*into*/) override {
    return false;
  }
  Lookahead* lookahead() override { return nullptr; }
  std::uint64_t input_checksum() override { return 42; }
  CountResult count(const CountRequest& /*request*/) override {
    has_looked_ = runs_once();
    note("count");
    return script_.count;
  }
  std::vector<SiteFault> check_reads() override {
    note("check_reads");
    return {};
  }
  engine::Touches touches(bool /*all*/) override { return {}; }
  void check_order(std::span<const std::uint64_t> /*unusual*/) override {
    note("check_order");
    has_looked_ = true;
  }
  std::optional<Schedule> schedule() override {
    note("schedule");
    const std::size_t blocks = 100;
    return Schedule{.sm = std::vector<std::uint16_t>(blocks)};
  }
  std::optional<Timing> time() override {
    note("time");
    return runs_once() ? std::nullopt : std::optional(Timing{});
  }
  void trace(std::span<const std::uint64_t> blocks) override {
    note("trace");
    has_looked_ = true;
    for (const std::uint64_t block : blocks) reporter_.send_trace({.block = block});
  }
  void trace_on_request(std::uint64_t block) override { reporter_.send_trace({.block = block}); }
  std::vector<CellResult> read_cells(std::span<const CellRequest> requests) override {
    note("read_cells");
    std::vector<CellResult> results;
    for (const auto& [array, window] : requests) {
      const std::size_t bytes = window.count() * window.cell_bytes;
      results.push_back({.before = std::vector<std::uint8_t>(bytes),
                         .after = std::vector<std::uint8_t>(bytes, script_.output),
                         .states = std::vector<std::uint8_t>(window.count(), cell_state::kWritten)});
    }
    return results;
  }
  /// Each block has one warp of two lanes, and one event at each of the twin's sites.
  TwinResult run_twin(const TwinRequest& request) override {
    note("run_twin");
    WarpTrace warp;
    for (std::uint32_t site = 0; site < request.module->kernels.front().kernel->sites.size(); ++site) {
      warp.events.emplace_back(site, site, 3, 0, warp.addresses.size(), warp.values.size(), 1, Space::Local);
      warp.addresses.insert(warp.addresses.end(), {site + 10, site + 20});
      warp.values.insert(warp.values.end(), {site + 100, site + 200});
    }
    TwinResult result{.arrays = arrays_};
    for (const std::uint64_t block : request.blocks) result.traces.push_back({.block = block, .warps = {warp}});
    return result;
  }
  NewHazards take_hazards() override {
    return has_looked_ ? NewHazards{std::exchange(script_.hazards, {})} : NewHazards{};
  }
  [[nodiscard]] std::vector<Notice> coverage() const override { return {}; }
  [[nodiscard]] std::optional<std::size_t> loose_ends() const override { return std::nullopt; }

 private:
  void note(const std::string& pass) { executor_.note(reporter_.is_trial() ? "trial " + pass : pass); }

  ScriptedExecutor& executor_;
  PassScript script_;
  LaunchReporter& reporter_;
  LaunchArrays& arrays_;
  bool has_looked_ = false;
};

ScriptedExecutor::ScriptedExecutor(Script script, const KernelPlan& plan, Log& log)
    : script_(std::move(script)), log_(log), arrays_(plan, nullptr, memory_) {
  arrays_.add(kOutput);
}

ScriptedExecutor::~ScriptedExecutor() = default;

void ScriptedExecutor::note(const std::string& call) {
  log_.push_back(call);
  if (const auto action = script_.during.find(call); action != script_.during.end()) action->second(context_);
}

std::optional<std::string> ScriptedExecutor::prepare() {
  note("prepare");
  return script_.left_alone;
}

std::optional<std::string> ScriptedExecutor::fit(LaunchBegin& begin) {
  if (!script_.broken_limit) begin.occupancy = std::make_unique<Occupancy>(Occupancy{.blocks_per_sm = 1});
  return script_.broken_limit;
}

std::optional<std::string> ScriptedExecutor::fit_trial(LaunchBegin& begin, const LaunchShape& shape) {
  if (shape.block.volume() > 1024) return "The block is too large.";
  begin.occupancy = std::make_unique<Occupancy>(Occupancy{.blocks_per_sm = 1});
  return std::nullopt;
}

PassExecutor* ScriptedExecutor::unstudied_run(LaunchContext& context) {
  context_ = &context;
  return script_.runs_once && !script_.broken_limit ? &own_passes() : nullptr;
}

ReplayExecutor& ScriptedExecutor::open_replays(LaunchContext& context) {
  context_ = &context;
  note("open_replays");
  return *this;
}

void ScriptedExecutor::recover(const std::runtime_error& error, LaunchContext& /*context*/) {
  note(std::string("recover from ") + error.what());
}

std::optional<std::string> ScriptedExecutor::go_ahead(const LaunchContext& /*context*/) {
  note("go_ahead");
  return script_.refusal;
}

PassExecutor& ScriptedExecutor::own_passes() {
  own_ = std::make_unique<Passes>(*this, script_.own, context_->reporter, arrays_);
  return *own_;
}

void ScriptedExecutor::with_trial(ShapeTrial& trial, const UseTrial& use) {
  Passes passes(*this, script_.trial, trial.reporter, *trial.arrays);
  use(passes, OneByte(script_.own.output, script_.trial.output));
}

}  // namespace wg::test
