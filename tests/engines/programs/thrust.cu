// Library code with PTX: its kernels are counted like any other.
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>

#include <cstdio>

int main() {
  thrust::device_vector<int> values(50000);
  thrust::sequence(values.begin(), values.end());
  const int sum = thrust::reduce(values.begin(), values.end());
  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  printf("%d %d\n", sum, static_cast<int>(values.back()));
}
