#include "viz/views/compare/compare_page.h"

#include <fmt/format.h>

#include "core/explain/comparison.h"
#include "core/explain/kernel_name.h"
#include "viz/model/lessons/lesson_place.h"
#include "viz/model/panels/edits.h"
#include "viz/model/playback/block_axis.h"
#include "viz/model/playback/launch_axis.h"
#include "viz/views/block/block_view.h"
#include "viz/views/block/event_facts.h"
#include "viz/views/gpu/chip_picture.h"
#include "viz/views/panels/notices.h"

namespace wg::viz {
namespace {

/// The rest wait in the drawer.
constexpr std::size_t kShownFigures = 4;
constexpr float kFigureLabelWidth = 340;
constexpr float kFigureValueWidth = 150;
constexpr float kStoryWidth = 420;

/// "‹ ›" at the right of `row`. Returns the place before or after `from` if one was clicked.
std::optional<LaunchPlace> draw_arrows(Canvas& canvas, Rect& row, std::span<const LaunchPlace> places, LaunchPlace from,
                                       std::string_view side) {
  const auto at = std::ranges::find(places, from);
  const bool has_next = at == places.end() || at + 1 != places.end();
  const bool next = button_at_right(canvas, row, "›", has_next ? Look::Normal : Look::Disabled,
                                    fmt::format("The next launch or trial on the {}", side));
  const bool back = button_at_right(canvas, row, "‹", at != places.begin() ? Look::Normal : Look::Disabled,
                                    fmt::format("The previous launch or trial on the {}", side));
  if (next) return at == places.end() ? places.front() : at[1];
  return back ? std::optional(at[-1]) : std::nullopt;
}

void draw_title(const Frame& frame, Rect title) {
  Canvas& canvas = frame.canvas;
  const std::string name = short_kernel_name(frame.navigator.kernel().name);
  const std::string full = fmt::format("Launch {}: {}", frame.selection().launch, name);
  fitted_text(canvas, title,
              canvas.text_width(full, font::kSmallBold) <= title.w
                  ? full
                  : fmt::format("{}: {}", frame.selection().launch, name),
              font::kTitle, frame.theme.text);
}

/// One side's request at the cursor, or else `absence`.
void draw_request(const Frame& frame, Rect area, std::string_view absence, Scroll& scroll) {
  Rect column = panel(frame.canvas, area.cut_right(kStoryWidth));
  area.cut_right(size::kGap);
  draw_title(frame, column.cut_top(size::kControl));
  std::string place = variant_name(frame.launch().begin);
  const EventDetail* event = absence.empty() ? frame.navigator.event() : nullptr;
  if (event != nullptr && event->site->file >= 0) place += fmt::format(" · line {}", event->site->line);
  frame.canvas.text(column.cut_top(size::kHeading), place, font::kSmall, frame.theme.muted);
  if (event == nullptr) {
    frame.canvas.text(area, absence, font::kTitle, frame.theme.muted, Align::Center);
    return;
  }
  heading(frame.canvas, area, fmt::format("Warp {}", frame.selection().warp), event->story.action);
  draw_warp_event(frame, area);
  scroll.column(frame.canvas, column, [&](Rect& content) { draw_story(frame, content, *event); });
}

/// The edit's verdict, if it is on this very launch.
const Verdict* verdict_on(const Navigator& side, const std::optional<Verdict>& verdict) {
  return verdict && verdict->launch == side.selection().launch ? &*verdict : nullptr;
}

/// How far a measured schedule has come. A wrong side is given no time.
void draw_progress(const Frame& frame, Rect row, const ScheduleIndex& schedule, bool is_sound) {
  const ScheduleState& moment = frame.navigator.moment();
  const bool is_done = frame.navigator.cursor().launch_time() >= schedule.duration_ns();
  frame.canvas.text(row.cut_right(row.w * 0.42F),
                    !is_done   ? fmt::format("{} of {} done", grouped(moment.finished), grouped(schedule.block_count()))
                    : is_sound ? "done after " + frame.time_text(schedule.duration_ns())
                               : "done, but wrong",
                    font::kSmall, frame.theme.text, Align::Right);
  meter(frame.canvas, row.centered(row.w, size::kMeter), fraction(moment.finished, schedule.block_count()),
        frame.theme.accent);
}

struct Side {
  bool is_earlier = false;
  bool is_timed = false;
  bool is_sound = false;
  /// Null for its schedule.
  SideMap* map = nullptr;
};

void draw_side(const Frame& frame, Rect title, Rect area, const Side& side) {
  const auto [is_earlier, is_timed, is_sound, map] = side;
  Canvas& canvas = frame.canvas;
  const Launch& launch = frame.launch();
  draw_title(frame, title);
  Rect line = area.cut_top(size::kHeading);
  const Headline state = launch.begin.trial ? verdict_headline(launch) : Headline{is_earlier ? "before the edit" : ""};
  line.cut_right(canvas.text(line, (launch.begin.trial ? "trial: " : "") + state.text, font::kSmallBold,
                             is_earlier ? frame.theme.warning : frame.theme.of(state.tone), Align::Right) +
                 size::kGap);
  fitted_text(canvas, line,
              fmt::format("{}{} blocks of {}", is_constant_trial(launch) ? variant_name(launch.begin) + ": " : "",
                          shape_text(launch.begin.grid), shape_text(launch.begin.block)),
              font::kBody, frame.theme.text);
  if (!frame.navigator.has_shape()) {
    draw_shapeless_launch(frame, area);
    return;
  }
  if (map != nullptr) return map->draw(frame, area);
  const Rect progress = area.cut_top(size::kTextRow);
  if (const ScheduleIndex* schedule = frame.navigator.schedule(); schedule != nullptr && is_timed) {
    draw_progress(frame, progress, *schedule, is_sound);
  } else if (schedule != nullptr) {
    canvas.text(progress, "Not timed: both are played to the same length.", font::kSmall, frame.theme.warning);
  }
  draw_chip_picture(frame, area);
}

/// The bars grow outwards from the middle.
void draw_figure(const Frame& frame, Rect row, const Figure& figure) {
  Canvas& canvas = frame.canvas;
  const bool differs = figure.a.text != figure.b.text;
  const double most = std::max(figure.a.amount, figure.b.amount);
  const Color color = differs ? frame.theme.of(figure.space) : frame.theme.half(frame.theme.of(figure.space));
  for (const bool is_a : {true, false}) {
    const Figure::Value& value = is_a ? figure.a : figure.b;
    Rect half = row.column(is_a ? 0 : 1, 2, size::kLine);
    fitted_text(canvas, is_a ? half.cut_left(kFigureValueWidth) : half.cut_right(kFigureValueWidth), value.text,
                font::kSmall, differs ? frame.theme.text : frame.theme.muted, is_a ? Align::Right : Align::Left);
    half = half.inset(0, size::kRadius);
    const float length = std::max(size::kHair, (half.w - size::kGap) * fraction(value.amount, most));
    if (value.amount > 0) canvas.fill(is_a ? half.cut_right(length) : half.cut_left(length), color, size::kCellRadius);
  }
}

/// Those that differ most, in their usual order.
std::vector<Figure> telling_figures(std::vector<Figure> figures) {
  const auto likeness = [](const Figure& figure) {
    if (figure.a.text == figure.b.text) return 2.0F;
    return fraction(std::min(figure.a.amount, figure.b.amount), std::max(figure.a.amount, figure.b.amount));
  };
  // The first, which is the time where there is one, stays in any case.
  while (figures.size() > kShownFigures)
    figures.erase(std::ranges::max_element(figures.rbegin(), figures.rend() - 1, {}, likeness).base() - 1);
  return figures;
}

constexpr Shortcut kRequestsKey{
    "V",
    "Compare single requests, or schedules",
    {unrepeated(ImGuiKey_V)},
    [](const Navigator& navigator, int) -> Action { return action::CompareRequests{!navigator.compares_requests()}; }};

}  // namespace

ViewEntry ComparePage::entry() {
  return {.info = {.id = View::Compare,
                   .name = "Compare",
                   .key = 'D',
                   .help = "Compare view (differences)",
                   .axis = &compared_launch_axis(),
                   .request_axis = &request_axis()},
          .layout = {.width = ViewWidth::Stage, .room = {1254, 910}, .is_under_more = true},
          .keys = {.everywhere = {kRequestsKey}},
          .make = make_page<ComparePage>};
}

void ComparePage::note_look(const Navigator& navigator, Place& place) const {
  const Navigator* side = reference_.navigator();
  if (side == nullptr) return;
  if (shows_arrays_) place.settings["picture"] = "arrays";
  if (&side->recording() != &navigator.recording())
    throw LessonError("A step cannot compare with the run before an edit. Make a step of each run.");
  place.against = side->selection().launch;
  if (side->selection().trial == 0) return;
  place.against_shape = side->launch()->begin.block;
  if (trial_with(navigator.recording(), place.against, *place.against_shape) != side->selection().trial)
    throw LessonError(kOnlyNewestTrial);
}

void ComparePage::set_earlier(const Recording* earlier) {
  reference_.set_earlier(earlier);
  maps_ = {};
}

bool ComparePage::take_setting(const std::string& name, const std::string& value) {
  if (name != "picture") return false;
  if (value != "arrays") throw LessonError(fmt::format("the Compare view has no picture `{}`", value));
  return shows_arrays_ = true;
}

void ComparePage::take_look(Navigator& navigator, const Place& place) {
  shows_arrays_ = false;
  const Recording& recording = navigator.recording();
  if (place.against != 0) require_launch(recording, place.against);
  const std::uint32_t trial = place.against_shape ? trial_with(recording, place.against, *place.against_shape) : 0;
  if (place.against != 0) reference_.keep({&recording, place.against, trial});
  if (navigator.view() != View::Compare || !place.at) return;
  // Only now is the timeline long enough for both sides.
  reference_.follow(navigator);
  navigator.apply(action::Seek{*place.at * navigator.duration()});
}

void ComparePage::draw_choices(const Frame& frame, Rect& a_row, Rect& b_row) {
  const LaunchPlace a = place_of(*reference_.navigator());
  const LaunchPlace b = place_of(frame.navigator);
  if (const auto chosen = draw_arrows(frame.canvas, a_row, reference_.candidates(frame.navigator, a.launch), a, "left"))
    reference_.keep(*chosen);
  std::vector<LaunchPlace> places = reference_.candidates(frame.navigator, b.launch);
  std::erase_if(places, [&](const LaunchPlace& place) { return place.recording != b.recording; });
  if (const auto chosen = draw_arrows(frame.canvas, b_row, places, b, "right")) {
    reference_.keep(a);
    frame.ask(action::SelectLaunch{chosen->launch});
    frame.ask(action::SelectTrial{chosen->trial});
  }
}

void ComparePage::draw_requests(const Frame& a, const Frame& b, Rect area) {
  constexpr const char* kUntraced = "No trace of this block";
  const EventDetail* event = b.navigator.event();
  std::string a_lacks;
  if (!reference_.has_counterpart()) {
    a_lacks = a.navigator.block() == nullptr ? kUntraced
              : event != nullptr             ? fmt::format("No {} to match", event_name(*event->site, *event->event))
                                             : " ";
  }
  draw_request(a, area.row(0, 2, size::kGap), a_lacks, stories_[0]);
  draw_request(b, area.row(1, 2, size::kGap),
               b.navigator.block() == nullptr ? kUntraced
               : event == nullptr             ? "This warp did nothing that is traced"
                                              : "",
               stories_[1]);
}

std::pair<ComparedLaunch, ComparedLaunch> ComparePage::sides(const Frame& frame) const {
  const Navigator& other = *reference_.navigator();
  ComparedLaunch a{other.recording(), *other.launch()};
  ComparedLaunch b{frame.navigator.recording(), frame.launch()};
  a.speed = other.speeds().of(a.launch);
  b.speed = frame.navigator.speeds().of(b.launch);
  if (const EditState* edits = frame.edits) {
    a.edit = verdict_on(other, &a.recording != &b.recording ? edits->earlier_verdict : edits->verdict);
    b.edit = verdict_on(frame.navigator, edits->verdict);
  }
  return {a, b};
}

Headline ComparePage::headline(const Frame& frame) {
  const Navigator* other = reference_.navigator();
  if (other == nullptr) return {"Nothing to compare with yet"};
  const auto [a, b] = sides(frame);
  if (frame.navigator.inside_block() && !fault_of(a) && !fault_of(b)) {
    const EventDetail* event = frame.navigator.event();
    if (event == nullptr || !reference_.has_counterpart() || other->event() == nullptr)
      return {"This step has no match on the other side"};
    if (event->cost.requests == 0 || other->event()->cost.requests == 0)
      return {fmt::format("Both warps are at a {}", event_name(*event->site, *event->event))};
    const auto [a_name, b_name] = side_names(a, b);
    return {fmt::format("This {} takes {} in {}, and {} in {}", event_name(*event->site, *event->event),
                        other->event()->story.headline, a_name.inside, event->story.headline, b_name.inside)};
  }
  // That the estimates are the same says less than what differs.
  std::vector<Headline> words = compare_in_words(a, b);
  Headline first = words[words.size() > 1 && words[0].text.starts_with("The estimates are") ? 1 : 0];
  // The last says how the outputs compare.
  if (shows_arrays_ && words.back().tone == Tone::Good) first = words.back();
  // A sentence on a cost goes on with its figures, which the picture has.
  const bool is_of_cost = first.tone != Tone::Error && first.text.find(':') < first.text.find(", ");
  first.text = first.text.substr(0, first.text.find(is_of_cost ? ", " : ". "));
  if (first.text.ends_with('.')) first.text.pop_back();
  return first;
}

void ComparePage::draw_facts(const Frame& frame, Rect& column) {
  if (reference_.navigator() == nullptr) return ViewPage::draw_facts(frame, column);
  Canvas& canvas = frame.canvas;
  const auto [a, b] = sides(frame);
  heading(canvas, column, "What differs");
  for (const Headline& sentence : compare_in_words(a, b)) {
    canvas.paragraph(column, sentence.text, font::kSmall,
                     sentence.tone == Tone::Neutral ? frame.theme.text : frame.theme.of(sentence.tone));
    column.cut_top(size::kRadius);
  }
  heading(canvas, column, "All figures", "in the order of the sides");
  for (const Figure& figure : compare_figures(a, b)) {
    canvas.text(column.cut_top(size::kTextRow), figure.label, font::kSmall, frame.theme.muted, Align::Center);
    draw_figure(frame, column.cut_top(size::kTextRow), figure);
  }
}

void ComparePage::draw_sides(const Frame& a_frame, const Frame& frame, Rect area, Rect title) {
  Canvas& canvas = frame.canvas;
  const auto [a, b] = sides(frame);
  if (!shows_arrays_) {
    Rect table = area.cut_bottom(kShownFigures * size::kTextRow);
    for (const Figure& figure : telling_figures(compare_figures(a, b))) {
      Rect row = table.cut_top(size::kTextRow);
      canvas.text(row.cut_left(kFigureLabelWidth), figure.label, font::kSmall, frame.theme.text);
      draw_figure(frame, row, figure);
    }
    const auto [a_name, b_name] = side_names(a, b);
    fitted_text(canvas, title,
                fmt::format("{} against {}, {} or calculated", a_name.opening, b_name.inside, frame.provenance()),
                font::kSmall, frame.theme.muted);
    area.cut_bottom(size::kTight);
  }

  Rect a_area = area.column(0, 2, size::kControl);
  Rect b_area = area.column(1, 2, size::kControl);
  canvas.fill(area.centered(size::kHair, area.h), frame.theme.raised);
  Rect a_title = a_area.cut_top(size::kControl);
  Rect b_title = b_area.cut_top(size::kControl);
  draw_choices(frame, a_title, b_title);
  const bool is_timed = share_a_clock(a.recording, b.recording);
  draw_side(a_frame, a_title, a_area,
            {&a.recording != &b.recording, is_timed, !fault_of(a), shows_arrays_ ? &maps_.front() : nullptr});
  draw_side(frame, b_title, b_area, {false, is_timed, !fault_of(b), shows_arrays_ ? &maps_.back() : nullptr});
}

void ComparePage::draw(const Frame& frame, Rect area) {
  Canvas& canvas = frame.canvas;
  const Navigator* other = reference_.navigator();
  if (other == nullptr) {
    canvas.paragraph(area, "Go on to the next launch, try another shape in the Sizing view, or edit the program.",
                     font::kBody, frame.theme.muted);
    return;
  }
  // A click in the left picture must not move the selection, which is the right one's.
  std::vector<Action> ignored;
  const Frame other_frame{canvas, frame.theme, *other, ignored, frame.hover, nullptr, frame.is_drawer_open};
  const bool by_request = frame.navigator.inside_block();
  Rect foot = area.cut_bottom(size::kControl);
  area.cut_bottom(size::kTight);
  constexpr std::array kLabels{"Schedules", "Arrays", "Requests"};
  const std::size_t shown = by_request ? 2 : shows_arrays_ ? 1 : 0;
  const std::size_t chosen =
      frame.is_alone ? shown : choices(canvas, foot.cut_right(choices_width(canvas, kLabels)), kLabels, shown);
  foot.cut_right(size::kGap);
  if (chosen != shown) shows_arrays_ = chosen == 1;
  if ((chosen == 2) != by_request) frame.ask(action::CompareRequests{!by_request});
  if (by_request) {
    draw_requests(other_frame, frame, area);
    return;
  }
  if (!frame.is_alone && button_at_right(canvas, foot, "Keep on the left", Look::Quiet,
                                         "The right side moves there. Then select another launch or shape"))
    reference_.keep(place_of(frame.navigator));
  draw_sides(other_frame, frame, area, foot);
}

}  // namespace wg::viz
