#include "viz/views/code/code_page.h"

#include <fmt/format.h>

#include <cmath>

#include "viz/model/playback/block_axis.h"

namespace wg::viz {
namespace {

constexpr float kListingRowHeight = 30;
constexpr float kLinkWidth = 36;
constexpr float kNumberWidth = 40;
/// In characters: of the rest of a line that was too long, and of the word for what became of an instruction.
constexpr std::size_t kHangingIndent = 4;
constexpr std::size_t kFateColumns = 11;
constexpr float kFooterHeight = 76;
constexpr Font kListingFont{Face::Mono, font::kSmall.size};

/// The site that a line of either listing is or comes from, or -1.
std::int32_t site_of(const Kernel& kernel, const LineOrigin& origin) {
  return origin.ptx() >= 0 ? kernel.ptx->origins[origin.ptx()].site() : origin.site();
}

/// Past the guard, if there is one.
std::string_view opcode_of(std::string_view line) {
  if (line.starts_with('@')) line.remove_prefix(std::min(line.find(' '), line.size() - 1) + 1);
  return line.substr(0, line.find(' '));
}

/// The memory that an instruction of either language names; Generic for control flow and generic accesses.
Space space_named_by(std::string_view opcode) {
  const std::string_view name = opcode.substr(0, opcode.find('.'));
  const auto is = [&](std::string_view names) {
    return names.find(fmt::format(" {} ", name)) != std::string_view::npos;
  };
  if (is(" ldmatrix stmatrix mbarrier ")) return Space::Shared;
  if (is(" ld ldu st atom red cp wmma ")) {
    for (const auto& [part, space] : {std::pair{".global", Space::Global},
                                      {".shared", Space::Shared},
                                      {".local", Space::Local},
                                      {".const", Space::Constant},
                                      {".param", Space::None}}) {
      if (opcode.find(part) != std::string_view::npos) return space;
    }
    return Space::Generic;
  }
  if (is(" LDG STG ATOMG REDG LDGSTS ")) return Space::Global;
  if (is(" LDS STS ATOMS LDSM STSM ")) return Space::Shared;
  if (is(" LDL STL ")) return Space::Local;
  if (is(" LDC ULDC LDCU ")) return Space::Constant;
  return is(" LD ST ATOM RED BAR BRA EXIT SHFL bar barrier bra ret shfl ") ? Space::Generic : Space::None;
}

/// What the assembler did to a site, in a word.
std::string fate_of(const Site& site) {
  if (site.predicated) return "predicated";
  if (site.fused_into >= 0 || site.machine_bytes > site.bytes) return "fused";
  return is_access(site.kind) && site.machine_bytes == 0 ? "removed" : "";
}

std::string sentence_for(const Kernel& kernel, const Site& site) {
  if (site.predicated)
    return "The machine code has no jump for this branch. Its instructions have a guard, such as @P0, that switches "
           "lanes off.";
  if (!is_access(site.kind)) return {};
  if (site.is_spill) return "This is a register spill, which the assembler added. The PTX has no such access.";
  const Site& carrier = site.fused_into >= 0 ? kernel.sites[site.fused_into] : site;
  const auto index = static_cast<std::int32_t>(&carrier - kernel.sites.data());
  if (const auto others = std::ranges::count(kernel.sites, index, &Site::fused_into); others > 0) {
    return fmt::format("The assembler fused {} accesses of the PTX into one {}, which moves {} bytes for each lane.",
                       others + 1, carrier.machine_opcode, carrier.machine_bytes);
  }
  if (site.machine_bytes == 0) return fmt::format("The assembler found that it could do without this {}.", site.opcode);
  if (site.machine_opcode.empty()) return {};
  if (site.space == Space::Generic)
    return fmt::format("{} becomes {}. The address decides which memory it reaches.", site.opcode, site.machine_opcode);
  return fmt::format("{} becomes {}. The instruction itself says that it reaches {} memory.", site.opcode,
                     site.machine_opcode, space_name(site.space));
}

void draw_instruction(const Frame& frame, Rect row, std::string_view line, bool lit) {
  Canvas& canvas = frame.canvas;
  if (line.ends_with(':')) {
    canvas.text(row, line, kListingFont, frame.theme.comment);
    return;
  }
  const std::string_view opcode = opcode_of(line);
  const auto guard = static_cast<std::size_t>(opcode.data() - line.data());
  const Space space = space_named_by(opcode);
  const Color plain = lit ? frame.theme.text : frame.theme.muted;
  row.cut_left(canvas.text(row, line.substr(0, guard), kListingFont, frame.theme.literal));
  const bool is_marked = space != Space::None && space != Space::Generic;
  if (is_marked)
    canvas.fill({row.x - size::kLine, row.y + 1,
                 std::min(row.w, canvas.text_width(opcode, kListingFont)) + 2 * size::kLine, row.h - 2},
                frame.theme.of(space), size::kCellRadius);
  row.cut_left(canvas.text(row, opcode, kListingFont,
                           is_marked                 ? frame.theme.on_color
                           : space == Space::Generic ? frame.theme.keyword
                                                     : plain));
  canvas.text(row, line.substr(guard + opcode.size()), kListingFont, plain);
}

}  // namespace

void CodePage::lay_out(Pane& pane, const Kernel& kernel, const Listing& listing, std::size_t columns) {
  const bool is_new = std::exchange(pane.listing, &listing) != &listing;
  if (std::exchange(pane.columns, columns) == columns && !is_new) return;
  followed_.reset();
  pane.rows.clear();
  std::string_view text = listing.text;
  for (const LineOrigin& origin : listing.origins) {
    std::string_view rest = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), rest.size() + 1));
    const std::int32_t site = site_of(kernel, origin);
    const bool has_fate = &pane == &ptx_ && site >= 0 && !fate_of(kernel.sites[site]).empty();
    for (bool continues = false; !continues || !rest.empty(); continues = true) {
      const std::size_t room = columns - (continues ? kHangingIndent : has_fate ? kFateColumns : 0);
      const std::size_t space = rest.size() <= room ? std::string_view::npos : rest.rfind(' ', room);
      const std::string_view piece = rest.substr(0, space != std::string_view::npos && space > 0 ? space : room);
      pane.rows.push_back({&origin, piece, continues});
      rest.remove_prefix(piece.size() + (piece.size() == space ? 1 : 0));
    }
  }
  pane.scroll.jump_to(0);
}

