// The driver's functions that go with tensor maps, used well and badly.
#include <cuda.h>
#include <cudaTypedefs.h>

#include "show.h"

struct Map {
  CUtensorMapDataType type = CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
  cuuint32_t rank = 3;
  char* base = nullptr;
  cuuint64_t extents[6] = {64, 32, 4, 1, 1, 1};
  cuuint64_t strides[6] = {256, 8192, 32768, 32768, 32768, 32768};
  cuuint32_t box[6] = {8, 4, 2, 1, 1, 1};
  cuuint32_t steps[6] = {1, 1, 1, 1, 1, 1};
  CUtensorMapInterleave interleave = CU_TENSOR_MAP_INTERLEAVE_NONE;
  CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE;
  CUtensorMapL2promotion promotion = CU_TENSOR_MAP_L2_PROMOTION_NONE;
  CUtensorMapFloatOOBfill fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE;
};

CUtensorMap made;

const char* name_of(CUresult result) {
  const char* name = "?";
  cuGetErrorName(result, &name);
  return name;
}

CUresult encode(const Map& m, PFN_cuTensorMapEncodeTiled_v12000 function = cuTensorMapEncodeTiled) {
  return function(&made, m.type, m.rank, m.base, m.extents, m.strides, m.box, m.steps, m.interleave, m.swizzle,
                  m.promotion, m.fill);
}

