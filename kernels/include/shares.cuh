// Folds FLOAT lanes at the speed of memory. Each lane is cut into shares, whose totals a later launch combines.
//
// A folder has a type `Total`, and these methods:
//   start(result, index)         the total of no elements, given the index of the lane's first
//   add(total, batch)
//   merge(a, b)
#pragma once

#include "runs.cuh"

// ALONG, the inputs count through a lane and then the results, and `width` threads take one share. ACROSS, they count
// through the results first, and `width` threads take a run of results each.
enum Direction { ALONG, ACROSS };

struct Shares {
    u32 results, lane, width, splits;
};

// Elements of one lane. Only the first `count` exist.
template <int INPUTS, int N> struct Batch {
    Array<float, INPUTS> elements[N];
    int count;

    template <class Visit> void for_each(Visit visit) const {
#pragma unroll
        for (int i = 0; i < N; i++) {
            if (i < count) visit(elements[i]);
        }
    }
};

// A thread's part of a lane, ALONG.
struct OwnShare {
    const Shares& shares;
    u32 place, split, result, start, end;
    bool exists;

    explicit OwnShare(const Shares& shares) : shares(shares), place(threadIdx.x & (shares.width - 1)), split(blockIdx.x % shares.splits) {
        result = (blockIdx.x / shares.splits * blockDim.x + threadIdx.x) / shares.width;
        exists = result < shares.results;
        result = exists ? result : 0, start = result * shares.lane, end = exists ? start + shares.lane : 0;
    }

    u32 step() const { return shares.width * RUN; }

    // Visits the runs of each input, and the index of the first.
    template <int INPUTS, class Visit> void for_each(const Runs* inputs, Visit visit) const {
#pragma unroll 1
        for (u32 index = start + split * RUNS_HELD * step() + place * RUN; index < end; index += shares.splits * RUNS_HELD * step()) {
            Held runs[INPUTS];
#pragma unroll
            for (int input = 0; input < INPUTS; input++) runs[input] = inputs[input].read(index, step(), end);
            visit(runs, index);
        }
    }

    // Gives each of the share's threads its total.
    template <int INPUTS, class Folder> auto fold(const Runs* inputs, const Folder& folder) const {
        auto total = folder.start(result, start);
        for_each<INPUTS>(inputs, [&](const Held(&runs)[INPUTS], u32 index) {
            Batch<INPUTS, RUNS_HELD * RUN> batch;
            batch.count = 0;
#pragma unroll
            for (int run = 0; run < RUNS_HELD; run++) {
                const u32 at = index + run * step();
                batch.count += at + RUN <= end ? RUN : at < end ? end - at : 0;
#pragma unroll
                for (int i = 0; i < INPUTS * RUN; i++) batch.elements[run * RUN + i % RUN][i / RUN] = runs[i / RUN][run][i % RUN];
            }
            folder.add(total, batch);
        });
        return fold_neighbours(total, [&](auto a, auto b) { return folder.merge(a, b); }, shares.width);
    }
};

template <int INPUTS, class Folder>
inline void fold_along(const Shares& shares, const Runs* inputs, const Folder& folder, typename Folder::Total* totals) {
    const OwnShare own(shares);
    const auto total = own.fold<INPUTS>(inputs, folder);
    if (own.exists && own.place == 0) totals[own.split * shares.results + own.result] = total;
}

template <int INPUTS, class Folder>
inline void fold_across(const Shares& shares, const Runs* inputs, const Folder& folder, typename Folder::Total* totals) {
    const u32 width = shares.width, rows = blockDim.x / width, row = threadIdx.x / width, results = shares.results;
    const u32 groups = gridDim.x / shares.splits, split = blockIdx.x / groups;
    const u32 first = (blockIdx.x % groups * width + (threadIdx.x & (width - 1))) * RUN;
    const u32 lane = first < results ? shares.lane : 0;
    typename Folder::Total own[RUN];
#pragma unroll
    for (int i = 0; i < RUN; i++) own[i] = first + i < results ? folder.start(first + i, first + i) : folder.start(0, 0);
#pragma unroll 1
    for (u32 at = split * RUNS_HELD * rows + row; at < lane; at += shares.splits * RUNS_HELD * rows) {
        Held runs[INPUTS];
        // A run may reach into the next row, whose elements are not used.
#pragma unroll
        for (int input = 0; input < INPUTS; input++) runs[input] = inputs[input].read(at * results + first, rows * results, lane * results);
        Batch<INPUTS, RUNS_HELD> batch;
        batch.count = 0;
#pragma unroll
        for (int run = 0; run < RUNS_HELD; run++) batch.count += at + run * rows < lane;
#pragma unroll
        for (int place = 0; place < RUN; place++) {
#pragma unroll
            for (int i = 0; i < INPUTS * RUNS_HELD; i++) batch.elements[i / INPUTS][i % INPUTS] = runs[i % INPUTS][i / INPUTS][place];
            folder.add(own[place], batch);
        }
    }
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        const auto total = fold_block(own[i], [&](auto a, auto b) { return folder.merge(a, b); }, width);
        if (row == 0 && first + i < results) totals[split * results + first + i] = total;
    }
}

// `totals` has the results of each split in turn.
template <int INPUTS, Direction DIRECTION, class Folder>
inline void fold_shares(const Shares& shares, const Runs* inputs, const Folder& folder, void* totals) {
    if constexpr (DIRECTION == ALONG) fold_along<INPUTS>(shares, inputs, folder, static_cast<typename Folder::Total*>(totals));
    else fold_across<INPUTS>(shares, inputs, folder, static_cast<typename Folder::Total*>(totals));
}
