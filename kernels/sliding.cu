// The common cases of windows.cu at the speed of memory: FLOAT or halves, one type for all arrays, and 32-bit offsets.
// Only patches may be dilated, and only as they are made.
#include "number.cuh"
#include "walk.cuh"

struct Half {
    u16 bits;
    explicit Half(float value) : bits(to_half(value)) {}
    explicit operator float() const { return from_half(bits); }
};

struct Bfloat16 {
    u16 bits;
    explicit Bfloat16(float value) : bits(to_bfloat16(value)) {}
    explicit operator float() const { return from_bfloat16(bits); }
};

// PLACE is the number of a window's first largest tap, as a byte. TAPS sums patches.
enum Summary : i32 { MAXIMUM, SUM, AVERAGE, AVERAGE_WITH_PADDING, PLACE, TAPS };

constexpr int NO_PLACE = 255;
constexpr int OUTPUTS_PER_THREAD = 2;

struct Slide {
    i32 input, output, kernel, stride, padding;
    Divisor by_stride;

    bool contains(i32 at) const { return u32(at) < u32(input); }

    i32 taps_inside(i32 window) const {
        const i32 start = window * stride - padding;
        return rust::min(start + kernel, input) - rust::max(start, 0);
    }

    // The last window that starts at or before this place, or -1.
    i32 last_window(i32 at) const { return at + padding < 0 ? -1 : rust::min(i32(by_stride.into(at + padding)), output - 1); }
};

// The walk gives what WindowArguments' space does. For a maximum's gradient, `image` holds each window's PLACE.
struct SlidingArguments {
    char *output, *image, *windows;
    Summary summary;
    float fill;
    u32 count;
    Slide down, across;
    i32 image_strides[2];
    i32 window_strides[4];
    Walk<5, 6> walk;
};

// All of a thread's results are computed before any is stored, so that their loads overlap.
template <int AXES, class Compute, class Store> inline void for_each_output(const SlidingArguments& arguments, Compute compute, Store store) {
    const u32 first = blockIdx.x * OUTPUTS_PER_THREAD * blockDim.x + threadIdx.x;
    float results[OUTPUTS_PER_THREAD];
    i32 offsets[OUTPUTS_PER_THREAD];
#pragma unroll
    for (int i = 0; i < OUTPUTS_PER_THREAD; i++) {
        const auto at = arguments.walk.template offsets<AXES>(rust::min(first + i * blockDim.x, arguments.count - 1));
        offsets[i] = at[0], results[i] = compute(at[1], at[2], at[3], at[4]);
    }
#pragma unroll
    for (int i = 0; i < OUTPUTS_PER_THREAD; i++) {
        if (first + i * blockDim.x < arguments.count) store(offsets[i], results[i]);
    }
}

template <class Stored, int AXES, class Compute> inline void write_each(const SlidingArguments& arguments, Compute compute) {
    for_each_output<AXES>(arguments, compute, [&](i32 to, float value) { element<Stored>(arguments.output, to) = Stored(value); });
}

template <class Stored> inline float pixel(const SlidingArguments& arguments, i32 plane, i32 row, i32 column, float outside) {
    const bool is_inside = arguments.down.contains(row) && arguments.across.contains(column);
    return is_inside ? float(element<Stored>(arguments.image, plane + row * arguments.image_strides[0] + column * arguments.image_strides[1])) : outside;
}

template <class Stored> inline void to_patches(const SlidingArguments& arguments) {
    write_each<Stored, 6>(arguments, [&](i32 plane, i32, i32 row, i32 column) {
        return pixel<Stored>(arguments, plane, row - arguments.down.padding, column - arguments.across.padding, arguments.fill);
    });
}

// Visits each tap with its value, its row and column, and whether it is inside. SIDE is that of a square window, or 0 for any.
template <class Stored, int SIDE, class Visit>
inline void for_each_tap(const SlidingArguments& arguments, i32 plane, i32 down, i32 across, float outside, Visit visit) {
    const i32 rows = SIDE > 0 ? SIDE : arguments.down.kernel, columns = SIDE > 0 ? SIDE : arguments.across.kernel;
    const i32 top = down * arguments.down.stride - arguments.down.padding, left = across * arguments.across.stride - arguments.across.padding;
#pragma unroll(SIDE > 0 ? SIDE : 1)
    for (i32 row = 0; row < rows; row++) {
#pragma unroll(SIDE > 0 ? SIDE : 1)
        for (i32 column = 0; column < columns; column++) {
            const bool is_inside = arguments.down.contains(top + row) && arguments.across.contains(left + column);
            visit(pixel<Stored>(arguments, plane, top + row, left + column, outside), row, column, is_inside);
        }
    }
}

// A thread writes all the taps of a window, which suits patches whose windows lie side by side. The walk is over the
// windows, and the first two of their strides are the output's along the taps.
template <class Stored, int SIDE> inline void unfold(const SlidingArguments& arguments) {
    const u32 index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= arguments.count) return;
    const auto at = arguments.walk.offsets<4>(index);
    const auto write = [&](i32 row, i32 column, float value) {
        element<Stored>(arguments.output, at[0] + row * arguments.window_strides[0] + column * arguments.window_strides[1]) = Stored(value);
    };
    if constexpr (SIDE > 0) {
        float taps[SIDE][SIDE];
        for_each_tap<Stored, SIDE>(arguments, at[1], at[3], at[4], arguments.fill, [&](float x, i32 row, i32 column, bool) { taps[row][column] = x; });
#pragma unroll
        for (int tap = 0; tap < SIDE * SIDE; tap++) write(tap / SIDE, tap % SIDE, taps[tap / SIDE][tap % SIDE]);
    } else {
        for_each_tap<Stored, 0>(arguments, at[1], at[3], at[4], arguments.fill, [&](float x, i32 row, i32 column, bool) { write(row, column, x); });
    }
}