void CodePage::draw_pane(const Frame& frame, Pane& pane, Rect area, const Focus& focus, bool scrolls) {
  Canvas& canvas = frame.canvas;
  const Kernel& kernel = frame.navigator.kernel();
  const bool is_ptx = &pane == &ptx_;
  area = panel(canvas, area);
  const std::uint32_t left_out = pane.listing->lines_left_out;
  const char* role = is_ptx         ? "the compiler's portable assembly"
                     : kernel.debug ? "what the GPU runs, not optimised"
                                    : "what the GPU runs";
  heading(canvas, area, is_ptx ? "PTX" : "SASS", left_out != 0 ? counted(left_out, "later line") + " left out" : role);
  area.h = std::floor(area.h / kListingRowHeight) * kListingRowHeight;

  const auto is_lit = [&](const LineOrigin& origin) { return focus.line == SourceLine{origin.file(), origin.line()}; };
  const std::int32_t carrier = focus.site >= 0 && !is_ptx && kernel.sites[focus.site].fused_into >= 0
                                   ? kernel.sites[focus.site].fused_into
                                   : focus.site;
  const auto is_current = [&](const LineOrigin& origin) { return carrier >= 0 && site_of(kernel, origin) == carrier; };
  if (scrolls) {
    const auto origin_of = [](const Row& row) -> const LineOrigin& { return *row.origin; };
    auto target = std::ranges::find_if(pane.rows, is_current, origin_of);
    if (target == pane.rows.end()) target = std::ranges::find_if(pane.rows, is_lit, origin_of);
    const float top = static_cast<float>(target - pane.rows.begin()) * kListingRowHeight;
    const float margin = std::floor(area.h / kListingRowHeight / 3) * kListingRowHeight;
    if (target != pane.rows.end()) pane.scroll.reveal(top - margin, top + margin, area.h);
  }
  pane.linked.clear();
  pane.scroll.rows(canvas, area, pane.rows.size(), kListingRowHeight, [&](std::size_t index, Rect row) {
    const LineOrigin& origin = *pane.rows[index].origin;
    const std::string_view text = pane.rows[index].text;
    const SourceLine line{origin.file(), origin.line()};
    const std::int32_t site = site_of(kernel, origin);
    const bool lit = is_lit(origin);
    if (lit) canvas.fill(row, frame.theme.highlight);
    if (const Pointer pointer = canvas.pointer(row); pointer.hovered && line.file >= 0) {
      frame.hover.next = {line, site};
      if (pointer.clicked) frame.ask(action::RunToLine{line});
    }
    if (pane.rows[index].continues) {
      row.cut_left(kNumberWidth + size::kGap + kHangingIndent * canvas.text_width(" ", kListingFont));
      canvas.text(row, text, kListingFont, lit ? frame.theme.text : frame.theme.muted);
      return;
    }
    const bool is_access_row = site >= 0 && is_access(kernel.sites[site].kind) &&
                               (is_ptx || opcode_of(text) == kernel.sites[site].machine_opcode);
    if (is_current(origin) && (is_access_row || kernel.sites[site].machine_opcode.empty()))
      canvas.outline(row, frame.theme.selection, size::kCellRadius, 2);
    if (lit && is_access_row && area.contains(row.center())) pane.linked.emplace_back(site, row);
    if (line.file >= 0)
      canvas.text(Rect{row}.cut_left(kNumberWidth), std::to_string(line.line), font::kTiny,
                  lit ? frame.theme.text : frame.theme.faint, Align::Right);
    row.cut_left(kNumberWidth + size::kGap);
    if (is_ptx && site >= 0)
      row.cut_right(canvas.text(row, fate_of(kernel.sites[site]), font::kSmall, frame.theme.warning, Align::Right));
    draw_instruction(frame, row, text, lit);
  });
}

