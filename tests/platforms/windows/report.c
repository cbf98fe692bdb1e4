/* Wine's exit status can be 0 after a crash, so a host passes only if it prints this. The linker puts it
   around each host's main. */
#include <stdio.h>

int __real_main(int count, char **arguments);

int __wrap_main(int count, char **arguments) {
  const int status = __real_main(count, arguments);
  printf("main returned %d\n", status);
  return status;
}
