#include "cuda_backend/build/toolkit/cubin.h"

#include <elf.h>
#include <fmt/format.h>

#include <cstring>
#include <stdexcept>

namespace wg::build {
namespace {

/// Throws std::out_of_range past the end.
template <class Header>
Header header_at(std::string_view file, std::size_t offset) {
  Header header{};
  if (file.substr(offset).size() < sizeof header) throw std::out_of_range("the file is cut short");
  std::memcpy(&header, &file[offset], sizeof header);
  return header;
}

}  // namespace

std::string machine_code_in(std::string_view cubin) try {
  const auto file = header_at<Elf64_Ehdr>(cubin, 0);
  const auto section = [&](std::size_t index) {
    return header_at<Elf64_Shdr>(cubin, file.e_shoff + index * sizeof(Elf64_Shdr));
  };
  const std::string_view names = cubin.substr(section(file.e_shstrndx).sh_offset);
  std::string code;
  for (std::size_t index = 0; index < file.e_shnum; ++index) {
    const Elf64_Shdr header = section(index);
    if ((header.sh_flags & SHF_EXECINSTR) == 0) continue;
    const std::string_view name = names.substr(header.sh_name, names.find('\0', header.sh_name) - header.sh_name);
    code += fmt::format("{} {}:{}", name, header.sh_size, cubin.substr(header.sh_offset, header.sh_size));
  }
  return code.empty() ? std::string(cubin) : code;
} catch (const std::out_of_range&) {
  return std::string(cubin);
}

}  // namespace wg::build
