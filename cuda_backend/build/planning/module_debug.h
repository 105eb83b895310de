// What the compile with -G has told of a module.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cuda_backend/instrument/instrument.h"

namespace wg::build {

/// The index of each of the user's files in the run's Sources, by some form of its path.
using FileIndices = std::map<std::string, std::int32_t, std::less<>>;

struct ModuleDebug {
  struct Unit {
    std::string ptx;
    /// Null if there is none, as for a unit with no device code.
    std::shared_ptr<const debug::DebugInfo> info;
  };

  std::vector<Unit> units;
  /// By a path as that PTX spells it.
  FileIndices file_indices;
  /// Why a unit has none though it should, as a sentence.
  std::string missing;
  bool is_late = false;

  /// This must outlive the input.
  void add_to(instrument::ModuleInput& input) const;
};

/// `by_path` has canonical paths.
[[nodiscard]] ModuleDebug read_module_debug(std::vector<DebugCode> codes, const FileIndices& by_path);

}  // namespace wg::build
