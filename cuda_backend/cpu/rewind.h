// Undoes a launch for a while, so that it can be run again.
#pragma once

#include <utility>

#include "cuda_backend/cpu/execute/state.h"

namespace wg::engine::cpu {

/// While this exists, memory is as it was before the launch, and what is written to it will be undone.
class Rewind {
 public:
  Rewind(UndoJournal& journal, DeviceHeap heap) : journal_(journal), heap_(std::move(heap)) { journal_.exchange(); }
  Rewind(const Rewind&) = delete;
  Rewind& operator=(const Rewind&) = delete;
  ~Rewind() {
    exclusive.journal.exchange();
    journal_.exchange();
  }

  Exclusive exclusive{.heap = &heap_, .output = &unheard_};

 private:
  UndoJournal& journal_;
  DeviceHeap heap_;
  KernelOutput unheard_{.is_heard = false};
};

}  // namespace wg::engine::cpu
