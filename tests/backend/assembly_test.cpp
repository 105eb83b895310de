// Instruments real programs and assembles them with ptxas. None of this needs a GPU.
#include <gmock/gmock.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/system/files.h"
#include "cuda_backend/build/toolkit/toolkit.h"
#include "cuda_backend/instrument/facts/listings.h"
#include "cuda_backend/plan/plan.h"
#include "cuda_backend/probes/control.h"
#include "tests/build/planned_program.h"

namespace wg::test {
namespace {

using namespace build;

namespace fs = std::filesystem;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

fs::path in_project(const std::string& path) { return fs::path(WG_SOURCE_DIR) / path; }

class Assembly : public testing::Test {
 protected:
  /// Fails the test unless the program's one module was instrumented and assembled.
  void build(BuildOptions options) {
    options.cache_folder = folder_.path();
    const PlannedProgram program = build_and_plan(options, [](Event event) {
      if (const auto* diagnostic = std::get_if<Diagnostic>(&event)) {
        EXPECT_THAT(diagnostic->message, testing::Not(HasSubstr("untouched")));
      }
    });
    module = program.plans.at(0);
    write_file(folder_.path() / "image.fatbin", module.image);
  }

  [[nodiscard]] std::string dump(const char* what) const {
    return run_to_end({.executable = find_toolkit().cuobjdump, .arguments = {what, folder_.path() / "image.fatbin"}})
        .out;
  }

  [[nodiscard]] const KernelPlan& kernel(const std::string& name) const {
    return module.kernels.at(
        std::ranges::find(module.kernels, name, [](const KernelPlan& plan) { return plan.kernel->name; }) -
        module.kernels.begin());
  }

  [[nodiscard]] std::vector<std::uint32_t> machine_widths(const std::string& name, SiteKind kind) const {
    std::vector<std::uint32_t> widths;
    for (const Site& site : kernel(name).kernel->sites) {
      if (site.kind == kind && site.space == Space::Shared) widths.push_back(site.machine_bytes);
    }
    return widths;
  }

  void expect_clones_to_fit_where_their_kernels_do() const {
    const auto registers = instrument::parse_resource_usage(dump("--dump-resource-usage"));
    for (const KernelPlan& plan : module.kernels) {
      if (!plan.untouched_reason.empty()) continue;
      const bool multiplies_doubles = std::ranges::any_of(plan.kernel->sites, [](const Site& site) {
        return site.kind == SiteKind::Matrix && site.opcode.find(".f64") != std::string::npos;
      });
      const std::uint32_t limit =
          std::max(multiplies_doubles ? 64U : 32U, (registers.at(plan.symbol).registers + 7) / 8 * 8);
      for (const std::string& clone :
           {plan.probed_symbol, plan.scheduled_symbol, plan.flat_scheduled_symbol, plan.tallied_symbol}) {
        if (clone.empty()) continue;
        EXPECT_LE(registers.at(clone).registers, limit) << plan.kernel->name;
      }
    }
  }

  ModulePlan module;

