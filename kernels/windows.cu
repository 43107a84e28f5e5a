// Patches and pooling, as in rust/cpu/src/conv/im2col.rs and pooling.rs. A thread gathers one element of the output,
// so the gradients need no atomics and repeat bit for bit.
#include "rescue.cuh"

enum WindowTask : i64 { TO_PATCHES, TO_IMAGE, POOL, POOL_GRADIENT };
enum Pooling : i64 { MAXIMUM, SUM, AVERAGE, AVERAGE_WITH_PADDING, NORM };

struct Slide {
    i64 input, output, kernel, stride, dilation, padding;

    i64 place(i64 window, i64 tap) const { return window * stride + tap * dilation - padding; }
    bool contains(i64 at) const { return at >= 0 && at < input; }

    // The window that has this tap at this place, or -1.
    i64 window_of(i64 at, i64 tap) const {
        const i64 start = at + padding - tap * dilation;
        return start >= 0 && start % stride == 0 && start / stride < output ? start / stride : -1;
    }
};

// At each element of the output, the space gives: its offset, that of the image's plane, that of the plane's windows,
// and a row and a column. `windows` are the patches that are read, or the gradient.
struct WindowArguments {
    WindowTask task;
    Pooling pooling;
    // What the padding holds, or a norm's power.
    double value;
    Slide down, across;
    Operand output, image, windows;
    i64 image_strides[2];
    // Along the taps' rows and columns, then the windows'.
    i64 window_strides[4];
    Space<5> space;
};

template <class T> struct Summary {
    // The result is their product. The unit is 1 unless a norm's sum would overflow or vanish.
    T value, unit;
    i64 taps;
    // Of the first largest value.
    i64 row, column;
};

template <class T> struct Plane {
    const WindowArguments& arguments;
    i64 image_start, windows_start;

    bool contains(i64 row, i64 column) const { return arguments.down.contains(row) && arguments.across.contains(column); }

    T at(i64 row, i64 column) const {
        return load<T>(arguments.image, image_start + row * arguments.image_strides[0] + column * arguments.image_strides[1]);
    }

    // Sums a term for each window that has a tap on this element. It gets the window, and what `windows` holds there.
    template <class Term> T sum_over_windows(i64 row, i64 column, Term term) const {
        const i64* strides = arguments.window_strides;
        T sum = 0;
#pragma unroll 1
        for (i64 tap_row = 0; tap_row < arguments.down.kernel; tap_row++) {
            const i64 down = arguments.down.window_of(row, tap_row);
#pragma unroll 1
            for (i64 tap_column = 0; down >= 0 && tap_column < arguments.across.kernel; tap_column++) {
                const i64 across = arguments.across.window_of(column, tap_column);
                if (across < 0) continue;
                const i64 offset = tap_row * strides[0] + tap_column * strides[1] + down * strides[2] + across * strides[3];
                sum = rust::plus(sum, term(down, across, load<T>(arguments.windows, windows_start + offset)));
            }
        }
        return sum;
    }

    // Visits the taps of a window that are inside the image. It gets their values, rows and columns.
    template <class Visit> void for_each_tap(i64 down, i64 across, Visit visit) const {
#pragma unroll 1
        for (i64 tap_row = 0; tap_row < arguments.down.kernel; tap_row++) {
#pragma unroll 1
            for (i64 tap_column = 0; tap_column < arguments.across.kernel; tap_column++) {
                const i64 row = arguments.down.place(down, tap_row), column = arguments.across.place(across, tap_column);
                if (contains(row, column)) visit(at(row, column), row, column);
            }
        }
    }

    Summary<T> pool(i64 down, i64 across) const {
        using namespace rust;
        const Pooling pooling = arguments.pooling;
        Summary<T> summary = {pooling == MAXIMUM ? lowest<T>() : 0, 1, 0, -1, -1};
        // Of the magnitudes, for a norm.
        T largest = lowest<T>();
        for_each_tap(down, across, [&](T tap, i64 row, i64 column) {
            const T x = pooling == NORM ? magnitude(tap) : tap;
            if (summary.taps++ == 0 || x > largest) summary.row = row, summary.column = column;
            if (x > largest) largest = x;
            summary.value = pooling == MAXIMUM ? larger(summary.value, x)
                                               : plus(summary.value, pooling == NORM ? raised(x, T(arguments.value)) : x);
        });
        if (pooling == AVERAGE_WITH_PADDING) summary.taps = arguments.down.kernel * arguments.across.kernel;
        if constexpr (IS_REAL<T>) {
            if (pooling == NORM) finish_norm(down, across, largest, summary);
            if (pooling == AVERAGE || pooling == AVERAGE_WITH_PADDING) finish_mean(down, across, summary);
        }
        return summary;
    }

    void finish_norm(i64 down, i64 across, T peak, Summary<T>& sum) const {
        const T power = arguments.value;
        if (!rust::is_normal(sum.value) && peak > 0 && rust::is_finite(peak)) {
            sum.value = 0, sum.unit = peak;
            for_each_tap(down, across, [&](T x, i64, i64) { sum.value += rust::powf(rust::abs(x) / peak, power); });
        }
        sum.value = rust::powf(sum.value, rust::recip(power));
    }

    void finish_mean(i64 down, i64 across, Summary<T>& sum) const {
        sum.value /= T(sum.taps > 0 ? sum.taps : 1);
        if (rust::is_finite(sum.value)) return;
        double shrunk = 0;
        for_each_tap(down, across, [&](T x, i64, i64) { shrunk += x / MAGNIFIER; });
        sum.value = T(shrunk / double(sum.taps) * MAGNIFIER);
    }

    T pooled(i64 down, i64 across) const {
        const Summary<T> window = pool(down, across);
        return window.value * window.unit;
    }

    T pool_gradient(i64 row, i64 column) const {
        return sum_over_windows(row, column, [&](i64 down, i64 across, T gradient) -> T {
            const Summary<T> window = pool(down, across);
            if (arguments.pooling == MAXIMUM) return window.row == row && window.column == column ? gradient : 0;
            if constexpr (IS_REAL<T>) {
                if (arguments.pooling == NORM) {
                    const T x = at(row, column), power = T(arguments.value) - 1;
                    const T share = rust::abs(x) / window.unit / window.value;
                    return window.value == 0 ? 0 : gradient * rust::sign(x) * rust::powf(share, power);
                }
            }
            return arguments.pooling == SUM ? gradient : gradient / T(window.taps);
        });
    }
};

template <class T> inline void slide_windows(const WindowArguments& arguments) {
    FOR_EACH_INDEX(index, arguments.space.count) {
        const auto offsets = arguments.space.offsets(index);
        const Plane<T> plane = {arguments, offsets[1], offsets[2]};
        i64 row = offsets[3], column = offsets[4];
        T result = 0;
        if (arguments.task == TO_PATCHES) {
            row -= arguments.down.padding, column -= arguments.across.padding;
            result = plane.contains(row, column) ? plane.at(row, column) : convert<T>(arguments.value);
        } else if (arguments.task == TO_IMAGE) {
            result = plane.sum_over_windows(row, column, [](i64, i64, T tap) { return tap; });
        } else {
            result = arguments.task == POOL ? plane.pooled(row, column) : plane.pool_gradient(row, column);
        }
        store(arguments.output, offsets[0], result);
    }
}

KERNEL(windows_f32, WindowArguments, slide_windows<float>)
KERNEL(windows_f64, WindowArguments, slide_windows<double>)
KERNEL(windows_i64, WindowArguments, slide_windows<i64>)
KERNEL(windows_u64, WindowArguments, slide_windows<u64>)
