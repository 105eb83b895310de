#include "viz/views/cluster/cluster_page.h"

#include <fmt/format.h>

#include <algorithm>

#include "viz/model/playback/launch_axis.h"
#include "viz/views/answer.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

/// The first of these that fits.
void fitting_text(Canvas& canvas, Rect rect, std::initializer_list<std::string> texts, Font font, Color color) {
  const auto* text =
      std::ranges::find_if(texts, [&](const std::string& one) { return canvas.text_width(one, font) <= rect.w; });
  if (text != texts.end()) canvas.text(rect, *text, font, color, Align::Center);
}

void paint_traffic(const Frame& frame, Rect area, const ClusterScene::Traffic& traffic) {
  std::vector<std::pair<std::string, std::string>> lines;
  if (traffic.requests != 0) lines.emplace_back(counted(traffic.requests, "request"), abbreviated(traffic.requests));
  if (traffic.copied_bytes != 0)
    lines.emplace_back(bytes_text(traffic.copied_bytes) + " copied", bytes_text(traffic.copied_bytes));
  if (traffic.arrivals != 0 && lines.size() < 2) lines.emplace_back(counted(traffic.arrivals, "arrival"), "");
  area = area.centered(area.w, static_cast<float>(lines.size()) * size::kTextRow);
  for (const auto& [whole, brief] : lines)
    fitting_text(frame.canvas, area.cut_top(size::kTextRow), {whole, brief}, font::kSmallBold, frame.theme.text);
}

void paint_card(const Frame& frame, const ClusterLayout::Card& card, const ClusterScene::Member& member,
                std::size_t rank) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const bool is_selected = member.block == frame.selection().block;
  if (member.sm) {
    const std::string sm = std::to_string(*member.sm);
    fitting_text(canvas, card.title, {"SM " + sm, sm}, font::kTitle, theme.text);
  }
  const std::string block = position_text(frame.launch().begin.grid, member.block);
  canvas.fill(card.threads, is_selected ? theme.selection : theme.raised, size::kRadius);
  const Rect words = card.threads.inset(size::kHair, size::kGap);
  const Color ink = is_selected ? theme.on_color : theme.text;
  fitting_text(canvas, words.row(0, 2), {"Block " + block, block}, font::kSmallBold, ink);
  fitting_text(canvas, words.row(1, 2), {fmt::format("rank {}", rank)}, font::kSmall, ink);
  canvas.fill(card.memory, theme.dim(theme.shared), size::kRadius);
  canvas.outline(card.memory, theme.shared, size::kRadius, size::kHair);
  fitting_text(canvas, card.memory, {"its shared memory", "shared"}, font::kSmall, theme.shared);
}

void paint(const Frame& frame, const ClusterScene& scene, const ClusterLayout& layout) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  Rect title = layout.chip_title;
  heading(canvas, title, fmt::format("The GPU's {}", counted(layout.sms.size(), "SM")),
          scene.sm_count() == 0 ? "where the blocks ran is not known"
                                : fmt::format("this cluster's are lit; {}", frame.provenance()));
  for (const Rect sm : layout.sms) canvas.fill(sm, theme.waiting, size::kCellRadius);
  for (std::size_t rank = 0; rank < scene.members.size(); ++rank) {
    const ClusterScene::Member& member = scene.members[rank];
    const ClusterLayout::Card& card = layout.cards[rank];
    canvas.fill(card.frame, theme.panel, size::kPanelRadius);
    paint_card(frame, card, member, rank);
    if (!member.sm || *member.sm >= layout.sms.size()) continue;
    canvas.fill(layout.sms[*member.sm], theme.accent, size::kCellRadius);
    canvas.line(layout.sms[*member.sm].center(), card.frame.top_center(), theme.accent, 2);
  }
  const auto count = static_cast<float>(scene.members.size());
  const ClusterScene::Member& own =
      *std::ranges::find(scene.members, frame.selection().block, &ClusterScene::Member::block);
  for (std::size_t from = 0; from < scene.members.size(); ++from) {
    const ClusterScene::Member& member = scene.members[from];
    for (std::size_t to = 0; to < member.traffic.size(); ++to) {
      if (!member.traffic[to].any() || (&member != &own && count > 4)) continue;
      const Point start = layout.cards[from].threads.column(to, count).bottom_center();
      const Point end = layout.cards[to].memory.column(from, count).top_center();
      const Color color = &member == &own ? theme.shared : theme.faint.faded(0.5F);
      canvas.curve(start, end, color, &member == &own ? size::kTight : 2);
      if (&member != &own) continue;
      canvas.arrow_head(end, color, size::kPad);
      paint_traffic(frame, layout.cards[to].traffic, member.traffic[to]);
    }
  }
  const std::string block = position_text(frame.launch().begin.grid, own.block);
  fitted_text(canvas, layout.cards_title,
              own.traffic.empty()
                  ? fmt::format("Block {} has no trace, so what it reaches is not known", block)
                  : fmt::format("The arrows and numbers are block {}'s, from its trace. Click another block", block),
              font::kSmall, theme.muted, Align::Center);
}

}  // namespace

ViewEntry ClusterPage::entry() {
  return {.info = {.id = View("cluster"),
                   .name = "Cluster",
                   .key = 'G',
                   .help = "Cluster view",
                   .axis = &no_axis(),
                   .needs_shift = true},
          .layout = {.is_under_more = true},
          .make = make_page<ClusterPage>};
}

void ClusterPage::prepare(Navigator& navigator) {
  const Launch& launch = *navigator.launch();
  const std::tuple source{&launch, navigator.selection().block, launch.traces.size(), launch.schedule.has_value()};
  if (std::exchange(source_, source) != source)
    scene_ = ClusterScene::of(navigator.kernel(), launch, navigator.selection().block);
}

void ClusterPage::draw(const Frame& frame, Rect area) {
  if (scene_.members.empty()) {
    frame.canvas.paragraph(area,
                           "The blocks of a cluster run at once, and can reach each other's shared memory. This view "
                           "shows one on its SMs.",
                           font::kBody, frame.theme.muted);
    return;
  }
  const ClusterLayout layout = ClusterLayout::of(scene_, frame.device().sm_count, area);
  paint(frame, scene_, layout);
  answer(frame, respond(layout, scene_, frame.launch().begin.grid, frame.canvas.mouse()));
}

}  // namespace wg::viz
