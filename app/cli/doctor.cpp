#include "app/cli/doctor.h"

#include <fmt/format.h>

#include "app/gui/gui.h"
#include "app/session/interrupts.h"
#include "app/session/runner.h"

namespace wg::app::cli {
namespace {

Checkup examine_remote(Runner& remote) {
  const Interrupts interrupts;
  Checkup checkup{.conclusion = "Programs cannot be run there yet. Recordings open."};
  try {
    checkup = remote.examine(interrupts.token());
  } catch (const std::runtime_error& problem) {
    checkup.checks.push_back({"Backend", false, problem.what()});
  }
  return checkup;
}

}  // namespace

ExitStatus run_doctor(const SessionOptions& options, std::ostream& out) {
  out << "warpglass " WG_VERSION "\n\n" << std::flush;
  Checkup checkup = options.remote ? examine_remote(*options.remote) : options.local->examine({});
  std::size_t shown = 0;
  // A graphics driver can crash, so what is known is printed before each is tried.
  const auto show = [&] {
    for (const Check& check : std::span(checkup.checks).subspan(std::exchange(shown, checkup.checks.size())))
      out << fmt::format("{:<9}{:<15}{}\n", check.is_found ? "ok" : "missing", check.subject, check.text) << std::flush;
  };
  show();
  checkup.examine("GL, window", describe_window_graphics);
  show();
  checkup.examine("GL, pictures", describe_offscreen_graphics);
  show();
  out << "\nWarpglass runs on Linux x86-64. On Windows, use WSL2 (untested).\n" << checkup.conclusion << '\n';
  return checkup.can_run ? ExitStatus::Fine : ExitStatus::Failed;
}

}  // namespace wg::app::cli
