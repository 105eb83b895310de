#include "app/remote/link_process.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <sstream>

#include "app/remote/messages.h"
#include "app/session/streams.h"
#include "core/system/argv.h"
#include "core/system/encodings.h"
#include "core/system/process.h"
#include "core/system/programs.h"

namespace wg::app::remote {
namespace {

constexpr std::size_t kKeptBytes = 2000;
constexpr std::chrono::milliseconds kTermGrace{2000};
constexpr std::chrono::milliseconds kLookInterval{5};
constexpr int kCannotRun = 126;

}  // namespace

LinkProcess::LinkProcess(std::vector<std::string> command, Descriptor socket) {
  const std::string& name = command.front();
  const auto program = find_program(
      name.find('/') == std::string::npos ? path_folders() : std::vector{std::filesystem::current_path()}, name);
  if (!program) throw std::runtime_error(fmt::format("The command {} was not found on this machine.", name));
  const std::vector<char*> arguments = null_ended(command);
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGINT);
  Pipe errors;
  id_ = fork();
  if (id_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_SETMASK, &blocked, nullptr);
    dup2(socket.get(), STDIN_FILENO);
    dup2(socket.get(), STDOUT_FILENO);
    dup2(errors.write_end.get(), STDERR_FILENO);
    execv(program->c_str(), arguments.data());
    _exit(kCannotRun);
  }
  if (id_ < 0) throw std::system_error(errno, std::generic_category(), "Cannot start " + name);
  stderr_ = std::move(errors.read_end);
  listener_ = std::jthread([this](const std::stop_token& stop) {
    for (std::string words; !(words = read_stream(stderr_.get(), kKeptBytes, stop)).empty();) note(words);
  });
}

void LinkProcess::note(const std::string& words) {
  const std::scoped_lock lock(mutex_);
  said_ += words;
  if (const std::size_t at = said_.find(kStderrMark); at != std::string::npos) {
    said_.erase(0, at + kStderrMark.size());
    has_heard_backend_ = true;
  }
  said_.erase(0, said_.size() - std::min(said_.size(), kKeptBytes));
}

std::string LinkProcess::last_words(std::size_t lines) const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> kept;
  std::istringstream text(said_);
  for (std::string line; std::getline(text >> std::ws, line);) kept.push_back(printable(line));
  return fmt::to_string(fmt::join(std::span(kept).last(std::min(lines, kept.size())), " | "));
}

bool LinkProcess::has_heard_backend() const {
  const std::scoped_lock lock(mutex_);
  return has_heard_backend_;
}

bool LinkProcess::ends_within(std::chrono::milliseconds limit) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (waitpid(id_, &status_, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(kLookInterval);
  }
  return true;
}

int LinkProcess::finish(std::chrono::milliseconds grace) {
  if (id_ != 0) {
    if (!ends_within(grace) && kill(id_, SIGTERM) == 0 && !ends_within(kTermGrace) && kill(id_, SIGKILL) == 0)
      waitpid(id_, &status_, 0);
    id_ = 0;
    // What it left running may keep the pipe open, so its end is not waited for.
    listener_ = {};
    std::string words;
    if (pollfd pipe{stderr_.get(), POLLIN}; poll(&pipe, 1, 0) > 0 && read_some(pipe.fd, words)) note(words);
  }
  return WIFEXITED(status_) ? WEXITSTATUS(status_) : 128 + WTERMSIG(status_);
}

std::string printable(std::string text) {
  std::erase_if(text, [](unsigned char c) { return c < ' ' || c == 127; });
  return displayable_text(std::move(text));
}

}  // namespace wg::app::remote
