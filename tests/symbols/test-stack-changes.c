/* Stacks of code that changes stacks, or that is not where its file says. */
#include "tests/symbols/share.h"

#define IN_BURN "symbol = 'burn'"

static void
test_signal_stack(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "-- wanderer signal-stack");
  g_assert_cmpint(share(IN_BURN, UNDER("on_signal_stack") " AND " IS_WHOLE), ==, 100);
  /* perf's own snapshot has only the handler's stack. */
  shell(RECORD "--unprivileged -- wanderer signal-stack");
  g_assert_cmpint(share(IN_BURN, IS_WHOLE), ==, 0);
}

static void
test_fiber(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "-- wanderer fiber");
  g_assert_cmpint(share(IN_BURN, IS_WHOLE " AND NOT " UNDER("main")), ==, 100);
}

static void
test_copied_code(void)
{
  if (skip_unless_root())
    return;
  shell(RECORD "-- wanderer copy");
  g_assert_cmpint(share(IN_BURN, UNDER("in_copied_code") " AND " IS_WHOLE), ==, 100);
}

static void
test_go(gconstpointer flags)
{
  if (skip_unless_root())
    return;
  shell("GOCACHE=$PWD/go-cache go build %s -o p " LANGUAGES "switches.go", (const char *)flags);
  shell(RECORD "-- ./p");
  g_assert_cmpint(share("dso = '[vdso]'", UNDER("main.readClock")), >=, 95);
  g_assert_cmpint(share("symbol GLOB 'runtime.*trace*'", UNDER("main.listCallers")), >=, 95);
  g_assert_cmpint(share(UNDER("runtime.cgocall"), UNDER("main.viaC") " AND " IS_WHOLE), >=, 95);
}

#define SPIN "mov $300000000, %ebx; 1: dec %ebx; jnz 1b; "

/* The calls of decoy() leave return addresses on the stack that look right and are not. */
static void
record_assembly(const char *body)
{
  shell("echo '.globl spin; .type spin, @function; spin: push %%rbx; %s pop %%rbx; ret; "
        ".size spin, . - spin' >spin.s && echo 'void spin(void); void c(void) {} void b(void) { "
        "c(); } void decoy(void) { b(); } void caller(void) { decoy(); spin(); } int main(void) { "
        "caller(); }' >main.c && gcc -z noexecstack -o p main.c spin.s",
        body);
  shell(RECORD "-- ./p");
}

static void
test_assembly(void)
{
  if (skip_unless_root())
    return;
  record_assembly(SPIN);
  g_assert_cmpint(share("symbol = 'spin'", UNDER("caller") " AND " IS_WHOLE), ==, 100);
}

static void
test_assembly_with_loops(void)
{
  if (skip_unless_root())
    return;
  for (guint n_words = 2; n_words <= 4; n_words++) {
    g_autofree char *body = g_strdup_printf(
        "mov $%u, %%edx; 2: sub $8, %%rsp; dec %%edx; jnz 2b; %s mov $%u, %%edx; 3: add $8, %%rsp; "
        "dec %%edx; jnz 3b;",
        n_words, SPIN, n_words);

    record_assembly(body);
    g_assert_cmpint(share("symbol = 'spin'", IS_WHOLE " OR " UNDER("decoy")), ==, 0);
  }
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/stack-changes/signal-stack", test_signal_stack);
  g_test_add_func("/stack-changes/fiber", test_fiber);
  g_test_add_func("/stack-changes/copied-code", test_copied_code);
  g_test_add_data_func("/stack-changes/go", "", test_go);
  g_test_add_data_func("/stack-changes/go-stripped", "-buildmode=pie -ldflags='-s -w'", test_go);
  g_test_add_func("/stack-changes/assembly", test_assembly);
  g_test_add_func("/stack-changes/assembly-with-loops", test_assembly_with_loops);
  return support_run(NULL);
}
