#include "viz/player/reading_job.h"

#include <utility>

namespace wg::viz {

ReadingJob::ReadingJob(const FileSource& files, const std::filesystem::path& file, std::uint64_t slice_bytes)
    : bytes_(open_recording(files, file)),
      size_(files.size_of(file)),
      slice_bytes_(slice_bytes),
      reader_(*bytes_, file.filename().string()) {}

std::vector<Event> ReadingJob::take_events() {
  if (is_over_) return {};
  std::vector<Event> events;
  // This takes away the progress of the last slice.
  events.emplace_back(Progress{});
  const EventSink sink = [&events](Event event) { events.push_back(std::move(event)); };
  try {
    is_over_ = is_cancelled_;
    if (is_cancelled_) sink(RunEnd{.outcome = Outcome::Cancelled, .message = "Cancelled."});
    const std::uint64_t slice_end = reader_.event_bytes() + slice_bytes_;
    while (!is_over_ && reader_.event_bytes() < slice_end) is_over_ = !reader_.read_some(sink);
  } catch (const RecordingError& error) {
    is_over_ = true;
    sink(RunEnd{.outcome = Outcome::CouldNotRun, .message = error.what()});
  }
  if (!is_over_) {
    sink(Progress{.text = "Reading the recording",
                  .fraction = static_cast<float>(std::streamoff{bytes_->tellg()}) / static_cast<float>(size_)});
  }
  return events;
}

void ReadingJob::send(const Command& command) {
  is_cancelled_ = is_cancelled_ || std::holds_alternative<Cancel>(command);
}

}  // namespace wg::viz
