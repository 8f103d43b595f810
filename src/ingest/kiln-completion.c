#include "ingest/kiln-completion.h"

#define RECENT_CALL_BITS 12
#define MAX_INFERRED_FRAMES KILN_MAX_UNWOUND_FRAMES

/* Values of Callers.stack, besides rows of stacks and KILN_NONE. */
#define NOT_SOUGHT (KILN_NONE - 1)
#define BEING_SOUGHT (KILN_NONE - 2)

/* An item in a frame's list of the callers that it was seen with. */
typedef struct
{
  uint32_t frame; /* KILN_NONE in an empty list */
  uint32_t next;  /* in other_callers, or KILN_NONE */
} Caller;

/* The callers of a frame, as far as all samples agree on them. */
typedef struct
{
  uint32_t stack;
  uint16_t depth;
  bool disputed; /* it is cut because samples disagree, and not because none tells more */
} Callers;

/* One call that was under way in some samples. The first KILN_N_CUTS stand for the ways in which a
 * stack ends, and are the callers of outermost frames. */
typedef struct
{
  uint32_t address;
  Callers callers;
  Caller caller;
} Frame;

typedef struct
{
  uint32_t sample;
  uint32_t frame;   /* the outermost one that has a key */
  uint32_t callers; /* the stack that the path continues */
  KilnSpan path;    /* in paths: the addresses that were recorded, outermost first */
  bool has_keyless; /* the path starts with the caller of that frame */
} CutStack;

struct _KilnCompletion
{
  KilnProfileBuilder *builder;
  KilnStackInterner *interner;
  KilnIdMap frame_ids; /* by key and thread */
  GArray *frames;
  KilnIdMap other_caller_ids; /* by frame and caller */
  GArray *other_callers;
  GArray *cut_stacks;
  KilnIdMap path_starts;                        /* by hash and length */
  GArray *paths;                                /* uint32_t */
  uint64_t recent_calls[1 << RECENT_CALL_BITS]; /* hashes of pairs of keys that have been learnt */
};

KilnCompletion *
kiln_completion_new (KilnProfileBuilder *builder, KilnStackInterner *interner)
{
  KilnCompletion *completion = g_new0 (KilnCompletion, 1);

  completion->builder = builder;
  completion->interner = interner;
  completion->frames = g_array_new (FALSE, TRUE, sizeof (Frame));
  g_array_set_size (completion->frames, KILN_N_CUTS);
  completion->other_callers = g_array_new (FALSE, FALSE, sizeof (Caller));
  completion->cut_stacks = g_array_new (FALSE, FALSE, sizeof (CutStack));
  completion->paths = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  return completion;
}

static void
drop_frames (KilnCompletion *completion)
{
  kiln_id_map_clear (&completion->frame_ids);
  kiln_id_map_clear (&completion->other_caller_ids);
  kiln_id_map_clear (&completion->path_starts);
  g_clear_pointer (&completion->frames, g_array_unref);
  g_clear_pointer (&completion->other_callers, g_array_unref);
}

void
kiln_completion_free (KilnCompletion *completion)
{
  drop_frames (completion);
  g_array_unref (completion->cut_stacks);
  g_clear_pointer (&completion->paths, g_array_unref);
  g_free (completion);
}

static inline Frame *
get_frame (const KilnCompletion *completion, uint32_t id)
{
  return &g_array_index (completion->frames, Frame, id);
}

static inline void
add_caller (KilnCompletion *completion, uint32_t callee, uint32_t caller)
{
  Caller *first = &get_frame (completion, callee)->caller;
  uint32_t next = completion->other_callers->len;

  if (G_LIKELY (first->frame == caller || first->frame == KILN_NONE))
    first->frame = caller;
  else if (kiln_id_map_intern (&completion->other_caller_ids, callee, caller, next) == next)
    {
      g_array_append_vals (completion->other_callers, &(Caller){ caller, first->next }, 1);
      first->next = next;
    }
}

static inline uint32_t
intern_frame (KilnCompletion *completion,
              const KilnBatch *batch,
              const KilnBatchEntry *entry,
              uint32_t index)
{
  uint32_t next = completion->frames->len;
  uint32_t id = kiln_id_map_intern (&completion->frame_ids,
                                    batch->keys[entry->frames.first + index], entry->thread, next);

  if (id == next)
    {
      Frame frame = {
        .address = kiln_stack_interner_add_user_address (completion->interner, &entry->memory,
                                                         batch->frames[entry->frames.first + index],
                                                         entry->jit_time),
        .callers = { NOT_SOUGHT },
        .caller = { KILN_NONE, KILN_NONE },
      };

      g_array_append_val (completion->frames, frame);
    }
  return id;
}

/* Most calls were in the sample before, and spare the large table. */
static inline bool
is_recent_call (KilnCompletion *completion, uint32_t thread, uint64_t callee, uint64_t caller)
{
  uint64_t hash =
      (callee + 3 * (caller << 32 | caller >> 32) + thread) * UINT64_C (0x9e3779b97f4a7c15);
  uint64_t *slot = &completion->recent_calls[hash >> (64 - RECENT_CALL_BITS)];
  bool is_recent = *slot == hash;

  *slot = hash;
  return is_recent;
}

