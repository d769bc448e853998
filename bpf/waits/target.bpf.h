/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which threads are followed, and which wakers may be named. */
#pragma once

#include "bpf/family/table.bpf.h"
#include "bpf/own.bpf.h"
#include "bpf/waits/waits.h"

#define MAX_CGROUP_DEPTH 32

const volatile struct fw_waits_config config;
volatile struct fw_waits_control control;

static __always_inline int is_kernel_thread(struct task_struct *task)
{
	return (task->flags & PF_KTHREAD) != 0;
}

/* These two are 0 for an idle task, and for one outside the recorder's pid namespace. */
static __always_inline __u32 tid_of(struct task_struct *task)
{
	return config.pid_namespace ? number_in_namespace(task, config.pid_namespace) : task->pid;
}

static __always_inline __u32 pid_of(struct task_struct *task)
{
	return tid_of(task->group_leader);
}

static __always_inline int is_member(struct task_struct *task)
{
	__u8 *entry = family_entry_at(tid_of(task));

	return entry && *entry == FW_FAMILY_MEMBER;
}

/* @task's control group in the hierarchy that perf events use, or NULL. */
static __always_inline struct cgroup_subsys_state *cgroup_of(struct task_struct *task)
{
	if (!bpf_core_enum_value_exists(enum cgroup_subsys_id, perf_event_cgrp_id))
		return 0;
	return task->cgroups
		->subsys[bpf_core_enum_value(enum cgroup_subsys_id, perf_event_cgrp_id)];
}

static __always_inline int is_in_cgroup(struct task_struct *task)
{
	struct cgroup_subsys_state *group = cgroup_of(task);
	__u64 wanted = control.cgroup;

	for (int depth = 0; group && depth < MAX_CGROUP_DEPTH; depth++) {
		if (group->cgroup->kn->id == wanted)
			return 1;
		group = group->parent;
	}
	return 0;
}

static __always_inline int is_allowed(struct task_struct *task)
{
	if (!config.own_only)
		return 1;
	return has_only_ids(task, config.uid, config.gid) && is_dumpable(task);
}

/* The quickest test there is, for the threads of every other program on the machine. */
static __always_inline int is_plain_stranger(struct task_struct *task)
{
	if (task->pid == 0)
		return 1;
	return config.per_task && !config.pid_namespace && !is_member(task);
}

/* What the caller may not see is not followed, and so is in no counter either. */
static __always_inline int is_followed(struct task_struct *task)
{
	if (config.per_task)
		return is_member(task) && is_allowed(task);
	if (config.per_cgroup && !is_in_cgroup(task))
		return 0;
	if (is_kernel_thread(task) && !config.with_kernel)
		return 0;
	return tid_of(task) != 0;
}

/* Whether the recorder knows the code of @waker, which has woken a thread of the target. */
static __always_inline int is_tracked(struct task_struct *waker, struct task_struct *woken)
{
	return !config.per_task || waker->tgid == woken->tgid || is_member(waker);
}

/*
 * The thread that is waking @woken, or 0. An interrupt runs in whichever thread it finds, and that
 * one has nothing to do with it. A waker that the caller may not see looks like an interrupt.
 */
static __always_inline __u32 waker_tid(void *ctx, struct task_struct *woken)
{
	struct task_struct *waker = bpf_get_current_task_btf();

	if (is_in_interrupt(ctx, waker))
		return 0;
	if (config.own_only && !(is_tracked(waker, woken) && is_allowed(waker)))
		return 0;
	return tid_of(waker);
}
