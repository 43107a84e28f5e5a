// The threshold and bitmap formats of rust/codec, word for word. The values lie side by side.
#include "number.cuh"

// `whole` and `negative_half` are the steps, and `signed_from` the least magnitude that gets a sign bit. The values'
// type holds all three exactly. `words` is a message's body.
struct CodecArguments {
    i64 len;
    i64 entries;
    double whole, negative_half, signed_from;
    Operand values;
    u64* marks;
    i32* words;
    // A count, or for `take` the number of entries before each chunk.
    u64* totals;
};

// Reads N values from `start`. Those past the end are NaN, which reaches no threshold.
template <class T, int N> inline Array<T, N> load_run(const CodecArguments& arguments, i64 start) {
    const Operand& values = arguments.values;
    constexpr int LANES = Vector<T>::LANES;
    Array<T, N> run;
    if (values.dtype == DTYPE_OF<T> && start + N <= arguments.len && u64(values.first) % sizeof(Vector<T>) == 0) {
#pragma unroll
        for (int i = 0; i < N; i += LANES) {
            const Vector<T> vector = element<Vector<T>>(values.first, u64(start + i) / LANES);
#pragma unroll
            for (int lane = 0; lane < LANES; lane++) run[i + lane] = vector.lanes[lane];
        }
    } else {
#pragma unroll
        for (int i = 0; i < N; i++) run[i] = start + i < arguments.len ? load<T>(values, start + i) : T(not_a_number());
    }
    return run;
}

inline void add_to_total(u64* total, u64 count) {
    count = sum_block(count);
    if (threadIdx.x == 0 && count > 0) atomicAdd(total, count);
}

// Each word of marks is little-endian, so a thread can write one byte of it.
template <class T> inline void mark(const CodecArguments& arguments) {
    const T threshold = arguments.whole;
    u64 count = 0;
    FOR_EACH_INDEX(byte, (arguments.len + 63) / 64 * 8) {
        const auto run = load_run<T, 8>(arguments, 8 * byte);
        u32 bits = 0;
#pragma unroll
        for (int i = 0; i < 8; i++) bits |= u32(rust::abs(run[i]) >= threshold) << i;
        reinterpret_cast<unsigned char*>(arguments.marks)[byte] = bits;
        count += __popcll(bits);
    }
    add_to_total(arguments.totals, count);
}

// A chunk is a word of marks for each thread of a block.
inline u64 own_marks(const CodecArguments& arguments) {
    return first_index() < (arguments.len + 63) / 64 ? arguments.marks[first_index()] : 0;
}

inline void count_chunks(const CodecArguments& arguments) {
    const u64 count = sum_block(u64(__popcll(own_marks(arguments))));
    if (threadIdx.x == 0) arguments.totals[blockIdx.x] = count;
}

// The sum of the values of the block's earlier threads.
inline int sum_before(int value) {
    __shared__ int sums[MOST_THREADS];
    int sum = value;
    for (int reach = 1; reach < int(blockDim.x); reach *= 2) {
        sums[threadIdx.x] = sum;
        __syncthreads();
        if (int(threadIdx.x) >= reach) sum += sums[threadIdx.x - reach];
        __syncthreads();
    }
    return sum - value;
}

template <class T> inline void take(const CodecArguments& arguments) {
    const T threshold = arguments.whole;
    u64 marks = own_marks(arguments);
    i64 entry = arguments.totals[blockIdx.x] + sum_before(__popcll(marks));
    for (; marks != 0 && entry < arguments.entries; marks &= marks - 1, entry++) {
        const i64 position = 64 * first_index() + __ffsll(marks) - 1;
        if (position >= arguments.len) break;
        const T value = load<T>(arguments.values, position);
        store(arguments.values, position, value >= threshold ? value - threshold : value + threshold);
        arguments.words[entry] = value >= threshold ? position + 1 : -position - 1;
    }
}

// Entry 0 wraps to a position that no array has.
inline u32 position_of(i32 entry) { return u32(rust::magnitude(entry)) - 1; }

// Counts the entries that lie outside the array or do not ascend.
inline void count_misplaced(const CodecArguments& arguments) {
    u64 count = 0;
    FOR_EACH_INDEX(i, arguments.entries) {
        const u32 position = position_of(arguments.words[i]);
        count += position >= arguments.len || (i > 0 && position_of(arguments.words[i - 1]) >= position);
    }
    add_to_total(arguments.totals, count);
}

template <class T> inline void add_entries(const CodecArguments& arguments) {
    FOR_EACH_INDEX(i, arguments.entries) {
        const i32 entry = arguments.words[i];
        const T step = entry < 0 ? -arguments.whole : arguments.whole;
        store(arguments.values, position_of(entry), load<T>(arguments.values, position_of(entry)) + step);
    }
}

constexpr int WORD_LANES = 16;

inline bool is_marked(u32 word, int lane) { return word & 0x10001u << lane; }

template <class T> inline T amount(const CodecArguments& arguments, u32 word, int lane) {
    return !(word >> lane & 1) ? arguments.negative_half : word >> (WORD_LANES + lane) & 1 ? -arguments.whole : arguments.whole;
}

template <class T> inline void encode_bitmap(const CodecArguments& arguments) {
    const T whole = arguments.whole, signed_from = arguments.signed_from;
    u64 count = 0;
    FOR_EACH_INDEX(index, arguments.len / WORD_LANES + 1) {
        const auto run = load_run<T, WORD_LANES>(arguments, WORD_LANES * index);
        u32 word = 0;
#pragma unroll
        for (int lane = 0; lane < WORD_LANES; lane++) {
            word |= u32(rust::abs(run[lane]) >= whole) << lane | u32(-run[lane] >= signed_from) << (WORD_LANES + lane);
            if (is_marked(word, lane)) {
                store(arguments.values, WORD_LANES * index + lane, run[lane] - amount<T>(arguments, word, lane));
                count++;
            }
        }
        arguments.words[index] = word;
    }
    add_to_total(arguments.totals, count);
}

template <class T> inline void add_bitmap(const CodecArguments& arguments) {
    FOR_EACH_INDEX(position, arguments.len) {
        const u32 word = arguments.words[u64(position) / WORD_LANES];
        const int lane = u64(position) % WORD_LANES;
        if (is_marked(word, lane)) {
            store(arguments.values, position, load<T>(arguments.values, position) + amount<T>(arguments, word, lane));
        }
    }
}

#define CODEC_KERNELS(suffix, T) \
    KERNEL(mark_##suffix, CodecArguments, mark<T>) \
    KERNEL(take_##suffix, CodecArguments, take<T>) \
    KERNEL(add_entries_##suffix, CodecArguments, add_entries<T>) \
    KERNEL(encode_bitmap_##suffix, CodecArguments, encode_bitmap<T>) \
    KERNEL(add_bitmap_##suffix, CodecArguments, add_bitmap<T>)

CODEC_KERNELS(f32, float)
CODEC_KERNELS(f64, double)
KERNEL(chunk_counts, CodecArguments, count_chunks)
KERNEL(misplaced_entries, CodecArguments, count_misplaced)
