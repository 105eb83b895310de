// A shared library that only some programs need, and so is loaded at its first use.
#pragma once

#include <dlfcn.h>

#include <string>

#include "cuda_backend/cpu/launch_request.h"

namespace wg::engine::cpu {

/// It is never closed, and the program does not see its symbols. Both methods throw Unsupported.
class LoadedLibrary {
 public:
  /// `user` is what needs it, for the message.
  LoadedLibrary(const char* file, const char* user) : handle_(dlopen(file, RTLD_LAZY | RTLD_LOCAL)), user_(user) {
    if (handle_ == nullptr) throw failure();
  }

  template <class Function>
  [[nodiscard]] Function* function(const std::string& name) const {
    void* found = dlsym(handle_, name.c_str());
    if (found == nullptr) throw failure();
    return reinterpret_cast<Function*>(found);
  }

 private:
  [[nodiscard]] Unsupported failure() const {
    return Unsupported(std::string("The CPU engine cannot load what it needs for ") + user_ + ": " + dlerror() + ".");
  }

  void* handle_;
  const char* user_;
};

}  // namespace wg::engine::cpu
