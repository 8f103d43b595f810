/* Writes a profile back as a perf.data with call chains. Each binary is mapped at one address in
 * all processes: where it first was, if nothing else needs that place. */
#include <pd-writer.h>

#include "pack/kiln-pack-fields.h"
#include "pack/kiln-pack-private.h"
#include "pack/kiln-pack-switches.h"
#include "profile/kiln-id-map.h"
#include "symbols/kiln-range-index.h"

#define PAGE 4096
#define SPARE_ADDRESSES UINT64_C (0x0100000000000000)
#define SPARE_KERNEL_ADDRESSES UINT64_C (0xff00000000000000)
#define SPARE_ALIGNMENT (UINT64_C (1) << 21)
#define SAMPLES_PER_ROUND 4096
#define MADE_UP_TIME UINT64_C (0xffffffff00000000)
#define SOFTWARE_BPF_OUTPUT 10

/* A record holds 64 KiB. */
#define MAX_CHAIN_WORDS 7300
#define MAX_BRANCHES 256
#define MAX_VARYING_BYTES 65000

typedef struct
{
  uint64_t base;       /* added to an offset, it gives the address that is written */
  uint64_t first, end; /* the offsets that are mapped */
  bool used;
} Place;

/* What has been written about a thread. */
typedef struct
{
  uint32_t comm; /* its latest name, plus one; 0 before its first sample */
  uint32_t next; /* another thread of its process, or KILN_NONE */
} ThreadState;

typedef struct
{
  const KilnProfile *profile;
  uint64_t start; /* of the selected time */
  PdWriter *writer;
  bool all_fields;
  GByteArray *raw;
  const GArray *switches; /* KilnPackSwitch */
  uint32_t next_switch;
  Place *places; /* per binary */
  ThreadState *threads;
  uint32_t *users;    /* per address: the process that last used it, plus one */
  uint32_t process;   /* of the sample being written: a KilnThread.process */
  KilnIdMap mapped;   /* process with binary or JIT page */
  GHashTable *owners; /* pid to the process that has it now, plus one */
  PdOrigin origin;
  uint64_t chain[MAX_CHAIN_WORDS + 3];
  uint64_t branches[3 * MAX_BRANCHES];
} Writing;

static bool
is_kernel_side (const KilnBinary *binary)
{
  return binary->kind == KILN_BINARY_KERNEL || binary->kind == KILN_BINARY_KERNEL_MODULE
         || binary->kind == KILN_BINARY_BPF;
}

static bool
is_jit_map (const KilnBinary *binary)
{
  return binary->kind == KILN_BINARY_JIT && !g_str_has_suffix (binary->path, ".dump");
}

/* Returns: whether the binary's offsets are run-time addresses already. */
static bool
is_fixed (const KilnBinary *binary)
{
  return binary->kind == KILN_BINARY_KERNEL || binary->kind == KILN_BINARY_KERNEL_MODULE
         || binary->kind == KILN_BINARY_UNKNOWN || is_jit_map (binary);
}

static void
measure_binaries (Writing *writing, const bool *used, KilnRangeIndex *taken)
{
  const KilnProfile *profile = writing->profile;

  for (uint32_t i = 0; i < profile->n_addresses; i++)
    {
      const KilnAddress *address = &profile->addresses[i];
      Place *place = &writing->places[address->binary];

      place->used |= used[i];
      place->end = MAX (place->end, address->offset / PAGE * PAGE + PAGE);
      if (is_fixed (&profile->binaries[address->binary]))
        kiln_range_index_add (taken, address->offset / PAGE * PAGE,
                              address->offset / PAGE * PAGE + PAGE, KILN_NONE);
    }
  for (uint32_t i = 0; i < profile->n_binaries; i++)
    {
      const KilnBinary *binary = &profile->binaries[i];
      Place *place = &writing->places[i];

      if (is_fixed (binary))
        continue;
      /* A debug file without its binary is placed by the mapping that it had. */
      if (binary->kind == KILN_BINARY_USER && !binary->code_path
          && binary->map_offset + binary->map_length >= place->end)
        {
          place->first = binary->map_offset;
          place->end = binary->map_offset + binary->map_length;
        }
      place->base = binary->map_start - (binary->kind == KILN_BINARY_VDSO ? 0 : binary->map_offset);
      if (binary->map_start == 0 || place->base + place->end < place->base + place->first)
        place->base = 0;
      kiln_range_index_add (taken, place->base + place->first, place->base + place->end, i);
    }
}

