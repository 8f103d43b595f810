#include "explain/kiln-origins.h"

static const KilnOrigin nowhere = { KILN_NONE, KILN_NONE, KILN_NONE, .wait = KILN_WAIT_NONE };

static uint32_t
intern (KilnOrigins *self, const KilnOrigin *origin)
{
  uint32_t tag = origin->rule | (uint32_t) origin->wait << 8 | (uint32_t) origin->advice << 16
                 | (origin->left ? 1U << 24 : 0) | (origin->destroys ? 1U << 25 : 0)
                 | (origin->interrupted ? 1U << 26 : 0);
  uint32_t row = kiln_id_map_intern (&self->ids, (uint64_t) origin->address << 32 | origin->callee,
                                     tag, self->rows->len);

  if (row == self->rows->len)
    g_array_append_vals (self->rows, origin, 1);
  return row;
}

void
kiln_origins_init (KilnOrigins *self, const KilnProfile *profile)
{
  *self = (KilnOrigins){
    .profile = profile,
    .rows = g_array_new (FALSE, FALSE, sizeof (KilnOrigin)),
    .index = kiln_rule_index_new (),
    .stacks = g_new0 (uint32_t, profile->n_stacks + 1),
    .functions = g_new0 (uint16_t, profile->n_functions + 1),
    .pending = g_array_new (FALSE, FALSE, sizeof (uint32_t)),
    .frames = g_array_new (FALSE, FALSE, sizeof (uint32_t)),
  };
  intern (self, &nowhere);
}

void
kiln_origins_clear (KilnOrigins *self)
{
  g_array_unref (self->rows);
  kiln_rule_index_free (self->index);
  kiln_id_map_clear (&self->ids);
  g_free (self->stacks);
  g_free (self->functions);
  g_array_unref (self->pending);
  g_array_unref (self->frames);
}

static uint8_t
get_rule (KilnOrigins *self, uint32_t function)
{
  if (!self->functions[function])
    self->functions[function] =
        1 + kiln_rule_index_find (self->index, &self->profile->functions[function]);
  return self->functions[function] - 1;
}

static bool
is_own (KilnOrigins *self, uint32_t function)
{
  KilnCodeKind kind = self->profile->functions[function].kind;

  return (kind == KILN_CODE_OWN || kind == KILN_CODE_JIT) && get_rule (self, function) == 0;
}

static bool
holds_own_code (KilnOrigins *self, uint32_t address)
{
  const KilnFrame *frames = self->profile->frames;
  uint32_t frame = self->profile->addresses[address].frame;

  while (frame != KILN_NONE && !is_own (self, frames[frame].function))
    frame = frames[frame].host;
  return frame != KILN_NONE;
}

/* An interpreter's work is that of the lines which it runs. */
static bool
is_interpreter (const KilnProfile *profile, const KilnFunction *function)
{
  static const char *const names[] = { "python", "libpython", "node", "libnode", "libjvm" };
  const KilnBinary *binary = &profile->binaries[function->binary];
  bool found = binary->kind == KILN_BINARY_JIT;

  for (size_t i = 0; i < G_N_ELEMENTS (names); i++)
    found |= g_str_has_prefix (binary->name, names[i]);
  return found && function->language == KILN_LANGUAGE_NATIVE;
}

static void
apply_rule (KilnOrigin *origin, uint8_t rule, bool is_direct)
{
  KilnRole role = kiln_rules[rule].role, before = kiln_origin_get_role (origin);

  if (role == KILN_ROLE_DESTROY)
    origin->destroys = true;
  else if (role == KILN_ROLE_MOVE)
    {
      if (is_direct)
        origin->rule = origin->advice = rule;
    }
  /* A call that has a remedy of its own keeps the memory that it asks for. */
  else if (before == KILN_ROLE_WORK && kiln_rules[origin->rule].remedy && role <= KILN_ROLE_FAULT)
    return;
  else if (role > before && role != KILN_ROLE_IO_BYTES && role != KILN_ROLE_IO_KERNEL)
    origin->rule = origin->advice = rule;
  else if (role > before && before >= KILN_ROLE_IO_CALL)
    origin->rule = rule;
}

