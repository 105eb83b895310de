// The frame in which a function that is compiled for debugging keeps all its variables. Tracing each use of those would
// drown the program's own accesses, so they move into registers, or else are reached in a way that is no site.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cuda_backend/ptx/module.h"
#include "cuda_backend/twin/edits.h"

namespace wg::twin {

/// Some bytes of a frame.
struct Slot {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;

  [[nodiscard]] std::uint64_t end() const { return offset + bytes; }
  [[nodiscard]] bool overlaps(const Slot& other) const { return offset < other.end() && other.offset < end(); }
  /// Those of the narrowest register that holds it.
  [[nodiscard]] std::uint64_t register_bits() const { return bytes == 1 ? 16 : 8 * bytes; }
  auto operator<=>(const Slot&) const = default;
};

/// What a load or store reaches, if it names its place in the frame.
[[nodiscard]] std::optional<Slot> slot_of(const ptx::Instruction& instruction);

struct FrameContents {
  /// Every variable that is known.
  std::vector<Slot> variables;
  /// The user's arrays, whose accesses stay sites.
  std::vector<Slot> arrays;
  /// What the marks read.
  std::vector<Slot> scalars;
};

class Frame {
 public:
  /// The module must outlive this.
  Frame(const ptx::Module& module, const ptx::Function& function, FrameContents contents);

  /// Whether its address is taken, so that any call or store may change it.
  [[nodiscard]] bool is_exposed(const Slot& slot) const;
  [[nodiscard]] bool is_in_array(const Slot& slot) const;

  /// For the start of the function's code.
  [[nodiscard]] std::string declarations() const;
  void rewrite_accesses(Edits& edits) const;

  struct Reading {
    std::string code;
    /// The register that then holds the value, until the next reading.
    std::string value;
  };
  [[nodiscard]] Reading read(const Slot& scalar) const;
  /// For an exposed one.
  [[nodiscard]] static std::string write(const Slot& scalar, std::string_view value);

 private:
  struct Use {
    const ptx::Instruction* instruction = nullptr;
    Slot slot;
    /// Of its one register; 0 if it has several, or none.
    std::uint64_t bits = 0;
  };

  void note_exposure(const ptx::Instruction& instruction);
  void choose_registers();
  [[nodiscard]] std::string as_move(const Use& use) const;

  FrameContents contents_;
  /// The local variable that is the frame. Empty if the function has none.
  std::string_view name_;
  std::vector<Use> uses_;
  std::vector<Slot> exposed_;
  std::map<Slot, std::string> registers_;
};

}  // namespace wg::twin
