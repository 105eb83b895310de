// Finds copies whose size counts elements where bytes are wanted, and copies of output that nothing has written.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "cuda_backend/engine/host/calls/host_source.h"
#include "cuda_backend/engine/host/checks/run_findings.h"
#include "cuda_backend/engine/host/host_arrays.h"
#include "cuda_backend/engine/host/launch_use.h"
#include "cuda_backend/engine/memory/unwritten_memory.h"

namespace wg::engine {

class CopyChecks {
 public:
  /// Both must outlive this.
  CopyChecks(RunFindings& findings, const HostSource& source) : findings_(&findings), source_(&source) {}

  /// A copy or fill with `array` at the device's end. `size` is the text of its size, if that is known.
  void note_transfer(const HostCall& call, const HostArray& array, std::string_view size);
  /// `copied` is what a copy to the host reads of `array`.
  void check_output(const HostCall& call, const HostArray& array, const ByteRanges& copied,
                    const UnwrittenMemory& unwritten);
  void note_use(const HostArray& array, const ArrayUse& use, const LaunchUse& launch, CallPlace place);
  void note_library_use(const HostArray& array, bool writes);
  /// The rest of the array can no longer be fetched, because it is freed or the program ends.
  void close(std::uint64_t base);
  void close_all();

 private:
  /// A transfer from the start of an array that leaves the rest out.
  struct Partial {
    CallPlace place;
    std::string function;
    std::uint64_t bytes = 0;
    std::string size;
  };
  struct History {
    /// While it is all that the host has written there.
    std::optional<Partial> only_input;
    bool is_written = false;
    /// Until another copy fetches other bytes. It is kept with its message.
    std::optional<std::pair<Partial, std::string>> short_output;
    bool is_fetched_otherwise = false;
    std::set<std::uint64_t> sizes;
    std::uint64_t write_end = 0;
    /// Of the latest launch that has written to it, or else has had it.
    std::optional<CallPlace> launch;
    std::string kernel;
    /// Its unwritten parts are meant to be so, or have been told of.
    bool has_known_holes = false;
  };

  [[nodiscard]] static std::optional<std::string> shortfall_text(const Partial& partial, const HostArray& array,
                                                                 const History& history);

  RunFindings* findings_;
  const HostSource* source_;
  std::map<std::uint64_t, History> histories_;
  bool has_launch_ = false;
};

}  // namespace wg::engine
