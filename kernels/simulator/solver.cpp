// A stand-in for cuSOLVER, for tests only. It checks its arguments as NVIDIA's manual says, and LAPACK factorises.
//
// ND4RS_SIMULATED_SYEVD_MILLIS is how long syevd holds its caller up, as the real one does. With
// ND4RS_SIMULATED_SYEVD_OVERFLOW the size of its work space is negative, and with ND4RS_SIMULATED_NO_DOUBLE routines in
// DOUBLE fail.
#include <cusolverDn.h>

#include <algorithm>
#include <thread>
#include <vector>

#include "device.h"

using In = const int*;

#define LAPACK(prefix, T) \
    void prefix##getrf_(In m, In n, T* a, In lda, int* swaps, int* info); \
    void prefix##potrf_(const char* half, In n, T* a, In lda, int* info); \
    void prefix##geqrf_(In m, In n, T* a, In lda, T* tau, T* work, In room, int* info); \
    void prefix##orgqr_(In m, In n, In k, T* a, In lda, const T* tau, T* work, In room, int* info); \
    void prefix##gesvd_(const char* u_job, const char* vt_job, In m, In n, T* a, In lda, T* values, T* u, In ldu, T* vt, \
                        In ldvt, T* work, In room, int* info, std::size_t, std::size_t); \
    void prefix##syev_(const char* job, const char* half, In n, T* a, In lda, T* values, T* work, In room, int* info, \
                       std::size_t, std::size_t);

extern "C" {
LAPACK(s, float)
LAPACK(d, double)
}

struct cusolverDnContext {
    CUstream stream;
};

namespace {

using Handle = cusolverDnHandle_t;
using Status = cusolverStatus_t;

// Enough for every routine here.
int room_for(int m, int n) { return 8 * (m + n); }

Status size(int m, int n, int* room) { return *room = room_for(m, n), CUSOLVER_STATUS_SUCCESS; }

template <class T> bool holds(Handle handle, const T* first, int rows, int columns = 1, int leading = 0) {
    const std::size_t reach = (columns - 1LL) * leading + rows;
    return (columns == 1 || leading >= rows) && simulator::is_allocated(handle->stream, first, reach * sizeof(T));
}

// Queues a routine on an m × n matrix, if that, its work space and whatever else it needs are there.
template <class T>
Status queue(Handle handle, int m, int n, T* a, int lda, T* work, int room, int* info, bool has_rest, std::function<void()> routine) {
    if (sizeof(T) == sizeof(double) && simulator::setting("ND4RS_SIMULATED_NO_DOUBLE", 0) != 0) return CUSOLVER_STATUS_NOT_SUPPORTED;
    const bool has_room = room >= room_for(m, n) && holds(handle, work, room) && holds(handle, info, 1);
    if (!simulator::is_current(handle->stream) || !holds(handle, a, m, n, lda) || !has_room || !has_rest) {
        return CUSOLVER_STATUS_INVALID_VALUE;
    }
    return handle->stream->queue(routine), CUSOLVER_STATUS_SUCCESS;
}

const char* letter(cublasFillMode_t half) { return half == CUBLAS_FILL_MODE_LOWER ? "L" : "U"; }

}  // namespace

Status cusolverDnCreate(Handle* handle) { return *handle = new cusolverDnContext{}, CUSOLVER_STATUS_SUCCESS; }
Status cusolverDnSetStream(Handle handle, cudaStream_t stream) { return handle->stream = stream, CUSOLVER_STATUS_SUCCESS; }

