// Generated from rust/spec/src/formulas by `./dev generateKernels`. Do not edit.
#pragma once

#include "number.cuh"

template <class T> inline auto activation_sigmoid_slope(T argument0) {
    const auto x0 = argument0; const auto sigmoid1 = rust::sigmoid(x0); return (sigmoid1 * (T(1) - sigmoid1));
}

template <class T> inline auto activation_within(T argument0, double argument1, double argument2) {
    const auto x0 = argument0; const auto lowest1 = argument1; const auto highest2 = argument2; return rust::smaller(rust::larger(x0, rust::of<T>(lowest1)), rust::of<T>(highest2));
}

template <class T> inline auto activation_swish_slope(T argument0) {
    const auto x0 = argument0; const auto sigmoid1 = rust::sigmoid(x0); return (sigmoid1 * (T(1) + (x0 * (T(1) - sigmoid1))));
}

template <class T> inline auto activation_gelu_logit(T argument0) {
    const auto x0 = argument0; return (rust::of<T>((rust::SQRT_2 * rust::FRAC_2_SQRT_PI)) * (x0 + (((rust::of<T>(0.044715) * x0) * x0) * x0)));
}

template <class T> inline auto activation_exceeds(T argument0, double argument1) {
    const auto x0 = argument0; const auto threshold1 = argument1; return (IS_REAL<T> ? (x0 > rust::of<T>(threshold1)) : ((threshold1 < rust::to_f64(rust::lowest<T>())) || ((x0 > rust::of<T>(rust::floor(threshold1))) && rust::inverted(rust::is_nan(threshold1)))));
}

template <class T> inline auto activation_rational_denominator(T argument0) {
    const auto y0 = argument0; return (((T(1) + rust::abs(y0)) + (y0 * y0)) + (rust::of<T>(1.41645) * rust::powi(y0, 4)));
}

template <class T> inline auto colour_value_of(T argument0, T argument1, T argument2) {
    const auto r0 = argument0; const auto g1 = argument1; const auto b2 = argument2; return rust::larger(rust::larger(r0, g1), b2);
}

template <class T> inline auto colour_chroma_of(T argument0, T argument1, T argument2) {
    const auto r0 = argument0; const auto g1 = argument1; const auto b2 = argument2; return (colour_value_of(r0, g1, b2) - rust::smaller(rust::smaller(r0, g1), b2));
}

template <class T> inline auto colour_hue_of(T argument0, T argument1, T argument2) {
    const auto r0 = argument0; const auto g1 = argument1; const auto b2 = argument2; const auto value3 = colour_value_of(r0, g1, b2); const auto chroma4 = colour_chroma_of(r0, g1, b2); const auto unless_red5 = ((value3 == g1) ? (rust::of<T>(2.0) + ((b2 - r0) / chroma4)) : (rust::of<T>(4.0) + ((r0 - g1) / chroma4))); const auto sixths6 = ((value3 == r0) ? (rust::only_if(rust::of<T>(6.0), (g1 < b2)) + ((g1 - b2) / chroma4)) : unless_red5); return rust::only_if((sixths6 / rust::of<T>(6.0)), (chroma4 != T(0)));
}

template <class T> inline auto colour_saturation_of(T argument0, T argument1, T argument2) {
    const auto r0 = argument0; const auto g1 = argument1; const auto b2 = argument2; return rust::only_if((colour_chroma_of(r0, g1, b2) / colour_value_of(r0, g1, b2)), (colour_value_of(r0, g1, b2) != T(0)));
}

template <class T> inline auto colour_red_of(T argument0, T argument1, T argument2) {
    const auto hue0 = argument0; const auto saturation1 = argument1; const auto value2 = argument2; const auto distance3 = rust::abs((hue0 - rust::floor((hue0 + rust::of<T>(0.5))))); return (value2 - ((value2 * saturation1) * rust::smaller(rust::larger(((rust::of<T>(6.0) * distance3) - T(1)), T(0)), T(1))));
}

template <class T> inline auto colour_green_of(T argument0, T argument1, T argument2) {
    const auto hue0 = argument0; const auto saturation1 = argument1; const auto value2 = argument2; return colour_red_of((hue0 - rust::of<T>((1.0 / 3.0))), saturation1, value2);
}

template <class T> inline auto colour_blue_of(T argument0, T argument1, T argument2) {
    const auto hue0 = argument0; const auto saturation1 = argument1; const auto value2 = argument2; return colour_red_of((hue0 - rust::of<T>((2.0 / 3.0))), saturation1, value2);
}

template <class T> inline auto comparison_holds(T argument0, const Params& argument1) {
    const auto x0 = argument0; const auto of_magnitude1 = argument1[0]; const auto centre2 = argument1[1]; const auto low3 = argument1[2]; const auto high4 = argument1[3]; const auto negated5 = argument1[4]; const auto value6 = ((of_magnitude1 == 0.0) ? (rust::to_f64(x0) - centre2) : rust::abs((rust::to_f64(x0) - centre2))); return (((low3 <= value6) & (value6 <= high4)) != (negated5 != 0.0));
}

template <class T> inline auto distance_relative_error(T argument0, T argument1) {
    const auto x0 = argument0; const auto y1 = argument1; return rust::only_if((rust::abs((x0 - y1)) / (rust::abs(x0) + rust::abs(y1))), (x0 != y1));
}

template <class T> inline auto layer_scaled_gap(T argument0, T argument1, T argument2) {
    const auto x0 = argument0; const auto centre1 = argument1; const auto factor2 = argument2; const auto half_gap3 = ((x0 * rust::of<T>(0.5)) - (centre1 * rust::of<T>(0.5))); return (rust::is_finite((x0 - centre1)) ? ((x0 - centre1) * factor2) : (half_gap3 * (factor2 + factor2)));
}

template <class T> inline auto loss_side(T argument0) {
    const auto label0 = argument0; return ((label0 + label0) - T(1));
}

template <class T> inline auto loss_padded_probabilities(T argument0, double argument1) {
    const auto probability0 = argument0; const auto padding1 = argument1; return rust::array((probability0 + rust::of<T>(padding1)), (rust::of<T>((1.0 + padding1)) - probability0));
}

template <class T> inline auto loss_smoothed(T argument0, double argument1) {
    const auto label0 = argument0; const auto share1 = argument1; return ((label0 * rust::of<T>((1.0 - share1))) + rust::of<T>((0.5 * share1)));
}

template <class T> inline auto math_set_range(T argument0, T argument1, T argument2) {
    const auto x0 = argument0; const auto low1 = argument1; const auto high2 = argument2; const auto scaled3 = (((low1 == T(0)) && (high2 == T(1))) ? rust::sigmoid(x0) : (x0 * (high2 - low1))); return (((low1 <= x0) && (x0 <= high2)) ? x0 : (rust::floor(scaled3) + low1));
}

template <class T> inline auto norm_unit(T argument0, double argument1) {
    const auto peak0 = argument0; const auto power1 = argument1; return ((((power1 > 1.0) && (peak0 > T(0))) && rust::is_finite(peak0)) ? peak0 : T(1));
}

template <class T> inline auto totals_corrected_mean(T argument0, T argument1) {
    const auto sum0 = argument0; const auto count1 = argument1; return (sum0 / rust::larger((count1 - T(1)), rust::smaller(count1, T(1))));
}

template <class T> inline auto updater_scaled(T argument0, T argument1, double argument2, double argument3) {
    const auto direction0 = argument0; const auto square1 = argument1; const auto rate2 = argument2; const auto epsilon3 = argument3; return ((rust::of<T>(rate2) * direction0) / (rust::sqrt(square1) + rust::of<T>(epsilon3)));
}

template <class T> inline auto updater_kept(T argument0, double argument1) {
    const auto square0 = argument0; const auto largest1 = argument1; return rust::smaller(square0, rust::of<T>(largest1));
}

template <class T> inline auto updater_averaged(T argument0, T argument1, double argument2) {
    const auto old0 = argument0; const auto new1 = argument1; const auto decay2 = argument2; return ((rust::of<T>(decay2) * old0) + (rust::of<T>((1.0 - decay2)) * new1));
}

struct activation_RELU6 {
    static constexpr int NUMBER = 1, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T floor1 = values[1];
        return rust::smaller(rust::larger(x0, floor1), rust::of<T>(6.0));
    }
};

struct activation_RELU_GRADIENT {
    static constexpr int NUMBER = 2, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T gradient2 = values[1];
        return rust::only_if(gradient2, (x1 > rust::of<T>(p0[0])));
    }
};

struct activation_RELU6_GRADIENT {
    static constexpr int NUMBER = 3, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T gradient1 = values[1];
        return rust::only_if(gradient1, ((x0 > T(0)) && (x0 < rust::of<T>(6.0))));
    }
};

struct activation_LEAKY_RELU {
    static constexpr int NUMBER = 4, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T slope1 = values[1];
        return ((x0 < T(0)) ? (slope1 * x0) : x0);
    }
};

struct activation_LEAKY_RELU_DERIVATIVE {
    static constexpr int NUMBER = 5, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T slope1 = values[1];
        return ((x0 < T(0)) ? slope1 : T(1));
    }
};

struct activation_STEP {
    static constexpr int NUMBER = 6, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T edge1 = values[1];
        return rust::only_if(T(1), (x0 > edge1));
    }
};

struct activation_PRELU_GRADIENTS {
    static constexpr int NUMBER = 7, INPUTS = 3, OUTPUTS = 2;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T slope1 = values[1];
        [[maybe_unused]] const T gradient2 = values[2];
        return ((x0 < T(0)) ? rust::array((slope1 * gradient2), (x0 * gradient2)) : rust::array(gradient2, T(0)));
    }
};

struct activation_LEAKY_RELU_GRADIENT {
    static constexpr int NUMBER = 8, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T gradient2 = values[1];
        return ((x1 < T(0)) ? (rust::of<T>(p0[0]) * gradient2) : gradient2);
    }
};

struct activation_ELU {
    static constexpr int NUMBER = 9, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        return (rust::of<T>(p0[1]) * ((x1 < T(0)) ? (rust::of<T>(p0[0]) * rust::exponential_m1(x1)) : x1));
    }
};

struct activation_ELU_GRADIENT {
    static constexpr int NUMBER = 10, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T gradient2 = values[1];
        return ((gradient2 * rust::of<T>(p0[1])) * ((x1 < T(0)) ? (rust::of<T>(p0[0]) * rust::exponential(x1)) : T(1)));
    }
};

struct activation_ELU_BY_OPERAND {
    static constexpr int NUMBER = 11, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T scale1 = values[1];
        return ((x0 < T(0)) ? (scale1 * rust::exponential_m1(x0)) : x0);
    }
};

struct activation_ELU_DERIVATIVE {
    static constexpr int NUMBER = 12, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T scale1 = values[1];
        return ((x0 < T(0)) ? (scale1 * rust::exponential(x0)) : T(1));
    }
};

struct activation_SELU_DERIVATIVE {
    static constexpr int NUMBER = 13, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return (rust::of<T>(rust::array(1.6732632423543773, 1.0507009873554805)[1]) * ((x0 > T(0)) ? T(1) : (rust::of<T>(rust::array(1.6732632423543773, 1.0507009873554805)[0]) * rust::exponential(x0))));
    }
};

struct activation_LOG_SIGMOID {
    static constexpr int NUMBER = 14, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return (-rust::softplus((-x0)));
    }
};

struct activation_LOG_SIGMOID_DERIVATIVE {
    static constexpr int NUMBER = 15, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::sigmoid((-x0));
    }
};

struct activation_SCALED_TANH {
    static constexpr int NUMBER = 16, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        return (rust::of<T>(p0[0]) * rust::hyperbolic_tangent((rust::of<T>(p0[1]) * x1)));
    }
};

struct activation_SIGMOID {
    static constexpr int NUMBER = 17, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::sigmoid(x0);
    }
};

struct activation_SIGMOID_GRADIENT {
    static constexpr int NUMBER = 18, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T gradient1 = values[1];
        return (gradient1 * activation_sigmoid_slope(x0));
    }
};

