// Local response normalisation and its gradient, as in rust/cpu/src/lrn.rs. A thread works on one element.
#include "number.cuh"

// The gradient takes two launches, since an element needs the shares of its neighbours.
enum LrnTask : i64 { FORWARD, SHARES, GRADIENT };

// At each element, the space gives the offsets of the four operands, and the channel.
struct LrnArguments {
    LrnTask task;
    i64 radius;
    double bias, alpha, beta;
    i64 channels;
    Operand output, x, gradient, shared;
    // Of the three inputs, from one channel to the next.
    i64 x_stride, gradient_stride, shared_stride;
    Space<5> space;
};

// A base of `size` times `unit` squared.
struct ScaledBase {
    double size, unit;
    // Of the base to the power -beta, which itself may not fit.
    double root_of_factor;

    double damp(double value) const { return value * root_of_factor * root_of_factor; }
};

// The channels of a pixel, from the place of one of them.
template <class T> struct Channels {
    const LrnArguments& arguments;
    Array<i64, 5> offsets;

    i64 own() const { return offsets[4]; }
    T x(i64 at) const { return load<T>(arguments.x, offsets[1] + (at - own()) * arguments.x_stride); }
    T gradient(i64 at) const {
        return load<T>(arguments.gradient, offsets[2] + (at - own()) * arguments.gradient_stride);
    }
    T shared(i64 at) const { return load<T>(arguments.shared, offsets[3] + (at - own()) * arguments.shared_stride); }

    double width() const { return double(2 * arguments.radius + 1); }
    double gain() const { return arguments.alpha * width(); }

    template <class Visit> void for_each_neighbour(i64 channel, Visit visit) const {
        const i64 end = rust::smaller(channel + arguments.radius + 1, arguments.channels);
#pragma unroll 1
        for (i64 at = rust::larger(channel - arguments.radius, i64(0)); at < end; at++) visit(at);
    }

    template <class Term> T window_mean(Term term) const {
        T sum = 0;
        for_each_neighbour(own(), [&](i64 at) { sum += term(at); });
        return sum / T(width());
    }

    T base() const {
        return T(arguments.bias) + T(gain()) * window_mean([&](i64 at) { return rust::powi(x(at), 2); });
    }

    // NaN if it or the base is out of range.
    T factor(T base) const {
        const T factor = rust::powf(base, T(-arguments.beta));
        const T least_base = T(rust::larger(rust::abs(gain()), 1.0)) * rust::min_positive_value<T>();
        return rust::abs(base) >= least_base && rust::is_normal(factor) ? factor : T(not_a_number());
    }

    T forward() const {
        const T quick = factor(base());
        return rust::is_nan(quick) ? T(scaled_base(own()).damp(x(own()))) : x(own()) * quick;
    }

    // What this channel passes to its neighbours through its base, or NaN if that is out of range.
    T share() const {
        const T own_base = base(), weight = T(2 * gain() * arguments.beta) * x(own());
        const T share = weight * (gradient(own()) * factor(own_base)) / own_base;
        return rust::is_normal(share) || weight == 0 || gradient(own()) == 0 ? share : T(not_a_number());
    }

    T backward() const {
        const T direct = gradient(own()) * factor(base());
        const T quick = direct - x(own()) * window_mean([&](i64 at) { return shared(at); });
        return rust::is_finite(quick) ? quick : T(scaled_gradient());
    }

    ScaledBase scaled_base(i64 channel) const {
        double peak = rust::sqrt(rust::abs(arguments.bias)), squares = 0;
        for_each_neighbour(channel, [&](i64 at) { peak = rust::max(peak, double(rust::abs(x(at)))); });
        const double unit = peak > 0 && rust::is_finite(peak) ? peak : 1;
        for_each_neighbour(channel, [&](i64 at) { squares += rust::powi(x(at) / unit, 2); });
        const double size = arguments.bias / unit / unit + arguments.alpha * squares;
        return {size, unit, rust::powf(unit, -arguments.beta) * rust::powf(size, -arguments.beta / 2)};
    }

    double scaled_gradient() const {
        const double gain = 2 * arguments.alpha * arguments.beta;
        double sum = 0;
        for_each_neighbour(own(), [&](i64 at) {
            const ScaledBase base = scaled_base(at);
            const double through_base = gain * (x(own()) / base.unit) * (x(at) / base.unit) / base.size;
            sum += base.damp(gradient(at) * (double(at == own()) - through_base));
        });
        return sum;
    }
};

template <class T> inline void normalise_locally(const LrnArguments& arguments) {
    FOR_EACH_INDEX(index, arguments.space.count) {
        const Channels<T> channels = {arguments, arguments.space.offsets(index)};
        if (arguments.task == SHARES) {
            store(arguments.shared, channels.offsets[3], channels.share());
        } else {
            store(arguments.output, channels.offsets[0], arguments.task == FORWARD ? channels.forward() : channels.backward());
        }
    }
}

KERNEL(lrn_f32, LrnArguments, normalise_locally<float>)
KERNEL(lrn_f64, LrnArguments, normalise_locally<double>)
