// Picks a formula by its number, so that one kernel for each type serves them all.
#pragma once

#include "formulas.cuh"

// Formula 0 copies its input.
constexpr i64 COPY = 0;

template <class T, class Result> inline void set_outputs(Values<T>& values, Result result) { values[0] = T(result); }

template <class T, int N> inline void set_outputs(Values<T>& values, Array<T, N> results) {
#pragma unroll
    for (int i = 0; i < N; i++) values[i] = results[i];
}

#define FORMULA_CASE(number, Formula) \
    case number: set_outputs(values, Formula::at(values, params)); break;

template <class T> __noinline__ Values<T> evaluate(int formula, Values<T> values, const Params params) {
    if constexpr (IS_REAL<T>) {
        switch (formula) { NUMBER_FORMULAS(FORMULA_CASE) REAL_FORMULAS(FORMULA_CASE) }
    } else {
        switch (formula) { NUMBER_FORMULAS(FORMULA_CASE) }
    }
    return values;
}

// The last step of a reduction.
static __noinline__ double finish_total(int formula, double total, double count) {
    Values<double> values = {{total, count}};
    const Params params = {};
    switch (formula) { FORMULAS_OF_totals(FORMULA_CASE) }
    return values[0];
}