struct activation_TANH {
    static constexpr int NUMBER = 19, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::hyperbolic_tangent(x0);
    }
};

struct activation_TANH_GRADIENT {
    static constexpr int NUMBER = 20, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T gradient1 = values[1];
        return (gradient1 * (T(1) - rust::powi(rust::hyperbolic_tangent(x0), 2)));
    }
};

struct activation_SOFTPLUS {
    static constexpr int NUMBER = 21, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::softplus(x0);
    }
};

struct activation_SOFTPLUS_GRADIENT {
    static constexpr int NUMBER = 22, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T gradient1 = values[1];
        return (gradient1 * rust::sigmoid(x0));
    }
};

struct activation_SOFTSIGN {
    static constexpr int NUMBER = 23, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return (x0 / (T(1) + rust::abs(x0)));
    }
};

struct activation_SOFTSIGN_GRADIENT {
    static constexpr int NUMBER = 24, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T gradient1 = values[1];
        return (gradient1 / rust::powi((T(1) + rust::abs(x0)), 2));
    }
};

struct activation_HARD_SIGMOID {
    static constexpr int NUMBER = 25, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return activation_within(((rust::of<T>(0.2) * x0) + rust::of<T>(0.5)), 0.0, 1.0);
    }
};

struct activation_HARD_SIGMOID_GRADIENT {
    static constexpr int NUMBER = 26, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T gradient1 = values[1];
        return rust::only_if((gradient1 * rust::of<T>(0.2)), (rust::abs(x0) <= rust::of<T>(2.5)));
    }
};

struct activation_HARD_TANH {
    static constexpr int NUMBER = 27, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return activation_within(x0, (-1.0), 1.0);
    }
};

struct activation_HARD_TANH_GRADIENT {
    static constexpr int NUMBER = 28, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T gradient1 = values[1];
        return rust::only_if(gradient1, (rust::abs(x0) <= T(1)));
    }
};

struct activation_SWISH {
    static constexpr int NUMBER = 29, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return (x0 * rust::sigmoid(x0));
    }
};

struct activation_SWISH_DERIVATIVE {
    static constexpr int NUMBER = 30, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return activation_swish_slope(x0);
    }
};

struct activation_GELU {
    static constexpr int NUMBER = 31, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return (x0 * rust::sigmoid((rust::of<T>(1.702) * x0)));
    }
};

struct activation_GELU_DERIVATIVE {
    static constexpr int NUMBER = 32, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return activation_swish_slope((rust::of<T>(1.702) * x0));
    }
};

struct activation_EXACT_GELU {
    static constexpr int NUMBER = 33, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return ((rust::of<T>(0.5) * x0) * (T(1) + rust::error_function((x0 * rust::of<T>(rust::FRAC_1_SQRT_2)))));
    }
};

struct activation_PRECISE_GELU {
    static constexpr int NUMBER = 34, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return (x0 * rust::sigmoid(activation_gelu_logit(x0)));
    }
};

struct activation_PRECISE_GELU_DERIVATIVE {
    static constexpr int NUMBER = 35, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        const auto growth1 = (rust::of<T>((rust::SQRT_2 * rust::FRAC_2_SQRT_PI)) * (T(1) + ((rust::of<T>((3.0 * 0.044715)) * x0) * x0))); return (rust::sigmoid(activation_gelu_logit(x0)) + ((x0 * growth1) * activation_sigmoid_slope(activation_gelu_logit(x0))));
    }
};

struct activation_MISH {
    static constexpr int NUMBER = 36, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return (x0 * rust::hyperbolic_tangent(rust::softplus(x0)));
    }
};

struct activation_MISH_DERIVATIVE {
    static constexpr int NUMBER = 37, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        const auto gate1 = rust::hyperbolic_tangent(rust::softplus(x0)); return (gate1 + ((x0 * rust::sigmoid(x0)) * (T(1) - (gate1 * gate1))));
    }
};

struct activation_CUBE_GRADIENT {
    static constexpr int NUMBER = 38, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T gradient1 = values[1];
        return (((gradient1 * rust::of<T>(3.0)) * x0) * x0);
    }
};

struct activation_RECTIFIED_TANH {
    static constexpr int NUMBER = 39, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::larger(rust::hyperbolic_tangent(x0), T(0));
    }
};

struct activation_RECTIFIED_TANH_GRADIENT {
    static constexpr int NUMBER = 40, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T gradient1 = values[1];
        return rust::only_if((gradient1 * (T(1) - rust::powi(rust::hyperbolic_tangent(x0), 2))), (x0 > T(0)));
    }
};

struct activation_THRESHOLDED_RELU {
    static constexpr int NUMBER = 41, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        return rust::only_if(x1, activation_exceeds(x1, p0[0]));
    }
};

struct activation_UNLESS_NEGATIVE {
    static constexpr int NUMBER = 42, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T other1 = values[1];
        return ((x0 == rust::larger(x0, T(0))) ? x0 : other1);
    }
};

struct activation_RATIONAL_TANH {
    static constexpr int NUMBER = 43, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        const auto y1 = (rust::of<T>((2.0 / 3.0)) * x0); return ((rust::of<T>(1.7159) * rust::sign(y1)) * (T(1) - rust::recip(activation_rational_denominator(y1))));
    }
};

struct activation_RATIONAL_TANH_GRADIENT {
    static constexpr int NUMBER = 44, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T gradient1 = values[1];
        const auto y2 = rust::abs((rust::of<T>((2.0 / 3.0)) * x0)); const auto growth3 = (((T(1) + y2) + y2) + (rust::of<T>((4.0 * 1.41645)) * rust::powi(y2, 3))); return (((gradient1 * rust::of<T>(((1.7159 * 2.0) / 3.0))) * growth3) / rust::powi(activation_rational_denominator(y2), 2));
    }
};

struct arithmetic_ADD {
    static constexpr int NUMBER = 45, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::plus(x0, y1);
    }
};

struct arithmetic_SUBTRACT {
    static constexpr int NUMBER = 46, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::minus(x0, y1);
    }
};

struct arithmetic_MULTIPLY {
    static constexpr int NUMBER = 47, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::times(x0, y1);
    }
};

struct arithmetic_DIVIDE {
    static constexpr int NUMBER = 48, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::over(x0, y1);
    }
};

struct arithmetic_REVERSE_SUBTRACT {
    static constexpr int NUMBER = 49, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::minus(y1, x0);
    }
};

struct arithmetic_REVERSE_DIVIDE {
    static constexpr int NUMBER = 50, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::over(y1, x0);
    }
};

struct arithmetic_SQUARED_DIFFERENCE {
    static constexpr int NUMBER = 51, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::times(rust::minus(x0, y1), rust::minus(x0, y1));
    }
};

struct arithmetic_ABSOLUTE_DIFFERENCE {
    static constexpr int NUMBER = 52, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::minus(rust::larger(x0, y1), rust::smaller(x0, y1));
    }
};

struct arithmetic_MAXIMUM {
    static constexpr int NUMBER = 53, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::larger(x0, y1);
    }
};

struct arithmetic_MINIMUM {
    static constexpr int NUMBER = 54, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::smaller(x0, y1);
    }
};

struct arithmetic_FARTHER_FROM_ZERO {
    static constexpr int NUMBER = 55, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return (((rust::magnitude(x0) > rust::magnitude(y1)) || rust::is_unordered(x0)) ? x0 : y1);
    }
};

struct arithmetic_NEARER_TO_ZERO {
    static constexpr int NUMBER = 56, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return (((rust::magnitude(x0) < rust::magnitude(y1)) || rust::is_unordered(x0)) ? x0 : y1);
    }
};

struct arithmetic_CLIP_MAGNITUDE {
    static constexpr int NUMBER = 57, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T limit1 = values[1];
        return rust::smaller(rust::larger(x0, rust::negated(limit1)), limit1);
    }
};

struct arithmetic_AXPY {
    static constexpr int NUMBER = 58, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T y2 = values[1];
        return rust::plus(rust::times(rust::of<T>(p0[0]), x1), y2);
    }
};

struct arithmetic_WEIGHTED_SUM {
    static constexpr int NUMBER = 59, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T y2 = values[1];
        return rust::plus(rust::times(rust::of<T>(p0[0]), x1), rust::times(rust::of<T>(p0[1]), y2));
    }
};

struct arithmetic_REPLACE_NAN {
    static constexpr int NUMBER = 60, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return (rust::is_unordered(x0) ? y1 : x0);
    }
};

struct arithmetic_ABS {
    static constexpr int NUMBER = 61, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::magnitude(x0);
    }
};

struct arithmetic_SIGN {
    static constexpr int NUMBER = 62, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::sign(x0);
    }
};

struct arithmetic_NEGATE {
    static constexpr int NUMBER = 63, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::negated(x0);
    }
};

struct arithmetic_SQUARE {
    static constexpr int NUMBER = 64, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::times(x0, x0);
    }
};

struct arithmetic_CUBE {
    static constexpr int NUMBER = 65, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::times(rust::times(x0, x0), x0);
    }
};

struct arithmetic_ONE_MINUS {
    static constexpr int NUMBER = 66, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::minus(T(1), x0);
    }
};

struct arithmetic_TIMES_ONE_MINUS {
    static constexpr int NUMBER = 67, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::times(x0, rust::minus(T(1), x0));
    }
};

struct arithmetic_RECIPROCAL {
    static constexpr int NUMBER = 68, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::over(T(1), x0);
    }
};

struct arithmetic_FLOOR {
    static constexpr int NUMBER = 69, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::rounded(x0, [](double x) { return rust::floor(x); });
    }
};

struct arithmetic_CEILING {
    static constexpr int NUMBER = 70, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::rounded(x0, [](double x) { return rust::ceil(x); });
    }
};

struct arithmetic_ROUND {
    static constexpr int NUMBER = 71, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::rounded(x0, [](double x) { return rust::round(x); });
    }
};

struct arithmetic_ROUND_TO_EVEN {
    static constexpr int NUMBER = 72, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::rounded(x0, [](double x) { return rust::round_ties_even(x); });
    }
};

struct arithmetic_AFFINE {
    static constexpr int NUMBER = 73, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        return rust::plus(rust::times(x1, rust::of<T>(p0[0])), rust::of<T>(p0[1]));
    }
};

struct arithmetic_SCALE {
    static constexpr int NUMBER = 74, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        return rust::times(x1, rust::of<T>(p0[0]));
    }
};

struct arithmetic_CLIP {
    static constexpr int NUMBER = 75, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        const auto lowest2 = rust::only_if(rust::of<T>(p0[0]), ((rust::lowest<T>() != T(0)) || (p0[0] > 0.0))); return rust::smaller(rust::larger(x1, lowest2), rust::of<T>(p0[1]));
    }
};

struct colour_MIX {
    static constexpr int NUMBER = 76, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T a1 = values[0];
        [[maybe_unused]] const T b2 = values[1];
        [[maybe_unused]] const T c3 = values[2];
        return (((rust::of<T>(p0[0]) * a1) + (rust::of<T>(p0[1]) * b2)) + (rust::of<T>(p0[2]) * c3));
    }
};

struct colour_RGB_TO_HSV {
    static constexpr int NUMBER = 77, INPUTS = 3, OUTPUTS = 3;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T r0 = values[0];
        [[maybe_unused]] const T g1 = values[1];
        [[maybe_unused]] const T b2 = values[2];
        return rust::array(colour_hue_of(r0, g1, b2), colour_saturation_of(r0, g1, b2), colour_value_of(r0, g1, b2));
    }
};

struct colour_HSV_TO_RGB {
    static constexpr int NUMBER = 78, INPUTS = 3, OUTPUTS = 3;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T h0 = values[0];
        [[maybe_unused]] const T s1 = values[1];
        [[maybe_unused]] const T v2 = values[2];
        return rust::array(colour_red_of(h0, s1, v2), colour_green_of(h0, s1, v2), colour_blue_of(h0, s1, v2));
    }
};

