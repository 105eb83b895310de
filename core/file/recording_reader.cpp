#include "core/file/recording_reader.h"

#include <fstream>

#include "core/file/files_on_disk.h"
#include "core/format/extension.h"
#include "core/format/wgr.h"

namespace wg {

void read_recording(const std::filesystem::path& path, const EventSink& sink) {
  const FilesOnDisk files;
  read_recording(*open_recording(files, path), path.filename().string(), sink, files.aside());
}

bool is_recording(const std::filesystem::path& path) {
  if (lower_extension(path) == ".wgr") return true;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::ifstream file(path, std::ios::binary);
  wgr::FileHeader header;
  return file.read(reinterpret_cast<char*>(&header), sizeof header) && header.magic == wgr::kMagic;
}

}  // namespace wg
