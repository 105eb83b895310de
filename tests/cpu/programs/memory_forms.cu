// Every form of load, store, atomic and address conversion that the CPU engine decodes.
#include "forms.h"

__constant__ __align__(16) U constants[256];
__device__ __align__(16) U globals[256];
__device__ int seven = 7;
__device__ int* pointer = &seven;
__device__ const char* words[] = {"one", "two"};
__constant__ double halves[3] = {0.5, -1.5};
struct __attribute__((packed)) Packed { char letter; int* where; };
__device__ Packed packed = {'x', &seven};

struct alignas(16) Argument { U words[128]; };

// Each thread has 16 bytes in each space, and `p` is their address in that space or a generic one.
#define PLACES                                                                                             \
  __shared__ __align__(16) U tile[256];                                                                    \
  __align__(16) U mine[16];                                                                                \
  const U t = threadIdx.x;                                                                                 \
  W* out = results + t;                                                                                    \
  const auto reset = [&] {                                                                                 \
    for (U i = 0; i < 4; ++i) globals[4 * t + i] = tile[4 * t + i] = mine[t % 4 * 4 + i] = scramble(4 * t + i); \
  };                                                                                                       \
  reset();                                                                                                 \
  U* const generic[] = {globals + 4 * t, tile + 4 * t, mine + t % 4 * 4, constants + 4 * t};               \
  const W global = __cvta_generic_to_global(generic[0]), shared = __cvta_generic_to_shared(generic[1]);    \
  const W local = __cvta_generic_to_local(generic[2]), constant = __cvta_generic_to_constant(generic[3]);  \
  const auto keep = [&](W value) { *out = value, out += 32; }

#define LOAD(form, T, kind, p)                                                  \
  {                                                                             \
    T v;                                                                        \
    asm volatile("ld" form " %0, [%1+8];" : "=" kind(v) : "l"(p) : "memory");   \
    keep(as_bits(v));                                                           \
  }
#define LOAD2(form, T, kind, p)                                                                     \
  {                                                                                                 \
    T v[2];                                                                                         \
    asm volatile("ld" form " {%0, %1}, [%2];" : "=" kind(v[0]), "=" kind(v[1]) : "l"(p) : "memory"); \
    for (T each : v) keep(as_bits(each));                                                           \
  }
#define LOAD4(form, T, kind, p)                                                                              \
  {                                                                                                          \
    T v[4];                                                                                                  \
    asm volatile("ld" form " {%0, %1, %2, %3}, [%4];"                                                        \
                 : "=" kind(v[0]), "=" kind(v[1]), "=" kind(v[2]), "=" kind(v[3]) : "l"(p) : "memory");      \
    for (T each : v) keep(as_bits(each));                                                                    \
  }
#define STORE(form, T, kind, p) asm volatile("st" form " [%1+8], %0;" ::kind(value<T>(0)), "l"(p) : "memory"); check();
#define STORE2(form, T, kind, p) \
  asm volatile("st" form " [%2], {%0, %1};" ::kind(value<T>(1)), kind(value<T>(2)), "l"(p) : "memory"); check();
#define STORE4(form, T, kind, p)                                                                              \
  asm volatile("st" form " [%4], {%0, %1, %2, %3};" ::kind(value<T>(3)), kind(value<T>(4)), kind(value<T>(5)), \
               kind(value<T>(6)), "l"(p) : "memory"); check();

template <class T> __device__ W as_bits(T v) {
  W bits = 0;
  memcpy(&bits, &v, sizeof v);
  return bits;
}

template <class T> __device__ T value(U salt) {
  const W bits = W(scramble(threadIdx.x + 99 * salt)) << 32 | scramble(threadIdx.x * 7 + salt);
  T v;
  memcpy(&v, &bits, sizeof v);
  return v;
}

// Narrow types go into registers of every width.
#define NARROW(DO, space, p)                                                                                  \
  DO(space ".u8", short, "h", p) DO(space ".s8", short, "h", p) DO(space ".b8", U, "r", p) DO(space ".s8", U, "r", p) \
  DO(space ".u8", W, "l", p) DO(space ".s8", W, "l", p) DO(space ".b16", short, "h", p) DO(space ".u16", U, "r", p)   \
  DO(space ".s16", U, "r", p) DO(space ".s16", W, "l", p) DO(space ".b32", U, "r", p) DO(space ".u32", W, "l", p)     \
  DO(space ".s32", W, "l", p) DO(space ".f32", float, "f", p)