static void
place_binaries (Writing *writing, const bool *used)
{
  const KilnProfile *profile = writing->profile;
  g_auto (KilnRangeIndex) taken = { 0 };
  uint64_t spare = 0, reach = 0;

  measure_binaries (writing, used, &taken);
  kiln_range_index_sort (&taken);
  for (uint32_t i = 0; i < taken.count; reach = MAX (reach, taken.ranges[i].end), i++)
    {
      const KilnRange *range = &taken.ranges[i];
      bool overlaps = range->start < reach || (i + 1 < taken.count && range[1].start < range->end);

      if (range->value == KILN_NONE || (!overlaps && writing->places[range->value].base != 0))
        continue;

      Place *place = &writing->places[range->value];
      place->base = spare
                    + (is_kernel_side (&profile->binaries[range->value]) ? SPARE_KERNEL_ADDRESSES
                                                                         : SPARE_ADDRESSES)
                    + place->base % SPARE_ALIGNMENT;
      spare += (place->end / SPARE_ALIGNMENT + 2) * SPARE_ALIGNMENT;
    }
}

static void
write_map (Writing *writing, uint16_t mode, PdMmap map)
{
  map.pid = map.tid = mode == PD_MISC_KERNEL ? PD_ABSENT : writing->origin.pid;
  map.executable = true;
  pd_writer_write_sideband (writing->writer, &(PdSideband){ .type = PD_RECORD_MMAP2,
                                                            .misc = mode,
                                                            .origin = writing->origin,
                                                            .mmap = map });
}

static PdBuildId
get_build_id (const KilnBinary *binary)
{
  g_autofree char *text = kiln_pack_get_build_id (binary);
  return pd_build_id_parse (text);
}

static void
write_binary (Writing *writing, const KilnBinary *binary, const Place *place)
{
  g_autofree char *path = g_strconcat (binary->path, binary->kernel_symbol, NULL);
  PdMmap map = { .start = place->base + place->first,
                 .length = place->end - place->first,
                 .offset = place->first,
                 .build_id = get_build_id (binary),
                 .path = path };

  if (is_fixed (binary))
    {
      map.start = binary->map_start;
      map.length = binary->map_length;
      map.offset = binary->map_offset;
    }
  write_map (writing, is_kernel_side (binary) ? PD_MISC_KERNEL : PD_MISC_USER, map);
}

static bool
is_new (Writing *writing, uint64_t key, uint32_t tag)
{
  uint32_t next = writing->mapped.used;

  return kiln_id_map_intern (&writing->mapped, key, tag, next) == next;
}

/* Gives each sampled BPF program a symbol that reaches its last sampled address. */
static void
write_generated_code (Writing *writing, const bool *used)
{
  const KilnProfile *profile = writing->profile;
  g_autoptr (GArray) symbols = g_array_new (FALSE, FALSE, sizeof (PdKsymbol));
  g_auto (KilnIdMap) starts = { 0 };

  for (uint32_t i = 0; i < profile->n_addresses; i++)
    {
      const KilnAddress *address = &profile->addresses[i];

      if (!used[i] || profile->binaries[address->binary].kind != KILN_BINARY_BPF
          || address->symbol_offset == KILN_NONE)
        continue;

      PdKsymbol symbol = { writing->places[address->binary].base + address->offset
                               - address->symbol_offset,
                           0, false, profile->functions[address->symbol].name };
      uint32_t index = kiln_id_map_intern (&starts, symbol.address, 0, symbols->len);
      if (index == symbols->len)
        g_array_append_val (symbols, symbol);

      uint32_t *length = &g_array_index (symbols, PdKsymbol, index).length;
      *length = MAX (*length, address->symbol_offset + 1);
    }
  for (uint32_t i = 0; i < symbols->len; i++)
    pd_writer_write_sideband (writing->writer,
                              &(PdSideband){ .type = PD_RECORD_KSYMBOL,
                                             .ksymbol = g_array_index (symbols, PdKsymbol, i) });
}

