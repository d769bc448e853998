/* Which kernels can lock up, as their distributions name them. */
#include "system/linux.h"

static void
test_lock_up(void)
{
  static const struct {
    const char *release, *build;
    gboolean can_lock_up;
  } cases[] = {
      {"5.15.0-91-generic", "#101-Ubuntu SMP", FALSE},
      {"5.18.19", "#1 SMP", FALSE},
      {"5.19.0", "#1 SMP", TRUE},
      {"6.1.35", "#1 SMP", TRUE},
      {"6.1.36", "#1 SMP", FALSE},
      {"6.1.0-9-amd64", "#1 SMP PREEMPT_DYNAMIC Debian 6.1.27-1 (2023-05-08)", TRUE},
      {"6.1.0-10-amd64", "#1 SMP PREEMPT_DYNAMIC Debian 6.1.37-1 (2023-07-03)", FALSE},
      {"6.2.16-300.fc38.x86_64", "#1 SMP", TRUE},
      {"6.3.9-arch1-1", "#1 SMP", TRUE},
      {"6.3.10", "#1 SMP", FALSE},
      {"6.4", "#1 SMP", FALSE},
      {"6.12.48+deb13-amd64", "#1 SMP PREEMPT_DYNAMIC Debian 6.12.48-1 (2025-09-20)", FALSE},
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_test_message("%s", cases[i].release);
    g_assert_cmpint(fw_linux_can_lock_up(cases[i].release, cases[i].build), ==,
                    cases[i].can_lock_up);
  }
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/linux/lock-up", test_lock_up);
  return g_test_run();
}
