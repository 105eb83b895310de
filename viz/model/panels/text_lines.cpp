#include "viz/model/panels/text_lines.h"

#include <algorithm>
#include <cctype>
#include <limits>

namespace wg::viz {
namespace {

constexpr std::size_t kTabColumns = 4;
constexpr auto kNone = std::string_view::npos;

constexpr std::string_view kKeywords =
    " alignas auto break case catch class const constexpr const_cast continue default delete do else enum extern false"
    " for goto if inline namespace new noexcept nullptr operator private protected public reinterpret_cast return"
    " sizeof static static_assert static_cast struct switch template this throw true try typedef typename union using"
    " virtual volatile while ";
constexpr std::string_view kTypes =
    " bool char dim3 double double2 float float2 float3 float4 half int int2 int3 int4 int8_t int16_t int32_t int64_t"
    " long short signed size_t uchar4 uint2 uint3 uint4 uint8_t uint16_t uint32_t uint64_t unsigned void ";
constexpr std::string_view kBuiltins = " blockDim blockIdx gridDim threadIdx warpSize ";

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }
bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_letter(char byte) { return std::isalpha(static_cast<unsigned char>(byte)) != 0; }
bool is_word(char byte) { return is_letter(byte) || is_digit(byte) || byte == '_'; }

Syntax classify(std::string_view word) {
  const std::string key = std::string(1, ' ').append(word).append(1, ' ');
  if (kKeywords.find(key) != kNone) return Syntax::Keyword;
  if (kTypes.find(key) != kNone) return Syntax::Type;
  const bool cuda = word.starts_with("__") || word.starts_with("atomic") || kBuiltins.find(key) != kNone;
  return cuda ? Syntax::Cuda : Syntax::Plain;
}

struct Token {
  std::size_t bytes = 1;
  Syntax syntax = Syntax::Plain;
};

Token first_token(std::string_view text) {
  const auto through = [&](std::string_view end, std::size_t from) {
    const std::size_t at = text.find(end, from);
    return at == kNone ? text.size() : at + end.size();
  };
  const auto run = [&](auto belongs) {
    return static_cast<std::size_t>(std::find_if_not(text.begin() + 1, text.end(), belongs) - text.begin());
  };
  if (text.starts_with("//")) return {through("\n", 0), Syntax::Comment};
  if (text.starts_with("/*")) return {through("*/", 2), Syntax::Comment};
  if (text.starts_with("<<<") || text.starts_with(">>>")) return {3, Syntax::Cuda};
  if (text[0] == '"' || text[0] == '\'') {
    std::size_t end = 1;
    while (end < text.size() && text[end] != text[0] && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
    return {std::min(end + 1, text.size()), Syntax::String};
  }
  if (text[0] == '#') return {run(is_word), Syntax::Directive};
  if (is_digit(text[0])) return {run([](char c) { return is_word(c) || c == '.' || c == '\''; }), Syntax::Number};
  if (is_word(text[0])) return {run(is_word), classify(text.substr(0, run(is_word)))};
  return {};
}

/// Where the body begins if `text` is an `if` or a loop with its body beside it and no braces; else kNone.
std::size_t body_of_statement(std::string_view text) {
  const std::string_view code = text.substr(std::min(text.find_first_not_of(' '), text.size()));
  if (!code.starts_with("if (") && !code.starts_with("for (") && !code.starts_with("while (")) return kNone;
  int depth = 0;
  for (std::size_t at = text.find('('); at + 2 < text.size(); ++at) {
    depth += (text[at] == '(' ? 1 : 0) - (text[at] == ')' ? 1 : 0);
    if (depth == 0) return text[at + 1] == ' ' && text[at + 2] != '{' ? at + 2 : kNone;
  }
  return kNone;
}

}  // namespace

std::vector<CodeLine> highlight(std::string_view source) {
  std::vector<CodeLine> lines(1);
  while (!source.empty()) {
    const Token token = first_token(source);
    for (const char byte : source.substr(0, token.bytes)) {
      if (byte == '\n') {
        lines.emplace_back();
        continue;
      }
      CodeLine& line = lines.back();
      const std::size_t copies = byte == '\t' ? kTabColumns - line.text.size() % kTabColumns : 1;
      line.text.append(copies, byte == '\t' ? ' ' : byte);
      line.syntax.insert(line.syntax.end(), copies, token.syntax);
    }
    source.remove_prefix(token.bytes);
  }
  if (lines.size() > 1 && lines.back().text.empty()) lines.pop_back();
  return lines;
}

std::size_t row_bytes(std::string_view text, std::size_t columns) {
  std::size_t end = 0;
  for (std::size_t column = 0; end < text.size() && column < std::max<std::size_t>(columns, 1); ++column) {
    ++end;
    while (end < text.size() && is_continuation(text[end])) ++end;
  }
  if (end == text.size()) return end;
  if (const std::size_t body = body_of_statement(text); body <= end + 1) return body;
  std::size_t best = end;
  int depth = 0;
  int least = std::numeric_limits<int>::max();
  for (std::size_t at = 1; at <= end; ++at) {
    depth += (text[at - 1] == '[' ? 1 : 0) - (text[at - 1] == ']' ? 1 : 0);
    if (text[at] != ' ' || at < end / 3) continue;
    const auto follows = [&](std::string_view marks) { return marks.find(text[at - 1]) != kNone; };
    const bool ends_clause = follows(",;") || text.substr(0, at).ends_with("&&") ||
                             text.substr(0, at).ends_with("||") || text.substr(at).starts_with(" is ");
    const int badness = 4 * depth + (ends_clause ? 0 : follows("=)") ? 1 : follows("+-*/%<>?:") ? 2 : 3);
    if (badness > least) continue;
    least = badness;
    best = at + 1;
  }
  return best;
}

std::size_t closing_line(std::span<const CodeLine> lines, std::size_t first) {
  int depth = 0;
  for (std::size_t index = first; index < lines.size(); ++index) {
    const CodeLine& line = lines[index];
    for (std::size_t at = 0; at < line.text.size(); ++at) {
      if (line.syntax[at] != Syntax::Plain) continue;
      depth += (line.text[at] == '{' ? 1 : 0) - (line.text[at] == '}' ? 1 : 0);
      if (line.text[at] == '}' && depth <= 0) return index;
    }
  }
  return lines.size();
}

void OutputRows::update(std::span<const Output> output, std::size_t columns) {
  if (columns != columns_) {
    *this = {};
    columns_ = columns;
  }
  for (; chunk_ < output.size(); ++chunk_, offset_ = 0) {
    const Output& chunk = output[chunk_];
    for (; offset_ < chunk.bytes.size(); ++offset_) add(chunk.bytes[offset_], chunk.stream);
    // The last chunk can still grow.
    if (chunk_ + 1 == output.size()) break;
  }
}

void OutputRows::add(char byte, OutputStream stream) {
  if (in_escape_ || byte == '\x1b') {
    in_escape_ = !is_letter(byte) && byte != '\n';
    if (byte != '\n') return;
  }
  if (byte == '\r') returned_ = true;
  if (static_cast<unsigned char>(byte) < ' ' && byte != '\n' && byte != '\t') return;
  const bool full = column_ >= columns_ && byte != '\n' && !is_continuation(byte);
  if (!row_open_ || full || rows_.back().stream != stream) {
    rows_.push_back({{}, stream});
    column_ = 0;
  } else if (returned_ && byte != '\n') {
    // A carriage return rewrites the row, as progress meters expect.
    rows_.back().text.clear();
    column_ = 0;
  }
  returned_ = false;
  row_open_ = byte != '\n';
  if (!row_open_) return;
  const std::size_t copies = byte == '\t' ? std::min(kTabColumns - column_ % kTabColumns, columns_ - column_) : 1;
  rows_.back().text.append(copies, byte == '\t' ? ' ' : byte);
  if (!is_continuation(byte)) column_ += copies;
}

}  // namespace wg::viz
