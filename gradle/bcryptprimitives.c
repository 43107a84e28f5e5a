// Rust's standard library seeds its hash maps from this library of Windows 10, which wine 8 lacks. Only tests use it.
#include <windows.h>

BOOLEAN WINAPI SystemFunction036(PVOID buffer, ULONG length);

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE buffer, SIZE_T length) {
    return SystemFunction036(buffer, (ULONG) length);
}
