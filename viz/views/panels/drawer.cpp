#include "viz/views/panels/drawer.h"

#include <imgui.h>

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "core/explain/headline.h"
#include "viz/views/panels/side_facts.h"
#include "viz/views/panels/transport.h"
#include "viz/views/view_page.h"
#include "viz/widgets/keyboard.h"

namespace wg::viz {
namespace {

/// Differs whenever more has been printed.
std::pair<std::size_t, std::size_t> output_end(const Recording& recording) {
  const auto& chunks = recording.output();
  return {chunks.size(), chunks.empty() ? 0 : chunks.back().bytes.size()};
}

bool has_advice(const Launch& launch, const Headline& headline) {
  return headline.tone == Tone::Waste ||
         std::ranges::count(launch.findings, Severity::Advice, &Finding::severity) != 0 ||
         std::ranges::any_of(launch.notices, [](const Notice& notice) { return notice.kind != NoticeKind::Coverage; });
}

}  // namespace

bool Drawer::has_news(const Frame& frame, DrawerPage page) {
  const Recording& recording = frame.navigator.recording();
  if (shows(page)) return false;
  if (page == DrawerPage::Output) return output_end(recording) != read_output_;
  if (page != DrawerPage::Costs || frame.navigator.launch() == nullptr) return false;
  return has_advice(frame.launch(), headlines_.of(recording, frame.launch()));
}

void Drawer::draw_tabs(const Frame& frame, Rect row) {
  Canvas& canvas = frame.canvas;
  row = row.centered(choices_width(canvas, kDrawerPageNames, font::kBody), row.h);
  state_.page = static_cast<DrawerPage>(
      choices(canvas, row, kDrawerPageNames, static_cast<std::size_t>(state_.page), font::kBody));
  for (std::size_t index = 0; index < kDrawerPageNames.size(); ++index) {
    const Rect tab = row.cut_left(choices_width(canvas, std::span(kDrawerPageNames).subspan(index, 1), font::kBody));
    const auto page = static_cast<DrawerPage>(index);
    if (has_news(frame, page))
      waiting_mark(canvas, tab, page == DrawerPage::Costs ? frame.theme.waste : frame.theme.accent);
  }
}

void Drawer::draw_page(const Frame& frame, Rect area, ViewPage& view) {
  const Navigator& navigator = frame.navigator;
  if (state_.page == DrawerPage::Output) {
    output_.draw(frame, area);
    read_output_ = output_end(navigator.recording());
  } else if (state_.page == DrawerPage::Launches || navigator.launch() == nullptr) {
    launches_.draw(frame, area, headlines_);
  } else if (state_.page == DrawerPage::Costs) {
    Scroll& scroll = tells_of_event(navigator) ? event_facts_ : launch_facts_;
    scroll.column(frame.canvas, area, [&](Rect& column) { view.draw_facts(frame, column); });
  } else {
    draw_pace_controls(frame, area);
    navigator.axis().clock() == TimeAxis::Clock::Own ? view.draw_tracks(frame, area) : timeline_.draw(frame, area);
  }
}

void Drawer::draw(const Frame& frame, Rect& area, ViewPage& view) {
  if (!state_.is_open) return;
  Rect inside = panel(frame.canvas, area.cut_right(kSideWidth));
  draw_tabs(frame, inside.cut_top(size::kControl));
  inside.cut_top(size::kPad);
  draw_page(frame, inside, view);
}

void Drawer::draw_button(const Frame& frame, Rect& row) {
  constexpr const char* kLabel = "Details";
  const bool advises = !state_.is_open && has_news(frame, DrawerPage::Costs);
  const bool has_output = !state_.is_open && has_news(frame, DrawerPage::Output);
  std::string tip = "The drawer of costs, tracks, launches and output (Q)";
  if (advises) tip += "\nThere is advice on this launch.";
  if (has_output) tip += "\nThe program has printed something.";
  const Rect rect = row.cut_right(button_width(frame.canvas, kLabel));
  row.cut_right(size::kGap);
  if (button(frame.canvas, rect, kLabel, state_.is_open ? Look::Primary : Look::Normal, tip)) toggle(state_.page);
  if (advises || has_output) waiting_mark(frame.canvas, rect, advises ? frame.theme.waste : frame.theme.accent);
}

void Drawer::follow_keys() {
  const ImGuiKeyChord modifiers = ImGui::GetIO().KeyMods;
  if ((modifiers & ~ImGuiMod_Shift) != 0 || !pressed_key(ImGuiKey_Q, false)) return;
  const bool turns = modifiers == ImGuiMod_Shift && state_.is_open;
  toggle(static_cast<DrawerPage>((static_cast<std::size_t>(state_.page) + (turns ? 1 : 0)) % kDrawerPageNames.size()));
}

}  // namespace wg::viz
