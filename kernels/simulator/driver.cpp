// A stand-in for the CUDA driver, for tests only. It is compiled against NVIDIA's header, so its signatures are theirs.
//
// ND4RS_SIMULATED_GPUS is the number of devices, ND4RS_SIMULATED_BYTES the memory of each, ND4RS_SIMULATED_GENERATION
// their major compute capability, and ND4RS_SIMULATED_DRIVER the version. With ND4RS_SIMULATED_FAULT,
// waiting for a stream finds that a kernel has faulted.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "device.h"
#include "host.h"

struct CUevent_st {
    CUcontext context;
    CUstream stream = nullptr;
    std::size_t position = 0;
};

struct CUmod_st {
    CUcontext context;
    std::string ptx;
};

struct CUfunc_st {
    CUcontext context;
    const simulator::Kernel* kernel;
};

namespace simulator {
namespace {

// As a float it is NaN, and as an integer -1.
constexpr int POISON = 0xFF;
constexpr int GUARD = 0xA5;
constexpr std::size_t ALIGNMENT = 256;
// A real queue is finite too.
constexpr std::size_t MOST_WAITING = 1024;

struct Allocation {
    std::size_t bytes;
    // Null for pinned host memory.
    CUcontext context;
};

// Nothing is destroyed at exit, as other threads may still be at work.
const std::size_t capacity = setting("ND4RS_SIMULATED_BYTES", 8ULL << 30);
auto& contexts = *new std::vector<CUctx_st>(setting("ND4RS_SIMULATED_GPUS", 1));
auto& streams = *new std::vector<CUstream>;
auto& allocations = *new std::map<const char*, Allocation>;
thread_local CUcontext current;

std::map<std::string, const Kernel*>& kernels() {
    static auto& known = *new std::map<std::string, const Kernel*>;
    return known;
}

bool lies_in(CUcontext context, const void* start, std::size_t bytes) {
    const char* first = static_cast<const char*>(start);
    auto found = allocations.upper_bound(first);
    if (found == allocations.begin()) return false;
    --found;
    return found->second.context == context && first + bytes <= found->first + found->second.bytes;
}

char* allocate(CUcontext context, std::size_t bytes) {
    const std::size_t padded = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT + 2 * ALIGNMENT;
    char* start = static_cast<char*>(std::aligned_alloc(ALIGNMENT, padded)) + ALIGNMENT;
    memset(start - ALIGNMENT, GUARD, ALIGNMENT);
    memset(start, POISON, bytes);
    memset(start + bytes, GUARD, ALIGNMENT);
    allocations[start] = {bytes, context};
    return start;
}

void check_guards(const char* start, std::size_t bytes) {
    const std::string intact(ALIGNMENT, char(GUARD));
    if (memcmp(start - ALIGNMENT, intact.data(), ALIGNMENT) != 0 || memcmp(start + bytes, intact.data(), ALIGNMENT) != 0) {
        fail("a kernel wrote outside an allocation");
    }
}

// Only pinned memory may take part, because the copy happens later.
CUresult copy(CUstream stream, void* to, const void* from, std::size_t bytes, bool is_upload) {
    LOCKED;
    if (!is_current(stream)) return CUDA_ERROR_INVALID_CONTEXT;
    const void *on_device = is_upload ? to : from, *on_host = is_upload ? from : to;
    if (!is_allocated(stream, on_device, bytes) || !lies_in(nullptr, on_host, bytes)) return CUDA_ERROR_INVALID_VALUE;
    stream->queue([=] { memcpy(to, from, bytes); });
    return CUDA_SUCCESS;
}

}  // namespace

std::recursive_mutex lock;

Kernel::Kernel(const char* name, std::size_t argument_bytes, void (*run)(const void*))
    : name(name), argument_bytes(argument_bytes), run(run) {
    kernels()[name] = this;
}

std::size_t setting(const char* name, std::size_t otherwise) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::strtoull(text, nullptr, 10) : otherwise;
}

bool is_current(CUstream stream) { return stream != nullptr && stream->context == current; }

bool is_allocated(CUstream stream, const void* start, std::size_t bytes) { return lies_in(stream->context, start, bytes); }

void fail(const char* fault) {
    std::fprintf(stderr, "The simulated GPU has failed: %s\n", fault);
    std::_Exit(EXIT_FAILURE);
}

}  // namespace simulator

using namespace simulator;

void CUstream_st::queue(std::function<void()> work) {
    waiting.push_back(std::move(work));
    if (waiting.size() > MOST_WAITING) run_to(done + 1);
}

void CUstream_st::run_to(std::size_t position) {
    while (done < position) {
        const std::function<void()> work = std::move(waiting.front());
        waiting.pop_front(), done++;
        work();
    }
}

