#include "cuda_backend/build/inputs/gpu_libraries.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/system/files.h"
#include "core/text/regex.h"

namespace wg::build {
namespace {

/// All but the title are regular expressions.
struct GpuLibrary {
  const char* title;
  const char* files;
  const char* functions;
  const char* headers;
  /// Where a user's own function could have such a name: the toolkit's file that has the real ones.
  const char* exporter = nullptr;
};

constexpr std::array kLibraries = {
    GpuLibrary{"", "cudart", "(__)?cuda[A-Z].*", "", "libcudart.so"},
    GpuLibrary{"the CUDA driver API", "cuda", "cu[A-Z].*", "", "stubs/libcuda.so"},
    GpuLibrary{"cuBLAS", "cublas(Lt)?", "cublas[A-Z].*", "cublas.*"},
    GpuLibrary{"cuFFT", "cufftw?", "cufft[A-Z].*", "cufft.*"},
    GpuLibrary{"cuRAND's host API", "curand", "curand[A-Z].*", ""},
    GpuLibrary{"cuSPARSE", "cusparse(Lt)?", "cusparse[A-Z].*", "cusparse.*"},
    GpuLibrary{"cuSOLVER", "cusolver(Mg)?", "cusolver[A-Z].*", "cusolver.*"},
    GpuLibrary{"cuDNN", "cudnn", "cudnn[A-Z].*", "cudnn.*"},
    GpuLibrary{"cuTENSOR", "cutensor", "cutensor[A-Z].*", "cutensor.*"},
    GpuLibrary{"cuFile", "cufile", "cuFile[A-Z].*", "cufile"},
    GpuLibrary{"NVRTC", "nvrtc(-builtins)?", "nvrtc[A-Z].*", "nvrtc"},
    GpuLibrary{"nvJitLink", "nvJitLink", "(__)?nvJitLink[A-Z].*", "nvJitLink"},
    GpuLibrary{"NCCL", "nccl", "nccl[A-Z].*", "nccl"},
    GpuLibrary{"NPP", "npp(c|s|i[a-z]*)", "npp[is]?[A-Z].*", "npp([is].*|core|defs)?"},
    GpuLibrary{"nvJPEG", "nvjpeg", "nvjpeg[A-Z].*", "nvjpeg"},
    GpuLibrary{"NVML", "nvidia-ml", "nvml[A-Z].*", "nvml"},
    GpuLibrary{"CUPTI", "cupti", "cupti[A-Z].*", "cupti.*"},
};

bool may_export(const GpuLibrary& library, const std::string& symbol, const Toolkit& toolkit) {
  if (library.exporter == nullptr) return true;
  const std::filesystem::path file = toolkit.runtime_folder / library.exporter;
  return !std::filesystem::exists(file) || read_file(file).find(symbol + '\0') != std::string::npos;
}

}  // namespace

bool is_gpu_library(std::string_view name) {
  return std::ranges::any_of(kLibraries, [name](const GpuLibrary& library) {
    const Regex pattern(fmt::format(R"((:?lib)?({})(_static)?(\.a|\.so[.0-9]*)?)", library.files));
    return pattern.matches(name);
  });
}

std::string GpuFeature::explanation() const {
  return library.empty()
             ? fmt::format("the CPU engine lacks {}; the GPU engine has it", name)
             : fmt::format("{} is part of {}, which the CPU engine lacks; the GPU engine has it", name, library);
}

std::optional<GpuFeature> missing_gpu_feature(const std::string& message, const Toolkit& toolkit) {
  // The headers rename some functions by version and by the kind of default stream.
  static const Regex kFunction(R"(undefined references? to (?:symbol )?[`']((\w+?)(?:_v\d)?(?:_pt..)?)['@])");
  static const Regex kHeader(R"(^((\w+)\.h): No such file)");
  std::optional<Regex::Groups> match = kFunction.find(message);
  const bool is_function = match.has_value();
  if (!is_function) match = kHeader.find(message);
  if (!match) return std::nullopt;
  for (const GpuLibrary& library : kLibraries) {
    if (Regex(is_function ? library.functions : library.headers).matches(match->at(2)) &&
        may_export(library, match->at(1), toolkit)) {
      return GpuFeature{match->at(is_function ? 2 : 1), library.title};
    }
  }
  return std::nullopt;
}

}  // namespace wg::build
