// Everything known about one run, folded together from its events. A live run and a file fill it alike.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/trace/events.h"

namespace wg {

/// A Layer with its bytes, which it shares with every other that has the same.
struct KeptLayer {
  std::uint64_t hash = 0;
  /// Null for one that is absent.
  std::shared_ptr<const std::vector<std::uint8_t>> bytes;
};

/// As Cells. `before`, `after` and `states` are never absent.
struct KeptCells {
  std::uint32_t array = 0;
  CellWindow window;
  KeptLayer before;
  KeptLayer after;
  KeptLayer states;
  KeptLayer writers;
  KeptLayer reads;
};

/// All the Steps of a launch.
struct KeptSteps {
  std::vector<Array> arrays;
  std::map<std::uint64_t, BlockTrace> blocks;
  /// The first that was made.
  std::string remark;
};

struct Launch {
  LaunchBegin begin;
  std::vector<Array> arrays;
  std::optional<Counts> counts;
  std::optional<Footprints> footprints;
  std::optional<Schedule> schedule;
  std::map<std::uint64_t, BlockTrace> traces;  ///< By the block's index in the grid.
  std::vector<KeptCells> cells;
  KeptSteps steps;
  std::optional<Timing> timing;
  std::vector<Finding> findings;
  std::vector<Notice> notices;
  std::optional<std::uint64_t> input_checksum;
  std::optional<Verdict> verdict;  ///< Of a trial.
  bool ended = false;
};

class Recording {
 public:
  /// Adds one event. Throws MalformedData, and changes nothing, if it refers to something that does not exist;
  /// so readers may follow every index in a recording without checking it.
  void apply(Event event);

  [[nodiscard]] const RunInfo& info() const { return info_; }
  [[nodiscard]] const std::vector<SourceFile>& files() const { return files_; }
  [[nodiscard]] const std::optional<Device>& device() const { return device_; }
  [[nodiscard]] const Progress& progress() const { return progress_; }
  [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }
  /// In order of arrival; neighbouring chunks of one stream are joined.
  [[nodiscard]] const std::vector<Output>& output() const { return output_; }
  [[nodiscard]] const std::optional<RunEnd>& end() const { return end_; }

  /// Launch n is at index n - 1. References stay valid as events arrive.
  [[nodiscard]] const std::deque<Launch>& launches() const { return launches_; }
  /// By their numbers. References stay valid as events arrive.
  [[nodiscard]] const std::map<std::uint32_t, Launch>& trials() const { return trials_; }
  [[nodiscard]] const Kernel& kernel_of(const Launch& launch) const { return kernels_.at(launch.begin.kernel); }
  /// Null until it has come. A launch that has the steps of a block has one.
  [[nodiscard]] const Twin* twin_of(const Launch& launch) const;

  /// What the host did to device memory after launch `launch` and before the next; 0 for before the first.
  [[nodiscard]] std::span<const HostCall> host_calls_after(std::uint32_t launch) const;
  /// Its other calls, in order of arrival.
  [[nodiscard]] const std::deque<HostCall>& other_calls() const { return other_calls_; }
  /// By the numbers of the calls.
  [[nodiscard]] const std::map<std::uint32_t, CallValues>& call_values() const { return call_values_; }
  /// The same. Empty unless they have been measured.
  [[nodiscard]] const std::map<std::uint32_t, CallTime>& call_times() const { return call_times_; }
  /// Those that belong to no launch.
  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }

  /// The launch at which the program has stopped, if any.
  [[nodiscard]] std::optional<std::uint32_t> stopped_at() const { return stopped_at_; }

  /// How many Stopped events there have been. The engine answers each request with one, with a result or without.
  [[nodiscard]] std::uint64_t stops() const { return stops_; }

  /// Rises with each event, so that derived data can be cached.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }

 private:
  Launch& launch_numbered(std::uint32_t number);
  void require_file(std::int32_t file) const;
  void check_sites(std::span<const Site> sites) const;

  void add(RunInfo info);
  void add(Sources sources);
  void add(Device device);
  void add(Progress progress);
  void add(Diagnostic diagnostic);
  void add(Output output);
  void add(RunEnd end);
  void add(Kernel kernel);
  void add(LaunchBegin begin);
  void add(Arrays arrays);
  void add(Counts counts);
  void add(Footprints footprints);
  void add(Schedule schedule);
  void add(BlockTrace trace);
  void add(Timing timing);
  void add(Finding finding);
  void add(Notice notice);
  void add(Stopped stopped);
  void add(LaunchEnd end);
  void add(Inputs inputs);
  void add(HostCall call);
  void add(CallValues values);
  void add(const CallTimes& times);
  void add(Verdict verdict);
  void add(Cells cells);
  void add(Twin twin);
  void add(Steps steps);

  RunInfo info_;
  std::vector<SourceFile> files_;
  std::optional<Device> device_;
  Progress progress_;
  std::vector<Diagnostic> diagnostics_;
  std::vector<Output> output_;
  std::optional<RunEnd> end_;
  std::map<std::uint32_t, Kernel> kernels_;
  std::map<std::uint32_t, Twin> twins_;
  std::map<std::uint64_t, KeptLayer> layers_;
  std::deque<Launch> launches_;
  std::map<std::uint32_t, Launch> trials_;
  std::map<std::uint32_t, std::vector<HostCall>> host_calls_;
  std::deque<HostCall> other_calls_;
  std::map<std::uint32_t, CallValues> call_values_;
  std::map<std::uint32_t, CallTime> call_times_;
  std::vector<Finding> findings_;
  std::optional<std::uint32_t> stopped_at_;
  std::uint64_t stops_ = 0;
  std::uint64_t revision_ = 0;
};

}  // namespace wg
