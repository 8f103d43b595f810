/* The two text formats of symbols: a JIT's perf-PID.map, and the kernel's kallsyms. */
#include <string.h>

#include "symbols/kiln-symbol-table.h"

#define UTF8_BOM "\xef\xbb\xbf"

/* kallsyms gives no sizes. A longer gap to the next symbol is not one function. */
#define MAX_KERNEL_FUNCTION_SIZE (256 * 1024)

static const char *
skip_blanks (const char *text)
{
  while (*text == ' ' || *text == '\t')
    text++;
  return text;
}

/* Returns: whether *@text starts with a hexadecimal number and a blank; it moves past both. */
static bool
read_hex_field (const char **text, uint64_t *value)
{
  const char *next = *text;

  if (next[0] == '0' && (next[1] == 'x' || next[1] == 'X'))
    next += 2;

  const char *first = next;
  uint64_t number = 0;
  /* Only letters have bit 6, and their low bits count from 1. */
  for (; g_ascii_isxdigit (*next); next++)
    number = number << 4 | ((*next & 0xf) + 9 * (*next >> 6));
  *value = number;
  *text = skip_blanks (next);
  return next > first && *text > next;
}

/* Returns: the line at *@text without the blanks around it, up to *@end; *@text moves past it. */
static const char *
take_line (const char **text, const char **end)
{
  const char *start =
      skip_blanks (*text + (**text == UTF8_BOM[0] && strncmp (*text, UTF8_BOM, 3) == 0 ? 3 : 0));

  *end = start + strcspn (start, "\r\n");
  *text = *end + (**end != '\0');
  while (*end > start && g_ascii_isspace ((*end)[-1]))
    --*end;
  return start;
}

void
kiln_symbol_table_add_jit_map (KilnSymbolTable *table, const char *text)
{
  while (*text)
    {
      const char *end, *field = take_line (&text, &end);
      uint64_t address, size;

      if (read_hex_field (&field, &address) && read_hex_field (&field, &size) && field < end)
        kiln_symbol_table_add (table, address, size,
                               kiln_symbol_table_keep_name (table, field, end - field),
                               KILN_RANK_SIZED);
    }
}

bool
kiln_kallsyms_next (const char **text, KilnKallsymsLine *line)
{
  while (**text)
    {
      const char *end, *field = take_line (text, &end);

      if (!read_hex_field (&field, &line->address) || end - field < 3)
        continue;
      line->type = *field;
      line->name = skip_blanks (field + 1);

      const char *bracket = end[-1] == ']' ? memchr (line->name, '[', end - line->name) : NULL;
      line->module = bracket ? bracket + 1 : end;
      line->module_length = bracket ? end - bracket - 2 : 0;
      line->name_length = bracket ? strcspn (line->name, " \t[") : (size_t) (end - line->name);
      return true;
    }
  return false;
}

static void
add_kernel_symbol (KilnSymbolTable *table, const KilnKallsymsLine *line)
{
  kiln_symbol_table_add (table, line->address, MAX_KERNEL_FUNCTION_SIZE,
                         kiln_symbol_table_keep_name (table, line->name, line->name_length),
                         (g_ascii_tolower (line->type) == 't' ? KILN_RANK_NOT_WEAK : 0)
                             | (line->type == 'T' ? KILN_RANK_GLOBAL : 0));
}

/* Returns: whether one of @wanted may start from @start up to @end. It is quick for rising
 * addresses, as *@next remembers where it was. */
static bool
may_hold (const KilnRangeIndex *wanted, uint32_t *next, uint64_t start, uint64_t end)
{
  if (!wanted || end <= start || (*next > 0 && wanted->ranges[*next - 1].start >= start))
    return true;
  while (*next < wanted->count && wanted->ranges[*next].start < start)
    ++*next;
  return *next < wanted->count && wanted->ranges[*next].start < end;
}

void
kiln_symbol_table_add_kallsyms (KilnSymbolTable *table,
                                const char *text,
                                const char *module,
                                uint64_t shift,
                                const KilnRangeIndex *wanted)
{
  size_t module_length = strlen (module);
  KilnKallsymsLine before = { 0 };
  uint32_t next = 0;

  for (KilnKallsymsLine line; kiln_kallsyms_next (&text, &line);)
    {
      char type = (char) (line.type | 0x20);

      if ((type != 't' && type != 'w') || line.name[0] == '$' || line.module_length != module_length
          || (module_length && memcmp (line.module, module, module_length) != 0))
        continue;
      line.address += shift;
      if (before.name && may_hold (wanted, &next, before.address, line.address))
        add_kernel_symbol (table, &before);
      before = line;
    }
  if (before.name)
    add_kernel_symbol (table, &before);
}