/* Returns: the address to write for the profile's address @row, having mapped it if need be. */
static uint64_t
use_address (Writing *writing, uint32_t row)
{
  const KilnAddress *address = &writing->profile->addresses[row];
  const KilnBinary *binary = &writing->profile->binaries[address->binary];
  const Place *place = &writing->places[address->binary];
  uint64_t result = place->base + address->offset, page = result / PAGE * PAGE;

  if (writing->users[row] == writing->process + 1)
    return MAX (result, 1);
  writing->users[row] = writing->process + 1;
  if (is_jit_map (binary))
    {
      if (is_new (writing, page + 1, writing->process))
        write_map (writing, PD_MISC_USER,
                   (PdMmap){ .start = page, .length = PAGE, .offset = page, .path = binary->path });
    }
  else if (binary->kind != KILN_BINARY_UNKNOWN && binary->kind != KILN_BINARY_BPF
           && is_new (writing, (uint64_t) address->binary << 1,
                      is_kernel_side (binary) ? 0 : writing->process))
    write_binary (writing, binary, place);
  /* A chain cannot hold 0. */
  return MAX (result, 1);
}

/* Returns: an address that reads back as KILN_CUT_DEPTH. */
static uint64_t
use_depth_cut (Writing *writing)
{
  if (is_new (writing, UINT64_MAX - 1, writing->process))
    write_map (
        writing, PD_MISC_USER,
        (PdMmap){ .start = SPARE_ADDRESSES - PAGE, .length = PAGE, .path = KILN_TRUNCATED_NAME });
  return SPARE_ADDRESSES - PAGE + KILN_CUT_DEPTH;
}

static const KilnBinary *
get_binary (const KilnProfile *profile, uint32_t stack)
{
  return &profile->binaries[profile->addresses[profile->stacks[stack].address].binary];
}

/* Returns: the length of the chain. */
static uint32_t
make_chain (Writing *writing, uint32_t leaf, uint32_t *n_kernel)
{
  const KilnProfile *profile = writing->profile;
  uint32_t length = 0, depth = 0;

  *n_kernel = 0;
  for (uint32_t at = leaf; at != KILN_NONE; at = profile->stacks[at].parent, depth++)
    if (is_kernel_side (get_binary (profile, at)))
      *n_kernel = depth + 1;

  depth = 0;
  for (uint32_t at = leaf; at != KILN_NONE; at = profile->stacks[at].parent, depth++)
    {
      bool starts_part = depth == 0 || depth == *n_kernel;

      bool is_inferred = depth > 0 && depth >= *n_kernel
                         && profile->addresses[profile->stacks[at].address].inferred;

      if (depth == PD_FINISHED_MAX_STACK)
        break;
      /* Where the record cannot hold the rest, the stack says that it was cut. */
      if (length + 3 > MAX_CHAIN_WORDS)
        {
          writing->chain[length++] = use_depth_cut (writing) + 1;
          break;
        }
      length +=
          pd_frame_to_words (use_address (writing, profile->stacks[at].address), depth < *n_kernel,
                             starts_part, is_inferred, writing->chain + length);
    }
  return length;
}

static uint32_t
make_branches (Writing *writing, KilnSpan span)
{
  const KilnProfile *profile = writing->profile;

  span.count = MIN (span.count, MAX_BRANCHES);
  for (uint32_t i = 0; i < span.count; i++)
    {
      const KilnBranch *row = &profile->branches[profile->branch_entries[span.first + i]];
      bool is_extended = row->type >= KILN_BRANCH_TYPE_EXTENDED;
      PdBranch branch = {
        .cycles = row->cycles,
        .type = is_extended ? KILN_BRANCH_TYPE_EXTENDED - 1 : row->type,
        .new_type = is_extended ? row->type - KILN_BRANCH_TYPE_EXTENDED : 0,
        .mispredicted = row->flags & KILN_BRANCH_MISPREDICTED,
        .predicted = row->flags & KILN_BRANCH_PREDICTED,
        .in_transaction = row->flags & KILN_BRANCH_IN_TRANSACTION,
        .aborted = row->flags & KILN_BRANCH_ABORTED,
      };

      branch.from = use_address (writing, row->from);
      branch.to = use_address (writing, row->to);
      pd_branch_to_words (&branch, writing->branches + 3 * i);
    }
  return 3 * span.count;
}

static void
write_comm (Writing *writing, uint32_t pid, uint32_t tid, const char *name)
{
  pd_writer_write_sideband (writing->writer, &(PdSideband){ .type = PD_RECORD_COMM,
                                                            .origin = writing->origin,
                                                            .comm = { pid, tid, name } });
}

