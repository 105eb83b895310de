#include "app/gui/offscreen/offscreen.h"

#include <glad/glad.h>
// Keeps Xlib's macros, such as None, out.
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>
#include <array>

namespace wg::app {
namespace {

constexpr int kMaxDevices = 16;

/// Mesa offers a surfaceless platform; NVIDIA's driver offers its devices instead.
std::vector<EGLDisplay> candidate_displays() {
  std::vector<EGLDisplay> displays{eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr)};
  const auto query = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  std::array<EGLDeviceEXT, kMaxDevices> devices{};
  EGLint count = 0;
  if (query == nullptr || query(kMaxDevices, devices.data(), &count) == EGL_FALSE) return displays;
  for (EGLint i = 0; i < count; ++i)
    displays.push_back(eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr));
  return displays;
}

}  // namespace

/// The framebuffer goes with the context, so it needs no owner of its own.
struct Offscreen::Context {
  EGLDisplay display = EGL_NO_DISPLAY;
  EGLContext context = EGL_NO_CONTEXT;

  explicit Context(EGLDisplay candidate) {
    if (candidate == EGL_NO_DISPLAY || eglInitialize(candidate, nullptr, nullptr) == EGL_FALSE) return;
    display = candidate;
    constexpr std::array<EGLint, 7> kCore33{
        EGL_CONTEXT_MAJOR_VERSION,           3,       EGL_CONTEXT_MINOR_VERSION, 3, EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
    if (eglBindAPI(EGL_OPENGL_API) == EGL_TRUE)
      context = eglCreateContext(display, nullptr, EGL_NO_CONTEXT, kCore33.data());
  }
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() {
    if (display == EGL_NO_DISPLAY) return;
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    if (context != EGL_NO_CONTEXT) eglDestroyContext(display, context);
    eglTerminate(display);
  }

  [[nodiscard]] bool make_current() const {
    return context != EGL_NO_CONTEXT && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) == EGL_TRUE &&
           gladLoadGLLoader([](const char* name) { return reinterpret_cast<void*>(eglGetProcAddress(name)); }) != 0;
  }
};

Offscreen::Offscreen(int width, int height) : width_(width), height_(height) {
  // ImGui's backend unloads this library when it shuts down, yet keeps its function pointers for the next context.
  dlopen("libOpenGL.so.0", RTLD_LAZY | RTLD_NODELETE);
  for (EGLDisplay display : candidate_displays()) {
    context_ = std::make_unique<Context>(display);
    if (context_->make_current()) break;
    context_.reset();
  }
  if (!context_) {
    throw GraphicsError(
        "no EGL driver offers OpenGL 3.3 without a display; install Mesa's (on Debian and Ubuntu: "
        "libegl-mesa0 and libgl1-mesa-dri)");
  }
  GLuint framebuffer = 0;
  GLuint storage = 0;
  glGenFramebuffers(1, &framebuffer);
  glGenRenderbuffers(1, &storage);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glBindRenderbuffer(GL_RENDERBUFFER, storage);
  glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, width, height);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, storage);
  if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
    throw GraphicsError(fmt::format("the OpenGL driver cannot draw a picture of {} x {} pixels", width, height));
  }
}

Offscreen::~Offscreen() = default;

void Offscreen::prepare_frame(double seconds) const {
  ImGui::GetIO().DisplaySize = {static_cast<float>(width_), static_cast<float>(height_)};
  ImGui::GetIO().DeltaTime = static_cast<float>(seconds);
}

Image Offscreen::read() const { return read_pixels(width_, height_); }

Image read_pixels(int width, int height) {
  Image image{width, height, std::vector<viz::Color>(static_cast<std::size_t>(width) * height)};
  glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
  const auto row = [&](std::ptrdiff_t y) { return image.pixels.begin() + y * width; };
  for (int y = 0; y < height / 2; ++y) std::swap_ranges(row(y), row(y + 1), row(height - 1 - y));
  for (viz::Color& pixel : image.pixels) pixel.a = 255;
  return image;
}

std::string describe_current_graphics() {
  const auto text = [](GLenum name) { return reinterpret_cast<const char*>(glGetString(name)); };
  return fmt::format("{}, OpenGL {}", text(GL_RENDERER), text(GL_VERSION));
}

std::string describe_offscreen_graphics() {
  const Offscreen offscreen(1, 1);
  return describe_current_graphics();
}

}  // namespace wg::app
