#include "app/session/input_copy.h"

#include <fcntl.h>

#include <climits>
#include <fstream>
#include <system_error>

#include "app/session/streams.h"
#include "core/file/recording_reader.h"

namespace wg::app {
namespace {

constexpr const char* kCopyName = "stdin";

void relay(const std::stop_token& stop, const Descriptor& from, const Descriptor& to,
           const std::filesystem::path& file) {
  std::ofstream copy(file, std::ios::binary);
  for (std::string bytes; !(bytes = read_stream(from.get(), PIPE_BUF, stop)).empty();) {
    copy << bytes << std::flush;
    if (!write_stream(to.get(), bytes, stop)) return;
  }
}

}  // namespace

InputCopy::InputCopy(const SessionOptions& options) {
  std::error_code ignored;
  const bool is_ours = options.stdin_file.empty();
  if (options.inputs.empty() || is_recording(options.inputs.front()) ||
      (!is_ours && !std::filesystem::is_fifo(options.stdin_file, ignored)))
    return;
  Descriptor from(is_ours ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                          : open(options.stdin_file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!from) return;  // The session says what is wrong with it.
  Descriptor to = std::move(pipe_.emplace().write_end);
  const std::filesystem::path file = folder_.emplace().path() / kCopyName;
  std::ofstream(file).close();
  // The thread owns the end that it writes to, so the program sees the input end when the thread does.
  relay_ = std::jthread(relay, std::move(from), std::move(to), file);
}

SessionOptions InputCopy::for_first_run(SessionOptions options) const {
  if (folder_) options.stdin_file = pipe_->path();
  return options;
}

SessionOptions InputCopy::for_rerun(SessionOptions options) const {
  if (folder_) options.stdin_file = folder_->path() / kCopyName;
  return options;
}

}  // namespace wg::app
