#include "tests/agreement/random_kernels.h"

#include <initializer_list>
#include <random>
#include <string_view>

namespace wg::test {
namespace {

constexpr std::string_view kPrologue = R"(#include <cstdio>
#include <cuda_fp16.h>
#include <vector>

using U = unsigned;
using W = unsigned long long;
constexpr U kInputs = 4096, kSlots = 8, kThreads = 3 * 192, kOutputs = kThreads * kSlots + 64;
__constant__ U table[64];

__device__ __noinline__ U pick(const U* from, U index) { return from[index % 8] ^ index; }
__device__ __noinline__ U chase(const U* in, U x, U depth) {
  return depth == 0 ? x : chase(in, in[x % kInputs], depth - 1) * 3 + in[(x >> 7) % kInputs];
}
__device__ __noinline__ uint2 split(uint3 v, const U* in) {
  if (v.x & 4) v.y += in[v.z % kInputs];
  return make_uint2(v.y ^ v.z, v.x + v.y);
}
// Which NaN an operation gives can depend on the order in which ptxas puts its operands.
__device__ U bits(float f) { return f != f ? 1 : __float_as_uint(f); }
__device__ U bits(double d) { return d != d ? 1 : __double2hiint(d) ^ __double2loint(d); }

template <class Kernel> void run(Kernel kernel, const char* name, dim3 grid, dim3 block, U* in, U* out) {
  cudaMemset(out, 0, kOutputs * sizeof(U));
  kernel<<<grid, block, 192 * sizeof(W)>>>(in, out, 3);
  std::vector<U> results(kOutputs);
  const cudaError_t status = cudaMemcpy(results.data(), out, kOutputs * sizeof(U), cudaMemcpyDeviceToHost);
  W hash = 0;
  for (U result : results) hash = (hash ^ result) * 1099511628211;
  printf("%s %s %016llx\n", name, cudaGetErrorName(status), hash);
}
)";

constexpr std::string_view kKernelStart = R"((const U* in, U* out, U three) {
  __shared__ U tile[2][192];
  extern __shared__ W wide[];
  const U t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, lane = t % 32;
  const U n = blockDim.x * blockDim.y * blockDim.z, id = (blockIdx.x + blockIdx.y + blockIdx.z) * n + t;
  const U m0 = ~0u >> (32 - min(32u, n - (t - lane)));
  U* const sums = out + kThreads * kSlots;
  U a = in[id], b = t, c = in[id * 5 + 1], d = id * 2654435761u, mine[8];
  for (U i = 0; i < 8; ++i) mine[i] = c + i;
  tile[0][t] = a;
  tile[1][t] = wide[t] = d;
  __syncthreads();
)";

