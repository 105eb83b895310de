// How to get to a backend: through ssh, a launcher, or both.
#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace wg::app::remote {

struct Route {
  /// As ssh takes it. Empty for no ssh.
  std::string host;
  /// The words of a command that runs the command after them.
  std::vector<std::string> launcher;
  /// The backend's path at the far end. Empty for the usual places.
  std::string backend;
  /// Either end gives the link up after hearing nothing for this long.
  std::chrono::seconds patience{60};

  /// For messages: "gpubox", "srun" or "srun on gpubox".
  [[nodiscard]] std::string name() const;
  /// The command to start here. Throws std::runtime_error if the host is no name, or a word has a line end.
  [[nodiscard]] std::vector<std::string> command() const;
};

/// Splits at spaces, and obeys quotes and backslashes as a shell does, but expands nothing. Throws std::runtime_error
/// for a quote left open, or no words.
[[nodiscard]] std::vector<std::string> launcher_words(const std::string& text);

}  // namespace wg::app::remote
