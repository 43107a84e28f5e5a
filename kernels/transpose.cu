// A copy between arrays that are packed along different axes. A tile passes through shared memory, so that both the
// reads and the writes are coalesced.
#include "walk.cuh"

constexpr int TILE = 64;

// The target is packed along its rows, and the source along its columns. For each tile, the walk gives its offsets in
// the target and the source, and its first row and column.
struct TransposeArguments {
    char *target, *source;
    i32 rows, columns;
    i32 target_row_stride, source_column_stride;
    Walk<4> tiles;
};

template <class Bits> inline void transpose(const TransposeArguments& arguments) {
    constexpr int LINES = MOST_THREADS / TILE;
    // The spare column puts a column's elements in different banks.
    __shared__ Bits tile[TILE][TILE + 1];
    const auto corner = arguments.tiles.offsets(blockIdx.x);
    const int rows = arguments.rows - corner[2], columns = arguments.columns - corner[3];
    const int along = threadIdx.x % TILE, first_line = threadIdx.x / TILE;
    Bits values[TILE / LINES];
#pragma unroll
    for (int i = 0; i < TILE / LINES; i++) {
        const int column = first_line + i * LINES;
        const bool exists = along < rows && column < columns;
        values[i] = exists ? element<Bits>(arguments.source, corner[1] + column * arguments.source_column_stride + along) : 0;
    }
#pragma unroll
    for (int i = 0; i < TILE / LINES; i++) tile[first_line + i * LINES][along] = values[i];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < TILE / LINES; i++) {
        const int row = first_line + i * LINES;
        if (along < columns && row < rows) {
            element<Bits>(arguments.target, corner[0] + row * arguments.target_row_stride + along) = tile[along][row];
        }
    }
}

KERNEL(transpose_2, TransposeArguments, transpose<u16>)
KERNEL(transpose_4, TransposeArguments, transpose<u32>)
KERNEL(transpose_8, TransposeArguments, transpose<u64>)
