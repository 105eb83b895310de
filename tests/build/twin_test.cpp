#include <gmock/gmock.h>

#include <algorithm>

#include "core/system/files.h"
#include "cuda_backend/build/builder.h"
#include "cuda_backend/build/planning/module_service.h"
#include "cuda_backend/twin/statements.h"

namespace wg::twin {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

std::vector<std::uint32_t> first_lines(std::string_view text) {
  const Statements statements(text);
  std::vector<std::uint32_t> lines;
  for (std::uint32_t line = 1; line <= std::ranges::count(text, '\n'); ++line)
    lines.push_back(statements.at(line).first);
  return lines;
}

TEST(Statements, BelongToTheirFirstLine) {
  EXPECT_THAT(first_lines("void f() {\n int a = 1 +\n 2;\n for (a = 0;\n a < 2;\n ++a)\n g(a);\n}\n"),
              ElementsAre(1, 2, 2, 4, 4, 4, 7, 0));
  EXPECT_THAT(first_lines("if (a) {\n b();\n} else\n c();\ndo {\n} while (d);\n"), ElementsAre(1, 2, 0, 4, 0, 6));
  EXPECT_THAT(first_lines("#pragma unroll\nint a[] = {\n1, 2};\nswitch (a) {\ncase x::y:\n b();\n}\n"),
              ElementsAre(1, 2, 2, 4, 5, 6, 0));
  EXPECT_THAT(first_lines("g(a,\n [&] {\n b();\n },\n c);\nd();\n"), ElementsAre(1, 1, 3, 1, 1, 6));
  EXPECT_THAT(first_lines("template <class T>\nT f(T a,\n T b) { return a; }\nint c;\n"), ElementsAre(1, 2, 3, 4));
}

class Twins : public ::testing::Test {
 protected:
  void build(std::vector<std::filesystem::path> sources, build::Target target) {
    const build::BuildOptions options{.sources = std::move(sources), .target = target, .cache_folder = path("cache")};
    const EventSink ignore = [](const Event&) {};
    service_ = std::make_unique<build::ModuleService>(options, ignore, nullptr, std::stop_token());
    const build::BuiltProgram program = build::build_program(options, *service_, ignore);
    was_cached_ = program.from_cache;
    plan_ = service_->plan({.hash = program.modules.at(0)});
  }

  [[nodiscard]] std::unique_ptr<ModulePlan> twin_of(const KernelPlan& kernel, bool waits = true) {
    return service_->plan({.hash = plan_->original_hash, .twin_of = kernel.symbol, .waits = waits});
  }

  [[nodiscard]] std::filesystem::path path(const std::string& name) const { return folder_.path() / name; }

  TempFolder folder_;
  std::unique_ptr<build::ModuleService> service_;
  std::unique_ptr<ModulePlan> plan_;
  bool was_cached_ = false;
};

TEST_F(Twins, AreModulesWithTheKernelsSymbolsAndNoSitesForVariables) {
  for (const bool is_again : {false, true}) {
    build({WG_SOURCE_DIR "/tests/engines/programs/stepped.cu"}, build::Target::Cpu);
    ASSERT_EQ(was_cached_, is_again);
    ASSERT_EQ(plan_->kernels.size(), 3U);
    const KernelPlan& kernel = plan_->kernels[1];
    const std::unique_ptr<ModulePlan> module = twin_of(kernel);
    ASSERT_EQ(module->kernels.size(), 1U);
    const KernelPlan& twin = module->kernels.front();
    ASSERT_EQ(twin.twin->missing, "");
    EXPECT_EQ(twin.symbol, kernel.symbol);
    EXPECT_EQ(twin.twin->kernel, 1U);
    EXPECT_EQ(twin.parameters, kernel.parameters);
    EXPECT_EQ(module->units.at(0).variables, plan_->units.at(0).variables);
    EXPECT_NE(twin_of(kernel, false), nullptr);

    std::vector<Site> own = twin.kernel->sites;
    for (const Mark& mark : twin.twin->marks) {
      EXPECT_EQ(own.at(mark.site()).space, Space::Local);
      own.at(mark.site()).kind = SiteKind::Branch;
    }
    EXPECT_EQ(std::ranges::count(own, SiteKind::Store, &Site::kind), 2);
    EXPECT_EQ(std::ranges::count(own, SiteKind::Load, &Site::kind), 0);
  }
}

TEST_F(Twins, AreAssembledForAGpuWithTheProbedCloneAlone) {
  build({WG_SOURCE_DIR "/tests/engines/programs/stepped.cu"}, build::Target::Gpu);
  for (const KernelPlan& kernel : plan_->kernels) {
    const std::unique_ptr<ModulePlan> module = twin_of(kernel);
    const KernelPlan& twin = module->kernels.at(0);
    ASSERT_EQ(twin.twin->missing, "");
    EXPECT_THAT(module->image, Not(IsEmpty()));
    EXPECT_THAT(twin.probed_symbol, Not(IsEmpty()));
    EXPECT_THAT(twin.scheduled_symbol, IsEmpty());
  }
}

TEST_F(Twins, FollowCallsIntoOtherUnits) {
  write_file(path("main.cu"),
             "__device__ int helper(int);\nstatic __device__ int base;\n"
             "static __global__ void k(int* out) { *out = helper(base++); }\nint main() { k<<<1, 1>>>(nullptr); }\n");
  write_file(path("helper.cu"), "__device__ int helper(int given) {\n  return given + 1;\n}\n");
  build({path("main.cu"), path("helper.cu")}, build::Target::Gpu);
  const std::unique_ptr<ModulePlan> module = twin_of(plan_->kernels.at(0));
  const Twin& twin = *module->kernels.at(0).twin;
  ASSERT_EQ(twin.missing, "");
  EXPECT_EQ(module->units.at(0).variables, plan_->units.at(0).variables);
  EXPECT_THAT(twin.lines, Contains(TwinLine{.file = 1, .line = 2, .function = "helper", .scope = {1}}));
  EXPECT_EQ(twin.variables.at(1).name, "given");
}

TEST_F(Twins, SayWhyThereIsNone) {
  write_file(path("main.cu"),
             "#ifdef __CUDACC_DEBUG__\n#error only optimised\n#endif\n__global__ void k() {}\nint main() {}\n");
  build({path("main.cu")}, build::Target::Cpu);
  EXPECT_THAT(twin_of(plan_->kernels.at(0))->kernels.at(0).twin->missing, HasSubstr("only optimised"));
}

}  // namespace
}  // namespace wg::twin
