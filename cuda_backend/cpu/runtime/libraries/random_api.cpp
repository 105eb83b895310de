// cuRAND's host API. The toolkit's own library can generate on the host, with the numbers that it gives on a GPU, so it
// does the work.
#include <fmt/format.h>

#include <cstring>

#include "cuda_backend/cpu/runtime/libraries/library_handles.h"
#include "cuda_backend/cpu/runtime/libraries/library_memory.h"
#include "cuda_backend/cpu/runtime/libraries/loaded_library.h"
#include "cuda_backend/cpu/runtime/serve.h"

namespace wg::engine::cpu {
namespace {

int random_status_for(cudaError_t error) {
  if (error == LibraryHandles::kNoHandle || error == cudaErrorInvalidValue) return CURAND_STATUS_NOT_INITIALIZED;
  return CURAND_STATUS_PREEXISTING_FAILURE;
}

std::string random_status_name(int status) {
#define WG_RANDOM_STATUS(name) \
  if (status == CURAND_STATUS_##name) return "CURAND_STATUS_" #name
  WG_RANDOM_STATUS(NOT_INITIALIZED);
  WG_RANDOM_STATUS(TYPE_ERROR);
  WG_RANDOM_STATUS(OUT_OF_RANGE);
  WG_RANDOM_STATUS(LENGTH_NOT_MULTIPLE);
  WG_RANDOM_STATUS(PREEXISTING_FAILURE);
  return fmt::format("cuRAND's status {}", status);
}

constexpr Library kRandom{random_status_for, random_status_name};

curandStatus_t serve_random(const std::function<void(Runtime&)>& body, FunctionName function = {}) {
  return static_cast<curandStatus_t>(serve_library(kRandom, Needs::Context, body, function));
}

/// Calls the toolkit's function, and fails the call as that does.
template <class... Arguments>
void call_toolkit(const char* name, Arguments... arguments) {
  static const LoadedLibrary kToolkit("libcurand.so", "cuRAND");
  const curandStatus_t status = kToolkit.function<curandStatus_t(Arguments...)>(name)(arguments...);
  if (status == CURAND_STATUS_LENGTH_NOT_MULTIPLE) {
    ApiCall::subject().cause =
        "The count must be even for a normal distribution, and a multiple of a quasirandom generator's dimensions.";
  }
  if (status != CURAND_STATUS_SUCCESS) throw LibraryFailure(status);
}

curandStatus_t create_generator(curandGenerator_t* handle, curandRngType_t type, bool is_for_host,
                                FunctionName function = {}) {
  const auto create = [&](Runtime& runtime) {
    require(handle != nullptr);
    Generator generator{.is_for_host = is_for_host};
    call_toolkit("curandCreateGeneratorHost", &generator.real, type);
    *handle = handles_of(runtime).generators.add(generator);
  };
  return serve_random(create, function);
}

template <class... Arguments>
curandStatus_t set_option(const char* name, curandGenerator_t handle, Arguments... arguments) {
  return serve_random(
      [&](Runtime& runtime) { call_toolkit(name, handles_of(runtime).generators.at(handle).real, arguments...); },
      name);
}

/// The generator moves on at the call, and the numbers arrive in the order of its stream.
template <class T, class... Arguments>
curandStatus_t generate(const char* name, curandGenerator_t handle, T* target, size_t count, Arguments... arguments) {
  const auto draw = [&](Runtime& runtime) {
    const Generator& generator = handles_of(runtime).generators.at(handle);
    if (generator.is_for_host) return call_toolkit(name, generator.real, target, count, arguments...);
    if (runtime.context().captures.of(runtime.key_of(library_stream(generator.stream))) != nullptr)
      refuse("The program", "cuRAND in a captured stream");
    const LibraryUse result{{address_of(target)}, {checked_size(count, sizeof(T)), 1, 1}, true};
    // If they have no room, the work says so.
    const Region* region = runtime.memory().find(result.rows.address);
    const bool fits = region != nullptr && region->holds(result.rows.address, result.extent.width);
    const auto numbers = std::make_shared<std::vector<T>>(fits ? count : 0);
    if (!numbers->empty()) {
      const PausableClock::Pause hold = runtime.host().hold_program();
      call_toolkit(name, generator.real, numbers->data(), count, arguments...);
    }
    if (count == 0) return;
    submit_library_work(runtime, generator.stream, result, [result, numbers](LibraryMemory& memory) {
      std::memcpy(memory.use("its numbers", result), numbers->data(), numbers->size() * sizeof(T));
    });
  };
  return serve_random(draw, name);
}

template <class... Arguments>
curandStatus_t ask_toolkit_for(const char* name, Arguments... arguments) {
  return serve_random([&](Runtime&) { call_toolkit(name, arguments...); }, name);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define WG_GENERATE(name, T)                                                               \
  curandStatus_t curandGenerate##name(curandGenerator_t handle, T* target, size_t count) { \
    return generate(__func__, handle, target, count);                                      \
  }
#define WG_GENERATE_NORMAL(name, T)                                                                          \
  curandStatus_t curandGenerate##name(curandGenerator_t handle, T* target, size_t count, T mean, T spread) { \
    return generate(__func__, handle, target, count, mean, spread);                                          \
  }
#define WG_OPTION(name, T) \
  curandStatus_t curandSet##name(curandGenerator_t handle, T value) { return set_option(__func__, handle, value); }
#define WG_TABLES(bits, T)                                                                   \
  curandStatus_t curandGetDirectionVectors##bits(curandDirectionVectors##bits##_t** vectors, \
                                                 curandDirectionVectorSet_t set) {           \
    return ask_toolkit_for(__func__, vectors, set);                                          \
  }                                                                                          \
  curandStatus_t curandGetScrambleConstants##bits(T** constants) { return ask_toolkit_for(__func__, constants); }

extern "C" {

curandStatus_t curandCreateGenerator(curandGenerator_t* handle, curandRngType_t type) {
  return create_generator(handle, type, false);
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t* handle, curandRngType_t type) {
  return create_generator(handle, type, true);
}

curandStatus_t curandDestroyGenerator(curandGenerator_t handle) {
  return serve_random([&](Runtime& runtime) {
    const Generator generator = handles_of(runtime).generators.at(handle);
    // NVIDIA's frees memory here, which waits for the GPU.
    if (!generator.is_for_host) {
      runtime.enter(Needs::Idle);
      runtime.host().waited_for_all();
    }
    call_toolkit("curandDestroyGenerator", generator.real);
    handles_of(runtime).generators.remove(handle);
  });
}

curandStatus_t curandSetStream(curandGenerator_t handle, cudaStream_t stream) {
  return serve_random([&](Runtime& runtime) { handles_of(runtime).generators.at(handle).stream = stream; });
}

WG_OPTION(PseudoRandomGeneratorSeed, unsigned long long)
WG_OPTION(GeneratorOffset, unsigned long long)
WG_OPTION(GeneratorOrdering, curandOrdering_t)
WG_OPTION(QuasiRandomGeneratorDimensions, unsigned)

curandStatus_t curandGenerateSeeds(curandGenerator_t handle) { return set_option(__func__, handle); }

WG_GENERATE(, unsigned)
WG_GENERATE(LongLong, unsigned long long)
WG_GENERATE(Uniform, float)
WG_GENERATE(UniformDouble, double)
WG_GENERATE_NORMAL(Normal, float)
WG_GENERATE_NORMAL(NormalDouble, double)
WG_GENERATE_NORMAL(LogNormal, float)
WG_GENERATE_NORMAL(LogNormalDouble, double)

curandStatus_t curandGeneratePoisson(curandGenerator_t handle, unsigned* target, size_t count, double mean) {
  return generate(__func__, handle, target, count, mean);
}

curandStatus_t curandGetVersion(int* version) { return ask_toolkit_for(__func__, version); }
curandStatus_t curandGetProperty(libraryPropertyType which, int* value) {
  return ask_toolkit_for(__func__, which, value);
}

WG_TABLES(32, unsigned)
WG_TABLES(64, unsigned long long)

}  // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

}  // namespace wg::engine::cpu
