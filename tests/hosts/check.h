/* An assertion that no build flag removes, for the C and C++ tests. */
#ifndef KOUSA_TESTS_CHECK_H
#define KOUSA_TESTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>

static inline void check_at(int holds, const char *text, const char *file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
  exit(1);
}

#define CHECK(...) check_at((__VA_ARGS__) ? 1 : 0, #__VA_ARGS__, __FILE__, __LINE__)

#endif
