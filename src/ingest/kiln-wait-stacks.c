#include "ingest/kiln-derive-private.h"
#include "ingest/kiln-wait-kind.h"

/* Waits whose lengths have the same logarithm to base 4 are alike. Those of 16 ms and more matter
 * singly, and so borrow no stack. */
#define N_LENGTH_CLASSES 12
#define MAX_NAMES 64

struct _KilnWaitStacks
{
  KilnProfileBuilder *builder;
  KilnIdMap converted; /* by stack and system call */
  KilnIdMap preempted; /* by stack and the mark of inference */
  KilnIdMap ends;      /* by caller, and kind with the mark of inference */
  KilnIdMap wakers;    /* by stack, and whether it was in a softirq */
  uint32_t kind_addresses[KILN_WAIT_NONE + 1];
};

KilnWaitStacks *
kiln_wait_stacks_new (KilnProfileBuilder *builder)
{
  KilnWaitStacks *self = g_new0 (KilnWaitStacks, 1);

  self->builder = builder;
  memset (self->kind_addresses, 0xff, sizeof self->kind_addresses);
  return self;
}

void
kiln_wait_stacks_free (KilnWaitStacks *self)
{
  kiln_id_map_clear (&self->converted);
  kiln_id_map_clear (&self->preempted);
  kiln_id_map_clear (&self->ends);
  kiln_id_map_clear (&self->wakers);
  g_free (self);
}

static KilnStack
get_stack (const KilnWaitStacks *self, uint32_t stack)
{
  return g_array_index (self->builder->stacks, KilnStack, stack);
}

static KilnAddress *
get_address (const KilnWaitStacks *self, uint32_t address)
{
  return &g_array_index (self->builder->addresses, KilnAddress, address);
}

static const KilnAddress *
get_leaf (const KilnWaitStacks *self, uint32_t stack)
{
  return get_address (self, get_stack (self, stack).address);
}

static uint32_t
add_kind_address (KilnWaitStacks *self, KilnWaitKind kind)
{
  KilnProfileBuilder *builder = self->builder;
  KilnBinary binary = { .name = "[waiting]", .path = "[waiting]", .kind = KILN_BINARY_TRUNCATED };
  g_autofree char *name = g_strdup_printf (
      "[%s]", kind == KILN_WAIT_NONE ? "not sampled" : kiln_wait_kind_get_name (kind));

  if (builder->wait_binary == KILN_NONE)
    {
      builder->wait_binary = builder->binaries->len;
      g_array_append_val (builder->binaries, binary);
    }

  KilnFunction function = { .name = kiln_profile_builder_add_text (builder, name),
                            .binary = builder->wait_binary,
                            .kind = KILN_CODE_UNKNOWN,
                            .library = binary.name };
  uint32_t address = kiln_profile_builder_intern_address (builder, builder->wait_binary, kind);
  get_address (self, address)->symbol = builder->functions->len;
  get_address (self, address)->frame =
      kiln_profile_builder_intern_frame (builder, KILN_NONE, builder->functions->len);
  g_array_append_val (builder->functions, function);
  return address;
}

/* Returns: @caller, which may be KILN_NONE, with the frame of @kind on it. */
static uint32_t
add_end (KilnWaitStacks *self, uint32_t caller, KilnWaitKind kind, bool inferred)
{
  uint32_t tag = 2 * kind + inferred, stack = kiln_id_map_lookup (&self->ends, caller, tag);

  if (G_LIKELY (stack != KILN_NONE))
    return stack;
  if (self->kind_addresses[kind] == KILN_NONE)
    self->kind_addresses[kind] = add_kind_address (self, kind);

  uint32_t address = self->kind_addresses[kind];
  if (inferred)
    address = kiln_profile_builder_intern_inferred (self->builder, address);
  return kiln_id_map_intern (&self->ends, caller, tag,
                             kiln_profile_builder_intern_stack (self->builder, caller, address));
}

static bool
is_in_kernel (const KilnWaitStacks *self, uint32_t stack)
{
  KilnBinaryKind kind =
      g_array_index (self->builder->binaries, KilnBinary, get_leaf (self, stack)->binary).kind;

  return kind == KILN_BINARY_KERNEL || kind == KILN_BINARY_KERNEL_MODULE || kind == KILN_BINARY_BPF;
}

static const char *
get_name (const KilnWaitStacks *self, uint32_t function)
{
  return g_array_index (self->builder->functions, KilnFunction, function).name;
}

