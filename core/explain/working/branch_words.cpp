#include "core/explain/working/branch_words.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <set>
#include <utility>

#include "core/explain/wording.h"
#include "core/explain/working/context.h"

namespace wg {
namespace {

/// The twin is not asked about a warp whose threads have more steps than this between them.
constexpr std::size_t kMostWarpSteps = 20'000;

/// A test of the source, and the truth on which a branch for it jumps.
struct Sense {
  std::uint32_t condition = 0;
  bool jumps_if = false;

  bool operator==(const Sense&) const = default;
};

bool touches_memory(const Expression& expression) {
  return expression.kind == Expression::Kind::Index || expression.kind == Expression::Kind::Call ||
         expression.kind == Expression::Kind::Other || expression.operation == Operator::Dereference ||
         (expression.kind == Expression::Kind::Name && !expression.declaration && !expression.text.ends_with("Idx") &&
          !expression.text.ends_with("Dim")) ||
         std::ranges::any_of(expression.operands, touches_memory);
}

void add_choices(const Expression& expression, std::vector<std::string>& conditions) {
  if (expression.kind == Expression::Kind::Choice) conditions.push_back(on_one_line(expression.operands[0].spelled));
  for (const Expression& operand : expression.operands) add_choices(operand, conditions);
}

/// Takes a lane's branches and its twin's tests to be the same ones, in order. Empty unless each site then always
/// stands for one condition in one sense.
std::map<std::uint32_t, Sense> pair_up(std::span<const TraceEvent* const> branches,
                                       std::span<const Tested* const> tests, std::uint32_t lane) {
  std::map<std::uint32_t, Sense> senses;
  if (branches.size() != tests.size()) return {};
  for (std::size_t index = 0; index < tests.size(); ++index) {
    const Sense sense{tests[index]->condition, has_lane(branches[index]->detail(), lane) == tests[index]->truth};
    if (senses.try_emplace(branches[index]->site(), sense).first->second != sense) return {};
  }
  return senses;
}

}  // namespace

class BranchReader::State {
 public:
  State(const Recording& recording, const Launch& launch, const BlockTrace& trace)
      : recording_(recording),
        launch_(launch),
        kernel_(recording.kernel_of(launch)),
        trace_(trace),
        program_(program_of(recording)) {}

  const std::string& condition(const Site& site) {
    const auto [known, is_new] = conditions_.try_emplace({site.file, site.line});
    if (!is_new) return known->second;
    std::vector<std::string> conditions;
    for (const std::uint32_t index : parts_at(site)) {
      const FlowPart& part = program_.parts[index];
      if (part.kind == FlowPart::Kind::Test) conditions.push_back(text_of_test(index));
      if (part.kind == FlowPart::Kind::Switch) conditions.push_back(fmt::format("switch ({})", text_of_test(index)));
      const std::optional<Expression>& expression =
          part.kind == FlowPart::Kind::Declare ? program_.declarations[part.declaration].value : part.expression;
      if (expression) add_choices(*expression, conditions);
    }
    std::string& text = known->second;
    for (const std::string& one : conditions) text.append(text.empty() ? "" : "; ").append(one);
    return text;
  }

  BranchWords words(EventId id) {
    const WarpTrace& warp = trace_.warps[id.warp];
    const TraceEvent& event = warp.events[id.index];
    std::optional<Sense> sense = sense_from_twin(id.warp, event.site());
    if (!sense) sense = sense_from_trace(event.site());
    if (sense) {
      return {text_of_test(sense->condition), sense->jumps_if, sense->jumps_if ? "false" : "true",
              sense->jumps_if ? "true" : "false"};
    }
    BranchWords words{.condition = condition(kernel_.sites[event.site()])};
    const std::string staying = destination(warp, id.index, event.mask() & ~event.detail());
    const std::string jumping = destination(warp, id.index, event.mask() & event.detail());
    if (staying == jumping) return words;
    words.staying = staying.empty() ? "the other way" : staying;
    words.jumping = jumping.empty() ? "the other way" : jumping;
    return words;
  }

 private:
  [[nodiscard]] std::string text_of_test(std::uint32_t part) const {
    return on_one_line(program_.parts[part].expression->spelled);
  }

  /// Those on the stretch of lines that a line belongs to.
  [[nodiscard]] std::vector<std::uint32_t> parts_at(std::int32_t file, std::uint32_t line) const {
    const std::optional<std::uint32_t> function = program_.function_at(file, line);
    if (!function) return {};
    const std::optional<std::uint32_t> first = program_.part_at(*function, line);
    if (!first) return {};
    std::vector<std::uint32_t> parts;
    for (std::uint32_t index = *first; index < program_.parts.size(); ++index) {
      const FlowPart& part = program_.parts[index];
      if (part.function != *function) continue;
      if (part.kind == FlowPart::Kind::End) break;
      if (part.line == program_.parts[*first].line) parts.push_back(index);
    }
    return parts;
  }
  [[nodiscard]] std::vector<std::uint32_t> parts_at(const Site& site) const { return parts_at(site.file, site.line); }

