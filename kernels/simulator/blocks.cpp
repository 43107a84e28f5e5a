// Runs a grid, one thread at a time. A thread that reaches a barrier waits on a stack of its own for the others.
#undef _FORTIFY_SOURCE  // Its longjmp refuses to change stacks.

#include <setjmp.h>
#include <ucontext.h>

#include <vector>

#include "device.h"
#include "host.h"

simulator::Index threadIdx, blockIdx, blockDim, gridDim;

namespace simulator {
namespace {

constexpr unsigned MOST_THREADS = 256;
constexpr std::size_t STACK_BYTES = 128 << 10;

// swapcontext makes a system call, so it only starts each fiber, and jumps do the rest.
struct Fiber {
    jmp_buf resumed;
    std::vector<char> stack;
    bool has_ended;
};

Fiber fibers[MOST_THREADS];
jmp_buf scheduler;
bool is_on_fiber;
const Kernel* running;
const void* running_arguments;

void yield() {
    if (_setjmp(fibers[threadIdx.x].resumed) == 0) _longjmp(scheduler, 1);
}

void serve() {
    while (true) {
        running->run(running_arguments);
        fibers[threadIdx.x].has_ended = true;
        yield();
    }
}

// Runs a thread up to its next barrier, and returns whether it has ended instead.
bool step(unsigned thread) {
    Fiber& fiber = fibers[thread];
    threadIdx.x = thread, fiber.has_ended = false, is_on_fiber = true;
    if (_setjmp(scheduler) == 0) {
        if (!fiber.stack.empty()) _longjmp(fiber.resumed, 1);
        ucontext_t start;
        fiber.stack.resize(STACK_BYTES);
        getcontext(&start);
        start.uc_stack = {fiber.stack.data(), 0, STACK_BYTES};
        makecontext(&start, serve, 0);
        setcontext(&start);
    }
    is_on_fiber = false;
    return fibers[threadIdx.x].has_ended;
}

// Threads and blocks run from the last to the first, so that none can rely on those before it.
void run_block() {
    const unsigned last = blockDim.x - 1;
    bool have_ended = step(last);
    if (have_ended) {
        for (threadIdx.x = last; threadIdx.x-- > 0;) running->run(running_arguments);
    }
    while (!have_ended) {
        for (unsigned thread = last; thread-- > 0;) {
            if (step(thread)) fail("a thread ended while others wait at a barrier");
        }
        have_ended = step(last);
        for (unsigned thread = last; have_ended && thread-- > 0;) {
            if (!step(thread)) fail("a thread waits at a barrier that another never reaches");
        }
    }
}

}  // namespace

void barrier() {
    if (!is_on_fiber) fail("a thread waits at a barrier that another never reaches");
    yield();
}

void run_grid(const Kernel& kernel, unsigned blocks, unsigned threads, const void* arguments) {
    if (threads > MOST_THREADS) fail("a block is larger than the kernels' launch bounds");
    running = &kernel, running_arguments = arguments, gridDim.x = blocks, blockDim.x = threads;
    for (blockIdx.x = blocks; blockIdx.x-- > 0;) run_block();
}

}  // namespace simulator
