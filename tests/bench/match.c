/* bench-match SESSION: prints, for each round, how long a filter on two columns takes, as a
 * multiple of summing them in plain arrays. */
#include "analysis/select/match.h"
#include "session/session.h"

#define N_ROUNDS 9

int
main(int argc, char **argv)
{
  g_autoptr(FwProfile) profile = fw_session_load(argv[1], NULL, NULL);
  g_autoptr(FwFilter) filter = fw_filter_parse("time > 1s && ip & 0x10", NULL, NULL);
  g_autofree guint64 *times = g_new(guint64, profile->n_samples);
  g_autofree guint64 *ips = g_new(guint64, profile->n_samples);

  for (guint32 i = 0; i < profile->n_samples; i++) {
    times[i] = fw_profile_value(profile, i, FW_FIELD_TIME);
    ips[i] = fw_profile_value(profile, i, FW_FIELD_IP);
  }
  for (int round = 0; round < N_ROUNDS; round++) {
    guint64 start = fw_now_ns();
    guint64 sum = 0;
    guint64 middle;

    for (guint32 i = 0; i < profile->n_samples; i++)
      sum += times[i] + ips[i];
    /* This keeps the compiler from dropping the sum. */
    __asm__ volatile("" : : "r"(sum) : "memory");
    middle = fw_now_ns();
    g_free(fw_match(profile, filter));
    g_print("%.2f\n", (double)(fw_now_ns() - middle) / (double)(middle - start));
  }
  return 0;
}