  [[nodiscard]] static bool is_on(const Site& site, const Site& other, const FlowPart& part) {
    return site.file == other.file && site.line >= part.line && site.line <= part.last_line;
  }

  /// The next site that the first of the lanes comes to.
  [[nodiscard]] const Site* site_after(const WarpTrace& warp, std::size_t index, LaneMask lanes) const {
    for (const TraceEvent& event : std::span(warp.events).subspan(lanes == 0 ? warp.events.size() : index + 1)) {
      if (has_lane(event.mask(), std::countr_zero(lanes))) return &kernel_.sites[event.site()];
    }
    return nullptr;
  }

  [[nodiscard]] std::string destination(const WarpTrace& warp, std::size_t index, LaneMask lanes) const {
    const Site* next = site_after(warp, index, lanes);
    if (next != nullptr && next->kind == SiteKind::Exit) return "to the end";
    return next != nullptr && next->file >= 0 ? fmt::format("to line {}", next->line) : "";
  }

  std::optional<Sense> sense_from_twin(std::uint32_t warp, std::uint32_t site) {
    if (!launch_.steps.blocks.contains(trace_.block)) return std::nullopt;
    const auto [known, is_new] = twin_senses_.try_emplace({warp, site});
    if (!is_new) return known->second;
    if (!steps_) {
      steps_.emplace(recording_, launch_, std::vector{trace_.block}, true);
      workings_.emplace(recording_, launch_, *steps_);
    }
    std::size_t steps = 0;
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane)
      steps += steps_->of({trace_.block, warp * kWarpSize + lane}).size();
    const std::vector<std::uint32_t> parts = parts_at(kernel_.sites[site]);
    if (steps > kMostWarpSteps || parts.empty()) return std::nullopt;
    std::optional<Sense> agreed;
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
      std::vector<const TraceEvent*> on_line;
      std::vector<const TraceEvent*> at_site;
      for (const TraceEvent& event : trace_.warps[warp].events) {
        const Site& here = kernel_.sites[event.site()];
        if (here.kind != SiteKind::Branch || !has_lane(event.mask(), lane)) continue;
        if (is_on(here, kernel_.sites[site], program_.parts[parts[0]])) on_line.push_back(&event);
        if (event.site() == site) at_site.push_back(&event);
      }
      if (at_site.empty()) continue;
      const std::shared_ptr<const ThreadWorking> working = workings_->of({trace_.block, warp * kWarpSize + lane});
      std::vector<const Tested*> tests;
      for (const Tested& test : working->tests) {
        if (std::ranges::count(parts, test.condition) != 0) tests.push_back(&test);
      }
      std::map<std::uint32_t, Sense> senses = pair_up(on_line, tests, lane);
      if (senses.empty()) senses = pair_up(at_site, tests, lane);
      if (senses.empty() || agreed.value_or(senses.at(site)) != senses.at(site)) return std::nullopt;
      agreed = senses.at(site);
    }
    return known->second = agreed;
  }

  /// Whether the code since the branch before has another line's test in it, which this branch may make too.
  [[nodiscard]] bool may_be_merged(std::uint32_t site, const FlowPart& test) const {
    if (!kernel_.ptx) return true;
    const std::vector<LineOrigin>& origins = kernel_.ptx->origins;
    auto origin = std::ranges::find(origins, static_cast<std::int32_t>(site), &LineOrigin::site);
    if (origin == origins.end()) return true;
    std::set<SourceLine> lines;
    while (origin != origins.begin()) {
      --origin;
      if (origin->site() >= 0 && kernel_.sites[origin->site()].kind == SiteKind::Branch) break;
      lines.insert({origin->file(), origin->line()});
    }
    return std::ranges::any_of(lines, [&](SourceLine line) {
      return std::ranges::any_of(parts_at(line.file, line.line), [&](std::uint32_t index) {
        const FlowPart& part = program_.parts[index];
        return part.kind == FlowPart::Kind::Test && &part != &test && !part.own_loop;
      });
    });
  }

  /// The truth that a thread must have found, if it comes to `next` straight after the test.
  [[nodiscard]] std::optional<bool> truth_before(const Site& next, const Site& branch, std::uint32_t index) const {
    const FlowPart& test = program_.parts[index];
    if (next.kind == SiteKind::Exit) return std::nullopt;
    if (is_on(next, branch, test) && (next.kind == SiteKind::Branch || touches_memory(*test.expression)))
      return std::nullopt;
    if (test.guarded_end == index + 2 && program_.parts[index + 1].kind == FlowPart::Kind::Return &&
        program_.functions[test.function].is_kernel) {
      return false;
    }
    const std::vector<std::uint32_t> parts = parts_at(next);
    const bool is_guarded = std::ranges::all_of(parts, [&](std::uint32_t part) {
      return (part >= index && part < test.guarded_end) || program_.parts[part].kind == FlowPart::Kind::EnterLoop ||
             program_.parts[part].clause == FlowPart::Clause::Start;
    });
    return is_guarded && !parts.empty() ? std::optional(true) : std::nullopt;
  }

  std::optional<Sense> sense_from_trace(std::uint32_t site) {
    const auto [known, is_new] = trace_senses_.try_emplace(site);
    if (!is_new) return known->second;
    const Site& branch = kernel_.sites[site];
    const std::vector<std::uint32_t> parts = parts_at(branch);
    const auto index =
        std::ranges::find(parts, FlowPart::Kind::Test, [&](std::uint32_t part) { return program_.parts[part].kind; });
    if (index == parts.end() || condition(branch) != text_of_test(*index)) return std::nullopt;
    const FlowPart& test = program_.parts[*index];
    // A loop with more branches than one before it and one at its end is unrolled, and they test other things.
    const auto branches = std::ranges::count_if(
        kernel_.sites, [&](const Site& other) { return other.kind == SiteKind::Branch && is_on(other, branch, test); });
    if ((test.own_loop && branches > 2) || may_be_merged(site, test)) return std::nullopt;
    std::array<std::set<const Site*>, 2> after;
    for (const WarpTrace& warp : trace_.warps) {
      for (std::size_t at = 0; at < warp.events.size(); ++at) {
        const TraceEvent& event = warp.events[at];
        if (event.site() != site) continue;
        after[0].insert(site_after(warp, at, event.mask() & ~event.detail()));
        after[1].insert(site_after(warp, at, event.mask() & event.detail()));
      }
    }
    std::set<bool> jumps_if;
    for (const bool jumps : {false, true}) {
      for (const Site* next : after[jumps ? 1 : 0]) {
        if (const auto truth = next != nullptr ? truth_before(*next, branch, *index) : std::nullopt)
          jumps_if.insert(*truth == jumps);
      }
    }
    if (jumps_if.size() == 1) known->second = Sense{*index, *jumps_if.begin()};
    return known->second;
  }

  const Recording& recording_;
  const Launch& launch_;
  const Kernel& kernel_;
  const BlockTrace& trace_;
  SourceProgram program_;
  std::optional<LaunchSteps> steps_;
  std::optional<Workings> workings_;
  std::map<SourceLine, std::string> conditions_;
  /// By warp and site, and by site.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::optional<Sense>> twin_senses_;
  std::map<std::uint32_t, std::optional<Sense>> trace_senses_;
};

