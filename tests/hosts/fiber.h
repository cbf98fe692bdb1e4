/* Runs a job on a fiber whose stack has 64 KB. A job that needs more crashes. */
#ifndef KOUSA_TESTS_FIBER_H
#define KOUSA_TESTS_FIBER_H

#include <string.h>

#include "check.h"

enum { STACK = 64 << 10, PAINT = 0xA5 };

static size_t used_of(const unsigned char *painted, size_t size) {
  size_t unused = 0;
  while (painted[unused] == PAINT) ++unused;
  return size - unused;
}

#ifdef _WIN32
#include <windows.h>

/* Windows keeps the lowest three pages of a stack as guards. */
enum { USABLE = STACK - 3 * 4096 };

typedef struct {
  void (*job)(void);
  void *caller;
  unsigned char *top;
} Fiber;

static void WINAPI run_fiber(void *argument) {
  Fiber *fiber = argument;
  ULONG_PTR low, high;
  GetCurrentThreadStackLimits(&low, &high);
  fiber->top = (unsigned char *)high;
  /* Wine gives every fiber a megabyte, so take the rest away. */
  DWORD before;
  if (high - low > STACK) CHECK(VirtualProtect((void *)low, high - low - USABLE, PAGE_NOACCESS, &before));
  memset(fiber->top - USABLE, PAINT, USABLE - 4096);
  fiber->job();
  SwitchToFiber(fiber->caller);
}

/* Returns how many bytes of stack the job used. */
static size_t on_a_fiber(void (*job)(void)) {
  Fiber fiber = {job, ConvertThreadToFiber(NULL), NULL};
  void *handle = CreateFiberEx(USABLE, STACK, FIBER_FLAG_FLOAT_SWITCH, run_fiber, &fiber);
  CHECK(fiber.caller && handle);
  SwitchToFiber(handle);
  const size_t used = used_of(fiber.top - USABLE, USABLE);
  DeleteFiber(handle);
  CHECK(ConvertFiberToThread());
  return used;
}

#else
#include <sys/mman.h>
#include <ucontext.h>

enum { GUARD = 1 << 20 };

/* Returns how many bytes of stack the job used. */
static size_t on_a_fiber(void (*job)(void)) {
  unsigned char *guard = mmap(NULL, GUARD + STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(guard != MAP_FAILED && mprotect(guard + GUARD, STACK, PROT_READ | PROT_WRITE) == 0);
  ucontext_t caller, fiber;
  CHECK(getcontext(&fiber) == 0);
  fiber.uc_stack = (stack_t){.ss_sp = memset(guard + GUARD, PAINT, STACK), .ss_size = STACK};
  fiber.uc_link = &caller;
  makecontext(&fiber, job, 0);
  CHECK(swapcontext(&caller, &fiber) == 0);
  const size_t used = used_of(guard + GUARD, STACK);
  CHECK(munmap(guard, GUARD + STACK) == 0);
  return used;
}
#endif

#endif
