// The events of a small run, and a folder to work in. Shared by the tests of files, builds, sessions and commands.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/file/recording_writer.h"
#include "core/system/files.h"
#include "core/system/temp_folder.h"
#include "core/trace/events.h"

namespace wg::test {

/// A test with a folder of its own.
class InFolder : public testing::Test {
 protected:
  [[nodiscard]] std::filesystem::path path(const std::filesystem::path& name) const { return folder_.path() / name; }

  std::filesystem::path put(const std::filesystem::path& name, std::string_view bytes) {
    std::filesystem::create_directories(path(name).parent_path());
    write_file(path(name), bytes);
    return path(name);
  }

  std::filesystem::path save(const std::filesystem::path& name, const std::vector<Event>& events) {
    RecordingWriter writer(path(name));
    for (const Event& event : events) writer.write(event);
    return path(name);
  }

  [[nodiscard]] std::vector<std::string> names_in(const std::filesystem::path& name = "") const {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(path(name))) names.push_back(entry.path().filename());
    return names;
  }

 private:
  TempFolder folder_;
};

template <class Wanted>
std::vector<Wanted> only(const std::vector<Event>& events) {
  std::vector<Wanted> found;
  for (const Event& event : events) {
    if (const auto* wanted = std::get_if<Wanted>(&event)) found.push_back(*wanted);
  }
  return found;
}

/// Up to the first launch. The kernel loads from global memory on line 3 and from shared memory on line 4.
inline std::vector<Event> sample_start() {
  const auto load = [](Space space, std::uint32_t line) {
    return Site{.kind = SiteKind::Load, .space = space, .file = 0, .line = line, .bytes = 4, .machine_bytes = 4};
  };
  Kernel kernel;
  kernel.name = "tiled<0>";
  kernel.file = 0;
  kernel.line = 2;
  kernel.sites = {load(Space::Global, 3), load(Space::Shared, 4)};
  return {RunInfo{.program = "tile.cu", .engine = "gpu"},
          Sources{.files = {{.name = "tile.cu", .text = "one\ntwo\nthree\nfour\n"}}},
          Device{.name = "Sample GPU", .compute_major = 9, .sm_count = 4}, kernel};
}

inline LaunchBegin sample_launch(std::uint32_t launch) {
  LaunchBegin begin;
  begin.launch = launch;
  begin.grid = {2, 2, 1};
  begin.block = {64, 1, 1};
  begin.registers = 14;
  begin.static_shared_bytes = 4096;
  begin.occupancy = std::make_unique<Occupancy>(
      Occupancy{.blocks_per_sm = 32, .limited_by = {Resource::Warps, Resource::SharedMemory}});
  return begin;
}

inline Counts sample_counts(std::uint32_t launch) {
  return {
      .launch = launch,
      .complete = true,
      .sites = {{.site = 0, .space = Space::Global, .tally = {.requests = 8, .lanes = 256, .cost = 64, .ideal = 32}},
                {.site = 1, .space = Space::Shared, .tally = {.requests = 8, .lanes = 256, .cost = 256, .ideal = 8}}}};
}

/// Two counted launches, with output between them.
inline std::vector<Event> sample_run() {
  std::vector<Event> events = sample_start();
  for (const std::uint32_t launch : {1U, 2U}) {
    events.insert(events.end(),
                  {sample_launch(launch), sample_counts(launch), Timing{.launch = launch, .median_us = 9.5},
                   LaunchEnd{.launch = launch}, Output{.bytes = "done\n"}});
  }
  events.emplace_back(RunEnd{});
  return events;
}

}  // namespace wg::test
