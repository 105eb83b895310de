// What an engine gets from the Warpglass that started its program.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "cuda_backend/engine/host/host_watch.h"
#include "cuda_backend/engine/link/host_call_limiter.h"
#include "cuda_backend/engine/link/socket_client.h"
#include "cuda_backend/engine/link/twin_source.h"
#include "cuda_backend/plan/plan.h"

namespace wg::engine {

/// The layout that nvcc gives the argument of __cudaRegisterFatBinary.
struct FatBinaryWrapper {
  int magic;
  int version;
  const void* image;
  void* prelinked_images;
};

/// Never destroyed, since the program's static destructors may still call CUDA.
class RunLink {
 public:
  /// Null if Warpglass did not start the process. Call it once. Throws std::runtime_error.
  [[nodiscard]] static RunLink* connect();

  [[nodiscard]] Client& client() { return client_; }
  [[nodiscard]] const Configure& settings() const { return settings_; }
  [[nodiscard]] HostWatch& host() { return host_; }

  /// Asks Warpglass the first time, and blocks until it has planned the module. The plan then lasts as long as the
  /// process. Null for an image that has none. Any thread may call. Throws std::runtime_error.
  [[nodiscard]] const ModulePlan* module_of(const FatBinaryWrapper& wrapper);
  /// For the kernels of those modules.
  [[nodiscard]] TwinSource twin_source();

  /// Tells Warpglass why, and ends the program.
  [[noreturn]] void end_run(Outcome outcome, std::string message);

 private:
  RunLink(const char* socket_path, std::filesystem::path plan_socket);

  /// Of the module that has the kernel. Throws std::runtime_error if none has.
  [[nodiscard]] std::uint64_t hash_of_module_with(const KernelPlan& kernel);

  SocketClient link_;
  HostCallLimiter client_{link_};
  Configure settings_;
  HostWatch host_;
  std::filesystem::path plan_socket_;
  std::mutex modules_mutex_;
  /// By hash.
  std::map<std::uint64_t, std::unique_ptr<ModulePlan>> modules_;
};

}  // namespace wg::engine
