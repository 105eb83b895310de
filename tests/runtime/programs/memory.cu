// Allocations, copies, fills and symbols, used well and badly.
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "show.h"

__device__ int counters[4] = {1, 2, 3, 4};
__constant__ float weights[8];
__device__ int* indirect;
int not_a_symbol;

__global__ void weigh(float* out) { out[threadIdx.x] = weights[threadIdx.x] * counters[threadIdx.x % 4]++; }
__global__ void increment(int* p) { p[threadIdx.x] += 1; }
__global__ void through_variable() { *indirect = 77; }

constexpr size_t kBytes = 1024;
constexpr auto kUp = cudaMemcpyHostToDevice;
constexpr auto kDown = cudaMemcpyDeviceToHost;
alignas(4096) char host[8192];
char other_host[8192];

int first_int(const void* device) {
  int value = -1;
  cudaMemcpy(&value, device, sizeof value, kDown);
  return value;
}

void describe(const char* name, const void* pointer) {
  cudaPointerAttributes a{};
  show(name, cudaPointerGetAttributes(&a, pointer));
  const auto relation = [&](const void* p) { return p == nullptr ? "null" : p == pointer ? "same" : "other"; };
  printf("  type %d, device %d, device pointer %s, host pointer %s\n", a.type, a.device, relation(a.devicePointer),
         relation(a.hostPointer));
}

void allocations() {
  char *p = host, *pinned = host;
  size_t free_before = 0, free_after = 0, total = 0;
  SHOW(cudaMalloc(&p, 0));
  VALUE(p == nullptr);
  SHOW(cudaMalloc((void**)nullptr, 4));
  p = host;
  SHOW(cudaMalloc(&p, size_t{1} << 42));
  VALUE(p == nullptr);
  SHOW(cudaMalloc(&p, size_t(-1)));
  SHOW(cudaMemGetInfo(&free_before, &total));
  SHOW(cudaMalloc(&p, 64 << 20));
  SHOW(cudaMemGetInfo(&free_after, &total));
  VALUE(free_before - free_after);
  VALUE(free_before <= total);
  SHOW(cudaMemGetInfo(nullptr, &total));
  VALUE(uintptr_t(p) % 256);
  describe("device memory", p + 5);
  describe("host memory", host);
  describe("null", nullptr);
  SHOW(cudaPointerGetAttributes(nullptr, p));
  SHOW(cudaFree(nullptr));
  SHOW(cudaFree(host));
  SHOW(cudaFree(p + 256));
  SHOW(cudaFreeHost(p));
  SHOW(cudaFree(p));
  SHOW(cudaFree(p));
  describe("freed memory", p);
  SHOW(cudaMemcpy(p, host, 4, kUp));
  SHOW(cudaMemcpy(host, p, 4, kDown));
  SHOW(cudaMemset(p, 0, 4));

  SHOW(cudaMallocHost(&pinned, 0));
  VALUE(pinned == nullptr);
  SHOW(cudaHostAlloc(&pinned, kBytes, 0x100));
  SHOW(cudaHostAlloc(&pinned, kBytes, cudaHostAllocPortable | cudaHostAllocWriteCombined));
  unsigned flags = 0;
  SHOW(cudaHostGetFlags(&flags, pinned + 8));
  VALUE(flags);
  SHOW(cudaHostGetFlags(&flags, host));
  SHOW(cudaFreeHost(pinned));
  SHOW(cudaMallocHost(&pinned, kBytes));
  SHOW(cudaHostGetFlags(&flags, pinned));
  VALUE(flags);
  describe("pinned memory", pinned + 5);
  SHOW(cudaHostGetDevicePointer(&p, pinned + 4, 0));
  VALUE(p == pinned + 4);
  *(int*)p = 41;
  LAUNCH(increment<<<1, 1>>>((int*)p));
  SHOW(cudaDeviceSynchronize());
  VALUE(*(int*)(pinned + 4));
  SHOW(cudaHostGetDevicePointer(&p, pinned, 1));
  SHOW(cudaHostGetDevicePointer(&p, host, 0));
  SHOW(cudaHostRegister(pinned, kBytes, 0));
  SHOW(cudaHostUnregister(pinned));
  SHOW(cudaFree(pinned));
  SHOW(cudaFreeHost(pinned + 8));
  SHOW(cudaFreeHost(host));
  SHOW(cudaFreeHost(nullptr));
  SHOW(cudaFreeHost(pinned));
  SHOW(cudaFreeHost(pinned));

  SHOW(cudaHostRegister(nullptr, 4096, 0));
  SHOW(cudaHostRegister(host, 0, 0));
  SHOW(cudaHostRegister(host, 4096, 0x100));
  SHOW(cudaHostRegister(host, 4096, cudaHostRegisterMapped));
  SHOW(cudaHostRegister(host + 64, 64, 0));
  describe("registered memory", host + 5);
  SHOW(cudaHostGetFlags(&flags, host));
  VALUE(flags);
  SHOW(cudaHostGetDevicePointer(&p, host, 0));
  LAUNCH(increment<<<1, 1>>>((int*)p));
  SHOW(cudaDeviceSynchronize());
  VALUE(*(int*)host);
  SHOW(cudaFreeHost(host));
  SHOW(cudaHostUnregister(host + 64));
  SHOW(cudaHostUnregister(host));
  SHOW(cudaHostUnregister(host));
  SHOW(cudaHostUnregister(nullptr));
}

