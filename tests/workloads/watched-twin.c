/* A second static variable with a name that watched.c has too. */
static volatile int twin;

__attribute__((destructor)) static void
destruct(void)
{
  twin = 2;
}
