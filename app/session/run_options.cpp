#include "app/session/run_options.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <stdexcept>
#include <tuple>

#include "core/file/recording_reader.h"
#include "core/text/regex.h"

namespace wg::app {

namespace fs = std::filesystem;

void check_run_options(const SessionOptions& options) {
  const Configure& settings = options.engine_settings;
  try {
    std::ignore = Regex(settings.kernel_pattern);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("The kernel pattern {} is not a regular expression ({}).", settings.kernel_pattern, error.what()));
  }
  if (!std::isfinite(settings.timeout_seconds) || settings.timeout_seconds < 0) {
    throw std::runtime_error("The timeout must be a number of seconds, or 0 for none.");
  }
  if (!options.remote && !options.working_folder.empty() && !fs::is_directory(options.working_folder)) {
    throw std::runtime_error(
        fmt::format("Cannot run in {}: there is no such folder.", options.working_folder.string()));
  }
  const fs::path& input = options.stdin_file;
  if (!input.empty() && (access(input.c_str(), R_OK) != 0 || fs::is_directory(input))) {
    const int cause = errno;
    throw std::runtime_error(fmt::format("Cannot read {}: {}.", input.string(),
                                         std::generic_category().message(fs::is_directory(input) ? EISDIR : cause)));
  }
  for (const fs::path& path : options.inputs) {
    if (is_recording(path)) {
      throw std::runtime_error(fmt::format("{} is a recording, so it must be the only input.", path.string()));
    }
  }
}

}  // namespace wg::app
