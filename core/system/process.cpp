#include "core/system/process.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <string_view>
#include <system_error>

#include "core/system/argv.h"
#include "core/system/files.h"
#include "core/system/temp_folder.h"

namespace wg {
namespace {

/// As NAME=VALUE.
std::vector<std::string> over_our_environment(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!variables.contains(std::string(text.substr(0, text.find('='))))) entries.emplace_back(text);
  }
  for (const auto& [name, value] : variables) entries.push_back(name + "=" + value);
  return entries;
}

/// `streams` become its stdin, stdout and stderr; -1 leaves it ours. Unlike a fork, this runs no code of ours in the
/// child, which could wait for ever for a lock that another thread held.
pid_t spawn(std::vector<std::string> command, std::vector<std::string> environment, const std::array<int, 3>& streams) {
  const std::vector<char*> arguments = null_ended(command);
  const std::vector<char*> variables = null_ended(environment);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < std::ssize(streams); ++stream) {
    if (streams[stream] >= 0) posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t id = 0;
  const int error = posix_spawn(&id, arguments.front(), &actions, &attributes, arguments.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "Cannot start " + command.front());
  return id;
}

}  // namespace

Pipe::Pipe() {
  std::array<int, 2> ends = {};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "Cannot make a pipe");
  read_end = Descriptor(ends[0]);
  write_end = Descriptor(ends[1]);
}

Process::Process(const ProcessOptions& options) {
  const std::string executable = std::filesystem::absolute(options.executable).string();
  std::vector<std::string> command = {(library_folder() / "warpglass-guard").string(),
                                      std::to_string(getpid()),
                                      temp_parent().string(),
                                      options.working_folder.string(),
                                      executable,
                                      options.name.empty() ? executable : options.name};
  command.insert(command.end(), options.arguments.begin(), options.arguments.end());

  Pipe out;
  Pipe err;
  stdout_ = std::move(out.read_end);
  stderr_ = std::move(err.read_end);
  Descriptor in;
  if (!options.stdin_file.empty()) {
    in = Descriptor(open(options.stdin_file.c_str(), O_RDONLY | O_CLOEXEC));
    if (!in) throw std::system_error(errno, std::generic_category(), "Cannot read " + options.stdin_file.string());
  }
  id_ = spawn(std::move(command), over_our_environment(options.environment),
              {in.get(), out.write_end.get(), err.write_end.get()});
}

Process::~Process() {
  if (id_ == 0) return;
  kill();
  wait();
}

void Process::kill() const {
  if (id_ > 0) ::kill(id_, SIGTERM);
}

ExitStatus Process::wait() {
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) continue;
  id_ = 0;
  constexpr int kAfterSignal = 128;
  if (WIFSIGNALED(status)) return {.code = kAfterSignal + WTERMSIG(status), .signal = WTERMSIG(status)};
  return {.code = WEXITSTATUS(status)};
}

bool read_some(int pipe, std::string& text) {
  std::array<char, 65536> buffer;
  const ssize_t bytes = read(pipe, buffer.data(), buffer.size());
  if (bytes > 0) text.append(buffer.data(), static_cast<std::size_t>(bytes));
  return bytes > 0 || (bytes < 0 && errno == EINTR);
}

bool write_to_pipe(int pipe, std::span<const std::byte> bytes) {
  sigset_t broken;
  sigemptyset(&broken);
  sigaddset(&broken, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken, nullptr);
  while (!bytes.empty()) {
    const ssize_t done = write(pipe, bytes.data(), bytes.size());
    if (done < 0 && errno == EINTR) continue;
    if (done < 0) return false;
    bytes = bytes.subspan(static_cast<std::size_t>(done));
  }
  return true;
}

ToolResult run_to_end(const ProcessOptions& options, const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
  Process process(options);
  ToolResult result;
  {
    const std::stop_callback on_stop(stop, [&process] { process.kill(); });
    std::array<pollfd, 2> pipes = {{{process.stdout_pipe(), POLLIN}, {process.stderr_pipe(), POLLIN}}};
    auto& [out, err] = pipes;
    while (out.fd >= 0 || err.fd >= 0) {
      if (poll(pipes.data(), pipes.size(), -1) < 0) continue;
      if (out.revents != 0 && !read_some(out.fd, result.out)) out.fd = -1;
      if (err.revents != 0 && !read_some(err.fd, result.err)) err.fd = -1;
    }
  }
  result.status = process.wait();
  if (stop.stop_requested()) throw Cancelled();
  return result;
}

}  // namespace wg
