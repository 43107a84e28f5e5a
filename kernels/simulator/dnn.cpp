// A stand-in for cuDNN's convolutions, for tests only. It checks its arguments as NVIDIA's manual says. Its loops are
// slow, so it has no algorithm for a large problem.
#include <cudnn.h>

#include <vector>

#include "device.h"

#undef __noinline__
#undef __shared__
#include "host.h"
#include "element.cuh"

struct cudnnContext {
    CUstream stream;
};

struct cudnnTensorStruct {
    DType dtype;
    std::vector<int> sides, strides;

    std::size_t len() const { return std::size_t(sides[0]) * strides[0]; }
};

struct cudnnFilterStruct : cudnnTensorStruct {};

struct cudnnConvolutionStruct {
    std::vector<int> padding, strides, dilation;
    int groups = 1;
};

namespace {

constexpr double MOST_PRODUCTS = 1 << 20;
constexpr std::size_t WORKSPACE_BYTES = 1000;
// Each pass's only algorithm that is both plain and repeatable.
constexpr int PLAIN = 1;

enum Role { IMAGE, WEIGHTS, RESULT };

DType dtype_of(cudnnDataType_t type) {
    return type == CUDNN_DATA_FLOAT ? F32 : type == CUDNN_DATA_DOUBLE ? F64 : type == CUDNN_DATA_HALF ? F16 : type == CUDNN_DATA_BFLOAT16 ? BF16 : BOOL;
}

struct Problem {
    cudnnTensorStruct arrays[3];
    cudnnConvolutionStruct conv;

    bool is_valid() const {
        const auto &[image, weights, result] = arrays;
        bool fits = image.dtype != BOOL && image.dtype == weights.dtype && image.dtype == result.dtype &&
                    image.sides.size() >= 4 && image.sides.size() == conv.strides.size() + 2 &&
                    image.sides[0] == result.sides[0] && image.sides[1] == weights.sides[1] * conv.groups &&
                    weights.sides[0] == result.sides[1];
        for (std::size_t i = 0; fits && i < conv.strides.size(); i++) {
            const int rest = image.sides[2 + i] + 2 * conv.padding[i] - (weights.sides[2 + i] - 1) * conv.dilation[i] - 1;
            fits = conv.padding[i] >= 0 && rest >= 0 && result.sides[2 + i] == rest / conv.strides[i] + 1;
        }
        return fits;
    }

    // Visits the three offsets of each product, going through the sides from this one on.
    template <class Visit> void slide(std::size_t side, i64 x, i64 w, i64 y, Visit& visit) const {
        if (side == conv.strides.size()) return visit(x, w, y);
        const auto &[image, weights, result] = arrays;
        const std::size_t axis = side + 2;
        for (i64 window = 0; window < result.sides[axis]; window++) {
            for (i64 tap = 0; tap < weights.sides[axis]; tap++) {
                const i64 at = window * conv.strides[side] + tap * conv.dilation[side] - conv.padding[side];
                if (at < 0 || at >= image.sides[axis]) continue;
                slide(side + 1, x + at * image.strides[axis], w + tap * weights.strides[axis], y + window * result.strides[axis], visit);
            }
        }
    }

    void compute(Role written, const Operand (&operands)[3]) const {
        const auto &[image, weights, result] = arrays;
        std::vector<double> sums(arrays[written].len());
        auto add = [&](i64 x, i64 w, i64 y) {
            const i64 at[] = {x, w, y};
            const int a = (written + 1) % 3, b = (written + 2) % 3;
            sums[at[written]] += load<double>(operands[a], at[a]) * load<double>(operands[b], at[b]);
        };
        const int channels = weights.sides[1], filters = weights.sides[0];
        for (i64 i = 0; i < i64(image.sides[0]) * filters * channels; i++) {
            const i64 example = i / channels / filters, filter = i / channels % filters, channel = i % channels;
            const i64 group = filter / (filters / conv.groups);
            slide(0, example * image.strides[0] + (group * channels + channel) * image.strides[1],
                  filter * weights.strides[0] + channel * weights.strides[1], example * result.strides[0] + filter * result.strides[1], add);
        }
        for (std::size_t i = 0; i < sums.size(); i++) store(operands[written], i, sums[i]);
    }