void CodePage::draw_links(const Frame& frame) const {
  const std::vector<Site>& sites = frame.navigator.kernel().sites;
  for (const auto& [site, from] : ptx_.linked) {
    const std::int32_t carrier = sites[site].fused_into >= 0 ? sites[site].fused_into : site;
    for (const auto& [other, to] : sass_.linked) {
      if (other == carrier)
        frame.canvas.bridge({from.right(), from.center().y}, {to.x, to.center().y}, frame.theme.of(sites[site].space),
                            size::kLine);
    }
  }
}

ViewEntry CodePage::entry() {
  return {
      .info = {.id = View::Code, .name = "Code", .key = 'I', .help = "Code view (instructions)", .axis = &block_axis()},
      .layout = {.width = ViewWidth::Wide, .room = {1254, 780}, .links_source = true, .is_under_more = true},
      .make = make_page<CodePage>};
}

CodePage::Focus CodePage::focus_of(const Frame& frame) {
  Focus focus;
  if (const EventDetail* event = frame.navigator.event()) {
    focus.site = static_cast<std::int32_t>(event->event->site());
    if (event->site->file >= 0) focus.line = {event->site->file, event->site->line};
  }
  const std::optional<Hover::Target>& hovered = frame.hover.last;
  return hovered && (hovered->site >= 0 || hovered->line != focus.line) ? Focus{hovered->line, hovered->site} : focus;
}

Headline CodePage::headline(const Frame& frame) {
  const Kernel& kernel = frame.navigator.kernel();
  if (!kernel.ptx || !kernel.sass) return {"The recording does not have this kernel's code"};
  const std::optional<SourceLine> line = focus_of(frame).line;
  if (!line) return {"The kernel is compiled to PTX, and that to the GPU's own SASS"};
  const auto count = [&](const Pane& pane) {
    return static_cast<std::uint64_t>(std::ranges::count_if(pane.rows, [&](const Row& row) {
      return !row.continues && !row.text.ends_with(':') && line == SourceLine{row.origin->file(), row.origin->line()};
    }));
  };
  lay_out(ptx_, kernel, *kernel.ptx, ptx_.columns);
  lay_out(sass_, kernel, *kernel.sass, sass_.columns);
  const bool is_whole = kernel.ptx->lines_left_out == 0 && kernel.sass->lines_left_out == 0;
  return {fmt::format("Line {} becomes {}{} of PTX, and {} of SASS", line->line, is_whole ? "" : "at least ",
                      counted(count(ptx_), "instruction"), grouped(count(sass_)))};
}

void CodePage::draw(const Frame& frame, Rect area) {
  const Kernel& kernel = frame.navigator.kernel();
  if (!kernel.ptx || !kernel.sass) return;
  const Focus focus = focus_of(frame);
  Rect footer = area.cut_bottom(kFooterHeight);
  const Rect left = area.column(0, 2, kLinkWidth);
  const Rect right = area.column(1, 2, kLinkWidth);
  const float text_width = left.w - 2 * size::kPad - kNumberWidth - size::kGap;
  const auto columns =
      static_cast<std::size_t>(std::max(2.0F * kFateColumns, text_width / frame.canvas.text_width(" ", kListingFont)));
  lay_out(ptx_, kernel, *kernel.ptx, columns);
  lay_out(sass_, kernel, *kernel.sass, columns);
  // A pane must not scroll away under the mouse.
  const bool moved = std::exchange(followed_, focus) != focus;
  const auto scrolls = [&](Rect pane) { return moved && !frame.canvas.pointer(pane).hovered; };
  draw_pane(frame, ptx_, left, focus, scrolls(left));
  draw_pane(frame, sass_, right, focus, scrolls(right));
  draw_links(frame);

  std::string sentence = focus.site >= 0 ? sentence_for(kernel, kernel.sites[focus.site]) : "";
  if (sentence.empty())
    sentence = "The number before an instruction is its source line. Point at one to see it in all three.";
  footer.cut_top(size::kGap);
  frame.canvas.paragraph(footer, sentence, font::kBody, frame.theme.text);
}

}  // namespace wg::viz
