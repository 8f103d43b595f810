#include "unwind/kiln-hidden-caller.h"

#include "profile/kiln-id-map.h"
#include "unwind/kiln-calls.h"

#define RECENT_BITS 12
/* A function that only passes a call on, or picks among versions, is small. */
#define MAX_FORWARDER_SIZE 256
#define MAX_RESOLVER_SIZE 4096
#define MAX_SUCCESSORS 256
#define MAX_FUNCTION_SIZE (1024 * 1024)
#define X86_RETURN 0xc3

/* A place in a binary, by the address that objdump shows. */
typedef struct
{
  KilnUnwindTables *tables;
  const KilnElf *file;
  uint64_t address;
  uint64_t bias; /* added to an address of the binary, it gives the run-time one */
} Place;

typedef struct
{
  Place start;
  uint64_t end;
  bool is_resolver; /* as in KilnCallTarget */
} Function;

/* Who called a function without a frame, in the binary of the function that owns the frame. */
typedef struct
{
  uint64_t address; /* 0 if unknown */
  bool has_gap;     /* there may be more callers, inside that one */
} Answer;

typedef struct
{
  uint64_t serial, pc, return_address;
  uint64_t callers[KILN_MAX_HIDDEN_CALLERS];
  uint32_t count;
} Recent;

struct _KilnCallerFinder
{
  KilnIdMap answer_ids; /* by the two functions */
  GArray *answers;
  Recent recent[1 << RECENT_BITS];
};

KilnCallerFinder *
kiln_caller_finder_new (void)
{
  KilnCallerFinder *finder = g_new0 (KilnCallerFinder, 1);

  finder->answers = g_array_new (FALSE, FALSE, sizeof (Answer));
  return finder;
}

void
kiln_caller_finder_free (KilnCallerFinder *finder)
{
  kiln_id_map_clear (&finder->answer_ids);
  g_array_unref (finder->answers);
  g_free (finder);
}

static bool
find_place (const KilnAddressSpace *space, uint64_t address, Place *place)
{
  const KilnMapping *mapping = kiln_address_space_find (space, address);

  place->tables = mapping ? mapping->tables : NULL;
  place->file = place->tables ? kiln_unwind_tables_get_file (place->tables) : NULL;
  if (!place->file
      || !kiln_elf_offset_to_address (place->file, kiln_mapping_get_offset (mapping, address),
                                      &place->address))
    return false;
  place->bias = address - place->address;
  return true;
}

/* Finds the function of the unwind tables that has @address, in the binary of @place. */
static bool
find_function (const Place *place, uint64_t address, Function *function)
{
  KilnFrameEntry entry;

  if (!kiln_dso_find_frame_entry (kiln_unwind_tables_get_dso (place->tables), address, &entry))
    return false;
  *function = (Function){ *place, MIN (entry.end, entry.start + MAX_FUNCTION_SIZE), false };
  function->start.address = entry.start;
  return true;
}

static uint64_t
get_stub_slot (const Place *place, uint64_t address)
{
  return kiln_linkage_get_stub_slot (kiln_unwind_tables_get_linkage (place->tables), address);
}

/* Sets @target to where @call, in the binary of @from, leads. An imported function is sought only
 * in the binary of @leaf. Returns: whether that is known. */
static bool
follow (
    const Place *from, const KilnCall *call, const Place *leaf, Place *target, bool *is_resolver)
{
  uint64_t slot = call->kind == KILN_CALL_THROUGH_SLOT ? call->target
                  : call->kind == KILN_CALL_DIRECT     ? get_stub_slot (from, call->target)
                                                       : 0;
  KilnCallTarget link = { .address = call->kind == KILN_CALL_DIRECT ? call->target : 0 };

  *target = *from;
  if (slot && kiln_linkage_find_slot (kiln_unwind_tables_get_linkage (from->tables), slot, &link)
      && link.name && !link.address && leaf->tables != from->tables
      && kiln_linkage_find_export (kiln_unwind_tables_get_linkage (leaf->tables), link.name, &link))
    *target = *leaf;
  target->address = link.address;
  *is_resolver = link.is_resolver;
  return link.address != 0;
}

/* Returns: whether @call leads to the very start of a function, which @callee is set to. */
static bool
find_callee (const Place *from, const KilnCall *call, const Place *leaf, Function *callee)
{
  Place target;
  bool is_resolver;

  if (!follow (from, call, leaf, &target, &is_resolver)
      || !find_function (&target, target.address, callee))
    return false;
  callee->is_resolver = is_resolver;
  return callee->start.address == target.address;
}

static bool
is_inside (const Function *function, const Place *place, uint64_t address)
{
  return place->tables == function->start.tables && address >= function->start.address
         && address < function->end;
}