/* Returns: the user's part of @stack. Of a kernel thread's, it is the part outside the scheduler,
 * which may be KILN_NONE. */
static uint32_t
find_call (const KilnWaitStacks *self, uint32_t stack)
{
  uint32_t outside = stack;

  for (; stack != KILN_NONE && is_in_kernel (self, stack); stack = get_stack (self, stack).parent)
    if (strstr (get_name (self, get_leaf (self, stack)->symbol), "schedule"))
      outside = get_stack (self, stack).parent;
  if (stack != KILN_NONE)
    return stack;
  /* A lone frame is where the kernel took the sample. */
  return outside != KILN_NONE && get_stack (self, outside).parent != KILN_NONE ? outside
                                                                               : KILN_NONE;
}

static void
list_names (const KilnWaitStacks *self, uint32_t stack, GPtrArray *kernel, GPtrArray *user)
{
  const KilnFrame *frames = (const KilnFrame *) self->builder->frames->data;

  for (; stack != KILN_NONE && user->len < MAX_NAMES; stack = get_stack (self, stack).parent)
    for (uint32_t frame = get_leaf (self, stack)->frame; frame != KILN_NONE;
         frame = frames[frame].host)
      g_ptr_array_add (is_in_kernel (self, stack) ? kernel : user,
                       (gpointer) get_name (self, frames[frame].function));
}

uint32_t
kiln_wait_stacks_convert (KilnWaitStacks *self, uint32_t stack, uint32_t syscall)
{
  uint32_t converted = kiln_id_map_lookup (&self->converted, stack, syscall);

  if (G_LIKELY (converted != KILN_NONE))
    return converted;

  g_autoptr (GPtrArray) kernel = g_ptr_array_new (), user = g_ptr_array_new ();
  list_names (self, stack, kernel, user);

  KilnWaitKind kind = kiln_wait_kind_guess (
      kernel,
      syscall == KILN_NONE ? NULL : kiln_profile_builder_get_field_text (self->builder, syscall),
      user);
  return kiln_id_map_intern (&self->converted, stack, syscall,
                             add_end (self, find_call (self, stack), kind, false));
}

static uint32_t
convert_preempted (KilnWaitStacks *self, uint32_t stack, bool inferred)
{
  uint32_t converted = kiln_id_map_lookup (&self->preempted, stack, inferred);

  return converted != KILN_NONE ? converted
                                : kiln_id_map_intern (&self->preempted, stack, inferred,
                                                      add_end (self, find_call (self, stack),
                                                               KILN_WAIT_PREEMPTED, inferred));
}

uint32_t
kiln_wait_stacks_get_ready (KilnWaitStacks *self, uint32_t wait_stack)
{
  return add_end (self, get_stack (self, wait_stack).parent, KILN_WAIT_PREEMPTED,
                  get_leaf (self, wait_stack)->inferred);
}

uint32_t
kiln_wait_stacks_get_unsampled (KilnWaitStacks *self)
{
  return add_end (self, KILN_NONE, KILN_WAIT_NONE, false);
}

/* A softirq runs on any thread, but a packet to this machine is delivered inside the sender's
 * call. */
static bool
is_sending (const KilnWaitStacks *self, uint32_t stack)
{
  bool receives = false;
  for (; stack != KILN_NONE && is_in_kernel (self, stack); stack = get_stack (self, stack).parent)
    {
      const char *name = get_name (self, get_leaf (self, stack)->symbol);

      if (strstr (name, "irq_exit"))
        return false;
      if (strstr (name, "queue_xmit"))
        return receives;
      receives |= strstr (name, "net_rx_action") != NULL;
    }
  return false;
}

static void
assign_waker (KilnWaitStacks *self, KilnWait *wait, bool in_softirq)
{
  /* The map holds a stack plus two; 1 is a waker without one, and 0 is no waker. */
  uint32_t stack = wait->waker_stack, known = kiln_id_map_lookup (&self->wakers, stack, in_softirq);

  if (known == KILN_NONE)
    known = kiln_id_map_intern (
        &self->wakers, stack, in_softirq,
        in_softirq && !is_sending (self, stack) ? 0 : find_call (self, stack) + 2);
  wait->waker_stack = known == 0 ? KILN_NONE : known - 2;
  if (known == 0)
    wait->waker_thread = KILN_NONE;
}

/* The latest stacks that a wait may borrow. */
typedef struct
{
  uint32_t *by_thread; /* for each class of length, and then for preemption */
  KilnIdMap by_waker;  /* by its stack and the name of the woken thread, to a stack plus one */
} Lenders;

