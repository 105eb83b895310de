#include "core/source/program.h"

#include <algorithm>
#include <tuple>

#include "core/source/file_reader.h"

namespace wg {

SourceProgram::SourceProgram(std::span<const std::string_view> files) : macros(files) {
  std::vector<std::vector<SourceToken>> tokens;
  KnownNames names;
  for (std::size_t file = 0; file < files.size(); ++file) note_types(tokens.emplace_back(macros.expanded(file)), names);
  for (std::size_t file = 0; file < files.size(); ++file)
    read_file(tokens[file], static_cast<std::int32_t>(file), names, *this);
  for (std::uint32_t index = 0; index < declarations.size(); ++index) {
    if (!declarations[index].function) globals_.emplace(declarations[index].name, index);
  }
  join_lines();
}

void SourceProgram::join_lines() {
  std::vector<std::uint32_t> order;
  for (std::uint32_t index = 0; index < parts.size(); ++index) {
    if (parts[index].kind != FlowPart::Kind::End) order.push_back(index);
  }
  std::ranges::stable_sort(order, {}, [&](std::uint32_t at) { return std::pair(parts[at].function, parts[at].line); });
  for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
    const std::uint32_t function = parts[order[first]].function;
    const std::uint32_t line = parts[order[first]].line;
    std::uint32_t last_line = line;
    for (; end < order.size() && parts[order[end]].function == function && parts[order[end]].line <= last_line; ++end)
      last_line = std::max(last_line, parts[order[end]].last_line);
    const auto stretch = std::span(order).subspan(first, end - first);
    for (const std::uint32_t index : stretch)
      std::tie(parts[index].line, parts[index].last_line) = std::pair(line, last_line);
    first_parts_[{function, last_line}] = std::ranges::min(stretch);
  }
}

std::optional<std::uint32_t> SourceProgram::part_at(std::uint32_t function, std::uint32_t line) const {
  const auto found = first_parts_.lower_bound({function, line});
  if (found == first_parts_.end() || found->first.first != function || parts[found->second].line > line)
    return std::nullopt;
  return found->second;
}

std::optional<std::uint32_t> SourceProgram::function_at(std::int32_t file, std::uint32_t line,
                                                        std::string_view name) const {
  std::optional<std::uint32_t> found;
  for (std::uint32_t index = 0; index < functions.size(); ++index) {
    const SourceFunction& function = functions[index];
    if (function.file != file || line < function.line || line > function.last_line) continue;
    if (!name.empty() && function.name == name) return index;
    found = index;
  }
  return found;
}

const NameDeclaration* SourceProgram::global(std::string_view name) const {
  return globals_.count(name) == 1 ? &declarations[globals_.find(name)->second] : nullptr;
}

const NameDeclaration* SourceProgram::visible(std::string_view name, std::int32_t file, std::uint32_t line) const {
  const NameDeclaration* found = nullptr;
  for (const NameDeclaration& declared : declarations) {
    if (declared.function && declared.name == name && declared.file == file && declared.first_line <= line &&
        line <= declared.scope_end) {
      found = &declared;
    }
  }
  return found != nullptr ? found : global(name);
}

std::string on_one_line(std::string_view source) {
  std::string text;
  const char* end = source.data();
  for (const Word& word : words_of(source, Quoted::Kept)) {
    if (word.text.data() != end && !text.empty()) text += ' ';
    text += word.text;
    end = word.text.data() + word.text.size();
  }
  return text;
}

}  // namespace wg
