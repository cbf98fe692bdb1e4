/* An allocator that counts, and refuses on demand. For glibc, which lets a program stand in for malloc. */
#ifndef KOUSA_TESTS_ALLOCATOR_H
#define KOUSA_TESTS_ALLOCATOR_H

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t), __libc_free(void *);

/* Volatile, since compilers assume that malloc touches no variable. */
static volatile long requests, live, refuse_from = -1;

static bool refuses(void) { return ++requests > refuse_from && refuse_from >= 0; }
static void *counted(void *block) { return live += block != NULL, block; }

void *malloc(size_t bytes) { return refuses() ? NULL : counted(__libc_malloc(bytes)); }
void *calloc(size_t count, size_t bytes) { return refuses() ? NULL : counted(__libc_calloc(count, bytes)); }
void *realloc(void *block, size_t bytes) {
  if (!block) return malloc(bytes);
  return refuses() ? NULL : __libc_realloc(block, bytes);
}
int posix_memalign(void **block, size_t align, size_t bytes) {
  *block = refuses() ? NULL : counted(__libc_memalign(align, bytes));
  return *block ? 0 : ENOMEM;
}
void free(void *block) {
  live -= block != NULL;
  __libc_free(block);
}

#endif
