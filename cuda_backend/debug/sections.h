// The DWARF sections that PTX spells out as lists of numbers and names, turned into bytes.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace wg::debug {

/// PTX has names where an object file has addresses, so each name is given an address of its own.
class Sections {
 public:
  struct Section {
    std::string name;
    std::vector<std::uint8_t> bytes;
  };

  /// Throws ptx::SyntaxError.
  explicit Sections(std::string_view ptx);

  [[nodiscard]] std::vector<Section>& all() { return sections_; }
  /// The label or symbol whose address this is; empty if there is none.
  [[nodiscard]] std::string name_at(std::uint64_t address) const;

 private:
  [[nodiscard]] std::uint64_t address_of(std::string_view name);

  std::vector<Section> sections_;
  std::vector<std::string> names_{""};
  std::map<std::string, std::uint64_t, std::less<>> addresses_;
};

/// All that comes before the first of those sections.
[[nodiscard]] std::string_view without_sections(std::string_view ptx);

}  // namespace wg::debug
