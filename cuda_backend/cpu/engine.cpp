#include "cuda_backend/cpu/engine.h"

#include <fmt/format.h>

#include <cstdio>
#include <cstring>

#include "cuda_backend/cpu/launch_replays.h"
#include "cuda_backend/cpu/loaded_module.h"
#include "cuda_backend/cpu/site_reach.h"
#include "cuda_backend/engine/findings/unwritten_output.h"
#include "cuda_backend/engine/memory/input_checksum.h"
#include "cuda_backend/engine/memory/launch_memory.h"
#include "cuda_backend/engine/waits.h"

namespace wg::engine::cpu {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::uint64_t kMaxUndoBytes = std::uint64_t{1} << 30;
constexpr std::uint64_t kWorkspaceBytes = 64;
constexpr std::size_t kMaxRefusedLines = 20;
/// More than a grid takes to start further blocks, when those that it has wait for them.
constexpr std::uint64_t kRoundsBetweenWaitChecks = 20;
constexpr std::chrono::milliseconds kTimeBetweenPauses{1};

std::vector<std::byte> pack_arguments(const Routine& kernel, void* const* arguments) {
  std::vector<std::byte> bytes;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const Extent extent = kernel.parameters[i];
    bytes.resize(extent.offset + extent.bytes);
    std::memcpy(bytes.data() + extent.offset, arguments[i], extent.bytes);
  }
  return bytes;
}

/// Whether it is the registers that keep a block of an allowed size from running.
bool needs_too_many_registers(const DeviceAttributes& device, const KernelPlan& kernel, Dim3 block) {
  const auto threads = static_cast<std::int64_t>(block.volume());
  return threads <= device(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK) &&
         threads > most_threads_with(device, kernel.registers);
}

ReadMemory reader_of(const DeviceMemory& memory) {
  return [&memory](std::uint64_t address, std::span<std::byte> into) {
    std::memcpy(into.data(), memory.find(address)->at(address), into.size());
  };
}

/// What the kernel reads is not known before it has run, so this covers all memory unless that has many allocations.
/// New memory is zeroed, so that is safe.
std::uint64_t checksum_of(const LaunchRequest& request, const DeviceMemory& memory, const Region& constants) {
  MemoryMap covered = launch_memory(*request.kernel, request.arguments, memory.map());
  covered.take(constants.base);
  if (memory.map().by_base().size() <= kFewAllocations) covered.take_all();
  std::vector<Allocation> inputs;
  for (const auto& [base, allocation] : covered.by_base()) inputs.push_back(allocation);
  return input_checksum(*request.kernel, request.arguments, covered, inputs, reader_of(memory));
}

std::string file_name(const ModulePlan& module, std::int32_t file) {
  for (const UnitPlan& unit : module.units) {
    if (const auto found = std::ranges::find(unit.files, file, &FilePlan::file); found != unit.files.end())
      return found->name;
  }
  return {};
}

}  // namespace

Engine::Engine(Client& client, Configure settings, SimulatedGpu gpu)
    : client_(&client),
      settings_(std::move(settings)),
      kernel_pattern_(settings_.kernel_pattern),
      gpu_(std::move(gpu)),
      device_(describe_device(gpu_.attributes, gpu_.name, gpu_.memory_bytes)),
      memory_(gpu_.memory_bytes) {
  device_.simulated = true;
  client_->send(device_);
}

Engine::~Engine() = default;

LoadedModule& Engine::load(const ModulePlan& module) {
  std::unique_ptr<LoadedModule>& loaded = modules_[&module];
  if (!loaded) loaded = std::make_unique<LoadedModule>(module, memory_);
  return *loaded;
}

std::optional<VariablePlace> Engine::find_variable(const ModulePlan& module, std::string_view symbol) {
  return load(module).find_variable(symbol);
}

void Engine::reset() {
  for (const auto& [base, allocation] : std::map(memory_.map().by_base())) {
    const Region& region = *memory_.find(base);
    const bool is_of_a_module = region.kind == MemoryKind::Variable || region.kind == MemoryKind::Constants ||
                                (region.kind == MemoryKind::Managed && allocation.variable != nullptr);
    if (!is_of_a_module) memory_.release(region);
  }
  textures_.clear();
  heap_.reset();
  for (const auto& [plan, module] : modules_) module->reset_variables();
}

std::chrono::nanoseconds Engine::program_time() const { return Clock::now().time_since_epoch() - paused_; }

