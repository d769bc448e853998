#include "base/output.h"
#include "cli/cli.h"
#include "client/connect.h"
#include "client/record.h"
#include "events/parse.h"
#include "filter/program.h"
#include "system/cgroups.h"

#include <sys/utsname.h>

typedef enum { WORKS, LIMITED, BROKEN } Verdict;

static const FwOption options[] = {{NULL}};

static Verdict G_GNUC_PRINTF(3, 4)
    tell(Verdict verdict, const char *subject, const char *format, ...)
{
  const char *words[] = {_("ok"), _("limited"), _("missing")};
  va_list args;

  printf("%-8s %s: ", words[verdict], subject);
  va_start(args, format);
  vprintf(format, args);
  va_end(args);
  putchar('\n');
  return verdict;
}

static void
ignore_progress(const FwStatus *status, const char *path, gpointer data)
{
}

/* Records the page faults of this very program printing nothing, with a filter that drops some. */
static Verdict
try_recording(const char *subject, const GPtrArray *pmus, gboolean unprivileged)
{
  g_autoptr(GError) error = NULL;
  g_autofree char *folder = g_dir_make_tmp("flamewatch-XXXXXX", &error);
  g_autoptr(GCancellable) stop = g_cancellable_new();
  g_autoptr(FwPlan) plan = fw_plan_new();
  g_auto(FwOutcome) outcome = {0};
  FwCounts counts;

  if (folder) {
    plan->argv = g_strdupv((char *[]){"true", NULL});
    plan->output = g_build_filename(folder, "trial", NULL);
    plan->unprivileged = unprivileged;
    fw_plan_add_events(plan, "page-faults:u", pmus, NULL);
    fw_plan_add_filter(plan->request->events->pdata[0], "addr & 0x1000", NULL);
    fw_plan_settle(plan, 0, 1, FW_KERNEL_NO, NULL);
    fw_record(plan, &(FwRecordObserver){ignore_progress, NULL, stop}, &outcome, &error);
    fw_session_remove(plan->output);
    rmdir(folder);
  }
  if (error)
    return tell(BROKEN, subject, "%s", error->message);
  counts = fw_status_total(outcome.status);
  if (counts.kept == 0)
    return tell(BROKEN, subject, "%s",
                _("a trial recording got no samples. This kernel’s perf events may be only a "
                  "pretence, as under gVisor."));
  return tell(WORKS, subject,
              _("a trial recording kept %llu samples, and the kernel filtered %llu"),
              (unsigned long long)counts.kept, (unsigned long long)counts.filtered_in_kernel);
}

static Verdict
check_helper(const GPtrArray *pmus)
{
  FwRoute route = fw_helper_route();
  const char *subject = _("Helper");

  if (route == FW_ROUTE_NONE)
    return tell(BROKEN, subject, "%s", fw_no_route_message());
  if (route == FW_ROUTE_SYSTEM)
    tell(WORKS, subject, "%s", _("on the system bus; polkit authorises each recording"));
  else if (route == FW_ROUTE_DIRECT)
    tell(WORKS, subject, "%s",
         _("none is on the system bus, so a private one is started, as root"));
  else
    tell(WORKS, subject, "%s",
         _("none is on the system bus, so a private one is started through pkexec. Install "
           "Flamewatch under /usr to be asked for less."));
  /* For anyone else, a trial would ask for a password. */
  return geteuid() == 0 && !fw_is_sandboxed() ? try_recording(_("Recording with BPF"), pmus, FALSE)
                                              : WORKS;
}

static void
check_kernel(void)
{
  g_autofree char *restricted = fw_read_line("/proc/sys/kernel/kptr_restrict");
  g_autofree char *mount = NULL;
  gboolean is_unified;
  struct utsname kernel;
  FwFields fields;

  uname(&kernel);
  fields = fw_kernel_fields(kernel.release);
  if (access("/sys/kernel/btf/vmlinux", F_OK) != 0)
    tell(BROKEN, _("BPF filters"),
         _("Linux %s has no BTF. Use a kernel with CONFIG_DEBUG_INFO_BTF, or record with "
           "--unprivileged."),
         kernel.release);
  else if (fields & FW_BIT(PHYS_ADDR))
    tell(WORKS, _("BPF filters"), _("Linux %s gives them every field of a sample"), kernel.release);
  else
    tell(LIMITED, _("BPF filters"),
         _("Linux %s keeps some fields from them, such as page sizes; the recorder filters on "
           "those. Linux 6.3 gives all."),
         kernel.release);
  if (g_strcmp0(restricted, "2") == 0)
    tell(LIMITED, _("Kernel names"), "%s",
         _("kernel.kptr_restrict is 2, which hides them even from root. Set it to 1."));
  else
    tell(WORKS, _("Kernel names"), "%s", _("the helper can read them"));
  if ((mount = fw_cgroups_mount(&is_unified)))
    tell(WORKS, _("Control groups"), _("mounted on %s"), mount);
  else
    tell(LIMITED, _("Control groups"), "%s",
         _("not mounted, so --cgroup and the term cgroup do not work. Mount cgroup2."));
}

static void
check_hardware(const GPtrArray *pmus)
{
  const char *reason;
  FwMemorySource source = fw_memory_choose(pmus, &reason);

  if (fw_pmus_have_core(pmus))
    tell(WORKS, _("CPU counters"), "%s", _("present, so cycles is the default event"));
  else
    tell(LIMITED, _("CPU counters"), "%s",
         _("none, as is usual in a virtual machine, so cpu-clock is the default event. Have the "
           "host pass its PMU through to get them."));
  tell(source == FW_MEMORY_HARDWARE ? WORKS : LIMITED, _("Memory sampling"), "%s", reason);
}

static int
run(int argc, char **argv, GError **error)
{
  g_autoptr(GPtrArray) pmus = fw_pmus_load(FW_PMU_FOLDER);
  Verdict privileged, unprivileged;

  if (!fw_parse_options(&fw_doctor_command, argc, argv, FALSE, NULL, NULL, error))
    return 1;
  privileged = check_helper(pmus);
  unprivileged = try_recording(_("Recording with --unprivileged"), pmus, TRUE);
  check_kernel();
  check_hardware(pmus);
  return privileged == BROKEN && unprivileged == BROKEN;
}

const FwCommand fw_doctor_command = {
    "doctor", "", N_("Say what works on this machine, what does not, and the remedy"), options,
    run};
