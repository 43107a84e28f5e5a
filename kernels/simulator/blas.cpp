// A stand-in for cuBLAS, for tests only. It checks its arguments as NVIDIA's manual says, and OpenBLAS multiplies.
#include <cublas_v2.h>

#include <algorithm>
#include <vector>

#include "device.h"

#undef __noinline__
#undef __shared__
#include "host.h"
#include "element.cuh"

extern "C" void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*, const double*,
                       const int*, const double*, const int*, const double*, double*, const int*);

struct cublasContext {
    CUstream stream;
};

namespace {

// A batch of column-major matrices.
struct Matrices {
    Operand operand;
    int rows, columns, leading;
    long long step;

    Matrices(const void* first, cudaDataType type, int rows, int columns, int leading, long long step)
        : operand{static_cast<char*>(const_cast<void*>(first)),
                  type == CUDA_R_32F ? F32 : type == CUDA_R_64F ? F64 : type == CUDA_R_16F ? F16 : type == CUDA_R_16BF ? BF16 : BOOL, 0},
          rows(rows), columns(columns), leading(leading), step(step) {}

    bool is_valid(CUstream stream, int count) const {
        const std::size_t width = operand.dtype == F64 ? 8 : operand.dtype == F32 ? 4 : 2;
        const std::size_t reach = (count - 1) * step + (columns - 1LL) * leading + rows;
        return operand.dtype != BOOL && leading >= std::max(1, rows) && simulator::is_allocated(stream, operand.first, reach * width);
    }

    i64 offset(int number, std::size_t i) const { return number * step + i / rows * leading + i % rows; }

    std::vector<double> read(int number, bool as_tf32 = false) const {
        std::vector<double> values(std::size_t(rows) * columns);
        for (std::size_t i = 0; i < values.size(); i++) values[i] = load<double>(operand, offset(number, i));
        if (as_tf32) {
            for (double& value : values) value = bits_as<float>(bits_as<u32>(float(value)) + 0x1000 & ~0x1FFFu);
        }
        return values;
    }
};

}  // namespace

cublasStatus_t cublasCreate(cublasHandle_t* handle) { return *handle = new cublasContext{}, CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) { return handle->stream = stream, CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasSetMathMode(cublasHandle_t, cublasMath_t mode) {
    return mode == CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t a_turned, cublasOperation_t b_turned,
                                          int m, int n, int k, const void* alpha, const void* a_first, cudaDataType a_type,
                                          int a_leading, long long a_step, const void* b_first, cudaDataType b_type,
                                          int b_leading, long long b_step, const void* beta, void* c_first,
                                          cudaDataType c_type, int c_leading, long long c_step, int count,
                                          cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
    LOCKED;
    const bool is_double = c_type == CUDA_R_64F, turns_a = a_turned == CUBLAS_OP_T, turns_b = b_turned == CUBLAS_OP_T;
    const bool is_tf32 = compute == CUBLAS_COMPUTE_32F_FAST_TF32 && c_type == CUDA_R_32F;
    if (a_type != c_type || b_type != c_type || (compute != (is_double ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F) && !is_tf32) ||
        algorithm != CUBLAS_GEMM_DEFAULT) {
        return CUBLAS_STATUS_NOT_SUPPORTED;
    }
    const Matrices a(a_first, a_type, turns_a ? k : m, turns_a ? m : k, a_leading, a_step);
    const Matrices b(b_first, b_type, turns_b ? n : k, turns_b ? k : n, b_leading, b_step);
    const Matrices c(c_first, c_type, m, n, c_leading, c_step);
    CUstream stream = handle->stream;
    if (!simulator::is_current(stream) || !a.is_valid(stream, count) || !b.is_valid(stream, count) || !c.is_valid(stream, count)) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    const auto scale = [=](const void* at) { return is_double ? *static_cast<const double*>(at) : *static_cast<const float*>(at); };
    stream->queue([=, alpha = scale(alpha), beta = scale(beta)] {
        for (int number = 0; number < count; number++) {
            std::vector<double> product = c.read(number);
            dgemm_(turns_a ? "T" : "N", turns_b ? "T" : "N", &m, &n, &k, &alpha, a.read(number, is_tf32).data(), &a.rows,
                   b.read(number, is_tf32).data(), &b.rows, &beta, product.data(), &m);
            for (std::size_t i = 0; i < product.size(); i++) store(c.operand, c.offset(number, i), product[i]);
        }
    });
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t a_turned, cublasOperation_t b_turned, int m, int n,
                            int k, const void* alpha, const void* a, cudaDataType a_type, int a_leading, const void* b,
                            cudaDataType b_type, int b_leading, const void* beta, void* c, cudaDataType c_type,
                            int c_leading, cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
    return cublasGemmStridedBatchedEx(handle, a_turned, b_turned, m, n, k, alpha, a, a_type, a_leading, 0, b, b_type,
                                      b_leading, 0, beta, c, c_type, c_leading, 0, 1, compute, algorithm);
}