static void
write_task (Writing *writing, uint32_t type, uint32_t pid, uint32_t tid)
{
  pd_writer_write_sideband (
      writing->writer,
      &(PdSideband){ .type = type, .origin = writing->origin, .task = { .pid = pid, .tid = tid } });
}

/* Writes the names that the threads of @process ended with, and which of them were seen to end. */
static void
close_process (Writing *writing, uint32_t process)
{
  const KilnThread *threads = writing->profile->threads;

  write_comm (writing, threads[process].pid, threads[process].pid, threads[process].process_name);
  for (uint32_t i = process; i != KILN_NONE; i = writing->threads[i].next)
    if (writing->threads[i].comm)
      write_comm (writing, threads[i].pid, threads[i].tid, threads[i].name);
  for (uint32_t i = process; i != KILN_NONE; i = writing->threads[i].next)
    if (writing->threads[i].comm && threads[i].exited)
      write_task (writing, PD_RECORD_EXIT, threads[i].pid, threads[i].tid);
}

/* Makes @thread's process the current one. If another had its pid, that one ends here. */
static void
enter_process (Writing *writing, const KilnThread *thread)
{
  gpointer pid = GUINT_TO_POINTER (thread->pid);
  uint32_t owner = GPOINTER_TO_UINT (g_hash_table_lookup (writing->owners, pid));

  writing->process = thread->process;
  if (owner == thread->process + 1)
    return;
  g_hash_table_insert (writing->owners, pid, GUINT_TO_POINTER (thread->process + 1));
  if (owner == 0)
    return;
  close_process (writing, owner - 1);
  write_task (writing, PD_RECORD_FORK, thread->pid, thread->pid);
}

/* Makes the next record one of @thread, under the name @comm unless that is KILN_NONE. */
static void
enter_thread (Writing *writing, uint32_t thread, uint32_t comm, uint64_t time, uint16_t cpu)
{
  const KilnThread *row = &writing->profile->threads[thread];
  ThreadState *state = &writing->threads[thread];

  writing->origin = (PdOrigin){ time, row->pid, row->tid, cpu == KILN_NO_CPU ? PD_ABSENT : cpu };
  enter_process (writing, row);
  if (comm == KILN_NONE ? state->comm != 0 : state->comm == comm + 1)
    return;
  write_comm (writing, row->pid, row->tid,
              comm == KILN_NONE ? row->name : writing->profile->comms[comm]);
  state->comm = comm == KILN_NONE ? KILN_NONE : comm + 1;
}

/* Writes the switches that come before @time. */
static void
write_switches (Writing *writing, uint64_t time)
{
  for (; writing->next_switch < writing->switches->len; writing->next_switch++)
    {
      const KilnPackSwitch *row =
          &g_array_index (writing->switches, KilnPackSwitch, writing->next_switch);

      if (row->time >= time)
        return;
      enter_thread (writing, row->thread, row->comm, row->time, row->cpu);
      pd_writer_write_sideband (
          writing->writer,
          &(PdSideband){ .type = PD_RECORD_SWITCH, .misc = row->misc, .origin = writing->origin });
    }
}

static void
write_sample (Writing *writing, uint32_t index)
{
  const KilnProfile *profile = writing->profile;
  const KilnSample *row = &profile->samples[index];
  const KilnEvent *event = &profile->events[row->event];
  uint64_t time = event->kind == KILN_EVENT_WAIT ? row->time : MAX (row->time, writing->start);
  uint32_t n_kernel, stack = row->stack;

  /* The frame for its kind is added when it is read. */
  if (event->kind == KILN_EVENT_WAIT
      && kiln_profile_get_wait_kind (profile, stack) != KILN_WAIT_NONE
      && profile->stacks[stack].parent != KILN_NONE)
    stack = profile->stacks[stack].parent;
  write_switches (writing, time);
  enter_thread (writing, row->thread, row->comm, time == KILN_NO_TIME ? MADE_UP_TIME : time,
                row->cpu);

  PdSample sample = { .origin = writing->origin, .period = row->period };
  sample.callchain = pd_words_from_array (writing->chain, make_chain (writing, stack, &n_kernel));
  sample.ip = writing->chain[1];
  if (profile->sample_branches)
    sample.branches = pd_words_from_array (
        writing->branches, make_branches (writing, profile->sample_branches[index]));
  if (kiln_pack_keeps_fields (profile, event, writing->all_fields))
    {
      kiln_pack_encode_fields (
          profile, index, writing->all_fields,
          MAX_VARYING_BYTES - (sample.callchain.count + sample.branches.count) * sizeof (uint64_t),
          writing->raw);
      sample.raw = (PdBytes){ writing->raw->data, writing->raw->len };
    }
  /* perf writes a wait as it ends. */
  if (event->kind == KILN_EVENT_WAIT && row->time != KILN_NO_TIME)
    sample.origin.time += row->period;
  pd_writer_write_sample (writing->writer, row->event, n_kernel ? PD_MISC_KERNEL : PD_MISC_USER,
                          &sample);
}

