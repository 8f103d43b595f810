#include "ingest/kiln-field-reader.h"

#include <event-parse.h>
#include <linux/perf_event.h>
#include <pd-tracing.h>
#include <seccomp.h>

#include "ingest/kiln-data-source.h"
#include "ingest/kiln-events.h"
#include "profile/kiln-array.h"

#define MAX_FIELDS 128
#define MAX_ARRAY_LENGTH 16
#define MAX_FORMAT_BYTES 16384
#define MAX_SHOWN_BYTES 256
#define REGISTERS_ABI_32 1
#define MEMO_BITS 8

typedef enum
{
  SOURCE_NOTHING,
  SOURCE_NUMBER, /* these four are in the raw bytes */
  SOURCE_STRING,
  SOURCE_BYTES,
  SOURCE_SYSCALL,
  SOURCE_ADDRESS,
  SOURCE_MAPPING,
  SOURCE_PHYSICAL_ADDRESS,
  SOURCE_WEIGHT, /* the offset and size are in bits */
  SOURCE_DATA_SOURCE,
  SOURCE_DATA_SOURCE_PART, /* the offset is a KilnDataSourcePart */
} Source;

typedef struct
{
  KilnField field;
  Source source;
  uint32_t offset, size;
  bool is_dynamic;  /* the bytes there tell where the value is, and its length */
  bool is_relative; /* to their own end */
} Column;

/* Programs repeat themselves, and samples with the same raw bytes share their values. */
typedef struct
{
  uint32_t size; /* 0 while it is unused */
  uint32_t first_value;
  uint8_t raw[120];
} Memo;

struct _KilnFieldReader
{
  KilnProfileBuilder *builder;
  const PdInfo *info;
  KilnSpan *fields;
  GArray *columns; /* Column */
  bool reads_raw, is_placed;
  KilnIdMap texts; /* of system calls and data sources */
  GString *scratch;
  Memo *memos;
};

static bool
has_format (const PdEvent *event)
{
  return event->sample_type & PD_SAMPLE_RAW
         && (event->type == PD_TYPE_TRACEPOINT || kiln_event_is_packed (event));
}

bool
kiln_event_has_data_address (const PdEvent *event)
{
  /* With --call-graph dwarf, perf asks every event for one. */
  bool is_fault = event->config == PERF_COUNT_SW_PAGE_FAULTS
                  || event->config == PERF_COUNT_SW_PAGE_FAULTS_MIN
                  || event->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ;
  bool counts_code =
      event->type == PD_TYPE_HARDWARE && (uint32_t) event->config <= PERF_COUNT_HW_INSTRUCTIONS;

  return event->sample_type & PD_SAMPLE_ADDR && event->type != PD_TYPE_TRACEPOINT
         && (event->type == PD_TYPE_SOFTWARE
                 ? is_fault
                 : !counts_code || !(event->sample_type & PD_SAMPLE_STACK_USER));
}

static bool
has_weight (const PdEvent *event)
{
  return event->sample_type & (PD_SAMPLE_WEIGHT | PD_SAMPLE_WEIGHT_STRUCT)
         && event->type != PD_TYPE_TRACEPOINT;
}

bool
kiln_event_may_have_fields (const PdEvent *event)
{
  return has_format (event) || kiln_event_has_data_address (event) || has_weight (event);
}

static void
add_column (KilnFieldReader *self, const char *name, KilnFieldType type, Column column)
{
  if (type != KILN_FIELD_TEXT && g_str_equal (name, KILN_SYSCALL_FIELD))
    name = "syscall_nr";
  column.field.name = kiln_profile_builder_add_text (self->builder, name);
  column.field.type = type;
  if (self->columns->len < MAX_FIELDS)
    g_array_append_val (self->columns, column);
}

static bool
is_number_size (uint32_t size)
{
  return size == 1 || size == 2 || size == 4 || size == 8;
}

