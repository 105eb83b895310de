// Faulty host code: work that nothing orders, and memory that the host uses before it has waited.
#include <thread>

#include "bugs.h"

constexpr int kCount = 2048;
constexpr size_t kBytes = kCount * sizeof(float);

__global__ void fill(float* values) { values[thread_in_grid()] = 1; }
__global__ void twice(const float* values, float* out) { out[thread_in_grid()] = 2 * values[thread_in_grid()]; }
__global__ void fill_every_other(float* values) { values[2 * thread_in_grid()] = 1; }

cudaStream_t new_stream(unsigned flags = cudaStreamDefault) {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, flags);
  return stream;
}

cudaEvent_t new_event() {
  cudaEvent_t event;
  cudaEventCreate(&event);
  return event;
}

float* pinned() {
  float* host;
  cudaMallocHost(&host, kBytes);
  for (int i = 0; i < kCount; ++i) host[i] = i;
  return host;
}

template <bool kTwin>
void two_streams() {
  float *values = zeros(kCount), *out = fresh(kCount);
  const cudaStream_t first = new_stream(), second = kTwin ? first : new_stream();
  fill<<<8, 256, 0, first>>>(values);          // bug
  twice<<<8, 256, 0, second>>>(values, out);  // bug
}

template <bool kTwin>
void overwritten_while_read() {
  float *values = zeros(kCount), *out = fresh(kCount);
  const cudaStream_t first = new_stream(), second = new_stream();
  twice<<<8, 256, 0, first>>>(values, out);  // bug
  if (kTwin) cudaStreamSynchronize(first);
  fill<<<8, 256, 0, second>>>(values);  // bug
}

template <bool kTwin>
void chunks_overlap() {
  float* values = fresh(kCount);
  fill<<<4, 256, 0, new_stream()>>>(values);                            // bug
  fill<<<4, 256, 0, new_stream()>>>(values + (kTwin ? 1024 : 1023));  // bug
}

template <bool kTwin>
void same_halves() {
  float* values = zeros(kCount);
  fill_every_other<<<4, 256, 0, new_stream()>>>(values);                    // bug
  fill_every_other<<<4, 256, 0, new_stream()>>>(values + (kTwin ? 1 : 0));  // bug
}

template <bool kTwin>
void event_recorded_too_early() {
  float *values = zeros(kCount), *out = fresh(kCount);
  const cudaStream_t first = new_stream(), second = new_stream();
  const cudaEvent_t done = new_event();
  if (!kTwin) cudaEventRecord(done, first);
  fill<<<8, 256, 0, first>>>(values);  // bug
  if (kTwin) cudaEventRecord(done, first);
  cudaStreamWaitEvent(second, done);
  twice<<<8, 256, 0, second>>>(values, out);  // bug
}

template <bool kTwin>
void non_blocking_stream() {
  float *values = fresh(kCount), *out = fresh(kCount);
  const cudaStream_t stream = new_stream(kTwin ? cudaStreamDefault : cudaStreamNonBlocking);
  cudaMemset(values, 0, kBytes);               // bug
  twice<<<8, 256, 0, stream>>>(values, out);  // bug
}

template <bool kTwin>
void kernel_before_its_input() {
  float *host = pinned(), *values = zeros(kCount), *out = fresh(kCount);
  const cudaStream_t copies = new_stream(), kernels = new_stream();
  const cudaEvent_t arrived = new_event();
  cudaMemcpyAsync(values, host, kBytes, cudaMemcpyHostToDevice, copies);  // bug
  cudaEventRecord(arrived, copies);
  if (kTwin) cudaStreamWaitEvent(kernels, arrived);
  twice<<<8, 256, 0, kernels>>>(values, out);  // bug
}

template <bool kTwin>
void copy_before_its_kernel() {
  float *host = pinned(), *values = zeros(kCount);
  const cudaStream_t kernels = new_stream(), copies = kTwin ? nullptr : new_stream();
  fill<<<8, 256, 0, kernels>>>(values);                                    // bug
  cudaMemcpyAsync(host, values, kBytes, cudaMemcpyDeviceToHost, copies);  // bug
}

template <bool kTwin>
void result_read_too_early() {
  float *host = pinned(), *values = filled(kCount);
  const cudaStream_t stream = new_stream();
  cudaMemcpyAsync(host, values, kBytes, cudaMemcpyDeviceToHost, stream);  // bug
  while (kTwin && cudaStreamQuery(stream) == cudaErrorNotReady) continue;
  printf("%g\n", host[1500]);  // bug
}

template <bool kTwin>
void wrong_stream_awaited() {
  float *host = pinned(), *values = filled(kCount);
  const cudaStream_t first = new_stream(), second = new_stream();
  cudaMemcpyAsync(host, values, kBytes, cudaMemcpyDeviceToHost, first);  // bug
  cudaStreamSynchronize(kTwin ? first : second);
  printf("%g\n", host[0]);  // bug
}

template <bool kTwin>
void source_reused_too_early() {
  float *host = pinned(), *values = fresh(kCount);
  cudaMemcpyAsync(values, host, kBytes / 2 + 16, cudaMemcpyHostToDevice, new_stream());  // bug
  // Reading the source is fine, and so is writing beside it, in the same page.
  host[kCount / 2 + (kTwin ? 4 : 3)] = host[1];  // bug
}

template <bool kTwin>
void two_host_threads() {
  float *values = zeros(kCount), *out = fresh(kCount);
  std::thread([&] {
    fill<<<8, 256, 0, cudaStreamPerThread>>>(values);  // bug
    if (kTwin) cudaStreamSynchronize(cudaStreamPerThread);
  }).join();
  twice<<<8, 256, 0, cudaStreamPerThread>>>(values, out);  // bug
}

int main(int argc, char** argv) {
  return run_bug({HOST_BUG(two_streams), HOST_BUG(overwritten_while_read), HOST_BUG(chunks_overlap),
                  HOST_BUG(same_halves), HOST_BUG(event_recorded_too_early), HOST_BUG(non_blocking_stream),
                  HOST_BUG(kernel_before_its_input), HOST_BUG(copy_before_its_kernel), HOST_BUG(result_read_too_early),
                  HOST_BUG(wrong_stream_awaited), HOST_BUG(source_reused_too_early), HOST_BUG(two_host_threads)},
                 argc, argv);
}
