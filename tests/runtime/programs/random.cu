// cuRAND's host API: every generator's numbers, over several calls, and its errors.
#include <curand.h>

#include <vector>

#include "show.h"

constexpr size_t kCount = 10000;
void* numbers;

template <class T>
std::vector<T> fetched(size_t count) {
  std::vector<T> values(count);
  cudaMemcpy(values.data(), numbers, count * sizeof(T), cudaMemcpyDeviceToHost);
  return values;
}

/// Every bit counts.
void show_bits(const char* what, curandStatus_t status, size_t words) {
  unsigned hash = 0;
  for (unsigned word : fetched<unsigned>(status == CURAND_STATUS_SUCCESS ? words : 0)) hash = hash * 31 + word;
  printf("  %s: %d %08x\n", what, status, hash);
}

/// A GPU's logarithms and sines differ from the host's in the last digits.
template <class T>
void show_roughly(const char* what, curandStatus_t status, size_t count) {
  const std::vector<T> values = fetched<T>(count);
  if (status != CURAND_STATUS_SUCCESS) return void(printf("  %s: %d\n", what, status));
  printf("  %s: %.3f %.3f %.3f %.3f\n", what, double(values[0]), double(values[1]), double(values[count / 2]),
         double(values[count - 1]));
}

void draw(curandRngType_t type) {
  curandGenerator_t generator;
  printf("generator %d: %d", type, curandCreateGenerator(&generator, type));
  printf(" %d\n", curandSetPseudoRandomGeneratorSeed(generator, 1234));
  show_bits("bits", curandGenerate(generator, (unsigned*)numbers, kCount), kCount);
  show_bits("uniform", curandGenerateUniform(generator, (float*)numbers, 777), 777);
  show_bits("uniform again", curandGenerateUniform(generator, (float*)numbers, kCount), kCount);
  show_roughly<double>("doubles", curandGenerateUniformDouble(generator, (double*)numbers, kCount), kCount);
  show_roughly<float>("normal", curandGenerateNormal(generator, (float*)numbers, kCount, 1, 2), kCount);
  show_roughly<double>("normal doubles", curandGenerateNormalDouble(generator, (double*)numbers, kCount, 0, 1), kCount);
  show_roughly<float>("log-normal", curandGenerateLogNormal(generator, (float*)numbers, kCount, 0, 0.5), kCount);
  show_bits("long", curandGenerateLongLong(generator, (unsigned long long*)numbers, 100), 200);
  printf("  offset: %d\n", curandSetGeneratorOffset(generator, 5000));
  show_bits("after it", curandGenerateUniform(generator, (float*)numbers, kCount), kCount);
  show_roughly<unsigned>("Poisson", curandGeneratePoisson(generator, (unsigned*)numbers, kCount, 4.5), kCount);
  show_roughly<float>("an odd count", curandGenerateNormal(generator, (float*)numbers, 7, 0, 1), 7);
  curandDestroyGenerator(generator);
}

int main() {
  cudaMalloc(&numbers, kCount * sizeof(double));
  for (curandRngType_t type : {CURAND_RNG_PSEUDO_DEFAULT, CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_RNG_PSEUDO_MRG32K3A,
                               CURAND_RNG_PSEUDO_MTGP32, CURAND_RNG_PSEUDO_MT19937, CURAND_RNG_QUASI_SOBOL32,
                               CURAND_RNG_QUASI_SCRAMBLED_SOBOL64}) {
    draw(type);
  }
  curandGenerator_t generator;
  VALUE(curandCreateGenerator(&generator, curandRngType_t(7)));
  VALUE(curandGenerateUniform(nullptr, (float*)numbers, 4));

  cudaStream_t stream;
  cudaStreamCreate(&stream);
  VALUE(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_XORWOW));
  VALUE(curandSetStream(generator, stream));
  VALUE(curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_SEEDED));
  VALUE(curandGenerateSeeds(generator));
  show_bits("seeded", curandGenerate(generator, (unsigned*)numbers, kCount), kCount);
  VALUE(curandGenerate(generator, (unsigned*)numbers, 0));
  VALUE(curandDestroyGenerator(generator));

  float on_host[4];
  VALUE(curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_DEFAULT));
  VALUE(curandGenerateUniform(generator, on_host, 4));
  printf("%.9g %.9g\n", on_host[0], on_host[3]);
}
