#include "cuda_backend/engine/host_threads.h"

#include <dlfcn.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include "core/text/regex.h"

namespace wg::engine {
namespace {

/// A new thread has the name of the one that started it.
constexpr const char* kEngineName = "(warpglass)";

/// `task` is a folder of /proc.
bool is_live_program_thread(const std::filesystem::path& task) {
  std::string line;
  std::getline(std::ifstream(task / "stat"), line);
  const std::size_t open = line.find('(');
  const std::size_t close = line.rfind(')');
  if (open == std::string::npos || close == std::string::npos) return false;
  const std::string name = line.substr(open + 1, close - open - 1);
  if (name == kEngineName) return false;
  if (name.starts_with("cuda") && Regex("cuda-EvtHandlr|cuda[0-9a-f]{11}").matches(name)) return false;
  // A thread that has been joined is listed for a moment longer.
  constexpr int kFieldsBeforeFlags = 6;
  constexpr unsigned kExiting = 4;
  std::istringstream fields(line.substr(close + 1));
  std::string skipped;
  for (int field = 0; field < kFieldsBeforeFlags; ++field) fields >> skipped;
  unsigned flags = 0;
  fields >> flags;
  return (flags & kExiting) == 0;
}

/// OpenMP keeps its team between parallel regions, with nothing to do.
bool is_idle_team(int threads) {
  const auto in_parallel = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "omp_in_parallel"));
  const auto team_size = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "omp_get_max_threads"));
  return in_parallel != nullptr && team_size != nullptr && in_parallel() == 0 && team_size() == threads;
}

}  // namespace

EngineThreads::EngineThreads() {
  prctl(PR_GET_NAME, own_name_.data());
  prctl(PR_SET_NAME, kEngineName);
}

EngineThreads::~EngineThreads() { prctl(PR_SET_NAME, own_name_.data()); }

bool has_other_host_threads() {
  const std::string own = std::to_string(syscall(SYS_gettid));
  int others = 0;
  std::error_code ignored;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", ignored))
    others += task.path().filename() != own && is_live_program_thread(task.path()) ? 1 : 0;
  return others > 0 && !is_idle_team(others + 1);
}

}  // namespace wg::engine
