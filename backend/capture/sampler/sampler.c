#include "capture/sampler/sampler.h"

#include "bpf/sampler.skel.h"

#include <sys/mman.h>
#include <sys/stat.h>

/* The kernel gives its first pid namespace this inode on every machine. */
#define INITIAL_PID_NAMESPACE 0xeffffffc

struct FwSampler {
  struct fw_sampler *bpf;
  const volatile struct fw_sampler_cpu *cpus;
  guint n_cpus;
};

static int
log_libbpf(enum libbpf_print_level level, const char *format, va_list args)
{
  if (level == LIBBPF_WARN)
    g_logv(G_LOG_DOMAIN, G_LOG_LEVEL_DEBUG, format, args);
  return 0;
}

guint32
fw_own_pid_namespace(void)
{
  struct stat namespace = {.st_ino = INITIAL_PID_NAMESPACE};

  stat("/proc/self/ns/pid", &namespace);
  return namespace.st_ino == INITIAL_PID_NAMESPACE ? 0 : namespace.st_ino;
}

static gboolean
load(FwSampler *sampler, const struct fw_sampler_config *config)
{
  struct fw_sampler *bpf = sampler->bpf = fw_sampler__open();
  gpointer counters;

  if (!bpf)
    return FALSE;
  bpf->rodata->config = *config;
  bpf->rodata->config.pid_namespace = fw_own_pid_namespace();
  bpf_map__set_max_entries(bpf->maps.cpus, sampler->n_cpus);
  bpf_map__set_max_entries(bpf->maps.drafts, sampler->n_cpus);
  if (fw_sampler__load(bpf) != 0)
    return FALSE;
  counters = mmap(NULL, sampler->n_cpus * sizeof *sampler->cpus, PROT_READ, MAP_SHARED,
                  bpf_map__fd(bpf->maps.cpus), 0);
  sampler->cpus = counters != MAP_FAILED ? counters : NULL;
  return sampler->cpus != NULL;
}

FwSampler *
fw_sampler_new(const struct fw_sampler_config *config, GError **error)
{
  FwSampler *sampler = g_new0(FwSampler, 1);

  libbpf_set_print(log_libbpf);
  sampler->n_cpus = MAX(libbpf_num_possible_cpus(), 1);
  if (load(sampler, config))
    return sampler;
  g_set_error(error, FW_ERROR, FW_ERROR_FAILED,
              _("The kernel did not load the BPF filter: %s. It needs Linux 5.15 or later, with "
                "BTF. Record with --unprivileged to do without it."),
              g_strerror(errno));
  fw_sampler_free(sampler);
  return NULL;
}

void
fw_sampler_free(FwSampler *sampler)
{
  if (sampler->cpus)
    munmap((gpointer)sampler->cpus, sampler->n_cpus * sizeof *sampler->cpus);
  fw_sampler__destroy(sampler->bpf);
  g_free(sampler);
}

gboolean
fw_sampler_set_ring(FwSampler *sampler, guint cpu, int ring_fd)
{
  return bpf_map__update_elem(sampler->bpf->maps.rings, &cpu, sizeof cpu, &ring_fd, sizeof ring_fd,
                              0) == 0;
}

int
fw_sampler_fd(const FwSampler *sampler)
{
  return bpf_program__fd(sampler->bpf->progs.fw_filter);
}

struct fw_kernel_program *
fw_sampler_filter(FwSampler *sampler)
{
  return &sampler->bpf->bss->program;
}

struct fw_sampler_cpu
fw_sampler_counts(const FwSampler *sampler)
{
  struct fw_sampler_cpu sum = {0};

  for (guint cpu = 0; cpu < sampler->n_cpus; cpu++) {
    sum.dropped += sampler->cpus[cpu].dropped;
    sum.passed += sampler->cpus[cpu].passed;
    sum.lost += sampler->cpus[cpu].lost;
  }
  return sum;
}

struct fw_watch_state *
fw_sampler_watch(FwSampler *sampler)
{
  return &sampler->bpf->bss->watch;
}
