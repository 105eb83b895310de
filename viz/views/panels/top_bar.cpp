#include "viz/views/panels/top_bar.h"

#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <string>
#include <vector>

#include "core/explain/kernel_name.h"
#include "core/explain/wording.h"
#include "viz/model/panels/launch_brackets.h"
#include "viz/views/panels/drawer.h"
#include "viz/views/view_list.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kMaxNameWidth = 300;
constexpr float kMaxBadgeWidth = 460;
constexpr float kMenuWidth = 320;
constexpr float kMenuRowHeight = 50;

/// The ways to name the launch, the fullest first.
std::array<std::string, 2> launch_crumbs(const Frame& frame) {
  const LaunchBegin& begin = frame.launch().begin;
  std::string name = short_kernel_name(frame.navigator.kernel().name);
  if (frame.navigator.recording().launches().size() > 1)
    name = fmt::format("{}: {}", grouped(frame.selection().launch), name);
  if (begin.grid.volume() == 0) return {name, name};
  return {name + launch_brackets(begin, ""), name};
}

/// What is selected in the launch, from the outside inwards, as far as the view goes.
std::vector<std::string> inner_crumbs(const Frame& frame, const ViewLayout& layout) {
  const Navigator& navigator = frame.navigator;
  if (!navigator.has_shape() || layout.is_of_run || (layout.width == ViewWidth::Stage && !navigator.inside_block()))
    return {};
  const LaunchBegin& begin = frame.launch().begin;
  const Selection& at = frame.selection();
  std::vector<std::string> crumbs{"block " + position_text(begin.grid, at.block)};
  if (navigator.inside_block()) {
    crumbs.push_back(fmt::format("warp {}", at.warp));
    crumbs.push_back(fmt::format("lane {}", at.lane));
  } else if (navigator.axis().clock() == TimeAxis::Clock::Own) {
    crumbs.push_back("thread " + position_text(begin.block, std::uint64_t{at.warp} * kWarpSize + at.lane));
  }
  return crumbs;
}

void draw_breadcrumbs(const Frame& frame, Rect row, const ViewLayout& layout, Drawer& drawer) {
  Canvas& canvas = frame.canvas;
  const auto [full, brief] = launch_crumbs(frame);
  // Where there is little room, the launch is worth more than the place in it.
  const std::string& launch = canvas.text_width(full, font::kSmall) + 2 * size::kGap <= row.w ? full : brief;
  const Rect link = row.cut_left(std::min(row.w, canvas.text_width(launch, font::kSmall) + 2 * size::kGap));
  const Pointer pointer = canvas.pointer(link);
  canvas.fill(link, frame.theme.raised.faded(pointer.hovered ? 1 : 0.45F), size::kRadius);
  canvas.text(link.inset(size::kGap, 0), launch, font::kSmall, frame.theme.text);
  if (pointer.hovered) {
    canvas.set_tooltip(
        fmt::format("Launch {} of {}: {}\nClick for the list of launches", grouped(frame.selection().launch),
                    grouped(frame.navigator.recording().launches().size()), frame.navigator.kernel().name));
  }
  if (pointer.clicked) drawer.toggle(DrawerPage::Launches);
  row.cut_left(size::kGap);
  std::string place;
  for (const std::string& crumb : inner_crumbs(frame, layout)) {
    const std::string longer = fmt::format("{}{}›  {}", place, place.empty() ? "" : "  ", crumb);
    if (canvas.text_width(longer, font::kSmall) > row.w) break;
    place = longer;
  }
  canvas.text(row, place, font::kSmall, frame.theme.muted);
}

/// Cuts them off the right of `row`.
void draw_view_tabs(const Frame& frame, Rect& row, const ViewList& views) {
  const View lit = frame.navigator.view_info().under_tab.value_or(frame.navigator.view());
  std::vector<const ViewInfo*> tabs = views.tabs();
  const auto hidden = std::ranges::stable_partition(
      tabs, [&](const ViewInfo* tab) { return !views.entry(tab->id).layout.is_under_more; });
  tabs.erase(hidden.begin(), hidden.end());
  if (views.entry(lit).layout.is_under_more) tabs.push_back(views.find(lit.word()));
  for (const ViewInfo* tab : std::views::reverse(tabs)) {
    const ViewInfo& view = *tab;
    const Rect rect = row.cut_right(button_width(frame.canvas, view.name));
    if (button(frame.canvas, rect, view.name, view.id == lit ? Look::Primary : Look::Quiet,
               fmt::format("{} ({})", view.help, view.key_text())) &&
        view.id != lit)
      frame.ask(action::Show{view.id});
  }
}

