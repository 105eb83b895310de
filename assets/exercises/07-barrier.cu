/* exercise
title = "Wait for the others"
task = """
Each block reverses its 128 elements through shared memory. It may give the right answer by luck, but it has a race. Repair it.
"""
hints = [
  "Thread 0 reads what thread 127 writes. They are in different warps: which comes first?",
  "`__syncthreads()` holds each thread until the whole block has got there.",
]
sizes = ["128", "1024"]
*/
__global__ void mirror(const int* in, int* out) {
  __shared__ int tile[128];
  int t = threadIdx.x;
  int i = blockIdx.x * 128 + t;
  tile[t] = in[i];
#ifndef START
  __syncthreads();
#endif
  out[i] = tile[127 - t];
}

// n is a multiple of 128.
void solve(const int* in, int* out, int n) {
  mirror<<<n / 128, 128>>>(in, out);
}

// harness
#include "exercise.h"

int main(int argc, char** argv) {
  int n = size_argument(argc, argv, 1);
  int* out = new_output<int>(n);
  solve(new_input<int>(n, 100), out, n);
  hand_in(out, n);
}
