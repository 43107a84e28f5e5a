// The element types, and the conversions between them, which are those of rust/core/src/element.rs.
#pragma once

using i32 = int;
using i64 = long long;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;

// ND4J's codes.
enum DType : i64 { BOOL = 1, F16 = 3, F32 = 5, F64, I8, I16, I32, I64, U8, U16, U32, U64, BF16 = 17 };

template <class T> constexpr bool IS_REAL = false;
template <> constexpr bool IS_REAL<float> = true;
template <> constexpr bool IS_REAL<double> = true;

template <class T> constexpr DType DTYPE_OF = I64;
template <> constexpr DType DTYPE_OF<float> = F32;
template <> constexpr DType DTYPE_OF<double> = F64;
template <> constexpr DType DTYPE_OF<i32> = I32;
template <> constexpr DType DTYPE_OF<u64> = U64;

// Reads the first bytes of `from`.
template <class To, class From> inline To bits_as(From from) {
    static_assert(sizeof(To) <= sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

inline double infinity() { return bits_as<double>(0x7FF0000000000000ULL); }
inline double not_a_number() { return bits_as<double>(0x7FF8000000000000ULL); }

#ifdef __CUDACC_RTC__
inline float from_half(u16 bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

inline u16 to_half(float value) {
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}
#endif

inline float from_bfloat16(u16 bits) { return bits_as<float>(u32(bits) << 16); }

inline u16 to_bfloat16(float value) {
    const u32 bits = bits_as<u32>(value);
    return value != value ? (bits >> 16) | 0x40 : (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16;
}

// Between the five types that have arithmetic. A float saturates at the ends of an integer type, and NaN gives 0.
template <class To, class From> inline To convert(From value) {
    if constexpr (IS_REAL<To> || !IS_REAL<From>) {
        return To(value);
    } else if constexpr (DTYPE_OF<To> == U64) {
        return value >= From(0x1p64) ? ~0ULL : value > 0 ? u64(value) : u64(convert<i64>(value));
    } else {
        constexpr To HIGHEST = To(~0ULL >> (65 - 8 * sizeof(To)));
        constexpr From LIMIT = -From(-HIGHEST - 1);
        return value != value ? 0 : value >= LIMIT ? HIGHEST : value <= -LIMIT ? -HIGHEST - 1 : To(value);
    }
}

// An array, or without an address one value of the type that the kernel works in.
struct Operand {
    char* first;
    DType dtype;
    u64 immediate;
};

template <class Stored> inline Stored& element(char* first, i64 offset) {
    return reinterpret_cast<Stored*>(first)[offset];
}

template <class T> __noinline__ T load_converted(char* first, DType dtype, i64 offset) {
    switch (dtype) {
        case BOOL: return T(element<unsigned char>(first, offset) != 0);
        case F16: return convert<T>(from_half(element<u16>(first, offset)));
        case BF16: return convert<T>(from_bfloat16(element<u16>(first, offset)));
        case F32: return convert<T>(element<float>(first, offset));
        case F64: return convert<T>(element<double>(first, offset));
        case I8: return T(element<signed char>(first, offset));
        case I16: return T(element<short>(first, offset));
        case I32: return T(element<i32>(first, offset));
        case I64: return T(element<i64>(first, offset));
        case U8: return T(element<unsigned char>(first, offset));
        case U16: return T(element<u16>(first, offset));
        case U32: return T(element<u32>(first, offset));
        default: return T(element<u64>(first, offset));
    }
}

template <class T> __noinline__ void store_converted(char* first, DType dtype, i64 offset, T value) {
    switch (dtype) {
        case BOOL: element<unsigned char>(first, offset) = value != 0; break;
        case F16: element<u16>(first, offset) = to_half(float(value)); break;
        case BF16: element<u16>(first, offset) = to_bfloat16(float(value)); break;
        case F32: element<float>(first, offset) = float(value); break;
        case F64: element<double>(first, offset) = double(value); break;
        case I8: case U8: element<unsigned char>(first, offset) = convert<i64>(value); break;
        case I16: case U16: element<u16>(first, offset) = convert<i64>(value); break;
        case I32: element<i32>(first, offset) = convert<i32>(value); break;
        case U32: element<u32>(first, offset) = convert<i64>(value); break;
        case I64: element<i64>(first, offset) = convert<i64>(value); break;
        default: element<u64>(first, offset) = convert<u64>(value);
    }
}

template <class T> inline T load(const Operand& from, i64 offset) {
    if (from.first == nullptr) return bits_as<T>(from.immediate);
    return from.dtype == DTYPE_OF<T> ? element<T>(from.first, offset) : load_converted<T>(from.first, from.dtype, offset);
}

template <class T> inline void store(const Operand& to, i64 offset, T value) {
    if (to.dtype == DTYPE_OF<T>) {
        element<T>(to.first, offset) = value;
    } else {
        store_converted(to.first, to.dtype, offset, value);
    }
}

// `value` as an array of a floating type would hold it.
template <class T> inline T rounded_to(DType dtype, T value) {
    return dtype == F16 ? from_half(to_half(value)) : dtype == BF16 ? from_bfloat16(to_bfloat16(value)) : value;
}
