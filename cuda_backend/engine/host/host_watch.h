// Follows the host's side of a run, whichever engine runs it: lists the program's calls, and checks them.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "cuda_backend/engine/host/calls/api_call.h"
#include "cuda_backend/engine/host/calls/call_log.h"
#include "cuda_backend/engine/host/checks/copy_checks.h"
#include "cuda_backend/engine/host/checks/order_checks.h"

namespace wg::engine {

/// When and where the program has asked for a launch. The fields are as in its HostCall.
struct CallOrigin {
  std::uint32_t call = 0;
  std::uint64_t host_ns = 0;
  std::uint32_t host_thread = 0;
  SourceLine line;
};

/// Bytes that a library reads or writes.
struct LibraryUse {
  Rows rows;
  cudaExtent extent{};
  bool writes = false;
};

/// What has ended the program.
struct Crash {
  int signal = 0;
  /// For a bad access.
  std::optional<std::uint64_t> address;
  bool writes = false;
  bool is_near_stack = false;
};

/// Any thread may use it. An engine tells it of each call that has succeeded, from within the call's ApiCall.
class HostWatch {
 public:
  /// `client` must outlive this. With no `lines` the host code is Warpglass's own, and gets no findings.
  HostWatch(Client& client, const Configure& settings, std::optional<HostLines> lines);

  /// The program's time stands still while this exists.
  [[nodiscard]] PausableClock::Pause hold_program() { return PausableClock::Pause(log_.clock()); }
  [[nodiscard]] std::uint64_t now_ns() const { return log_.now_ns(); }
  [[nodiscard]] SourceLine line_of_caller() const { return source_.line_of_caller(); }
  /// Tells the user, outside the program's output, at the line of the call.
  void warn(std::string message);

  // ---- For ApiCall ----
  /// Returns the time.
  std::uint64_t enter_call();
  void leave_call(const ApiCall& call);
  void call_failed(const CallSubject& subject, cudaError_t error, std::string_view words);

  // ---- Memory ----
  void allocated(std::uint64_t base, std::uint64_t bytes, ArrayHome home, Pitch pitch = {});
  /// A __managed__ variable, which no call makes.
  void add_variable(std::string name, std::uint64_t base, std::uint64_t bytes);
  /// With no stream, the call has waited for the GPU.
  void freed(std::uint64_t base, std::optional<StreamKey> stream = {});
  /// For memory that goes with no call of the program's to free it.
  void dropped(std::uint64_t base, SourceLine line = {});
  /// Also notes what it writes. Returns the number of its call, or 0 if it has none.
  std::uint32_t transferred(const Transfer& transfer, UnwrittenMemory& unwritten);
  void device_reset();
  /// The call that has made the array at this address; 0 if there is none.
  [[nodiscard]] std::uint32_t maker_of(std::uint64_t address) const;
  /// Of the array that is, or was, at this address.
  [[nodiscard]] std::string name_of_array(std::uint64_t address) const;
  /// The line of the call that made the array at this address, and of the one that has freed it, as on_line() of
  /// HostSource.
  [[nodiscard]] std::string made_on_line(std::uint64_t address, std::int32_t file) const;
  [[nodiscard]] std::string freed_on_line(std::uint64_t address, std::int32_t file) const;

  // ---- Work and its order ----
  /// launched() follows, perhaps after other calls.
  [[nodiscard]] CallOrigin submit_launch(StreamKey stream);
  /// Whether launched() has a use for the bytes that a kernel with these arrays touches.
  [[nodiscard]] bool wants_touches(std::span<const Array> arrays) const;
  void launched(const CallOrigin& origin, LaunchUse use);
  /// library_worked() follows, perhaps after other calls. That also notes what it has written.
  [[nodiscard]] CallOrigin submit_library(StreamKey stream, std::string_view function, const LibraryUse& result);
  void library_worked(const CallOrigin& origin, std::string_view function, std::span<const LibraryUse> uses,
                      UnwrittenMemory& unwritten);
  /// For work that was given memory which it cannot use. `text` is the whole finding.
  void work_failed(const CallOrigin& origin, std::string text);
  /// Returns the number of its call. If it runs node by node, enter_node() comes before each, and then end_graph().
  /// Launches of one `graph` then follow each other, as if it were an event.
  std::uint32_t submit_graph(StreamKey stream, const void* graph);
  void enter_node(GraphNode node);
  void end_graph(StreamKey stream, const void* graph);
  void submit_host_function(StreamKey stream);
  void stream_created();
  void stream_destroyed(StreamKey stream);
  void event_recorded(const void* event, StreamKey stream);
  void event_destroyed(const void* event);
  void stream_waits(StreamKey stream, const void* event);
  /// A query that has found the work over counts too.
  void waited_for(StreamKey stream);
  void waited_for_event(const void* event);
  void waited_for_all();
  /// Work may have been ordered unseen: so far, or from now on too.
  void forget_order();
  void give_up_on_order();
  /// On a GPU, a page that the host may not use is one that kernels may not use either.
  void leave_managed_memory_alone();

  // ---- Host code ----
  /// Returns the number that ends it.
  std::uint32_t begin_range(std::string text);
  void end_range(std::uint32_t begin);
  /// Pages are taken from the host only while `is_handled` says that their signals come here.
  void guard_pages_while(bool (*is_handled)());
  [[nodiscard]] bool guards_pages() const { return guards_.are_up(); }
  /// Host code is about to use these bytes, or has got a signal for them. Returns whether a guard was the reason, so
  /// that it can go on now.
  bool host_touches(ByteRange bytes, bool writes);
  void crashed(const Crash& crash);

  // ---- The end ----
  /// For a run for times.
  void note_work_time(std::uint32_t call, std::uint64_t start_ns, std::uint64_t end_ns);
  /// Call it when the program ends.
  void finish();

 private:
  using Lock = std::scoped_lock<std::recursive_mutex>;

  [[nodiscard]] const WrittenCall& written_call(const HostCall& call);
  /// Gives the call its place in a stream.
  OrderedWork submit(HostCall& call, StreamKey stream, const void* awaited = nullptr);
  /// Sends a call whose use of memory is known only once it has run.
  CallOrigin open_work(HostCall call, StreamKey stream);
  static void note_rows_written(const Rows& rows, const cudaExtent& extent, UnwrittenMemory& unwritten);
  void send_wait(StreamOrder::Calls after, std::uint32_t stream);
  void note_wait();
  void describe_ends(HostCall& call, const Transfer& transfer, bool to_device, bool from_device);
  void check_transfer(const HostCall& call, const Transfer& transfer, const OrderedWork& work,
                      const UnwrittenMemory& unwritten);
  [[nodiscard]] std::string crash_text(const Crash& crash, const HostCall& call) const;

  mutable std::recursive_mutex mutex_;
  Client* client_;
  bool is_checked_;
  HostSource source_;
  CallLog log_;
  HostArrays arrays_;
  StreamOrder order_;
  RunFindings findings_;
  CopyChecks copies_{findings_, source_};
  OrderChecks uses_{findings_, source_, arrays_};
  PageGuards guards_;
  bool (*is_handled_)() = nullptr;
  int threads_in_calls_ = 0;
  /// By call.
  std::map<std::uint32_t, OrderedWork> open_launches_;
};

}  // namespace wg::engine