#define DRIVER(...) printf("%s: %s\n", #__VA_ARGS__, name_of(__VA_ARGS__))
#define WITH(...)                                         \
  {                                                       \
    Map m = plain;                                        \
    __VA_ARGS__;                                          \
    printf("%s: %s\n", #__VA_ARGS__, name_of(encode(m))); \
  }

void maps(const Map& plain) {
  WITH(m.rank = 0);
  WITH(m.rank = 1);
  WITH(m.rank = 5);
  WITH(m.rank = 6);
  WITH(m.base += 8);
  WITH(m.base += 16);
  WITH(m.base = nullptr);
  WITH(m.base = (char*)&made);
  WITH(m.extents[1] = 0);
  WITH(m.extents[2] = 1ull << 32);
  WITH(m.extents[2] = (1ull << 32) + 1);
  WITH(m.strides[0] = 264);
  WITH(m.strides[0] = 16);
  WITH(m.strides[0] = 0);
  WITH(m.strides[1] = (1ull << 40) - 16);
  WITH(m.strides[1] = 1ull << 40);
  WITH(m.box[0] = 0);
  WITH(m.box[0] = 2);
  WITH(m.box[0] = 128);
  WITH(m.box[1] = 256);
  WITH(m.box[1] = 257);
  WITH(m.box[0] = 256, m.box[1] = 227, m.box[2] = 1);
  WITH(m.box[0] = 256, m.box[1] = 228, m.box[2] = 1);
  WITH(m.box[0] = 256, m.box[1] = 229, m.box[2] = 1);
  WITH(m.box[0] = 256, m.box[1] = 256, m.box[2] = 1);
  WITH(m.box[0] = 256, m.box[1] = 256, m.box[2] = 1, m.steps[1] = 2);
  WITH(m.steps[0] = 0);
  WITH(m.steps[0] = 2);
  WITH(m.steps[0] = 9);
  WITH(m.steps[1] = 0);
  WITH(m.steps[1] = 8);
  WITH(m.steps[1] = 9);
  WITH(m.swizzle = CU_TENSOR_MAP_SWIZZLE_32B);
  WITH(m.swizzle = CU_TENSOR_MAP_SWIZZLE_32B, m.box[0] = 16);
  WITH(m.swizzle = CU_TENSOR_MAP_SWIZZLE_64B, m.box[0] = 32);
  WITH(m.swizzle = CU_TENSOR_MAP_SWIZZLE_128B);
  WITH(m.swizzle = CU_TENSOR_MAP_SWIZZLE_128B, m.box[0] = 36);
  WITH(m.swizzle = CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B);
  WITH(m.swizzle = CUtensorMapSwizzle(7));
  WITH(m.interleave = CU_TENSOR_MAP_INTERLEAVE_16B);
  WITH(m.interleave = CU_TENSOR_MAP_INTERLEAVE_16B, m.rank = 2);
  WITH(m.interleave = CU_TENSOR_MAP_INTERLEAVE_16B, m.box[0] = 3);
  WITH(m.interleave = CU_TENSOR_MAP_INTERLEAVE_32B);
  WITH(m.interleave = CU_TENSOR_MAP_INTERLEAVE_32B, m.swizzle = CU_TENSOR_MAP_SWIZZLE_32B);
  WITH(m.interleave = CU_TENSOR_MAP_INTERLEAVE_32B, m.swizzle = CU_TENSOR_MAP_SWIZZLE_32B, m.base += 16);
  WITH(m.interleave = CU_TENSOR_MAP_INTERLEAVE_32B, m.swizzle = CU_TENSOR_MAP_SWIZZLE_32B, m.strides[0] = 272);
  WITH(m.interleave = CUtensorMapInterleave(3));
  WITH(m.promotion = CU_TENSOR_MAP_L2_PROMOTION_L2_256B);
  WITH(m.promotion = CUtensorMapL2promotion(4));
  WITH(m.fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA);
  WITH(m.fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA, m.type = CU_TENSOR_MAP_DATA_TYPE_INT32);
  WITH(m.type = CU_TENSOR_MAP_DATA_TYPE_UINT8);
  WITH(m.type = CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ);
  WITH(m.type = CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B, m.box[0] = 32);
  WITH(m.type = CUtensorMapDataType(16));
  const Map& m = plain;
  DRIVER(cuTensorMapEncodeTiled(&made, m.type, 1, m.base, m.extents, nullptr, m.box, m.steps, m.interleave, m.swizzle,
                                m.promotion, m.fill));
  DRIVER(cuTensorMapEncodeTiled((CUtensorMap*)((char*)&made + 8), m.type, 1, m.base, m.extents, m.strides, m.box, m.steps,
                                m.interleave, m.swizzle, m.promotion, m.fill));
  DRIVER(cuTensorMapReplaceAddress(&made, m.base + 32));
  VALUE(*(char**)&made - m.base);
  DRIVER(cuTensorMapReplaceAddress(&made, m.base + 4));
  VALUE(cudaGetLastError());
}

void entry_points(const Map& plain) {
  void* function = nullptr;
  cudaDriverEntryPointQueryResult found;
  SHOW(cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, cudaEnableDefault, &found));
  VALUE(found);
  DRIVER(encode(plain, (PFN_cuTensorMapEncodeTiled_v12000)function));
  SHOW(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault));
  DRIVER(encode(plain, (PFN_cuTensorMapEncodeTiled_v12000)function));
  SHOW(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 11000, cudaEnableDefault, &found));
  VALUE(found);
  VALUE(function == nullptr);
  SHOW(cudaGetDriverEntryPointByVersion("tensorMapOfMyOwn", &function, 12000, cudaEnableDefault, &found));
  VALUE(found);
  DRIVER(cuGetProcAddress("cuTensorMapEncodeTiled", &function, 12000, 0, nullptr));
  DRIVER(encode(plain, (PFN_cuTensorMapEncodeTiled_v12000)function));
}

int main() {
  DRIVER(cuInit(0));
  DRIVER(cuInit(1));
  CUdevice device = -1;
  int value = 0;
  DRIVER(cuDeviceGet(&device, 0));
  DRIVER(cuDeviceGet(&value, 99));
  DRIVER(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED, device));
  VALUE(value);
  for (int code : {0, 1, 2, 3, 4, 100, 101, 201, 400, 500, 700, 710, 716, 719, 801, 999, 12345}) {
    const char* words = "?";
    const CUresult result = cuGetErrorString(CUresult(code), &words);
    printf("%d: %d %s, %s\n", code, result, result == 0 ? name_of(CUresult(code)) : "", words != nullptr ? words : "null");
  }
  Map plain;
  cudaMalloc(&plain.base, 32768);
  maps(plain);
  entry_points(plain);
}
