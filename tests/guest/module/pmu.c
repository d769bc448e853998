// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A PMU for tests, which is loaded only in a guest. It shows in sysfs what a kernel shows on one of
 * Intel's or AMD's machines, refuses what their drivers refuse, and overflows from a timer.
 *
 * Like PEBS and IBS, it puts an earlier ip into a copy of the interrupt's registers. That ip, the
 * address, the data source and the weights are what the workload holds ready (latch.h). Any other
 * program is taken to access the first of its variables that a register points to. That access is
 * in L1 if it is near the one before, and otherwise in RAM.
 */
#include <linux/hrtimer.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/random.h>
#include <linux/sched/task_stack.h>

#include <asm/irq_regs.h>

#include "latch.h"

#define DEFAULT_INTERVAL_NS 1000000
#define SHORTEST_INTERVAL_NS 500000
/* What one sample stands for. */
#define PERIOD 1000
#define NEAR_BYTES 32768

#define EVENT_AND_UMASK 0xffff
#define LOADS 0x01cd
#define STORES 0x02cd
#define LOADS_AUX 0x8203
#define ATOM_LOADS 0x05d0
#define ATOM_STORES 0x06d0
#define SOFTWARE_FILTER 1

static char *machine = "intel";
module_param(machine, charp, 0444);

static int (*overflow)(struct perf_event *, struct perf_sample_data *, struct pt_regs *);
static struct perf_callchain_entry *(*walk_stack)(struct perf_event *, struct pt_regs *);

struct test_pmu {
	struct pmu pmu;
	const char *machine, *name;
	const struct attribute_group **groups;
	const char *cpus; /* for a hybrid machine: the one CPU that it serves, or nothing */
	bool is_raw;	  /* it has PERF_TYPE_RAW */
	bool is_ibs, has_aux, has_filter, only_per_cpu, is_broken;
	bool is_registered;
};

static struct test_pmu *test_pmu_of(struct pmu *pmu)
{
	return container_of(pmu, struct test_pmu, pmu);
}

/* What the hardware noted. */
struct access {
	u64 ip, address, source, weights;
};

static u64 find_variable(const struct pt_regs *regs)
{
	const u64 candidates[] = {regs->ax, regs->dx, regs->cx, regs->di, regs->si};

	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++)
		if (candidates[i] >= current->mm->start_data &&
		    candidates[i] < current->mm->start_brk)
			return candidates[i];
	return 0;
}

static struct access guess_access(const struct pt_regs *regs)
{
	static u64 last_address;
	struct access access = {.ip = regs->ip, .address = find_variable(regs)};
	bool is_near = access.address - last_address + NEAR_BYTES < 2 * NEAR_BYTES;

	if (!access.address) {
		access.source = PERF_MEM_NA;
		return access;
	}
	last_address = access.address;
	access.source = get_random_u32() % 2 ? PERF_MEM_S(OP, STORE) : PERF_MEM_S(OP, LOAD);
	access.source |= PERF_MEM_S(LVL, HIT);
	access.source |= is_near ? PERF_MEM_S(LVL, L1) : PERF_MEM_S(LVL, LOC_RAM);
	access.weights = is_near ? 5 : 300;
	return access;
}

static struct access find_access(struct pt_regs *regs)
{
	const struct pt_regs *user = task_pt_regs(current);
	u64 latch = user_mode(regs) ? LATCH_IN_USER : LATCH_IN_KERNEL;

	if (current->mm && user->bx == latch)
		return (struct access){
			.address = user->r12,
			.ip = user->r13,
			.source = user->r14,
			.weights = user->r15,
		};
	if (latch == LATCH_IN_USER)
		return guess_access(regs);
	return (struct access){
		.ip = regs->ip,
		.address = regs->sp,
		.source = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, L2),
		.weights = 40,
	};
}

static bool is_loads(const struct perf_event *event)
{
	u64 config = event->attr.config & EVENT_AND_UMASK;

	return config == LOADS || config == ATOM_LOADS;
}

static bool is_stores(const struct perf_event *event)
{
	u64 config = event->attr.config & EVENT_AND_UMASK;

	return config == STORES || config == ATOM_STORES;
}

static bool counts_access(const struct perf_event *event, const struct access *access)
{
	u64 operation = access->source >> PERF_MEM_OP_SHIFT;

	if (is_loads(event))
		return (operation & PERF_MEM_OP_LOAD) && (u32)access->weights > event->attr.config1;
	if (is_stores(event))
		return operation & PERF_MEM_OP_STORE;
	return true;
}

static void describe_access(const struct access *access, struct perf_sample_data *data)
{
	/* As IBS does for an operation that is neither a load nor a store. */
	if (access->source == PERF_MEM_NA)
		return;
	data->addr = access->address;
	data->data_src.val = access->source;
	data->weight.full = access->weights;
	data->sample_flags |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_TYPE;
}

