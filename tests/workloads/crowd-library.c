/* What `crowd libraries` loads many copies of. */

void touch_in_library(char *page);

void
touch_in_library(char *page)
{
  *(volatile char *)page = 1;
}
