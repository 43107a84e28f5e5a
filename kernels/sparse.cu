// A sparse array with a dense one, as in rust/sparse. HALF computes in FLOAT.
#include "grid.cuh"

// `positions` numbers each entry in row-major order, and the space turns that into an offset in the dense array.
struct PairArguments {
    i64 entries;
    double alpha;
    const i64* positions;
    Operand values, dense;
    double* products;
    Space<1> space;
};

inline void axpy(const PairArguments& arguments) {
    FOR_EACH_INDEX(k, arguments.entries) {
        const i64 at = arguments.space.offsets(arguments.positions[k])[0];
        store(arguments.dense, at, arguments.alpha * load<double>(arguments.values, k) + load<double>(arguments.dense, at));
    }
}

// The terms of a dot product.
inline void products(const PairArguments& arguments) {
    FOR_EACH_INDEX(k, arguments.entries) {
        const i64 at = arguments.space.offsets(arguments.positions[k])[0];
        arguments.products[k] = load<double>(arguments.values, k) * load<double>(arguments.dense, at);
    }
}

// c = alpha·a·b + beta·c, for a in compressed rows. A block works on `across` elements of c at once.
struct RowArguments {
    i64 rows, width, across;
    double alpha, beta;
    const i64* pointers;
    Operand columns, values, b, c;
    i64 b_strides[2], c_strides[2];
};

template <class T> inline void multiply_rows(const RowArguments& arguments) {
    const int across = arguments.across, along = blockDim.x / across;
    const i64 count = arguments.rows * arguments.width;
    for (i64 first = i64(blockIdx.x) * across; first < count; first += i64(gridDim.x) * across) {
        const i64 index = first + threadIdx.x % across, row = index / arguments.width, column = index % arguments.width;
        T sum = 0;
        if (index < count) {
            for (i64 k = arguments.pointers[row] + threadIdx.x / across; k < arguments.pointers[row + 1]; k += along) {
                const i64 depth = arguments.columns.dtype == I32 ? element<i32>(arguments.columns.first, k)
                                                                 : element<i64>(arguments.columns.first, k);
                const i64 at = depth * arguments.b_strides[0] + column * arguments.b_strides[1];
                sum += load<T>(arguments.values, k) * load<T>(arguments.b, at);
            }
        }
        if (along > 1) sum = fold_block(sum, [](T a, T b) { return a + b; }, across);
        if (index < count && int(threadIdx.x) < across) {
            const i64 at = row * arguments.c_strides[0] + column * arguments.c_strides[1];
            const T kept = arguments.beta == 0 ? 0 : T(arguments.beta) * load<T>(arguments.c, at);
            store(arguments.c, at, T(arguments.alpha) * sum + kept);
        }
    }
}

KERNEL(sparse_axpy, PairArguments, axpy)
KERNEL(sparse_products, PairArguments, products)
KERNEL(rows_f32, RowArguments, multiply_rows<float>)
KERNEL(rows_f64, RowArguments, multiply_rows<double>)
