#include "core/system/encodings.h"

#include <simdutf.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace wg {
namespace {

constexpr std::string_view kBom = "\xEF\xBB\xBF";

struct Line {
  std::string_view text;
  std::string_view end;
};

/// The last has no end.
std::vector<Line> lines_of(std::string_view text) {
  std::vector<Line> lines;
  for (std::size_t at = 0; (at = text.find_first_of("\r\n")) != std::string_view::npos;) {
    lines.push_back({text.substr(0, at), text.substr(at, text.substr(at).starts_with("\r\n") ? 2 : 1)});
    text.remove_prefix(at + lines.back().end.size());
  }
  lines.push_back({text, {}});
  return lines;
}

/// A file may mix its line ends. So each line takes that of the next equal line of the original, or else the last
/// one's.
std::string with_line_ends_of(std::string_view original, std::string_view text) {
  constexpr std::ptrdiff_t kReachLines = 200;
  const std::vector<Line> before = lines_of(original);
  auto next = before.begin();
  std::string_view end = before.size() > 1 ? before.front().end : "\n";
  std::string result;
  for (const Line& line : lines_of(text)) {
    const auto last = next + std::min(kReachLines, before.end() - 1 - next);
    // Blank lines and braces are everywhere, so they would lead too far ahead.
    const auto reach = line.text.size() > 1 ? last : std::min(last, next + 1);
    if (const auto same = std::ranges::find(next, reach, line.text, &Line::text); same != reach) {
      end = same->end;
      next = same + 1;
    }
    result.append(line.text).append(line.end.empty() ? "" : end);
  }
  return result;
}

}  // namespace

std::string as_utf8(std::string bytes) {
  if (simdutf::validate_utf8(bytes.data(), bytes.size())) return bytes;
  std::string text(simdutf::utf8_length_from_latin1(bytes.data(), bytes.size()), '\0');
  text.resize(simdutf::convert_latin1_to_utf8(bytes.data(), bytes.size(), text.data()));
  return text;
}

std::string compilable_text(std::string bytes) {
  const simdutf::encoding_type encoding = simdutf::BOM::check_bom(bytes.data(), bytes.size());
  if (encoding != simdutf::UTF16_LE && encoding != simdutf::UTF16_BE) return bytes;
  std::u16string units(bytes.size() / 2, u'\0');
  std::memcpy(units.data(), bytes.data(), units.size() * 2);
  if (encoding == simdutf::UTF16_BE) simdutf::change_endianness_utf16(units.data(), units.size(), units.data());
  std::string text(units.size() * 3, '\0');
  text.resize(simdutf::convert_utf16_to_utf8(units.data(), units.size(), text.data()));
  return text.empty() ? bytes : text;
}

std::string displayable_text(std::string bytes) {
  bytes = compilable_text(std::move(bytes));
  if (bytes.starts_with(kBom)) bytes.erase(0, kBom.size());
  std::string text;
  char previous = '\0';
  for (const char c : as_utf8(std::move(bytes))) {
    if (c != '\n' || previous != '\r') text += c == '\r' ? '\n' : c;
    previous = c;
  }
  return text;
}

std::optional<std::string> encoded_like(const std::string& original, std::string_view text) {
  const std::string narrow = compilable_text(original);
  const std::string bom(narrow.starts_with(kBom) ? kBom : "");
  const std::string utf8 = with_line_ends_of(as_utf8(narrow.substr(bom.size())), text);
  if (narrow != original) {
    const std::string whole = bom + utf8;
    std::u16string units(whole.size(), u'\0');
    units.resize(simdutf::convert_utf8_to_utf16(whole.data(), whole.size(), units.data()));
    if (units.empty()) return std::nullopt;
    if (original.starts_with('\xFE')) simdutf::change_endianness_utf16(units.data(), units.size(), units.data());
    return std::string(reinterpret_cast<const char*>(units.data()), units.size() * 2);
  }
  if (simdutf::validate_utf8(narrow.data(), narrow.size()) || utf8.empty()) return bom + utf8;
  std::string latin1(utf8.size(), '\0');
  latin1.resize(simdutf::convert_utf8_to_latin1(utf8.data(), utf8.size(), latin1.data()));
  return latin1.empty() ? std::nullopt : std::optional(bom + latin1);
}

std::string base64_of(std::string_view bytes) {
  std::string text(simdutf::base64_length_from_binary(bytes.size()), '\0');
  simdutf::binary_to_base64(bytes.data(), bytes.size(), text.data());
  return text;
}

}  // namespace wg
