#include "cuda_backend/engine/host/calls/host_source.h"

#include <fmt/format.h>
#include <link.h>
#include <unwind.h>

#include <algorithm>

namespace wg::engine {
namespace {

/// A compiler may give a call that is spread over several lines any of them.
constexpr std::uint32_t kCallLines = 3;

/// Without casts and brackets around it.
Words bare_value(Words words) {
  while (!words.empty()) {
    if (words.front().text.ends_with("_cast")) {
      words = words.subspan(std::ranges::find(words, "(", &Word::text) - words.begin());
    } else if (words.front().text == "(" && words.size() > 2) {
      const std::size_t length = bracketed_length(words);
      words = length == words.size() ? words.subspan(1, length - 2) : words.subspan(length);
    } else {
      break;
    }
  }
  return words;
}

/// The name that the words start with, and its members and indices.
Words leading_place(Words words) {
  if (words.empty() || !is_name(words.front().text)) return {};
  std::size_t length = 1;
  while (length < words.size()) {
    const Words rest = words.subspan(length);
    const std::size_t step = begins_with(rest, {"["})        ? bracketed_length(rest)
                             : begins_with(rest, {"-", ">"}) ? 3
                             : begins_with(rest, {"."})      ? 2
                                                             : 0;
    if (step == 0 || step > rest.size() || begins_with(rest.subspan(step), {"("})) break;
    length += step;
  }
  return begins_with(words.subspan(length), {"("}) || begins_with(words.subspan(length), {":"}) ? Words()
                                                                                                : words.first(length);
}

std::string place_text(Words words) { return words.empty() ? "" : std::string(text_of(words)); }

/// The toolkit's headers turn the one into the other.
bool is_spelling_of(std::string_view written, std::string_view function) {
  return written == function || (written == "cudaMallocHost" && function == "cudaHostAlloc");
}

}  // namespace

std::string_view WrittenCall::text(std::size_t argument) const {
  return argument < arguments.size() && !arguments[argument].empty() ? text_of(arguments[argument]) : "";
}

std::string WrittenCall::array(std::size_t argument) const {
  if (argument >= arguments.size()) return {};
  const Words value = bare_value(arguments[argument]);
  if (!begins_with(value, {"&"})) return place_text(leading_place(value));
  Words place = leading_place(bare_value(value.subspan(1)));
  for (std::size_t i = 1; i < place.size(); ++i) {
    if (place[i].text == "[" && i + bracketed_length(place.subspan(i)) == place.size()) place = place.first(i);
  }
  return place_text(place);
}

std::string WrittenCall::result(std::size_t argument) const {
  if (argument >= arguments.size()) return {};
  const Words value = bare_value(arguments[argument]);
  return place_text(leading_place(begins_with(value, {"&"}) ? bare_value(value.subspan(1)) : value));
}

HostSource::HostSource(HostLines lines) : lines_(std::move(lines)) {
  const auto note_first = [](dl_phdr_info* executable, std::size_t /*size*/, void* shift) {
    *static_cast<std::uint64_t*>(shift) = executable->dlpi_addr;
    return 1;
  };
  dl_iterate_phdr(note_first, &shift_);
}

SourceLine HostSource::line_at(std::uint64_t address) const {
  const auto range = std::ranges::upper_bound(lines_.ranges, address, {}, &wire::HostRange::end);
  if (range == lines_.ranges.end() || address < range->begin()) return {};
  return {range->file(), range->line()};
}

SourceLine HostSource::line_of_caller() const {
  struct Search {
    const HostSource* source;
    SourceLine found;
  } search{this, {}};
  const auto look_at = [](_Unwind_Context* frame, void* data) {
    auto& [source, found] = *static_cast<Search*>(data);
    int is_interrupted = 0;
    const std::uint64_t next = _Unwind_GetIPInfo(frame, &is_interrupted);
    // The address that a call returns to may belong to the next line.
    found = source->line_at(next - (is_interrupted != 0 ? 0 : 1) - source->shift_);
    return found.file >= 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  if (!lines_.ranges.empty()) _Unwind_Backtrace(look_at, &search);
  return search.found;
}

const WrittenCall& HostSource::call_at(SourceLine line, std::string_view function) {
  const auto [entry, is_new] = calls_.try_emplace({line, function});
  if (!is_new || line.file < 0) return entry->second;
  const auto [file, is_unread] = words_.try_emplace(line.file);
  if (is_unread) file->second = words_of(lines_.files.at(line.file).text, Quoted::Kept);
  const Words words = file->second;
  std::uint32_t nearest = kCallLines + 1;
  auto word = std::ranges::lower_bound(words, line.line - std::min(line.line, kCallLines), {}, &Word::line);
  for (; words.end() - word > 2 && word->line <= line.line + kCallLines; ++word) {
    const std::uint32_t distance = std::max(word->line, line.line) - std::min(word->line, line.line);
    if (!is_spelling_of(word->text, function) || word[1].text != "(" || distance > nearest) continue;
    // Of two such calls on one line, either may be meant.
    entry->second = distance == nearest ? WrittenCall{word->text, {}}
                                        : WrittenCall{word->text, list_at(Words(word + 2, words.end()))};
    nearest = distance;
  }
  return entry->second;
}

std::string HostSource::on_line(SourceLine line, std::int32_t file) const {
  if (line.file < 0) return {};
  return fmt::format(" on line {}{}", line.line, line.file == file ? "" : " of " + file_name(line.file));
}

}  // namespace wg::engine