/// Hangs from the right end of `under`. Returns the dialog that was clicked.
Dialog draw_more_menu(const Frame& frame, Rect under, const ViewList& views) {
  struct Item {
    const char* name;
    const char* key;
    Dialog dialog;
  };
  constexpr std::array<Item, 4> kItems{{{"Export page…", "", Dialog::ExportPage},
                                        {"Lessons", "L", Dialog::Lessons},
                                        {"Open…", "O", Dialog::Open},
                                        {"Keys", "F1", Dialog::Keys}}};
  std::vector<const ViewInfo*> more;
  for (const ViewEntry& view : views.entries()) {
    if (view.layout.is_under_more || view.info.under_tab) more.push_back(&view.info);
  }
  Canvas& canvas = frame.canvas;
  canvas.begin_layer();
  const bool can_save = frame.navigator.live();
  Rect card{under.right() - kMenuWidth, under.bottom() + size::kGap, kMenuWidth,
            static_cast<float>(more.size() + kItems.size() + (can_save ? 1 : 0)) * kMenuRowHeight + 3 * size::kGap};
  canvas.fill(card, frame.theme.panel, size::kPanelRadius);
  canvas.outline(card, frame.theme.faint, size::kPanelRadius, size::kHair);
  card = card.inset(size::kGap);
  const auto is_chosen = [&](std::string_view name, std::string_view key) {
    const Rect row = card.cut_top(kMenuRowHeight);
    if (canvas.pointer(row).hovered) canvas.fill(row, frame.theme.raised, size::kRadius);
    canvas.text(row.inset(size::kPad, 0), name, font::kBody, frame.theme.text);
    canvas.text(row.inset(size::kPad, 0), key, font::kCode, frame.theme.muted, Align::Right);
    return canvas.pointer(row).clicked;
  };
  for (const ViewInfo* view : more) {
    if (is_chosen(view->name, view->key_text())) frame.ask(action::Show{view->id});
  }
  canvas.fill(card.cut_top(size::kGap).centered(card.w, size::kHair), frame.theme.raised);
  if (can_save && is_chosen("Save recording", "")) frame.ask(action::Save{SaveFormat::Recording});
  Dialog asked = Dialog::None;
  for (const Item& item : kItems) {
    if (is_chosen(item.name, item.key)) asked = item.dialog;
  }
  return asked;
}

std::string badge_label(const Device& device, bool live) {
  std::string_view name = device.name;
  if (name.starts_with("NVIDIA ")) name.remove_prefix(name.find(' ') + 1);
  if (name.starts_with("GeForce ")) name.remove_prefix(name.find(' ') + 1);
  // The rest of a name such as "H100 80GB HBM3" is its memory.
  if (const std::size_t memory = name.find("GB"); memory != std::string_view::npos)
    name = name.substr(0, name.rfind(' ', memory));
  if (live) return fmt::format("{} {}", device.simulated ? "Simulated" : "Live on", name);
  return fmt::format("Recording · {}{}", device.simulated ? "simulated " : "", name);
}

float badge_width(const Canvas& canvas, const Recording& recording, bool live) {
  if (!recording.device()) return 0;
  return std::min(kMaxBadgeWidth, canvas.text_width(badge_label(*recording.device(), live), font::kSmall)) +
         size::kTextRow;
}

}  // namespace

void draw_badge(Canvas& canvas, Rect& row, const Recording& recording, bool live) {
  if (!recording.device()) return;
  const Theme& theme = canvas.theme();
  const bool simulated = recording.device()->simulated;
  Rect badge = row.cut_left(badge_width(canvas, recording, live));
  if (canvas.pointer(badge).hovered) {
    canvas.set_tooltip(recording.device()->name +
                       (simulated ? ", simulated on the CPU. " + recording.info().engine_reason : ""));
  }
  const Rect dot = badge.cut_left(size::kTextRow).centered(size::kGap + size::kTight, size::kGap + size::kTight);
  const Color color = simulated ? theme.warning : live ? theme.good : theme.accent;
  canvas.outline(dot, color, dot.h / 2, live ? dot.h : size::kLine);
  canvas.text(badge, badge_label(*recording.device(), live), font::kSmall, theme.muted);
}

Dialog TopBar::draw(const Frame& frame, Rect area, const ViewList& views, Drawer& drawer, bool has_lesson) {
  Canvas& canvas = frame.canvas;
  const Navigator& navigator = frame.navigator;
  canvas.fill(area, frame.theme.panel);
  Rect row = area.centered(area.w - 2 * size::kGap, size::kControl);
  row.cut_left(size::kPad);

  Dialog asked = Dialog::None;
  const Rect more = row.cut_right(button_width(canvas, "More"));
  const bool opens_menu = button(canvas, more, "More", shows_menu_ ? Look::Normal : Look::Quiet,
                                 shows_menu_ ? "" : "The other views, lessons, files and keys");
  draw_view_tabs(frame, row, views);
  row.cut_right(size::kGap);
  if (has_lesson && button_at_right(canvas, row, "‹ Lesson", Look::Primary, "Back to the lesson (L)"))
    asked = Dialog::Lessons;
  row.cut_right(size::kGap);
  Rect badge = row.cut_right(badge_width(canvas, navigator.recording(), navigator.live()));
  draw_badge(canvas, badge, navigator.recording(), navigator.live());

  const std::string& program = navigator.recording().info().program;
  const Rect name{row.x, row.y, kMaxNameWidth, row.h};
  row.cut_left(fitted_text(canvas, name, program.empty() ? "Warpglass" : program, font::kTitle, frame.theme.text) +
               size::kPad);
  if (navigator.launch() != nullptr) draw_breadcrumbs(frame, row, views.entry(navigator.view()).layout, drawer);

  if (!shows_menu_) {
    shows_menu_ = opens_menu;
    return asked;
  }
  shows_menu_ = !canvas.pointer(canvas.bounds()).clicked;
  return std::max(asked, draw_more_menu(frame, more, views));
}

bool TopBar::follow_keys() {
  for (int key = ImGuiKey_NamedKey_BEGIN; key < ImGuiKey_GamepadStart; ++key) {
    if (ImGui::IsKeyPressed(static_cast<ImGuiKey>(key), false)) shows_menu_ = false;
  }
  return ImGui::IsKeyPressed(ImGuiKey_Escape);
}

}  // namespace wg::viz
