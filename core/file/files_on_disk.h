// This machine's files, whose long recordings are read with a second thread.
#pragma once

#include "core/format/file_source.h"

namespace wg {

class FilesOnDisk final : public FileSource {
 public:
  [[nodiscard]] std::uint64_t size_of(const std::filesystem::path& file) const override;
  [[nodiscard]] std::unique_ptr<std::istream> open(const std::filesystem::path& file) const override;
  [[nodiscard]] StartAside aside() const override;
};

}  // namespace wg
