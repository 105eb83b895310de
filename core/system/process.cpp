#include "core/system/process.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <string_view>
#include <system_error>

#include "core/system/files.h"
#include "core/system/temp_folder.h"

namespace wg {
namespace {

/// reproc appends extra variables, where the inherited one of the same name would win.
std::map<std::string, std::string> over_our_environment(std::map<std::string, std::string> variables) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos) variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

reproc::redirect redirect_to(const Descriptor& file) {
  return {.type = reproc::redirect::handle_, .handle = file.get()};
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
  std::vector<std::string> command = {(library_folder() / "warpglass-guard").string(), std::to_string(getpid()),
                                      temp_parent().string(), executable,
                                      options.name.empty() ? executable : options.name};
  command.insert(command.end(), options.arguments.begin(), options.arguments.end());

  Pipe out;
  Pipe err;
  stdout_ = std::move(out.read_end);
  stderr_ = std::move(err.read_end);
  Descriptor in;
  reproc::options setup;
  setup.env.behavior = reproc::env::empty;
  setup.env.extra = over_our_environment(options.environment);
  setup.redirect.out = redirect_to(out.write_end);
  setup.redirect.err = redirect_to(err.write_end);
  setup.redirect.in.type = reproc::redirect::parent;
  if (!options.stdin_file.empty()) {
    in = Descriptor(open(options.stdin_file.c_str(), O_RDONLY | O_CLOEXEC));
    if (!in) throw std::system_error(errno, std::generic_category(), "Cannot read " + options.stdin_file.string());
    setup.redirect.in = redirect_to(in);
  }
  if (!options.working_folder.empty()) setup.working_directory = options.working_folder.c_str();

  if (const std::error_code error = process_.start(command, setup)) {
    throw std::system_error(error, "Cannot start " + command.front());
  }
  id_ = process_.pid().first;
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
  // reproc gives the same number for a signal and for an exit code above 128, so look before it reaps.
  siginfo_t state = {};
  while (waitid(P_PID, static_cast<id_t>(id_), &state, WEXITED | WNOWAIT) != 0 && errno == EINTR) continue;
  id_ = 0;
  return {.code = process_.wait(reproc::infinite).first, .signal = state.si_code == CLD_EXITED ? 0 : state.si_status};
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