/* Returns: whether @call, in the binary of @from, enters @leaf. */
static bool
enters (const Place *from, const KilnCall *call, const Function *leaf)
{
  Place target;
  bool is_resolver;
  Function resolver;

  /* A PLT is one function to the tables, and Go calls into the middle of some. A jump by one byte
   * lands in a neighbour too often by chance. */
  if (call->kind == KILN_CALL_DIRECT && is_inside (leaf, from, call->target))
    return !call->is_jump || call->target == leaf->start.address
           || call->target - call->end + 128 > 255;
  if (!follow (from, call, &leaf->start, &target, &is_resolver)
      || target.tables != leaf->start.tables)
    return false;
  return is_resolver
             ? find_function (&target, target.address, &resolver)
                   && kiln_code_mentions (target.file, target.address,
                                          MIN (resolver.end, target.address + MAX_RESOLVER_SIZE),
                                          leaf->start.address)
             : target.address == leaf->start.address;
}

static GArray *
list_calls (const Function *function)
{
  return kiln_list_calls (function->start.file, function->start.address, function->end);
}

static bool
jumps_to (const Function *function, const Function *leaf)
{
  g_autoptr (GArray) calls = list_calls (function);

  for (uint32_t i = 0; i < calls->len; i++)
    {
      const KilnCall *call = &g_array_index (calls, KilnCall, i);

      if (call->is_jump && enters (&function->start, call, leaf))
        return true;
    }
  return false;
}

/* Returns: whether @call enters a small function that may jump on to @leaf. */
static bool
enters_forwarder (const Place *from, const KilnCall *call, const Function *leaf)
{
  Function callee;

  return find_callee (from, call, &leaf->start, &callee) && !callee.is_resolver
         && callee.end - callee.start.address <= MAX_FORWARDER_SIZE && jumps_to (&callee, leaf);
}

typedef bool (*CallTest) (const Place *from, const KilnCall *call, const Function *leaf);

/* Returns: the last byte of the one among the @calls of @caller that passes @test; the start of
 * @caller if several do; or 0. */
static uint64_t
find_call (const Function *caller, const GArray *calls, const Function *leaf, CallTest test)
{
  uint64_t found = 0;

  for (uint32_t i = 0; i < calls->len; i++)
    {
      const KilnCall *call = &g_array_index (calls, KilnCall, i);

      if (call->is_jump || !test (&caller->start, call, leaf))
        continue;
      if (found)
        return caller->start.address;
      found = call->end - 1;
    }
  return found;
}

static bool
is_indirect (const Place *from, const KilnCall *call, const Function *leaf)
{
  KilnCallTarget link;

  return call->kind == KILN_CALL_INDIRECT
         || (call->kind == KILN_CALL_THROUGH_SLOT
             && !kiln_linkage_find_slot (kiln_unwind_tables_get_linkage (from->tables),
                                         call->target, &link));
}

static bool
enters_other_binary (const Place *from, const KilnCall *call, const Function *leaf)
{
  Place target;
  bool is_resolver;

  return follow (from, call, &leaf->start, &target, &is_resolver) && target.tables != from->tables;
}

/* @called is the function that was called from the frame's return address. It still has the frame,
 * unless it has jumped on to another function. */
static Answer
find_answer (const Function *called, const Function *leaf)
{
  const Place *start = &called->start;
  g_autoptr (GArray) calls = list_calls (called);
  uint64_t found = find_call (called, calls, leaf, enters);
  bool may_have_left = false;

  for (uint32_t i = 0, n_successors = 0; i < calls->len; i++)
    {
      const KilnCall *jump = &g_array_index (calls, KilnCall, i);
      Function successor;

      if (!jump->is_jump)
        continue;
      if (!find_callee (start, jump, start, &successor))
        {
          may_have_left |=
              jump->kind == KILN_CALL_THROUGH_SLOT || get_stub_slot (start, jump->target);
          continue;
        }
      if (++n_successors > MAX_SUCCESSORS)
        return (Answer){ 0, true };
      /* A part that the compiler split off, such as .cold, keeps the frame and sets none up. */
      if (!kiln_code_sets_frame_pointer (start->file, successor.start.address, successor.end))
        continue;
      may_have_left = true;

      g_autoptr (GArray) its_calls = list_calls (&successor);
      uint64_t other = find_call (&successor, its_calls, leaf, enters);
      if (other && found && other != found)
        return (Answer){ 0, true };
      found = other ? other : found;
    }
  if (!found)
    found = find_call (called, calls, leaf, enters_forwarder);
  if (found)
    return (Answer){ found, false };
  if (may_have_left || !kiln_code_sets_frame_pointer (start->file, start->address, called->end))
    return (Answer){ 0, true };

  /* A library that keeps no frame pointers may have any number of calls under way. */
  return (Answer){ start->address, !find_call (called, calls, leaf, is_indirect)
                                       || find_call (called, calls, leaf, enters_other_binary) };
}

