#include "cuda_backend/build/inputs/gpu_libraries.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/system/files.h"
#include "core/text/regex.h"

namespace wg::build {
namespace {

constexpr std::array kLibraries = {
    GpuLibrary{"", "cudart", "(__)?cuda[A-Z].*", "", "", true, "libcudart.so"},
    GpuLibrary{"the CUDA driver API", "cuda", "cu[A-Z].*", "", "", true, "stubs/libcuda.so"},
    GpuLibrary{"cuBLAS", "cublas cublasLt", "cublas[A-Z].*|CUBLAS(LT|XT)?_.*", "", "libcublas-dev", true},
    GpuLibrary{"cuFFT", "cufft cufftw", "cufft[A-Z].*", "cufft(w|Xt)?", "libcufft-dev"},
    GpuLibrary{"cuRAND's host API", "curand", "curand[A-Z].*", "curand(_kernel)?", "libcurand-dev", true},
    GpuLibrary{"cuSPARSE", "cusparse", "cusparse[A-Z].*", "cusparse(_v2)?", "libcusparse-dev"},
    GpuLibrary{"cuSOLVER", "cusolver cusolverMg", "cusolver[A-Z].*", "cusolver(Dn|Sp|Rf|Mg|_common)",
               "libcusolver-dev"},
    GpuLibrary{"cuDNN", "cudnn", "cudnn[A-Z].*", "cudnn", "libcudnn-dev"},
    GpuLibrary{"cuTENSOR", "cutensor", "cutensor[A-Z].*", "cutensor", "cutensor"},
    GpuLibrary{"cuFile", "cufile", "cuFile[A-Z].*", "cufile", "libcufile-dev"},
    GpuLibrary{"NVRTC", "nvrtc nvrtc-builtins", "nvrtc[A-Z].*", "nvrtc", "cuda-nvrtc-dev"},
    GpuLibrary{"nvJitLink", "nvJitLink", "(__)?nvJitLink[A-Z].*", "nvJitLink", "libnvjitlink-dev"},
    GpuLibrary{"NCCL", "nccl", "nccl[A-Z].*", "nccl", "nccl"},
    GpuLibrary{"NPP", "nppc npps nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc", "npp[is]?[A-Z].*",
               "npp([is].*|core|defs)?", "libnpp-dev"},
    GpuLibrary{"nvJPEG", "nvjpeg", "nvjpeg[A-Z].*", "nvjpeg", "libnvjpeg-dev"},
    GpuLibrary{"NVML", "nvidia-ml", "nvml[A-Z].*", "nvml", "cuda-nvml-dev"},
    GpuLibrary{"CUPTI", "cupti", "cupti[A-Z].*", "cupti.*", "cuda-cupti-dev"},
};

bool may_export(const GpuLibrary& library, const std::string& symbol, const Toolkit& toolkit) {
  if (library.exporter == nullptr) return true;
  const std::filesystem::path file = toolkit.runtime_folder / library.exporter;
  return !std::filesystem::exists(file) || read_file(file).find(symbol + '\0') != std::string::npos;
}

/// The name of cuBLAS's that the compiler does not know, if that can be because it has read the stand-ins. One that
/// they have is only missing its #include.
std::optional<std::string> name_beyond_own_headers(const std::string& message, const Toolkit& toolkit) {
  static const Regex kUnknown(
      R"(^(?:identifier "|'|implicit declaration of function '|unknown type name ')((?:cublas|CUBLAS)\w+))"
      R"((?:" is undefined|' was not declared|' does not name|' has not been declared|' undeclared|'(?:$|;| \[)))");
  const std::optional<Regex::Groups> match = kUnknown.find(message);
  if (!match || toolkit.has_header("cublas_api.h")) return std::nullopt;
  const Regex name("\\b" + match->at(1) + "\\b");
  std::error_code ignored;
  for (const std::filesystem::path& header : std::filesystem::directory_iterator(own_header_folder(), ignored)) {
    if (name.is_in(read_file(header))) return std::nullopt;
  }
  return match->at(1);
}

}  // namespace

const GpuLibrary* gpu_library_of(std::string_view name) {
  static const Regex kFile(R"((?::?lib)?([\w-]+?)(?:_static)?(?:\.a|\.so[.0-9]*)?)");
  const std::optional<Regex::Groups> match = kFile.match(name);
  if (!match) return nullptr;
  const auto found = std::ranges::find_if(kLibraries, [&](const GpuLibrary& library) {
    return fmt::format(" {} ", library.files).find(" " + match->at(1) + " ") != std::string::npos;
  });
  return found == kLibraries.end() ? nullptr : &*found;
}

std::string GpuFeature::need() const { return library->is_partly_supplied ? name : library->title; }

std::string GpuFeature::explanation() const {
  return library->is_partly_supplied
             ? fmt::format("the CPU engine lacks {}", name)
             : fmt::format("{} is part of {}, which the CPU engine lacks", name, library->title);
}

std::optional<GpuFeature> missing_gpu_feature(const std::string& message, const Toolkit& toolkit) {
  // The headers rename some functions by version and by the kind of default stream.
  static const Regex kFunction(R"(undefined references? to (?:symbol )?[`']((\w+?)(?:_v\d)?(?:_pt..)?)(?:@.*)?')");
  static const Regex kHeader(R"(^((\w+)\.h): No such file)");
  const std::optional<Regex::Groups> header = kHeader.find(message);
  std::optional<Regex::Groups> match = header ? header : kFunction.find(message);
  if (const std::optional<std::string> name = name_beyond_own_headers(message, toolkit)) match.emplace(3, *name);
  if (!match) return std::nullopt;
  for (const GpuLibrary& library : kLibraries) {
    if (Regex(header ? library.headers : library.functions).matches(match->at(2)) &&
        may_export(library, match->at(1), toolkit)) {
      return GpuFeature{match->at(header ? 1 : 2), &library};
    }
  }
  return std::nullopt;
}

std::optional<std::string> missing_gpu_file(const std::string& message) {
  static const Regex kFile(R"(^cannot find -l([\w-]+))");
  const std::optional<Regex::Groups> match = kFile.find(message);
  return match && gpu_library_of(match->at(1)) != nullptr ? std::optional(match->at(1)) : std::nullopt;
}

std::filesystem::path own_header_folder() { return data_folder() / "include"; }

}  // namespace wg::build
