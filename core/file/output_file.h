// A file being saved, which harms no existing file until it is complete.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string_view>

#include "core/file/descriptor.h"

namespace wg {

/// The message names the file and the cause.
struct SaveError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A new file is written under its own name, so that what was written is there even if the process is killed. One
/// that replaces a file is written beside it and renamed by commit(). Every call throws SaveError.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Removes what was written, unless it was committed.
  ~OutputFile();

  /// Unbuffered.
  void write(std::span<const std::byte> bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path name_;
  std::filesystem::path target_;
  /// The file that we created. Empty for a device or pipe, and after commit().
  std::filesystem::path created_;
  Descriptor file_;
};

/// The whole of one.
void save_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace wg
