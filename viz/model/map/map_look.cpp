#include "viz/model/map/map_look.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "core/analysis/steps/launch_steps.h"
#include "core/explain/wording.h"
#include "core/source/number.h"
#include "viz/model/map/map_subject.h"

namespace wg::viz {
namespace {

constexpr std::array<std::string_view, 6> kMapSettings{"picture", "colour", "large", "zoom", "line", "turn"};
constexpr double kClosestLevel = 4;

template <typename Enum>
Enum setting_word(const std::string& name, const std::string& value, std::span<const char* const> words) {
  const auto found = std::ranges::find(words, value);
  if (found == words.end()) throw LessonError(fmt::format("`{}` must be one of {}", name, fmt::join(words, ", ")));
  return static_cast<Enum>(found - words.begin());
}

double setting_number(const std::string& name, const std::string& value, double least, double most) {
  const std::optional<double> number = number_in(value);
  if (!number || *number < least || *number > most)
    throw LessonError(fmt::format("`{}` must be a number from {} to {}", name, least, most));
  return *number;
}

/// The rounds in which a thread of the selected block runs a line, in order. Other blocks are left out, since another
/// run may have the steps of other ones.
std::set<std::uint32_t> rounds_of_block(const Navigator& navigator) {
  std::set<std::uint32_t> rounds;
  const LaunchSteps* steps = navigator.map().steps();
  for (std::uint32_t thread = 0; steps != nullptr && thread < steps->block_threads(); ++thread) {
    for (const LineStep& step : steps->of({navigator.selection().block, thread})) rounds.insert(step.round);
  }
  return rounds;
}

bool has_code(const Recording& recording, SourceLine line, std::string_view code) {
  if (line.file < 0 || std::cmp_greater_equal(line.file, recording.files().size())) return false;
  std::uint32_t number = 0;
  for (const auto text : std::views::split(recording.files()[line.file].text, '\n')) {
    if (++number == line.line) return std::string_view(text.begin(), text.end()).find(code) != std::string_view::npos;
  }
  return false;
}

/// The rounds in which the selected block runs the line, which goes by its number or by a piece of its code.
std::vector<std::uint32_t> turns_at(const Navigator& navigator, const std::string& line) {
  const bool is_number = line.find_first_not_of("0123456789") == std::string::npos;
  std::map<SourceLine, std::vector<std::uint32_t>> lines;
  for (const std::uint32_t round : rounds_of_block(navigator)) {
    const SourceLine at = navigator.map().steps()->rounds()[round];
    lines[is_number ? SourceLine{.line = at.line} : at].push_back(round);
  }
  std::erase_if(lines, [&](const auto& entry) {
    return is_number ? std::to_string(entry.first.line) != line : !has_code(navigator.recording(), entry.first, line);
  });
  if (lines.size() == 1) return lines.begin()->second;
  throw LessonError(fmt::format("block {} runs {} {}", navigator.selection().block,
                                lines.empty() ? "no line" : counted(lines.size(), "line"),
                                is_number ? line : fmt::format("with `{}`", line)));
}

void go_to_line(Navigator& navigator, const std::string& line, const std::string& turn) {
  const std::vector<std::uint32_t> turns = turns_at(navigator, line);
  const double nth = setting_number("turn", turn, 1, static_cast<double>(turns.size()));
  if (nth != std::floor(nth)) throw LessonError("`turn` must be a whole number");
  navigator.apply(action::GoToRound{turns[static_cast<std::size_t>(nth) - 1]});
}

/// A line and a turn, unlike a share of the timeline, are the same in another run.
void note_line(const Navigator& navigator, Place& place) {
  const std::set<std::uint32_t> rounds = rounds_of_block(navigator);
  const auto later = rounds.upper_bound(navigator.map().moment().round);
  if (later == rounds.begin()) return;
  const std::uint32_t round = *std::prev(later);
  const std::string& line = place.settings["line"] = std::to_string(navigator.map().steps()->rounds()[round].line);
  const std::vector<std::uint32_t> turns = turns_at(navigator, line);
  place.settings["turn"] = std::to_string(std::ranges::find(turns, round) - turns.begin() + 1);
  place.at.reset();
}

}  // namespace

bool is_map_setting(std::string_view name) { return std::ranges::count(kMapSettings, name) > 0; }

void note_map_look(const Navigator& navigator, double zoom_level, Place& place) {
  const MapCursor& map = navigator.map();
  place.settings["picture"] = kMapPictureWords[static_cast<std::size_t>(map.picture())];
  if (map.coloring() != MapColoring::Value)
    place.settings["colour"] = kMapColoringWords[static_cast<std::size_t>(map.coloring())];
  if (!map.focus().empty() && map.subject() != nullptr && map.subject()->home(map.focus()) != nullptr)
    place.settings["large"] = map.subject()->home(map.focus())->array.name;
  if (map.picture() == MapPicture::Grid) place.settings["zoom"] = fmt::format("{:.3g}", zoom_level);
  if (!map.moment().is_end) note_line(navigator, place);
}

void take_map_look(Navigator& navigator, const Place& place) {
  if (navigator.view() != View::Map || !navigator.has_shape()) return;
  const MapCursor& map = navigator.map();
  const auto setting = [&](const std::string& name) {
    return place.settings.contains(name) ? &place.settings.at(name) : nullptr;
  };
  const std::string* large = setting("large");
  const MapArray* home = large != nullptr ? map.subject()->home(*large) : nullptr;
  if (large != nullptr && (home == nullptr || home->array.name != *large))
    throw LessonError(fmt::format("the launch uses no array `{}`", *large));
  navigator.apply(action::FocusArray{large != nullptr ? *large : ""});
  if (const std::string* word = setting("picture")) {
    const auto picture = setting_word<MapPicture>("picture", *word, kMapPictureWords);
    if (std::ranges::count(map.pictures(), picture) == 0)
      throw LessonError(fmt::format("the launch has no picture `{}`", *word));
    navigator.apply(action::ChoosePicture{picture});
    if (place.at) navigator.apply(action::Seek{*place.at});
  }
  if (const std::string* word = setting("colour"))
    navigator.apply(action::ChooseColoring{setting_word<MapColoring>("colour", *word, kMapColoringWords)});
  if (const std::string* level = setting("zoom"))
    navigator.apply(action::ZoomMap{.level = setting_number("zoom", *level, 0, kClosestLevel)});
  const std::string* turn = setting("turn");
  if (const std::string* line = setting("line")) {
    go_to_line(navigator, *line, turn != nullptr ? *turn : "1");
  } else if (turn != nullptr) {
    throw LessonError("`turn` needs a `line`");
  }
}

}  // namespace wg::viz
