// The service that plans modules, and its cache, with the real toolkit.
#include "cuda_backend/build/planning/module_service.h"

#include <gmock/gmock.h>

#include <future>

#include "tests/build/planned_program.h"
#include "tests/build/toolkit_helpers.h"
#include "tests/file/sample_run.h"

namespace wg::test {
namespace {

constexpr const char* kPlainKernel = R"(__global__ void plain(float* y, const float* x, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + 1;
}
)";
/// ptxas makes one instruction of the two stores to shared memory.
constexpr const char* kFusedKernel = R"(__global__ void fused(float* out, float a, float b, int i) {
  __shared__ __align__(8) float pair[64];
  asm volatile("st.shared.f32 [%0], %1; " ::"l"(__cvta_generic_to_shared(pair)), "f"(a));
  asm volatile("st.shared.f32 [%0+4], %1;" ::"l"(__cvta_generic_to_shared(pair)), "f"(b));
  __syncthreads();
  out[threadIdx.x] = pair[i];
}
)";

class Planning : public InFolder {
 protected:
  [[nodiscard]] std::unique_ptr<build::ModuleService> new_service(build::Target target = build::Target::Gpu) {
    return std::make_unique<build::ModuleService>(
        build::BuildOptions{.target = target, .cache_folder = path("cache")},
        [this](Event event) { events.push_back(std::move(event)); },
        [this](const build::BuildFacts& known) { facts = known; }, std::stop_token());
  }

  /// As a run of its own.
  [[nodiscard]] ModulePlan plan_of(const ModuleCode& code) const {
    build::ModuleService service({.cache_folder = path("cache")}, [](const Event&) {}, {}, {});
    service.add(code, toolchain_for("sm_90"));
    const std::unique_ptr<ModulePlan> plan = service.plan({.hash = code.hash});
    return plan ? *plan : throw std::runtime_error("the module has no plan");
  }

  ModuleCode module(const char* name, const std::string& text) { return compile_module(put(name, text), "sm_90"); }

  std::vector<Event> events;
  build::BuildFacts facts;
};

TEST_F(Planning, WaitsUntilAModuleIsAskedForAndNumbersInThatOrder) {
  const ModuleCode first = module("first.cu", std::string(kPlainKernel) + "__global__ void other() {}");
  const ModuleCode second = module("far/main.cu", kPlainKernel);
  const WatchedToolkit toolkit;
  const auto service = new_service(build::Target::Cpu);
  service->sources().set({{.name = "main.cu", .text = "int main() {}"}}, {.paths = {path("main.cu")}});
  EXPECT_EQ(service->plan({.hash = second.hash}), nullptr);
  service->add(second, toolchain_for("sm_90"));
  service->add(first, toolchain_for("sm_90"));
  EXPECT_EQ(toolkit.calls_with(""), 0);
  EXPECT_THAT(events, testing::SizeIs(1));

  const std::unique_ptr<ModulePlan> two = service->plan({.hash = first.hash});
  EXPECT_EQ(toolkit.calls_with("nvdisasm"), 1);
  const std::unique_ptr<ModulePlan> one = service->plan({.hash = second.hash});
  EXPECT_EQ(two->kernels.at(0).kernel->id, 0);
  EXPECT_EQ(two->kernels.at(1).kernel->id, 1);
  EXPECT_EQ(one->kernels.at(0).kernel->id, 2);
  EXPECT_TRUE(*service->plan({.hash = first.hash}) == *two);

  ASSERT_THAT(events, testing::SizeIs(2));
  const std::vector<SourceFile> files = only<Sources>(events).back().files;
  EXPECT_EQ(files.at(0).text, "int main() {}");
  EXPECT_EQ(files.at(one->kernels[0].kernel->file).name, "main.cu (2)");
  EXPECT_EQ(files.at(two->kernels[0].kernel->file).name, "first.cu");
  EXPECT_THAT(facts.paths, testing::ElementsAre(path("main.cu"), path("far/main.cu"), path("first.cu")));
}

TEST_F(Planning, AnEditCostsOnlyWhatItChanges) {
  const WatchedToolkit toolkit;
  const auto plans_with = [&](const std::string& main) {
    toolkit.forget_calls();
    const build::BuildOptions options{
        .sources = {put("main.cu", main + "\nint main() {}"), put("kept.cu", kPlainKernel)},
        .cache_folder = path("cache")};
    return build_and_plan(options, [](const Event&) {}).plans;
  };
  const std::vector<ModulePlan> before = plans_with("__global__ void k(int* p) { *p = 1; }");
  ASSERT_THAT(before, testing::SizeIs(2));
  EXPECT_EQ(toolkit.calls_with("nvdisasm"), 2);

  EXPECT_TRUE(plans_with("__global__ void k(int* p) { *p = 1; }") == before);
  EXPECT_EQ(toolkit.calls_with(""), 0);

  const std::vector<ModulePlan> after = plans_with("__global__ void k(int* p) { p[1] = 1; }");
  EXPECT_EQ(toolkit.calls_with("nvdisasm"), 1);
  EXPECT_EQ(toolkit.calls_with("main_probed.ptx"), 1);
  EXPECT_EQ(toolkit.calls_with("kept_probed.ptx"), 0);
  EXPECT_NE(after.at(0).image, before[0].image);
  EXPECT_TRUE(after.at(1).kernels == before[1].kernels);

  // The code is the same, but the plan takes names from the text.
  const std::vector<ModulePlan> renamed = plans_with("__global__ void k(int* q) { q[1] = 1; }");
  EXPECT_EQ(renamed.at(0).kernels.at(0).kernel->parameters.at(0).name, "q");
  EXPECT_EQ(toolkit.calls_with("nvdisasm") + toolkit.calls_with("_probed.ptx"), 0);
}

