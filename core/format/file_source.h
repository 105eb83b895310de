// Files as named bytes, wherever they are kept.
#pragma once

#include <cstdint>
#include <filesystem>
#include <istream>
#include <map>
#include <memory>
#include <string>

#include "core/format/event_reader.h"

namespace wg {

class FileSource {
 public:
  virtual ~FileSource() = default;

  /// Throws std::system_error for what is no plain file: opening a pipe or a device could wait for ever.
  [[nodiscard]] virtual std::uint64_t size_of(const std::filesystem::path& file) const = 0;
  /// Throws std::system_error. The stream does not depend on this, and that of a plain file can seek.
  [[nodiscard]] virtual std::unique_ptr<std::istream> open(const std::filesystem::path& file) const = 0;
  /// For readers of its recordings.
  [[nodiscard]] virtual StartAside aside() const { return {}; }

  /// Throws std::system_error.
  [[nodiscard]] std::string read(const std::filesystem::path& file) const;
};

/// Throws RecordingError.
[[nodiscard]] std::unique_ptr<std::istream> open_recording(const FileSource& files, const std::filesystem::path& file);

class FilesInMemory final : public FileSource {
 public:
  /// Replaces a file of that name.
  void add(const std::filesystem::path& file, std::string bytes);

  [[nodiscard]] std::uint64_t size_of(const std::filesystem::path& file) const override;
  [[nodiscard]] std::unique_ptr<std::istream> open(const std::filesystem::path& file) const override;

 private:
  [[nodiscard]] const std::string& bytes_of(const std::filesystem::path& file) const;

  std::map<std::filesystem::path, std::string> files_;
};

}  // namespace wg