void directions() {
  char *device, *pinned;
  cudaMalloc(&device, 2 * kBytes);
  cudaMallocHost(&pinned, 2 * kBytes);
  char* const places[] = {host, pinned, device};
  const char* const names[] = {"host", "pinned", "device"};
  for (int from = 0; from < 3; ++from) {
    for (int to = 0; to < 3; ++to) {
      for (int kind = cudaMemcpyHostToHost; kind <= cudaMemcpyDefault; ++kind) {
        const int mark = 100 * from + 10 * to + kind;
        cudaMemcpy(places[from], &mark, sizeof mark, cudaMemcpyDefault);
        char* target = places[to] + kBytes;
        const cudaError_t flat = cudaMemcpy(target, places[from], 4, cudaMemcpyKind(kind));
        int arrived = -1;
        cudaMemcpy(&arrived, target, sizeof arrived, cudaMemcpyDefault);
        const cudaError_t rows = cudaMemcpy2D(target, 8, places[from], 8, 4, 2, cudaMemcpyKind(kind));
        printf("%s to %s as kind %d: %s, %s, in 2-D %s\n", names[from], names[to], kind, cudaGetErrorName(flat),
               arrived == mark ? "arrived" : "lost", cudaGetErrorName(rows));
      }
    }
  }
  cudaFree(device);
  SHOW(cudaFreeHost(pinned));
}

void copies() {
  char *p, *q, *pinned;
  cudaMalloc(&p, 1000);
  cudaMalloc(&q, 4096);
  cudaMallocHost(&pinned, 1000);
  SHOW(cudaMemcpy(p, host, 4, cudaMemcpyKind(7)));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, kUp));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyKind(7)));
  SHOW(cudaMemcpy(nullptr, host, 4, kUp));
  SHOW(cudaMemcpy(p, nullptr, 4, kUp));
  SHOW(cudaMemcpy(nullptr, p, 4, kDown));
  SHOW(cudaMemcpy(p, host, 1000, kUp));
  SHOW(cudaMemcpy(p, host, 1001, kUp));
  SHOW(cudaMemcpy(host, p + 4, 1000, kDown));
  SHOW(cudaMemcpy(q, p, 4096, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(pinned, q, 1001, kDown));
  SHOW(cudaMemcpyAsync(p, host, 1001, kUp));
  SHOW(cudaMemset(p, 0x101, 1000));
  VALUE(first_int(p + 996));
  SHOW(cudaMemset(p, 0, 1001));
  SHOW(cudaMemset(nullptr, 0, 0));
  SHOW(cudaMemset(nullptr, 0, 4));
  SHOW(cudaMemset(host, 0, 4));
  SHOW(cudaMemset(pinned, 2, 4));
  SHOW(cudaMemsetAsync(p, 3, 4));
  SHOW(cudaMemcpyPeer(q, 0, p, 0, 4));
  SHOW(cudaMemcpyPeerAsync(q + 4, 0, p + 4, 0, 4));
  SHOW(cudaMemcpyPeer(q, 64, p, 0, 4));
  VALUE(first_int(q));
  VALUE(first_int(q + 4));
  VALUE(*(int*)pinned);
}

void print_bytes(const char* bytes, int count) {
  for (int i = 0; i < count; ++i) printf("%d%c", bytes[i], i + 1 < count ? ' ' : '\n');
}

