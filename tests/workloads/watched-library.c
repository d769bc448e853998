#include "watched-library.h"

volatile long library_count;
static volatile int hidden;

__attribute__((constructor)) static void
construct_library(void)
{
  library_count = 1;
  hidden = 41;
}

void
library_work(void)
{
  library_count = 12;
  hidden = 42;
}