static void
add_raw_columns (KilnFieldReader *self, const struct tep_format_field *field, bool is_needed)
{
  Column column = { .field.is_needed = is_needed,
                    .source = SOURCE_NUMBER,
                    .offset = field->offset,
                    .size = field->size,
                    .is_dynamic = field->flags & TEP_FIELD_IS_DYNAMIC,
                    .is_relative = field->flags & TEP_FIELD_IS_RELATIVE };
  KilnFieldType type = field->flags & TEP_FIELD_IS_POINTER  ? KILN_FIELD_ADDRESS
                       : field->flags & TEP_FIELD_IS_SIGNED ? KILN_FIELD_SIGNED
                                                            : KILN_FIELD_UNSIGNED;
  uint32_t length = field->flags & TEP_FIELD_IS_ARRAY ? field->arraylen : 0;
  uint32_t element = length ? column.size / length : 0;

  if (!column.is_dynamic && length <= MAX_ARRAY_LENGTH && element > 1 && is_number_size (element))
    for (column.size = element; length-- > 0; column.offset += element)
      {
        g_autofree char *name =
            g_strdup_printf ("%s[%u]", field->name, (column.offset - field->offset) / element);

        add_column (self, name, type, column);
      }
  else if (!(field->flags & TEP_FIELD_IS_ARRAY) && !column.is_dynamic
           && is_number_size (column.size))
    add_column (self, field->name, type, column);
  else
    {
      /* libtraceevent takes an array of u8, such as a network address, for a string too. */
      column.source = strstr (field->type, "char") && !strstr (field->type, "unsigned")
                          ? SOURCE_STRING
                          : SOURCE_BYTES;
      add_column (self, field->name, KILN_FIELD_TEXT, column);
    }
}

static void
add_format (KilnFieldReader *self, const struct tep_event *format, const char *event_name)
{
  bool is_waking = strstr (event_name, "sched_wak");
  bool is_syscall =
      g_str_has_prefix (format->name, "sys_enter") || g_str_has_prefix (format->name, "sys_exit");

  for (const struct tep_format_field *field = format->format.fields; field; field = field->next)
    {
      if (is_syscall && field == format->format.fields && is_number_size (field->size))
        add_column (
            self, KILN_SYSCALL_FIELD, KILN_FIELD_TEXT,
            (Column){ .field.is_needed = true, SOURCE_SYSCALL, field->offset, field->size });
      add_raw_columns (self, field,
                       g_str_equal (field->name, KILN_SYSCALL_FIELD)
                           || g_str_has_prefix (field->name, "common_")
                           || (is_waking && g_str_equal (field->name, "pid")));
    }
  /* They tell a waker from an interrupt, and the host's id of a thread in a container. */
  for (const struct tep_format_field *field = format->format.common_fields; field;
       field = field->next)
    if ((is_waking && g_str_equal (field->name, "common_flags"))
        || (g_str_has_prefix (format->name, "sched_") && g_str_equal (field->name, "common_pid")))
      add_raw_columns (self, field, true);
}

static void
parse_format (KilnFieldReader *self, const PdEvent *event)
{
  GBytes *data = self->info->tracing_data;
  char *packed =
      data ? pd_tracing_data_find_format (data, PD_FIRST_PACKED_FORMAT + event->index) : NULL;
  g_autofree char *text = packed || !data || event->type != PD_TYPE_TRACEPOINT
                              ? packed
                              : pd_tracing_data_find_format (data, event->config);
  const char *end = text ? strstr (text, "\nprint fmt:") : NULL;

  if (!end || end - text > MAX_FORMAT_BYTES)
    return;

  /* How to print the event is a small program, which is not needed. */
  g_autofree char *layout = g_strdup_printf ("%.*s\nprint fmt: \"\"\n", (int) (end - text), text);
  struct tep_handle *tep = tep_alloc ();
  struct tep_event *format = NULL;

  tep_set_long_size (tep, sizeof (uint64_t));
  if (tep_parse_format (tep, &format, layout, strlen (layout), "") == 0)
    add_format (self, format, packed && event->name ? event->name : format->name);
  tep_free (tep);
}