/* Returns whether the kernel throttles the event. */
static int take_sample(struct perf_event *event, struct pt_regs *interrupt)
{
	bool is_precise = event->attr.precise_ip || test_pmu_of(event->pmu)->is_ibs;
	struct access access = find_access(interrupt);
	struct pt_regs regs = *interrupt;
	struct perf_sample_data data;

	perf_sample_data_init(&data, 0, PERIOD);
	if (is_precise) {
		if (!counts_access(event, &access))
			return 0;
		regs.ip = access.ip;
		regs.cs = (s64)access.ip < 0 ? __KERNEL_CS : __USER_CS;
		regs.flags |= PERF_EFLAGS_EXACT;
		describe_access(&access, &data);
	}
	if (user_mode(&regs) ? event->attr.exclude_user : event->attr.exclude_kernel)
		return 0;
	local64_add(PERIOD, &event->count);
	if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN) {
		data.callchain = walk_stack(event, interrupt);
		data.sample_flags |= PERF_SAMPLE_CALLCHAIN;
	}
	return overflow(event, &data, &regs);
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	struct perf_event *event = container_of(timer, struct perf_event, hw.hrtimer);
	struct pt_regs *interrupt = get_irq_regs();

	if (event->state != PERF_EVENT_STATE_ACTIVE)
		return HRTIMER_NORESTART;
	if (interrupt && take_sample(event, interrupt))
		return HRTIMER_NORESTART;
	hrtimer_forward_now(timer, ns_to_ktime(event->hw.last_period));
	return HRTIMER_RESTART;
}

static int check_ibs(const struct test_pmu *pmu, const struct perf_event_attr *attr)
{
	bool excludes = attr->exclude_user || attr->exclude_kernel || attr->exclude_hv;

	if (attr->type != pmu->pmu.type)
		return -ENOENT;
	if (excludes && !(pmu->has_filter && (attr->config2 & SOFTWARE_FILTER)))
		return -EINVAL;
	return 0;
}

static int check_core(const struct test_pmu *pmu, const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	bool is_cycles = attr->type == PERF_TYPE_HARDWARE &&
			 (attr->config & PERF_HW_EVENT_MASK) == PERF_COUNT_HW_CPU_CYCLES;

	if (attr->type != pmu->pmu.type && !is_cycles)
		return -ENOENT;
	if (pmu->cpus && (!pmu->cpus[0] || (event->cpu >= 0 && event->cpu != pmu->cpus[0] - '0')))
		return -ENOENT;
	if (pmu->is_broken && attr->precise_ip)
		return -EOPNOTSUPP;
	if (pmu->has_aux && is_loads(event) && (attr->sample_type & PERF_SAMPLE_DATA_SRC) &&
	    event->group_leader->attr.config != LOADS_AUX)
		return -ENODATA;
	return 0;
}

