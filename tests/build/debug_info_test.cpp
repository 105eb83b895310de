#include <gmock/gmock.h>

#include "core/system/files.h"
#include "core/system/temp_folder.h"
#include "cuda_backend/build/toolkit/debug_compile.h"
#include "cuda_backend/debug/reader.h"

namespace wg::debug {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;

DebugCode compiled_with_g(const std::string& text, const std::string& arch) {
  const TempFolder home;
  const TempFolder scratch;
  write_file(home.path() / "unit.cu", text);
  const build::Recipe recipe = build::make_recipe({.sources = {home.path() / "unit.cu"}, .arch = arch});
  const build::Toolchain toolchain = build::find_toolchain(recipe);
  const build::BuildFolder folder(scratch.path(), recipe,
                                  build::SourceFiles(home.path(), toolchain.toolkit, toolchain.host_compiler));
  return build::DebugCompile(recipe, folder, toolchain, {}).finish(folder).at(0);
}

std::vector<std::string> declarations(const DebugInfo& info, const Scope& scope) {
  std::vector<std::string> all;
  all.reserve(scope.variables.size());
  for (const Variable& variable : scope.variables) all.push_back(info.types[variable.type].name + " " + variable.name);
  return all;
}

TEST(DebugInfo, HasTypesScopesAndPlacesEvenForALaterArchitecture) {
  const DebugCode code = compiled_with_g(R"(struct Base { short id; };
struct Node : Base { double weight; Node* next; unsigned flag : 1; };
template <class T, int N> struct Vec { T v[N]; };
typedef unsigned long Count;
enum Mode { Off, On };
__constant__ float weights[3];
namespace { __device__ Node nodes[5]; }
__device__ __forceinline__ int square(int side) { return side * side; }
extern "C" __global__ void kernel(const float* in, Vec<float, 3> at, Count n, Mode mode, float (*rows)[4]) {
  __shared__ int tile[4][8];
  bool inside = threadIdx.x < n;
  for (int turn = 0; turn < 2; ++turn) {
    tile[turn][0] = square(turn) + weights[turn] + nodes[turn].id + inside;
  }
})",
                                         "sm_120");
  ASSERT_EQ(code.missing, "");
  const DebugInfo info = read_debug_info(code.ptx);
  const Scope* kernel = info.function("kernel");
  ASSERT_NE(kernel, nullptr);
  EXPECT_THAT(info.files.at(kernel->at.file), HasSubstr("unit.cu"));
  EXPECT_EQ(kernel->at.line, 9U);
  EXPECT_THAT(declarations(info, *kernel),
              ElementsAre("const float* in", "Vec<float, 3> at", "Count n", "Mode mode", "float (*)[4] rows"));
  EXPECT_EQ(info.plain(kernel->variables[2].type).kind, TypeKind::Unsigned);

  const Scope& body = kernel->scopes.at(0);
  EXPECT_THAT(declarations(info, body), ElementsAre("int[4][8] tile", "bool inside"));
  EXPECT_THAT(info.plain(body.variables[0].type).extents, ElementsAre(4, 8));
  EXPECT_EQ(info.variable("_ZZ6kernelE4tile"), body.variables.data());
  EXPECT_THAT(body.variables[1].places, ElementsAre(Field(&Place::storage, Storage::Local)));

  const Scope* inlined = &body.scopes.at(0);
  EXPECT_THAT(declarations(info, *inlined), ElementsAre("int turn"));
  while (inlined->function.empty()) inlined = &inlined->scopes.at(0);
  EXPECT_EQ(inlined->function, "square");
  EXPECT_EQ(inlined->called_at.line, 13U);
  EXPECT_THAT(declarations(info, *inlined), ElementsAre("int side"));

  ASSERT_NE(info.variable("weights"), nullptr);
  EXPECT_EQ(info.variable("weights")->places.at(0).storage, Storage::Constant);
  const Variable* nodes = info.variable("_ZN12_INTERNAL_ab14_GLOBAL__N__cd5nodesE");
  ASSERT_NE(nodes, nullptr);
  EXPECT_EQ(nodes->name, "nodes");
  const Type& node = info.plain(info.plain(nodes->type).inner);
  EXPECT_EQ(node.bytes, 32U);
  EXPECT_THAT(node.members, ElementsAre(Field(&Member::name, ""), Field(&Member::offset, 8),
                                        Field(&Member::name, "next"), Field(&Member::is_bit_field, true)));
  EXPECT_EQ(&info.plain(info.plain(node.members[2].type).inner), &node);
}

TEST(DebugInfo, SaysWhyItIsMissing) {
  EXPECT_THAT(compiled_with_g("#ifdef __CUDACC_DEBUG__\n#error not for debugging\n#endif\n", "sm_90").missing,
              HasSubstr("not for debugging"));
  EXPECT_THROW(std::ignore = read_debug_info(".version 8.0\n"), std::runtime_error);
  EXPECT_THROW(
      std::ignore = read_debug_info("\t.section\t.debug_abbrev\n{\n.b8 1\n}\n.section .debug_info {\n.b32 99\n}"),
      std::runtime_error);
}

TEST(DebugInfo, SymbolsLoseTheirHashes) {
  EXPECT_EQ(stable_symbol("_ZN34_INTERNAL_7de25771_4_a_cu_8e45071436_GLOBAL__N__7de25771_4_a_cu_8e4507144anonE"),
            "_ZN4anonE");
  EXPECT_EQ(stable_symbol("__nv_static_25__7de25771_4_a_cu_8e450714_hits"), "hits");
  EXPECT_EQ(stable_symbol("_Z4copyPf"), "_Z4copyPf");
}

}  // namespace
}  // namespace wg::debug
