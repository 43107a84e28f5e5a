// The first launch of the common large reductions in FLOAT. The totals are DOUBLE, and reduce.cuh finishes them.
#include "reduce.cuh"
#include "shares.cuh"

// The term is that of the only input, or of the gap between two, or of their product.
struct TotalsArguments {
    Fold fold;
    Term term;
    i64 is_of_product;
    // Whether a sum that leaves FLOAT's range must be done again.
    i64 is_rescued;
    // What is added to a square whose root is not zero.
    double least_square;
    Shares shares;
    Runs inputs[2];
    void* totals;
};

template <int INPUTS> struct Reducer {
    using Total = double;
    const TotalsArguments& arguments;
    float least_square;

    double start(u32, u32) const { return identity_of<double>(arguments.fold); }
    double merge(double a, double b) const { return combine(arguments.fold, a, b); }

    float term(Array<float, INPUTS> of) const {
        const float x = INPUTS == 1 ? of[0] : arguments.is_of_product ? of[0] * of[INPUTS - 1] : of[0] - of[INPUTS - 1];
        return arguments.term == SQUARE ? x * x + rust::only_if(least_square, x != 0) : arguments.term == MAGNITUDE ? rust::abs(x) : x;
    }

    // One wide step for a whole batch spares cards that are slow in DOUBLE.
    template <int N> void add(double& total, const Batch<INPUTS, N>& batch) const {
        if (arguments.fold != SUM) {
            const float sign = arguments.fold == MAX ? 1 : -1;
            float extreme = rust::lowest<float>();
            batch.for_each([&](auto of) { extreme = rust::larger(extreme, sign * term(of)); });
            total = merge(total, sign * extreme);
            return;
        }
        // In pairs, which rounds least.
        float sums[2 * N];
#pragma unroll
        for (int i = 0; i < N; i++) sums[N + i] = i < batch.count ? term(batch.elements[i]) : 0;
#pragma unroll
        for (int i = N - 1; i > 0; i--) sums[i] = sums[2 * i] + sums[2 * i + 1];
        const float sum = sums[1];
        const bool has_vanished = least_square != 0 && sum != 0 && sum < float(least_safe_total<float>(N));
        if (arguments.is_rescued && (has_vanished || !rust::is_finite(sum))) {
            batch.for_each([&](auto of) { total += rescaled_term(arguments.term, of[0], INPUTS == 1 ? 0 : of[INPUTS - 1], 1); });
        } else if (!rust::is_finite(sum)) {
            batch.for_each([&](auto of) { total += term(of); });
        } else {
            total += sum;
        }
    }
};

template <int INPUTS, Direction DIRECTION> inline void totals(const TotalsArguments& arguments) {
    const Reducer<INPUTS> reducer = {arguments, float(arguments.least_square)};
    fold_shares<INPUTS, DIRECTION>(arguments.shares, arguments.inputs, reducer, arguments.totals);
}

KERNEL(totals1_along, TotalsArguments, totals<1, ALONG>)
KERNEL(totals1_across, TotalsArguments, totals<1, ACROSS>)
KERNEL(totals2_along, TotalsArguments, totals<2, ALONG>)
KERNEL(totals2_across, TotalsArguments, totals<2, ACROSS>)