static int event_init(struct perf_event *event)
{
	const struct test_pmu *pmu = test_pmu_of(event->pmu);
	int error = pmu->is_ibs ? check_ibs(pmu, &event->attr) : check_core(pmu, event);
	u64 interval = DEFAULT_INTERVAL_NS;

	if (error)
		return error;
	/* The timer keeps a frequency by itself, as the kernel's own clocks do. */
	if (event->attr.freq) {
		event->attr.sample_period = NSEC_PER_SEC / event->attr.sample_freq;
		event->attr.freq = 0;
	}
	if (event->attr.sample_period)
		interval = max_t(u64, event->attr.sample_period, SHORTEST_INTERVAL_NS);
	event->hw.last_period = interval;
	hrtimer_init(&event->hw.hrtimer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
	event->hw.hrtimer.function = on_timer;
	return 0;
}

static void event_start(struct perf_event *event, int flags)
{
	if (is_sampling_event(event))
		hrtimer_start(&event->hw.hrtimer, ns_to_ktime(event->hw.last_period),
			      HRTIMER_MODE_REL_PINNED_HARD);
}

static void event_stop(struct perf_event *event, int flags)
{
	hrtimer_try_to_cancel(&event->hw.hrtimer);
}

static int event_add(struct perf_event *event, int flags)
{
	if (flags & PERF_EF_START)
		event_start(event, flags);
	return 0;
}

static void event_read(struct perf_event *event)
{
}

/* The files in sysfs. */

static ssize_t show_text(struct device *device, struct device_attribute *attribute, char *page)
{
	return sysfs_emit(page, "%s\n",
			  container_of(attribute, struct perf_pmu_events_attr, attr)->event_str);
}

static ssize_t cpus_show(struct device *device, struct device_attribute *attribute, char *page)
{
	return sysfs_emit(page, "%s\n", test_pmu_of(dev_get_drvdata(device))->cpus);
}
static DEVICE_ATTR_RO(cpus);

#define TEXT(file, text)                                                                           \
	(&(&(struct perf_pmu_events_attr){                                                         \
		   .attr = {.attr = {.name = (file), .mode = 0444}, .show = show_text},            \
		   .event_str = (text)})                                                           \
		  ->attr.attr)
#define FOLDER(folder, ...)                                                                        \
	(&(const struct attribute_group){.name = (folder),                                         \
					 .attrs = (struct attribute *[]){__VA_ARGS__, NULL}})
#define GROUPS(...) ((const struct attribute_group *[]){__VA_ARGS__, NULL})

#define INTEL_FORMAT                                                                               \
	FOLDER("format", TEXT("event", "config:0-7"), TEXT("umask", "config:8-15"),                \
	       TEXT("ldlat", "config1:0-15"))
#define CORE_EVENTS                                                                                \
	TEXT("mem-loads", "event=0xcd,umask=0x1,ldlat=3"),                                         \
		TEXT("mem-stores", "event=0xcd,umask=0x2")
#define CPUS FOLDER(NULL, &dev_attr_cpus.attr)

#define SKYLAKE GROUPS(INTEL_FORMAT, FOLDER("events", CORE_EVENTS))
#define GOLDEN_COVE                                                                                \
	GROUPS(INTEL_FORMAT, CPUS,                                                                 \
	       FOLDER("events", CORE_EVENTS, TEXT("mem-loads-aux", "event=0x03,umask=0x82")))
#define GRACEMONT                                                                                  \
	GROUPS(INTEL_FORMAT, CPUS,                                                                 \
	       FOLDER("events", TEXT("mem-loads", "event=0xd0,umask=0x5,ldlat=3"),                 \
		      TEXT("mem-stores", "event=0xd0,umask=0x6")))
#define IBS(...) GROUPS(FOLDER("format", TEXT("cnt_ctl", "config:19"), ##__VA_ARGS__))

static struct test_pmu pmus[] = {
	{.machine = "intel", .name = "cpu", .groups = SKYLAKE, .is_raw = true},
	/* A virtual machine that lists the events of PEBS, but does not have it. */
	{.machine = "no-pebs", .name = "cpu", .groups = SKYLAKE, .is_raw = true, .is_broken = true},
	{.machine = "hybrid",
	 .name = "cpu_core",
	 .groups = GOLDEN_COVE,
	 .cpus = "0",
	 .is_raw = true,
	 .has_aux = true},
	{.machine = "hybrid", .name = "cpu_atom", .groups = GRACEMONT, .cpus = "1"},
	/* An Alder Lake without E-cores. */
	{.machine = "p-cores",
	 .name = "cpu_core",
	 .groups = GOLDEN_COVE,
	 .cpus = "0",
	 .is_raw = true,
	 .has_aux = true},
	{.machine = "p-cores", .name = "cpu_atom", .groups = GRACEMONT, .cpus = ""},
	/* IBS as these versions of Linux drive it. */
	{.machine = "amd-6.1",
	 .name = "ibs_op",
	 .groups = IBS(),
	 .is_ibs = true,
	 .only_per_cpu = true},
	{.machine = "amd-6.12", .name = "ibs_op", .groups = IBS(), .is_ibs = true},
	{.machine = "amd-6.14",
	 .name = "ibs_op",
	 .groups = IBS(TEXT("swfilt", "config2:0")),
	 .is_ibs = true,
	 .has_filter = true},
};

/* The address of a function that the kernel does not export, or NULL. */
static void *find_function(const char *name)
{
	struct kprobe probe = {.symbol_name = name};

	if (register_kprobe(&probe) < 0)
		return NULL;
	unregister_kprobe(&probe);
	return probe.addr;
}

static int register_pmu(struct test_pmu *pmu)
{
	int error;

	pmu->pmu = (struct pmu){
		.module = THIS_MODULE,
		/* A software context is the only one that several PMUs can share. */
		.task_ctx_nr = pmu->only_per_cpu ? perf_invalid_context : perf_sw_context,
		.capabilities = PERF_PMU_CAP_EXTENDED_HW_TYPE,
		.attr_groups = pmu->groups,
		.event_init = event_init,
		.add = event_add,
		.del = event_stop,
		.start = event_start,
		.stop = event_stop,
		.read = event_read,
	};
	error = perf_pmu_register(&pmu->pmu, pmu->name, pmu->is_raw ? PERF_TYPE_RAW : -1);
	pmu->is_registered = error == 0;
	return error;
}

static void unload(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(pmus); i++)
		if (pmus[i].is_registered)
			perf_pmu_unregister(&pmus[i].pmu);
}

static int load(void)
{
	int error = -EINVAL;

	overflow = find_function("perf_event_overflow");
	walk_stack = find_function("perf_callchain");
	if (!overflow || !walk_stack)
		return -ENOENT;
	for (size_t i = 0; i < ARRAY_SIZE(pmus); i++) {
		if (strcmp(pmus[i].machine, machine) != 0)
			continue;
		error = register_pmu(&pmus[i]);
		if (error) {
			unload();
			break;
		}
	}
	return error;
}

module_init(load);
module_exit(unload);
MODULE_LICENSE("GPL");
