// DWARF's entries as a plain tree. This is all that uses libdwarf.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cuda_backend/debug/sections.h"

namespace wg::debug {

/// Tags, attributes and operations have the numbers of <dwarf.h>.
struct Entry {
  struct Operation {
    std::uint8_t code = 0;
    std::uint64_t operand = 0;
  };

  /// What references to it hold.
  std::uint64_t offset = 0;
  std::uint16_t tag = 0;
  std::string name;
  std::string symbol;
  /// Its constants, flags, addresses and references.
  std::map<std::uint16_t, std::uint64_t> numbers;
  /// Where a variable or member is, if one expression says so.
  std::vector<Operation> location;
  std::vector<Entry> children;

  [[nodiscard]] std::optional<std::uint64_t> number(std::uint16_t attribute) const;
};

/// The entry of the first compilation unit, which is PTX's only one. Throws std::runtime_error.
[[nodiscard]] Entry read_entries(Sections& sections);

}  // namespace wg::debug