void pitched() {
  char* p;
  size_t pitch = 1;
  for (size_t width : {0, 1, 512, 513, 5000}) {
    SHOW(cudaMallocPitch(&p, &pitch, width, 3));
    printf("  width %zu, pitch %zu, null %d\n", width, pitch, p == nullptr);
  }
  SHOW(cudaMallocPitch(&p, nullptr, 4, 4));
  SHOW(cudaMallocPitch(&p, &pitch, size_t{1} << 30, size_t{1} << 40));
  SHOW(cudaMallocPitch(&p, &pitch, 6, 4));
  for (int i = 0; i < 120; ++i) host[i] = i;
  SHOW(cudaMemcpy2D(p, pitch, host, 10, 6, 4, kUp));
  SHOW(cudaMemset2D(p + pitch + 1, pitch, 99, 2, 2));
  SHOW(cudaMemcpy2DAsync(other_host, 6, p, pitch, 6, 4, kDown));
  SHOW(cudaDeviceSynchronize());
  print_bytes(other_host, 24);
  SHOW(cudaMemcpy2D(p, pitch, host, 5, 6, 4, kUp));
  SHOW(cudaMemcpy2D(p, pitch, host, 5, 6, 1, kUp));
  SHOW(cudaMemcpy2D(p, pitch, host, 10, 6, 5, kUp));
  SHOW(cudaMemcpy2D(p, pitch, host, 10, 0, 4, kUp));
  SHOW(cudaMemcpy2D(p, pitch, host, 10, 6, 4, cudaMemcpyKind(7)));
  SHOW(cudaMemset2D(p, 4, 0, 6, 4));
  SHOW(cudaMemset2D(p, pitch, 0, 6, 5));
  SHOW(cudaMemset2DAsync(p, pitch, 0, 6, 0));

  cudaPitchedPtr volume{};
  SHOW(cudaMalloc3D(&volume, make_cudaExtent(4, 3, 2)));
  printf("  pitch %zu, %zu by %zu\n", volume.pitch, volume.xsize, volume.ysize);
  SHOW(cudaMemset3D(volume, 7, make_cudaExtent(4, 3, 2)));
  SHOW(cudaMemset3DAsync(volume, 8, make_cudaExtent(1, 2, 2)));
  SHOW(cudaMemset3D(volume, 7, make_cudaExtent(4, 3, 3)));
  SHOW(cudaMemset3D(volume, 7, make_cudaExtent(4, 4, 2)));
  cudaMemcpy3DParms up{}, down{};
  up.srcPtr = make_cudaPitchedPtr(host, 5, 5, 4);
  up.srcPos = make_cudaPos(1, 1, 1);
  up.dstPtr = volume;
  up.dstPos = make_cudaPos(2, 1, 0);
  up.extent = make_cudaExtent(2, 2, 2);
  up.kind = kUp;
  SHOW(cudaMemcpy3D(&up));
  down.srcPtr = volume;
  down.dstPtr = make_cudaPitchedPtr(other_host, 4, 4, 3);
  down.extent = make_cudaExtent(4, 3, 2);
  down.kind = kDown;
  SHOW(cudaMemcpy3DAsync(&down));
  SHOW(cudaDeviceSynchronize());
  print_bytes(other_host, 24);
  SHOW(down.extent = make_cudaExtent(5, 3, 2), cudaMemcpy3D(&down));
  SHOW(down.extent = make_cudaExtent(4, 4, 2), cudaMemcpy3D(&down));
  SHOW(down.extent = make_cudaExtent(4, 3, 3), cudaMemcpy3D(&down));
  SHOW(down.extent = make_cudaExtent(4, 3, 0), cudaMemcpy3D(&down));
  SHOW(up.srcPos = make_cudaPos(4, 0, 0), cudaMemcpy3D(&up));
  SHOW(up.srcPos = make_cudaPos(0, 3, 0), cudaMemcpy3D(&up));
  SHOW(up.srcPos = {}, up.srcPtr.ysize = 0, up.extent.depth = 1, cudaMemcpy3D(&up));
  SHOW(cudaMemcpy3D(nullptr));
}

