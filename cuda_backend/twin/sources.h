// The user's files as one unit's -G PTX numbers them.
#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "cuda_backend/ptx/kernel_code.h"
#include "cuda_backend/twin/statements.h"

namespace wg::twin {

class UnitSources {
 public:
  UnitSources(const ptx::Module& unit, std::span<const SourceFile> files, const ptx::FileIndex& file_index) {
    for (const auto& [number, path] : unit.files) {
      if (const std::int32_t index = file_index(path); index >= 0)
        files_.emplace(number, File{index, Statements(files[index].text)});
    }
  }

  /// In the run's Sources; -1 for a file that is not the user's.
  [[nodiscard]] std::int32_t index_of(std::uint32_t file) const {
    return files_.contains(file) ? files_.at(file).index : -1;
  }
  /// With no first line, for a file that is not the user's.
  [[nodiscard]] Statements::Line line(std::uint32_t file, std::uint32_t line) const {
    return files_.contains(file) ? files_.at(file).statements.at(line) : Statements::Line{};
  }

 private:
  struct File {
    std::int32_t index;
    Statements statements;
  };

  std::map<std::uint32_t, File> files_;
};

}  // namespace wg::twin
