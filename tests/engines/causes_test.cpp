// One mistake gets one finding, which names the cure that works; and what only looks like a mistake gets no error.
#include "core/analysis/races/hazards.h"
#include "core/explain/findings.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

class Causes : public OnEngine {
 protected:
  /// Errors and warnings.
  const std::vector<Finding>& found_in(std::vector<std::string> arguments) {
    options.program_arguments = std::move(arguments);
    run(program("causes.cu"));
    return launch(1).findings;
  }

  Finding only_finding(std::vector<std::string> arguments, const char* kind, Severity severity) {
    const std::vector<Finding>& found = found_in(std::move(arguments));
    EXPECT_THAT(messages(found), SizeIs(1));
    EXPECT_EQ(found.at(0).kind, kind) << found[0].message;
    EXPECT_EQ(found[0].severity, severity) << found[0].message;
    return found[0];
  }

  /// Its twin must have none.
  Finding finding_of(const std::string& name, const char* kind, Severity severity = Severity::Error) {
    SCOPED_TRACE(name);
    EXPECT_THAT(messages(found_in({name, "twin"})), IsEmpty());
    return only_finding({name}, kind, severity);
  }

  static std::vector<std::string> messages(const std::vector<Finding>& findings) {
    std::vector<std::string> all;
    std::ranges::transform(findings, std::back_inserter(all), &Finding::message);
    return all;
  }

  static Distance distance_of(const Finding& race) { return distance_between(race.moments.at(0), race.moments.at(1)); }
};

TEST_F(Causes, AComponentThatIsNeverUsedWasNotRead) {
  finding_of("unused_component", "race");
  finding_of("unused_shared_component", "race");
  finding_of("unused_half", "race");
  finding_of("unused_in_a_tile", "race");
  finding_of("widened_past_the_end", "out_of_bounds");
  finding_of("only_the_unused_is_written", "uninitialized_read", Severity::Warning);
  found_in({"widened_past_the_end", "twin"});
  EXPECT_THAT(recording.kernel_of(launch(1)).sites, Contains(Field(&Site::unused_bytes, 0xf000U)))
      << "the compiler has not widened the load";
  options.build.debug = true;
  finding_of("unused_component", "race");
  finding_of("unused_shared_component", "race");
}

TEST_F(Causes, AReadThatOnlyDecidesAgainstWritesOfOneValueIsAWarning) {
  for (const bool debug : {false, true}) {
    options.build.debug = debug;
    for (const std::string name : {"breadth_first", "early_exit", "early_exit_in_a_loop", "sieve", "relaxation"}) {
      SCOPED_TRACE(name + (debug ? " with -G" : ""));
      EXPECT_THAT(only_finding({name, "twin"}, "race", Severity::Warning).message, HasSubstr("only decides a branch"));
      EXPECT_THAT(found_in({name}), Contains(Field(&Finding::severity, Severity::Error)));
    }
    finding_of("best_so_far", "race");
  }
  options.build.debug = false;
  only_finding({"exit_together", "twin"}, "race", Severity::Warning);
  only_finding({"exit_together"}, "race", Severity::Error);
  finding_of("flag_in_shared_memory", "race");
}

TEST_F(Causes, ACounterNeedsAnAtomicAndNoBarrier) {
  for (const char* name : {"counter_on_two_lines", "append", "volatile_counter", "counter_of_warp_leaders"}) {
    EXPECT_THAT(finding_of(name, "race").message, AllOf(HasSubstr("takes an atomic"), Not(HasSubstr("__sync"))));
  }
}

TEST_F(Causes, ARaceShowsTheThreadsThatNeedTheWidestCure) {
  const Finding reduction = finding_of("strided_reduction", "race");
  EXPECT_EQ(distance_of(reduction), Distance::Warps);
  EXPECT_THAT(reduction.message,
              AllOf(HasSubstr("No __syncthreads()"), Not(HasSubstr("atomic")), Not(HasSubstr("__syncwarp"))));
  for (const char* name : {"up_sweep", "odd_even_sort"})
    EXPECT_THAT(finding_of(name, "race").message, AllOf(HasSubstr("No __syncthreads()"), Not(HasSubstr("atomic"))));
  const Finding stencil = finding_of("stencil_in_place", "race");
  EXPECT_EQ(distance_of(stencil), Distance::Blocks);
  EXPECT_THAT(stencil.message, HasSubstr("another array"));
  const Finding scan = finding_of("volatile_scan", "race");
  EXPECT_EQ(distance_of(scan), Distance::Warps);
  EXPECT_THAT(scan.message, Not(HasSubstr("__syncwarp")));
}

TEST_F(Causes, OneMistakeOnSeveralLinesIsOneFinding) {
  EXPECT_THAT(finding_of("two_tiles_one_barrier", "race").lines, SizeIs(4));
  EXPECT_THAT(finding_of("unwritten_on_several_lines", "uninitialized_read", Severity::Warning).lines, SizeIs(3));
  for (const char* name : {"shared_tail", "global_tail"}) {
    const Finding tail = finding_of(name, "race", Severity::Warning);
    EXPECT_THAT(tail.lines, SizeIs(4));
    EXPECT_THAT(tail.message, HasSubstr("Put __syncwarp()"));
  }
}

TEST_F(Causes, AnAccessThatIsAnErrorGetsNoAdvice) {
  finding_of("scattered_overrun", "out_of_bounds");
  EXPECT_THAT(findings_of(recording, launch(1)), SizeIs(1));
  found_in({"scattered_overrun", "twin"});
  EXPECT_THAT(findings_of(recording, launch(1)), Contains(Field(&Finding::kind, "uncoalesced")));
}

}  // namespace
}  // namespace wg::test
