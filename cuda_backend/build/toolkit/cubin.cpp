#include "cuda_backend/build/toolkit/cubin.h"

#include <elf.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace wg::build {
namespace {

/// Throws std::out_of_range past the end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] bool at_end() const { return bytes_.empty(); }

  std::string_view take(std::size_t count) {
    const std::string_view taken = bytes_.substr(0, count);
    bytes_ = bytes_.substr(count);
    return taken;
  }

  template <class Value>
  Value read() {
    Value value{};
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  /// DWARF's LEB128. A negative number comes in two's complement.
  std::uint64_t varying(bool is_signed = false) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 57; shift += 7) {
      const auto byte = read<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return is_signed && byte >= 0x40 ? value | ~std::uint64_t{0} << (shift + 7) : value;
    }
    throw std::out_of_range("a number is too long");
  }

 private:
  std::string_view bytes_;
};

std::string_view string_at(std::string_view table, std::size_t offset) {
  return table.substr(offset, table.find('\0', offset) - offset);
}

/// Runs a DWARF 2 line program of one sequence. Empty if it does anything that ptxas is not known to.
std::map<std::uint64_t, std::uint32_t> read_lines(std::string_view section) {
  enum Opcode : std::uint8_t { Extended, Copy, AdvanceAddress, AdvanceLine, SetFile };
  constexpr char kEndSequence = 1;
  ByteReader program(section);
  if (program.read<std::uint32_t>() != section.size() - 4 || program.read<std::uint16_t>() != 2) return {};
  ByteReader header(program.take(program.read<std::uint32_t>()));
  const std::uint64_t address_step = header.read<std::uint8_t>();
  header.take(1);
  const int line_base = header.read<std::int8_t>();  // NOLINT(bugprone-signed-char-misuse): it is a number.
  const int line_range = header.read<std::uint8_t>();
  const int first_special = header.read<std::uint8_t>();

  std::map<std::uint64_t, std::uint32_t> lines;
  std::uint64_t address = 0;
  std::uint32_t line = 1;
  while (line_range > 0) {
    const int opcode = program.read<std::uint8_t>();
    if (opcode >= first_special) {
      address += address_step * static_cast<std::uint64_t>((opcode - first_special) / line_range);
      line += static_cast<std::uint32_t>(line_base + (opcode - first_special) % line_range);
      lines[address] = line;
    } else if (opcode == Extended) {
      // The other one sets the address, to the section's start.
      if (program.take(program.varying()).starts_with(kEndSequence))
        return program.at_end() ? lines : decltype(lines)();
    } else if (opcode == Copy) {
      lines[address] = line;
    } else if (opcode == AdvanceAddress) {
      address += address_step * program.varying();
    } else if (opcode == AdvanceLine) {
      line += static_cast<std::uint32_t>(program.varying(true));
    } else if (opcode == SetFile) {
      program.varying();
    } else {
      break;
    }
  }
  return {};
}

}  // namespace

std::optional<KernelSection> read_kernel_section(std::string_view cubin) try {
  const auto file = ByteReader(cubin).read<Elf64_Ehdr>();
  ByteReader table(cubin.substr(file.e_shoff));
  std::vector<Elf64_Shdr> sections(file.e_shnum);
  for (Elf64_Shdr& section : sections) section = table.read<Elf64_Shdr>();
  const auto content = [&](const Elf64_Shdr& section) { return cubin.substr(section.sh_offset, section.sh_size); };
  const std::string_view names = content(sections.at(file.e_shstrndx));

  KernelSection kernel;
  std::size_t code_index = 0;
  for (std::size_t index = 0; index < sections.size(); ++index) {
    const Elf64_Shdr& section = sections[index];
    const std::string_view name = string_at(names, section.sh_name);
    if ((name.starts_with(".rel.text.") || name.starts_with(".rela.text.")) && section.sh_size > 0) return std::nullopt;
    if (name == ".nv_debug_line_sass") kernel.ptx_lines = read_lines(content(section));
    if (!name.starts_with(".text.")) continue;
    if (code_index != 0) return std::nullopt;
    code_index = index;
    kernel.name = name;
    kernel.code = content(section);
  }
  const auto symbols = std::ranges::find(sections, Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
  if (code_index == 0 || kernel.ptx_lines.empty() || symbols == sections.end()) return std::nullopt;
  for (ByteReader list(content(*symbols)); !list.at_end();) {
    const auto symbol = list.read<Elf64_Sym>();
    if (symbol.st_shndx == code_index && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC)
      kernel.functions[symbol.st_value] = string_at(content(sections.at(symbols->sh_link)), symbol.st_name);
  }
  return kernel;
} catch (const std::out_of_range&) {
  return std::nullopt;
}

}  // namespace wg::build