static uint32_t *
get_thread_lenders (const Lenders *lenders, uint32_t thread)
{
  return lenders->by_thread + (size_t) thread * (N_LENGTH_CLASSES + 1);
}

/* Returns: (nullable): where the stack for the blocked @wait is kept, plus one. */
static uint32_t *
find_lender (Lenders *lenders, const KilnSample *wait, uint32_t waker_stack)
{
  uint32_t class = (g_bit_storage (wait->period) - 1) / 2;

  if (class >= N_LENGTH_CLASSES)
    return NULL;
  if (waker_stack == KILN_NONE)
    return get_thread_lenders (lenders, wait->thread) + class;
  kiln_id_map_intern (&lenders->by_waker, waker_stack, wait->comm, 0);
  return &kiln_id_map_probe (&lenders->by_waker, waker_stack, wait->comm)->id;
}

/* A wait without a sample takes the stack of the nearest earlier (or else later) one that is like
 * it: ended by the same code, or else of the same thread and of like length. A preempted thread
 * takes that of its nearest running sample. */
static void
borrow_stacks (KilnWaitStacks *self, KilnDerivation *derivation, bool backwards)
{
  Lenders lenders = { g_new0 (uint32_t, (size_t) derivation->n_threads * (N_LENGTH_CLASSES + 1)) };
  uint32_t n_waits = derivation->waits->len, n_samples = derivation->n_samples;

  for (uint32_t step = 0, n_passed = 0; step < n_waits; step++)
    {
      uint32_t index = backwards ? n_waits - 1 - step : step;
      KilnSample *wait = &g_array_index (derivation->waits, KilnSample, index);
      bool is_preempted = g_array_index (derivation->clues, KilnWaitClues, index).is_preempted;

      for (; is_preempted && n_passed < n_samples; n_passed++)
        {
          const KilnSample *sample =
              &derivation->samples[backwards ? n_samples - 1 - n_passed : n_passed];

          if (backwards ? sample->time < wait->time : sample->time > wait->time)
            break;
          if (derivation->signs[sample->event] == KILN_SIGN_RUNS)
            get_thread_lenders (&lenders, sample->thread)[N_LENGTH_CLASSES] = sample->stack + 1;
        }

      uint32_t *lender =
          is_preempted
              ? get_thread_lenders (&lenders, wait->thread) + N_LENGTH_CLASSES
              : find_lender (&lenders, wait,
                             g_array_index (self->builder->waits, KilnWait, index).waker_stack);
      if (lender && *lender != 0 && wait->stack == KILN_NONE)
        wait->stack = is_preempted
                          ? convert_preempted (self, *lender - 1, true)
                          : add_end (self, get_stack (self, *lender - 1).parent,
                                     (KilnWaitKind) get_leaf (self, *lender - 1)->offset, true);
      else if (lender && !is_preempted && wait->stack != KILN_NONE
               && !get_leaf (self, wait->stack)->inferred)
        *lender = wait->stack + 1;
    }
  g_free (lenders.by_thread);
  kiln_id_map_clear (&lenders.by_waker);
}

void
kiln_wait_stacks_assign (KilnWaitStacks *self, KilnDerivation *derivation, bool repair)
{
  KilnSample *waits = (KilnSample *) derivation->waits->data;
  const KilnWaitClues *clues = (const KilnWaitClues *) derivation->clues->data;
  bool lacks_stacks = false;

  for (uint32_t i = 0; i < derivation->waits->len; i++)
    {
      KilnWait *wait = &g_array_index (self->builder->waits, KilnWait, i);

      if (wait->waker_thread != KILN_NONE)
        assign_waker (self, wait, clues[i].woken_in_softirq);
      if (waits[i].stack == KILN_NONE)
        lacks_stacks = true;
      else if (clues[i].is_preempted)
        waits[i].stack = convert_preempted (self, waits[i].stack, false);
      else
        waits[i].stack = kiln_wait_stacks_convert (self, waits[i].stack, clues[i].syscall);
    }
  for (int backwards = 0; repair && lacks_stacks && backwards < 2; backwards++)
    borrow_stacks (self, derivation, backwards);
  for (uint32_t i = 0; lacks_stacks && i < derivation->waits->len; i++)
    if (waits[i].stack == KILN_NONE)
      waits[i].stack = add_end (
          self, KILN_NONE, clues[i].is_preempted ? KILN_WAIT_PREEMPTED : KILN_WAIT_OTHER, false);
}
