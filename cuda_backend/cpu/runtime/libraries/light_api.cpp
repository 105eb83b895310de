// cuBLASLt's functions, which describe a product piece by piece.
#include <fmt/format.h>

#include <cstring>

#include "cuda_backend/cpu/runtime/libraries/blas_call.h"

namespace wg::engine::cpu {
namespace {

/// The bytes that the program gives for an attribute.
struct Attribute {
  template <class Value>
  void put_in(Value& value) const {
    if (bytes == nullptr || size != sizeof value)
      fail(cudaErrorInvalidValue, fmt::format("This attribute has {} bytes, not {}.", sizeof value, size));
    std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
  }

  int number;
  const void* bytes;
  size_t size;
};

void set_layout(LightLayout& layout, const Attribute& given) {
  switch (given.number) {
    case CUBLASLT_MATRIX_LAYOUT_TYPE:
      return given.put_in(layout.type);
    case CUBLASLT_MATRIX_LAYOUT_ORDER:
      return given.put_in(layout.order);
    case CUBLASLT_MATRIX_LAYOUT_ROWS:
      return given.put_in(layout.rows);
    case CUBLASLT_MATRIX_LAYOUT_COLS:
      return given.put_in(layout.columns);
    case CUBLASLT_MATRIX_LAYOUT_LD:
      return given.put_in(layout.leading);
    case CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT:
      return given.put_in(layout.batch);
    case CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET:
      return given.put_in(layout.batch_step);
    default:
      refuse("The program", fmt::format("attribute {} of a cuBLASLt layout", given.number));
  }
}

void set_product(LightProduct& product, const Attribute& given) {
  switch (given.number) {
    case CUBLASLT_MATMUL_DESC_COMPUTE_TYPE:
      return given.put_in(product.sums);
    case CUBLASLT_MATMUL_DESC_SCALE_TYPE:
      return given.put_in(product.factors);
    case CUBLASLT_MATMUL_DESC_POINTER_MODE:
      return given.put_in(product.pointer_mode);
    case CUBLASLT_MATMUL_DESC_TRANSA:
      return given.put_in(product.of_a);
    case CUBLASLT_MATMUL_DESC_TRANSB:
      return given.put_in(product.of_b);
    case CUBLASLT_MATMUL_DESC_EPILOGUE:
      return given.put_in(product.epilogue);
    case CUBLASLT_MATMUL_DESC_BIAS_POINTER:
      return given.put_in(product.bias);
    case CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE:
      return given.put_in(product.bias_type);
    default:
      refuse("The program", fmt::format("attribute {} of a cuBLASLt product", given.number));
  }
}

Operand operand_in(const LightLayout& layout, const char* role, const void* pointer,
                   cublasOperation_t operation = CUBLAS_OP_N) {
  if (layout.order != CUBLASLT_ORDER_COL && layout.order != CUBLASLT_ORDER_ROW)
    refuse("The program", "a cuBLASLt layout in tiles");
  // A matrix that lies row by row is the transpose of one that lies column by column.
  const GivenMatrix given{pointer, layout.type, layout.leading,
                          layout.order == CUBLASLT_ORDER_ROW ? CUBLAS_OP_T : CUBLAS_OP_N, layout.batch_step};
  const Operand operand = given.operand(role, layout.rows, layout.columns);
  return operation == CUBLAS_OP_N ? operand : operand.transposed();
}

struct LightCall {
  cublasLtHandle_t handle;
  cublasLtMatmulDesc_t description;
  /// Of A, B, C and D.
  std::array<cublasLtMatrixLayout_t, 4> layouts;
  std::array<const void*, 4> pointers{};
};

/// It lacks its factors.
Product light_product(LibraryHandles& handles, const LightCall& call) {
  // A handle of cuBLAS's does as well.
  if (handles.blas.find(reinterpret_cast<cublasHandle_t>(call.handle)) == nullptr) handles.tokens.at(call.handle);
  const LightProduct& given = handles.products.at(call.description);
  const auto layout = [&](std::size_t index) { return handles.layouts.at(call.layouts.at(index)); };
  constexpr std::uint32_t kKnown =
      CUBLASLT_EPILOGUE_DEFAULT | CUBLASLT_EPILOGUE_RELU_BIAS | CUBLASLT_EPILOGUE_GELU_BIAS;
  if ((given.epilogue & ~kKnown) != 0) refuse("The program", fmt::format("cuBLASLt's epilogue {}", given.epilogue));
  if (given.pointer_mode > CUBLASLT_POINTER_MODE_DEVICE) refuse("The program", "a vector as cuBLASLt's alpha");
  if (layout(3).type == CUDA_R_8I) refuse("The program", "a cuBLASLt product whose result has 8 bits");
  require(factor_type(given.sums, layout(0).type, layout(1).type, layout(3).type) == given.factors &&
              layout(2).type == layout(3).type,
          cudaErrorNotSupported);
  Product product{.alpha = Factor(1),
                  .a = operand_in(layout(0), "A", call.pointers[0], given.of_a),
                  .b = operand_in(layout(1), "B", call.pointers[1], given.of_b),
                  .beta = Factor(0),
                  .c = operand_in(layout(2), "C", call.pointers[2]),
                  .d = operand_in(layout(3), "D", call.pointers[3]),
                  .batch = layout(3).batch};
  const auto shape = [](const Operand& operand) { return std::pair(operand.rows, operand.columns); };
  const auto text = [](const Operand& operand) { return fmt::format("{} × {}", operand.rows, operand.columns); };
  if (product.a.columns != product.b.rows || shape(product.d) != std::pair(product.a.rows, product.b.columns) ||
      shape(product.c) != shape(product.d)) {
    fail(cudaErrorInvalidValue, fmt::format("After their operations A is {} and B is {}; C is {} and D is {}.",
                                            text(product.a), text(product.b), text(product.c), text(product.d)));
  }
  if ((given.epilogue & CUBLASLT_EPILOGUE_BIAS) != 0) {
    const cudaDataType type = given.bias_type < 0 ? product.d.type : static_cast<cudaDataType>(given.bias_type);
    require(bytes_of(type) != 0, cudaErrorNotSupported);
    product.bias = {"the bias", given.bias, type, product.d.rows};
  }
  if ((given.epilogue & CUBLASLT_EPILOGUE_RELU) != 0) product.activation = Product::Activation::Relu;
  if ((given.epilogue & CUBLASLT_EPILOGUE_GELU) != 0) product.activation = Product::Activation::Gelu;
  return product;
}

template <class Body>
cublasStatus_t serve_light(const Body& body, FunctionName function = {}) {
  return serve_blas([&](Runtime& runtime) { body(handles_of(runtime)); }, function);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  return serve_light(
      [&](LibraryHandles& all) { required(handle) = static_cast<cublasLtHandle_t>(all.tokens.add({})); });
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  return serve_light([&](LibraryHandles& all) { all.tokens.remove(handle); });
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type, uint64_t rows,
                                          uint64_t columns, int64_t leading) {
  return serve_light([&](LibraryHandles& all) {
    required(layout) = all.layouts.add({type, static_cast<int64_t>(rows), static_cast<int64_t>(columns), leading});
  });
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t layout, cublasLtMatrixLayoutAttribute_t which,
                                                const void* bytes, size_t size) {
  return serve_light(
      [&](LibraryHandles& all) { set_layout(all.layouts.at(layout), {static_cast<int>(which), bytes, size}); });
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout) {
  return serve_light([&](LibraryHandles& all) {
    if (layout != nullptr) all.layouts.remove(layout);
  });
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* product, cublasComputeType_t sums, cudaDataType factors) {
  return serve_light([&](LibraryHandles& all) { required(product) = all.products.add({sums, factors}); });
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t product, cublasLtMatmulDescAttributes_t which,
                                              const void* bytes, size_t size) {
  return serve_light(
      [&](LibraryHandles& all) { set_product(all.products.at(product), {static_cast<int>(which), bytes, size}); });
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t product) {
  return serve_light([&](LibraryHandles& all) {
    if (product != nullptr) all.products.remove(product);
  });
}

/// There is one way to multiply here, so there is nothing to prefer.
cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
  return serve_light(
      [&](LibraryHandles& all) { required(preference) = static_cast<cublasLtMatmulPreference_t>(all.tokens.add({})); });
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
                                                    cublasLtMatmulPreferenceAttributes_t /*which*/, const void* bytes,
                                                    size_t /*size*/) {
  return serve_light([&](LibraryHandles& all) { require(all.tokens.find(preference) != nullptr && bytes != nullptr); });
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t preference) {
  return serve_light([&](LibraryHandles& all) {
    if (preference != nullptr) all.tokens.remove(preference);
  });
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t product,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t /*preference*/, int room,
                                              cublasLtMatmulHeuristicResult_t* ways, int* found) {
  return serve_light([&](LibraryHandles& all) {
    required(found) = 0;
    require(room > 0);
    light_product(all, {handle, product, {a, b, c, d}});
    required(ways) = {};
    *found = 1;
  });
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t description, const void* alpha,
                              const void* a, cublasLtMatrixLayout_t of_a, const void* b, cublasLtMatrixLayout_t of_b,
                              const void* beta, const void* c, cublasLtMatrixLayout_t of_c, void* d,
                              cublasLtMatrixLayout_t of_d, const cublasLtMatmulAlgo_t* /*way*/, void* /*workspace*/,
                              size_t /*workspace_bytes*/, cudaStream_t stream) {
  return serve_blas([&](Runtime& runtime) {
    LibraryHandles& all = handles_of(runtime);
    Product product =
        light_product(all, {handle, description, {of_a, of_b, of_c != nullptr ? of_c : of_d, of_d}, {a, b, c, d}});
    const LightProduct& given = all.products.at(description);
    BlasHandle settings{stream, static_cast<cublasPointerMode_t>(given.pointer_mode)};
    const BlasCall call{runtime, settings};
    product.alpha = call.factor("alpha", alpha, given.factors);
    product.beta = call.factor("beta", beta, given.factors);
    call.submit(product);
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace wg::engine::cpu