const Program& Engine::program_of(const LaunchRequest& request) {
  const Decoded& decoded = load(*request.module).kernel(*request.kernel);
  if (decoded.refusals.empty()) return decoded.program;
  std::set<ptx::SourcePosition> lines;
  for (const auto& [position, what] : decoded.refusals) {
    if (lines.size() == kMaxRefusedLines || !lines.insert({position.file, position.line}).second) continue;
    client_->send(Diagnostic{.severity = Severity::Error,
                             .file_name = file_name(*request.module, position.file),
                             .line = position.line,
                             .message = "the CPU engine does not support " + what});
  }
  const auto& [position, what] = *decoded.refusals.begin();
  const std::string place =
      position.file < 0 ? "" : fmt::format(" at {}:{}", file_name(*request.module, position.file), position.line);
  throw Unsupported(fmt::format("The kernel {} uses {}{}. The CPU engine cannot run that; the GPU engine can.",
                                request.kernel->kernel->name, what, place));
}

LaunchResult Engine::launch(const LaunchRequest& request) {
  flush_output();
  std::fflush(stdout);
  const Program& program = program_of(request);
  const Kernel& kernel = *request.kernel->kernel;
  if (launches_of_.try_emplace(request.kernel).second) client_->send(kernel);
  is_recorded_ = client_->has_room();

  LaunchBegin begin = launch_begin(request.shape);
  begin.launch = ++launches_;
  begin.kernel = kernel.id;
  begin.arguments = argument_texts(*request.kernel, request.arguments, memory_.map());
  const std::optional<Misfit> misfit = fit(begin, request, request.attributes, request.shape);
  LaunchFeed feed(*client_, settings_, budget_, launches_);
  feed.send(begin);
  if (misfit) feed.report_error(&kernel, FindingKind::InvalidLaunch, misfit->text + " The kernel does not run.");

  const KernelAttributes opted_in = [&](CUfunction_attribute which) {
    return which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
               ? most_dynamic_shared_bytes(gpu_.attributes, request.attributes)
               : request.attributes(which);
  };
  LaunchStop stop(feed, kernel, begin, [&](LaunchBegin& trial, const LaunchShape& shape) {
    const std::optional<Misfit> found = fit(trial, request, opted_in, shape);
    return found ? std::optional(found->text) : std::nullopt;
  });
  const LaunchResult result = run(request, program, misfit ? 0 : begin.occupancy->blocks_per_sm, feed, stop);
  feed.end();
  return misfit ? misfit->result : result;
}

bool Engine::fits(const LaunchRequest& request) const {
  LaunchBegin begin = launch_begin(request.shape);
  return !fit(begin, request, request.attributes, request.shape);
}

std::optional<Engine::Misfit> Engine::fit(LaunchBegin& begin, const LaunchRequest& request,
                                          const KernelAttributes& attributes, const LaunchShape& shape) const {
  std::optional<std::string> broken = add_resources(begin, gpu_.attributes, attributes, shape);
  if (!broken && begin.occupancy->blocks_per_sm == 0) broken = "The block fits on no SM.";
  if (broken) {
    const bool lacks_registers = needs_too_many_registers(gpu_.attributes, *request.kernel, shape.block);
    return Misfit{lacks_registers ? LaunchResult::LaunchOutOfResources : LaunchResult::InvalidValue, *broken};
  }
  if (request.is_cooperative) broken = broken_residency(begin, device_);
  return broken ? std::optional(Misfit{LaunchResult::CooperativeLaunchTooLarge, *broken}) : std::nullopt;
}

void Engine::note_output(const KernelPlan& plan, const UndoJournal& journal, StoreEnds ends) {
  if (!journal.is_whole()) return memory_.unwritten().note_unknown_work();
  std::vector<Allocation> written;
  for (const std::uint64_t base : journal.regions()) written.push_back(*memory_.map().find(base));
  memory_.unwritten().note_launch(plan, written, ends);
}

void Engine::note_waited(std::chrono::duration<double> time) {
  if (time.count() < settings_.timeout_seconds) return;
  for (LaunchFeed* feed : waiting_) feed->restore_timeout();
}

void Engine::stand_still(LaunchStop& stop, Replays* replays) {
  const Clock::time_point start = Clock::now();
  stop.wait(replays);
  paused_ += Clock::now() - start;
}

