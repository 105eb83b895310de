#include <glad/glad.h>
// After glad, which must be the first OpenGL header.
#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

#include "app/gui/desktop/desktop_window.h"
#include "app/gui/desktop/offscreen.h"
#include "app/gui/gui.h"
#include "app/gui/workbench.h"

namespace wg::app {
namespace {

/// After input, ImGui and the panels need a few frames to settle.
constexpr int kSettleFrames = 3;
/// Holds the frame rate down where the driver does not wait for the display.
constexpr std::chrono::microseconds kMinFrameTime{1'000'000 / 60};
/// A stall, or a sleep, must not make the animation jump.
constexpr double kMaxStepSeconds = 0.25;

/// Feeds a window's mouse, keys and dropped files to ImGui and the frame loop.
class WindowInput {
 public:
  explicit WindowInput(GLFWwindow* window) : window_(window) {
    ImGui_ImplGlfw_InitForOpenGL(window, true);
    glfwSetWindowUserPointer(window, this);
    glfwSetDropCallback(window, [](GLFWwindow* target, int count, const char** paths) {
      static_cast<WindowInput*>(glfwGetWindowUserPointer(target))->dropped_.assign(paths, paths + count);
    });
  }
  WindowInput(const WindowInput&) = delete;
  WindowInput& operator=(const WindowInput&) = delete;
  ~WindowInput() {
    glfwSetDropCallback(window_, nullptr);
    ImGui_ImplGlfw_Shutdown();
  }

  [[nodiscard]] std::vector<std::filesystem::path> take_dropped() { return std::exchange(dropped_, {}); }

 private:
  GLFWwindow* window_;
  std::vector<std::filesystem::path> dropped_;
};

/// ImGui hands out a burst of clicks or keys one frame at a time, and repeats a held key by counting frames.
bool input_in_progress() {
  for (int key = ImGuiKey_NamedKey_BEGIN; key < ImGuiKey_NamedKey_END; ++key) {
    if (ImGui::IsKeyDown(static_cast<ImGuiKey>(key))) return true;
  }
  return !ImGui::GetIO().InputQueueCharacters.empty();
}

}  // namespace

std::optional<RunEnd> run_window(SessionOptions options, const std::filesystem::path& data_folder) {
  DesktopWindow window(DesktopWindow::Purpose::Use);
  viz::Canvas canvas(data_folder / "fonts");
  WindowInput input(window.handle());
  if (options.inputs.empty()) {
    // The recording opens at once and was really measured, so the CPU engine runs the example only when asked to.
    const bool live = options.remote || options.engine == EngineChoice::Cpu || options.gpu_profile || gpu_is_usable();
    options.inputs = {data_folder / (live ? "examples/transpose.cu" : "recordings/transpose.wgr")};
    // As in the recording: large enough that the blocks come in several waves on any GPU.
    if (options.program_arguments.empty()) options.program_arguments = {"2048"};
  }
  // One wake-up at a time: Wayland answers each, and drops a program that lets a few hundred answers pile up.
  std::atomic<bool> is_woken = false;
  const auto wake = [&is_woken] {
    if (!is_woken.exchange(true)) glfwPostEmptyEvent();
  };
  Workbench workbench(std::move(options),
                      [wake](SessionOptions chosen) { return open_session(std::move(chosen), wake); }, wake,
                      {data_folder, settings_file(), recovery_folder()});

  std::string title;
  int frames_to_settle = kSettleFrames;
  auto last_frame = std::chrono::steady_clock::now();
  while (!workbench.is_closed()) {
    const bool moving = workbench.animating() && glfwGetWindowAttrib(window.handle(), GLFW_ICONIFIED) == GLFW_FALSE;
    if (moving || is_woken || input_in_progress()) frames_to_settle = kSettleFrames;
    if (frames_to_settle-- > 0) {
      std::this_thread::sleep_until(last_frame + kMinFrameTime);
      glfwPollEvents();
    } else {
      glfwWaitEvents();
      frames_to_settle = kSettleFrames;
    }
    is_woken = false;
    if (window.take_close_request()) workbench.close();
    if (auto files = input.take_dropped(); !files.empty()) workbench.open({std::move(files)});

    const auto now = std::chrono::steady_clock::now();
    const std::chrono::duration<double> elapsed = now - std::exchange(last_frame, now);
    ImGui_ImplGlfw_NewFrame();
    const std::string shown = workbench.title();
    workbench.frame(canvas, std::min(elapsed.count(), kMaxStepSeconds));
    window.present();
    window.set_full_screen(workbench.wants_full_screen());
    // The title lags a frame, so that a script which waits for it finds the picture already there.
    if (shown != title) glfwSetWindowTitle(window.handle(), (title = shown).c_str());
  }
  return workbench.outcome();
}

std::string describe_window_graphics() {
  const DesktopWindow window(DesktopWindow::Purpose::Check);
  return describe_current_graphics();
}

}  // namespace wg::app
