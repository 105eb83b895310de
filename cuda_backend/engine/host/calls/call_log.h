// Numbers the host's calls and sends them, with the values that they carry or the times that they take.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "cuda_backend/engine/host/calls/host_clock.h"
#include "cuda_backend/engine/host/calls/host_source.h"
#include "cuda_backend/engine/host/order/stream_order.h"
#include "cuda_backend/engine/link/client.h"

namespace wg::engine {

/// Not thread-safe.
class CallLog {
 public:
  /// So many bytes are kept of each of so many copies.
  static constexpr std::size_t kValueBytes = 128;
  static constexpr std::uint32_t kCopiesWithValues = 4096;
  /// A run for times keeps its calls until its end, since sending takes time. It keeps no more than these.
  static constexpr std::size_t kMaxTimedCalls = 200'000;

  /// `client` and `source` must outlive this.
  CallLog(Client& client, const Configure& settings, HostSource& source)
      : client_(&client), source_(&source), keeps_values_(settings.keep_arrays), only_times_(settings.only_times) {}

  [[nodiscard]] PausableClock& clock() { return clock_; }
  /// Never 0, which events keep for a time that is not known.
  [[nodiscard]] std::uint64_t now_ns() const { return std::max<std::uint64_t>(clock_.now().count(), 1); }

  /// With its number, and all that the thread's ApiCall or else its stack tells.
  [[nodiscard]] HostCall begin(HostCallKind kind);
  void send(HostCall call);

  /// The call has carried these bytes of the host's memory.
  void carry(std::uint32_t call, std::uint64_t address, std::uint64_t bytes);
  void carry(CallValues values);
  /// The same, once the host has waited for the work.
  void carry_later(WorkId work, std::uint64_t address, std::uint64_t bytes);
  void carry_finished(const StreamOrder& order);

  /// These two do nothing but in a run for times.
  void note_return(std::span<const std::uint32_t> calls);
  void note_work(std::uint32_t call, std::uint64_t start_ns, std::uint64_t end_ns);
  /// Sends what has been kept.
  void flush();

 private:
  struct Arrival {
    WorkId work;
    std::uint64_t address = 0;
    std::uint64_t bytes = 0;
  };

  [[nodiscard]] bool wants_values() const { return keeps_values_ && !only_times_ && valued_ < kCopiesWithValues; }

  Client* client_;
  HostSource* source_;
  bool keeps_values_;
  bool only_times_;
  PausableClock clock_;
  std::uint32_t calls_ = 0;
  std::map<std::uint64_t, std::uint32_t> thread_numbers_;
  std::uint32_t valued_ = 0;
  std::vector<Arrival> arrivals_;
  std::vector<HostCall> kept_;
  std::map<std::uint32_t, CallTime> times_;
};

}  // namespace wg::engine
