#include "viz/views/arrays/arrays_page.h"

#include <fmt/format.h>

#include <string>
#include <vector>

#include "core/explain/wording.h"
#include "viz/model/playback/block_axis.h"
#include "viz/views/arrays/element_facts.h"
#include "viz/views/panels/side_facts.h"

namespace wg::viz {
namespace {

constexpr std::size_t kMaxNamedTouches = 3;

/// "a[9] and b[9]"; an array that it goes to more than once is only named. Empty if the thread makes no access of the
/// kind.
std::string touched_text(const Frame& frame, SiteKind kind) {
  const TracedBlock& block = *frame.navigator.block();
  std::vector<std::string> names;
  for (const ThreadTouch& touch : block.touches(frame.selection().warp, frame.selection().lane)) {
    if (touch.kind != kind) continue;
    names.push_back(touch.count == 1 || !touch.array ? block.element(touch.space, touch.first_address)
                                                     : array_label(frame.launch().arrays[*touch.array]));
  }
  if (names.size() > kMaxNamedTouches) return counted(names.size(), "array");
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i)
    text += (i == 0 ? "" : i + 1 == names.size() ? " and " : ", ") + names[i];
  return text;
}

}  // namespace

ViewEntry ArraysPage::entry() {
  return {.info = {.id = View::Data, .name = "Arrays", .key = 'A', .help = "Arrays view", .axis = &block_axis()},
          .layout = {.needs_trace = true, .is_under_more = true},
          .make = make_page<ArraysPage>};
}

Headline ArraysPage::headline(const Frame& frame) {
  std::string deeds;
  for (const SiteKind kind : {SiteKind::Load, SiteKind::Store, SiteKind::Atomic}) {
    const std::string touched = touched_text(frame, kind);
    if (!touched.empty()) deeds += fmt::format("{}{} {}", deeds.empty() ? "" : "; ", access_verb(kind), touched);
  }
  return {fmt::format("Thread {} {}", position_text(frame.launch().begin.block, frame.selection().thread()),
                      deeds.empty() ? "touches no array" : deeds)};
}

void ArraysPage::draw(const Frame& frame, Rect area) { arrays_.draw(frame, area); }

void ArraysPage::draw_facts(const Frame& frame, Rect& column) {
  const std::optional<Element>& element = frame.selection().element;
  if (element && tells_of_event(frame.navigator)) {
    draw_element_facts(frame, column, arrays_.matrix_width(frame, element->array));
  } else {
    ViewPage::draw_facts(frame, column);
  }
}

void ArraysPage::note_look(const Navigator& navigator, Place& place) const {
  if (navigator.block() != nullptr) place.arrays = arrays_.look(navigator);
}

void ArraysPage::take_look(Navigator& navigator, const Place& place) { arrays_.set_look(navigator, place.arrays); }

}  // namespace wg::viz
