#include "simulator/channel.h"

#include "simulator/identity.h"
#include "simulator/machine.h"
#include "simulator/restart.h"

#define MSG_NOSIGNAL 0x4000
#define SHUT_WR 1

/* This much is lost if the program is killed with SIGKILL. */
#define LONGEST_WAIT_NS 20000000ULL

static Int channel = -1;
static Bool is_closed;

static UChar packet[FW_MAX_PACKET_BYTES];
static SizeT packet_bytes;
static ULong packet_start_ns;

/* The packet's last stack. It is kept at the end of @words, so that its outer frames stay in place.
 */
static struct {
  UWord words[FW_SIMULATED_MAX_STACK_BYTES / sizeof(UWord)];
  SizeT n_words;
} last_stack;

void
fw_channel_open(Int fd)
{
  channel = VG_(safe_fd)(fd);
  fw_restart_set_number(FW_CHANNEL_OPTION, channel);
  fw_restart_set_number("--log-fd", channel);
}

void
fw_channel_pass_on(Bool passes)
{
  fw_syscall(__NR_fcntl, channel, VKI_F_SETFD, passes ? 0 : VKI_FD_CLOEXEC);
}

void
fw_channel_flush(void)
{
  struct vki_iovec contents = {.iov_base = packet, .iov_len = packet_bytes};
  struct vki_msghdr message = {.msg_iov = &contents, .msg_iovlen = 1};
  Word result = -VKI_EINTR;

  if (packet_bytes == 0)
    return;
  while (result == -VKI_EINTR)
    result = fw_syscall(__NR_sendmsg, channel, (UWord)&message, MSG_NOSIGNAL);
  /* Nothing that follows a lost packet could be named rightly. So the socket is shut for all
   * processes, which is also how the recording process learns of it. */
  if (result < 0) {
    is_closed = True;
    fw_syscall(__NR_shutdown, channel, SHUT_WR, 0);
  }
  packet_bytes = 0;
  last_stack.n_words = 0;
}

void
fw_channel_flush_if_due(void)
{
  if (packet_bytes > 0 && fw_now() - packet_start_ns >= LONGEST_WAIT_NS)
    fw_channel_flush();
}

static void
append(const void *bytes, SizeT length)
{
  VG_(memcpy)(packet + packet_bytes, bytes, length);
  packet_bytes += length;
}

static void
make_room(SizeT content_bytes)
{
  if (packet_bytes + sizeof(FwMessageHeader) + content_bytes > sizeof packet)
    fw_channel_flush();
}

/* Adds @header for a message of @content_bytes more. The packet must have room for all of it. */
static void
start_message(FwMessageHeader header, SizeT content_bytes)
{
  header.magic = FW_MESSAGE_MAGIC;
  header.size = sizeof header + content_bytes;
  if (packet_bytes == 0)
    packet_start_ns = header.time;
  append(&header, sizeof header);
}

void
fw_channel_send(FwMessageType type, const void *body, SizeT body_bytes, const void *tail,
                SizeT tail_bytes)
{
  FwMessageHeader header = {
      .type = type, .pid = VG_(getpid)(), .tid = VG_(gettid)(), .time = fw_now()};

  make_room(body_bytes + tail_bytes);
  if (is_closed)
    return;
  start_message(header, body_bytes + tail_bytes);
  append(body, body_bytes);
  append(tail, tail_bytes);
  packet_bytes = VG_ROUNDUP(packet_bytes, FW_MESSAGE_ALIGNMENT);
}

/* How many bytes of stack are in use above @sp. A stack that Valgrind does not know, such as a
 * coroutine's, is taken to reach to the end of its mapping. */
static SizeT
stack_in_use(Addr sp)
{
  const NSegment *segment = VG_(am_find_nsegment)(sp);
  Addr last = VG_(thread_get_stack_max)(VG_(get_running_tid)());

  /* Reading a mapped file could fault, where the file is shorter than its mapping. */
  if (!segment || !segment->hasR || segment->kind == SkFileC)
    return 0;
  if (last < sp || last > segment->end)
    last = segment->end;
  return last + 1 - sp;
}

/* Makes @stack the last one, and returns how many of its words are new. The others are at its end.
 */
static SizeT
remember_stack(const UWord *stack, SizeT n_words)
{
  UWord *kept = last_stack.words + FW_N_ELEMENTS(last_stack.words) - n_words;
  SizeT least_new = n_words - FW_MIN(n_words, last_stack.n_words);
  SizeT n_new = n_words;

  while (n_new > least_new && stack[n_new - 1] == kept[n_new - 1])
    n_new--;
  VG_(memcpy)(kept, stack, n_new * sizeof(UWord));
  last_stack.n_words = n_words;
  return n_new;
}

void
fw_channel_send_with_stack(FwMessageType type, ULong time, const void *body, SizeT body_bytes,
                           Addr sp, SizeT most_bytes)
{
  const FwIdentity *identity = fw_identity();
  FwMessageHeader header = {.type = type, .pid = identity->pid, .tid = identity->tid, .time = time};
  SizeT in_use = stack_in_use(sp);
  SizeT n_words = FW_MIN(in_use, most_bytes) / sizeof(UWord);
  SizeT stack_bytes = n_words * sizeof(UWord);
  SizeT new_bytes;

  make_room(body_bytes + stack_bytes);
  if (is_closed)
    return;
  new_bytes = remember_stack((const UWord *)sp, n_words) * sizeof(UWord);
  header.repeated_bytes = stack_bytes - new_bytes;
  start_message(header, body_bytes + new_bytes);
  append(body, body_bytes);
  append((const void *)sp, new_bytes);
}
