#include <gmock/gmock.h>

#include "cuda_backend/instrument/facts/source_names.h"
#include "cuda_backend/plan/symbols.h"

namespace wg::instrument {
namespace {

using testing::ElementsAre;

TEST(Symbols, GiveAKernelsNameAndParameterTypes) {
  const Signature tiled = signature_of("_Z5tiledILi0EEvPfPKfi");
  EXPECT_EQ(tiled.name, "tiled<0>");
  EXPECT_EQ(tiled.identifier, "tiled");
  EXPECT_THAT(tiled.parameter_types.value(), ElementsAre("float*", "float const*", "int"));
  EXPECT_EQ(signature_of("_ZN2ns3sumIjLb1EEEvPT_").name, "ns::sum<unsigned int, true>");
  EXPECT_EQ(signature_of("_ZN12_GLOBAL__N_14fillEv").name, "(anonymous namespace)::fill");
  EXPECT_EQ(signature_of("plain").name, "plain");
  EXPECT_FALSE(signature_of("plain").parameter_types.has_value());
}

TEST(Symbols, GiveAVariablesOwnName) {
  EXPECT_EQ(variable_name_of("_ZZ5tiledILi0EEvPfPKfiE4tile"), "tile");
  EXPECT_EQ(variable_name_of("i"), "i") << "which is also the mangled name of int";
}

TEST(Types, HaveElementsAndSizes) {
  EXPECT_EQ(pointee_of("const float * __restrict__"), "float");
  EXPECT_EQ(pointee_of("float (*) [16]"), "float");
  EXPECT_EQ(pointee_of("int**"), "int*");
  EXPECT_EQ(pointee_of("int"), std::nullopt);
  EXPECT_EQ(size_of_type("unsigned long long"), 8);
  EXPECT_EQ(size_of_type("uchar4"), 4);
  EXPECT_EQ(size_of_type("__half2"), 4);
  EXPECT_EQ(size_of_type("Particle"), 0);
}

const std::vector<SourceFile> kFiles = {{.text = R"(// __shared__ int tile; kernel(a)
__constant__ float weights[3] = {1, 2, 3}, bias;
template <class T>
__global__ void __launch_bounds__(256)
kernel(const T* __restrict__ in /* , decoy */, Pair<int, 2> pair,
       float rows[][4], int, int (*pick)(int, int), int n = 1 << 4) {
  __shared__ __align__(16) volatile double tile[N][N + 1], row[N];
}
__global__ void other() { extern __shared__ unsigned char tile[]; }
)"}};

TEST(SourceNames, FindParameters) {
  std::vector<std::string> names;
  for (const Parameter& parameter : SourceNames(kFiles).parameters(0, 4, "kernel")) names.push_back(parameter.name);
  EXPECT_THAT(names, ElementsAre("in", "pair", "rows", "", "pick", "n"));
  EXPECT_THAT(SourceNames(kFiles).parameters(0, 4, "made_by_a_macro"), testing::IsEmpty());
}

TEST(SourceNames, FindTheDeclarationThatAKernelSees) {
  const SourceNames names(kFiles);
  EXPECT_EQ(names.variable(0, 5, "tile")->type, "double");
  EXPECT_EQ(names.variable(0, 5, "tile")->rank, 2);
  EXPECT_EQ(names.variable(0, 5, "row")->type, "double");
  EXPECT_EQ(names.variable(0, 9, "tile")->type, "unsigned char");
  EXPECT_EQ(names.variable(0, 9, "bias")->type, "float");
  EXPECT_FALSE(names.variable(0, 9, "decoy").has_value());
}

}  // namespace
}  // namespace wg::instrument