struct colour_ADJUST {
    static constexpr int NUMBER = 79, INPUTS = 3, OUTPUTS = 3;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T r1 = values[0];
        [[maybe_unused]] const T g2 = values[1];
        [[maybe_unused]] const T b3 = values[2];
        const auto h4 = (colour_hue_of(r1, g2, b3) + rust::of<T>(p0[0])); const auto s5 = rust::smaller(rust::larger((colour_saturation_of(r1, g2, b3) * rust::of<T>(p0[1])), rust::of<T>(p0[2])), rust::of<T>(p0[3])); const auto v6 = colour_value_of(r1, g2, b3); return rust::array(colour_red_of(h4, s5, v6), colour_green_of(h4, s5, v6), colour_blue_of(h4, s5, v6));
    }
};

struct comparison_EQUAL {
    static constexpr int NUMBER = 80, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return (x0 == y1);
    }
};

struct comparison_NOT_EQUAL {
    static constexpr int NUMBER = 81, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return (x0 != y1);
    }
};

struct comparison_LESS {
    static constexpr int NUMBER = 82, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return (x0 < y1);
    }
};

struct comparison_LESS_OR_EQUAL {
    static constexpr int NUMBER = 83, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return (x0 <= y1);
    }
};

struct comparison_GREATER {
    static constexpr int NUMBER = 84, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return (x0 > y1);
    }
};

struct comparison_GREATER_OR_EQUAL {
    static constexpr int NUMBER = 85, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return (x0 >= y1);
    }
};

struct comparison_IS_ZERO {
    static constexpr int NUMBER = 86, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return (x0 == T(0));
    }
};

struct comparison_IS_NONZERO {
    static constexpr int NUMBER = 87, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return (x0 != T(0));
    }
};

struct comparison_IS_POSITIVE {
    static constexpr int NUMBER = 88, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return (x0 > T(0));
    }
};

struct comparison_IS_NEGATIVE {
    static constexpr int NUMBER = 89, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return (x0 < T(0));
    }
};

struct comparison_IS_NAN {
    static constexpr int NUMBER = 90, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::is_nan(x0);
    }
};

struct comparison_IS_INFINITE {
    static constexpr int NUMBER = 91, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::is_infinite(x0);
    }
};

struct comparison_IS_FINITE {
    static constexpr int NUMBER = 92, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::is_finite(x0);
    }
};

struct comparison_IS_NOT_FINITE {
    static constexpr int NUMBER = 93, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::inverted(rust::is_finite(x0));
    }
};

struct comparison_NEAR {
    static constexpr int NUMBER = 94, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        const auto gap2 = rust::minus(rust::larger(x0, y1), rust::smaller(x0, y1)); return ((x0 == y1) || (IS_REAL<T> && (gap2 <= rust::of<T>(1e-5))));
    }
};

struct comparison_PICK_BY_EQUALITY {
    static constexpr int NUMBER = 95, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T y2 = values[1];
        return rust::of<T>(((rust::trunc(x1) == y2) ? p0[0] : p0[1]));
    }
};

struct comparison_DIFFERS {
    static constexpr int NUMBER = 96, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T y2 = values[1];
        const auto is_near6 = (IS_REAL<T> ? [&] { const auto gap3 = rust::magnitude(rust::minus(x1, y2)); const auto scale4 = rust::larger_number(rust::larger_number(rust::magnitude(x1), rust::magnitude(y2)), T(1)); return ((rust::to_f64(gap3) <= (p0[0] * rust::to_f64(scale4))) & (gap3 < rust::highest<T>())); }() : [&] { const auto gap5 = rust::minus(rust::larger(x1, y2), rust::smaller(x1, y2)); return ((rust::larger(gap5, T(0)) == gap5) & (gap5 <= rust::of<T>(rust::larger(p0[0], 0.0)))); }()); return rust::inverted(((x1 == y2) || is_near6));
    }
};

struct comparison_GAP {
    static constexpr int NUMBER = 97, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        [[maybe_unused]] const T residue2 = values[2];
        return ((x0 == y1) ? residue2 : (x0 - y1));
    }
};

struct comparison_MATCHES {
    static constexpr int NUMBER = 98, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        return comparison_holds(x1, p0);
    }
};

struct comparison_MATCHES_OPERAND {
    static constexpr int NUMBER = 99, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T y2 = values[1];
        const auto x3 = ((p0[5] == 1.0) ? rust::abs(x1) : x1); return comparison_holds(((p0[5] == 2.0) ? x3 : rust::only_if((x3 - y2), (x3 != y2))), p0);
    }
};

struct comparison_SET_WHERE_MATCHING {
    static constexpr int NUMBER = 100, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        return (comparison_holds(x1, p0) ? rust::of<T>(p0[5]) : x1);
    }
};

struct comparison_REPLACE_WHERE_X_MATCHES {
    static constexpr int NUMBER = 101, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T y2 = values[1];
        return (comparison_holds(x1, p0) ? y2 : x1);
    }
};

struct comparison_REPLACE_WHERE_Y_MATCHES {
    static constexpr int NUMBER = 102, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T y2 = values[1];
        return (comparison_holds(y2, p0) ? y2 : x1);
    }
};

struct distance_RELATIVE_ERROR {
    static constexpr int NUMBER = 103, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return distance_relative_error(x0, y1);
    }
};

struct distance_EXCEEDS_ERROR {
    static constexpr int NUMBER = 104, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T y2 = values[1];
        return rust::only_if(T(1), ((distance_relative_error(x1, y2) > rust::of<T>(p0[0])) && (rust::abs((x1 - y2)) >= rust::of<T>(p0[1]))));
    }
};

struct distance_COSINE {
    static constexpr int NUMBER = 105, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T dot0 = values[0];
        [[maybe_unused]] const T x1 = values[1];
        [[maybe_unused]] const T y2 = values[2];
        return (dot0 / (x1 * y2));
    }
};

struct distance_ONE_MINUS_COSINE {
    static constexpr int NUMBER = 106, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T dot0 = values[0];
        [[maybe_unused]] const T x1 = values[1];
        [[maybe_unused]] const T y2 = values[2];
        return (T(1) - (dot0 / (x1 * y2)));
    }
};

struct distance_ONE_MINUS_RATIO {
    static constexpr int NUMBER = 107, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return (T(1) - (x0 / y1));
    }
};

struct distance_ENTROPY_TERM {
    static constexpr int NUMBER = 108, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::only_if(((-x0) * rust::logarithm(x0)), (x0 != T(0)));
    }
};

struct distance_LOG_POISSON {
    static constexpr int NUMBER = 109, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T count0 = values[0];
        [[maybe_unused]] const T log_rate1 = values[1];
        return (rust::exponential(log_rate1) - (count0 * log_rate1));
    }
};

struct distance_FULL_LOG_POISSON {
    static constexpr int NUMBER = 110, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T count0 = values[0];
        [[maybe_unused]] const T log_rate1 = values[1];
        const auto stirling2 = (((count0 * rust::ln(count0)) - count0) + (rust::of<T>(0.5) * rust::ln((rust::of<T>(rust::TAU) * count0)))); return ((rust::exponential(log_rate1) - (count0 * log_rate1)) + rust::only_if(stirling2, (count0 != T(0))));
    }
};

struct distance_SMOOTH_LABEL {
    static constexpr int NUMBER = 111, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T label0 = values[0];
        [[maybe_unused]] const T share1 = values[1];
        return ((label0 * (T(1) - share1)) + (rust::of<T>(0.5) * share1));
    }
};

struct division_FLOORED_QUOTIENT {
    static constexpr int NUMBER = 112, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::floored_over(x0, y1);
    }
};

struct division_TRUNCATED_QUOTIENT {
    static constexpr int NUMBER = 113, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::rounded(rust::over(x0, y1), [](double x) { return rust::trunc(x); });
    }
};

struct division_QUOTIENT_OR_ZERO {
    static constexpr int NUMBER = 114, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::only_if(rust::over(x0, y1), (y1 != T(0)));
    }
};

struct division_FLOORED_REMAINDER {
    static constexpr int NUMBER = 115, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::floored_remainder(x0, y1);
    }
};

struct division_TRUNCATED_REMAINDER {
    static constexpr int NUMBER = 116, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::truncated_remainder(x0, y1);
    }
};

struct division_REVERSE_TRUNCATED_REMAINDER {
    static constexpr int NUMBER = 117, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::truncated_remainder(y1, x0);
    }
};

struct division_NEAREST_REMAINDER {
    static constexpr int NUMBER = 118, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::nearest_remainder(x0, y1);
    }
};

struct gamma_LOG_GAMMA {
    static constexpr int NUMBER = 119, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::through(x0, [](double x) { return rust::lgamma(x); });
    }
};

// gamma_DIGAMMA runs on the CPU: number.cuh has no fract.

// gamma_POLYGAMMA runs on the CPU: an expression is not translated.

// gamma_ZETA runs on the CPU: a statement is not translated.

// gamma_INCOMPLETE_BETA runs on the CPU: number.cuh has no unwrap_or.

struct gate_MULTIPLY_ADD {
    static constexpr int NUMBER = 124, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        [[maybe_unused]] const T term2 = values[2];
        return ((x0 * y1) + term2);
    }
};

struct gate_CELL_STATE {
    static constexpr int NUMBER = 125, INPUTS = 4, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T forget1 = values[0];
        [[maybe_unused]] const T old2 = values[1];
        [[maybe_unused]] const T admit3 = values[2];
        [[maybe_unused]] const T new4 = values[3];
        return rust::smaller(rust::larger(((forget1 * old2) + (admit3 * new4)), rust::of<T>((-p0[0]))), rust::of<T>(p0[0]));
    }
};

struct gate_CLIPPED_GRADIENT {
    static constexpr int NUMBER = 126, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T gradient2 = values[1];
        return ((rust::abs(x1) >= rust::of<T>(p0[0])) ? T(0) : gradient2);
    }
};

struct gate_LERP {
    static constexpr int NUMBER = 127, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T gate0 = values[0];
        [[maybe_unused]] const T x1 = values[1];
        [[maybe_unused]] const T y2 = values[2];
        return ((gate0 * x1) + ((T(1) - gate0) * y2));
    }
};

struct gate_LERP_GRADIENTS {
    static constexpr int NUMBER = 128, INPUTS = 4, OUTPUTS = 3;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T gate0 = values[0];
        [[maybe_unused]] const T x1 = values[1];
        [[maybe_unused]] const T y2 = values[2];
        [[maybe_unused]] const T gradient3 = values[3];
        return rust::array((gradient3 * (x1 - y2)), (gradient3 * gate0), (gradient3 * (T(1) - gate0)));
    }
};

struct gate_SIGMOID_OF_SUM {
    static constexpr int NUMBER = 129, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::sigmoid((x0 + y1));
    }
};

struct gate_SIGMOID_BACKWARD {
    static constexpr int NUMBER = 130, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T y0 = values[0];
        [[maybe_unused]] const T gradient1 = values[1];
        return ((gradient1 * y0) * (T(1) - y0));
    }
};

struct gate_TANH_BACKWARD {
    static constexpr int NUMBER = 131, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T y0 = values[0];
        [[maybe_unused]] const T gradient1 = values[1];
        return (gradient1 * (T(1) - (y0 * y0)));
    }
};

struct gate_SOFTMAX_BACKWARD {
    static constexpr int NUMBER = 132, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T y0 = values[0];
        [[maybe_unused]] const T gradient1 = values[1];
        [[maybe_unused]] const T expected2 = values[2];
        return (y0 * (gradient1 - expected2));
    }
};

struct gate_LEAKY {
    static constexpr int NUMBER = 133, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        return ((x1 < T(0)) ? (rust::of<T>(p0[0]) * x1) : x1);
    }
};

struct gate_AFFINE_GRADIENT {
    static constexpr int NUMBER = 134, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T _x1 = values[0];
        [[maybe_unused]] const T gradient2 = values[1];
        return (gradient2 * rust::of<T>(p0[0]));
    }
};

struct gate_SCALED_TANH_GRADIENT {
    static constexpr int NUMBER = 135, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T gradient2 = values[1];
        return ((gradient2 * rust::of<T>((p0[0] * p0[1]))) * (T(1) - rust::powi(rust::hyperbolic_tangent((rust::of<T>(p0[1]) * x1)), 2)));
    }
};

