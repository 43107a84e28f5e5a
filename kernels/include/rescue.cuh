// Sums that would overflow or vanish, as in rust/cpu/src/rescue.rs.
#pragma once

#include "number.cuh"

enum Term : i64 { VALUE, MAGNITUDE, SQUARE };
enum RescuePass : i64 { NO_RESCUE, REFOLD, MERGE };

constexpr double MAGNIFIER = 0x1p600;

// The least sum of `count` squares that is not changed by those below the normal range.
template <class T> inline double least_safe_total(double count) {
    return count * (DTYPE_OF<T> == F32 ? 0x1p-100 : 0x1p-967);
}

// The scale at which a thread must sum its terms again, or 0 if it need not. A total that is kept leaves room for those
// of the other threads.
template <class T> inline double scale_for(double total, double count, bool is_rooted) {
    const bool has_vanished = is_rooted && total != 0 && total < least_safe_total<T>(count);
    if (!has_vanished && rust::abs(total) < 0x1p900) return 0;
    return DTYPE_OF<T> == F32 ? 1 : has_vanished ? MAGNIFIER : 1 / MAGNIFIER;
}

// Shrinking comes before the subtraction and magnifying after it, so that neither overflows.
inline double rescaled_term(Term term, double x, double y, double scale) {
    const double gap = scale < 1 ? x * scale - y * scale : (x - y) * scale;
    return term == SQUARE ? gap * gap : term == MAGNITUDE ? rust::abs(gap) : gap;
}

// A sum of the terms of values that were multiplied by `scale`.
struct Scaled {
    double total, scale;
};

// The sum has the smaller scale, which belongs to the larger values.
inline Scaled merged(Term term, Scaled a, Scaled b) {
    if (a.scale == b.scale) return {a.total + b.total, a.scale};
    if (a.total == 0 || b.total == 0) return a.total == 0 ? b : a;
    const Scaled large = a.scale < b.scale ? a : b, small = a.scale < b.scale ? b : a;
    const double ratio = large.scale / small.scale;
    return {large.total + small.total * ratio * (term == SQUARE ? ratio : 1), large.scale};
}
