// Saves what a launch has written, so that two builds of a program can be compared.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "cuda_backend/engine/verdicts/verdict.h"

namespace wg::engine {

/// Whether kDumpVariable names this launch.
[[nodiscard]] bool wants_dump(std::uint32_t launch);

/// The one file of a dump's folder that holds no array, but the files that the program wrote. Like the others it is
/// named by a number.
inline constexpr const char* kWrittenFilesDump = "0";

enum class Dumped { Writes, Reads };

/// Saves the side of the program's own launch in the folder of kDumpVariable; nothing if it has written too much.
void dump_output(const Outputs& outputs, Dumped what);

/// The dumps of two runs, in which the same arrays may lie at other addresses. Allocations are those of the second.
class DumpedOutputs final : public Outputs {
 public:
  struct Side {
    std::filesystem::path folder;
    std::span<const Array> arrays;
  };

  /// What to compare where only some arrays have the same names and sizes in both.
  enum class IfUnlike { Nothing, TheRest };

  DumpedOutputs(const Side& own, const Side& tried, Dumped what, IfUnlike if_unlike = IfUnlike::Nothing);

  /// Whether both launches wrote something, and to arrays of the same names and sizes.
  [[nodiscard]] bool are_comparable() const { return !files_.empty(); }

  [[nodiscard]] std::vector<Allocation> written() const override;
  void visit(const Allocation& array, const probes::ElementLayout& layout, std::uint64_t first, std::uint64_t end,
             const Visit& visit) const override;

 private:
  struct Files {
    std::uint64_t bytes = 0;
    std::filesystem::path own, tried;
  };

  std::map<std::uint64_t, Files> files_;
};

struct MarkedArray {
  const Array* array = nullptr;
  /// How many were written, or read.
  std::uint64_t bytes = 0;
};

/// The arrays of one run's dump, by name.
[[nodiscard]] std::map<std::string, MarkedArray> marked_arrays(const DumpedOutputs::Side& side, Dumped what);

}  // namespace wg::engine