struct gradient_BY_DIVISOR {
    static constexpr int NUMBER = 136, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T g0 = values[0];
        [[maybe_unused]] const T x1 = values[1];
        [[maybe_unused]] const T y2 = values[2];
        return (((-g0) * (x1 / y2)) / y2);
    }
};

struct gradient_BY_FLOORED_MODULUS {
    static constexpr int NUMBER = 137, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T g0 = values[0];
        [[maybe_unused]] const T x1 = values[1];
        [[maybe_unused]] const T y2 = values[2];
        return ((-g0) * rust::floor((x1 / y2)));
    }
};

struct gradient_BY_TRUNCATED_MODULUS {
    static constexpr int NUMBER = 138, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T g0 = values[0];
        [[maybe_unused]] const T x1 = values[1];
        [[maybe_unused]] const T y2 = values[2];
        return ((-g0) * rust::trunc((x1 / y2)));
    }
};

struct gradient_BY_BASE {
    static constexpr int NUMBER = 139, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T g0 = values[0];
        [[maybe_unused]] const T x1 = values[1];
        [[maybe_unused]] const T y2 = values[2];
        return (g0 * rust::only_if((y2 * rust::powf(x1, (y2 - T(1)))), (y2 != T(0))));
    }
};

struct gradient_BY_EXPONENT {
    static constexpr int NUMBER = 140, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T g0 = values[0];
        [[maybe_unused]] const T x1 = values[1];
        [[maybe_unused]] const T y2 = values[2];
        return (g0 * rust::only_if((rust::powf(x1, y2) * rust::ln(x1)), ((x1 > T(0)) || rust::is_nan(x1))));
    }
};

struct gradient_WHERE_LARGER {
    static constexpr int NUMBER = 141, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T g0 = values[0];
        [[maybe_unused]] const T x1 = values[1];
        [[maybe_unused]] const T y2 = values[2];
        return ((x1 == y2) ? (g0 * rust::of<T>(0.5)) : rust::only_if(g0, (x1 > y2)));
    }
};

struct gradient_TIMES_SIGN {
    static constexpr int NUMBER = 142, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T g0 = values[0];
        [[maybe_unused]] const T x1 = values[1];
        return (g0 * rust::sign(x1));
    }
};

struct gradient_TIMES_DIFFERENCE {
    static constexpr int NUMBER = 143, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T g1 = values[0];
        [[maybe_unused]] const T x2 = values[1];
        [[maybe_unused]] const T y3 = values[2];
        return ((rust::of<T>(p0[0]) * g1) * (x2 - y3));
    }
};

struct gradient_CLIP_BY_NORM_GRADIENT {
    static constexpr int NUMBER = 144, INPUTS = 4, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T g1 = values[0];
        [[maybe_unused]] const T x2 = values[1];
        [[maybe_unused]] const T norm3 = values[2];
        [[maybe_unused]] const T dot4 = values[3];
        return ((norm3 > rust::of<T>(p0[0])) ? ((g1 - ((x2 / norm3) * (dot4 / norm3))) * (rust::of<T>(p0[0]) / norm3)) : g1);
    }
};

struct layer_LEAKY {
    static constexpr int NUMBER = 145, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        return ((x1 < T(0)) ? (rust::of<T>(p0[0]) * x1) : x1);
    }
};

struct layer_CRELU {
    static constexpr int NUMBER = 146, INPUTS = 1, OUTPUTS = 2;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::array(rust::larger(x0, T(0)), rust::larger((-x0), T(0)));
    }
};

struct layer_CRELU_GRADIENT {
    static constexpr int NUMBER = 147, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T positive1 = values[1];
        [[maybe_unused]] const T negative2 = values[2];
        return (rust::only_if(positive1, (x0 > T(0))) - rust::only_if(negative2, (x0 < T(0))));
    }
};

struct layer_EXP_OF_DIFFERENCE {
    static constexpr int NUMBER = 148, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::exponential((x0 - y1));
    }
};

struct layer_MINUS_BOTH {
    static constexpr int NUMBER = 149, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        [[maybe_unused]] const T z2 = values[2];
        return ((x0 - y1) - z2);
    }
};

struct layer_MINUS_PRODUCT {
    static constexpr int NUMBER = 150, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        [[maybe_unused]] const T z2 = values[2];
        return (x0 - (y1 * z2));
    }
};

struct layer_LARGER_SUM {
    static constexpr int NUMBER = 151, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T largest0 = values[0];
        [[maybe_unused]] const T x1 = values[1];
        [[maybe_unused]] const T y2 = values[2];
        return rust::larger(largest0, (x1 + y2));
    }
};

struct layer_HALVES {
    static constexpr int NUMBER = 152, INPUTS = 1, OUTPUTS = 2;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::array(rust::over(x0, rust::of<T>(4294967296.0)), rust::truncated_remainder(x0, rust::of<T>(4294967296.0)));
    }
};

struct layer_MEAN_OF_HALVES {
    static constexpr int NUMBER = 153, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T high0 = values[0];
        [[maybe_unused]] const T low1 = values[1];
        [[maybe_unused]] const T count2 = values[2];
        const auto rest3 = rust::plus(rust::times(rust::truncated_remainder(high0, count2), rust::of<T>(4294967296.0)), low1); const auto whole4 = rust::plus(rust::times(rust::over(high0, count2), rust::of<T>(4294967296.0)), rust::over(rest3, count2)); const auto fraction5 = rust::sign(rust::truncated_remainder(rest3, count2)); return rust::plus(whole4, rust::only_if(fraction5, (fraction5 == rust::negated(rust::sign(whole4)))));
    }
};

struct layer_RESCALE {
    static constexpr int NUMBER = 154, INPUTS = 4, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T centre1 = values[1];
        [[maybe_unused]] const T gain2 = values[2];
        [[maybe_unused]] const T shift3 = values[3];
        return (layer_scaled_gap(x0, centre1, gain2) + shift3);
    }
};

struct layer_SCALED_GAP {
    static constexpr int NUMBER = 155, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T centre1 = values[1];
        [[maybe_unused]] const T factor2 = values[2];
        return layer_scaled_gap(x0, centre1, factor2);
    }
};

struct layer_OVER_DEVIATION {
    static constexpr int NUMBER = 156, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T variance2 = values[1];
        return (x1 / rust::sqrt((variance2 + rust::of<T>(p0[0]))));
    }
};

struct layer_OVER_SCALED_DEVIATION {
    static constexpr int NUMBER = 157, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T variance2 = values[1];
        [[maybe_unused]] const T factor3 = values[2];
        return (x1 / (rust::sqrt((variance2 + rust::of<T>(p0[0]))) * factor3));
    }
};

struct layer_OVER_SPREAD {
    static constexpr int NUMBER = 158, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T spread2 = values[1];
        return (x1 / ((spread2 < T(0)) ? (-spread2) : rust::sqrt((spread2 + rust::of<T>(p0[0])))));
    }
};

struct layer_SCALED_VARIANCE {
    static constexpr int NUMBER = 159, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T spread1 = values[0];
        return (rust::of<T>(p0[0]) * ((spread1 < T(0)) ? (spread1 * spread1) : spread1));
    }
};

struct layer_GAP_FACTOR {
    static constexpr int NUMBER = 160, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T variance1 = values[0];
        const auto variance2 = (variance1 + rust::of<T>(p0[0])); const auto is_extreme3 = rust::inverted(rust::is_normal((variance2 * variance2))); return (((is_extreme3 && (variance2 > T(0))) && rust::is_finite(variance2)) ? rust::recip(rust::sqrt(variance2)) : T(1));
    }
};

struct layer_BATCH_NORM_GRADIENT {
    static constexpr int NUMBER = 161, INPUTS = 6, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T gradient1 = values[1];
        [[maybe_unused]] const T mean2 = values[2];
        [[maybe_unused]] const T mean_gradient3 = values[3];
        [[maybe_unused]] const T tilt4 = values[4];
        [[maybe_unused]] const T gain5 = values[5];
        return (((gradient1 - mean_gradient3) - ((x0 - mean2) * tilt4)) * gain5);
    }
};

struct levels_BIN {
    static constexpr int NUMBER = 162, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        const auto place2 = (((x1 - rust::of<T>(p0[0])) * rust::of<T>(p0[2])) / rust::of<T>((p0[1] - p0[0]))); return rust::only_if(rust::smaller(rust::floor(place2), rust::of<T>((p0[2] - 1.0))), (place2 > T(0)));
    }
};

struct levels_QUANTISED {
    static constexpr int NUMBER = 163, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T scale2 = values[1];
        [[maybe_unused]] const T zero3 = values[2];
        return rust::smaller(rust::larger((rust::rounded((x1 / scale2), [](double x) { return rust::round_ties_even(x); }) + zero3), rust::of<T>(p0[0])), rust::of<T>(p0[1]));
    }
};

struct levels_DEQUANTISED {
    static constexpr int NUMBER = 164, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T level0 = values[0];
        [[maybe_unused]] const T scale1 = values[1];
        [[maybe_unused]] const T zero2 = values[2];
        return ((level0 - zero2) * scale1);
    }
};

struct levels_NEAREST_LEVEL {
    static constexpr int NUMBER = 165, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T low2 = values[1];
        [[maybe_unused]] const T high3 = values[2];
        const auto steps4 = rust::of<T>(p0[0]); const auto step5 = ((high3 - low2) / steps4); const auto below_zero6 = rust::round(rust::smaller(rust::larger(((-low2) / step5), T(0)), steps4)); const auto low7 = ((-below_zero6) * step5); const auto high8 = ((steps4 - below_zero6) * step5); return ((rust::floor((((rust::smaller(rust::larger(x1, low7), high8) - low7) / step5) + rust::of<T>(0.5))) * step5) + low7);
    }
};

struct logic_BOTH {
    static constexpr int NUMBER = 166, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T y2 = values[1];
        return ((x1 != rust::of<T>(p0[0])) & (y2 != rust::of<T>(p0[0])));
    }
};

struct logic_EITHER {
    static constexpr int NUMBER = 167, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T y2 = values[1];
        return ((x1 != rust::of<T>(p0[0])) | (y2 != rust::of<T>(p0[0])));
    }
};

struct logic_JUST_ONE {
    static constexpr int NUMBER = 168, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T y2 = values[1];
        return ((x1 != rust::of<T>(p0[0])) ^ (y2 != rust::of<T>(p0[0])));
    }
};

struct logic_BITS_AND {
    static constexpr int NUMBER = 169, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::convert_from<T>((rust::to_i64(x0) & rust::to_i64(y1)));
    }
};

struct logic_NOT_BOTH {
    static constexpr int NUMBER = 170, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::only_if(T(1), ((rust::to_i64(x0) == 0) | (rust::to_i64(y1) == 0)));
    }
};

struct logic_BITS_OR {
    static constexpr int NUMBER = 171, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::convert_from<T>((rust::to_i64(x0) | rust::to_i64(y1)));
    }
};

struct logic_BITS_XOR {
    static constexpr int NUMBER = 172, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::convert_from<T>((rust::to_i64(x0) ^ rust::to_i64(y1)));
    }
};

struct loss_ABSOLUTE_ERROR_DERIVATIVES {
    static constexpr int NUMBER = 173, INPUTS = 2, OUTPUTS = 2;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T prediction0 = values[0];
        [[maybe_unused]] const T label1 = values[1];
        return rust::array(rust::sign((prediction0 - label1)), rust::sign((label1 - prediction0)));
    }
};

struct loss_SQUARED_ERROR_DERIVATIVES {
    static constexpr int NUMBER = 174, INPUTS = 2, OUTPUTS = 2;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T prediction0 = values[0];
        [[maybe_unused]] const T label1 = values[1];
        return rust::array((rust::of<T>(2.0) * (prediction0 - label1)), (rust::of<T>(2.0) * (label1 - prediction0)));
    }
};

struct loss_HUBER {
    static constexpr int NUMBER = 175, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T prediction1 = values[0];
        [[maybe_unused]] const T label2 = values[1];
        const auto error3 = rust::abs((prediction1 - label2)); const auto curved4 = rust::smaller(error3, rust::of<T>(p0[0])); return (((rust::of<T>(0.5) * curved4) * curved4) + ((error3 - curved4) * rust::of<T>(p0[0])));
    }
};

