// Child processes that never go through a shell and never outlive Warpglass.
#pragma once

#include <exception>
#include <filesystem>
#include <map>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "core/file/descriptor.h"

namespace wg {

/// Thrown by work that was asked to stop.
struct Cancelled : std::exception {
  [[nodiscard]] const char* what() const noexcept override { return "Cancelled."; }
};

struct Pipe {
  /// Throws std::system_error.
  Pipe();

  /// For ProcessOptions::stdin_file.
  [[nodiscard]] std::filesystem::path path() const { return "/proc/self/fd/" + std::to_string(read_end.get()); }

  Descriptor read_end;
  Descriptor write_end;
};

struct ProcessOptions {
  std::filesystem::path executable;
  std::vector<std::string> arguments;
  /// What the process sees as argv[0]. Empty for the executable's path.
  std::string name;
  /// Empty for ours.
  std::filesystem::path working_folder;
  /// Set on top of our environment.
  std::map<std::string, std::string> environment;
  /// Empty for our stdin.
  std::filesystem::path stdin_file = "/dev/null";
};

struct ExitStatus {
  /// As a shell has it: 128 + `signal` after a signal.
  int code = 0;
  int signal = 0;
};

/// A process together with all that it starts. They die with the thread that constructed this.
class Process {
 public:
  /// Throws std::system_error.
  explicit Process(const ProcessOptions& options);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Pipes to read from. Both end when the process has, and not before.
  [[nodiscard]] int stdout_pipe() const { return stdout_.get(); }
  [[nodiscard]] int stderr_pipe() const { return stderr_.get(); }

  /// Any thread may call this, but not during or after wait().
  void kill() const;
  ExitStatus wait();

 private:
  int id_ = 0;
  Descriptor stdout_;
  Descriptor stderr_;
};

struct ToolResult {
  ExitStatus status;
  std::string out;
  std::string err;

  [[nodiscard]] bool succeeded() const { return status.code == 0; }
};

/// Runs a process to its end. Throws Cancelled, having killed it, once a stop is requested.
ToolResult run_to_end(const ProcessOptions& options, const std::stop_token& stop = {});

/// Appends one read's worth from a pipe. False at its end.
bool read_some(int pipe, std::string& text);

/// Blocks. False if the reader has gone. SIGPIPE stays blocked in the calling thread, which should be a worker.
bool write_to_pipe(int pipe, std::span<const std::byte> bytes);

}  // namespace wg
