// The memory that one piece of a library's work reads and writes.
#pragma once

#include <stdexcept>
#include <string_view>
#include <vector>

#include "cuda_backend/engine/host/host_watch.h"

namespace wg::engine::cpu {

class Runtime;

/// The message follows the function's name.
struct BadOperand : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class LibraryMemory {
 public:
  /// `file` is that of the call.
  LibraryMemory(Runtime& runtime, std::int32_t file) : runtime_(runtime), file_(file) {}

  /// Where the first of those bytes really is. `role` is what the library's manual calls them. Throws BadOperand.
  [[nodiscard]] std::byte* use(std::string_view role, const LibraryUse& use, bool may_be_on_host = false);

  [[nodiscard]] const std::vector<LibraryUse>& uses() const { return uses_; }

 private:
  [[nodiscard]] std::string stranger_text(std::uint64_t address) const;

  Runtime& runtime_;
  std::int32_t file_;
  std::vector<LibraryUse> uses_;
};

}  // namespace wg::engine::cpu
