// The draws of rust/cpu/src/random, with the same numbers: exactly, or within a few ulp after a logarithm or a cosine.
#include "generator.cuh"
#include "number.cuh"

enum Draw : i64 {
    UNIFORM, BERNOULLI, DROPOUT, ALPHA_DROPOUT, MERGE, EXPONENTIAL, LINSPACE, NORMAL, LOG_NORMAL, TRUNCATED_NORMAL, MASK,
    BINOMIAL, BINOMIAL_BY_TRIAL, CHOICE,
};

// Every step is rounded to `working`. Each operand numbers the positions in its own shape.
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

constexpr double LOG_FLOOR = 1e-5, TRUNCATION = 2;

template <class T> struct Draws {
    const DrawArguments& arguments;

    Step<T> of(double value) const { return Step<T>{0, arguments.working}.of(value); }
    Step<T> param(int i) const { return of(arguments.params[i]); }
    Step<T> unit(i64 position) const { return of(arguments.generator.template unit<T>(position)); }
    i64 half() const { return (arguments.spaces[0].count + 1) / 2; }

    __noinline__ Step<T> input(int i, i64 position) const {
        return of(load<T>(arguments.operands[1 + i], arguments.spaces[1 + i].offsets(position)[0]));
    }

    bool succeeds(i64 position, Step<T> probability) const { return unit(position) < probability; }

    // Params 2 and 3 are the least and the greatest value.
    Step<T> clamped(Step<T> value) const { return value < param(2) ? param(2) : param(3) < value ? param(3) : value; }

    // nd4j-native's radius from one unit value, and its sine or cosine from another, with steps of the type `dtype`.
    __noinline__ Step<T> box_muller(DType dtype, float reach, float turn, bool is_sine) const {
        const Step<T> zero{0, dtype}, floor = zero.of(LOG_FLOOR), span = zero.of(1) - floor;
        const double angle = (zero.of(rust::TAU) * (floor + zero.of(turn) * span)).value;
        const Step<T> logarithm = zero.of(rust::ln(double((floor + zero.of(reach) * span).value)));
        return zero.of(rust::sqrt((zero.of(-2) * logarithm).value)) * zero.of(is_sine ? rust::sin(angle) : rust::cos(angle));
    }

    // A draw from two of Philox's doubles, of which the first is scaled down to reach only a tail.
    __noinline__ Step<T> from_doubles(const Generator& source, i64 pair, double scale, bool is_sine) const {
        const double radius = rust::sqrt(-2 * rust::ln(scale * (1 - source.template unit<double>(2 * pair))));
        const double angle = rust::TAU * source.template unit<double>(2 * pair + 1);
        return of(radius * (is_sine ? rust::sin(angle) : rust::cos(angle)));
    }

    // The first half of an array takes the cosines, and the second half the sines.
    Step<T> standard_normal(i64 position) const {
        const Generator& generator = arguments.generator;
        const bool is_sine = position >= half();
        const i64 pair = is_sine ? position - half() : position;
        if (generator.is_philox) return from_doubles(generator, pair, 1, is_sine);
        const float reach = generator.coarse_unit(pair), turn = generator.coarse_unit(pair + i64(arguments.params[4]));
        const bool is_in_tail = arguments.params[5] != 0 && 0.5f <= reach && reach < 0.5f + float(LOG_FLOOR);
        if (is_in_tail) return from_doubles(generator.branch(pair), 0, LOG_FLOOR, is_sine);
        // HALF would round this radius to 0.
        const bool needs_float = of(reach).value == 1;
        return of(box_muller(needs_float ? F32 : arguments.working, reach, turn, is_sine).value);
    }

    __noinline__ Step<T> truncated_by_rejection(i64 position) const {
        const Generator branch = arguments.generator.branch(position);
#pragma unroll 1
        for (u64 attempt = 1;; attempt++) {
            const double candidate = TRUNCATION * (2 * branch.template unit<double>(2 * attempt) - 1);
            if (branch.template unit<double>(2 * attempt + 1) < rust::exp(-0.5 * candidate * candidate)) return of(candidate);
        }
    }

    // Params: the mean, the deviation, the bounds if truncated, the lag of the angles, and whether there is a tail.
    // Philox does not truncate here.
    Step<T> normal(i64 position) const {
        const bool is_truncated = arguments.draw == TRUNCATED_NORMAL;
        Step<T> standard = standard_normal(position);
        if (is_truncated && rust::abs(standard.value) > TRUNCATION) standard = truncated_by_rejection(position);
        Step<T> value = standard * param(1) + param(0);
        if (is_truncated) value = clamped(value);
        if (arguments.inputs > 0) value = value + input(0, position);
        return arguments.draw == LOG_NORMAL ? of(rust::exp(double(value.value))) : value;
    }

    // The default algorithm's count. Params: the probability, and the trials unless the input lists them.
    Step<T> binomial(i64 position) const {
        const bool is_by_trial = arguments.draw == BINOMIAL_BY_TRIAL;
        const i64 trials = is_by_trial ? arguments.spaces[1].count : i64(arguments.params[1]);
        i64 successes = 0;
#pragma unroll 1
        for (i64 trial = 0; trial < trials; trial++) {
            const Step<T> chance = arguments.inputs == 0 ? param(0) : input(0, is_by_trial ? trial : position);
            successes += succeeds(trial * Generator::FAR + position + 1, chance);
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

    // The params of each draw are listed in rust/cuda/src/kernels/random.rs.
    Step<T> at(i64 position) const {
        const double* exact = arguments.params.items;
        switch (arguments.draw) {
            case UNIFORM: return clamped(param(0) + unit(position) * (param(1) - param(0)));
            case BERNOULLI: return of(succeeds(position, arguments.inputs > 0 ? input(0, position) : param(0)));
            case DROPOUT: return unit(position) < param(0) ? input(0, position) / param(1) : of(0);
            case ALPHA_DROPOUT: return param(1) * (unit(position) < param(0) ? input(0, position) : param(3)) + param(2);
            case MERGE: return input(succeeds(position, param(0)) ? 1 : 0, position);
            case EXPONENTIAL: {
                const Step<T> drawn = exact[1] != 0 ? of(1) - unit(position) : unit(position);
                return (of(0) - of(rust::ln(double((of(0) < drawn ? drawn : of(0x1p-24)).value)))) / param(0);
            }
            case LINSPACE: {
                const Step<T> share = of(position) / of(rust::larger(arguments.spaces[0].count - 1, 1LL));
                return param(2).value == 0 ? param(0) * (of(1) - share) + share * param(1) : param(0) + of(position) * param(2);
            }
            case MASK: {
                const double drawn = (arguments.inputs > 1 ? input(1, position) : unit(position)).value;
                return of(drawn < exact[0] ? input(0, position).value * exact[1] / exact[2] : 0);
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