void
kiln_completion_learn (KilnCompletion *completion,
                       const KilnBatch *batch,
                       const KilnBatchEntry *entry)
{
  const uint64_t *keys = batch->keys + entry->frames.first;
  uint32_t count = entry->frames.count, n_new = 0;
  uint16_t new_callees[KILN_MAX_UNWOUND_FRAMES];

  count -= count > 0 && keys[count - 1] == KILN_NO_KEY;
  if (count < 2)
    return;
  for (uint32_t i = 1; i + 1 < count; i++)
    if (!is_recent_call (completion, entry->thread, keys[i], keys[i + 1]))
      {
        kiln_id_map_prefetch (&completion->frame_ids, keys[i], entry->thread);
        new_callees[n_new++] = i;
      }

  uint32_t outermost = intern_frame (completion, batch, entry, count - 1);
  if (entry->cut != KILN_CUT_STACK_SIZE)
    add_caller (completion, outermost, entry->cut);
  for (uint32_t index = count - 1, id = outermost; n_new-- > 0;)
    {
      uint32_t caller = new_callees[n_new] + 1u == index
                            ? id
                            : intern_frame (completion, batch, entry, new_callees[n_new] + 1);

      index = new_callees[n_new];
      id = intern_frame (completion, batch, entry, index);
      add_caller (completion, id, caller);
    }
}

/* Returns: the path of @chain, which is stored only once. */
static KilnSpan
add_path (KilnCompletion *completion, const KilnBatchEntry *entry, const KilnCallChain *chain)
{
  GArray *paths = completion->paths;
  KilnSpan span = { paths->len, chain->count };
  uint64_t hash = 0;

  g_array_set_size (paths, span.first + span.count);

  uint32_t *path = &g_array_index (paths, uint32_t, span.first);
  kiln_stack_interner_add_addresses (completion->interner, &entry->memory, chain, entry->jit_time,
                                     path);
  for (uint32_t i = 0; i < span.count; i++)
    hash = (hash + path[i]) * UINT64_C (0x9e3779b97f4a7c15) + (hash >> 32);

  uint32_t first = kiln_id_map_intern (&completion->path_starts, hash, span.count, span.first);
  if (first != span.first
      && memcmp (path, &g_array_index (paths, uint32_t, first), span.count * sizeof *path) == 0)
    {
      g_array_set_size (paths, span.first);
      span.first = first;
    }
  return span;
}

bool
kiln_completion_put_off (KilnCompletion *completion,
                         const KilnBatch *batch,
                         const KilnBatchEntry *entry,
                         const KilnCallChain *chain,
                         uint32_t sample)
{
  if (entry->cut != KILN_CUT_STACK_SIZE || entry->frames.count < 2
      || completion->paths->len > G_MAXINT32)
    return false;

  const uint64_t *outermost = batch->keys + entry->frames.first + entry->frames.count - 1;
  CutStack cut = { .sample = sample, .has_keyless = *outermost == KILN_NO_KEY };
  cut.frame =
      kiln_id_map_lookup (&completion->frame_ids, *(outermost - cut.has_keyless), entry->thread);
  if (cut.frame == KILN_NONE)
    return false;
  cut.path = add_path (completion, entry, chain);
  g_array_append_val (completion->cut_stacks, cut);
  return true;
}

static const KilnStack *
get_stack (const KilnCompletion *completion, uint32_t stack)
{
  return &g_array_index (completion->builder->stacks, KilnStack, stack);
}

static bool
is_inferred (const KilnCompletion *completion, uint32_t stack)
{
  return stack != KILN_NONE
         && g_array_index (completion->builder->addresses, KilnAddress,
                           get_stack (completion, stack)->address)
                .inferred;
}

/* Finding the callers of frames. */
typedef struct
{
  KilnCompletion *completion;
  uint32_t cut_root;
  GArray *pending; /* uint32_t: frames whose callers are being sought */
  GArray *common;  /* uint32_t: addresses */
} Search;

/* Returns: what both @a and @b allow. One that just ends earlier contradicts nothing. */
static Callers
reconcile (Search *search, Callers a, Callers b)
{
  const KilnCompletion *completion = search->completion;
  uint32_t left = a.stack, right = b.stack, stack = search->cut_root;

  if (left == right)
    return (Callers){ left, a.depth, a.disputed || b.disputed };
  g_array_set_size (search->common, 0);
  for (; is_inferred (completion, left) && is_inferred (completion, right)
         && get_stack (completion, left)->address == get_stack (completion, right)->address;
       left = get_stack (completion, left)->parent, right = get_stack (completion, right)->parent)
    g_array_append_val (search->common, get_stack (completion, left)->address);
  if (left == search->cut_root)
    return a.disputed ? a : b;
  if (right == search->cut_root)
    return b.disputed ? b : a;
  for (uint32_t i = search->common->len; i-- > 0;)
    stack = kiln_profile_builder_intern_stack (completion->builder, stack,
                                               g_array_index (search->common, uint32_t, i));
  return (Callers){ stack, search->common->len, true };
}

