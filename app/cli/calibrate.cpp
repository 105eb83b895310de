#include "app/cli/calibrate.h"

#include <fmt/format.h>

#include <sstream>

#include "app/cli/destination.h"
#include "app/cli/unattended.h"
#include "app/session/profiles.h"
#include "core/system/files.h"

namespace wg::app::cli {

void calibrate(const Arguments& arguments, std::ostream& out, std::ostream& err) {
  Destination named(arguments.json_file);
  SessionOptions options = arguments.session;
  options.inputs = {data_folder() / "calibration/calibrate.cu"};
  options.engine = EngineChoice::Gpu;
  // No name matches, so every kernel runs untouched.
  options.engine_settings.kernel_pattern = "^$";
  std::ostringstream profile;
  const Recording run = run_unattended(options, kNoLaunch, profile, err);
  if (run.end()->outcome != Outcome::Exited) throw std::runtime_error(run.end()->message);
  if (run.end()->exit_code != 0 || !run.device()) throw std::runtime_error("The GPU could not be measured.");
  if (named.is_wanted()) return named.write(profile.str(), out);
  const std::filesystem::path file = calibrated_profile_file(run.device()->name);
  if (file.empty()) throw std::runtime_error("There is no home folder for the profile. Name a file with -o.");
  std::filesystem::create_directories(file.parent_path());
  Destination(file).write(profile.str(), out);
  out << fmt::format(
      "Wrote {}.\nRuns on this GPU now use it for their estimates. Give it to --gpu to simulate this GPU.\n",
      file.string());
}

}  // namespace wg::app::cli
