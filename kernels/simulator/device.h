// The simulated devices, as the stand-ins for the driver and for the libraries share them.
#pragma once

#include <cuda.h>

#include <deque>
#include <functional>
#include <mutex>

namespace simulator {
struct Kernel;
}

struct CUctx_st {
    std::size_t bytes_in_use = 0;
};

// Work waits in a stream until something needs its result, so a missing wait shows as stale or poisoned data.
struct CUstream_st {
    CUcontext context;
    std::deque<std::function<void()>> waiting;
    std::size_t done = 0;

    void queue(std::function<void()> work);
    std::size_t end() const { return done + waiting.size(); }
    void run_to(std::size_t position);
};

namespace simulator {

// Every entry point holds this.
extern std::recursive_mutex lock;
#define LOCKED const std::lock_guard<std::recursive_mutex> guard(simulator::lock)

// The number in an environment variable.
std::size_t setting(const char* name, std::size_t otherwise);

// Whether a stream is of the calling thread's current context.
bool is_current(CUstream stream);

// Whether a range lies inside one live allocation of a stream's device.
bool is_allocated(CUstream stream, const void* start, std::size_t bytes);

void run_grid(const Kernel& kernel, unsigned blocks, unsigned threads, const void* arguments);

// Ends the process, for a fault that a GPU would answer with a hang or with corrupt memory.
[[noreturn]] void fail(const char* fault);

}  // namespace simulator
