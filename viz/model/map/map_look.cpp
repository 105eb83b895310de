#include "viz/model/map/map_look.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "core/analysis/steps/launch_steps.h"
#include "viz/model/map/map_subject.h"

namespace wg::viz {
namespace {

constexpr std::array<std::string_view, 5> kMapSettings{"picture", "colour", "large", "zoom", "step"};
constexpr double kClosestLevel = 4;

template <typename Enum>
Enum setting_word(const std::string& name, const std::string& value, std::span<const char* const> words) {
  const auto found = std::ranges::find(words, value);
  if (found == words.end()) throw LessonError(fmt::format("`{}` must be one of {}", name, fmt::join(words, ", ")));
  return static_cast<Enum>(found - words.begin());
}

double setting_number(const std::string& name, const std::string& value, double least, double most) {
  char* end = nullptr;
  const double number = std::strtod(value.c_str(), &end);
  if (value.empty() || *end != 0 || !(number >= least && number <= most))
    throw LessonError(fmt::format("`{}` must be a number from {} to {}", name, least, most));
  return number;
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
  if (map.steps() == nullptr || map.moment().is_end) return;
  // A step, unlike a share of the timeline, is the same in another run.
  if (const std::size_t step = map.steps()->steps_through(navigator.selection().thread_id(), map.moment().round);
      step > 0) {
    place.settings["step"] = std::to_string(step);
    place.at.reset();
  }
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
  if (const std::string* number = setting("step")) {
    const auto own =
        map.steps() != nullptr ? map.steps()->of(navigator.selection().thread_id()) : std::span<const LineStep>();
    const auto step = static_cast<std::size_t>(setting_number("step", *number, 1, static_cast<double>(own.size())));
    navigator.apply(action::GoToRound{own[step - 1].round});
  }
}

}  // namespace wg::viz
