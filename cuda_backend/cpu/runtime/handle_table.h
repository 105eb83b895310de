// Objects behind the opaque handles that a program holds.
#pragma once

#include <cstdint>
#include <map>

#include "cuda_backend/cpu/runtime/status.h"

namespace wg::engine::cpu {

enum class HandleKind {
  Stream = 1,
  Event,
  Pool,
  Array,
  Graph,
  Node,
  Executable,
  Blas,
  Layout,
  Product,
  Token,
  Generator
};

/// No handle is given out twice, so that a stale one is known for what it is.
template <class Handle, class Object>
class HandleTable {
 public:
  /// Each `kind` has handles of its own.
  HandleTable(HandleKind kind, cudaError_t invalid)
      : last_(static_cast<std::uint64_t>(kind) << 36), invalid_(invalid) {}

  [[nodiscard]] Handle add(Object object) {
    const auto handle = static_cast<Handle>(pointer_to(++last_));
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  [[nodiscard]] Object* find(Handle handle) {
    const auto found = objects_.find(handle);
    return found == objects_.end() ? nullptr : &found->second;
  }

  /// These two fail the call for a handle that is not live.
  Object& at(Handle handle) {
    Object* object = find(handle);
    require(object != nullptr, invalid_);
    return *object;
  }
  void remove(Handle handle) { require(objects_.erase(handle) == 1, invalid_); }

  void clear() { objects_.clear(); }

 private:
  std::uint64_t last_;
  cudaError_t invalid_;
  std::map<Handle, Object> objects_;
};

}  // namespace wg::engine::cpu
