// Writes events to a .wgr file as they arrive.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "core/file/output_file.h"
#include "core/trace/events.h"

struct ZSTD_CCtx_s;

namespace wg {

/// Every call throws SaveError. A writer that is destroyed before its RunEnd leaves things as it found them.
class RecordingWriter {
 public:
  explicit RecordingWriter(const std::filesystem::path& path);

  /// Leaves out what only matters while a run is watched. A RunEnd completes the file.
  void write(const Event& event);

 private:
  void write_frame(const Event& event);

  OutputFile file_;
  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> compressor_;
  /// The latest reading of a count pass in progress. It is written only if the pass never completes.
  std::optional<Event> partial_counts_;
  std::uint64_t event_bytes_ = 0;
};

}  // namespace wg
