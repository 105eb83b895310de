// The groups of a warp's lanes that are at different places in the code, and which of them runs next.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "cuda_backend/cpu/decode/program.h"

namespace wg::engine::cpu {

/// One call of a routine, by some lanes.
struct Frame {
  std::shared_ptr<const Frame> caller;
  const Routine* routine = nullptr;
  std::uint32_t call_pc = 0;
  std::uint32_t depth = 0;
  /// Where it starts in each lane's local memory.
  std::uint32_t base = 0;
  /// What the routine's own registers held before.
  std::vector<std::byte> saved_registers;

  [[nodiscard]] std::uint32_t end() const { return base + routine->locals_end; }
};

enum class Wait : std::uint8_t {
  None,
  /// It spins, so it lets the others run first.
  Yielded,
  /// At the op that it has yet to finish.
  Barrier,
  Collective,
  /// At an Await. Lanes that are later in the code stand still too, as they do on a GPU, where they wait to rejoin it.
  Held,
  /// The same, but they go ahead, since it may be them that it waits for.
  Overtaken,
};

struct Path {
  std::shared_ptr<const Frame> frame;
  std::uint32_t pc = 0;
  LaneMask lanes = 0;
  Wait wait = Wait::None;
  std::uint8_t barrier = 0;

  [[nodiscard]] bool awaits() const { return wait >= Wait::Held; }
};

class Paths {
 public:
  void start(const Path& path) { paths_.assign(1, path); }
  /// This and next() move the others.
  void add(Path path) { paths_.push_back(std::move(path)); }

  /// The one that is earliest in the code among those that do not wait, joined with any at the same place. Null if all
  /// wait, or an earlier one is held. Paths without lanes are dropped.
  [[nodiscard]] Path* next() {
    Path* only = paths_.data();
    return paths_.size() == 1 && only->wait == Wait::None && only->lanes != 0 ? only : choose();
  }

  /// Lets those that have yielded run again, and returns whether there were any.
  bool end_yields();
  /// Lets lanes pass those that are held, and returns whether any can.
  bool overtake();

  [[nodiscard]] std::span<Path> all() { return paths_; }
  [[nodiscard]] std::span<const Path> all() const { return paths_; }

 private:
  Path* choose();

  std::vector<Path> paths_;
};

}  // namespace wg::engine::cpu
