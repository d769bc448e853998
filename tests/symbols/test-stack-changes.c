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

static void
test_assembly(void)
{
  if (skip_unless_root())
    return;
  shell(
      "printf '%%s\\n' '.globl spin' '.type spin, @function' 'spin: push %%rbx' 'mov $300000000, "
      "%%ebx' '1: dec %%ebx' 'jnz 1b' 'pop %%rbx' ret '.size spin, . - spin' >spin.s && echo 'void "
      "spin(void); void caller(void) { spin(); } int main(void) { caller(); }' >main.c && gcc "
      "-z noexecstack -o p main.c spin.s");
  shell(RECORD "-- ./p");
  g_assert_cmpint(share("symbol = 'spin'", UNDER("caller") " AND " IS_WHOLE), ==, 100);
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
  return support_run(NULL);
}