struct loss_HUBER_DERIVATIVES {
    static constexpr int NUMBER = 176, INPUTS = 2, OUTPUTS = 2;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T prediction1 = values[0];
        [[maybe_unused]] const T label2 = values[1];
        const auto slope3 = (rust::sign((prediction1 - label2)) * rust::smaller(rust::abs((prediction1 - label2)), rust::of<T>(p0[0]))); return rust::array(slope3, (-slope3));
    }
};

struct loss_HINGE {
    static constexpr int NUMBER = 177, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T logit0 = values[0];
        [[maybe_unused]] const T label1 = values[1];
        return rust::larger((T(1) - (loss_side(label1) * logit0)), T(0));
    }
};

struct loss_HINGE_DERIVATIVES {
    static constexpr int NUMBER = 178, INPUTS = 2, OUTPUTS = 2;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T logit0 = values[0];
        [[maybe_unused]] const T label1 = values[1];
        const auto is_short2 = ((loss_side(label1) * logit0) < T(1)); return rust::array(rust::only_if((-loss_side(label1)), is_short2), rust::only_if((rust::of<T>((-2.0)) * logit0), is_short2));
    }
};

struct loss_LOG_LOSS {
    static constexpr int NUMBER = 179, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T probability1 = values[0];
        [[maybe_unused]] const T label2 = values[1];
        const auto yes3 = loss_padded_probabilities(probability1, p0[0])[0]; const auto no4 = loss_padded_probabilities(probability1, p0[0])[1]; return (((-label2) * rust::logarithm(yes3)) - ((T(1) - label2) * rust::logarithm(no4)));
    }
};

struct loss_LOG_LOSS_DERIVATIVES {
    static constexpr int NUMBER = 180, INPUTS = 2, OUTPUTS = 2;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T probability1 = values[0];
        [[maybe_unused]] const T label2 = values[1];
        const auto yes3 = loss_padded_probabilities(probability1, p0[0])[0]; const auto no4 = loss_padded_probabilities(probability1, p0[0])[1]; return rust::array((((T(1) - label2) / no4) - (label2 / yes3)), rust::logarithm((no4 / yes3)));
    }
};

struct loss_LOG_POISSON_DERIVATIVES {
    static constexpr int NUMBER = 181, INPUTS = 2, OUTPUTS = 2;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T count1 = values[0];
        [[maybe_unused]] const T log_rate2 = values[1];
        const auto stirling3 = (((p0[0] != 0.0) && (count1 != T(0))) ? (rust::ln(count1) + (rust::of<T>(0.5) / count1)) : T(0)); return rust::array((stirling3 - log_rate2), (rust::exponential(log_rate2) - count1));
    }
};

struct loss_SIGMOID_CROSS_ENTROPY {
    static constexpr int NUMBER = 182, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T logit1 = values[0];
        [[maybe_unused]] const T label2 = values[1];
        const auto surplus3 = rust::logarithm_1p(rust::exponential((-rust::abs(logit1)))); return ((rust::larger(logit1, T(0)) - (logit1 * loss_smoothed(label2, p0[0]))) + surplus3);
    }
};

struct loss_SIGMOID_CROSS_ENTROPY_DERIVATIVES {
    static constexpr int NUMBER = 183, INPUTS = 2, OUTPUTS = 2;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T logit1 = values[0];
        [[maybe_unused]] const T label2 = values[1];
        return rust::array((rust::sigmoid(logit1) - loss_smoothed(label2, p0[0])), (logit1 * rust::of<T>((p0[0] - 1.0))));
    }
};

struct loss_WEIGHTED_CROSS_ENTROPY {
    static constexpr int NUMBER = 184, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T logit0 = values[0];
        [[maybe_unused]] const T label1 = values[1];
        [[maybe_unused]] const T weight2 = values[2];
        return (((T(1) - label1) * logit0) + ((T(1) + ((weight2 - T(1)) * label1)) * rust::softplus((-logit0))));
    }
};

struct loss_SHIFTED_EXP {
    static constexpr int NUMBER = 185, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T largest1 = values[1];
        return rust::exponential((x0 - largest1));
    }
};

struct loss_SURPRISAL {
    static constexpr int NUMBER = 186, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T logit0 = values[0];
        [[maybe_unused]] const T largest1 = values[1];
        [[maybe_unused]] const T log_sum2 = values[2];
        return ((largest1 - logit0) + log_sum2);
    }
};

struct loss_CROSS_ENTROPY_TERM {
    static constexpr int NUMBER = 187, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T surprisal0 = values[0];
        [[maybe_unused]] const T label1 = values[1];
        return rust::only_if((surprisal0 * label1), (label1 != T(0)));
    }
};

struct loss_CROSS_ENTROPY_DERIVATIVE {
    static constexpr int NUMBER = 188, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T surprisal0 = values[0];
        [[maybe_unused]] const T label1 = values[1];
        [[maybe_unused]] const T sum2 = values[2];
        return ((rust::exponential((-surprisal0)) * sum2) - label1);
    }
};

struct loss_SHARE {
    static constexpr int NUMBER = 189, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T total1 = values[1];
        return rust::only_if((x0 / total1), (total1 != T(0)));
    }
};

struct math_EXP {
    static constexpr int NUMBER = 190, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::exponential(x0);
    }
};

struct math_EXPM1 {
    static constexpr int NUMBER = 191, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::exponential_m1(x0);
    }
};

struct math_LOG {
    static constexpr int NUMBER = 192, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::logarithm(x0);
    }
};

struct math_LOG1P {
    static constexpr int NUMBER = 193, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::logarithm_1p(x0);
    }
};

struct math_LOG_TO_BASE {
    static constexpr int NUMBER = 194, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T base1 = values[1];
        return (rust::ln(x0) / rust::ln(base1));
    }
};

struct math_SQRT {
    static constexpr int NUMBER = 195, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::sqrt(x0);
    }
};

struct math_RECIPROCAL_SQRT {
    static constexpr int NUMBER = 196, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::recip(rust::sqrt(x0));
    }
};

struct math_POWER {
    static constexpr int NUMBER = 197, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::raised(x0, y1);
    }
};

struct math_REVERSE_POWER {
    static constexpr int NUMBER = 198, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::raised(y1, x0);
    }
};

struct math_POWER_DERIVATIVE {
    static constexpr int NUMBER = 199, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::only_if((y1 * rust::powf(x0, (y1 - T(1)))), (y1 != T(0)));
    }
};

struct math_SIN {
    static constexpr int NUMBER = 200, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::sin(x0);
    }
};

struct math_COS {
    static constexpr int NUMBER = 201, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::cos(x0);
    }
};

struct math_TAN {
    static constexpr int NUMBER = 202, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::tan(x0);
    }
};

struct math_TAN_DERIVATIVE {
    static constexpr int NUMBER = 203, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::recip(rust::powi(rust::cos(x0), 2));
    }
};

struct math_ASIN {
    static constexpr int NUMBER = 204, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::asin(x0);
    }
};

struct math_ACOS {
    static constexpr int NUMBER = 205, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::acos(x0);
    }
};

struct math_ATAN {
    static constexpr int NUMBER = 206, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::atan(x0);
    }
};

struct math_ANGLE {
    static constexpr int NUMBER = 207, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T y1 = values[1];
        return rust::atan2(y1, x0);
    }
};

struct math_ATAN2 {
    static constexpr int NUMBER = 208, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T y0 = values[0];
        [[maybe_unused]] const T x1 = values[1];
        return rust::atan2(y0, x1);
    }
};

struct math_SINH {
    static constexpr int NUMBER = 209, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::sinh(x0);
    }
};

struct math_COSH {
    static constexpr int NUMBER = 210, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::cosh(x0);
    }
};

struct math_ASINH {
    static constexpr int NUMBER = 211, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::inverse_sinh(x0);
    }
};

struct math_ACOSH {
    static constexpr int NUMBER = 212, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::inverse_cosh(x0);
    }
};

struct math_ATANH {
    static constexpr int NUMBER = 213, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::inverse_tanh(x0);
    }
};

struct math_ASINH_DERIVATIVE {
    static constexpr int NUMBER = 214, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::recip(rust::hypot(x0, T(1)));
    }
};

struct math_ACOSH_DERIVATIVE {
    static constexpr int NUMBER = 215, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::recip((rust::sqrt((x0 - T(1))) * rust::sqrt((x0 + T(1)))));
    }
};

struct math_STABILISE {
    static constexpr int NUMBER = 216, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        const auto limit2 = rust::of<T>(rust::abs((p0[1] / p0[0]))); return rust::smaller(rust::larger(x1, (-limit2)), limit2);
    }
};

struct math_POSITIVE_OR {
    static constexpr int NUMBER = 217, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        return ((x1 <= T(0)) ? rust::of<T>(p0[0]) : x1);
    }
};

struct math_SET_RANGE {
    static constexpr int NUMBER = 218, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        return math_set_range(x1, rust::of<T>(p0[0]), rust::of<T>(p0[1]));
    }
};

struct norm_CLIP_BY_NORM {
    static constexpr int NUMBER = 219, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T norm2 = values[1];
        return ((norm2 > rust::of<T>(p0[0])) ? ((x1 / norm2) * rust::of<T>(p0[0])) : x1);
    }
};

struct norm_LASTING_SQUARE {
    static constexpr int NUMBER = 220, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        return ((x1 * x1) + rust::only_if(rust::of<T>(p0[0]), (x1 != T(0))));
    }
};

struct norm_LASTING_SQUARED_GAP {
    static constexpr int NUMBER = 221, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T y2 = values[1];
        return (((x1 - y2) * (x1 - y2)) + rust::only_if(rust::of<T>(p0[0]), (x1 != y2)));
    }
};

struct norm_RESCALED_TERM {
    static constexpr int NUMBER = 222, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T y2 = values[1];
        const auto gap3 = (((x1 * rust::of<T>(p0[0])) - (y2 * rust::of<T>(p0[0]))) * rust::of<T>(p0[1])); return ((p0[2] == 2.0) ? (gap3 * gap3) : ((p0[2] == 1.0) ? rust::abs(gap3) : gap3));
    }
};

struct norm_POWER_OF_SHARE {
    static constexpr int NUMBER = 223, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T peak2 = values[1];
        return rust::powf((rust::abs(x1) / norm_unit(peak2, p0[0])), rust::of<T>(p0[0]));
    }
};

struct norm_ROOT_OF_SHARES {
    static constexpr int NUMBER = 224, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T sum1 = values[0];
        [[maybe_unused]] const T peak2 = values[1];
        return (rust::powf(sum1, rust::of<T>((1.0 / p0[0]))) * norm_unit(peak2, p0[0]));
    }
};

struct norm_EXP_BELOW_PEAK {
    static constexpr int NUMBER = 225, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T peak1 = values[1];
        return rust::exponential((x0 - rust::only_if(peak1, rust::is_finite(peak1))));
    }
};

struct norm_LOG_ABOVE_PEAK {
    static constexpr int NUMBER = 226, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T sum0 = values[0];
        [[maybe_unused]] const T peak1 = values[1];
        return (rust::ln(sum0) + rust::only_if(peak1, rust::is_finite(peak1)));
    }
};

struct selection_SELECT {
    static constexpr int NUMBER = 227, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T condition0 = values[0];
        [[maybe_unused]] const T x1 = values[1];
        [[maybe_unused]] const T y2 = values[2];
        return ((condition0 != T(0)) ? x1 : y2);
    }
};

struct selection_COMPARES {
    static constexpr int NUMBER = 228, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T x1 = values[0];
        [[maybe_unused]] const T y2 = values[1];
        const auto x3 = ((p0[0] != 0.0) ? rust::magnitude(x1) : x1); const auto is_near4 = ((x3 == y2) || (IS_REAL<T> && (rust::magnitude(rust::minus(x3, y2)) <= rust::of<T>(p0[1])))); const auto apart5 = ((x3 < y2) ? p0[2] : ((x3 > y2) ? p0[4] : p0[5])); return ((is_near4 ? p0[3] : apart5) != 0.0);
    }
};

