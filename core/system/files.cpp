#include "core/system/files.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "core/file/descriptor.h"

namespace wg {
namespace {

std::filesystem::path own_folder(const char* variable, const char* under_home, const std::string& name) {
  std::filesystem::path folder = environment_variable(variable);
  if (!folder.is_absolute()) folder = std::filesystem::path(environment_variable("HOME")) / under_home;
  return folder.is_absolute() ? folder / name : std::filesystem::path();
}

}  // namespace

std::string read_file(const std::filesystem::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes;
  std::array<char, 65536> buffer;
  while (file) {
    const ssize_t count = read(file.get(), buffer.data(), buffer.size());
    if (count == 0) return bytes;
    if (count < 0) break;
    bytes.append(buffer.data(), static_cast<std::size_t>(count));
  }
  throw std::system_error(errno, std::generic_category(), "Cannot read " + path.string());
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  if (!file.flush()) throw std::system_error(errno, std::generic_category(), "Cannot write " + path.string());
}

std::filesystem::path install_prefix() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

std::filesystem::path library_folder() { return install_prefix() / "lib/warpglass"; }

std::filesystem::path data_folder() { return install_prefix() / "share/warpglass"; }

std::filesystem::path config_folder() { return own_folder("XDG_CONFIG_HOME", ".config", "warpglass"); }

std::filesystem::path state_folder(std::string_view name) {
  return own_folder("XDG_STATE_HOME", ".local/state", "warpglass/" + std::string(name));
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_plain(std::string_view text) {
  return std::ranges::all_of(text, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           std::string_view("_-+=./:").find(c) != std::string_view::npos;
  });
}

}  // namespace wg