std::function<void(const GridRun&)> Engine::wait_check(const LaunchRequest& request, UndoJournal& journal,
                                                       LaunchFeed& feed, LaunchStop* stop) {
  return [this, &request, &journal, &feed, stop, since = Clock::now(), rounds = std::uint64_t{0},
          watch = WaitWatch(*request.kernel, request.arguments, memory_.map(), settings_.timeout_seconds)](
             const GridRun& grid) mutable {
    if (!feed.is_detached()) {
      if (++rounds % kRoundsBetweenWaitChecks != 0 ||
          !watch.observe({.blocks_started = grid.next_block(), .sites = grid.site_counts()},
                         std::chrono::duration<double, std::milli>(Clock::now() - since).count())) {
        return;
      }
      journal.forget("ran beside the program");
      memory_.unwritten().note_unknown_work();
      feed.notice(NoticeKind::Limited,
                  wait_text(*request.kernel->kernel, *watch.poll()) +
                      ". So it ran once, while the program went on, and its counts depend on how long it waited.");
      if (stop != nullptr) stand_still(*stop, nullptr);
      feed.detach();
    } else if (Clock::now() - since < kTimeBetweenPauses) {
      return;
    }
    // The pause may throw.
    const auto leave = [this](LaunchFeed* own) { waiting_.erase(own); };
    const std::unique_ptr<LaunchFeed, decltype(leave)> entry(*waiting_.insert(&feed).first, leave);
    request.pause();
    since = Clock::now();
  };
}

LaunchResult Engine::run(const LaunchRequest& request, const Program& program, std::uint32_t blocks_per_sm,
                         LaunchFeed& feed, LaunchStop& stop) {
  const KernelPlan& plan = *request.kernel;
  if (program.uses_heap && !heap_)
    heap_.emplace(memory_.require(limits_.heap_bytes, MemoryKind::Heap, &heap_name_).base, limits_.heap_bytes);
  if (request.is_cooperative && workspace_ == nullptr)
    workspace_ = &memory_.require(kWorkspaceBytes, MemoryKind::Variable, &workspace_name_);
  const LaunchState launch{.program = &program,
                           .sites = plan.kernel->sites,
                           .reach = reach_of(request, program, load(*request.module), memory_.map()),
                           .device = &device_,
                           .memory = &memory_,
                           .textures = &textures_,
                           .constants = load(*request.module).constants(),
                           .number = launches_,
                           .shape = request.shape,
                           .blocks_per_sm = blocks_per_sm,
                           .stack_bytes = limits_.stack_bytes,
                           .arguments = pack_arguments(program.routines.front(), request.arguments),
                           .workspace = request.is_cooperative ? workspace_->base : 0,
                           .has_cluster_size = request.has_cluster_size};
  LaunchArrays arrays = arrays_of(launch, plan, request.arguments);

  const bool matches = kernel_pattern_.is_in(plan.kernel->name);
  const bool is_watched = is_recorded_ && matches && !is_passed_over(settings_, launches_);
  Exclusive exclusive{
      .journal = UndoJournal(is_watched ? kMaxUndoBytes : 0), .heap = heap_ ? &*heap_ : nullptr, .output = &output_};
  const bool may_replay = is_watched || blocks_per_sm == 0;
  const DeviceHeap heap_before = program.uses_heap && may_replay ? *heap_ : DeviceHeap();
  std::optional<LaunchRun> run;
  LaunchResult result = LaunchResult::InvalidValue;
  if (blocks_per_sm > 0) {
    if (!is_watched)
      feed.notice(NoticeKind::Untouched,
                  matches ? kPassedOverNotice : "This kernel does not match --kernel, so it ran uncounted.");
    if (is_watched && settings_.checksum_inputs)
      feed.send(Inputs{.checksum = checksum_of(request, memory_, launch.constants)});
    run.emplace(launch, plan, arrays, feed, exclusive, heap_before, is_watched);
    if (request.pause) run->after_round = wait_check(request, exclusive.journal, feed, is_watched ? &stop : nullptr);
    result = run->run(launches_of_[&plan]++);
    if (!is_watched || feed.is_detached()) {
      note_output(plan, exclusive.journal, run->store_ends());
      return result;
    }
    for (Finding& finding : unwritten_output_findings(plan, request.arguments, request.shape.grid, request.shape.block,
                                                      arrays, run->store_ends()))
      feed.send(std::move(finding));
  }
  LaunchReplays replays({launch, plan, request.arguments, feed, exclusive.journal, heap_before, run ? &*run : nullptr});
  stand_still(stop, &replays);
  // Trials start from what was written before the launch.
  if (run) note_output(plan, exclusive.journal, run->store_ends());
  return result;
}

}  // namespace wg::engine::cpu