static void
add_event (Writing *writing, const KilnEvent *row, bool has_cpus)
{
  bool is_wait = row->kind == KILN_EVENT_WAIT;
  bool has_branches = row->n_branch_entries > 0 && row->call_stacks != KILN_CALL_STACKS_LBR;
  PdEvent event = {
    .name = is_wait ? "offcpu-time" : (char *) row->name,
    .type = is_wait                           ? PD_TYPE_SOFTWARE
            : row->type == PD_TYPE_TRACEPOINT ? PD_TYPE_BARE_TRACEPOINT
                                              : row->type,
    .config = is_wait ? SOFTWARE_BPF_OUTPUT : row->config,
    .sample_period = row->frequency ? row->frequency : 1,
    .sample_type =
        PD_SAMPLE_IDENTIFIER | PD_SAMPLE_IP | PD_SAMPLE_TID | PD_SAMPLE_TIME | PD_SAMPLE_PERIOD
        | (has_cpus ? PD_SAMPLE_CPU : 0)
        | (row->call_stacks != KILN_CALL_STACKS_NONE ? PD_SAMPLE_CALLCHAIN : 0)
        | (has_branches ? PD_SAMPLE_BRANCH_STACK : 0)
        | (kiln_pack_keeps_fields (writing->profile, row, writing->all_fields) ? PD_SAMPLE_RAW : 0),
    .flags = PD_ATTR_SAMPLE_ID_ALL | (row->frequency ? PD_ATTR_FREQ : 0)
             | (row->excludes_kernel ? PD_ATTR_EXCLUDE_KERNEL : 0)
             | (row->excludes_user ? PD_ATTR_EXCLUDE_USER : 0),
    .precise_ip = row->precise_ip,
    .branch_sample_type = row->records_all_branches ? PD_BRANCH_SAMPLE_ANY : 0,
    .sample_stack_user = row->stack_size,
    .sample_max_stack = PD_FINISHED_MAX_STACK,
  };

  pd_writer_add_event (writing->writer, &event);
}

static void
write_header (Writing *writing)
{
  const KilnProfile *profile = writing->profile;
  bool has_cpus = false;

  for (uint32_t i = 0; i < profile->n_samples && !has_cpus; i++)
    has_cpus = profile->samples[i].cpu != KILN_NO_CPU;
  for (uint32_t i = 0; i < profile->n_events && !profile->events[i].derived; i++)
    add_event (writing, &profile->events[i], has_cpus);
  for (uint32_t i = 0; i < profile->n_binaries; i++)
    {
      const KilnBinary *binary = &profile->binaries[i];
      PdBuildId id = get_build_id (binary);

      /* This list goes by path, so a made-up id in it would also apply to another build there. */
      if (id.size > 0 && writing->places[i].used && (binary->build_id || is_kernel_side (binary)))
        pd_writer_add_build_id (writing->writer, binary->path, &id, is_kernel_side (binary));
    }

  /* Until its own mapping comes, the kernel would be taken to hold every unknown address. */
  write_map (writing, PD_MISC_KERNEL,
             (PdMmap){ .start = PAGE, .length = 1, .path = "[kernel.kallsyms]" });
}

/* Closes the processes that are left, and keeps what Health says about lost samples and throttling.
 */
