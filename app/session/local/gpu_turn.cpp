#include "app/session/local/gpu_turn.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <cerrno>

#include "core/system/process.h"

namespace wg::app {
namespace {

constexpr std::chrono::milliseconds kPollTime{20};
/// A run that is being replaced makes way within these.
constexpr int kQuietTries = 25;

Descriptor lock_file(const std::string& gpu, std::string_view purpose) {
  std::error_code ignored;
  const std::filesystem::path path =
      std::filesystem::temp_directory_path(ignored) / fmt::format("warpglass-{}-gpu-{}.{}", getuid(), gpu, purpose);
  return Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR));
}

/// Where locks do not work, runs go ahead as if the GPU were shared.
bool is_refused(const Descriptor& file, int operation) {
  return flock(file.get(), operation | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

}  // namespace

void GpuTurn::send(Event event) {
  const std::scoped_lock lock(mutex_);
  if (std::holds_alternative<Progress>(event) || std::holds_alternative<Stopped>(event)) has_told_ = false;
  sink_(std::move(event));
}

void GpuTurn::pass_on(Event event) {
  const auto* progress = std::get_if<Progress>(&event);
  const bool is_built = progress != nullptr && progress->activity == Activity::Starting;
  // A run that is being replaced is ended at this news.
  send(std::move(event));
  if (is_built && !gpu_.empty() && !watcher_.joinable()) take();
}

void GpuTurn::take() {
  turn_ = lock_file(gpu_, "turn");
  queue_ = lock_file(gpu_, "queue");
  bool has_waited = false;
  for (int tries = 0; is_refused(turn_, LOCK_EX); ++tries) {
    if (stop_.stop_requested()) throw Cancelled();
    flock(queue_.get(), LOCK_SH);
    if (tries == kQuietTries) {
      has_waited = true;
      send(Progress{.text = "Waiting for the GPU, which runs one program at a time: another run has it",
                    .activity = Activity::Waiting});
    }
    std::this_thread::sleep_for(kPollTime);
  }
  flock(queue_.get(), LOCK_UN);
  if (has_waited) send(program_starts());
  watcher_ = std::jthread([this](const std::stop_token& ended) { watch(ended); });
}

void GpuTurn::watch(const std::stop_token& ended) {
  for (; !ended.stop_requested(); std::this_thread::sleep_for(kPollTime)) {
    const bool is_wanted = is_refused(queue_, LOCK_EX);
    flock(queue_.get(), LOCK_UN);
    const std::scoped_lock lock(mutex_);
    if (std::exchange(has_told_, is_wanted) != is_wanted)
      sink_(is_wanted ? Progress{.text = kGpuWantedText, .activity = Activity::HoldingGpu} : Progress{});
  }
}

}  // namespace wg::app