// The inverse of `unfold` for windows of this side that move by one, with all of an element's loads under way at once.
template <class Stored, int SIDE> inline void fold(const SlidingArguments& arguments) {
    const i32* strides = arguments.window_strides;
    write_each<Stored, 4>(arguments, [&](i32, i32 plane, i32 row, i32 column) {
        float sum = 0;
#pragma unroll
        for (int tap = 0; tap < SIDE * SIDE; tap++) {
            const i32 i = row + arguments.down.padding - tap / SIDE, j = column + arguments.across.padding - tap % SIDE;
            const bool exists = u32(i) < u32(arguments.down.output) && u32(j) < u32(arguments.across.output);
            const i32 offset = plane + tap / SIDE * strides[0] + tap % SIDE * strides[1] + i * strides[2] + j * strides[3];
            sum += exists ? float(element<Stored>(arguments.windows, offset)) : 0;
        }
        return sum;
    });
}

inline i32 divisor_of(const SlidingArguments& arguments, i32 down, i32 across) {
    if (arguments.summary == AVERAGE_WITH_PADDING) return arguments.down.kernel * arguments.across.kernel;
    return rust::max(arguments.down.taps_inside(down), 1) * rust::max(arguments.across.taps_inside(across), 1);
}

template <class Stored, int SIDE> inline void pool(const SlidingArguments& arguments) {
    const float lowest = rust::lowest<float>();
    if (arguments.summary == MAXIMUM) {
        write_each<Stored, 4>(arguments, [&](i32 plane, i32, i32 down, i32 across) {
            float largest = lowest;
            for_each_tap<Stored, SIDE>(arguments, plane, down, across, lowest, [&](float x, i32, i32, bool) { largest = rust::larger(largest, x); });
            return largest;
        });
    } else if (arguments.summary == PLACE) {
        const auto find = [&](i32 plane, i32, i32 down, i32 across) {
            float largest = lowest, place = NO_PLACE;
            for_each_tap<Stored, SIDE>(arguments, plane, down, across, lowest, [&](float x, i32 row, i32 column, bool is_inside) {
                if (x > largest || (is_inside && place == NO_PLACE)) place = row * arguments.across.kernel + column;
                largest = rust::larger_number(largest, x);
            });
            return place;
        };
        for_each_output<4>(arguments, find, [&](i32 to, float place) { element<unsigned char>(arguments.output, to) = place; });
    } else {
        write_each<Stored, 4>(arguments, [&](i32 plane, i32, i32 down, i32 across) {
            float sum = 0;
            for_each_tap<Stored, SIDE>(arguments, plane, down, across, 0, [&](float x, i32, i32, bool) { sum += x; });
            if (arguments.summary == SUM) return sum;
            if (rust::is_finite(sum)) return sum / divisor_of(arguments, down, across);
            double wide = 0;
            for_each_tap<Stored, 0>(arguments, plane, down, across, 0, [&](float x, i32, i32, bool) { wide += x; });
            return float(wide / divisor_of(arguments, down, across));
        });
    }
}

template <class Stored> inline void gather(const SlidingArguments& arguments) {
    const Slide &down = arguments.down, &across = arguments.across;
    const i32* strides = arguments.window_strides;
    write_each<Stored, 4>(arguments, [&](i32 places, i32 plane, i32 row, i32 column) {
        const i32 last_column = across.last_window(column);
        float sum = 0;
#pragma unroll 1
        for (i32 i = down.last_window(row), tap_row; i >= 0 && (tap_row = row + down.padding - i * down.stride) < down.kernel; i--) {
#pragma unroll 1
            for (i32 j = last_column, tap_column; j >= 0 && (tap_column = column + across.padding - j * across.stride) < across.kernel; j--) {
                const i32 offset = plane + tap_row * strides[0] + tap_column * strides[1] + i * strides[2] + j * strides[3];
                float term = float(element<Stored>(arguments.windows, offset));
                if (arguments.summary == MAXIMUM) {
                    const i32 at = places + i * arguments.image_strides[0] + j * arguments.image_strides[1];
                    term = rust::only_if(term, element<unsigned char>(arguments.image, at) == tap_row * across.kernel + tap_column);
                } else if (arguments.summary == AVERAGE || arguments.summary == AVERAGE_WITH_PADDING) {
                    term /= divisor_of(arguments, i, j);
                }
                sum += term;
            }
        }
        return sum;
    });
}

#define SLIDING_KERNELS(suffix, Stored) \
    KERNEL(patches_##suffix, SlidingArguments, to_patches<Stored>) \
    KERNEL(unfold_##suffix, SlidingArguments, unfold<Stored, 0>) \
    KERNEL(pool_##suffix, SlidingArguments, pool<Stored, 0>) \
    KERNEL(pool2_##suffix, SlidingArguments, pool<Stored, 2>) \
    KERNEL(pool3_##suffix, SlidingArguments, pool<Stored, 3>) \
    KERNEL(gather_##suffix, SlidingArguments, gather<Stored>)

KERNEL(unfold3_f32, SlidingArguments, unfold<float, 3>)
KERNEL(fold3_f32, SlidingArguments, fold<float, 3>)
SLIDING_KERNELS(f32, float)
SLIDING_KERNELS(f16, Half)
SLIDING_KERNELS(bf16, Bfloat16)
