/* Rust's standard library imports ProcessPrng from a system DLL that Debian's Wine 8 lacks. */
#include <windows.h>
/* After windows.h, which it needs. */
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T count) {
  return RtlGenRandom(bytes, (ULONG)count);
}
