#include "cuda_backend/gpu/engine.h"

#include <cstdio>
#include <cstdlib>

#include "cuda_backend/engine/host_threads.h"
#include "cuda_backend/engine/memory/launch_memory.h"
#include "cuda_backend/engine/waits.h"
#include "cuda_backend/gpu/driver/driver_queries.h"
#include "cuda_backend/gpu/replay/launch_replays.h"
#include "cuda_backend/plan/symbols.h"

namespace wg::engine::gpu {
namespace {

constexpr std::uint32_t kThoroughLaunchesPerKernel = 256;

std::vector<Allocation> locate_variables(const Driver& driver, const ModulePlan& module, CUfunction kernel) {
  std::vector<Allocation> variables;
  for (const UnitPlan& unit : module.units) {
    if (unit.variables.empty()) continue;
    const Stream stream(driver);
    const DeviceBuffer list(driver, unit.variables.size() * sizeof(std::uint64_t));
    launch_helper(driver, kernel, unit.locator_symbol.c_str(), list.address(), stream.get());
    const std::vector<std::uint64_t> addresses = stream.download(list.at<std::uint64_t>(), unit.variables.size());
    for (std::size_t i = 0; i < addresses.size(); ++i) {
      const VariablePlan& variable = unit.variables[i];
      variables.push_back({.base = addresses[i],
                           .bytes = variable.array->bytes,
                           .is_shared = variable.managed,
                           .variable = variable.array.get()});
    }
  }
  return variables;
}

std::string not_replayed(const std::exception& cause) {
  return std::string("The launch could not be replayed, so it ran untouched and uncounted: ") + cause.what() + ".";
}

std::string waits_notice(const KnownKernel& kernel, std::uint32_t poll) {
  return wait_text(*kernel.description(), poll) +
         ". Nothing could answer a replay, so the launch ran once, untouched and uncounted.";
}

/// The driver tells whether there is a watchdog, but not how long it waits. Windows waits 2 s.
double watchdog_ms(const Driver& driver, CUdevice device) {
  if (const char* seconds = std::getenv("WARPGLASS_PASS_SECONDS")) return 1000 * std::strtod(seconds, nullptr);
  return driver.attribute(device, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0 ? 1500 : 0;
}

FindingKind finding_kind(CUresult fault) {
  if (fault == CUDA_ERROR_MISALIGNED_ADDRESS) return FindingKind::Misaligned;
  return fault == CUDA_ERROR_ILLEGAL_ADDRESS ? FindingKind::OutOfBounds : FindingKind::Fault;
}

}  // namespace

Engine::Engine(Client& client, Configure settings, const ProgramPlan& plan, Libraries libraries)
    : client_(&client),
      settings_(std::move(settings)),
      kernel_pattern_(settings_.kernel_pattern),
      libraries_(libraries),
      surface_arrays_{.is_complete = libraries == Libraries::None} {
  if (libraries != Libraries::None) pending_.note_unseen_work();
  for (const ModulePlan& module : plan.modules) {
    for (const KernelPlan& kernel : module.kernels)
      next_foreign_id_ = std::max(next_foreign_id_, kernel.kernel->id + 1);
  }
}

void Engine::note_allocated(std::uint64_t base, std::uint64_t bytes, bool managed) {
  memory_.add({.base = base,
               .bytes = bytes,
               .is_shared = managed,
               .device = managed ? -1 : device_at(driver_, base),
               .number = ++allocations_});
  if (!managed && libraries_ == Libraries::None) unwritten_.note_allocated(base, bytes);
  note_host_call(HostCallKind::Allocate, base, bytes);
}

void Engine::note_freed(std::uint64_t base) {
  const Allocation* allocation = memory_.find(base);
  if (allocation == nullptr || allocation->base != base) return;
  note_host_call(HostCallKind::Free, base, allocation->bytes);
  unwritten_.note_written(base, allocation->bytes);
  memory_.note_freed(*allocation);
}

void Engine::note_copied(std::uint64_t to, std::uint64_t from, std::uint64_t bytes, cudaMemcpyKind kind) {
  if (const auto call = copy_call(memory_, to, from, bytes, kind); call && open_captures_ == 0) client_->send(*call);
}

void Engine::note_host_call(HostCallKind kind, std::uint64_t address, std::uint64_t bytes, std::string name) {
  // In a capture the call only adds a node to a graph.
  if (open_captures_ > 0) return;
  HostCall call = host_call(memory_, kind, address, bytes);
  if (!name.empty()) call.name = std::move(name);
  client_->send(std::move(call));
}

void Engine::forget_context(CUdevice device) {
  clock_.reset();
  memory_ = {};
  unwritten_ = {};
  variables_.clear();
  std::erase_if(surface_arrays_.extents, [&](const auto& entry) { return entry.second.device == device; });
  pending_.clear();
  context_ = nullptr;
  driver_.own_buffers.clear();
}

void Engine::follow_context() {
  CUcontext context = nullptr;
  driver_.check(driver_.context_current(&context));
  if (std::exchange(context_, context) == context) return;
  driver_.spare_buffers.clear();
  driver_.spare_streams.clear();
}

void Engine::note_driver_function(std::string_view name) {
  if (!name.starts_with("cuStream") && !name.starts_with("cuMem") && !name.starts_with("cuLaunch")) return;
  libraries_ = Libraries::OfTheGpu;
  unwritten_.note_unknown_work();
  pending_.note_unseen_work();
}

void Engine::note_event_recorded(CUevent event) {
  if (!is_on_first_device()) return;
  const CUdevice device = driver_.current_device();
  if (!clock_ || device != clock_device_) clock_.emplace(driver_);
  clock_device_ = device;
  clock_->note_recorded(event);
}

void Engine::note_event_destroyed(CUevent event) {
  if (clock_) clock_->forget(event);
}

std::optional<float> Engine::elapsed_ms(CUevent start, CUevent end) const {
  return clock_ ? clock_->elapsed_ms(start, end) : std::nullopt;
}

bool Engine::is_on_first_device() {
  const CUdevice device = driver_.current_device();
  return !first_device_ || device == *first_device_;
}

Engine::KernelState& Engine::introduce(const KnownKernel& kernel) {
  if (!first_device_) {
    first_device_ = driver_.current_device();
    if (clock_device_ != *first_device_) clock_.reset();
    device_ = describe_device(driver_, *first_device_);
    client_->send(device_);
  }
  const auto [entry, is_new] = kernels_.try_emplace({kernel.module, kernel.symbol});
  if (!is_new) return entry->second;
  Kernel description;
  if (kernel.plan != nullptr) {
    description = *kernel.plan->kernel;
  } else {
    description.id = next_foreign_id_++;
    description.name = signature_of(kernel.symbol).name;
  }
  entry->second.id = description.id;
  client_->send(std::move(description));
  return entry->second;
}

std::optional<std::string> Engine::begin(LaunchBegin& begin, const KnownKernel& kernel, const LaunchRequest& request,
                                         const MemoryMap& memory) {
  begin = launch_begin(request.shape());
  begin.kernel = introduce(kernel).id;
  std::optional<std::string> broken;
  if (request.function != nullptr && is_on_first_device())
    broken = add_resources(begin, driver_, *first_device_, request);
  if (kernel.plan != nullptr) begin.arguments = argument_texts(*kernel.plan, request.arguments, memory);
  begin.launch = ++launches_;
  std::fflush(stdout);
  client_->send(begin);
  return broken;
}

std::optional<std::string> Engine::fit(LaunchBegin& begin, const LaunchRequest& trial) {
  const SharedMemoryOptIn opt_in(driver_, trial);
  if (std::optional<std::string> broken = add_resources(begin, driver_, *first_device_, trial)) return broken;
  if (begin.occupancy->blocks_per_sm == 0) return "The block fits on no SM.";
  const bool is_cooperative = std::ranges::any_of(trial.attributes, [](const CUlaunchAttribute& attribute) {
    return attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && attribute.value.cooperative != 0;
  });
  return is_cooperative ? broken_residency(begin, device_) : std::nullopt;
}

bool Engine::watches(const KnownKernel& kernel) const {
  return kernel.plan != nullptr && client_->has_room() && kernel_pattern_.is_in(kernel.plan->kernel->name);
}

bool Engine::may_wait(const KnownKernel& kernel, const LaunchRequest& request) const {
  return kernel.plan != nullptr && WaitWatch(*kernel.plan, request.arguments, memory_, 0).is_made_to_wait();
}

std::optional<std::string> Engine::reason_to_leave_alone(const KnownKernel& kernel) {
  if (kernel.plan == nullptr)
    return "This kernel comes from a library, or without PTX, so it ran untouched and uncounted.";
  if (is_passed_over(settings_, launches_ + 1)) return kPassedOverNotice;
  if (!watches(kernel)) return "This kernel does not match --kernel, so it ran untouched and uncounted.";
  if (!is_on_first_device())
    return "Only the first GPU that the program uses is watched, so this launch ran untouched and uncounted.";
  if (open_captures_ > 0)
    return "A graph was being captured in another stream, so this launch ran untouched and uncounted.";
  if (!pending_.drain()) {
    return "Earlier work was still running, and may have been waiting for the program to go on, so this launch ran "
           "untouched and uncounted.";
  }
  return std::nullopt;
}

MemoryMap Engine::memory_for(const KnownKernel& kernel, const LaunchRequest& request) {
  auto variables = variables_.find(kernel.module);
  if (variables == variables_.end()) {
    variables = variables_.emplace(kernel.module, locate_variables(driver_, *kernel.module, request.function)).first;
    driver_.own_buffers.insert(control_address(driver_, request.function));
    for (const Allocation& variable : variables->second) memory_.add(variable);
  }
  // What the driver tells of is known for this launch only, since the hook would not see it being freed.
  MemoryMap memory = launch_memory(*kernel.plan, request.arguments, memory_, *first_device_);
  for (const ArgumentWord& word : possible_pointers(*kernel.plan, request.arguments)) {
    if (memory.find(word.value) == nullptr) discover(memory, driver_, word.value);
  }
  return memory;
}

void Engine::launch(const KnownKernel& kernel, const LaunchRequest& request, const RealLaunch& real) {
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  if (driver_.stream_is_capturing(request.stream, &capture) != CUDA_SUCCESS ||
      capture != CU_STREAM_CAPTURE_STATUS_NONE) {
    real();  // It only adds a node to a graph, or fails as it would anyway.
    return;
  }
  if (!client_->has_room()) {
    client_->send(LaunchBegin{});  // This only counts it.
    real();
    return;
  }
  has_device_heap_ = has_device_heap_ || (kernel.plan != nullptr && kernel.plan->uses_heap);
  std::optional<std::string> untouched = reason_to_leave_alone(kernel);
  const bool pauses = !untouched;
  MemoryMap memory;
  if (pauses) {
    try {
      introduce(kernel);
      follow_context();
      if (clock_) clock_->pause();
      driver_.check(driver_.context_synchronize());
      memory = memory_for(kernel, request);
    } catch (const DriverError& error) {
      if (driver_.context_synchronize() != CUDA_SUCCESS) {
        real();  // Earlier work has spoilt the context, and the program hears of it as it would have.
        return;
      }
      untouched = not_replayed(error);
    }
  }

  LaunchBegin description;
  const std::optional<std::string> broken = begin(description, kernel, request, untouched ? memory_ : memory);
  LaunchFeed launch_feed = feed();
  if (broken)
    launch_feed.report_error(kernel.description(), FindingKind::InvalidLaunch, *broken + " The kernel does not run.");
  if (untouched) launch_feed.notice(NoticeKind::Untouched, *untouched);
  if (request.is_graph_node)
    launch_feed.notice(NoticeKind::Limited, "This launch is a node of a CUDA graph, whose nodes run one by one here.");
  Studied studied;
  if (!untouched)
    studied = study(kernel, request, std::move(description), broken.has_value(), std::move(memory), launch_feed);
  pending_.note_known_work(launch_feed.summary().counted_ms);
  // After a refused launch, too, one finding is enough.
  if (!studied.knows_writes) unwritten_.note_unknown_work();
  launch_feed.end();
  if (pauses && clock_) restart_clock(request);
  const std::optional<std::string> refusal = queue(kernel, request, real, studied);
  if (!refusal || broken) return;
  // A context that earlier work has spoilt refuses every launch, through no fault of this one.
  const CUresult state = driver_.stream_query(request.stream);
  if (state == CUDA_SUCCESS || state == CUDA_ERROR_NOT_READY) {
    feed().report_error(kernel.description(), FindingKind::InvalidLaunch, "CUDA refused the launch: " + *refusal + ".");
  }
}

std::optional<std::string> Engine::queue(const KnownKernel& kernel, const LaunchRequest& request,
                                         const RealLaunch& real, const Studied& studied) {
  if (studied.knows_writes || (kernel.plan != nullptr && kernel.plan->waits.empty())) return real();
  std::optional<std::string> refusal;
  const auto launch = [&] { refusal = real(); };
  if (studied.poll) {
    pending_.add(request.stream, Suspicion::Waits, launch, Waiter{launches_, kernel.description(), *studied.poll});
  } else {
    pending_.add(request.stream, may_wait(kernel, request) ? Suspicion::May : Suspicion::Unknown, launch);
  }
  return refusal;
}

std::optional<std::chrono::duration<double>> Engine::time_to_wait() {
  if (settings_.timeout_seconds <= 0 || !pending_.waiter()) return std::nullopt;
  return std::chrono::duration<double>(settings_.timeout_seconds);
}

void Engine::time_out() {
  const std::optional<Waiter> waiter = pending_.waiter();
  if (!waiter) return;
  const Site& poll = waiter->kernel->sites[waiter->poll];
  LaunchFeed(*client_, settings_, budget_, waiter->launch)
      .give_up(*waiter->kernel, poll.file >= 0 ? std::optional(LoopPosition{poll.file, poll.line}) : std::nullopt, "");
}

void Engine::restart_clock(const LaunchRequest& request) {
  try {
    hold(driver_, request.function, request.stream);
    clock_->resume(request.stream);
  } catch (const DriverError&) {
    clock_.reset();  // The context is spoilt, so its events have no more times to give.
  }
}

Engine::Studied Engine::study(const KnownKernel& kernel, const LaunchRequest& request, LaunchBegin begin,
                              bool is_broken, MemoryMap memory, LaunchFeed& feed) {
  LaunchStop stop(feed, *kernel.description(), std::move(begin),
                  [&](LaunchBegin& trial, const LaunchShape& shape) { return fit(trial, request.reshaped(shape)); });
  std::optional<std::uint32_t>& known_poll = introduce(kernel).poll;
  std::optional<std::uint32_t> poll = known_poll;
  if (!poll) poll = WaitWatch(*kernel.plan, request.arguments, memory, 0).poll_of_host();
  std::string reason = poll ? waits_notice(kernel, *poll) : kernel.plan->untouched_reason;
  if (reason.empty() && libraries_ == Libraries::OfTheGpu && has_other_host_threads()) {
    reason =
        "Another host thread could use the GPU through a library meanwhile, and a replay would undo its writes, so the "
        "launch ran once, untouched and uncounted.";
  }
  if (!reason.empty()) {
    if (!is_broken) feed.notice(NoticeKind::Untouched, reason);
    stop.wait();
    return {.poll = poll};
  }
  const StudySetup setup{
      .driver = &driver_,
      .feed = &feed,
      .device = &device_,
      .plan = kernel.plan,
      .earlier_launches = is_broken ? 0 : introduce(kernel).launches++,
      .has_device_heap = has_device_heap_,
      .reaches_host_memory = driver_.attribute(*first_device_, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0,
      .unwritten = &unwritten_,
      .surface_arrays = &surface_arrays_,
      .watchdog_ms = watchdog_ms(driver_, *first_device_)};
  LaunchRequest replayed = request;
  replayed.is_routine = setup.earlier_launches >= kThoroughLaunchesPerKernel;
  std::optional<LaunchReplays> replays;
  bool has_waited = false;
  try {
    replays.emplace(setup, replayed, std::move(memory));
    if (!is_broken) replays->study();
    stop.wait(&*replays);
    has_waited = true;
  } catch (const KernelWaits& wait) {
    known_poll = poll = wait.poll;
    feed.notice(NoticeKind::Untouched, waits_notice(kernel, wait.poll));
  } catch (const std::runtime_error& error) {
    if (const CUresult fault = driver_.context_synchronize(); fault != CUDA_SUCCESS) {
      // The kernel did something that the probes do not check, and the context is spoilt as it would have been anyway.
      feed.report_error(kernel.description(), finding_kind(fault),
                        std::string("The kernel failed on the GPU: ") + error.what() + ".");
      stop.wait();
      return {};
    }
    if (replays && replays->has_counts()) {
      feed.notice(NoticeKind::Limited, std::string("A later pass could not run: ") + error.what() + ".");
    } else {
      feed.notice(NoticeKind::Untouched, not_replayed(error));
    }
  }
  if (replays) replays->restore_memory();
  if (!has_waited) stop.wait();
  return {.knows_writes = replays && replays->note_writes(unwritten_), .poll = poll};
}

void Engine::note_untouched_graph(const std::string& reason) {
  LaunchBegin description;
  begin(description, {.symbol = "graph"}, {}, memory_);
  feed().notice(NoticeKind::Untouched,
                "This is the launch of a CUDA graph. Its kernels ran untouched and uncounted, since " + reason + ".");
  feed().end();
  unwritten_.note_unknown_work();
}

}  // namespace wg::engine::gpu