    // The first two that it ranks must not be taken: FFT's, which has this number, and one whose results do not repeat.
    template <class Candidate> cudnnStatus_t rank(int fft, int most, int* count, Candidate* ranked) const {
        if (!is_valid() || most < 3) return CUDNN_STATUS_BAD_PARAM;
        const bool is_small = double(arrays[RESULT].len()) * arrays[WEIGHTS].strides[0] <= MOST_PRODUCTS;
        *count = 0;
        for (const int algorithm : {fft, 0, PLAIN}) {
            Candidate& next = ranked[(*count)++] = {};
            next.algo = decltype(next.algo)(algorithm);
            next.status = is_small ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_NOT_SUPPORTED;
            next.determinism = algorithm == 0 ? CUDNN_NON_DETERMINISTIC : CUDNN_DETERMINISTIC;
        }
        return CUDNN_STATUS_SUCCESS;
    }

    cudnnStatus_t run(cudnnHandle_t handle, Role written, int algorithm, const void* alpha, const void* beta, const void* x,
                      const void* w, const void* y, void* work, std::size_t work_bytes) const {
        LOCKED;
        const DType dtype = arrays[IMAGE].dtype;
        const auto scale = [=](const void* at) { return dtype == F64 ? *static_cast<const double*>(at) : *static_cast<const float*>(at); };
        bool fits = is_valid() && algorithm == PLAIN && scale(alpha) == 1 && scale(beta) == 0 && simulator::is_current(handle->stream) &&
                    work_bytes >= WORKSPACE_BYTES && simulator::is_allocated(handle->stream, work, work_bytes);
        const void* firsts[] = {x, w, y};
        Operand operands[3];
        for (const Role role : {IMAGE, WEIGHTS, RESULT}) {
            const std::size_t bytes = arrays[role].len() * (dtype == F64 ? 8 : dtype == F32 ? 4 : 2);
            fits = fits && u64(firsts[role]) % 16 == 0 && simulator::is_allocated(handle->stream, firsts[role], bytes);
            operands[role] = {static_cast<char*>(const_cast<void*>(firsts[role])), dtype, 0};
        }
        if (fits) handle->stream->queue([=, problem = *this] { problem.compute(written, operands); });
        return fits ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_BAD_PARAM;
    }
};

constexpr cudnnStatus_t DONE = CUDNN_STATUS_SUCCESS;

using Tensor = cudnnTensorDescriptor_t;
using Filter = cudnnFilterDescriptor_t;
using Conv = cudnnConvolutionDescriptor_t;

}  // namespace

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) { return *handle = new cudnnContext{}, DONE; }
cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) { return handle->stream = stream, DONE; }
cudnnStatus_t cudnnCreateTensorDescriptor(Tensor* tensor) { return *tensor = new cudnnTensorStruct{}, DONE; }
cudnnStatus_t cudnnCreateFilterDescriptor(Filter* filter) { return *filter = new cudnnFilterStruct{}, DONE; }
cudnnStatus_t cudnnCreateConvolutionDescriptor(Conv* conv) { return *conv = new cudnnConvolutionStruct{}, DONE; }
cudnnStatus_t cudnnDestroyTensorDescriptor(Tensor tensor) { return delete tensor, DONE; }
cudnnStatus_t cudnnDestroyFilterDescriptor(Filter filter) { return delete filter, DONE; }
cudnnStatus_t cudnnDestroyConvolutionDescriptor(Conv conv) { return delete conv, DONE; }
cudnnStatus_t cudnnSetConvolutionGroupCount(Conv conv, int groups) { return conv->groups = groups, DONE; }
cudnnStatus_t cudnnSetConvolutionMathType(Conv, cudnnMathType_t) { return DONE; }

cudnnStatus_t cudnnSetTensorNdDescriptor(Tensor tensor, cudnnDataType_t type, int rank, const int sides[], const int strides[]) {
    return *tensor = {dtype_of(type), {sides, sides + rank}, {strides, strides + rank}}, DONE;
}