static void
add_memory_columns (KilnFieldReader *self, const PdEvent *event)
{
  if (kiln_event_has_data_address (event))
    {
      add_column (self, "addr", KILN_FIELD_ADDRESS, (Column){ .source = SOURCE_ADDRESS });
      add_column (self, "mapping", KILN_FIELD_TEXT, (Column){ .source = SOURCE_MAPPING });
    }
  if (event->sample_type & PD_SAMPLE_PHYS_ADDR)
    add_column (self, "phys_addr", KILN_FIELD_ADDRESS,
                (Column){ .source = SOURCE_PHYSICAL_ADDRESS });
  if (event->sample_type & PD_SAMPLE_WEIGHT_STRUCT)
    {
      add_column (self, "weight", KILN_FIELD_UNSIGNED, (Column){ { 0 }, SOURCE_WEIGHT, 0, 32 });
      add_column (self, "ins_lat", KILN_FIELD_UNSIGNED, (Column){ { 0 }, SOURCE_WEIGHT, 32, 16 });
      add_column (self, "retire_lat", KILN_FIELD_UNSIGNED,
                  (Column){ { 0 }, SOURCE_WEIGHT, 48, 16 });
    }
  else if (has_weight (event))
    add_column (self, "weight", KILN_FIELD_UNSIGNED, (Column){ { 0 }, SOURCE_WEIGHT, 0, 64 });
  if (!(event->sample_type & PD_SAMPLE_DATA_SRC) || event->type == PD_TYPE_SOFTWARE)
    return;
  add_column (self, "data_src", KILN_FIELD_ADDRESS, (Column){ .source = SOURCE_DATA_SOURCE });
  for (KilnDataSourcePart part = 0; part < KILN_N_DATA_SOURCE_PARTS; part++)
    add_column (self, kiln_data_source_part_get_name (part), KILN_FIELD_TEXT,
                (Column){ { 0 }, SOURCE_DATA_SOURCE_PART, part });
}

KilnFieldReader *
kiln_field_reader_new (KilnProfileBuilder *builder,
                       const PdInfo *info,
                       const PdEvent *event,
                       KilnSpan *fields)
{
  KilnFieldReader *self = g_new (KilnFieldReader, 1);

  *self = (KilnFieldReader){ builder,
                             info,
                             fields,
                             g_array_new (FALSE, FALSE, sizeof (Column)),
                             has_format (event),
                             .scratch = g_string_new (NULL) };
  if (self->reads_raw)
    parse_format (self, event);
  self->reads_raw = self->columns->len > 0;
  if (!self->reads_raw && (kiln_event_has_data_address (event) || has_weight (event)))
    add_memory_columns (self, event);
  return self;
}

void
kiln_field_reader_free (KilnFieldReader *self)
{
  g_array_unref (self->columns);
  kiln_id_map_clear (&self->texts);
  g_string_free (self->scratch, TRUE);
  g_free (self->memos);
  g_free (self);
}

/* Makes the columns those of the profile's event, which an earlier recording may have set. */
static void
place_columns (KilnFieldReader *self)
{
  g_autoptr (GArray) own = self->columns;
  GArray *fields = self->builder->fields;

  if (self->fields->count == 0)
    {
      *self->fields = (KilnSpan){ fields->len, own->len };
      for (uint32_t i = 0; i < own->len; i++)
        g_array_append_val (fields, g_array_index (own, Column, i).field);
    }
  self->columns = g_array_new (FALSE, FALSE, sizeof (Column));
  for (uint32_t i = 0; i < self->fields->count; i++)
    {
      Column placed = { g_array_index (fields, KilnField, self->fields->first + i) };

      for (const Column *column = (Column *) own->data; column < (Column *) own->data + own->len;
           column++)
        if (g_str_equal (column->field.name, placed.field.name)
            && (column->field.type == KILN_FIELD_TEXT) == (placed.field.type == KILN_FIELD_TEXT))
          placed = *column;
      g_array_append_val (self->columns, placed);
    }
  self->is_placed = true;
}