BranchReader::BranchReader(const Recording& recording, const Launch& launch, const BlockTrace& trace)
    : state_(std::make_unique<State>(recording, launch, trace)) {}

BranchReader::~BranchReader() = default;

BranchWords BranchReader::words(EventId id) { return state_->words(id); }

std::string BranchReader::condition(const Site& site) const { return state_->condition(site); }

std::string outcome_text(const BranchWords& words, const TraceEvent& event) {
  const LaneMask jumped = event.mask() & event.detail();
  const LaneMask stayed = event.mask() & ~jumped;
  if (jumped == 0 || stayed == 0) {
    const std::string& way = jumped == 0 ? words.staying : words.jumping;
    return words.jumps_if ? way + " for all" : way.starts_with("to ") ? "all go " + way : "all go the same way";
  }
  if (!words.jumps_if)
    return fmt::format("{} {}, {} {}", std::popcount(stayed), words.staying, std::popcount(jumped), words.jumping);
  return fmt::format("true for {}, false for {}", lanes_text(*words.jumps_if ? jumped : stayed),
                     std::popcount(*words.jumps_if ? stayed : jumped));
}

Story with_words(Story story, const BranchWords& words, const TraceEvent& event) {
  if (words.condition.empty()) return story;
  story.verdict = outcome_text(words, event);
  story.action = fmt::format("{} test{} {}", lanes_text(event.mask()), std::has_single_bit(event.mask()) ? "s" : "",
                             words.condition);
  if (!words.jumps_if)
    story.sentences.emplace_back(
        "The compiled code does not show which way is the true one: the compiler may invert, split or merge a test.");
  return story;
}

}  // namespace wg