// Unlike LAPACK, cuSOLVER's gesvd takes no wide matrix, and checks the leading dimensions of vectors that are not wanted.
#define IN_BOTH_TYPES(Letter, prefix, T) \
    Status cusolverDn##Letter##getrf_bufferSize(Handle, int m, int n, T*, int, int* room) { return size(m, n, room); } \
    Status cusolverDn##Letter##getrf(Handle handle, int m, int n, T* a, int lda, T* work, int* swaps, int* info) { \
        LOCKED; \
        return queue(handle, m, n, a, lda, work, room_for(m, n), info, holds(handle, swaps, std::min(m, n)), \
                     [=] { prefix##getrf_(&m, &n, a, &lda, swaps, info); }); \
    } \
    Status cusolverDn##Letter##potrf_bufferSize(Handle, cublasFillMode_t, int n, T*, int, int* room) { return size(n, n, room); } \
    Status cusolverDn##Letter##potrf(Handle handle, cublasFillMode_t half, int n, T* a, int lda, T* work, int room, int* info) { \
        LOCKED; \
        return queue(handle, n, n, a, lda, work, room, info, true, [=] { prefix##potrf_(letter(half), &n, a, &lda, info); }); \
    } \
    Status cusolverDn##Letter##geqrf_bufferSize(Handle, int m, int n, T*, int, int* room) { return size(m, n, room); } \
    Status cusolverDn##Letter##geqrf(Handle handle, int m, int n, T* a, int lda, T* tau, T* work, int room, int* info) { \
        LOCKED; \
        return queue(handle, m, n, a, lda, work, room, info, holds(handle, tau, std::min(m, n)), \
                     [=] { prefix##geqrf_(&m, &n, a, &lda, tau, work, &room, info); }); \
    } \
    Status cusolverDn##Letter##orgqr_bufferSize(Handle, int m, int n, int, const T*, int, const T*, int* room) { return size(m, n, room); } \
    Status cusolverDn##Letter##orgqr(Handle handle, int m, int n, int k, T* a, int lda, const T* tau, T* work, int room, int* info) { \
        LOCKED; \
        return queue(handle, m, n, a, lda, work, room, info, m >= n && n >= k && holds(handle, tau, k), \
                     [=] { prefix##orgqr_(&m, &n, &k, a, &lda, tau, work, &room, info); }); \
    } \
    Status cusolverDn##Letter##gesvd_bufferSize(Handle, int m, int n, int* room) { return size(m, n, room); } \
    Status cusolverDn##Letter##gesvd(Handle handle, signed char u_job, signed char vt_job, int m, int n, T* a, int lda, T* values, \
                            T* u, int ldu, T* vt, int ldvt, T* work, int room, T*, int* info) { \
        LOCKED; \
        const bool has_u = ldu >= m && (u_job == 'N' || holds(handle, u, m, u_job == 'A' ? m : n, ldu)); \
        const bool has_vt = ldvt >= n && (vt_job == 'N' || holds(handle, vt, n, n, ldvt)); \
        return queue(handle, m, n, a, lda, work, room, info, m >= n && has_u && has_vt && holds(handle, values, n), [=] { \
            const char jobs[] = {char(u_job), char(vt_job)}; \
            prefix##gesvd_(&jobs[0], &jobs[1], &m, &n, a, &lda, values, u, &ldu, vt, &ldvt, work, &room, info, 1, 1); \
        }); \
    } \
    Status cusolverDn##Letter##syevd_bufferSize(Handle, cusolverEigMode_t, cublasFillMode_t, int n, const T*, int, const T*, int* room) { \
        if (simulator::setting("ND4RS_SIMULATED_SYEVD_OVERFLOW", 0) != 0) return *room = -n, CUSOLVER_STATUS_SUCCESS; \
        return size(n, n, room); \
    } \
    Status cusolverDn##Letter##syevd(Handle handle, cusolverEigMode_t job, cublasFillMode_t half, int n, T* a, int lda, T* values, \
                            T* work, int room, int* info) { \
        std::this_thread::sleep_for(std::chrono::milliseconds(simulator::setting("ND4RS_SIMULATED_SYEVD_MILLIS", 0))); \
        LOCKED; \
        return queue(handle, n, n, a, lda, work, room, info, holds(handle, values, n), [=] { \
            prefix##syev_(job == CUSOLVER_EIG_MODE_VECTOR ? "V" : "N", letter(half), &n, a, &lda, values, work, &room, info, 1, 1); \
        }); \
    }

IN_BOTH_TYPES(S, s, float)
IN_BOTH_TYPES(D, d, double)