CUresult cuGetErrorName(CUresult error, const char** name) {
    *name = error == CUDA_ERROR_OUT_OF_MEMORY     ? "CUDA_ERROR_OUT_OF_MEMORY"
            : error == CUDA_ERROR_NO_DEVICE       ? "CUDA_ERROR_NO_DEVICE"
            : error == CUDA_ERROR_INVALID_CONTEXT ? "CUDA_ERROR_INVALID_CONTEXT"
            : error == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS"
            : error == CUDA_ERROR_NOT_FOUND       ? "CUDA_ERROR_NOT_FOUND"
                                                  : "CUDA_ERROR_INVALID_VALUE";
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned) { return contexts.empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) { return *version = setting("ND4RS_SIMULATED_DRIVER", 12000), CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int* count) { return *count = contexts.size(), CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return *device = ordinal, CUDA_SUCCESS; }
CUresult cuDeviceGetName(char* name, int room, CUdevice) { return std::snprintf(name, room, "Simulated GPU"), CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) { return *context = &contexts.at(device), CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext context) { return current = context, CUDA_SUCCESS; }

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
    switch (attribute) {
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return *value = setting("ND4RS_SIMULATED_GENERATION", 8), CUDA_SUCCESS;
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return *value = 0, CUDA_SUCCESS;
        // So few that modest arrays make the kernels loop.
        case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return *value = 2, CUDA_SUCCESS;
        default: return CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult cuCtxSynchronize() {
    LOCKED;
    for (CUstream stream : streams) {
        if (is_current(stream)) stream->run_to(stream->end());
    }
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
    LOCKED;
    return *free = capacity - current->bytes_in_use, *total = capacity, CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
    LOCKED;
    if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
    if (bytes > capacity - current->bytes_in_use) return CUDA_ERROR_OUT_OF_MEMORY;
    current->bytes_in_use += bytes;
    return *address = CUdeviceptr(allocate(current, bytes)), CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
    LOCKED;
    char* start = reinterpret_cast<char*>(address);
    const auto found = allocations.find(start);
    if (found == allocations.end() || found->second.context != current) return CUDA_ERROR_INVALID_VALUE;
    check_guards(start, found->second.bytes);
    current->bytes_in_use -= found->second.bytes;
    allocations.erase(found);
    std::free(start - ALIGNMENT);
    return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void** address, std::size_t bytes, unsigned) {
    LOCKED;
    return *address = allocate(nullptr, bytes), CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes, CUstream stream) {
    return copy(stream, reinterpret_cast<void*>(to), from, bytes, true);
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
    return copy(stream, to, reinterpret_cast<void*>(from), bytes, false);
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, std::size_t bytes, CUstream stream) {
    LOCKED;
    void* start = reinterpret_cast<void*>(address);
    if (!is_current(stream) || !is_allocated(stream, start, bytes)) return CUDA_ERROR_INVALID_VALUE;
    stream->queue([=] { memset(start, value, bytes); });
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream* stream, unsigned) {
    LOCKED;
    return *stream = streams.emplace_back(new CUstream_st{current, {}}), CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
    LOCKED;
    if (setting("ND4RS_SIMULATED_FAULT", 0) != 0) return CUDA_ERROR_ILLEGAL_ADDRESS;
    return stream->run_to(stream->end()), CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
    LOCKED;
    if (event->stream != nullptr) stream->queue([awaited = *event] { awaited.stream->run_to(awaited.position); });
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* event, unsigned) { return *event = new CUevent_st{current}, CUDA_SUCCESS; }

CUresult cuEventRecord(CUevent event, CUstream stream) {
    LOCKED;
    if (event->context != stream->context) return CUDA_ERROR_INVALID_CONTEXT;
    return event->stream = stream, event->position = stream->end(), CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event) {
    LOCKED;
    return event->stream == nullptr || event->stream->done >= event->position ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuEventSynchronize(CUevent event) {
    LOCKED;
    if (event->stream != nullptr) event->stream->run_to(event->position);
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule* module, const void* ptx) {
    return *module = new CUmod_st{current, static_cast<const char*>(ptx)}, CUDA_SUCCESS;
}

// The PTX must have the kernel too, with an argument of the same size.
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    LOCKED;
    const auto found = kernels().find(name);
    if (found == kernels().end()) return CUDA_ERROR_NOT_FOUND;
    const std::string parameter = " " + found->first + "_param_0[" + std::to_string(found->second->argument_bytes) + "]";
    if (module->ptx.find(parameter) == std::string::npos) return CUDA_ERROR_NOT_FOUND;
    return *function = new CUfunc_st{module->context, found->second}, CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned grid_y, unsigned grid_z, unsigned threads,
                        unsigned block_y, unsigned block_z, unsigned, CUstream stream, void**, void** extra) {
    LOCKED;
    if (!is_current(stream) || function->context != current) return CUDA_ERROR_INVALID_CONTEXT;
    const bool has_buffer = extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER && extra[2] == CU_LAUNCH_PARAM_BUFFER_SIZE &&
                            extra[4] == CU_LAUNCH_PARAM_END;
    const std::size_t bytes = function->kernel->argument_bytes;
    const bool is_grid = blocks > 0 && threads > 0 && grid_y * grid_z * block_y * block_z == 1;
    if (!is_grid || !has_buffer || *static_cast<std::size_t*>(extra[3]) != bytes) return CUDA_ERROR_INVALID_VALUE;
    const char* first = static_cast<char*>(extra[1]);
    stream->queue([=, arguments = std::vector<char>(first, first + bytes)] {
        run_grid(*function->kernel, blocks, threads, arguments.data());
    });
    return CUDA_SUCCESS;
}