static inline uint64_t
read_number (PdBytes raw, const Column *column, bool is_signed, bool swap)
{
  uint64_t value = 0;
  unsigned spare = 64 - 8 * column->size;

  if (G_UNLIKELY ((uint64_t) column->offset + column->size > raw.size))
    return 0;
  if (G_LIKELY (spare == 0))
    memcpy (&value, raw.data + column->offset, sizeof value);
  else
    memcpy (&value, raw.data + column->offset, column->size);
  value = swap ? GUINT64_SWAP_LE_BE (value) : value;
  /* From here on, the number is in the highest bits. */
  if (swap == (G_BYTE_ORDER == G_BIG_ENDIAN))
    value <<= spare;
  return is_signed ? (uint64_t) ((int64_t) value >> spare) : value >> spare;
}

static uint32_t
read_text (KilnFieldReader *self, PdBytes raw, const Column *column, bool swap)
{
  uint64_t offset = column->offset, size = column->size ? column->size : raw.size;

  if (column->is_dynamic && is_number_size (column->size))
    {
      uint32_t location = read_number (raw, column, false, swap);

      offset = (location & 0xffff) + (column->is_relative ? offset + size : 0);
      size = location >> 16;
    }
  offset = MIN (offset, raw.size);
  size = MIN (size, raw.size - offset);
  g_string_truncate (self->scratch, 0);
  if (column->source == SOURCE_STRING && size > 0)
    g_string_append_len (self->scratch, (const char *) raw.data + offset, (gssize) size);
  for (size_t i = 0; column->source == SOURCE_BYTES && i < MIN (size, MAX_SHOWN_BYTES); i++)
    g_string_append_printf (self->scratch, i ? " %02x" : "%02x", raw.data[offset + i]);
  return kiln_profile_builder_intern_field_text (self->builder, self->scratch->str);
}

/* Returns: libseccomp's number for what uname calls @arch, or 0. */
static uint32_t
find_architecture (const char *arch, bool is_32_bit)
{
  if (!arch)
    return 0;
  if (g_pattern_match_simple ("i?86", arch) || (is_32_bit && g_str_equal (arch, "x86_64")))
    return SCMP_ARCH_X86;
  if (g_str_has_prefix (arch, "armv") || (is_32_bit && g_str_equal (arch, "aarch64")))
    return SCMP_ARCH_ARM;
  return seccomp_arch_resolve_name (arch);
}

static uint32_t
name_syscall (KilnFieldReader *self, int64_t number, bool is_32_bit)
{
  uint32_t text = kiln_id_map_lookup (&self->texts, number, is_32_bit);

  if (G_LIKELY (text != KILN_NONE))
    return text;

  uint32_t arch = find_architecture (self->info->arch, is_32_bit);
  g_autofree char *name = arch && number >= 0 && number <= INT_MAX
                              ? seccomp_syscall_resolve_num_arch (arch, (int) number)
                              : NULL;
  if (!name)
    name = number < 0 ? g_strdup ("") : g_strdup_printf ("syscall_%" G_GINT64_FORMAT, number);
  return kiln_id_map_intern (&self->texts, number, is_32_bit,
                             kiln_profile_builder_intern_field_text (self->builder, name));
}

static uint32_t
name_data_source (KilnFieldReader *self, uint64_t data_source, KilnDataSourcePart part)
{
  uint32_t text = kiln_id_map_lookup (&self->texts, data_source, part);
  g_autofree char *name = text == KILN_NONE ? kiln_data_source_describe (data_source, part) : NULL;

  return name ? kiln_id_map_intern (&self->texts, data_source, part,
                                    kiln_profile_builder_intern_field_text (self->builder, name))
              : text;
}