static void
write_closing (Writing *writing)
{
  const KilnProfile *profile = writing->profile;
  uint64_t lost = 0;

  writing->origin.time = MAX (writing->origin.time, profile->recording.last_time) + 1;
  for (uint32_t i = 0; i < profile->n_threads; i++)
    if (GPOINTER_TO_UINT (
            g_hash_table_lookup (writing->owners, GUINT_TO_POINTER (profile->threads[i].pid)))
        == i + 1)
      close_process (writing, i);
  for (uint64_t i = 0; i < profile->recording.throttles; i++)
    pd_writer_write_sideband (
        writing->writer, &(PdSideband){ .type = PD_RECORD_THROTTLE, .origin = writing->origin });
  for (uint32_t i = 0; i < profile->n_losses; i++)
    {
      const KilnLoss *loss = &profile->losses[i];
      const KilnThread *thread = loss->thread == KILN_NONE ? NULL : &profile->threads[loss->thread];
      PdOrigin origin = { loss->time, thread ? thread->pid : 0, thread ? thread->tid : 0,
                          loss->cpu };

      lost += loss->count;
      if (lost <= profile->recording.lost_samples)
        pd_writer_write_sideband (
            writing->writer,
            &(PdSideband){ .type = PD_RECORD_LOST, .origin = origin, .lost = loss->count });
    }
  if (profile->recording.lost_samples > 0)
    pd_writer_write_sideband (
        writing->writer,
        &(PdSideband){ .type = PD_RECORD_LOST_SAMPLES, .lost = profile->recording.lost_samples });
}

/* Returns: (transfer full): a state per thread, with the threads of each process in a list. */
static ThreadState *
link_threads (const KilnProfile *profile)
{
  ThreadState *states = g_new0 (ThreadState, profile->n_threads + 1);

  for (uint32_t i = 0; i < profile->n_threads; i++)
    {
      ThreadState *first = &states[profile->threads[i].process];

      states[i].next = first == &states[i] ? KILN_NONE : first->next;
      if (first != &states[i])
        first->next = i;
    }
  return states;
}

bool
kiln_pack_write_recording (
    const KilnPack *pack, KilnPackFlags flags, int fd, GCancellable *cancellable, GError **error)
{
  const KilnProfile *profile = pack->profile;
  const KilnRecording *recording = &profile->recording;
  g_auto (GStrv) command_line = kiln_pack_get_command_line (profile, flags);
  g_autoptr (GBytes) formats = kiln_pack_describe_fields (profile, flags & KILN_PACK_WITH_FIELDS);
  g_autoptr (GByteArray) raw = g_byte_array_new ();
  g_autoptr (GArray) switches = kiln_pack_list_switches (pack);
  const PdInfo info = {
    .tracing_data = formats,
    .hostname = (char *) recording->hostname,
    .os_release = (char *) recording->os_release,
    .perf_version = (char *) recording->perf_version,
    .arch = (char *) recording->arch,
    .cpu_description = (char *) recording->cpu_description,
    .command_line = command_line,
    .n_cpus = recording->n_cpus,
    .memory_kb = recording->memory_bytes / 1024,
  };
  g_autoptr (PdWriter) writer = pd_writer_new (fd, 0, &info);
  g_autofree Place *places = g_new0 (Place, profile->n_binaries + 1);
  g_autofree ThreadState *threads = link_threads (profile);
  g_autoptr (GHashTable) owners = g_hash_table_new (NULL, NULL);
  g_autofree uint32_t *users = g_new0 (uint32_t, profile->n_addresses + 1);
  g_autofree Writing *writing = g_new0 (Writing, 1);

  writing->profile = profile;
  writing->start = pack->start;
  writing->switches = switches;
  writing->all_fields = flags & KILN_PACK_WITH_FIELDS;
  writing->raw = raw;
  writing->writer = writer;
  writing->places = places;
  writing->threads = threads;
  writing->owners = owners;
  writing->users = users;
  place_binaries (writing, pack->used_addresses);
  write_header (writing);
  write_generated_code (writing, pack->used_addresses);
  for (uint32_t i = 0; i < profile->n_samples && !g_cancellable_is_cancelled (cancellable); i++)
    {
      if (pack->samples[i])
        write_sample (writing, i);
      if (i % SAMPLES_PER_ROUND == SAMPLES_PER_ROUND - 1)
        pd_writer_finish_round (writer);
    }
  write_switches (writing, KILN_NO_TIME);
  write_closing (writing);
  kiln_id_map_clear (&writing->mapped);
  return !g_cancellable_set_error_if_cancelled (cancellable, error)
         && pd_writer_finish (writer, error);
}