struct selection_PRODUCT_OF_OTHERS {
    static constexpr int NUMBER = 229, INPUTS = 3, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        [[maybe_unused]] const T product1 = values[1];
        [[maybe_unused]] const T zeros2 = values[2];
        return ((x0 == T(0)) ? rust::only_if(product1, (zeros2 == T(1))) : rust::only_if(rust::over(product1, x0), (zeros2 == T(0))));
    }
};

// shift_SHIFT_LEFT runs on the CPU: number.cuh has no unbounded_shl.

// shift_SHIFT_RIGHT runs on the CPU: number.cuh has no DTYPE.

// shift_ROTATE_LEFT runs on the CPU: a type is not translated.

// shift_ROTATE_RIGHT runs on the CPU: a type is not translated.

// shift_DIFFERING_BITS runs on the CPU: number.cuh has no count_ones.

struct special_ERF {
    static constexpr int NUMBER = 235, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::error_function(x0);
    }
};

struct special_ERFC {
    static constexpr int NUMBER = 236, INPUTS = 1, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T x0 = values[0];
        return rust::complementary_error_function(x0);
    }
};

struct special_LOWER_GAMMA {
    static constexpr int NUMBER = 237, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T a0 = values[0];
        [[maybe_unused]] const T x1 = values[1];
        return rust::through(x1, [&](double argument) { const auto x2 = argument; return rust::incomplete_gamma(rust::to_f64(a0), x2, false); });
    }
};

struct special_UPPER_GAMMA {
    static constexpr int NUMBER = 238, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T a0 = values[0];
        [[maybe_unused]] const T x1 = values[1];
        return rust::through(x1, [&](double argument) { const auto x2 = argument; return rust::incomplete_gamma(rust::to_f64(a0), x2, true); });
    }
};

struct totals_ITSELF {
    static constexpr int NUMBER = 239, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T total0 = values[0];
        [[maybe_unused]] const T _count1 = values[1];
        return total0;
    }
};

struct totals_MEAN {
    static constexpr int NUMBER = 240, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T sum0 = values[0];
        [[maybe_unused]] const T count1 = values[1];
        return (sum0 / count1);
    }
};

struct totals_MEAN_OR_MINUS_ROOT {
    static constexpr int NUMBER = 241, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T sum0 = values[0];
        [[maybe_unused]] const T count1 = values[1];
        return (sum0 / count1);
    }
};

struct totals_ROOT {
    static constexpr int NUMBER = 242, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T sum0 = values[0];
        [[maybe_unused]] const T _count1 = values[1];
        return rust::sqrt(sum0);
    }
};

struct totals_ROOT_OF_MEAN {
    static constexpr int NUMBER = 243, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T sum0 = values[0];
        [[maybe_unused]] const T count1 = values[1];
        return rust::sqrt((sum0 / count1));
    }
};

struct totals_CORRECTED_MEAN {
    static constexpr int NUMBER = 244, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T sum0 = values[0];
        [[maybe_unused]] const T count1 = values[1];
        return totals_corrected_mean(sum0, count1);
    }
};

struct totals_ROOT_OF_CORRECTED_MEAN {
    static constexpr int NUMBER = 245, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T sum0 = values[0];
        [[maybe_unused]] const T count1 = values[1];
        return rust::sqrt(totals_corrected_mean(sum0, count1));
    }
};

struct totals_LOGARITHM {
    static constexpr int NUMBER = 246, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T total0 = values[0];
        [[maybe_unused]] const T _count1 = values[1];
        return rust::ln(total0);
    }
};

struct totals_NATS_TO_BITS {
    static constexpr int NUMBER = 247, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T nats0 = values[0];
        [[maybe_unused]] const T _count1 = values[1];
        return (nats0 * rust::of<T>(rust::LOG2_E));
    }
};

struct totals_NOT_NEGATIVE {
    static constexpr int NUMBER = 248, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T largest0 = values[0];
        [[maybe_unused]] const T _count1 = values[1];
        return rust::larger(largest0, T(0));
    }
};

struct totals_ANY {
    static constexpr int NUMBER = 249, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T matches0 = values[0];
        [[maybe_unused]] const T _count1 = values[1];
        return rust::only_if(T(1), (matches0 > T(0)));
    }
};

struct totals_NONE {
    static constexpr int NUMBER = 250, INPUTS = 2, OUTPUTS = 1;
    template <class T> static auto at(const Values<T>& values, const Params& ) {
        [[maybe_unused]] const T matches0 = values[0];
        [[maybe_unused]] const T _count1 = values[1];
        return rust::only_if(T(1), (matches0 == T(0)));
    }
};

struct updater_NESTEROV {
    static constexpr int NUMBER = 253, INPUTS = 2, OUTPUTS = 2;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T gradient1 = values[0];
        [[maybe_unused]] const T velocity2 = values[1];
        const auto next3 = ((rust::of<T>(p0[1]) * velocity2) - (rust::of<T>(p0[0]) * gradient1)); return rust::array(((rust::of<T>(p0[1]) * velocity2) - (rust::of<T>((1.0 + p0[1])) * next3)), next3);
    }
};

struct updater_ADAGRAD {
    static constexpr int NUMBER = 254, INPUTS = 2, OUTPUTS = 2;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T gradient1 = values[0];
        [[maybe_unused]] const T squares2 = values[1];
        const auto squares3 = (squares2 + (gradient1 * gradient1)); return rust::array(updater_scaled(gradient1, squares3, p0[0], p0[1]), updater_kept(squares3, p0[4]));
    }
};

struct updater_RMSPROP {
    static constexpr int NUMBER = 255, INPUTS = 2, OUTPUTS = 2;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T gradient1 = values[0];
        [[maybe_unused]] const T second2 = values[1];
        const auto second3 = updater_averaged(second2, (gradient1 * gradient1), p0[1]); return rust::array(updater_scaled(gradient1, second3, p0[0], p0[2]), updater_kept(second3, p0[4]));
    }
};

struct updater_ADADELTA {
    static constexpr int NUMBER = 256, INPUTS = 3, OUTPUTS = 3;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T gradient1 = values[0];
        [[maybe_unused]] const T second2 = values[1];
        [[maybe_unused]] const T steps3 = values[2];
        const auto second4 = updater_averaged(second2, (gradient1 * gradient1), p0[0]); const auto step5 = (gradient1 * (rust::sqrt((steps3 + rust::of<T>(p0[1]))) / rust::sqrt((second4 + rust::of<T>(p0[1]))))); return rust::array(step5, updater_kept(second4, p0[4]), updater_kept(updater_averaged(steps3, (step5 * step5), p0[0]), p0[4]));
    }
};

struct updater_ADAM {
    static constexpr int NUMBER = 257, INPUTS = 3, OUTPUTS = 3;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T gradient1 = values[0];
        [[maybe_unused]] const T second2 = values[1];
        [[maybe_unused]] const T first3 = values[2];
        const auto first4 = updater_averaged(first3, gradient1, p0[1]); const auto second5 = ((rust::of<T>(p0[2]) * second2) + ((rust::of<T>((1.0 - p0[2])) * gradient1) * gradient1)); return rust::array(updater_scaled(first4, second5, p0[0], p0[3]), updater_kept(second5, p0[4]), first4);
    }
};

struct updater_NADAM {
    static constexpr int NUMBER = 258, INPUTS = 3, OUTPUTS = 3;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T gradient1 = values[0];
        [[maybe_unused]] const T second2 = values[1];
        [[maybe_unused]] const T first3 = values[2];
        const auto first4 = updater_averaged(first3, gradient1, p0[1]); const auto second5 = updater_averaged(second2, (gradient1 * gradient1), p0[2]); return rust::array(updater_scaled(updater_averaged(first4, gradient1, p0[1]), second5, p0[0], p0[3]), updater_kept(second5, p0[4]), first4);
    }
};

struct updater_AMSGRAD {
    static constexpr int NUMBER = 259, INPUTS = 4, OUTPUTS = 4;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T gradient1 = values[0];
        [[maybe_unused]] const T second2 = values[1];
        [[maybe_unused]] const T first3 = values[2];
        [[maybe_unused]] const T peak4 = values[3];
        const auto first5 = updater_averaged(first3, gradient1, p0[1]); const auto second6 = updater_averaged(second2, (gradient1 * gradient1), p0[2]); return rust::array(updater_scaled(first5, rust::larger(peak4, second6), p0[0], p0[3]), updater_kept(second6, p0[4]), first5, updater_kept(rust::larger(peak4, second6), p0[4]));
    }
};

struct updater_ADABELIEF {
    static constexpr int NUMBER = 260, INPUTS = 3, OUTPUTS = 3;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T gradient1 = values[0];
        [[maybe_unused]] const T spread2 = values[1];
        [[maybe_unused]] const T first3 = values[2];
        const auto first4 = updater_averaged(first3, gradient1, p0[1]); const auto spread5 = (updater_averaged(spread2, rust::powi((gradient1 - first4), 2), p0[2]) + rust::of<T>(p0[3])); return rust::array(updater_scaled(first4, spread5, p0[0], p0[3]), updater_kept(spread5, p0[4]), first4);
    }
};

struct updater_ADAMAX {
    static constexpr int NUMBER = 261, INPUTS = 3, OUTPUTS = 3;
    template <class T> static auto at(const Values<T>& values, const Params& p0) {
        [[maybe_unused]] const T gradient1 = values[0];
        [[maybe_unused]] const T peak2 = values[1];
        [[maybe_unused]] const T first3 = values[2];
        const auto first4 = updater_averaged(first3, gradient1, p0[1]); const auto peak5 = (rust::larger((rust::of<T>(p0[2]) * peak2), rust::abs(gradient1)) + rust::of<T>(1e-32)); return rust::array(((rust::of<T>(p0[0]) * first4) / peak5), peak5, first4);
    }
};

#define FORMULAS_OF_activation(X) \
    X(1, activation_RELU6) \
    X(2, activation_RELU_GRADIENT) \
    X(3, activation_RELU6_GRADIENT) \
    X(4, activation_LEAKY_RELU) \
    X(5, activation_LEAKY_RELU_DERIVATIVE) \
    X(6, activation_STEP) \
    X(7, activation_PRELU_GRADIENTS) \
    X(8, activation_LEAKY_RELU_GRADIENT) \
    X(9, activation_ELU) \
    X(10, activation_ELU_GRADIENT) \
    X(11, activation_ELU_BY_OPERAND) \
    X(12, activation_ELU_DERIVATIVE) \
    X(13, activation_SELU_DERIVATIVE) \
    X(14, activation_LOG_SIGMOID) \
    X(15, activation_LOG_SIGMOID_DERIVATIVE) \
    X(16, activation_SCALED_TANH) \
    X(17, activation_SIGMOID) \
    X(18, activation_SIGMOID_GRADIENT) \
    X(19, activation_TANH) \
    X(20, activation_TANH_GRADIENT) \
    X(21, activation_SOFTPLUS) \
    X(22, activation_SOFTPLUS_GRADIENT) \
    X(23, activation_SOFTSIGN) \
    X(24, activation_SOFTSIGN_GRADIENT) \
    X(25, activation_HARD_SIGMOID) \
    X(26, activation_HARD_SIGMOID_GRADIENT) \
    X(27, activation_HARD_TANH) \
    X(28, activation_HARD_TANH_GRADIENT) \
    X(29, activation_SWISH) \
    X(30, activation_SWISH_DERIVATIVE) \
    X(31, activation_GELU) \
    X(32, activation_GELU_DERIVATIVE) \
    X(33, activation_EXACT_GELU) \
    X(34, activation_PRECISE_GELU) \
    X(35, activation_PRECISE_GELU_DERIVATIVE) \
    X(36, activation_MISH) \
    X(37, activation_MISH_DERIVATIVE) \
    X(38, activation_CUBE_GRADIENT) \
    X(39, activation_RECTIFIED_TANH) \
    X(40, activation_RECTIFIED_TANH_GRADIENT) \
    X(41, activation_THRESHOLDED_RELU) \
    X(42, activation_UNLESS_NEGATIVE) \
    X(43, activation_RATIONAL_TANH) \
    X(44, activation_RATIONAL_TANH_GRADIENT)

