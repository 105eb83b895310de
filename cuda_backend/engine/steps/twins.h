// The twins of a run's kernels: gets each when it is first wanted, and describes it to the viewer once.
#pragma once

#include <map>
#include <memory>

#include "cuda_backend/engine/link/client.h"
#include "cuda_backend/engine/link/twin_source.h"

namespace wg::engine {

/// How long to wait for a twin that is being built.
enum class Patience { None, UntilCommand, Endless };

class Twins {
 public:
  void take_from(TwinSource source) { source_ = std::move(source); }

  /// It lasts as long as this does. Null if the kernel has none, or none yet.
  [[nodiscard]] const ModulePlan* find(const KernelPlan& kernel, Patience patience, Client& client);

 private:
  [[nodiscard]] std::unique_ptr<ModulePlan> fetch(const KernelPlan& kernel, Patience patience,
                                                  const Client& client) const;

  TwinSource source_;
  /// Null for a kernel that can have none.
  std::map<const KernelPlan*, std::unique_ptr<ModulePlan>> known_;
};

}  // namespace wg::engine
