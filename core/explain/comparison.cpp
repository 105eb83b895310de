#include "core/explain/comparison.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "core/analysis/costs/left_out.h"
#include "core/analysis/costs/occupancy.h"
#include "core/analysis/costs/shapes.h"
#include "core/analysis/races/moments.h"
#include "core/explain/kernel_name.h"
#include "core/explain/speed_words.h"
#include "core/explain/wording.h"

namespace wg {
namespace {

/// Counts closer than this would read as "1×".
constexpr double kNotableRatio = 1.05;

struct Facts {
  SideName name;
  const Launch& launch;
  const Speed* speed;
  std::optional<Totals> totals;
  std::optional<double> occupancy;
  Waves waves;
  std::uint64_t idle_lanes = 0;      ///< Of each block's last warp.
  std::optional<std::string> fault;  ///< Why it is wrong, if it is.

  Facts(SideName side, const ComparedLaunch& of)
      : name(std::move(side)), launch(of.launch), speed(of.speed.get()), fault(fault_of(of)) {
    const LaunchBegin& begin = launch.begin;
    if (launch.counts && launch.counts->complete) totals = totals_of(of.recording.kernel_of(launch), *launch.counts);
    if (!begin.occupancy) return;
    occupancy = warp_share(*of.recording.device(), *begin.occupancy, begin.block.volume());
    waves = waves_of(*of.recording.device(), *begin.occupancy, begin.grid.volume());
    idle_lanes = std::uint64_t{warps_in(begin.block)} * kWarpSize - begin.block.volume();
  }

