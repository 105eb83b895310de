// nvdisasm, started before there is code for it. Its start takes longer than all the rest of a small kernel's build.
#pragma once

#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "core/system/process.h"
#include "core/system/temp_folder.h"
#include "cuda_backend/build/toolkit/toolkit.h"

namespace wg::build {

class WaitingDisassembler {
 public:
  /// `arch` is such as "sm_90". Throws std::system_error.
  WaitingDisassembler(const Toolkit& toolkit, const std::string& arch);
  WaitingDisassembler(const WaitingDisassembler&) = delete;
  WaitingDisassembler& operator=(const WaitingDisassembler&) = delete;
  ~WaitingDisassembler() { ending_.request_stop(); }

  /// What parse_disassembly() needs of `nvdisasm -gp -c`. Empty where only that command itself can tell, as for a cubin
  /// with several kernels, and at a second call. Throws Cancelled.
  [[nodiscard]] std::optional<std::string> disassemble(std::string_view cubin, const std::stop_token& stop);

 private:
  TempFolder folder_;
  Pipe input_;
  std::stop_source ending_;
  std::future<ToolResult> result_;
};

/// Keeps one started from each build to the next. Any thread may use it.
class SpareDisassembler {
 public:
  /// Never null.
  [[nodiscard]] std::unique_ptr<WaitingDisassembler> take(const Toolkit& toolkit, const std::string& arch);

 private:
  std::mutex mutex_;
  std::unique_ptr<WaitingDisassembler> spare_;
  std::pair<std::filesystem::path, std::string> tool_and_arch_;
};

}  // namespace wg::build
