/* The BPF program that filters one event. Once it is loaded, nothing here needs any privilege.
 * Private to this folder. */
#pragma once

#include "base/base.h"
#include "bpf/sampler/sampler.h"

typedef struct FwSampler FwSampler;

/* It drops everything until it is given a filter. */
FwSampler *fw_sampler_new(const struct fw_sampler_config *config, GError **error);
void fw_sampler_free(FwSampler *sampler);

gboolean fw_sampler_set_ring(FwSampler *sampler, guint cpu, int ring_fd);
int fw_sampler_fd(const FwSampler *sampler);

/* The kernel's own copy, to be written while the event is disabled. */
struct fw_kernel_program *fw_sampler_filter(FwSampler *sampler);

struct fw_watch_state *fw_sampler_watch(FwSampler *sampler);

/* The sum over all CPUs. Any thread. */
struct fw_sampler_cpu fw_sampler_counts(const FwSampler *sampler);

/* As the BPF programs take it. */
guint32 fw_own_pid_namespace(void);
