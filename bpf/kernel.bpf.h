/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The few kernel types that the programs read. libbpf finds each field in the running kernel, so
 * building needs no BTF and no kernel headers.
 */
#pragma once

typedef unsigned char __u8;
typedef unsigned short __u16, __be16;
typedef int __s32;
typedef unsigned int __u32, __be32, __wsum;
typedef long long __s64;
typedef unsigned long long __u64;

#include <bpf/bpf_helpers.h>

#include <bpf/bpf_core_read.h>

enum { BPF_MAP_TYPE_HASH = 1, BPF_MAP_TYPE_ARRAY = 2, BPF_MAP_TYPE_PERF_EVENT_ARRAY = 4 };
enum { BPF_F_NO_PREALLOC = 1, BPF_F_MMAPABLE = 1 << 10 };
enum { BPF_ANY = 0, BPF_NOEXIST = 1 };

/* The bits of a task's __state, and one of its flags. */
enum { TASK_RUNNING = 0, TASK_STOPPED = 0x4, TASK_TRACED = 0x8, TASK_DEAD = 0x80 };
enum { PF_KTHREAD = 0x200000 };

enum task_dumpable { TASK_DUMPABLE_OWNER = 1 };
/* libbpf finds the value in the running kernel. */
enum cgroup_subsys_id { perf_event_cgrp_id };

/* Each is exactly one access to memory, which the compiler may neither drop nor repeat. */
#define READ_ONCE(place) (*(const volatile typeof(place) *)&(place))
#define WRITE_ONCE(place, value) (*(volatile typeof(place) *)&(place) = (value))

/*
 * Makes the compiler forget what it knows about @variable. Without this, it may check the bounds of
 * one register and use a copy in another, which older verifiers take to be unbounded.
 */
#define FORGET_VALUE(variable) asm volatile("" : "+r"(variable))

/* The bits of perf_sample_data.sample_flags, which are those of PERF_SAMPLE_*. */
enum {
	SAMPLE_TIME = 1 << 2,
	SAMPLE_ADDR = 1 << 3,
	SAMPLE_WEIGHT = 1 << 14,
	SAMPLE_DATA_SRC = 1 << 15,
	SAMPLE_TRANSACTION = 1 << 17,
	SAMPLE_PHYS_ADDR = 1 << 19,
	SAMPLE_DATA_PAGE_SIZE = 1 << 22,
	SAMPLE_CODE_PAGE_SIZE = 1 << 23,
	SAMPLE_WEIGHT_STRUCT = 1 << 24,
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

union perf_sample_weight {
	__u64 full;
};

union perf_mem_data_src {
	__u64 val;
};

struct perf_sample_data {
	__u64 sample_flags, time, txn, phys_addr, data_page_size, code_page_size;
	union perf_sample_weight weight;
	union perf_mem_data_src data_src;
};

struct perf_event {
	struct perf_event *parent;
	__u64 id;
};

struct bpf_perf_event_data_kern {
	void *regs;
	struct perf_sample_data *data;
	struct perf_event *event;
};

struct ns_common {
	unsigned int inum;
};

struct pid_namespace {
	struct ns_common ns;
};

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

/* These two stand for kuid_t, kgid_t and kernel_cap_t, of which only the place is needed. */
struct any_id {
	__u32 val;
};

struct any_capabilities {
	__u64 val;
};

struct cred {
	struct any_id uid, gid, suid, sgid, euid, egid;
	struct any_capabilities cap_permitted;
	void *user_ns;
};

struct user_namespace {
	int level;
};

struct xol_area {
	unsigned long vaddr;
};

struct uprobes_state {
	struct xol_area *xol_area;
};

struct mm_struct {
	unsigned long start_stack, start_brk, arg_start, arg_end;
	unsigned long flags;
	struct uprobes_state uprobes_state;
};

/* From Linux 6.18. libbpf ignores the part of a name from three underscores on. */
struct mm_struct___with_bitmap {
	struct {
		unsigned long __mm_flags[1];
	} flags;
};

struct task_exec_state {
	enum task_dumpable dumpable;
};

struct kernfs_node {
	__u64 id;
};

struct cgroup {
	struct kernfs_node *kn;
};

struct cgroup_subsys_state {
	struct cgroup *cgroup;
	struct cgroup_subsys_state *parent;
};

struct css_set {
	struct cgroup_subsys_state *subsys[1];
};

struct super_block {
	unsigned long s_magic;
};

struct inode {
	unsigned short i_mode;
	struct super_block *i_sb;
};

struct file {
	struct inode *f_inode;
};

struct vm_area_struct {
	struct file *vm_file;
};

struct fdtable {
	unsigned int max_fds;
	struct file **fd;
};

struct files_struct {
	struct fdtable *fdt;
};

struct restart_block {
	struct {
		__u32 *uaddr;
		__u32 val;
	} futex;
};

struct sched_entity {
	__u64 sum_exec_runtime;
};

struct sched_info {
	unsigned long long run_delay;
};

/* These two as on aarch64. */
struct thread_info {
	struct {
		__u32 count;
	} preempt;
};

struct pt_regs {
	__s32 syscallno;
};

struct thread_struct {
	unsigned long fsbase; /* x86-64 */
	struct {
		unsigned long tp_value; /* aarch64 */
	} uw;
};

struct return_instance {
	unsigned long stack, orig_ret_vaddr;
	struct return_instance *next;
};

struct uprobe_task {
	unsigned long vaddr, xol_vaddr; /* of the instruction that is stepped, and of its copy */
	struct return_instance *return_instances;
};

typedef struct {
	unsigned long sig[1];
} sigset_t;

struct sigaction {
	void *sa_handler;
};

struct k_sigaction {
	struct sigaction sa;
};

struct sighand_struct {
	struct k_sigaction action[64];
};

struct signal_struct {
	int nr_threads;
};

struct task_struct {
	struct thread_info thread_info;
	unsigned int __state, flags, ptrace;
	sigset_t blocked;
	struct sighand_struct *sighand;
	struct signal_struct *signal;
	unsigned int in_execve : 1, in_iowait : 1;
	int pid, tgid;
	int wake_cpu;
	int on_cpu;
	struct sched_entity se;
	struct sched_info sched_info;
	char comm[16];
	void *stack;
	struct mm_struct *mm;
	struct task_exec_state *exec_state;
	struct files_struct *files;
	struct css_set *cgroups;
	struct restart_block restart_block;
	struct thread_struct thread;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	const struct cred *real_cred;
	struct uprobe_task *utask;
	__u64 self_exec_id;
	unsigned long sas_ss_sp, sas_ss_size;
};

struct bpf_iter_meta {
	struct seq_file *seq;
};

struct bpf_iter__task {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
};

#pragma clang attribute pop