#define WIDE(DO, space, p) \
  DO(space ".b64", W, "l", p) DO(space ".u64", W, "l", p) DO(space ".s64", W, "l", p) DO(space ".f64", double, "d", p)
#define ALL(DO, space, p)                                            \
  NARROW(DO, space, p) WIDE(DO, space, p) NARROW(DO##2, space ".v2", p) WIDE(DO##2, space ".v2", p) NARROW(DO##4, space ".v4", p)

#define LOADS(name, space, p) __global__ void name() { PLACES; ALL(LOAD, space, p) }
LOADS(global_loads, ".global", global)
LOADS(shared_loads, ".shared", shared)
LOADS(local_loads, ".local", local)
LOADS(constant_loads, ".const", constant)
LOADS(generic_loads, "", generic[t % 4])

#define CHECKED(which)                                                               \
  const auto check = [&] {                                                           \
    keep(((volatile W*)generic[which])[0] * 3 + ((volatile W*)generic[which])[1]);   \
    reset();                                                                         \
  }
#define STORES(name, space, p, which) __global__ void name() { PLACES; CHECKED(which); ALL(STORE, space, p) }
STORES(global_stores, ".global", global, 0)
STORES(shared_stores, ".shared", shared, 1)
STORES(local_stores, ".local", local, 2)
STORES(generic_stores, "", generic[t % 3], t % 3)

__global__ void qualifiers() {
  PLACES;
  CHECKED(0);
#define BOTH(load, store) LOAD(load ".u32", U, "r", global) STORE(store ".u32", U, "r", global)
  BOTH(".global.nc", ".global.wb") BOTH(".global.ca", ".global.cg") BOTH(".global.cg", ".global.cs")
  BOTH(".global.cs", ".global.wt") BOTH(".global.lu", ".weak.global") BOTH(".global.cv", ".volatile.global")
  BOTH(".volatile.global", ".relaxed.cta.global") BOTH(".relaxed.gpu.global", ".release.gpu.global")
  BOTH(".acquire.sys.global", ".release.sys.global") BOTH(".global.L1::evict_last", ".global.L1::no_allocate")
  BOTH(".global.L2::128B", ".global") BOTH("u.global", ".global")
  LOAD(".shared::cta.u32", U, "r", shared) LOAD(".volatile.shared.u32", U, "r", shared)
  asm volatile("prefetch.global.L2 [%0]; membar.cta; membar.gl; membar.sys; fence.sc.gpu; fence.acq_rel.cta; nanosleep.u32 1;" ::"l"(global));
  U low;
  asm volatile("ld.shared.u32 %0, [%1+-4];" : "=r"(low) : "r"(U(shared) + 8));
  keep(low);
}

// Each lane has a word of its own here. The arithmetic is measured elsewhere.
#define ATOM(form, T, kind, p)                                                                        \
  {                                                                                                   \
    T old;                                                                                            \
    asm volatile("atom" form " %0, [%1+8], %2;" : "=" kind(old) : "l"(p), kind(value<T>(1)) : "memory"); \
    keep(as_bits(old));                                                                               \
    check();                                                                                          \
  }
#define RED(form, T, kind, p) asm volatile("red" form " [%0+8], %1;" ::"l"(p), kind(value<T>(1)) : "memory"); check();
#define CAS(form, T, kind, p)                                                                         \
  {                                                                                                   \
    T old;                                                                                            \
    const T expected = t % 2 ? T(((W*)generic[0])[1]) : T(5);                                         \
    asm volatile("atom" form " %0, [%1+8], %2, %3;" : "=" kind(old) : "l"(p), kind(expected), kind(value<T>(1)) : "memory"); \
    keep(as_bits(old));                                                                               \
    check();                                                                                          \
  }
#define UPDATES(DO, space, p)                                                                         \
  DO(space ".add.u32", U, "r", p) DO(space ".add.u64", W, "l", p) DO(space ".min.s32", U, "r", p)      \
  DO(space ".max.u64", W, "l", p) DO(space ".inc.u32", U, "r", p) DO(space ".dec.u32", U, "r", p)      \
  DO(space ".and.b32", U, "r", p) DO(space ".or.b64", W, "l", p) DO(space ".xor.b32", U, "r", p)       \
  DO(".relaxed.gpu" space ".add.s32", U, "r", p) DO(".release.sys" space ".add.u32", U, "r", p)
#define ATOMICS(name, space, p, which)                                                                \
  __global__ void name() {                                                                            \
    PLACES;                                                                                           \
    CHECKED(which);                                                                                   \
    UPDATES(ATOM, space, p) UPDATES(RED, space, p) ATOM(".acq_rel.cta" space ".exch.b32", U, "r", p)   \
    CAS(space ".cas.b16", short, "h", p) CAS(".acquire" space ".cas.b32", U, "r", p) CAS(space ".cas.b64", W, "l", p) \
  }
ATOMICS(global_atomics, ".global", global, 0)
ATOMICS(shared_atomics, ".shared", shared, 1)
ATOMICS(generic_atomics, "", generic[t % 2], t % 2)

__global__ void spaces(const __grid_constant__ Argument argument, int one) {
  PLACES;
  const U* places[] = {generic[0], generic[1], generic[2], generic[3], argument.words + t};
  const U* p = places[t * one % 5];
  keep(__isShared(p) + 2 * __isLocal(p) + 4 * __isConstant(p) + 8 * __isGlobal(p));
  keep(*p);
  keep(*(U*)__cvta_global_to_generic(global) + *(U*)__cvta_shared_to_generic(shared));
  keep(*(U*)__cvta_local_to_generic(local) + *(U*)__cvta_constant_to_generic(constant));
}

__global__ void arguments(signed char a, unsigned short b, Argument c, float d, long long e, bool f, short2 g, double h) {
  const U t = threadIdx.x;
  const W all[] = {W(a), b, c.words[3], c.words[t * 3], as_bits(d), W(e), f, W(g.x), W(g.y), as_bits(h)};
  for (U i = 0; i < 10; ++i) results[32 * i + t] = all[i];
}

__global__ void initialisers() {
  const U t = threadIdx.x;
  results[t] = *pointer + 10 * words[t % 2][t % 3] + 10000 * *packed.where + packed.letter;
  results[32 + t] = as_bits(halves[t % 3]);
}

// A block sees its own stores at once, whatever their widths.
__global__ void own_stores(unsigned char* bytes) {
  bytes += blockIdx.x * 512;
  const U t = threadIdx.x;
  ((U*)bytes)[t] = scramble(t);
  __syncthreads();
  if (t % 3 == 0) bytes[t * 2 + 1] = t;
  __syncthreads();
  results[blockIdx.x * 64 + t] = ((W*)bytes)[63 - t];
}

int main() {
  Argument argument;
  for (U i = 0; i < 128; ++i) argument.words[i] = scramble(i + 500);
  cudaMemcpyToSymbol(constants, &argument, sizeof argument);
  RUN(global_loads, 1, 32);
  RUN(shared_loads, 1, 32);
  RUN(local_loads, 1, 32);
  RUN(constant_loads, 1, 32);
  RUN(generic_loads, 1, 32);
  RUN(global_stores, 1, 32);
  RUN(shared_stores, 1, 32);
  RUN(local_stores, 1, 32);
  RUN(generic_stores, 1, 29);
  RUN(qualifiers, 1, 1);
  RUN(global_atomics, 1, 32);
  RUN(shared_atomics, 1, 32);
  RUN(generic_atomics, 1, 32);
  RUN(spaces, 1, 32, argument, 1);
  RUN(arguments, 1, 32, -3, 65000, argument, -1.5f, -(1LL << 40), true, make_short2(-2, 9), 1e300);
  RUN(initialisers, 1, 32);
  unsigned char* bytes;
  cudaMalloc(&bytes, 4 * 512);
  cudaMemset(bytes, 0x55, 4 * 512);
  RUN(own_stores, 4, 64, bytes);
}
