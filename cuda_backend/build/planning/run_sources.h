// The user's files of one run. A build sets them, and a module that arrives later may add more.
#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "core/file/recording_reader.h"
#include "cuda_backend/build/inputs/options.h"
#include "cuda_backend/plan/plan.h"

namespace wg::build {

/// Any thread may use it. The sinks are called on the thread that sends.
class RunSources {
 public:
  RunSources(EventSink events, FactSink facts) : events_(std::move(events)), fact_sink_(std::move(facts)) {}

  /// Sends the list. Files that have been given an index must keep it.
  void set(std::vector<SourceFile> files, BuildFacts facts);

  struct Indexed {
    std::int32_t index = 0;
    /// No other file of the run has it.
    std::string name;
  };

  /// Adds the file unless the run has it, with the same text.
  [[nodiscard]] Indexed add(const ModuleFile& file);

  /// Sends the list again if it has grown.
  void send_additions();

 private:
  void send(std::unique_lock<std::mutex> lock);

  EventSink events_;
  FactSink fact_sink_;
  std::mutex mutex_;
  std::vector<SourceFile> files_;
  BuildFacts facts_;
  std::size_t sent_files_ = 0;
};

}  // namespace wg::build
