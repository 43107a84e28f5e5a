// The draws of rust/cpu/src/random, with the same numbers: exactly, or within a few ulp after a logarithm or a cosine.
#include "generator.cuh"
#include "number.cuh"

enum Draw : i64 {
    UNIFORM, BERNOULLI, DROPOUT, ALPHA_DROPOUT, MERGE, EXPONENTIAL, LINSPACE, NORMAL, LOG_NORMAL, TRUNCATED_NORMAL, MASK,
    BINOMIAL, BINOMIAL_BY_TRIAL, CHOICE,
};

// Every step is rounded to `working`, as the params have been. Each operand numbers the positions in its own shape.
struct DrawArguments {
    Draw draw;
    DType working;
    i64 inputs;
    Generator generator;
    Params params;
    Operand operands[3];
    Space<1> spaces[3];
};

// A number of the working type, which for halves is held as a float.
template <class T> struct Step {
    T value;
    DType dtype;

    Step of(double other) const { return {rounded_to(dtype, T(other)), dtype}; }
    Step operator+(Step other) const { return {rounded_to(dtype, value + other.value), dtype}; }
    Step operator-(Step other) const { return {rounded_to(dtype, value - other.value), dtype}; }
    Step operator*(Step other) const { return {rounded_to(dtype, value * other.value), dtype}; }
    Step operator/(Step other) const { return {rounded_to(dtype, value / other.value), dtype}; }
    bool operator<(Step other) const { return value < other.value; }
};

constexpr double LOG_FLOOR = 1e-5;

template <class T> struct Draws {
    const DrawArguments& arguments;

    Step<T> of(double value) const { return Step<T>{0, arguments.working}.of(value); }
    Step<T> param(int i) const { return of(arguments.params[i]); }
    Step<T> unit(i64 position) const { return of(arguments.generator.template unit<T>(position)); }
    i64 half() const { return (arguments.spaces[0].count + 1) / 2; }

    __noinline__ Step<T> input(int i, i64 position) const {
        return of(load<T>(arguments.operands[1 + i], arguments.spaces[1 + i].offsets(position)[0]));
    }

    bool succeeds(i64 position, Step<T> probability) const {
        const Step<T> drawn = unit(position);
        return drawn < probability || (!arguments.generator.is_philox && drawn.value == probability.value);
    }

    // nd4j-native's draw from the units at `at` and half an array later.
    __noinline__ Step<T> box_muller(i64 at, Step<T> floor, bool is_sine) const {
        const Step<T> span = of(1) - floor, angle = of(rust::TAU) * (floor + unit(at + half()) * span);
        const Step<T> radius = of(rust::sqrt((of(-2) * of(rust::ln(double((floor + unit(at) * span).value)))).value));
        return radius * of(is_sine ? rust::sin(double(angle.value)) : rust::cos(double(angle.value)));
    }

    // The first half of an array takes the cosines, and the second half the sines.
    Step<T> standard_normal(i64 position) const {
        const bool is_sine = position >= half();
        const i64 pair = is_sine ? position - half() : position;
        if (!arguments.generator.is_philox) return box_muller(pair, of(LOG_FLOOR), is_sine);
        const double radius = rust::sqrt(-2 * rust::ln(1 - arguments.generator.template unit<double>(2 * pair)));
        const double angle = rust::TAU * arguments.generator.template unit<double>(2 * pair + 1);
        return of(radius * (is_sine ? rust::sin(angle) : rust::cos(angle)));
    }

    // Params: the mean, the deviation, and the least positive value. Only nd4j-native's generator truncates here.
    Step<T> normal(i64 position) const {
        const Step<T> mean = param(0), deviation = param(1), standard = standard_normal(position);
        Step<T> value = standard * deviation + mean;
        if (arguments.draw == TRUNCATED_NORMAL && !(of(rust::abs(standard.value)) < of(1.99))) {
            const Step<T> reach = of(rust::abs(deviation.value)) * of(2);
            const auto is_outside = [&] { return mean + reach < value || value < mean - reach; };
            if (is_outside()) value = box_muller(position, of(float(LOG_FLOOR)), false) * deviation + mean;
            if (is_outside()) value = mean + param(2);
        }
        if (arguments.inputs > 0) value = value + input(0, position);
        return arguments.draw == LOG_NORMAL ? of(rust::exp(double(value.value))) : value;
    }

    // nd4j-native's count. Params: the probability, and the trials unless the input lists them.
    Step<T> binomial(i64 position) const {
        const bool is_by_trial = arguments.draw == BINOMIAL_BY_TRIAL;
        const i64 trials = is_by_trial ? arguments.spaces[1].count : i64(arguments.params[1]);
        i64 successes = 0;
#pragma unroll 1
        for (i64 trial = 1; trial <= trials; trial++) {
            const Step<T> chance = arguments.inputs == 0 ? param(0) : input(0, is_by_trial ? trial - 1 : position);
            successes += unit(u32(position + 1) * u32(trial)) < chance;
        }
        return of(successes);
    }

    Step<T> choice(i64 position) const {
        i64 low = 0, high = rust::smaller(arguments.spaces[1].count - 1, arguments.spaces[2].count);
        while (low < high) {
            const i64 middle = (low + high) / 2;
            if (succeeds(position, input(1, middle))) high = middle; else low = middle + 1;
        }
        return input(0, low);
    }

    // The params of each draw are listed in rust/cpu/src/random/offload.rs.
    Step<T> at(i64 position) const {
        const double* exact = arguments.params.items;
        switch (arguments.draw) {
            case UNIFORM: {
                const Step<T> value = param(0) + unit(position) * (param(1) - param(0));
                return param(2) < value ? param(2) : value;
            }
            case BERNOULLI: return of(succeeds(position, arguments.inputs > 0 ? input(0, position) : param(0)));
            case DROPOUT: return unit(position) < param(0) ? input(0, position) / param(1) : of(0);
            case ALPHA_DROPOUT: return param(1) * (unit(position) < param(0) ? input(0, position) : param(3)) + param(2);
            case MERGE: return input(succeeds(position, param(0)) ? 1 : 0, position);
            case EXPONENTIAL: {
                const Step<T> drawn = exact[1] != 0 ? of(1) - unit(position) : unit(position);
                return (of(0) - of(rust::ln(double((of(0) < drawn ? drawn + param(2) : of(0x1p-24)).value)))) / param(0);
            }
            case LINSPACE: {
                const Step<T> share = of(position) / of(rust::larger(arguments.spaces[0].count - 1, 1LL));
                return exact[2] == 0 ? param(0) * (of(1) - share) + share * param(1) : param(0) + of(position) * param(2);
            }
            case MASK: {
                const double drawn = (arguments.inputs > 1 ? input(1, position) : unit(position)).value;
                return of(drawn < exact[0] || exact[0] == 1 ? input(0, position).value * exact[1] / exact[2] : 0);
            }
            case BINOMIAL: case BINOMIAL_BY_TRIAL: return binomial(position);
            case CHOICE: return choice(position);
            default: return normal(position);
        }
    }
};

template <class T> inline void draw(const DrawArguments& arguments) {
    FOR_EACH_INDEX(position, arguments.spaces[0].count) {
        store(arguments.operands[0], arguments.spaces[0].offsets(position)[0], Draws<T>{arguments}.at(position).value);
    }
}

KERNEL(draw_f32, DrawArguments, draw<float>)
KERNEL(draw_f64, DrawArguments, draw<double>)