  [[nodiscard]] CostRow row(CostRow like) const {
    for (const CostRow& own : cost_rows(totals.value_or(Totals{}))) {
      if (own.label == like.label) return own;
    }
    like.tally = {};
    return like;
  }
  [[nodiscard]] Tally tally(const CostRow& like) const { return row(like).tally; }
};

/// The kinds of request that either side makes.
std::vector<CostRow> rows_of_either(const Facts& a, const Facts& b) {
  Totals both = a.totals.value_or(Totals{});
  for (const CostRow& row : cost_rows(b.totals.value_or(Totals{}))) both.add(row.kind, row.space, row.tally);
  return cost_rows(both);
}

/// Of the program's own launch, for a trial that has been judged against one.
std::uint32_t judged_number(const Launch& launch) {
  return launch.begin.trial && launch.verdict ? launch.begin.trial->of_launch : launch.begin.launch;
}

Figure::Value count(std::uint64_t number) { return {static_cast<double>(number), grouped(number)}; }

std::optional<Headline> cost_sentence(const CostRow& row, const Facts& a, const Facts& b) {
  const bool a_costs_more = a.tally(row).cost > b.tally(row).cost;
  const Facts& dear = a_costs_more ? a : b;
  const Facts& cheap = a_costs_more ? b : a;
  const Tally more = dear.tally(row);
  const Tally less = cheap.tally(row);
  const std::string units = plural(row.unit());
  const Tone tone = is_wasteful(more) ? Tone::Waste : Tone::Neutral;
  if (more.cost == 0 || more.requests == 0) return std::nullopt;
  const std::string each = each_request(more.cost, more);
  if (less.cost == 0 || less.requests == 0) {
    return Headline{fmt::format("{}: only {} has them, at {} {} a request.", row.label, dear.name.inside, each,
                                each == "1" ? std::string(row.unit()) : units),
                    tone};
  }
  const double ratio = static_cast<double>(more.cost) / static_cast<double>(less.cost);
  if (ratio < kNotableRatio) return std::nullopt;
  std::string text = fmt::format("{}: {} needs {}× the {} of {}", row.label, dear.name.inside, short_number(ratio),
                                 units, cheap.name.inside);
  if (const std::string fewer = each_request(less.cost, less); fewer != each)
    text += fmt::format(", {} a request against {}", each, fewer);
  if (more.requests != less.requests)
    text += fmt::format(", in {} requests against {}", grouped(more.requests), grouped(less.requests));
  return Headline{text + ".", tone};
}

Headline estimate_sentence(const Facts& a, const Facts& b) {
  const double ratio = a.speed->time_ns() / b.speed->time_ns();
  const double factor = std::max(ratio, 1 / ratio);
  if (factor < kNotableRatio)
    return {fmt::format("The estimates are about the same, {}.", duration_text(b.speed->time_ns()))};
  const Facts& slow = ratio > 1 ? a : b;
  return {fmt::format("{} is estimated to be {}× as {} as {}. {} is bound by {}.", b.name.opening, short_number(factor),
                      ratio > 1 ? "fast" : "slow", a.name.inside, slow.name.opening,
                      limit_noun(slow.speed->bound_by()))};
}

void add_fit_sentences(std::vector<Headline>& words, const Facts& a, const Facts& b) {
  if (!a.occupancy || !b.occupancy) return;
  if (percent_text(*a.occupancy) != percent_text(*b.occupancy)) {
    const Facts& low = *a.occupancy < *b.occupancy ? a : b;
    words.push_back({fmt::format("{} has a theoretical occupancy of {} and {} of {}: {} is limited by {}.",
                                 a.name.opening, percent_text(*a.occupancy), b.name.inside, percent_text(*b.occupancy),
                                 low.name.inside, limiter_text(*low.launch.begin.occupancy))});
  }
  if (a.idle_lanes != b.idle_lanes) {
    const Facts& idle = a.idle_lanes > b.idle_lanes ? a : b;
    words.push_back({fmt::format("Each block of {} leaves {} of its last warp idle.", idle.name.inside,
                                 counted(idle.idle_lanes, "lane")),
                     Tone::Waste});
  }
  if (a.waves.count != b.waves.count) {
    words.push_back({fmt::format("{} takes {} of blocks, and {} takes {}.", a.name.opening,
                                 counted(a.waves.count, "wave"), b.name.inside, grouped(b.waves.count))});
  }
}

}  // namespace

Headline result_headline(Result result) {
  if (result > Result::Reordered) return {result == Result::Differs ? "differs" : "failed", Tone::Error};
  return {result == Result::Same ? "same" : "same, reordered", Tone::Good};
}

Judgement judgement_of(const Launch& trial) {
  if (!trial.verdict) return Judgement::NotJudged;
  if (is_wrong(trial)) return trial.verdict->result == Result::Differs ? Judgement::Differs : Judgement::Failed;
  return proves_nothing(trial) ? Judgement::NothingToCompare : Judgement::Same;
}

Headline verdict_headline(const Launch& trial) {
  const Judgement judgement = judgement_of(trial);
  if (judgement == Judgement::NotJudged) return {"not judged"};
  if (judgement == Judgement::NothingToCompare) return {"nothing to compare"};
  return result_headline(trial.verdict->result);
}

std::string why_unranked(std::span<const Launch* const> trials) {
  if (differ_in_size(trials)) return "The input's size changes with it, so none is called fastest.";
  if (!trials.empty() && std::ranges::all_of(trials, [](const Launch* trial) { return proves_nothing(*trial); }))
    return "It writes no global memory, so none is called fastest.";
  return {};
}

std::string variant_name(const LaunchBegin& begin) {
  if (begin.trial && !begin.trial->constant.empty())
    return fmt::format("{} = {}", begin.trial->constant, begin.trial->value);
  return shape_text(begin.block) + (begin.block.volume() == 1 ? " thread" : " threads");
}

std::string percent_text(double share) { return short_number(100 * share) + "%"; }

std::string_view resource_name(Resource resource) {
  constexpr std::array kNames{"warps", "registers", "shared memory", "block slots"};
  return resource <= Resource::MAX ? kNames[static_cast<std::size_t>(resource)] : "something else";
}

std::string limiter_text(const Occupancy& occupancy) {
  std::string text;
  for (std::size_t i = 0; i < occupancy.limited_by.size(); ++i) {
    if (i > 0) text += i + 1 == occupancy.limited_by.size() ? " and " : ", ";
    text += resource_name(occupancy.limited_by[i]);
  }
  return text;
}

std::string speed_relation(const Launch& launch, const Launch& reference) {
  for (const Launch* side : {&launch, &reference}) {
    if (!side->timing || is_wrong(*side) || first_error(*side) != nullptr || proves_nothing(*side)) return {};
  }
  const double ratio = launch.timing->median_us / reference.timing->median_us;
  if (!std::isnormal(ratio)) return {};
  if (is_slower(*launch.timing, *reference.timing)) return fmt::format("{:.2f}× as slow as", ratio);
  if (is_slower(*reference.timing, *launch.timing)) return fmt::format("{:.2f}× as fast as", 1 / ratio);
  return "within the noise of";
}

std::array<SideName, 2> side_names(const ComparedLaunch& a, const ComparedLaunch& b) {
  const auto in_words = [](const std::string& words) { return SideName{words, capitalised(words)}; };
  const auto in_code = [](const std::string& code) { return SideName{code, code}; };
  if (&a.recording != &b.recording) return {in_words("the old code"), in_words("the new code")};
  const auto kernel_name = [&](const Launch& side) { return short_kernel_name(a.recording.kernel_of(side).name); };
  if (kernel_name(a.launch) != kernel_name(b.launch)) {
    const auto name_of = [&](const Launch& side) {
      return in_code(kernel_name(side) + (side.begin.trial ? " with " + variant_name(side.begin) : ""));
    };
    return {name_of(a.launch), name_of(b.launch)};
  }
  const std::array<std::function<SideName(const Launch&)>, 3> ways{
      [&](const Launch& side) {
        return side.begin.trial && !side.begin.trial->constant.empty()
                   ? in_code(variant_name(side.begin))
                   : in_words("shape " + shape_text(side.begin.block));
      },
      [&](const Launch& side) { return in_words(fmt::format("launch {}", judged_number(side))); },
      [&](const Launch& side) { return in_words(side.begin.trial ? "the trial" : "the program's launch"); }};
  for (const auto& name_of : ways) {
    if (name_of(a.launch).inside != name_of(b.launch).inside) return {name_of(a.launch), name_of(b.launch)};
  }
  return {in_words("the left one"), in_words("the right one")};
}

std::optional<std::string> fault_of(const ComparedLaunch& side) {
  if (is_wrong(side.launch)) return side.launch.verdict->message;
  if (side.edit != nullptr && side.edit->result > Result::Reordered) return side.edit->message;
  if (const Finding* error = first_error(side.launch)) return error->message;
  return std::nullopt;
}

bool share_a_clock(const Recording& a, const Recording& b) { return !a.device()->simulated && !b.device()->simulated; }

std::vector<Figure> compare_figures(const ComparedLaunch& a, const ComparedLaunch& b) {
  const Facts first({}, a);
  const Facts second({}, b);
  std::vector<Figure> figures;
  const auto add = [&](std::string label, Space space, const std::function<Figure::Value(const Facts&)>& value) {
    Figure figure{std::move(label), space, value(first), value(second)};
    if (figure.a.amount != 0 || figure.b.amount != 0) figures.push_back(std::move(figure));
  };
  add("Kernel time", Space::None, [](const Facts& side) -> Figure::Value {
    if (side.fault) return {0, "wrong output"};
    if (!side.launch.timing) return {};
    return {side.launch.timing->median_us, duration_text(side.launch.timing->median_us * 1000)};
  });
  add("Estimated time", Space::None, [](const Facts& side) -> Figure::Value {
    if (side.fault) return {0, "wrong output"};
    return side.speed != nullptr ? Figure::Value{side.speed->time_ns(), duration_text(side.speed->time_ns())}
                                 : Figure::Value{};
  });
  for (const CostRow& row : rows_of_either(first, second)) {
    add(fmt::format("{}, {}", row.label, plural(row.unit())), row.space, [&](const Facts& side) {
      Figure::Value value = side.totals ? count(side.row(row).amount()) : Figure::Value{};
      if (side.totals && leaves_traffic_out(side.launch)) value.text.insert(0, "at least ");
      return value;
    });
  }
  add("Divergent branches", Space::None,
      [](const Facts& side) { return side.totals ? count(side.totals->branch.cost) : Figure::Value{}; });
  add("Theoretical occupancy", Space::None, [](const Facts& side) {
    return side.occupancy ? Figure::Value{*side.occupancy, percent_text(*side.occupancy)} : Figure::Value{};
  });
  add("Waves", Space::None,
      [](const Facts& side) { return side.occupancy ? count(side.waves.count) : Figure::Value{}; });
  add("Idle lanes a block", Space::None, [](const Facts& side) { return count(side.idle_lanes); });
  add("Registers a thread", Space::None, [](const Facts& side) { return count(side.launch.begin.registers); });
  add("Shared memory a block", Space::Shared, [](const Facts& side) {
    const std::uint64_t bytes =
        std::uint64_t{side.launch.begin.static_shared_bytes} + side.launch.begin.dynamic_shared_bytes;
    return Figure::Value{static_cast<double>(bytes), bytes_text(bytes)};
  });
  return figures;
}

std::vector<Headline> compare_in_words(const ComparedLaunch& a, const ComparedLaunch& b) {
  const auto [a_name, b_name] = side_names(a, b);
  const Facts first(a_name, a);
  const Facts second(b_name, b);
  std::vector<Headline> words;
  for (const Facts* side : {&first, &second}) {
    if (side->fault) {
      words.push_back(
          {fmt::format("{} is wrong, so whatever it saves is no gain. {}", side->name.opening, *side->fault),
           Tone::Error});
    } else if (!side->totals) {
      words.push_back({fmt::format("{} has not been counted in full.", side->name.opening)});
    }
  }
  const bool were_compared = &a.recording == &b.recording && judged_number(a.launch) == judged_number(b.launch);
  const bool is_sound = !first.fault && !second.fault;
  const std::string speed = is_sound ? speed_relation(b.launch, a.launch) : "";
  const bool lacks_verdict = !were_compared && (b.edit == nullptr || &a.recording == &b.recording);
  if (!speed.empty())
    words.push_back({fmt::format("{} is {} {}{}.", b_name.opening, speed, a_name.inside,
                                 lacks_verdict ? ", but their outputs were not compared" : "")});
  const bool can_estimate = is_sound && a.speed && b.speed && a.speed->is_sampled == b.speed->is_sampled &&
                            !proves_nothing(a.launch) && !proves_nothing(b.launch);
  if (can_estimate && !share_a_clock(a.recording, b.recording)) words.push_back(estimate_sentence(first, second));
  const std::size_t before_costs = words.size();
  if (first.totals && second.totals) {
    for (const CostRow& row : rows_of_either(first, second)) {
      if (std::optional<Headline> sentence = cost_sentence(row, first, second)) words.push_back(std::move(*sentence));
    }
    if (leaves_traffic_out(a.launch) || leaves_traffic_out(b.launch)) {
      words.push_back({"Some traffic is not counted, so they may differ in more."});
    } else if (words.size() == before_costs) {
      words.push_back({"Their memory traffic is the same, to within 5%."});
    }
    if (first.totals->branch.cost != second.totals->branch.cost) {
      words.push_back({fmt::format("{} has {}, and {} has {}.", a_name.opening,
                                   counted(first.totals->branch.cost, "divergent branch"), b_name.inside,
                                   grouped(second.totals->branch.cost))});
    }
  }
  add_fit_sentences(words, first, second);

  if (lacks_verdict) {
    if (speed.empty()) words.push_back({"Their outputs were not compared."});
  } else if (proves_nothing(a.launch) || proves_nothing(b.launch)) {
    words.push_back({"They write no global memory, so there is no output to compare."});
  } else if (is_sound) {
    words.push_back({were_compared
                         ? "Both give the program's own output."
                         : b_name.opening + " gives the output that the program had before its constants changed.",
                     Tone::Good});
  }
  return words;
}

}  // namespace wg
