// What an engine gets from the Warpglass that started its program.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "cuda_backend/engine/link/host_call_limiter.h"
#include "cuda_backend/engine/link/socket_client.h"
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
  /// Read on first use, since the stock host program starts while its plan is still being made.
  [[nodiscard]] const ProgramPlan& plan() const;
  [[nodiscard]] std::filesystem::path plan_folder() const { return plan_file_.parent_path(); }

  /// Null for an image that we did not build.
  [[nodiscard]] const ModulePlan* module_of(const FatBinaryWrapper& wrapper) const;

  /// Tells Warpglass why, and ends the program.
  [[noreturn]] void end_run(Outcome outcome, std::string message);

 private:
  RunLink(const char* socket_path, const std::filesystem::path& plan_file);

  SocketClient link_;
  HostCallLimiter client_{link_};
  Configure settings_;
  std::filesystem::path plan_file_;
  mutable std::optional<ProgramPlan> plan_;
};

}  // namespace wg::engine
