/* `doctor`: prints a line on each thing that recording depends on, and tries a real recording. */
#include "cli/commands.h"
#include "cli/password-agent.h"
#include "cli/trial.h"
#include "cli/verify.h"
#include "client/connect.h"
#include "filter/program.h"
#include "simulation/geometry.h"
#include "system/cgroups.h"
#include "system/linux.h"

#include <stdio.h>
#include <sys/utsname.h>

typedef enum { WORKS, UNTRIED, LIMITED, MISSING } Verdict;

enum { VERIFY, N_OPTIONS };

static const FwOption options[N_OPTIONS + 1] = {
    [VERIFY] = {.name = "verify",
                .help = N_("Record workloads with known answers, and say what came out right")},
};

static const char *const do_nothing[] = {"true", NULL};

static void print_verdict(Verdict verdict, const char *subject, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

static void
print_verdict(Verdict verdict, const char *subject, const char *format, ...)
{
  const char *words[] = {[WORKS] = _("ok"),
                         [UNTRIED] = _("untried"),
                         [LIMITED] = _("limited"),
                         [MISSING] = _("missing")};
  va_list args;

  printf("%-8s %s: ", words[verdict], subject);
  va_start(args, format);
  vprintf(format, args);
  va_end(args);
  putchar('\n');
}

/* For anyone but root, a trial through the helper would ask for a password. */
static gboolean
may_try_helper(void)
{
  return geteuid() == 0 && !fw_is_sandboxed();
}

/* Records every page fault, with a filter that drops those on every other page. Returns whether
 * that works. */
static gboolean
check_recording(const char *subject, const GPtrArray *pmus, gboolean unprivileged)
{
  g_autoptr(GError) error = NULL;
  g_auto(FwOutcome) outcome = {0};
  g_autoptr(FwPlan) plan = fw_plan_new();
  FwCounts counts;

  plan->unprivileged = unprivileged;
  fw_plan_add_events(plan, "page-faults/period=1/", pmus, NULL);
  fw_plan_add_filter(plan->request->events->pdata[0], "addr & 0x1000", NULL);
  if (!fw_record_trial(plan, do_nothing, &outcome, NULL, &error)) {
    print_verdict(MISSING, subject, "%s", error->message);
    return FALSE;
  }
  counts = fw_status_total(outcome.status);
  if (counts.kept == 0) {
    print_verdict(MISSING, subject, "%s",
                  _("a trial recording got no samples. This kernel’s perf events may be only a "
                    "pretence, as under gVisor."));
    return FALSE;
  }
  print_verdict(WORKS, subject,
                _("a trial recording kept %llu samples, and the kernel filtered %llu"),
                (unsigned long long)counts.kept, (unsigned long long)counts.filtered_in_kernel);
  return TRUE;
}

static const char *
describe_route(FwRoute route)
{
  switch (route) {
  case FW_ROUTE_SYSTEM:
    return _("on the system bus; polkit authorises each recording");
  case FW_ROUTE_DIRECT:
    return _("none is on the system bus, so a private one is started, as root");
  default:
    return _("none is on the system bus, so a private one is started through pkexec. Install "
             "Flamewatch under /usr to be asked for less.");
  }
}

/* Returns whether recording through a helper works, as far as can be told. */
static gboolean
check_helper(const GPtrArray *pmus)
{
  FwRoute route = fw_helper_route();

  if (route == FW_ROUTE_NONE) {
    print_verdict(MISSING, _("Helper"), "%s", fw_no_route_message());
    return FALSE;
  }
  print_verdict(route == FW_ROUTE_PKEXEC ? UNTRIED : WORKS, _("Helper"), "%s",
                describe_route(route));
  if (!may_try_helper())
    return TRUE;
  return check_recording(_("Recording with BPF"), pmus, FALSE);
}

static void
check_bpf(void)
{
  const char *subject = _("BPF filters");
  struct utsname kernel;

  uname(&kernel);
  if (access("/sys/kernel/btf/vmlinux", F_OK) != 0)
    print_verdict(MISSING, subject,
                  _("Linux %s has no BTF. Use a kernel with CONFIG_DEBUG_INFO_BTF, or record with "
                    "--unprivileged."),
                  kernel.release);
  else if (fw_kernel_fields(kernel.release) & FW_BIT(PHYS_ADDR))
    print_verdict(WORKS, subject, _("Linux %s gives them every field of a sample"), kernel.release);
  else
    print_verdict(LIMITED, subject,
                  _("Linux %s keeps some fields from them, such as page sizes; the recorder "
                    "filters on those. Linux 6.3 gives all."),
                  kernel.release);
  if (fw_linux_can_lock_up_here())
    print_verdict(LIMITED, _("Sampling the kernel"), "%s", fw_linux_lock_up_warning());
}

static void
check_kernel_names(void)
{
  const char *subject = _("Kernel names");
  g_autofree char *restriction = fw_read_line("/proc/sys/kernel/kptr_restrict");

  if (g_strcmp0(restriction, "2") == 0)
    print_verdict(LIMITED, subject, "%s",
                  _("kernel.kptr_restrict is 2, which hides them even from root. Set it to 1."));
  else
    print_verdict(WORKS, subject, "%s", _("the helper can read them"));
}

static void
check_cgroups(void)
{
  const char *subject = _("Control groups");
  gboolean is_unified;
  g_autofree char *mount = fw_cgroups_mount(&is_unified);

  if (mount)
    print_verdict(WORKS, subject, _("mounted on %s"), mount);
  else
    print_verdict(LIMITED, subject, "%s",
                  _("not mounted, so --cgroup and the term cgroup do not work. Mount cgroup2."));
}

/* Sysfs lists more than opens, so the first event of @plan is recorded. It must have a substitute,
 * whose note then says what is wrong. */
static void
try_hardware(const char *subject, FwPlan *plan, const char *success)
{
  g_autofree char *name = g_strdup(((FwEventSpec *)plan->request->events->pdata[0])->name);
  g_autoptr(GError) error = NULL;
  g_auto(FwOutcome) outcome = {0};
  const FwEvent *event;

  if (!may_try_helper()) {
    print_verdict(UNTRIED, subject,
                  _("the kernel lists %s. “flamewatch-cli doctor --verify” tries it, and asks for "
                    "permission."),
                  name);
    return;
  }
  if (!fw_record_trial(plan, do_nothing, &outcome, NULL, &error)) {
    print_verdict(MISSING, subject, "%s", error->message);
    return;
  }
  event = outcome.status->events->pdata[0];
  if (strcmp(event->name, name) == 0) {
    print_verdict(WORKS, subject, _("a trial opened %s, so %s"), name, success);
    return;
  }
  for (guint i = 0; i < outcome.status->notes->len; i++)
    print_verdict(LIMITED, subject, "%s", (const char *)outcome.status->notes->pdata[i]);
}

static void
check_counters(const GPtrArray *pmus)
{
  const char *subject = _("CPU counters");
  g_autoptr(FwPlan) plan = fw_plan_new();

  if (!fw_pmus_have_core(pmus)) {
    print_verdict(LIMITED, subject, "%s",
                  _("none, as is usual in a virtual machine, so cpu-clock is the default event. "
                    "Have the host pass its PMU through to get them."));
    return;
  }
  fw_plan_add_events(plan, NULL, pmus, NULL);
  try_hardware(subject, plan, _("that is the default event"));
}

static void
check_memory_sampling(const GPtrArray *pmus)
{
  const char *subject = _("Memory sampling");
  g_autoptr(FwPlan) plan = fw_plan_new();
  const char *reason;

  if (fw_memory_choose(pmus, &reason) != FW_MEMORY_HARDWARE) {
    print_verdict(LIMITED, subject, "%s", reason);
    return;
  }
  fw_plan_add_memory(plan, FW_MEMORY_AUTO, FW_DEFAULT_LOAD_LATENCY, pmus, NULL);
  try_hardware(subject, plan, _("--mem gives cache levels and latencies"));
}

static void
check_caches(void)
{
  g_autoptr(GError) error = NULL;
  g_autofree char *sizes = NULL;
  FwCaches caches;

  if (!fw_geometry_choose(NULL, FW_CPU_CACHE_FOLDER, &caches, &error)) {
    print_verdict(LIMITED, _("Caches"), "%s", error->message);
    return;
  }
  sizes = fw_caches_describe(&caches);
  print_verdict(WORKS, _("Caches"), _("%s are simulated, unless --caches gives others"), sizes);
}

/* Returns whether it works. */
static gboolean
check_simulator(void)
{
  const char *subject = _("Cache simulator");
  g_autoptr(FwPlan) plan = fw_plan_new();
  g_autoptr(GError) error = NULL;
  g_auto(FwOutcome) outcome = {0};
  const FwEvent *event;

  /* The trial must not depend on whether this machine's caches are known. */
  plan->caches = g_strdup("32K,256K,4M");
  if (!fw_plan_add_memory(plan, FW_MEMORY_SIMULATED, 0, NULL, &error) ||
      !fw_record_trial(plan, do_nothing, &outcome, NULL, &error)) {
    print_verdict(MISSING, subject, "%s", error->message);
    return FALSE;
  }
  event = outcome.status->events->pdata[0];
  if (event->counts.kept == 0) {
    print_verdict(MISSING, subject, "%s",
                  _("a trial got no samples. Install the package valgrind again, and rebuild."));
    return FALSE;
  }
  print_verdict(WORKS, subject,
                _("a trial simulated %llu accesses, so --mem=simulated gives cache levels"),
                (unsigned long long)event->count);
  check_caches();
  return TRUE;
}

/* Without --verify, it fails only if there is no way at all to record. */
static int
run(int argc, char **argv, GError **error)
{
  g_autoptr(GPtrArray) pmus = fw_pmus_load(FW_PMU_FOLDER);
  const char *values[N_OPTIONS] = {0};
  gboolean helper_works;
  gboolean unprivileged_works;
  gboolean simulator_works;

  if (!fw_parse_options(&fw_doctor_command, argc, argv, fw_keep_option, values, error))
    return EXIT_FAILURE;
  if (values[VERIFY]) {
    fw_start_password_agent();
    return fw_verify(pmus) ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  helper_works = check_helper(pmus);
  unprivileged_works = check_recording(_("Recording with --unprivileged"), pmus, TRUE);
  check_bpf();
  check_kernel_names();
  check_cgroups();
  check_counters(pmus);
  check_memory_sampling(pmus);
  simulator_works = check_simulator();
  if (!helper_works && !unprivileged_works && !simulator_works)
    return EXIT_FAILURE;
  return EXIT_SUCCESS;
}

const FwSubcommand fw_doctor_command = {
    .name = "doctor",
    .usage = "[--verify]",
    .help = N_("Say what works on this machine, what does not, and the remedy"),
    .options = options,
    .run = run,
};