cudnnStatus_t cudnnSetFilterNdDescriptor(Filter filter, cudnnDataType_t type, cudnnTensorFormat_t format, int rank, const int sides[]) {
    const bool is_last = format == CUDNN_TENSOR_NHWC;
    std::vector<int> strides(rank);
    int stride = is_last ? sides[1] : 1;
    for (int axis = rank - 1; axis >= 2; axis--) strides[axis] = stride, stride *= sides[axis];
    strides[1] = is_last ? 1 : stride, strides[0] = is_last ? stride : stride * sides[1];
    return cudnnSetTensorNdDescriptor(filter, type, rank, sides, strides.data());
}

cudnnStatus_t cudnnSetConvolutionNdDescriptor(Conv conv, int rank, const int padding[], const int strides[], const int dilation[],
                                              cudnnConvolutionMode_t mode, cudnnDataType_t) {
    *conv = {{padding, padding + rank}, {strides, strides + rank}, {dilation, dilation + rank}};
    return mode == CUDNN_CROSS_CORRELATION ? DONE : CUDNN_STATUS_NOT_SUPPORTED;
}

cudnnStatus_t cudnnGetConvolutionForwardAlgorithm_v7(cudnnHandle_t, Tensor x, Filter w, Conv conv, Tensor y, int most, int* count,
                                                     cudnnConvolutionFwdAlgoPerf_t* ranked) {
    return Problem{{*x, *w, *y}, *conv}.rank(CUDNN_CONVOLUTION_FWD_ALGO_FFT, most, count, ranked);
}

cudnnStatus_t cudnnGetConvolutionBackwardDataAlgorithm_v7(cudnnHandle_t, Filter w, Tensor y, Conv conv, Tensor x, int most, int* count,
                                                          cudnnConvolutionBwdDataAlgoPerf_t* ranked) {
    return Problem{{*x, *w, *y}, *conv}.rank(CUDNN_CONVOLUTION_BWD_DATA_ALGO_FFT, most, count, ranked);
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterAlgorithm_v7(cudnnHandle_t, Tensor x, Tensor y, Conv conv, Filter w, int most, int* count,
                                                            cudnnConvolutionBwdFilterAlgoPerf_t* ranked) {
    return Problem{{*x, *w, *y}, *conv}.rank(CUDNN_CONVOLUTION_BWD_FILTER_ALGO_FFT, most, count, ranked);
}

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(cudnnHandle_t, Tensor, Filter, Conv, Tensor, cudnnConvolutionFwdAlgo_t, size_t* bytes) {
    return *bytes = WORKSPACE_BYTES, DONE;
}

cudnnStatus_t cudnnGetConvolutionBackwardDataWorkspaceSize(cudnnHandle_t, Filter, Tensor, Conv, Tensor, cudnnConvolutionBwdDataAlgo_t, size_t* bytes) {
    return *bytes = WORKSPACE_BYTES, DONE;
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterWorkspaceSize(cudnnHandle_t, Tensor, Tensor, Conv, Filter, cudnnConvolutionBwdFilterAlgo_t, size_t* bytes) {
    return *bytes = WORKSPACE_BYTES, DONE;
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void* alpha, Tensor x, const void* x_at, Filter w, const void* w_at, Conv conv,
                                      cudnnConvolutionFwdAlgo_t algorithm, void* work, size_t bytes, const void* beta, Tensor y, void* y_at) {
    return Problem{{*x, *w, *y}, *conv}.run(handle, RESULT, algorithm, alpha, beta, x_at, w_at, y_at, work, bytes);
}

cudnnStatus_t cudnnConvolutionBackwardData(cudnnHandle_t handle, const void* alpha, Filter w, const void* w_at, Tensor y, const void* y_at, Conv conv,
                                           cudnnConvolutionBwdDataAlgo_t algorithm, void* work, size_t bytes, const void* beta, Tensor x, void* x_at) {
    return Problem{{*x, *w, *y}, *conv}.run(handle, IMAGE, algorithm, alpha, beta, x_at, w_at, y_at, work, bytes);
}

cudnnStatus_t cudnnConvolutionBackwardFilter(cudnnHandle_t handle, const void* alpha, Tensor x, const void* x_at, Tensor y, const void* y_at, Conv conv,
                                             cudnnConvolutionBwdFilterAlgo_t algorithm, void* work, size_t bytes, const void* beta, Filter w, void* w_at) {
    return Problem{{*x, *w, *y}, *conv}.run(handle, WEIGHTS, algorithm, alpha, beta, x_at, w_at, y_at, work, bytes);
}