#define FORMULAS_OF_arithmetic(X) \
    X(45, arithmetic_ADD) \
    X(46, arithmetic_SUBTRACT) \
    X(47, arithmetic_MULTIPLY) \
    X(48, arithmetic_DIVIDE) \
    X(49, arithmetic_REVERSE_SUBTRACT) \
    X(50, arithmetic_REVERSE_DIVIDE) \
    X(51, arithmetic_SQUARED_DIFFERENCE) \
    X(52, arithmetic_ABSOLUTE_DIFFERENCE) \
    X(53, arithmetic_MAXIMUM) \
    X(54, arithmetic_MINIMUM) \
    X(55, arithmetic_FARTHER_FROM_ZERO) \
    X(56, arithmetic_NEARER_TO_ZERO) \
    X(57, arithmetic_CLIP_MAGNITUDE) \
    X(58, arithmetic_AXPY) \
    X(59, arithmetic_WEIGHTED_SUM) \
    X(60, arithmetic_REPLACE_NAN) \
    X(61, arithmetic_ABS) \
    X(62, arithmetic_SIGN) \
    X(63, arithmetic_NEGATE) \
    X(64, arithmetic_SQUARE) \
    X(65, arithmetic_CUBE) \
    X(66, arithmetic_ONE_MINUS) \
    X(67, arithmetic_TIMES_ONE_MINUS) \
    X(68, arithmetic_RECIPROCAL) \
    X(69, arithmetic_FLOOR) \
    X(70, arithmetic_CEILING) \
    X(71, arithmetic_ROUND) \
    X(72, arithmetic_ROUND_TO_EVEN) \
    X(73, arithmetic_AFFINE) \
    X(74, arithmetic_SCALE) \
    X(75, arithmetic_CLIP)

#define FORMULAS_OF_colour(X) \
    X(76, colour_MIX) \
    X(77, colour_RGB_TO_HSV) \
    X(78, colour_HSV_TO_RGB) \
    X(79, colour_ADJUST)

#define FORMULAS_OF_comparison(X) \
    X(80, comparison_EQUAL) \
    X(81, comparison_NOT_EQUAL) \
    X(82, comparison_LESS) \
    X(83, comparison_LESS_OR_EQUAL) \
    X(84, comparison_GREATER) \
    X(85, comparison_GREATER_OR_EQUAL) \
    X(86, comparison_IS_ZERO) \
    X(87, comparison_IS_NONZERO) \
    X(88, comparison_IS_POSITIVE) \
    X(89, comparison_IS_NEGATIVE) \
    X(90, comparison_IS_NAN) \
    X(91, comparison_IS_INFINITE) \
    X(92, comparison_IS_FINITE) \
    X(93, comparison_IS_NOT_FINITE) \
    X(94, comparison_NEAR) \
    X(95, comparison_PICK_BY_EQUALITY) \
    X(96, comparison_DIFFERS) \
    X(97, comparison_GAP) \
    X(98, comparison_MATCHES) \
    X(99, comparison_MATCHES_OPERAND) \
    X(100, comparison_SET_WHERE_MATCHING) \
    X(101, comparison_REPLACE_WHERE_X_MATCHES) \
    X(102, comparison_REPLACE_WHERE_Y_MATCHES)

#define FORMULAS_OF_distance(X) \
    X(103, distance_RELATIVE_ERROR) \
    X(104, distance_EXCEEDS_ERROR) \
    X(105, distance_COSINE) \
    X(106, distance_ONE_MINUS_COSINE) \
    X(107, distance_ONE_MINUS_RATIO) \
    X(108, distance_ENTROPY_TERM) \
    X(109, distance_LOG_POISSON) \
    X(110, distance_FULL_LOG_POISSON) \
    X(111, distance_SMOOTH_LABEL)

#define FORMULAS_OF_division(X) \
    X(112, division_FLOORED_QUOTIENT) \
    X(113, division_TRUNCATED_QUOTIENT) \
    X(114, division_QUOTIENT_OR_ZERO) \
    X(115, division_FLOORED_REMAINDER) \
    X(116, division_TRUNCATED_REMAINDER) \
    X(117, division_REVERSE_TRUNCATED_REMAINDER) \
    X(118, division_NEAREST_REMAINDER)

#define FORMULAS_OF_gamma(X) \
    X(119, gamma_LOG_GAMMA)

#define FORMULAS_OF_gate(X) \
    X(124, gate_MULTIPLY_ADD) \
    X(125, gate_CELL_STATE) \
    X(126, gate_CLIPPED_GRADIENT) \
    X(127, gate_LERP) \
    X(128, gate_LERP_GRADIENTS) \
    X(129, gate_SIGMOID_OF_SUM) \
    X(130, gate_SIGMOID_BACKWARD) \
    X(131, gate_TANH_BACKWARD) \
    X(132, gate_SOFTMAX_BACKWARD) \
    X(133, gate_LEAKY) \
    X(134, gate_AFFINE_GRADIENT) \
    X(135, gate_SCALED_TANH_GRADIENT)

#define FORMULAS_OF_gradient(X) \
    X(136, gradient_BY_DIVISOR) \
    X(137, gradient_BY_FLOORED_MODULUS) \
    X(138, gradient_BY_TRUNCATED_MODULUS) \
    X(139, gradient_BY_BASE) \
    X(140, gradient_BY_EXPONENT) \
    X(141, gradient_WHERE_LARGER) \
    X(142, gradient_TIMES_SIGN) \
    X(143, gradient_TIMES_DIFFERENCE) \
    X(144, gradient_CLIP_BY_NORM_GRADIENT)

#define FORMULAS_OF_layer(X) \
    X(145, layer_LEAKY) \
    X(146, layer_CRELU) \
    X(147, layer_CRELU_GRADIENT) \
    X(148, layer_EXP_OF_DIFFERENCE) \
    X(149, layer_MINUS_BOTH) \
    X(150, layer_MINUS_PRODUCT) \
    X(151, layer_LARGER_SUM) \
    X(152, layer_HALVES) \
    X(153, layer_MEAN_OF_HALVES) \
    X(154, layer_RESCALE) \
    X(155, layer_SCALED_GAP) \
    X(156, layer_OVER_DEVIATION) \
    X(157, layer_OVER_SCALED_DEVIATION) \
    X(158, layer_OVER_SPREAD) \
    X(159, layer_SCALED_VARIANCE) \
    X(160, layer_GAP_FACTOR) \
    X(161, layer_BATCH_NORM_GRADIENT)

#define FORMULAS_OF_levels(X) \
    X(162, levels_BIN) \
    X(163, levels_QUANTISED) \
    X(164, levels_DEQUANTISED) \
    X(165, levels_NEAREST_LEVEL)

#define FORMULAS_OF_logic(X) \
    X(166, logic_BOTH) \
    X(167, logic_EITHER) \
    X(168, logic_JUST_ONE) \
    X(169, logic_BITS_AND) \
    X(170, logic_NOT_BOTH) \
    X(171, logic_BITS_OR) \
    X(172, logic_BITS_XOR)

#define FORMULAS_OF_loss(X) \
    X(173, loss_ABSOLUTE_ERROR_DERIVATIVES) \
    X(174, loss_SQUARED_ERROR_DERIVATIVES) \
    X(175, loss_HUBER) \
    X(176, loss_HUBER_DERIVATIVES) \
    X(177, loss_HINGE) \
    X(178, loss_HINGE_DERIVATIVES) \
    X(179, loss_LOG_LOSS) \
    X(180, loss_LOG_LOSS_DERIVATIVES) \
    X(181, loss_LOG_POISSON_DERIVATIVES) \
    X(182, loss_SIGMOID_CROSS_ENTROPY) \
    X(183, loss_SIGMOID_CROSS_ENTROPY_DERIVATIVES) \
    X(184, loss_WEIGHTED_CROSS_ENTROPY) \
    X(185, loss_SHIFTED_EXP) \
    X(186, loss_SURPRISAL) \
    X(187, loss_CROSS_ENTROPY_TERM) \
    X(188, loss_CROSS_ENTROPY_DERIVATIVE) \
    X(189, loss_SHARE)

#define FORMULAS_OF_math(X) \
    X(190, math_EXP) \
    X(191, math_EXPM1) \
    X(192, math_LOG) \
    X(193, math_LOG1P) \
    X(194, math_LOG_TO_BASE) \
    X(195, math_SQRT) \
    X(196, math_RECIPROCAL_SQRT) \
    X(197, math_POWER) \
    X(198, math_REVERSE_POWER) \
    X(199, math_POWER_DERIVATIVE) \
    X(200, math_SIN) \
    X(201, math_COS) \
    X(202, math_TAN) \
    X(203, math_TAN_DERIVATIVE) \
    X(204, math_ASIN) \
    X(205, math_ACOS) \
    X(206, math_ATAN) \
    X(207, math_ANGLE) \
    X(208, math_ATAN2) \
    X(209, math_SINH) \
    X(210, math_COSH) \
    X(211, math_ASINH) \
    X(212, math_ACOSH) \
    X(213, math_ATANH) \
    X(214, math_ASINH_DERIVATIVE) \
    X(215, math_ACOSH_DERIVATIVE) \
    X(216, math_STABILISE) \
    X(217, math_POSITIVE_OR) \
    X(218, math_SET_RANGE)

#define FORMULAS_OF_mod(X)

#define FORMULAS_OF_norm(X) \
    X(219, norm_CLIP_BY_NORM) \
    X(220, norm_LASTING_SQUARE) \
    X(221, norm_LASTING_SQUARED_GAP) \
    X(222, norm_RESCALED_TERM) \
    X(223, norm_POWER_OF_SHARE) \
    X(224, norm_ROOT_OF_SHARES) \
    X(225, norm_EXP_BELOW_PEAK) \
    X(226, norm_LOG_ABOVE_PEAK)

#define FORMULAS_OF_selection(X) \
    X(227, selection_SELECT) \
    X(228, selection_COMPARES) \
    X(229, selection_PRODUCT_OF_OTHERS)

#define FORMULAS_OF_shift(X)

#define FORMULAS_OF_special(X) \
    X(235, special_ERF) \
    X(236, special_ERFC) \
    X(237, special_LOWER_GAMMA) \
    X(238, special_UPPER_GAMMA)

#define FORMULAS_OF_totals(X) \
    X(239, totals_ITSELF) \
    X(240, totals_MEAN) \
    X(241, totals_MEAN_OR_MINUS_ROOT) \
    X(242, totals_ROOT) \
    X(243, totals_ROOT_OF_MEAN) \
    X(244, totals_CORRECTED_MEAN) \
    X(245, totals_ROOT_OF_CORRECTED_MEAN) \
    X(246, totals_LOGARITHM) \
    X(247, totals_NATS_TO_BITS) \
    X(248, totals_NOT_NEGATIVE) \
    X(249, totals_ANY) \
    X(250, totals_NONE)

#define FORMULAS_OF_uncommon(X)

#define FORMULAS_OF_updater(X) \
    X(253, updater_NESTEROV) \
    X(254, updater_ADAGRAD) \
    X(255, updater_RMSPROP) \
    X(256, updater_ADADELTA) \
    X(257, updater_ADAM) \
    X(258, updater_NADAM) \
    X(259, updater_AMSGRAD) \
    X(260, updater_ADABELIEF) \
    X(261, updater_ADAMAX)

