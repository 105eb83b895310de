// The runtime's functions for CUDA arrays, and for the texture and surface objects that kernels reach them through.
#include <algorithm>

#include "cuda_backend/cpu/runtime/serve.h"

namespace wg::engine::cpu {
namespace {

TexelFormat format_of(const cudaChannelFormatDesc& given) {
  require(given.f != cudaChannelFormatKindNone, cudaErrorInvalidChannelDescriptor);
  if (static_cast<unsigned>(given.f) > cudaChannelFormatKindFloat)
    refuse("The program", "a packed, normalized or compressed cudaChannelFormatKind");
  const std::array bits{given.x, given.y, given.z, given.w};
  const auto end = std::ranges::find_if(bits, [&](int each) { return each != given.x; });
  const auto channels = static_cast<std::uint32_t>(end - bits.begin());
  const bool is_float = given.f == cudaChannelFormatKindFloat;
  require(channels != 3 && std::all_of(end, bits.end(), [](int each) { return each == 0; }) &&
              (given.x == 32 || given.x == 16 || (given.x == 8 && !is_float)),
          cudaErrorInvalidChannelDescriptor);
  return {is_float                                 ? TexelFormat::Kind::Float
          : given.f == cudaChannelFormatKindSigned ? TexelFormat::Kind::Signed
                                                   : TexelFormat::Kind::Unsigned,
          channels, static_cast<std::uint32_t>(given.x / 8)};
}

/// With the three sizes that a texture has: a missing height or depth is 1.
Image image_of(std::uint64_t address, TexelFormat format, cudaExtent extent) {
  require(extent.width != 0 && std::max({extent.width, extent.height, extent.depth}) <= INT32_MAX);
  const auto size = [](std::size_t given) { return std::max<std::uint32_t>(given, 1); };
  Image image{address, format, {size(extent.width), size(extent.height), size(extent.depth)}};
  image.row_pitch = image.row_bytes();
  return image;
}

void require_shape(const GpuProfile& gpu, cudaExtent extent, unsigned flags) {
  const bool has_layers = (flags & cudaArrayLayered) != 0;
  // The attributes for an array's further sizes follow that for its width.
  const auto fits = [&](CUdevice_attribute first, std::initializer_list<std::size_t> sizes) {
    int which = first;
    for (const std::size_t size : sizes)
      require(size != 0 && std::cmp_less_equal(size, gpu.attribute(static_cast<CUdevice_attribute>(which++))));
  };
  const auto [width, height, depth] = extent;
  if ((flags & cudaArrayCubemap) != 0) {
    require(width == height && (has_layers ? depth % kCubeFaces == 0 : depth == kCubeFaces));
    fits(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH, {width, height, depth});
  } else if (has_layers) {
    height == 0 ? fits(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH, {width, depth})
                : fits(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH, {width, height, depth});
  } else if (depth != 0) {
    fits(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH, {width, height, depth});
  } else {
    height == 0 ? fits(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH, {width})
                : fits(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH, {width, height});
  }
}

/// The program's own memory, seen as texels.
Image image_over(Runtime& runtime, const cudaResourceDesc& resource) {
  const GpuProfile& gpu = runtime.profile();
  Image image;
  if (resource.resType == cudaResourceTypeLinear) {
    const auto& given = resource.res.linear;
    const TexelFormat format = format_of(given.desc);
    image = image_of(address_of(given.devPtr), format, {given.sizeInBytes / format.bytes(), 0, 0});
  } else {
    const auto& given = resource.res.pitch2D;
    image = image_of(address_of(given.devPtr), format_of(given.desc), {given.width, given.height, 0});
    require(given.height != 0 && given.pitchInBytes >= image.row_bytes() && given.pitchInBytes <= INT32_MAX &&
            given.pitchInBytes % gpu.attribute(CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT) == 0);
    image.row_pitch = given.pitchInBytes;
  }
  const Region* region = runtime.memory().find(image.address);
  require(region != nullptr && region->holds(image.address, image.bytes()) &&
          image.address % gpu.attribute(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT) == 0);
  return image;
}

Image image_of(Runtime& runtime, const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeArray) return runtime.context().arrays.at(resource.res.array.array).image;
  // No call here makes a mipmapped array.
  require(resource.resType != cudaResourceTypeMipmappedArray, cudaErrorInvalidResourceHandle);
  require(resource.resType == cudaResourceTypeLinear || resource.resType == cudaResourceTypePitch2D);
  return image_over(runtime, resource);
}

Edge edge_of(cudaTextureAddressMode mode, bool has_unit_coordinates) {
  require(static_cast<unsigned>(mode) <= cudaAddressModeBorder);
  if (mode == cudaAddressModeBorder) return Edge::Border;
  if (mode == cudaAddressModeClamp || !has_unit_coordinates) return Edge::Clamp;
  return mode == cudaAddressModeWrap ? Edge::Wrap : Edge::Mirror;
}

/// Linear memory has neither filter nor address modes.
Texture texture_of(const Image& image, const cudaTextureDesc& given, bool is_linear) {
  if (given.sRGB != 0) refuse("cudaCreateTextureObject", "sRGB");
  const bool has_integers = image.format.kind != TexelFormat::Kind::Float;
  Texture texture{.image = image,
                  .has_unit_coordinates = given.normalizedCoords != 0,
                  .has_unit_values = has_integers && given.readMode == cudaReadModeNormalizedFloat,
                  .is_filtered = !is_linear && given.filterMode == cudaFilterModeLinear};
  require(!texture.has_unit_values || image.format.channel_bytes < 4, cudaErrorInvalidNormSetting);
  require(!texture.is_filtered || !has_integers || texture.has_unit_values, cudaErrorInvalidFilterSetting);
  if (texture.is_filtered && given.seamlessCubemap != 0) refuse("cudaCreateTextureObject", "seamlessCubemap");
  const bool has_address_modes = !is_linear && given.seamlessCubemap == 0;
  for (std::size_t axis = 0; axis < texture.edges.size(); ++axis)
    texture.edges[axis] =
        has_address_modes ? edge_of(given.addressMode[axis], texture.has_unit_coordinates) : Edge::Clamp;
  std::ranges::copy(given.borderColor, texture.border.begin());
  return texture;
}

cudaError_t destroy_object(std::uint64_t handle, FunctionName function = {}) {
  return serve(
      Needs::Context, [&](Runtime& runtime) { require(handle == 0 || runtime.textures().remove(handle)); }, function);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* channels, cudaExtent extent,
                              unsigned flags) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    required(array) = nullptr;
    if ((flags & (cudaArraySparse | cudaArrayDeferredMapping)) != 0) refuse("The program", "a sparse CUDA array");
    require_flags(flags, cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap | cudaArrayTextureGather);
    Image image = image_of(0, format_of(required(channels)), extent);
    require_shape(runtime.profile(), extent, flags);
    const Region* region = runtime.memory().allocate(image.bytes(), MemoryKind::Texels, &runtime.context().array_name);
    require(region != nullptr, cudaErrorMemoryAllocation);
    image.address = region->base;
    *array = runtime.context().arrays.add({image, *channels, extent, flags});
    runtime.host().allocated(region->base, region->bytes, ArrayHome::Device);
  });
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* channels, size_t width, size_t height,
                            unsigned flags) {
  return cudaMalloc3DArray(array, channels, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return serve(Needs::Idle, [&](Runtime& runtime) {
    if (array == nullptr) return;
    const Region& region = *runtime.memory().find(runtime.context().arrays.at(array).image.address);
    runtime.context().arrays.remove(array);
    runtime.host().freed(region.base);
    runtime.memory().release(region);
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* channels, cudaExtent* extent, unsigned* flags, cudaArray_t array) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    const TexelArray& found = runtime.context().arrays.at(array);
    if (channels != nullptr) *channels = found.channels;
    if (extent != nullptr) *extent = found.extent;
    if (flags != nullptr) *flags = found.flags;
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* channels, cudaArray_const_t array) {
  return serve(Needs::Context, [&](Runtime& runtime) { required(channels) = runtime.context().array(array).channels; });
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* reading, const cudaResourceViewDesc* view) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    if (view != nullptr) refuse("cudaCreateTextureObject", "a resource view");
    require(texture != nullptr);
    const Image image = image_of(runtime, required(resource));
    *texture =
        runtime.textures().add(texture_of(image, required(reading), resource->resType == cudaResourceTypeLinear));
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface, const cudaResourceDesc* resource) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    require(surface != nullptr && required(resource).resType == cudaResourceTypeArray);
    *surface = runtime.textures().add({image_of(runtime, *resource)});
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) { return destroy_object(texture); }
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) { return destroy_object(surface); }

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace wg::engine::cpu
