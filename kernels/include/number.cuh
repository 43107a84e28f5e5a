// What the formulas may call, under its name in Rust: rust/spec/src/number and the floats' own methods. A formula
// that uses any other name gets no twin, and runs on the CPU.
#pragma once

#include "grid.cuh"

using Params = Array<double, 6>;

constexpr int MOST_OPERANDS = 8;

// A formula's inputs, and afterwards its outputs.
template <class T> using Values = Array<T, MOST_OPERANDS>;

namespace rust {

constexpr double PI = 3.141592653589793, TAU = 2 * PI, SQRT_2 = 1.4142135623730951, LN_2 = 0.6931471805599453,
                 LN_10 = 2.302585092994046, LOG2_E = 1.4426950408889634, FRAC_2_SQRT_PI = 1.1283791670955126,
                 FRAC_1_SQRT_2 = 0.7071067811865476;

template <class T, class... Rest> inline Array<T, 1 + sizeof...(Rest)> array(T first, Rest... rest) {
    return {{first, rest...}};
}

template <class T> inline T of(double value) { return convert<T>(value); }
template <class T, class S> inline T convert_from(S value) { return convert<T>(value); }
template <class T> inline double to_f64(T x) { return double(x); }
template <class T> inline i64 to_i64(T x) { return convert<i64>(x); }

template <class T> inline T highest() {
    return IS_REAL<T> ? T(infinity()) : DTYPE_OF<T> == U64 ? T(~0ULL) : T(~0ULL >> (65 - 8 * sizeof(T)));
}
template <class T> inline T lowest() { return IS_REAL<T> ? T(-infinity()) : T(u64(highest<T>()) + 1); }

inline bool inverted(bool x) { return !x; }
inline i64 inverted(i64 x) { return ~x; }

// Integers wrap.
#define WRAPPING(name, operator) \
    template <class T> inline T name(T x, T y) { \
        if constexpr (IS_REAL<T>) return x operator y; else return T(u64(x) operator u64(y)); \
    }
WRAPPING(plus, +)
WRAPPING(minus, -)
WRAPPING(times, *)

// The long functions stay out of line, or each formula would carry a copy.
#define REAL_FUNCTION(placement, name, function) \
    placement float name(float x) { return ::function##f(x); } \
    placement double name(double x) { return ::function(x); }
#define LONG_FUNCTION(name, function) REAL_FUNCTION(static __noinline__, name, function)
#define LONG_FUNCTION_OF_TWO(name, function) \
    static __noinline__ float name(float x, float y) { return ::function##f(x, y); } \
    static __noinline__ double name(double x, double y) { return ::function(x, y); }
#define INLINE_FOR_FLOAT(name, function) \
    inline float name(float x) { return ::function##f(x); } \
    static __noinline__ double name(double x) { return ::function(x); }

REAL_FUNCTION(inline, abs, fabs)
REAL_FUNCTION(inline, sqrt, sqrt)
REAL_FUNCTION(inline, floor, floor)
REAL_FUNCTION(inline, ceil, ceil)
REAL_FUNCTION(inline, trunc, trunc)
REAL_FUNCTION(inline, round, round)
REAL_FUNCTION(inline, round_ties_even, rint)
INLINE_FOR_FLOAT(exp, exp)
INLINE_FOR_FLOAT(hyperbolic_tangent, tanh)
LONG_FUNCTION(ln, log)
LONG_FUNCTION(ln_1p, log1p)
LONG_FUNCTION(exp_m1, expm1)
LONG_FUNCTION(sin, sin)
LONG_FUNCTION(cos, cos)
LONG_FUNCTION(tan, tan)
LONG_FUNCTION(asin, asin)
LONG_FUNCTION(acos, acos)
LONG_FUNCTION(atan, atan)
LONG_FUNCTION(sinh, sinh)
LONG_FUNCTION(cosh, cosh)
LONG_FUNCTION(asinh, asinh)
LONG_FUNCTION(acosh, acosh)
LONG_FUNCTION(atanh, atanh)
LONG_FUNCTION(erf, erf)
LONG_FUNCTION(erfc, erfc)
LONG_FUNCTION(lgamma, lgamma)
LONG_FUNCTION_OF_TWO(powf, pow)
LONG_FUNCTION_OF_TWO(atan2, atan2)
LONG_FUNCTION_OF_TWO(hypot, hypot)
LONG_FUNCTION_OF_TWO(truncated_remainder, fmod)
LONG_FUNCTION_OF_TWO(nearest_remainder, remainder)

template <class T> inline T only_if(T x, bool condition) { return condition ? x : T(0); }
template <class T> inline bool is_unordered(T x) { return x != x; }
template <class T> inline bool is_nan(T x) { return x != x; }
template <class T> inline bool is_infinite(T x) { return abs(x) == highest<T>(); }
template <class T> inline bool is_finite(T x) { return abs(x) < highest<T>(); }
template <class T> inline T min_positive_value() { return T(DTYPE_OF<T> == F32 ? 0x1p-126 : 0x1p-1022); }
template <class T> inline bool is_normal(T x) { return is_finite(x) && abs(x) >= min_positive_value<T>(); }
template <class T> inline T larger(T x, T y) { return y > x || y != y ? y : x; }
template <class T> inline T larger_number(T x, T y) { return y > x ? y : x; }
template <class T> inline T smaller(T x, T y) { return y < x || y != y ? y : x; }
template <class T> inline T max(T x, T y) { return y > x || x != x ? y : x; }
template <class T> inline T min(T x, T y) { return y < x || x != x ? y : x; }
template <class T> inline T clamp(T x, T low, T high) { return x < low ? low : x > high ? high : x; }
template <class T> inline T recip(T x) { return T(1) / x; }
template <class T> inline T exponential(T x) { return exp(x); }
template <class T> inline T exponential_m1(T x) { return exp_m1(x); }
template <class T> inline T logarithm(T x) { return ln(x); }
template <class T> inline T logarithm_1p(T x) { return ln_1p(x); }
template <class T> inline T inverse_sinh(T x) { return T(asinh(double(x))); }
template <class T> inline T inverse_cosh(T x) { return T(acosh(double(x))); }
template <class T> inline T inverse_tanh(T x) { return T(atanh(double(x))); }
template <class T> inline T error_function(T x) { return T(erf(double(x))); }
template <class T> inline T complementary_error_function(T x) { return T(erfc(double(x))); }
template <class T> inline T sigmoid(T x) {
    const T small = exp(-abs(x));
    return (x < 0 ? small : T(1)) / (T(1) + small);
}
template <class T> inline T softplus(T x) { return larger(x, T(0)) + ln_1p(exp(-abs(x))); }
template <class T, class F> inline T through(T x, F function) { return T(function(double(x))); }

template <class T> inline bool is_below_zero(T x) {
    if constexpr (DTYPE_OF<T> == U64) return false; else return x < 0;
}

template <class T> inline T negated(T x) {
    if constexpr (IS_REAL<T>) return -x; else return minus(T(0), x);
}

template <class T> inline T magnitude(T x) {
    if constexpr (IS_REAL<T>) return abs(x); else return is_below_zero(x) ? negated(x) : x;
}

template <class T> inline T sign(T x) { return x > 0 ? T(1) : is_below_zero(x) ? negated(T(1)) : x; }

template <class T> inline T powi(T x, int exponent) {
    T power = 1;
    for (int i = 0; i < exponent || i < -exponent; i++) power *= x;
    return exponent < 0 ? recip(power) : power;
}

template <class T, class F> inline T rounded(T x, F round) {
    if constexpr (IS_REAL<T>) return T(round(double(x))); else return x;
}

template <class T> inline bool is_minus_one(T x) { return is_below_zero(x) && negated(x) == 1; }

template <class T> inline T over(T x, T y) {
    if constexpr (IS_REAL<T>) return x / y; else return y == 0 ? 0 : is_minus_one(y) ? negated(x) : x / y;
}

template <class T> inline T raised(T base, T exponent) {
    if constexpr (IS_REAL<T>) {
        return powf(base, exponent);
    } else {
        T power = 1, square = is_below_zero(exponent) ? over(T(1), base) : base;
        for (u64 bits = is_below_zero(exponent) ? 0 - u64(exponent) : u64(exponent); bits != 0; bits >>= 1) {
            if (bits & 1) power = times(power, square);
            square = times(square, square);
        }
        return power;
    }
}

// These two are for integers.
template <class T> inline T truncated_remainder(T x, T y) { return y == 0 || is_minus_one(y) ? 0 : x % y; }

template <class T> inline T nearest_remainder(T x, T y) {
    const auto size = [](T value) { return is_below_zero(value) ? 0 - u64(value) : u64(value); };
    const T rest = truncated_remainder(x, y);
    const bool rounds_away = rest != 0 && size(rest) + (over(x, y) & 1) > size(y) - size(rest);
    return !rounds_away ? rest : is_below_zero(rest) ? T(u64(rest) + size(y)) : T(u64(rest) - size(y));
}

template <class T> inline T floored_remainder(T x, T y) {
    const T rest = truncated_remainder(x, y);
    return rest != 0 && is_below_zero(rest) != is_below_zero(y) ? plus(rest, y) : rest;
}

template <class T> inline T floored_over(T x, T y) {
    if constexpr (IS_REAL<T>) {
        return floor(x / y);
    } else {
        return minus(over(x, y), T(floored_remainder(x, y) != truncated_remainder(x, y)));
    }
}

// The regularised P(a, x) by its series where that converges quickly, and else Q(a, x) by its continued fraction.
static __noinline__ double incomplete_gamma(double a, double x, bool is_upper) {
    constexpr double LARGEST_SHAPE = 1e10, PRECISION = 1e-16, TINY = 1e-300;
    if (!(a > 0 && a <= LARGEST_SHAPE && x >= 0)) return not_a_number();
    if (x == 0 || x == infinity()) return (x == 0) == is_upper;
    const double scale = exp(a * ln(x) - x - lgamma(a));
    if (x < a + 1) {
        double term = 1 / a, sum = term;
        for (double n = a + 1; term > sum * PRECISION; n++) term *= x / n, sum += term;
        return is_upper ? 1 - scale * sum : scale * sum;
    }
    double b = x + 1 - a, c = 1 / TINY, d = 1 / b, fraction = d, change = 0;
    for (double n = 1; abs(change - 1) > 8 * PRECISION; n++) {
        const auto not_zero = [](double value) { return abs(value) < TINY ? TINY : value; };
        b += 2, d = 1 / not_zero(b - n * (n - a) * d), c = not_zero(b - n * (n - a) / c);
        change = c * d, fraction *= change;
    }
    return is_upper ? scale * fraction : 1 - scale * fraction;
}

}  // namespace rust