#define NUMBER_FORMULAS(X) \
    X(1, activation_RELU6) \
    X(6, activation_STEP) \
    X(41, activation_THRESHOLDED_RELU) \
    X(42, activation_UNLESS_NEGATIVE) \
    X(45, arithmetic_ADD) \
    X(46, arithmetic_SUBTRACT) \
    X(47, arithmetic_MULTIPLY) \
    X(48, arithmetic_DIVIDE) \
    X(49, arithmetic_REVERSE_SUBTRACT) \
    X(50, arithmetic_REVERSE_DIVIDE) \
    X(51, arithmetic_SQUARED_DIFFERENCE) \
    X(52, arithmetic_ABSOLUTE_DIFFERENCE) \
    X(53, arithmetic_MAXIMUM) \
    X(54, arithmetic_MINIMUM) \
    X(55, arithmetic_FARTHER_FROM_ZERO) \
    X(56, arithmetic_NEARER_TO_ZERO) \
    X(57, arithmetic_CLIP_MAGNITUDE) \
    X(58, arithmetic_AXPY) \
    X(59, arithmetic_WEIGHTED_SUM) \
    X(60, arithmetic_REPLACE_NAN) \
    X(61, arithmetic_ABS) \
    X(62, arithmetic_SIGN) \
    X(63, arithmetic_NEGATE) \
    X(64, arithmetic_SQUARE) \
    X(65, arithmetic_CUBE) \
    X(66, arithmetic_ONE_MINUS) \
    X(67, arithmetic_TIMES_ONE_MINUS) \
    X(68, arithmetic_RECIPROCAL) \
    X(69, arithmetic_FLOOR) \
    X(70, arithmetic_CEILING) \
    X(71, arithmetic_ROUND) \
    X(72, arithmetic_ROUND_TO_EVEN) \
    X(73, arithmetic_AFFINE) \
    X(74, arithmetic_SCALE) \
    X(75, arithmetic_CLIP) \
    X(80, comparison_EQUAL) \
    X(81, comparison_NOT_EQUAL) \
    X(82, comparison_LESS) \
    X(83, comparison_LESS_OR_EQUAL) \
    X(84, comparison_GREATER) \
    X(85, comparison_GREATER_OR_EQUAL) \
    X(86, comparison_IS_ZERO) \
    X(87, comparison_IS_NONZERO) \
    X(94, comparison_NEAR) \
    X(96, comparison_DIFFERS) \
    X(98, comparison_MATCHES) \
    X(100, comparison_SET_WHERE_MATCHING) \
    X(101, comparison_REPLACE_WHERE_X_MATCHES) \
    X(102, comparison_REPLACE_WHERE_Y_MATCHES) \
    X(112, division_FLOORED_QUOTIENT) \
    X(113, division_TRUNCATED_QUOTIENT) \
    X(114, division_QUOTIENT_OR_ZERO) \
    X(115, division_FLOORED_REMAINDER) \
    X(116, division_TRUNCATED_REMAINDER) \
    X(117, division_REVERSE_TRUNCATED_REMAINDER) \
    X(118, division_NEAREST_REMAINDER) \
    X(152, layer_HALVES) \
    X(153, layer_MEAN_OF_HALVES) \
    X(166, logic_BOTH) \
    X(167, logic_EITHER) \
    X(168, logic_JUST_ONE) \
    X(169, logic_BITS_AND) \
    X(170, logic_NOT_BOTH) \
    X(171, logic_BITS_OR) \
    X(172, logic_BITS_XOR) \
    X(197, math_POWER) \
    X(198, math_REVERSE_POWER) \
    X(227, selection_SELECT) \
    X(228, selection_COMPARES)

#define REAL_FORMULAS(X) \
    X(2, activation_RELU_GRADIENT) \
    X(3, activation_RELU6_GRADIENT) \
    X(4, activation_LEAKY_RELU) \
    X(5, activation_LEAKY_RELU_DERIVATIVE) \
    X(7, activation_PRELU_GRADIENTS) \
    X(8, activation_LEAKY_RELU_GRADIENT) \
    X(9, activation_ELU) \
    X(10, activation_ELU_GRADIENT) \
    X(11, activation_ELU_BY_OPERAND) \
    X(12, activation_ELU_DERIVATIVE) \
    X(13, activation_SELU_DERIVATIVE) \
    X(14, activation_LOG_SIGMOID) \
    X(15, activation_LOG_SIGMOID_DERIVATIVE) \
    X(16, activation_SCALED_TANH) \
    X(17, activation_SIGMOID) \
    X(18, activation_SIGMOID_GRADIENT) \
    X(19, activation_TANH) \
    X(20, activation_TANH_GRADIENT) \
    X(21, activation_SOFTPLUS) \
    X(22, activation_SOFTPLUS_GRADIENT) \
    X(23, activation_SOFTSIGN) \
    X(24, activation_SOFTSIGN_GRADIENT) \
    X(25, activation_HARD_SIGMOID) \
    X(26, activation_HARD_SIGMOID_GRADIENT) \
    X(27, activation_HARD_TANH) \
    X(28, activation_HARD_TANH_GRADIENT) \
    X(29, activation_SWISH) \
    X(30, activation_SWISH_DERIVATIVE) \
    X(31, activation_GELU) \
    X(32, activation_GELU_DERIVATIVE) \
    X(33, activation_EXACT_GELU) \
    X(34, activation_PRECISE_GELU) \
    X(35, activation_PRECISE_GELU_DERIVATIVE) \
    X(36, activation_MISH) \
    X(37, activation_MISH_DERIVATIVE) \
    X(38, activation_CUBE_GRADIENT) \
    X(39, activation_RECTIFIED_TANH) \
    X(40, activation_RECTIFIED_TANH_GRADIENT) \
    X(43, activation_RATIONAL_TANH) \
    X(44, activation_RATIONAL_TANH_GRADIENT) \
    X(76, colour_MIX) \
    X(77, colour_RGB_TO_HSV) \
    X(78, colour_HSV_TO_RGB) \
    X(79, colour_ADJUST) \
    X(88, comparison_IS_POSITIVE) \
    X(89, comparison_IS_NEGATIVE) \
    X(90, comparison_IS_NAN) \
    X(91, comparison_IS_INFINITE) \
    X(92, comparison_IS_FINITE) \
    X(93, comparison_IS_NOT_FINITE) \
    X(95, comparison_PICK_BY_EQUALITY) \
    X(97, comparison_GAP) \
    X(99, comparison_MATCHES_OPERAND) \
    X(103, distance_RELATIVE_ERROR) \
    X(104, distance_EXCEEDS_ERROR) \
    X(105, distance_COSINE) \
    X(106, distance_ONE_MINUS_COSINE) \
    X(107, distance_ONE_MINUS_RATIO) \
    X(108, distance_ENTROPY_TERM) \
    X(109, distance_LOG_POISSON) \
    X(110, distance_FULL_LOG_POISSON) \
    X(111, distance_SMOOTH_LABEL) \
    X(119, gamma_LOG_GAMMA) \
    X(124, gate_MULTIPLY_ADD) \
    X(125, gate_CELL_STATE) \
    X(126, gate_CLIPPED_GRADIENT) \
    X(127, gate_LERP) \
    X(128, gate_LERP_GRADIENTS) \
    X(129, gate_SIGMOID_OF_SUM) \
    X(130, gate_SIGMOID_BACKWARD) \
    X(131, gate_TANH_BACKWARD) \
    X(132, gate_SOFTMAX_BACKWARD) \
    X(133, gate_LEAKY) \
    X(134, gate_AFFINE_GRADIENT) \
    X(135, gate_SCALED_TANH_GRADIENT) \
    X(136, gradient_BY_DIVISOR) \
    X(137, gradient_BY_FLOORED_MODULUS) \
    X(138, gradient_BY_TRUNCATED_MODULUS) \
    X(139, gradient_BY_BASE) \
    X(140, gradient_BY_EXPONENT) \
    X(141, gradient_WHERE_LARGER) \
    X(142, gradient_TIMES_SIGN) \
    X(143, gradient_TIMES_DIFFERENCE) \
    X(144, gradient_CLIP_BY_NORM_GRADIENT) \
    X(145, layer_LEAKY) \
    X(146, layer_CRELU) \
    X(147, layer_CRELU_GRADIENT) \
    X(148, layer_EXP_OF_DIFFERENCE) \
    X(149, layer_MINUS_BOTH) \
    X(150, layer_MINUS_PRODUCT) \
    X(151, layer_LARGER_SUM) \
    X(154, layer_RESCALE) \
    X(155, layer_SCALED_GAP) \
    X(156, layer_OVER_DEVIATION) \
    X(157, layer_OVER_SCALED_DEVIATION) \
    X(158, layer_OVER_SPREAD) \
    X(159, layer_SCALED_VARIANCE) \
    X(160, layer_GAP_FACTOR) \
    X(161, layer_BATCH_NORM_GRADIENT) \
    X(162, levels_BIN) \
    X(163, levels_QUANTISED) \
    X(164, levels_DEQUANTISED) \
    X(165, levels_NEAREST_LEVEL) \
    X(173, loss_ABSOLUTE_ERROR_DERIVATIVES) \
    X(174, loss_SQUARED_ERROR_DERIVATIVES) \
    X(175, loss_HUBER) \
    X(176, loss_HUBER_DERIVATIVES) \
    X(177, loss_HINGE) \
    X(178, loss_HINGE_DERIVATIVES) \
    X(179, loss_LOG_LOSS) \
    X(180, loss_LOG_LOSS_DERIVATIVES) \
    X(181, loss_LOG_POISSON_DERIVATIVES) \
    X(182, loss_SIGMOID_CROSS_ENTROPY) \
    X(183, loss_SIGMOID_CROSS_ENTROPY_DERIVATIVES) \
    X(184, loss_WEIGHTED_CROSS_ENTROPY) \
    X(185, loss_SHIFTED_EXP) \
    X(186, loss_SURPRISAL) \
    X(187, loss_CROSS_ENTROPY_TERM) \
    X(188, loss_CROSS_ENTROPY_DERIVATIVE) \
    X(189, loss_SHARE) \
    X(190, math_EXP) \
    X(191, math_EXPM1) \
    X(192, math_LOG) \
    X(193, math_LOG1P) \
    X(194, math_LOG_TO_BASE) \
    X(195, math_SQRT) \
    X(196, math_RECIPROCAL_SQRT) \
    X(199, math_POWER_DERIVATIVE) \
    X(200, math_SIN) \
    X(201, math_COS) \
    X(202, math_TAN) \
    X(203, math_TAN_DERIVATIVE) \
    X(204, math_ASIN) \
    X(205, math_ACOS) \
    X(206, math_ATAN) \
    X(207, math_ANGLE) \
    X(208, math_ATAN2) \
    X(209, math_SINH) \
    X(210, math_COSH) \
    X(211, math_ASINH) \
    X(212, math_ACOSH) \
    X(213, math_ATANH) \
    X(214, math_ASINH_DERIVATIVE) \
    X(215, math_ACOSH_DERIVATIVE) \
    X(216, math_STABILISE) \
    X(217, math_POSITIVE_OR) \
    X(218, math_SET_RANGE) \
    X(219, norm_CLIP_BY_NORM) \
    X(220, norm_LASTING_SQUARE) \
    X(221, norm_LASTING_SQUARED_GAP) \
    X(222, norm_RESCALED_TERM) \
    X(223, norm_POWER_OF_SHARE) \
    X(224, norm_ROOT_OF_SHARES) \
    X(225, norm_EXP_BELOW_PEAK) \
    X(226, norm_LOG_ABOVE_PEAK) \
    X(229, selection_PRODUCT_OF_OTHERS) \
    X(235, special_ERF) \
    X(236, special_ERFC) \
    X(237, special_LOWER_GAMMA) \
    X(238, special_UPPER_GAMMA) \
    X(239, totals_ITSELF) \
    X(240, totals_MEAN) \
    X(241, totals_MEAN_OR_MINUS_ROOT) \
    X(242, totals_ROOT) \
    X(243, totals_ROOT_OF_MEAN) \
    X(244, totals_CORRECTED_MEAN) \
    X(245, totals_ROOT_OF_CORRECTED_MEAN) \
    X(246, totals_LOGARITHM) \
    X(247, totals_NATS_TO_BITS) \
    X(248, totals_NOT_NEGATIVE) \
    X(249, totals_ANY) \
    X(250, totals_NONE) \
    X(253, updater_NESTEROV) \
    X(254, updater_ADAGRAD) \
    X(255, updater_RMSPROP) \
    X(256, updater_ADADELTA) \
    X(257, updater_ADAM) \
    X(258, updater_NADAM) \
    X(259, updater_AMSGRAD) \
    X(260, updater_ADABELIEF) \
    X(261, updater_ADAMAX)
