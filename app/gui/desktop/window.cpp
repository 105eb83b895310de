// Joins the desktop's window system to its shell.
#include <utility>

#include "app/gui/desktop/desktop_window.h"
#include "app/gui/desktop/window_loop.h"
#include "app/gui/gui.h"
#include "app/gui/offscreen/offscreen.h"
#include "app/gui/shell/desktop_shell.h"
#include "app/session/runner.h"

namespace wg::app {

std::optional<RunEnd> run_window(SessionOptions options, const std::filesystem::path& data_folder) {
  DesktopWindow window(DesktopWindow::Purpose::Use);
  viz::Canvas canvas(data_folder / "fonts");
  WindowLoop loop(window);
  if (options.inputs.empty()) {
    // The recording opens at once and was really measured, so the CPU engine runs the example only when asked to.
    const bool live =
        options.remote || options.engine == EngineChoice::Cpu || options.gpu_profile || options.local->has_gpu();
    options.inputs = {data_folder / (live ? "examples/transpose.cu" : "recordings/transpose.wgr")};
    // As in the recording: large enough that the blocks come in several waves on any GPU.
    if (options.program_arguments.empty()) options.program_arguments = {"2048"};
  }
  const auto wake = [&loop] { loop.wake(); };
  DesktopShell shell(std::move(options),
                     [wake](SessionOptions chosen) { return open_session(std::move(chosen), wake); }, wake,
                     {data_folder, settings_file(), recovery_folder(), exercise_work_folder()});
  loop.run([&](WindowInput input) {
    if (input.wants_close) shell.close();
    if (!input.dropped.empty()) shell.open({std::move(input.dropped)});
    // The title lags a frame, so that a script which waits for it finds the picture already there.
    std::string title = shell.title();
    canvas.add_pinch(input.pinch);
    shell.frame(canvas, input.seconds);
    const bool needs_frame = shell.animating() || shell.title() != title;
    return WindowState{std::move(title), needs_frame, shell.wants_full_screen(), shell.is_closed()};
  });
  return shell.outcome();
}

std::string describe_window_graphics() {
  const DesktopWindow window(DesktopWindow::Purpose::Check);
  return describe_current_graphics();
}

}  // namespace wg::app