/* Returns: the frame @id and its callers, which have been sought. */
static Callers
add_inferred_frame (Search *search, uint32_t id)
{
  KilnProfileBuilder *builder = search->completion->builder;
  const Frame *frame = get_frame (search->completion, id);

  if (id < KILN_N_CUTS)
    return (Callers){ kiln_stack_interner_add_cut (search->completion->interner, id), 0, false };

  /* Only a damaged recording makes a frame its own caller. */
  if (frame->callers.stack == BEING_SOUGHT)
    return (Callers){ search->cut_root, 0, true };

  Callers callers = frame->callers;
  if (callers.depth == MAX_INFERRED_FRAMES)
    callers = (Callers){ kiln_stack_interner_add_cut (search->completion->interner, KILN_CUT_DEPTH),
                         0, true };
  callers.stack = kiln_profile_builder_intern_stack (
      builder, callers.stack, kiln_profile_builder_intern_inferred (builder, frame->address));
  callers.depth++;
  return callers;
}

static const Caller *
get_next_caller (const KilnCompletion *completion, const Caller *caller)
{
  return caller->next == KILN_NONE
             ? NULL
             : &g_array_index (completion->other_callers, Caller, caller->next);
}

/* Callers may differ in their registers alone, so it is their addresses that must agree. */
static Callers
join_callers (Search *search, const Frame *frame)
{
  Callers callers = { .stack = search->cut_root };

  for (const Caller *caller = &frame->caller; caller && caller->frame != KILN_NONE;
       caller = get_next_caller (search->completion, caller))
    callers = reconcile (search, callers, add_inferred_frame (search, caller->frame));
  return callers;
}

/* Returns: the stack of the callers of the frame @id. */
static uint32_t
seek_callers (Search *search, uint32_t id)
{
  const KilnCompletion *completion = search->completion;
  GArray *pending = search->pending;

  for (g_array_append_val (pending, id); pending->len > 0;)
    {
      Frame *frame = get_frame (completion, g_array_index (pending, uint32_t, pending->len - 1));

      if (frame->callers.stack != NOT_SOUGHT)
        {
          if (frame->callers.stack == BEING_SOUGHT)
            frame->callers = join_callers (search, frame);
          g_array_set_size (pending, pending->len - 1);
          continue;
        }
      frame->callers.stack = BEING_SOUGHT;
      for (const Caller *caller = &frame->caller; caller && caller->frame != KILN_NONE;
           caller = get_next_caller (completion, caller))
        if (get_frame (completion, caller->frame)->callers.stack == NOT_SOUGHT)
          g_array_append_val (pending, caller->frame);
    }
  return get_frame (completion, id)->callers.stack;
}

void
kiln_completion_find_callers (KilnCompletion *completion)
{
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  g_autoptr (GArray) common = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  Search search = { completion, KILN_NONE, pending, common };

  if (completion->cut_stacks->len > 0)
    search.cut_root = kiln_stack_interner_add_cut (completion->interner, KILN_CUT_STACK_SIZE);
  for (uint32_t i = 0; i < completion->cut_stacks->len; i++)
    {
      CutStack *cut = &g_array_index (completion->cut_stacks, CutStack, i);

      cut->callers = seek_callers (&search, cut->frame);
      if (!cut->has_keyless)
        continue;

      uint32_t recorded = kiln_profile_builder_intern_inferred (
          completion->builder, g_array_index (completion->paths, uint32_t, cut->path.first));
      cut->callers =
          cut->callers != KILN_NONE && get_stack (completion, cut->callers)->address == recorded
              ? get_stack (completion, cut->callers)->parent
              : search.cut_root;
    }
  drop_frames (completion);
}

void
kiln_completion_set_stacks (KilnCompletion *completion)
{
  KilnProfileBuilder *builder = completion->builder;
  const uint32_t *paths = (const uint32_t *) completion->paths->data;
  g_autofree uint32_t *stacks = g_new (uint32_t, KILN_MAX_CHAIN);
  const CutStack *last = &(CutStack){ 0 };

  for (uint32_t i = 0; i < completion->cut_stacks->len; i++)
    {
      const CutStack *cut = &g_array_index (completion->cut_stacks, CutStack, i);
      const uint32_t *path = paths + cut->path.first;
      uint32_t limit = cut->callers == last->callers ? MIN (cut->path.count, last->path.count) : 0;
      uint32_t shared = 0;

      while (shared < limit && path[shared] == paths[last->path.first + shared])
        shared++;
      memcpy (stacks + shared, path + shared, (cut->path.count - shared) * sizeof *path);
      kiln_stack_index_intern (builder->stack_index, shared ? stacks[shared - 1] : cut->callers,
                               stacks + shared, cut->path.count - shared);
      g_array_index (builder->samples, KilnSample, cut->sample).stack = stacks[cut->path.count - 1];
      last = cut;
    }
  g_clear_pointer (&completion->paths, g_array_unref);
}