TEST_F(Planning, MakesADamagedEntryAgain) {
  const ModuleCode code = module("plain.cu", kPlainKernel);
  const WatchedToolkit toolkit;
  const ModulePlan whole = plan_of(code);
  for (const std::string& entry : names_in("cache/modules")) {
    const std::filesystem::path file = path("cache/modules") / entry / "content";
    std::string bytes = read_file(file);
    bytes[bytes.size() / 2] ^= 1;
    write_file(file, bytes);
  }
  toolkit.forget_calls();
  const ModulePlan again = plan_of(code);
  EXPECT_EQ(toolkit.calls_with("nvdisasm"), 1);
  EXPECT_EQ(toolkit.calls_with("_probed.ptx"), 1);
  EXPECT_TRUE(again.kernels == whole.kernels);

  toolkit.forget_calls();
  EXPECT_TRUE(plan_of(code) == again);
  EXPECT_EQ(toolkit.calls_with(""), 0);
}

TEST_F(Planning, ServesTwoRunsAtOnce) {
  const ModuleCode code = module("plain.cu", kPlainKernel);
  // Neither gets on until both have missed the cache.
  const WatchedToolkit toolkit(
      {{"nvdisasm", "until [ $(grep -c ^nvdisasm \"$home/calls\") = 2 ]; do sleep 0.02; done"}});
  std::future<ModulePlan> other = std::async(std::launch::async, [&] { return plan_of(code); });
  const ModulePlan one = plan_of(code);
  const ModulePlan two = other.get();
  EXPECT_TRUE(one.kernels == two.kernels);

  toolkit.forget_calls();
  const ModulePlan cached = plan_of(code);
  EXPECT_TRUE(cached == one || cached == two);
  EXPECT_EQ(toolkit.calls_with(""), 0);
}

TEST_F(Planning, AssemblesDuringTheDisassemblyAndKeepsThatOnlyIfNothingWasFused) {
  const ModuleCode plain = module("plain.cu", kPlainKernel);
  const ModuleCode fused = module("fused.cu", kFusedKernel);
  const WatchedToolkit toolkit({{"nvdisasm", WatchedToolkit::wait_for("_probed.ptx")}});
  EXPECT_THAT(plan_of(plain).kernels.at(0).kernel->sass->text, testing::HasSubstr("STG"));
  EXPECT_EQ(toolkit.calls_with("_probed.ptx"), 1);

  toolkit.forget_calls();
  EXPECT_THAT(plan_of(fused).kernels.at(0).kernel->sites,
              testing::Contains(testing::Field(&Site::machine_opcode, "STS.64")));
  EXPECT_EQ(toolkit.calls_with("_probed.ptx"), 2);
}

TEST_F(Planning, ListsTheTargetsOfAJumpTable) {
  const ModuleCode code = module("table.cu", R"(__global__ void table(int* out, int way) {
  asm volatile("{ ways: .branchtargets a, b, c, d, e; brx.idx %0, ways; a: st.u32 [%1], 1; ret; b: st.u32 [%1+4], 2; ret;"
               "c: st.u32 [%1+8], 3; ret; d: st.u32 [%1+12], 4; ret; e: st.u32 [%1+16], 5; }" ::"r"(way), "l"(out));
})");
  const auto service = new_service(build::Target::Cpu);
  service->add(code, toolchain_for("sm_90"));
  EXPECT_THAT(service->plan({.hash = code.hash})->kernels.at(0).kernel->sass->text,
              testing::HasSubstr("BRANCH_TARGETS"));
}

TEST_F(Planning, WarnsOnceOfAFailureAndDoesNotKeepIt) {
  const ModuleCode code = module("plain.cu", kPlainKernel);
  const WatchedToolkit toolkit(
      {{"nvdisasm", "grep -q mended \"$home/calls\" || { echo \"error in $3\" >&2; exit 1; }"}});
  {
    const auto service = new_service();
    service->add(code, toolchain_for("sm_90"));
    EXPECT_EQ(service->plan({.hash = code.hash}), nullptr);
    EXPECT_EQ(service->plan({.hash = code.hash}), nullptr);
  }
  ASSERT_THAT(only<Diagnostic>(events), testing::SizeIs(1));
  EXPECT_EQ(only<Diagnostic>(events)[0].message,
            "its kernels run untouched, because Warpglass could not instrument them: nvdisasm failed with status 1: "
            "error in plain.cubin");
  toolkit.note("mended");
  EXPECT_THAT(plan_of(code).kernels, testing::SizeIs(1));
}

TEST_F(Planning, AStopEndsAToolThatWouldNeverFinish) {
  const ModuleCode code = module("plain.cu", kPlainKernel);
  const WatchedToolkit toolkit({{"nvdisasm", WatchedToolkit::wait_for("never")}});
  std::stop_source stop;
  build::ModuleService service(
      {.target = build::Target::Cpu, .cache_folder = path("cache")}, [](const Event&) {}, {}, stop.get_token());
  service.add(code, toolchain_for("sm_90"));
  service.start_planning(code.hash);
  stop.request_stop();
  EXPECT_THROW(std::ignore = service.plan({.hash = code.hash}), Cancelled);
}

}  // namespace
}  // namespace wg::test