static void
enter (KilnOrigins *self, KilnOrigin *origin, const KilnFrame *frame, uint32_t address)
{
  const KilnFunction *functions = self->profile->functions, *function = &functions[frame->function];
  uint8_t rule = get_rule (self, frame->function);

  if (is_own (self, frame->function))
    {
      *origin = (KilnOrigin){ frame->function, address, KILN_NONE, .wait = KILN_WAIT_NONE };
      return;
    }
  origin->interrupted |= kiln_rules[rule].role == KILN_ROLE_INTERRUPT;
  if (origin->interrupted || function->kind == KILN_CODE_UNKNOWN
      || (!rule && origin->function != KILN_NONE
          && functions[origin->function].language != KILN_LANGUAGE_NATIVE
          && is_interpreter (self->profile, function)))
    return;

  bool is_direct = origin->callee == KILN_NONE && origin->function != KILN_NONE;
  if (origin->callee == KILN_NONE
      || (origin->function == KILN_NONE && function->kind != KILN_CODE_KERNEL))
    origin->callee = frame->function;
  origin->left |= frame->host == KILN_NONE || rule;
  apply_rule (origin, rule, is_direct);
}

static uint32_t
extend (KilnOrigins *self, uint32_t row, uint32_t stack)
{
  const KilnProfile *profile = self->profile;
  uint32_t address = profile->stacks[stack].address;
  KilnOrigin origin = *kiln_origins_get (self, row);

  g_array_set_size (self->frames, 0);
  for (uint32_t frame = profile->addresses[address].frame; frame != KILN_NONE;
       frame = profile->frames[frame].host)
    g_array_append_val (self->frames, frame);
  for (uint32_t i = self->frames->len; i-- > 0;)
    enter (self, &origin, &profile->frames[g_array_index (self->frames, uint32_t, i)], address);
  origin.wait = kiln_profile_get_wait_kind (profile, stack);
  return intern (self, &origin);
}

/* Returns: the outermost of @stack and its callers that takes a lock, or KILN_NONE. */
static uint32_t
find_lock_call (KilnOrigins *self, uint32_t stack)
{
  const KilnProfile *profile = self->profile;
  uint32_t found = KILN_NONE;

  for (; stack != KILN_NONE; stack = profile->stacks[stack].parent)
    if (kiln_rules[get_rule (self, profile->addresses[profile->stacks[stack].address].symbol)].role
        == KILN_ROLE_LOCK)
      found = stack;
  return found;
}

static uint32_t
follow_stack (KilnOrigins *self, uint32_t stack)
{
  const KilnStack *stacks = self->profile->stacks;
  uint32_t known = stack;

  /* The callers of the user's own code make no difference. */
  while (known != KILN_NONE && !self->stacks[known])
    {
      g_array_append_val (self->pending, known);
      known = holds_own_code (self, stacks[known].address) ? KILN_NONE : stacks[known].parent;
    }

  uint32_t row = known == KILN_NONE ? 0 : self->stacks[known] - 1;
  for (uint32_t i = self->pending->len; i-- > 0;)
    {
      uint32_t next = g_array_index (self->pending, uint32_t, i);

      row = extend (self, row, next);
      self->stacks[next] = row + 1;
    }
  g_array_set_size (self->pending, 0);
  return row;
}

uint32_t
kiln_origins_find (KilnOrigins *self, uint32_t stack)
{
  if (self->stacks[stack])
    return self->stacks[stack] - 1;

  uint32_t lock_call = kiln_profile_get_wait_kind (self->profile, stack) == KILN_WAIT_LOCK
                           ? find_lock_call (self, stack)
                           : KILN_NONE;
  if (lock_call == KILN_NONE)
    return follow_stack (self, stack);
  self->stacks[stack] = 1 + extend (self, follow_stack (self, lock_call), stack);
  return self->stacks[stack] - 1;
}

uint32_t
kiln_stack_find_marked (const KilnProfile *profile, uint32_t stack, const uint32_t *values)
{
  for (; stack != KILN_NONE; stack = profile->stacks[stack].parent)
    for (uint32_t frame = profile->addresses[profile->stacks[stack].address].frame;
         frame != KILN_NONE; frame = profile->frames[frame].host)
      if (values[profile->frames[frame].function])
        return profile->frames[frame].function;
  return KILN_NONE;
}
