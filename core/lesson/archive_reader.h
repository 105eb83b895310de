// Reads the zip archive of a .wgl file from its bytes, which are not trusted.
#pragma once

#include <cstdint>
#include <istream>
#include <memory>
#include <string>
#include <vector>

struct zip;

namespace wg {

/// What one of libzip's error codes means.
[[nodiscard]] std::string zip_problem(int code);

class ArchiveReader {
 public:
  /// Throws LessonError, whose message is the cause alone. Later ones call the archive `name`.
  ArchiveReader(std::unique_ptr<std::istream> bytes, std::uint64_t size, std::string name);
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;
  ~ArchiveReader();

  [[nodiscard]] std::vector<std::string> entry_names() const;
  /// Counts what really comes against `most`, since an archive can lie about its sizes. Throws LessonError.
  [[nodiscard]] std::string read(const std::string& entry, std::size_t most) const;

 private:
  struct Source;

  std::unique_ptr<Source> source_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::string name_;
};

}  // namespace wg