 private:
  TempFolder folder_;
};

std::vector<std::string> program_names(const std::string& folder) {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(in_project(folder))) {
    if (entry.path().extension() == ".cu") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

class Example : public Assembly, public testing::WithParamInterface<std::string> {};

TEST_P(Example, AssemblesWithItsKernelsUnchanged) {
  const std::string file = GetParam() + ".cu";
  build({.sources = {in_project("assets/examples/" + file)}});
  expect_clones_to_fit_where_their_kernels_do();
  const auto registers = instrument::parse_resource_usage(dump("--dump-resource-usage"));
  const auto truth = nlohmann::json::parse(std::ifstream(in_project("tests/truth/launches.json")));
  for (const auto& launch : truth.at(file).at("launches")) {
    const KernelPlan& plan = kernel(launch.at("kernel"));
    EXPECT_EQ(registers.at(plan.symbol).registers, launch.at("registers").get<std::uint32_t>());
    EXPECT_THAT(plan.uncounted, testing::IsEmpty());
  }
}

INSTANTIATE_TEST_SUITE_P(All, Example, testing::ValuesIn(program_names("assets/examples")),
                         [](const auto& test) { return test.param; });

class Modern : public Example {};

// Tensor cores, asynchronous copies, barriers in memory, clusters and spills.
TEST_P(Modern, AssemblesWithNoTrafficLeftOut) {
  build({.sources = {in_project("tests/engines/programs/modern/" + GetParam() + ".cu")}, .arch = "sm_90a"});
  expect_clones_to_fit_where_their_kernels_do();
  for (const KernelPlan& plan : module.kernels) {
    EXPECT_EQ(plan.untouched_reason, "") << plan.kernel->name;
    EXPECT_FALSE(plan.unchecked_accesses || plan.untraced_order || plan.untraced_writes) << plan.kernel->name;
  }
}

INSTANTIATE_TEST_SUITE_P(All, Modern, testing::ValuesIn(program_names("tests/engines/programs/modern")),
                         [](const auto& test) { return test.param; });

class Architecture : public Assembly, public testing::WithParamInterface<std::string> {};

// After a YIELD, lanes need not rejoin where they do in the untouched kernel.
TEST_P(Architecture, HasProbesThatNeverYield) {
  build({.sources = {in_project("assets/examples/reduce.cu")}, .arch = GetParam()});
  const std::string machine_code = dump("--dump-sass");
  EXPECT_THAT(machine_code, HasSubstr(kernel("divergent").probed_symbol));
  EXPECT_THAT(machine_code, HasSubstr("Function : " + kernel("divergent").tallied_symbol + "\n"));
  EXPECT_EQ(machine_code.find("YIELD"), std::string::npos);
  EXPECT_THAT(machine_widths("divergent", SiteKind::Store), ElementsAre(4, 4));
}

INSTANTIATE_TEST_SUITE_P(From, Architecture, testing::Values("sm_75", "sm_90", "sm_120"),
                         [](const auto& test) { return test.param; });

TEST_F(Assembly, ProbesAccessesOf32Bytes) {
  build({.sources = {in_project("tests/cpu/programs/wide.cu")}, .arch = "sm_120"});
  expect_clones_to_fit_where_their_kernels_do();
  for (const char* name : {"floats", "doubles"}) {
    EXPECT_NE(kernel(name).tallied_symbol, "");
    EXPECT_THAT(kernel(name).uncounted, testing::IsEmpty());
    EXPECT_THAT(kernel(name).kernel->sites,
                Contains(testing::AllOf(Field(&Site::bytes, 32), Field(&Site::machine_bytes, 32))).Times(2));
  }
}

TEST_F(Assembly, CountsFollowTheMachineCode) {
  build({.sources = {in_project("tests/backend/programs/fusion.cu")}});
  EXPECT_THAT(machine_widths("three_of_four", SiteKind::Load), ElementsAre(16, 0, 0));
  EXPECT_THAT(machine_widths("two_stores", SiteKind::Store), ElementsAre(0, 8));
  const std::vector<Site>& sites = kernel("two_stores").kernel->sites;
  const Site& absorbed = *std::ranges::find(sites, 15, &Site::line);
  EXPECT_EQ(sites.at(absorbed.fused_into).machine_opcode, "STS.64");
  EXPECT_THAT(kernel("spills").uncounted, testing::IsEmpty());
  EXPECT_THAT(kernel("spills").kernel->sites, Contains(Field(&Site::is_spill, true)));
  EXPECT_THAT(kernel("by_value").uncounted, ElementsAre(HasSubstr("indexes an array in its arguments")));
  EXPECT_THAT(kernel("float_bins").uncounted,
              ElementsAre(HasSubstr("atomic on line 41 with a loop of compare-and-swap")));
  EXPECT_THAT(kernel("half_sum").uncounted, ElementsAre(HasSubstr("loop of compare-and-swap")));
  EXPECT_THAT(kernel("pair_sum").uncounted, testing::IsEmpty());
  EXPECT_GT(kernel("spills").kernel->spill_instructions, 0);
  EXPECT_EQ(kernel("through_pointer").variables.at(0).array->name, "stage");
}

TEST_F(Assembly, NamesParametersAndVariables) {
  build({.sources = {in_project("assets/examples/convolve.cu")}});
  const KernelPlan& staged = kernel("staged");
  EXPECT_EQ(staged.kernel->line, 15);
  EXPECT_THAT(staged.kernel->parameters, ElementsAre(Field(&Parameter::name, "in"), Field(&Parameter::name, "out")));
  ASSERT_EQ(staged.variables.size(), 2);
  const std::vector<wg::Field> number{{.type = "float", .value_type = ValueType::Float, .bytes = 4}};
  EXPECT_EQ(*staged.variables[0].array, (Array{.name = "weights",
                                               .type = "float",
                                               .element_bytes = 4,
                                               .rank = 1,
                                               .space = Space::Constant,
                                               .bytes = 12,
                                               .fields = number}));
  EXPECT_EQ(*staged.variables[1].array, (Array{.name = "window",
                                               .type = "float",
                                               .element_bytes = 4,
                                               .rank = 1,
                                               .space = Space::Shared,
                                               .bytes = 520,
                                               .fields = number}));

  const Kernel& code = *staged.kernel;
  EXPECT_THAT(code.ptx->text,
              testing::AllOf(HasSubstr(", [in]\n"), HasSubstr(", window\n"), testing::Not(HasSubstr("_Z"))));
  EXPECT_THAT(code.sass->text, testing::EndsWith("\nEXIT\n"));
  const std::string_view before = std::string_view(code.sass->text).substr(0, code.sass->text.find("LDS"));
  const LineOrigin origin = code.sass->origins.at(std::ranges::count(before, '\n'));
  EXPECT_EQ(origin.line(), 22);
  EXPECT_EQ(code.sites.at(code.ptx->origins.at(origin.ptx()).site()).opcode, "ld.shared.f32");
  for (const Site& site : code.sites) {
    if (site.kind == SiteKind::Store) {
      EXPECT_EQ(site.copies >= 0 && code.sites[site.copies].line == site.line, site.space == Space::Shared);
    }
    EXPECT_EQ(site.predicated, site.kind == SiteKind::Branch);
  }
}

TEST_F(Assembly, SharesProbesAndKnowsWhereEachAddressComesFrom) {
  build({.sources = {in_project("assets/examples/matmul.cu")}});
  const KernelPlan& tiled = kernel("tiled");
  std::set<std::int32_t> parameters;
  std::map<std::int32_t, int> loads_by_probe;
  for (std::size_t index = 0; index < tiled.origins.size(); ++index) {
    const Site& site = tiled.kernel->sites[index];
    EXPECT_EQ(tiled.origins[index].space, site.space);
    if (site.space == Space::Global) parameters.insert(tiled.origins[index].parameter);
    if (site.space != Space::Shared) continue;
    EXPECT_EQ(tiled.origins[index].bytes, 1024);
    if (site.kind == SiteKind::Load && site.machine_bytes != 0) ++loads_by_probe[tiled.counted_with[index]];
  }
  EXPECT_THAT(parameters, ElementsAre(0, 1, 2));
  for (const auto& [row, loads] : loads_by_probe) EXPECT_LT(row, probes::kTallyRows);
  EXPECT_THAT(loads_by_probe,
              testing::UnorderedElementsAre(testing::Pair(testing::Ge(0), 4), testing::Pair(testing::Ge(0), 16)));
}

TEST_F(Assembly, LeavesAllOfConstantMemoryToTheProgram) {
  build({.sources = {in_project("tests/engines/programs/constants.cu")}});
  expect_clones_to_fit_where_their_kernels_do();
}

TEST_F(Assembly, SaysWhatItCannotCountOrReplay) {
  build({.sources = {in_project("tests/engines/programs/untouched.cu")}});
  EXPECT_THAT(kernel("copy_async").uncounted, testing::IsEmpty());
  EXPECT_THAT(kernel("allocate").untouched_reason, HasSubstr("calls malloc"));
  EXPECT_EQ(kernel("allocate").probed_symbol, "");
  build({.sources = {in_project("tests/engines/programs/unseen_cells.cu")}});
  EXPECT_THAT(kernel("not_modelled").uncounted,
              ElementsAre("The memory traffic of applypriority.global on line 14 is not counted."));
}

TEST_F(Assembly, FollowsCallsAndPointersInDebugCodeToo) {
  for (const bool debug : {false, true}) {
    build({.sources = {in_project("tests/engines/programs/calls.cu")}, .debug = debug});
    expect_clones_to_fit_where_their_kernels_do();
    EXPECT_TRUE(kernel("recursive").unbounded_stack);
    EXPECT_FALSE(kernel("every_space").unbounded_stack);
    EXPECT_THAT(kernel("use").kernel->sites, Contains(Field(&Site::line, 30))) << "the override that it may call";
  }
}

TEST_F(Assembly, FollowsCallsIntoOtherFiles) {
  build({.sources = {in_project("tests/engines/programs/linked_main.cu"),
                     in_project("tests/engines/programs/linked_part.cu")}});
  expect_clones_to_fit_where_their_kernels_do();
  EXPECT_THAT(kernel("outer").kernel->sites,
              Contains(testing::AllOf(Field(&Site::kind, SiteKind::Atomic), Field(&Site::file, 1))));
}

TEST_F(Assembly, HandlesThrust) {
  build({.sources = {in_project("tests/engines/programs/thrust.cu")}});
  EXPECT_GE(module.kernels.size(), 4);
  for (const KernelPlan& plan : module.kernels) {
    EXPECT_LE(plan.kernel->ptx->origins.size(), instrument::kMaxListingLines);
    EXPECT_THAT(plan.kernel->ptx->text + plan.kernel->sass->text, testing::Not(testing::ContainsRegex("/[a-z]+/")));
  }
  expect_clones_to_fit_where_their_kernels_do();
}

}  // namespace
}  // namespace wg::test