void symbols() {
  const float given[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  int got[4] = {};
  float* out;
  void* address;
  size_t size;
  cudaMalloc(&out, sizeof given);
  SHOW(cudaMemcpyToSymbol(weights, given, sizeof given));
  SHOW(cudaMemcpyToSymbolAsync(weights, given + 7, 4, 4));
  LAUNCH(weigh<<<1, 4>>>(out));
  float weighed[4];
  SHOW(cudaMemcpy(weighed, out, sizeof weighed, kDown));
  printf("  %g %g %g %g\n", weighed[0], weighed[1], weighed[2], weighed[3]);
  SHOW(cudaMemcpyFromSymbol(got, counters, 8, 8));
  printf("  %d %d %d\n", got[0], got[1], got[2]);
  SHOW(cudaMemcpyFromSymbolAsync(out, counters, 4, 0, cudaMemcpyDeviceToDevice));
  VALUE(first_int(out));
  SHOW(cudaMemcpyToSymbol(indirect, &out, sizeof out, 0, cudaMemcpyDefault));
  LAUNCH(through_variable<<<1, 1>>>());
  VALUE(first_int(out));
  SHOW(cudaMemcpyToSymbol(weights, host, 33));
  SHOW(cudaMemcpyToSymbol(weights, host, 4, 32));
  SHOW(cudaMemcpyToSymbol(weights, host, 4, size_t(-2)));
  SHOW(cudaMemcpyToSymbol(weights, host, 4, 0, kDown));
  SHOW(cudaMemcpyToSymbol(weights, host, 4, 0, cudaMemcpyHostToHost));
  SHOW(cudaMemcpyFromSymbol(host, weights, 4, 0, kUp));
  SHOW(cudaMemcpyToSymbol(not_a_symbol, host, 4));
  SHOW(cudaMemcpyToSymbol(not_a_symbol, host, 0));
  SHOW(cudaMemcpyToSymbol("weights", host, 4));
  SHOW(cudaMemcpyToSymbol(&weights, host, 4));
  SHOW(cudaMemcpy(counters, host, 4, kUp));
  SHOW(cudaGetSymbolSize(&size, weights));
  VALUE(size);
  SHOW(cudaGetSymbolSize(&size, not_a_symbol));
  SHOW(cudaGetSymbolAddress(&address, not_a_symbol));
  SHOW(cudaGetSymbolAddress(&address, weights));
  VALUE(first_int(address));
  SHOW(cudaGetSymbolAddress(&address, counters));
  VALUE(first_int(address));
  describe("a variable", address);
  SHOW(cudaMemset(address, 0, 16));
  SHOW(cudaFree(address));
}

void pools() {
  cudaMemPool_t first, current, own;
  int *p, *q;
  uint64_t number = 5;
  int allowed = -1;
  SHOW(cudaDeviceGetDefaultMemPool(&first, 0));
  SHOW(cudaDeviceGetDefaultMemPool(&current, 64));
  SHOW(cudaDeviceGetMemPool(&current, 0));
  VALUE(first == current);
  SHOW(cudaMemPoolGetAttribute(first, cudaMemPoolAttrReleaseThreshold, &number));
  VALUE(number);
  SHOW(number = 1 << 20, cudaMemPoolSetAttribute(first, cudaMemPoolAttrReleaseThreshold, &number));
  SHOW(cudaMemPoolSetAttribute(first, cudaMemPoolAttrUsedMemCurrent, &number));
  SHOW(cudaMemPoolSetAttribute(first, cudaMemPoolAttrUsedMemHigh, &number));
  SHOW(cudaMemPoolGetAttribute(first, cudaMemPoolReuseAllowOpportunistic, &allowed));
  VALUE(allowed);
  SHOW(cudaMallocAsync(&p, 4096, 0));
  SHOW(cudaMallocAsync(&q, 1000, 0));
  SHOW(cudaMemsetAsync(p, 0, 4096));
  LAUNCH(increment<<<1, 32>>>(p));
  VALUE(first_int(p));
  SHOW(cudaFreeAsync(p, 0));
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaMemPoolGetAttribute(first, cudaMemPoolAttrUsedMemCurrent, &number));
  VALUE(number);
  SHOW(cudaMemPoolGetAttribute(first, cudaMemPoolAttrUsedMemHigh, &number));
  VALUE(number);
  SHOW(cudaFree(q));
  SHOW(cudaMallocAsync(&p, 0, 0));
  VALUE(p == nullptr);
  SHOW(cudaFreeAsync(nullptr, 0));
  SHOW(cudaFreeAsync(host, 0));
  SHOW(cudaMalloc(&p, 4));
  SHOW(cudaFreeAsync(p, 0));
  SHOW(cudaMemPoolTrimTo(first, 0));
  SHOW(cudaMemPoolDestroy(first));

  cudaMemPoolProps properties{};
  SHOW(cudaMemPoolCreate(&own, &properties));
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, 0};
  SHOW(cudaMemPoolCreate(&own, &properties));
  SHOW(cudaMallocFromPoolAsync(&p, 512, own, 0));
  SHOW(cudaDeviceSetMemPool(0, own));
  SHOW(cudaMallocAsync(&q, 512, 0));
  SHOW(cudaMemPoolGetAttribute(own, cudaMemPoolAttrUsedMemCurrent, &number));
  VALUE(number);
  SHOW(cudaFreeAsync(p, 0));
  SHOW(cudaMemPoolDestroy(own));
  SHOW(cudaFreeAsync(q, 0));
  SHOW(cudaDeviceGetMemPool(&current, 0));
  VALUE(first == current);
}

int main() {
  allocations();
  directions();
  copies();
  pitched();
  symbols();
  pools();
}
