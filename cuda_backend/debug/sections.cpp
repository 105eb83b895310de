#include "cuda_backend/debug/sections.h"

#include <charconv>

#include "cuda_backend/ptx/token_cursor.h"

namespace wg::debug {

Sections::Sections(std::string_view ptx) {
  const std::vector<ptx::Token> tokens = ptx::tokenize(ptx.substr(without_sections(ptx).size()));
  for (ptx::TokenCursor outside(tokens); !outside.at_end();) {
    if (outside.take().text != ".section") continue;
    const std::string_view name = outside.take_word();
    // The indexes of names, which the compiler for sm_100 and later adds, repeat what the entries say.
    if (name.starts_with(".debug_pub")) continue;
    Section& section = sections_.emplace_back(Section{.name = std::string(name)});
    std::uint32_t bits = 0;
    for (ptx::TokenCursor cursor(outside.take_group()); !cursor.at_end();) {
      if (cursor.take_if(",")) continue;
      // Entries refer to a list of places by its offset, and not by its label.
      if (cursor.rest().size() > 1 && cursor.rest()[1].text == ":") {
        cursor.take();
        cursor.take();
        continue;
      }
      if (cursor.peek().starts_with(".b")) {
        const std::string_view width = cursor.take_word();
        std::from_chars(width.begin() + 2, width.end(), bits);
        if (bits > 64) cursor.fail("a section has data of an unknown width");
        continue;
      }
      const bool is_negative = cursor.take_if("-");
      std::uint64_t value =
          cursor.rest().front().kind == ptx::Token::Kind::Word ? address_of(cursor.take_word()) : cursor.take_number();
      if (is_negative) value = 0 - value;
      if (cursor.take_if("+")) value += cursor.take_number();
      for (std::uint32_t bit = 0; bit < bits; bit += 8)
        section.bytes.push_back(static_cast<std::uint8_t>(value >> bit));
    }
  }
}

std::uint64_t Sections::address_of(std::string_view name) {
  // A section's own name stands for its start.
  if (name.starts_with('.')) return 0;
  const auto [entry, is_new] = addresses_.try_emplace(std::string(name), names_.size());
  if (is_new) names_.emplace_back(name);
  return entry->second;
}

std::string Sections::name_at(std::uint64_t address) const { return address < names_.size() ? names_[address] : ""; }

std::string_view without_sections(std::string_view ptx) { return ptx.substr(0, ptx.find("\t.section\t.debug_")); }

}  // namespace wg::debug
