// Reads a recording with no threads: a slice in each tick.
#pragma once

#include <filesystem>
#include <memory>

#include "core/format/file_source.h"
#include "viz/player/jobs.h"

namespace wg::viz {

class ReadingJob final : public RunJob {
 public:
  /// Of unpacked events.
  static constexpr std::uint64_t kSliceBytes = std::uint64_t{8} << 20;

  /// Throws std::runtime_error.
  ReadingJob(const FileSource& files, const std::filesystem::path& file, std::uint64_t slice_bytes = kSliceBytes);

  [[nodiscard]] bool needs_ticks() const override { return !is_over_; }
  [[nodiscard]] std::vector<Event> take_events() override;
  void send(const Command& command) override;

 private:
  std::unique_ptr<std::istream> bytes_;
  std::uint64_t size_;
  std::uint64_t slice_bytes_;
  EventReader reader_;
  bool is_cancelled_ = false;
  bool is_over_ = false;
};

}  // namespace wg::viz