static const char *
name_mapping (const KilnAddressSpace *mappings, uint64_t address)
{
  const KilnMapping *mapping = kiln_address_space_find (mappings, address);

  if (!mapping)
    return address > INT64_MAX ? "[kernel]" : "[unknown]";
  return g_str_equal (mapping->owner, "//anon") ? "[anon]" : mapping->owner;
}

static inline uint64_t
read_value (KilnFieldReader *self,
            const Column *column,
            const PdSample *sample,
            bool swap,
            const KilnAddressSpace *mappings)
{
  switch (column->source)
    {
    case SOURCE_NUMBER:
      return read_number (sample->raw, column, column->field.type == KILN_FIELD_SIGNED, swap);
    case SOURCE_STRING:
    case SOURCE_BYTES:
      return read_text (self, sample->raw, column, swap);
    case SOURCE_SYSCALL:
      return name_syscall (self, (int64_t) read_number (sample->raw, column, true, swap),
                           sample->user_registers.abi & REGISTERS_ABI_32);
    case SOURCE_ADDRESS:
      return sample->addr;
    case SOURCE_MAPPING:
      return kiln_profile_builder_intern_field_text (self->builder,
                                                     name_mapping (mappings, sample->addr));
    case SOURCE_PHYSICAL_ADDRESS:
      return sample->phys_addr;
    case SOURCE_WEIGHT:
      return sample->weight >> column->offset & UINT64_MAX >> (64 - column->size);
    case SOURCE_DATA_SOURCE:
      return sample->data_src;
    case SOURCE_DATA_SOURCE_PART:
      return name_data_source (self, sample->data_src, column->offset);
    default:
      return column->field.type == KILN_FIELD_TEXT
                 ? kiln_profile_builder_intern_field_text (self->builder, "")
                 : 0;
    }
}

static uint32_t
add_values (KilnFieldReader *self, const PdRecord *record, const KilnAddressSpace *mappings)
{
  GArray *all_values = self->builder->field_values;
  uint32_t first = all_values->len;
  uint64_t values[MAX_FIELDS];
  PdSample sample;

  if (self->columns->len == 0 || !pd_record_parse_sample (record, &sample)
      || (self->reads_raw ? sample.raw.size <= sizeof (uint32_t) : !sample.addr && !sample.weight))
    return KILN_NONE;
  if (G_UNLIKELY (!self->is_placed))
    place_columns (self);
  for (uint32_t i = 0; i < self->columns->len; i++)
    values[i] = read_value (self, &g_array_index (self->columns, Column, i), &sample, record->swap,
                            mappings);
  g_array_append_vals (all_values, values, self->columns->len);
  if (first / KILN_MANY_ROWS != all_values->len / KILN_MANY_ROWS)
    kiln_array_use_huge_pages (all_values);
  return first;
}

static Memo *
find_memo (KilnFieldReader *self, PdBytes raw)
{
  uint64_t hash = 0, word;

  for (size_t at = 0; at + sizeof word <= raw.size; at += sizeof word)
    {
      memcpy (&word, raw.data + at, sizeof word);
      hash = hash * 33 + word;
    }
  if (!self->memos)
    self->memos = g_new0 (Memo, 1 << MEMO_BITS);
  return &self->memos[hash * UINT64_C (0x9e3779b97f4a7c15) >> (64 - MEMO_BITS)];
}

uint32_t
kiln_field_reader_read (KilnFieldReader *self,
                        const PdRecord *record,
                        const KilnAddressSpace *mappings)
{
  PdBytes raw = self->reads_raw ? pd_record_get_raw (record) : (PdBytes){ 0 };

  if (raw.size == 0 || raw.size > sizeof self->memos->raw)
    return add_values (self, record, mappings);

  Memo *memo = find_memo (self, raw);
  if (memo->size != raw.size || memcmp (memo->raw, raw.data, raw.size) != 0)
    {
      memo->size = raw.size;
      memo->first_value = add_values (self, record, mappings);
      memcpy (memo->raw, raw.data, raw.size);
    }
  return memo->first_value;
}
