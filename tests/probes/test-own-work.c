/* The work of following the heap is kept apart from the program's. */
#include "records/own-work.h"
#include "tests/support/support.h"

#define MAX_SITES 16

/* A frame is written as a letter for its binary, a colon and its function. */
static FwDso *
dso_for(char letter)
{
  static FwDso dsos[] = {
      ['a'] = {.name = "app", .path = "/app"},
      ['c'] = {.name = "libc.so.6", .path = "/libc.so.6"},
      ['f'] = {.name = "libflamewatch-heap.so", .path = "/libflamewatch-heap.so"},
      ['k'] = {.name = "[kernel]", .path = "[kernel]", .is_kernel = TRUE},
      ['u'] = {.name = "[uprobes]", .path = "[uprobes]"},
      ['v'] = {.name = "[vdso]", .path = "[vdso]"},
  };

  return &dsos[(guchar)letter];
}

static void
check(gboolean has_uprobes, const char *frames, const char *expected)
{
  g_auto(GStrv) names = g_strsplit(frames, " ", MAX_SITES);
  g_autoptr(GString) result = g_string_new(NULL);
  FwRule signal_rule = {.is_signal = TRUE};
  FwSymbol symbols[MAX_SITES];
  FwSite sites[MAX_SITES];
  FwSite *pointers[MAX_SITES + 1];
  FwSiteStack stack = {.sites = pointers, .n_sites = g_strv_length(names)};
  FwOwnWork own;

  fw_own_work_init(&own);
  own.has_uprobes = has_uprobes;
  for (guint i = 0; i < stack.n_sites; i++) {
    symbols[i] = (FwSymbol){.name = names[i] + strlen("a:"), .dso = dso_for(names[i][0])};
    sites[i] = (FwSite){.frame.symbol = &symbols[i]};
    if (strcmp(symbols[i].name, "[signal]") == 0)
      sites[i].rule = &signal_rule;
    pointers[i] = &sites[i];
    fw_own_work_see_binary(&own, symbols[i].dso);
  }
  fw_own_work_separate(&own, &stack);
  for (guint i = 0; i < stack.n_sites; i++)
    g_string_append_printf(result, "%s%s", i ? " " : "", stack.sites[i]->frame.symbol->name);
  g_assert_cmpstr(result->str, ==, expected);
}

static void
test_library_works(void)
{
  check(FALSE, "f:malloc a:main", "[flamewatch] main");
  check(FALSE, "v:clock f:write f:allocate a:main", "[flamewatch] main");
  check(FALSE, "k:fault f:write f:allocate a:main", "[flamewatch] main");
  check(FALSE, "c:lock c:dl_iterate_phdr f:unwind f:allocate a:main", "[flamewatch] main");
  check(FALSE, "f:malloc a:handler c:new f:allocate a:main", "[flamewatch] handler new main");
}

static void
test_library_passes_on(void)
{
  check(FALSE, "c:_int_malloc c:malloc f:allocate a:main", "_int_malloc malloc main");
  check(FALSE, "k:fault c:memset c:calloc f:allocate a:main", "fault memset calloc main");
  check(FALSE, "a:handler c:[signal] v:clock f:write a:main", "handler [signal] clock main");
  check(FALSE, "v:clock a:main", "clock main");
}

static void
test_traps(void)
{
  check(TRUE, "k:handler k:asm_exc_int3 c:malloc a:main", "[flamewatch] malloc main");
  check(TRUE, "u:[uprobes] a:main", "[flamewatch] main");
  check(TRUE, "k:asm_exc_page_fault c:malloc a:main", "asm_exc_page_fault malloc main");
  /* These are another tool's. */
  check(FALSE, "k:asm_exc_int3 c:malloc a:main", "asm_exc_int3 malloc main");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/own-work/library-works", test_library_works);
  g_test_add_func("/own-work/library-passes-on", test_library_passes_on);
  g_test_add_func("/own-work/traps", test_traps);
  return support_run(NULL);
}