static uintptr_t
identify (const Function *function)
{
  return (uintptr_t) kiln_elf_read_address (function->start.file, function->start.address).data;
}

static Answer
recall_answer (KilnCallerFinder *finder, const Function *called, const Function *leaf)
{
  uint32_t next = finder->answers->len;
  uint32_t id = kiln_id_map_intern (&finder->answer_ids, identify (called), identify (leaf), next);

  if (id == next)
    {
      Answer answer = find_answer (called, leaf);

      g_array_append_val (finder->answers, answer);
    }
  return g_array_index (finder->answers, Answer, id);
}

static uint32_t
find_callers (KilnCallerFinder *finder,
              const KilnAddressSpace *space,
              uint64_t pc,
              uint64_t return_address,
              uint64_t callers[KILN_MAX_HIDDEN_CALLERS])
{
  const KilnMapping *mapping = kiln_address_space_find (space, return_address - 1);
  Place here, outer;
  Function leaf, called;

  /* Where the chain is broken, it shows no false call. */
  if (!mapping || !find_place (space, pc, &here))
    return 0;
  callers[0] = KILN_GAP_ADDRESS;
  if (!find_place (space, return_address - 1, &outer))
    return 1;

  KilnCall call = kiln_call_before (outer.file, outer.address + 1);
  if (call.kind == KILN_CALL_NONE)
    return kiln_unwind_tables_get_rule (outer.tables,
                                        kiln_mapping_get_offset (mapping, return_address - 1))
        ->is_signal_frame;
  if (!find_function (&here, here.address, &leaf))
    return 1;
  /* The kernel may have added the caller itself. */
  if (enters (&outer, &call, &leaf))
    return 0;
  if (!find_callee (&outer, &call, &here, &called) || called.is_resolver)
    return 1;

  Answer answer = recall_answer (finder, &called, &leaf);
  callers[answer.has_gap] = answer.address + called.start.bias;
  return answer.has_gap + (answer.address != 0);
}

uint32_t
kiln_caller_finder_find (KilnCallerFinder *finder,
                         const KilnAddressSpace *space,
                         uint64_t pc,
                         uint64_t return_address,
                         uint64_t callers[KILN_MAX_HIDDEN_CALLERS])
{
  Recent *recent =
      &finder->recent[kiln_id_map_hash (pc, return_address) % G_N_ELEMENTS (finder->recent)];

  if (recent->serial != space->serial || recent->pc != pc
      || recent->return_address != return_address)
    {
      *recent = (Recent){ .serial = space->serial, .pc = pc, .return_address = return_address };
      recent->count = find_callers (finder, space, pc, return_address, recent->callers);
    }
  memcpy (callers, recent->callers, sizeof recent->callers);
  return recent->count;
}

/* Returns: whether the code at @place, in the function @symbol, has set no frame pointer, or has
 * put its caller's back. */
static bool
is_frameless (const Place *place, const KilnSymbol *symbol)
{
  bool is_returning =
      place->file->header.e_machine != EM_AARCH64
      && kiln_bytes_get (kiln_elf_read_address (place->file, place->address), 0, 1, false)
             == X86_RETURN;

  return is_returning
         || !(strstr (symbol->name, ".cold")
              || kiln_code_sets_frame_pointer (place->file, symbol->address, place->address));
}

bool
kiln_is_return_from_frameless (const KilnAddressSpace *space, uint64_t pc, uint64_t return_address)
{
  Place here, outer;

  if (!find_place (space, return_address - 1, &outer) || !find_place (space, pc, &here))
    return false;

  KilnCall call = kiln_call_before (outer.file, outer.address + 1);
  const KilnSymbol *symbol =
      call.target ? kiln_unwind_tables_find_symbol (here.tables, here.address) : NULL;
  if (!symbol || !is_frameless (&here, symbol))
    return false;

  Function function = { here, symbol->address + symbol->size, false };
  function.start.address = symbol->address;
  return enters (&outer, &call, &function);
}

bool
kiln_is_return_from_other (const KilnAddressSpace *space, uint64_t pc, uint64_t return_address)
{
  Place here, outer;
  Function function;

  /* A runtime's own code passes frames among its stubs, and no call tells how. */
  if (!find_place (space, return_address - 1, &outer) || !find_place (space, pc, &here)
      || !find_function (&outer, outer.address, &function))
    return false;

  const KilnSymbol *symbol = kiln_unwind_tables_find_symbol (here.tables, here.address);
  KilnCall call = kiln_call_before (outer.file, outer.address + 1);
  return symbol ? is_frameless (&here, symbol)
                : find_callee (&outer, &call, &here, &function) && !function.is_resolver
                      && !get_stub_slot (&function.start, function.start.address);
}
