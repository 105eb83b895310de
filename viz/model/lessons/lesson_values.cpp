#include "viz/model/lessons/lesson_values.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <set>

#include "core/analysis/arrays/elements.h"
#include "core/analysis/costs/memory_model.h"
#include "core/analysis/costs/shapes.h"
#include "core/analysis/matrix/matrix_forms.h"
#include "core/explain/comparison.h"
#include "core/explain/findings.h"
#include "core/explain/kernel_name.h"
#include "core/explain/speed_words.h"
#include "core/explain/timeline_words.h"
#include "core/explain/wording.h"
#include "core/lesson/lesson.h"
#include "viz/model/cluster/cluster_layout.h"
#include "viz/model/lessons/array_values.h"
#include "viz/model/lessons/map_values.h"
#include "viz/model/timeline/call_axis.h"

namespace wg::viz {
namespace {

NamedValue bytes(std::uint64_t number) { return {static_cast<double>(number), bytes_text(number)}; }
NamedValue duration(const Timing& timing) { return {timing.median_us, duration_text(timing.median_us * 1000)}; }

void add_tally(NamedValues& values, const std::string& name, const Tally& tally) {
  values[name + ".requests"] = count_value(tally.requests);
  values[name + ".cost"] = count_value(tally.cost);
  values[name + ".ideal"] = count_value(tally.ideal);
  if (tally.requests == 0) return;
  values[name + ".each"] = number_value(static_cast<double>(tally.cost) / static_cast<double>(tally.requests));
  values[name + ".lanes"] = number_value(static_cast<double>(tally.lanes) / static_cast<double>(tally.requests));
}

void add_totals(NamedValues& values, const Totals& totals) {
  add_tally(values, "global_load", totals.global_load);
  add_tally(values, "global_store", totals.global_store);
  add_tally(values, "global_atomic", totals.global_atomic);
  add_tally(values, "local_load", totals.local_load);
  add_tally(values, "local_store", totals.local_store);
  add_tally(values, "constant_load", totals.constant_load);
  add_tally(values, "shared_load", totals.shared_load);
  add_tally(values, "shared_store", totals.shared_store);
  add_tally(values, "shared_atomic", totals.shared_atomic);
  add_tally(values, "shared", totals.shared());
  add_tally(values, "cluster_shared", totals.cluster_shared);
  add_tally(values, "bulk_copy", totals.bulk_copy);
  add_tally(values, "matrix", totals.matrix);
  add_tally(values, "branch", totals.branch);
  add_tally(values, "barrier", totals.barrier);
  add_tally(values, "shuffle", totals.shuffle);
}

void add_sweep(NamedValues& values, const Recording& recording, const Launch& launch) {
  std::vector<const Launch*> trials;
  for (const auto& [number, trial] : recording.trials()) {
    if (is_shape_trial(trial, own_number(launch))) trials.push_back(&trial);
  }
  const std::vector<const Launch*> fastest = fastest_correct(trials);
  if (fastest.empty()) return;
  for (const Launch* trial : trials) {
    if (trial->timing) values[fmt::format("sweep.time.{}", trial->begin.block.volume())] = duration(*trial->timing);
  }
  values["sweep.shapes"] = count_value(trials.size());
  values["sweep.tied"] = count_value(fastest.size());
  values["sweep.best_threads"] = count_value(fastest.front()->begin.block.volume());
  values["sweep.best_time"] = duration(*fastest.front()->timing);
}

NamedValues launch_values(const Recording& recording, const Launch& launch) {
  const Device& device = *recording.device();
  const LaunchBegin& begin = launch.begin;
  const Kernel& kernel = recording.kernel_of(launch);
  NamedValues values{
      {"gpu", text_value(device.name)},
      {"sms", count_value(device.sm_count)},
      {"sm.warps", count_value(device.warps_per_sm)},
      {"sm.blocks", count_value(device.blocks_per_sm)},
      {"sm.registers", count_value(device.registers_per_sm)},
      {"sm.shared_bytes", bytes(device.shared_bytes_per_sm)},
      {"launches", count_value(recording.launches().size())},
      {"warp_size", count_value(kWarpSize)},
      {"sector_bytes", count_value(kSectorBytes)},
      {"banks", count_value(kBanks)},
      {"kernel", text_value(short_kernel_name(kernel.name))},
      {"grid", text_value(shape_text(begin.grid))},
      {"block", text_value(shape_text(begin.block))},
      {"blocks", count_value(begin.grid.volume())},
      {"block_threads", count_value(begin.block.volume())},
      {"block_warps", count_value(warps_in(begin.block))},
      {"threads", count_value(begin.grid.volume() * begin.block.volume())},
      {"registers", count_value(begin.registers)},
      {"local_bytes", bytes(begin.local_bytes)},
      {"shared_bytes", bytes(std::uint64_t{begin.static_shared_bytes} + begin.dynamic_shared_bytes)},
  };
  for (std::size_t index = 0; index < std::min(kernel.parameters.size(), begin.arguments.size()); ++index) {
    const std::optional<double> number = number_in(begin.arguments[index]);
    values["argument." + kernel.parameters[index].name] =
        number ? number_value(*number) : text_value(begin.arguments[index]);
  }
  if (begin.occupancy) {
    const double share = warp_share(device, *begin.occupancy, begin.block.volume());
    values["blocks_per_sm"] = count_value(begin.occupancy->blocks_per_sm);
    values["blocks_at_once"] = count_value(blocks_at_once(device, begin));
    values["occupancy"] = {share, percent_text(share)};
  }
  if (launch.schedule)
    values["sms_used"] = count_value(std::set(launch.schedule->sm.begin(), launch.schedule->sm.end()).size());
  if (launch.timing) values["time"] = duration(*launch.timing);
  if (launch.counts && launch.counts->complete) add_totals(values, totals_of(kernel, *launch.counts));
  values["errors"] = count_value(std::ranges::count(launch.findings, Severity::Error, &Finding::severity));
  for (const Finding& finding : launch.findings)
    values["findings." + finding.kind.name()] =
        count_value(std::ranges::count(launch.findings, finding.kind, &Finding::kind));
  for (const Finding& finding : recording.findings())
    values["run.findings." + finding.kind.name()] =
        count_value(std::ranges::count(recording.findings(), finding.kind, &Finding::kind));
  add_sweep(values, recording, launch);
  return values;
}

void add_timeline(NamedValues& values, const Navigator& navigator) {
  const RunTimeline& timeline = navigator.timeline();
  const auto add_time = [&](const char* name, double ns) { values[name] = {ns / 1000, duration_text(ns)}; };
  values["run.findings"] = count_value(navigator.recording().findings().size());
  values["run.source"] = text_value(time_source(timeline));
  add_time("run.time", timeline.total.length());
  add_time("run.copy_time", timeline.copy_ns);
  add_time("run.kernel_time", timeline.kernel_ns);
  add_time("run.overlap", std::max(0.0, timeline.overlap_ns()));
  const std::optional<CallCursor> at =
      navigator.view() == View::Timeline ? call_at(timeline, navigator.time()) : std::nullopt;
  if (!at) return;
  const TimedCall& timed = timeline.calls[at->index];
  values["call.function"] = text_value(timed.call->function);
  values["call.bytes"] = bytes(timed.call->bytes);
  add_time("call.time", timed.stream.length());
  add_time("call.host_time", timed.host.length());
}

void add_speed(NamedValues& values, const Speed& speed) {
  const Flow& flow = speed.traffic.total;
  values["speed.time"] = {speed.time_ns() / 1000, duration_text(speed.time_ns())};
  values["speed.bound_by"] = text_value(std::string(limit_key(speed.bound_by())));
  values["speed.l1_bytes"] = bytes(std::llround(flow.read_sectors * kSectorBytes));
  values["speed.l2_bytes"] = bytes(std::llround(flow.l2_read_sectors * kSectorBytes));
  values["speed.dram_bytes"] = bytes(std::llround(flow.dram_read_bytes));
  values["speed.l1_hits"] = {100 * flow.l1_hit_share(), percent_text(flow.l1_hit_share())};
  values["speed.flops_per_byte"] = {speed.flops_per_byte(), short_number(speed.flops_per_byte())};
}

void add_selection(NamedValues& values, const Navigator& navigator) {
  if (!navigator.has_shape()) return;
  const Selection& at = navigator.selection();
  values["this.block"] = count_value(at.block);
  values["this.thread"] = count_value(at.thread());
  values["this.warp"] = count_value(at.warp);
  values["this.lane"] = count_value(at.lane);
  if (navigator.selected_sm()) values["this.sm"] = count_value(*navigator.selected_sm());
  if (navigator.view().word() == "pipeline" && navigator.block() != nullptr) {
    values["pipeline.buffers"] = count_value(navigator.block()->pipeline().buffers.size());
    values["pipeline.ahead"] = count_value(navigator.block()->pipeline().turns_ahead());
  }
  if (const ClusterScene cluster = ClusterScene::of(navigator.kernel(), *navigator.launch(), at.block);
      !cluster.members.empty()) {
    values["cluster.blocks"] = count_value(cluster.members.size());
    values["cluster.sms"] = count_value(cluster.sm_count());
  }
  const EventDetail* detail = navigator.inside_block() ? navigator.event() : nullptr;
  if (detail == nullptr) return;
  const TraceEvent& event = *detail->event;
  values["event.lanes"] = count_value(std::popcount(event.mask()));
  values["event.ptx"] = text_value(detail->site->opcode);
  if (const std::optional<ProductForm> form = product_form(detail->site->opcode)) {
    values["event.multiply_adds"] = count_value(form->flops() / 2);
    values["event.sums"] = count_value(std::uint64_t{form->d.rows} * form->d.columns);
  }
  if (!is_access(detail->site->kind)) return;
  values["event.machine"] = text_value(detail->site->machine_opcode);
  values["event.instruction"] =
      text_value(detail->site->machine_opcode.substr(0, detail->site->machine_opcode.find('.')));
  if (detail->array) values["event.base"] = count_value(navigator.launch()->arrays[*detail->array].base);
  values["event.cost"] = count_value(detail->cost.cost);
  values["event.ideal"] = count_value(detail->cost.ideal);
  values["event.bytes"] = count_value(std::uint64_t{detail->request.bytes} * std::popcount(event.mask()));
  if (!has_lane(event.mask(), at.lane)) return;
  const std::uint64_t address = address_of(*detail->warp, event, at.lane);
  values["event.address"] = count_value(address);
  values["event.element"] = text_value(navigator.block()->element(event.space(), address));
  const std::string text =
      value_text(*detail->site, detail->array ? &navigator.launch()->arrays[*detail->array] : nullptr,
                 value_of(*detail->warp, event, at.lane));
  const std::optional<double> number = number_in(text);
  values["event.value"] = number && *number == std::round(*number) ? number_value(*number) : text_value(text);
}

NamedValue printed_value(const Recording& recording, std::string_view name) {
  for (auto& [label, value] : printed_values(recording)) {
    std::ranges::replace(label, ' ', '_');
    if (label == name) return value;
  }
  throw LessonError(fmt::format("the program printed no line `{}: NUMBER`", name));
}

NamedValue term_value(const Navigator& navigator, std::string_view term) {
  if (const std::optional<double> number = number_in(term)) return number_value(*number);
  if (term.size() > 1 && term.starts_with('\'') && term.ends_with('\''))
    return text_value(std::string(term.substr(1, term.size() - 2)));
  const Recording& recording = navigator.recording();
  if (constexpr std::string_view kPrinted = "out."; term.starts_with(kPrinted))
    return printed_value(recording, term.substr(kPrinted.size()));

  std::uint32_t launch = 0;
  const std::size_t digits = std::from_chars(term.data(), term.data() + term.size(), launch).ptr - term.data();
  const bool names_launch = digits > 0 && term.substr(digits).starts_with('.');
  if (names_launch && (launch < 1 || launch > recording.launches().size()))
    throw LessonError(fmt::format("`{}`: the run has {}", term, counted(recording.launches().size(), "launch")));
  const Launch& meant = names_launch ? recording.launches()[launch - 1] : *navigator.launch();
  const std::string_view name = names_launch ? term.substr(digits + 1) : term;
  if (const std::optional<NamedValue> value = array_value(recording, meant, name)) return *value;
  NamedValues values = launch_values(recording, meant);
  if (!names_launch) add_selection(values, navigator);
  if (name.starts_with("run.") || name.starts_with("call.")) add_timeline(values, navigator);
  if (const auto speed = name.starts_with("speed.") ? navigator.speeds().of(meant) : nullptr) add_speed(values, *speed);
  if (!names_launch && !values.contains(name)) add_map_values(values, navigator, name);
  const auto found = values.find(name);
  if (found == values.end()) throw LessonError(fmt::format("the run has no value `{}` here", term));
  return found->second;
}

std::string_view take_word(std::string_view& text) {
  const auto skip_spaces = [&] { text.remove_prefix(std::min(text.find_first_not_of(' '), text.size())); };
  skip_spaces();
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(word.size());
  skip_spaces();
  return word;
}

}  // namespace

NamedValue lesson_value(const Navigator& navigator, std::string_view expression) {
  std::string_view rest = expression;
  NamedValue value = term_value(navigator, take_word(rest));
  while (!rest.empty()) {
    const std::string_view sign = take_word(rest);
    if (sign.size() != 1 || std::string_view("+-*/").find(sign) == std::string_view::npos)
      throw LessonError(fmt::format("`{}`: one of + - * / was expected, not `{}`", expression, sign));
    const double a = value.number;
    const double b = term_value(navigator, take_word(rest)).number;
    value = number_value(sign == "+" ? a + b : sign == "-" ? a - b : sign == "*" ? a * b : a / b);
    if (!std::isfinite(value.number)) throw LessonError(fmt::format("`{}` gives no number", expression));
  }
  return value;
}

bool holds(const Navigator& navigator, std::string_view check) {
  const auto [left, sign, right] = comparison_in(check);
  const NamedValue a = lesson_value(navigator, left);
  const NamedValue b = lesson_value(navigator, right);
  const bool is_equal = std::isnan(a.number) || std::isnan(b.number) ? a.text == b.text : a.number == b.number;
  if (sign == "!=") return !is_equal;
  return (sign.ends_with('=') && is_equal) || (sign[0] == '<' && a.number < b.number) ||
         (sign[0] == '>' && a.number > b.number);
}

Comparison comparison_in(std::string_view check) {
  for (const std::string_view sign : {" == ", " != ", " <= ", " >= ", " < ", " > "}) {
    if (const std::size_t at = check.find(sign); at != std::string_view::npos)
      return {check.substr(0, at), sign.substr(1, sign.size() - 2), check.substr(at + sign.size())};
  }
  throw LessonError(fmt::format("the check `{}` has none of == != < <= > >=, with a space on each side", check));
}

std::vector<std::pair<std::string, NamedValue>> printed_values(const Recording& recording) {
  std::string all;
  for (const Output& output : recording.output()) {
    if (output.stream == OutputStream::Stdout) all += output.bytes;
  }
  std::vector<std::pair<std::string, NamedValue>> values;
  for (const auto part : std::views::split(all, '\n')) {
    const std::string_view line(part.begin(), part.end());
    const std::size_t colon = line.rfind(": ");
    if (colon == std::string_view::npos) continue;
    if (const auto number = number_in(line.substr(colon + 2)))
      values.emplace_back(line.substr(0, colon), number_value(*number));
  }
  return values;
}

}  // namespace wg::viz
