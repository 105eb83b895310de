#include "viz/views/speed/speed_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/analysis/costs/request_cost.h"
#include "core/explain/comparison.h"
#include "core/explain/speed_words.h"
#include "viz/model/lessons/named_value.h"
#include "viz/model/playback/launch_axis.h"
#include "viz/views/speed/speed_pictures.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr std::uint32_t kMostSchedulerWarps = 16;

std::uint32_t most_warps_of(const Device& device) {
  return std::clamp(device.warps_per_sm / kSchedulers, 2U, kMostSchedulerWarps);
}

Headline roofline_headline(const Roofline& roofline, const Launch& launch) {
  if (roofline.points.empty() || roofline.points.front().launch != &launch)
    return {"This launch has no float arithmetic on data, so no place here"};
  const RoofPoint& own = roofline.points.front();
  const std::string share = percent_text(own.flops_per_ns / roofline.roof_at(own.flops_per_byte));
  return {fmt::format(
      "With {} operations a byte, {} sets the roof; this reaches {}{} of it",
      own.flops_per_byte < 1 ? fmt::format("{:.2g}", own.flops_per_byte) : short_number(own.flops_per_byte),
      own.flops_per_byte < roofline.ridge() ? "DRAM" : "arithmetic", own.is_measured ? "" : "about ", share)};
}

void add_flow_fact(const Frame& frame, Rect& column, const std::string& name, const Flow& flow) {
  if (flow.read_sectors <= 0) return;
  fact(frame.canvas, column.cut_top(size::kTextRow), name,
       fmt::format("{}, {}", percent_text(flow.l1_hit_share()), bytes_text(std::llround(flow.dram_read_bytes))),
       font::kSmall, frame.theme.text);
}

}  // namespace

ViewEntry SpeedPage::entry() {
  return {.info = {.id = View::Speed,
                   .name = "Speed",
                   .key = 'S',
                   .help = "Speed view",
                   .axis = &launch_axis(),
                   .needs_shift = true},
          .layout = {.width = ViewWidth::Wide, .room = {1100, 780}},
          .make = make_page<SpeedPage>};
}

void SpeedPage::prepare(Navigator& navigator) {
  const Launch* launch = navigator.launch();
  speed_ = launch != nullptr ? navigator.speeds().of(*launch) : nullptr;
  if (speed_ && picture_ == SpeedPicture::Roofline) roofline_.emplace(navigator.speeds(), *launch);
  if (!speed_ || picture_ != SpeedPicture::Cache) return;
  const auto selected = launch->traces.find(navigator.selection().block);
  const BlockTrace* trace = selected != launch->traces.end() ? &selected->second
                            : launch->traces.empty()         ? nullptr
                                                             : sampled_traces(*launch).front();
  if (std::exchange(filmed_, trace) == trace) return;
  film_ =
      trace != nullptr ? CacheFilm(*navigator.recording().device(), navigator.kernel(), *launch, *trace) : CacheFilm();
}

SchedulerRun SpeedPage::scheduler_run(const Device& device) const {
  const std::uint32_t most = most_warps_of(device);
  const auto own = static_cast<std::uint32_t>(std::lround(speed_->scheduler.warps));
  return {speed_->scheduler, std::min(warps_.value_or(own), most), most};
}

Headline SpeedPage::cache_headline() const {
  if (filmed_ == nullptr) return {"No block of this launch has a trace"};
  if (film_.visits().empty()) return {"This block loads nothing from global memory"};
  const CacheFilm::Visit& last = film_.visits().back();
  const double refetched = static_cast<double>(last.fetched_sectors) / static_cast<double>(last.distinct_sectors);
  if (refetched >= 1.25)
    return {fmt::format("Lines are evicted before their next use: L1 fetches them {} times", short_number(refetched)),
            Tone::Waste};
  if (last.hit_count == 0) return {"Nothing is read twice, so neither L1 nor a tile can save a fetch"};
  return {fmt::format("{} of the loads hit: L1 fetches {} a tile would",
                      percent_text(fraction(last.hit_count, film_.visits().size())),
                      refetched > 1 ? "little more than" : "no more than")};
}

Headline SpeedPage::headline(const Frame& frame) {
  if (!speed_) return {"There is no estimate until the launch has been counted"};
  if (picture_ == SpeedPicture::Roofline) return roofline_headline(*roofline_, frame.launch());
  if (picture_ == SpeedPicture::Cache) return cache_headline();
  if (picture_ == SpeedPicture::Traffic) return speed_headline(*speed_);
  const SchedulerRun run = scheduler_run(frame.device());
  if (run.busy_share >= 1)
    return {fmt::format("With {}, one is always ready: the waits are hidden", counted(run.warps, "warp"))};
  return {fmt::format("With {}, the scheduler has work {} of the time", counted(run.warps, "warp"),
                      percent_text(run.busy_share))};
}