constexpr std::string_view kMainStart = R"(
int main() {
  std::vector<U> numbers(kInputs);
  U state = 1, *in, *out;
  for (U& number : numbers) number = (state = state * 1664525 + 1013904223) ^ state >> 15;
  cudaMalloc(&in, kInputs * sizeof(U));
  cudaMalloc(&out, kOutputs * sizeof(U));
  cudaMemcpy(in, numbers.data(), kInputs * sizeof(U), cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(table, numbers.data() + 100, 64 * sizeof(U));
)";

/// Where a statement stands.
struct Place {
  int depth = 0;
  /// Whether all the block's threads get here together.
  bool is_uniform = true;
  /// The name of the mask of the lanes that get here together; empty if that is not known.
  std::string mask = "m0";
  bool is_in_loop = false;
  bool can_leave_loop = false;
};

/// Fills in templates. Each `$x` stands for something made up: see expand().
class KernelWriter {
 public:
  explicit KernelWriter(std::uint32_t seed) : random_(seed), is_free_(!is_structured(seed)) {}

  std::string body() {
    std::string text;
    for (std::uint32_t i = 3 + below(5); i > 0; --i) text += statement({});
    // Threads may leave early only once there is no collective left that would name them.
    if (is_free_)
      text += fill("if ($c) return;\nif ($c) { $v += $e; if ($c) return; out[id * kSlots + 2] += $e; }\n", {});
    return text + "out[id * kSlots] += a ^ b;\nout[id * kSlots + 1] += c ^ d;\n}\n";
  }

  std::string shapes() {
    return fill(one_of({"3, ", "dim3(1, 3), ", "dim3(1, 1, 3), "}), {}) +
           fill(one_of({"32", "64", "96", "192", "1", "7", "33", "50", "dim3(16, 4)", "dim3(5, 9)", "dim3(4, 4, 5)"}),
                {});
  }

 private:
  std::uint32_t below(std::size_t limit) { return random_() % limit; }
  std::string_view one_of(std::initializer_list<std::string_view> choices) {
    return choices.begin()[below(choices.size())];
  }

  std::string fill(std::string_view pattern, const Place& place) {
    std::string text;
    for (std::size_t i = 0; i < pattern.size(); ++i)
      text += pattern[i] == '$' ? expand(pattern[++i], place) : std::string(1, pattern[i]);
    return text;
  }

  std::string expand(char kind, const Place& place) {
    Place deeper = place;
    ++deeper.depth;
    switch (kind) {
      case 'v':
        return std::string(one_of({"a", "b", "c", "d"}));
      case 'k':
        return std::to_string(1 + below(7));
      case 'r':
        return std::string(one_of({"rn", "rz", "ru", "rd"}));
      case 'i':
        return "i" + std::to_string(place.depth);
      case 'm':
        return place.mask;
      case 'M':
        return "m" + std::to_string(deeper.depth);
      case 'e':
        return expression(2);
      case 'x':
        return fill(one_of({"t", "id", "(t * $k + $k)", "t / $k", "t * 32", "$v", "(t ^ $k)", "three"}), place);
      case 'f':
        return fill(one_of({"__uint_as_float($v)", "__int2float_$r($v)", "float($v % 1000)"}), place);
      case 'd':
        return fill(one_of({"__hiloint2double($v, $v)", "__ll2double_$r(W($v) << 31 ^ $v)", "double(int($v))"}), place);
      case 'c':
        return condition(place);
      case 'U':
        return block({deeper.depth, true, place.mask, true});
      case 'S':
        return block({deeper.depth, false, expand('M', place), place.is_in_loop});
      case 'B':
        return block({deeper.depth, false, "", place.is_in_loop, place.can_leave_loop});
      default:
        return block({deeper.depth, false, "", true, is_free_});
    }
  }

  std::string condition(const Place& place) {
    if (is_free_ && below(3) == 0)
      return fill(one_of({"($v & $k) && in[$v % kInputs] % 3", "lane < $k || table[$v % 64] & 1"}), place);
    return fill(one_of({"$v & $k", "$v % 3 == 0", "lane < 4 * $k", "t % $k == 0", "int($v) < int($v)", "t / 32 == 1",
                        "$f > $f"}),
                place);
  }

  std::string operand(int depth) {
    return depth == 0 || below(3) == 0 ? fill(one_of({"$v", "$v", "t", "$ku", "three"}), {}) : expression(depth - 1);
  }

  std::string expression(int depth) {
    const std::uint32_t family = below(10);
    const std::string_view pattern =
        family < 5   ? one_of({"# + #",
                               "# - #",
                               "# * #",
                               "# ^ #",
                               "# | #",
                               "# & #",
                               "# << # % 32",
                               "# >> # % 32",
                               "int(#) >> # % 32",
                               "# / (# | 1)",
                               "# % (# | 1)",
                               "int(#) / int(# % 99 + 2)",
                               "int(#) % int(# % 99 + 2)",
                               "min(#, #)",
                               "max(int(#), int(#))",
                               "__umulhi(#, #)",
                               "__mulhi(#, #)",
                               "__popc(#)",
                               "__clz(#)",
                               "__ffs(#)",
                               "__brev(#)",
                               "__byte_perm(#, #, #)",
                               "__funnelshift_l(#, #, #)",
                               "__usad(#, #, #)",
                               "short(#)",
                               "(signed char)(#)",
                               "(W(#) << 32 | #) / (# | 1) >> 3",
                               "__umul64hi(W(#) << 29, W(#) << 17)",
                               "# < # ? # : #",
                               "__vaddus4(#, #)"})
        : family < 7 ? one_of({"bits(__fadd_$r($f, $f))", "bits(__fmul_$r($f, $f))", "bits(__fmaf_$r($f, $f, $f))",
                               "bits(__fdiv_$r($f, $f))", "bits(__fsqrt_$r($f))", "__float2int_$r($f)",
                               "bits(__dadd_$r($d, $d))", "bits(__dmul_$r($d, $d))", "bits(__ddiv_$r($d, $d))",
                               "bits(__double2float_$r($d))", "bits(floorf($f))",
                               "bits(__half2float(__hmul_rn(__float2half_$r($f), __int2half_$r(# % 77))))"})
                     : one_of({"in[$x % kInputs]", "((const signed char*)in)[$x % kInputs]",
                               "((const unsigned short*)in)[$x % kInputs]", "((const W*)in)[$x % 2048] >> 9",
                               "__ldg(in + # % kInputs)", "table[$x % 64]", "mine[# % 8]", "tile[0][$x % n]",
                               "wide[$x % n] >> $k", "((const short*)tile[0])[$x % n]"});
    std::string text = "U(";
    for (const char symbol : fill(pattern, {})) text += symbol == '#' ? operand(depth) : std::string(1, symbol);
    return text + ")";
  }

  std::string block(const Place& place) {
    std::string text = "{\n";
    for (std::uint32_t i = 1 + below(3); i > 0; --i) text += statement(place);
    return text + "}";
  }

  std::string_view control(const Place& place) {
    if (place.is_uniform && below(4) == 0)
      return one_of({"for (U $i = 0; $i < three; ++$i) $U", "if (blockIdx.x != 1) $U"});
    if (!place.mask.empty() && below(3) == 0) return "{ const U $M = __ballot_sync($m, $c);\nif ($M >> lane & 1) $S }";
    if (is_free_ && below(3) == 0)
      return "switch ($v % 5) {\ncase 0: $B\ncase 1: $B break;\ncase 3: $B break;\ndefault: $v += $e;\n}";
    return one_of({"if ($c) $B", "if ($c) $B else $B", "for (U $i = $v % 4; $i > 0; --$i) $l",
                   "_Pragma(\"unroll 1\") for (U $i = lane % $k; $i < 4; ++$i) $l"});
  }

  /// In `tile`, row 0 is only read between barriers, and each thread writes only its own word of row 1.
  std::string statement(const Place& place) {
    const std::uint32_t family = below(12);
    std::string_view pattern;
    if (family < 4 && place.depth < 3) {
      pattern = control(place);
    } else if (family == 4 && place.is_uniform) {
      pattern = one_of({"__syncthreads();\ntile[0][t] = tile[1][$x % n];\nwide[t] = W($v) * $v;\n__syncthreads();",
                        "$v += __syncthreads_count($c);", "$v ^= __syncthreads_or($c) + 2 * __syncthreads_and($c);"});
    } else if (family < 7 && !place.mask.empty()) {
      pattern =
          one_of({"$v += __shfl_sync($m, $v, __fns($m, 0, $v % __popc($m) + 1));", "$v ^= __ballot_sync($m, $c);",
                  "{ const U got = __shfl_down_sync($m, $v, 3); if (lane < 29 && ($m >> lane & 8)) $v += got; }",
                  "$v += __any_sync($m, $c) + 2 * __all_sync($m, $c);", "$v += __match_any_sync($m, $v % $k);",
                  "$v += __reduce_add_sync($m, $v);", "$v ^= __reduce_max_sync($m, int($v));", "__syncwarp($m);"});
    } else if (family < 7 && place.can_leave_loop) {
      pattern = one_of({"if ($c) break;", "if ($c) continue;", "if ($c) { out[id * kSlots + $k] += $e; break; }"});
    } else if (family == 8 && is_free_ && below(2) == 0) {
      pattern = "$v += chase(in, $v, $v % 4);";
    } else if (family == 8 && (is_free_ || !place.is_in_loop)) {
      pattern = one_of({"atomicAdd(sums + $x % 32, $v);", "atomicMax(sums + 32 + $x % 32, $v);"});
    } else if (family == 7) {
      pattern = one_of(
          {"$v += pick(t % 3 == 0 ? in : t % 3 == 1 ? mine : table, $v);",
           "{ const uint2 two = split(make_uint3($v, $v, $v), in); $v += two.x; $v ^= two.y; }",
           "{ const uint4 four = ((const uint4*)in)[$x % 1024]; $v += four.x ^ four.y; $v ^= four.z + four.w; }"});
    } else {
      pattern =
          one_of({"$v += $e;", "$v ^= $e;", "out[id * kSlots + $k] = $e;", "out[id * kSlots + $v % 8] += $e;",
                  "mine[$v % 8] = $e;", "tile[1][t] += $e;", "((unsigned char*)out)[id * kSlots * 4 + $v % 32] = $e;"});
    }
    return fill(pattern, place) + "\n";
  }

  std::mt19937 random_;
  bool is_free_;
};

}  // namespace

std::string random_program(std::uint32_t first_seed, std::uint32_t count) {
  std::string kernels(kPrologue);
  std::string main(kMainStart);
  for (std::uint32_t seed = first_seed; seed < first_seed + count; ++seed) {
    KernelWriter writer(seed);
    const std::string name = "seed_" + std::to_string(seed);
    kernels += "\n__global__ void " + name + std::string(kKernelStart) + writer.body();
    main += "  run(" + name + ", \"" + name + "\", " + writer.shapes() + ", in, out);\n";
  }
  return kernels + main + "}\n";
}

}  // namespace wg::test
