// An opcode as types. The PTX decoder makes one of each instruction, and readers of a recording of a site's text.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "core/analysis/opcodes/vocabulary.h"
#include "core/trace/events.h"

namespace wg {

/// Weak is also that of an opcode that names none.
enum class MemoryOrder : std::uint8_t { Weak, Volatile, Relaxed, Acquire, Release, AcquireRelease, Sequential };

/// The threads for which an ordering holds. Gpu is also that of an opcode that names none.
enum class MemoryScope : std::uint8_t { Block, Cluster, Gpu, System };

/// The nearest place that a load may take its value from.
enum class Caching : std::uint8_t { AnyCache, L2, Memory };

/// How an atomic or a reduction joins a value with the one that is there.
enum class AtomicOperation : std::uint8_t {
  Add,
  Increment,
  Decrement,
  Min,
  Max,
  And,
  Or,
  Xor,
  Exchange,
  CompareAndSwap,
};

/// What threads arrive at and wait for.
enum class BarrierKind : std::uint8_t {
  Block,
  Cluster,
  InMemory,  ///< An mbarrier.
  // The rest are the thread's own groups of unfinished work. To arrive is to close the open group.
  Copies,
  BulkCopies,
  Products,
};

/// The parts of a dotted word: `.reg.b32` gives `reg` and `b32`.
[[nodiscard]] std::vector<std::string_view> dotted_parts(std::string_view word);

struct Opcode {
  Mnemonic mnemonic = Mnemonic::Unknown;
  Modifiers modifiers;

  [[nodiscard]] bool has(Modifier modifier) const { return modifiers.has(modifier); }

  /// What goes with the first of these modifiers that it has.
  template <class Meaning>
  [[nodiscard]] std::optional<Meaning> choose(std::initializer_list<std::pair<Modifier, Meaning>> meanings) const {
    for (const auto& [modifier, meaning] : meanings) {
      if (has(modifier)) return meaning;
    }
    return std::nullopt;
  }

  [[nodiscard]] MemoryOrder order() const;
  [[nodiscard]] MemoryScope scope() const;
  [[nodiscard]] Caching caching() const;
  [[nodiscard]] std::optional<AtomicOperation> operation() const;

  /// `.volatile`, or a load that no cache may serve.
  [[nodiscard]] bool is_volatile() const { return order() == MemoryOrder::Volatile || caching() == Caching::Memory; }
  /// Of an instruction that has a site of the kind Barrier, Arrive, Wait or Upkeep.
  [[nodiscard]] BarrierKind barrier() const;
  /// Of an access: whether it takes effect only later, as with cp.async and st.async.
  [[nodiscard]] bool is_async() const { return has(Modifier::Async); }
  /// Of a barrier: whether threads wait at it, unlike at bar.arrive.
  [[nodiscard]] bool waits() const { return !has(Modifier::Arrive); }
  /// Of a barrier: whether all threads must reach it through the same instruction, as with __syncthreads().
  [[nodiscard]] bool is_aligned() const { return mnemonic == Mnemonic::Bar || has(Modifier::Aligned); }
};

/// Words that it does not know, as from a later PTX, become Unknown.
[[nodiscard]] Opcode opcode_of(const Site& site);
[[nodiscard]] Mnemonic mnemonic_of(const Site& site);

/// Of a Trap site, which is otherwise the instruction `trap`.
[[nodiscard]] bool is_failed_assert(const Site& site);
/// Of a BulkCopy site: the space that it writes, and the one that it reads. Each is Global or Shared.
[[nodiscard]] Space copy_destination(const Site& site);
[[nodiscard]] Space copy_source(const Site& site);
/// As opcode_of() would tell, but cheap enough to ask for every request.
[[nodiscard]] bool compares_and_swaps(const Site& site);

}  // namespace wg