void SpeedPage::draw_warps(const Frame& frame, Rect area, float played) {
  Canvas& canvas = frame.canvas;
  const SchedulerLoad& load = speed_->scheduler;
  const SchedulerRun run = scheduler_run(frame.device());
  fitted_text(canvas, area.cut_top(size::kHeading),
              fmt::format("Modelled: a warp issues {}, then waits {} for {}. {} would hide that.",
                          counted(std::llround(load.instructions), "instruction"),
                          counted(std::llround(load.waiting_cycles), "cycle"),
                          load.waits_for_memory ? "memory" : "a result", counted(run.warps_needed, "warp")),
              font::kSmall, frame.theme.muted);
  Rect row = area.cut_top(size::kControl);
  canvas.text(row.cut_left(300), fmt::format("Warps a scheduler: {}", run.warps), font::kBody, frame.theme.text);
  const std::string own = fmt::format("This launch: {}", short_number(load.warps));
  if (button_at_right(canvas, row, own, warps_ ? Look::Normal : Look::Quiet, "Go back to the launch's own number"))
    warps_.reset();
  const std::uint32_t most = most_warps_of(frame.device());
  if (const std::optional<float> dragged = slider(canvas, row.inset(size::kPad, 0), fraction(run.warps - 1, most - 1)))
    warps_ = 1 + static_cast<std::uint32_t>(std::lround(*dragged * static_cast<float>(most - 1)));
  paint_scheduler(frame, area, run, played);
}

void SpeedPage::draw(const Frame& frame, Rect area) {
  if (!speed_) return;
  Canvas& canvas = frame.canvas;
  Rect foot = area.cut_bottom(size::kControl);
  area.cut_bottom(size::kPad);
  const float played =
      frame.navigator.duration() > 0 ? fraction(frame.navigator.time(), frame.navigator.duration()) : 1;
  std::string note = fmt::format("{}: {}", estimate_label(*speed_), duration_text(speed_->time_ns()));
  if (const std::optional<Timing>& timing = frame.launch().timing)
    note = fmt::format("measured: {}; {}", duration_text(1000 * timing->median_us), note);
  if (picture_ == SpeedPicture::Traffic) {
    paint_hierarchy(frame, area.column(0, 2, size::kControl), *speed_);
    paint_part_times(frame, area.column(1, 2, size::kControl), *speed_);
  } else if (picture_ == SpeedPicture::Roofline) {
    paint_roofline(frame, area, *roofline_);
  } else if (picture_ == SpeedPicture::Warps) {
    draw_warps(frame, area, played);
  } else if (filmed_ != nullptr && !film_.visits().empty()) {
    paint_cache(frame, area, film_, played);
    note = fmt::format("modelled, from {}block {}", film_.is_cut_short() ? "the first loads of " : "",
                       position_text(frame.launch().begin.grid, filmed_->block));
  }
  constexpr std::array kLabels{"Traffic", "Roofline", "Warps", "Cache"};
  if (!frame.is_alone) choose(canvas, foot.cut_left(choices_width(canvas, kLabels)), kLabels, picture_);
  fitted_text(canvas, foot.inset(size::kGap, 0), note, font::kBody, frame.theme.working, Align::Right);
}

void SpeedPage::draw_facts(const Frame& frame, Rect& column) {
  if (!speed_) return ViewPage::draw_facts(frame, column);
  Canvas& canvas = frame.canvas;
  heading(canvas, column, "Loads", "hits in L1, from DRAM");
  for (const auto& [array, flow] : speed_->traffic.arrays)
    add_flow_fact(frame, column, frame.launch().arrays[array].name, flow);
  for (const auto& [line, flow] : speed_->traffic.by_line(frame.navigator.kernel()))
    add_flow_fact(frame, column, line.file < 0 ? "library code" : fmt::format("line {}", line.line), flow);
  heading(canvas, column, "Work", "modelled");
  const Work& work = speed_->work;
  for (const auto& [name, amount] : {std::pair("Float operations", work.fp32_flops),
                                     {"Double operations", work.fp64_flops},
                                     {"Warp instructions", work.issued},
                                     {"Integer ones", work.integer},
                                     {"Roots and the like", work.special}}) {
    if (amount > 0)
      fact(canvas, column.cut_top(size::kTextRow), name, abbreviated(std::llround(amount)), font::kSmall,
           frame.theme.text);
  }
  fact(canvas, column.cut_top(size::kTextRow), "Active lanes", short_number(speed_->active_lanes), font::kSmall,
       frame.theme.text);
  ViewPage::draw_facts(frame, column);
}

void SpeedPage::note_look(const Navigator& /*navigator*/, Place& place) const {
  place.settings["picture"] = kSpeedPictureWords.at(static_cast<std::size_t>(picture_));
  if (warps_) place.settings["warps"] = std::to_string(*warps_);
}

void SpeedPage::take_look(Navigator& /*navigator*/, const Place& /*place*/) {
  picture_ = SpeedPicture::Traffic;
  warps_.reset();
}

bool SpeedPage::take_setting(const std::string& name, const std::string& value) {
  if (name == "warps") {
    const double warps = number_in(value).value_or(0);
    if (warps < 1 || warps > kMostSchedulerWarps)
      throw LessonError(fmt::format("`warps` must be from 1 to {}", kMostSchedulerWarps));
    warps_ = static_cast<std::uint32_t>(warps);
  } else if (name == "picture") {
    const auto found = std::ranges::find(kSpeedPictureWords, value);
    if (found == kSpeedPictureWords.end()) throw LessonError(fmt::format("the Speed view has no picture `{}`", value));
    picture_ = static_cast<SpeedPicture>(found - kSpeedPictureWords.begin());
  }
  return name == "warps" || name == "picture";
}

}  // namespace wg::viz
