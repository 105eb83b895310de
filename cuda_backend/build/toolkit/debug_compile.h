// Compiles a build's CUDA units a second time, with -G and to PTX only, while the ordinary compiler runs.
#pragma once

#include <chrono>
#include <future>
#include <stop_token>
#include <string>
#include <vector>

#include "cuda_backend/build/toolkit/build_folder.h"
#include "cuda_backend/build/toolkit/tool_runner.h"
#include "cuda_backend/plan/plan.h"

namespace wg::build {

class DebugCompile {
 public:
  /// Returns at once. The work ends when a stop is requested, or when this goes.
  DebugCompile(const Recipe& recipe, const BuildFolder& folder, const Toolchain& toolchain,
               const std::stop_token& stop);
  DebugCompile(const DebugCompile&) = delete;
  DebugCompile& operator=(const DebugCompile&) = delete;
  ~DebugCompile() { cancel(); }

  /// Returns once the compiler has left the build folder.
  void cancel();

  /// One for each CUDA unit. Call it once, when the ordinary compile has ended and `folder` knows its headers. It gives
  /// up on a compiler that takes far longer than that one did.
  [[nodiscard]] std::vector<DebugCode> finish(const BuildFolder& folder);

 private:
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::stop_source ending_;
  std::stop_callback<std::function<void()>> on_stop_;
  std::shared_future<std::vector<DebugCode>> compiled_;
};

}  // namespace wg::build
