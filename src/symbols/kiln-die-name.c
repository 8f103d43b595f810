#include "symbols/kiln-die-name.h"

#include <dwarf.h>

#include "symbols/kiln-demangle.h"

#define MAX_REFERENCES 16
#define MAX_NESTING 64
#define NO_MORE_CHILDREN UINT64_MAX

GHashTable *
kiln_die_children_cache_new (void)
{
  return g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
}

bool
kiln_die_follow (Dwarf_Die *die, unsigned name, Dwarf_Die *target)
{
  Dwarf_Attribute attribute;

  if (!dwarf_attr (die, name, &attribute))
    return false;
  if (attribute.form == DW_FORM_ref_sup4)
    attribute.form = DW_FORM_GNU_ref_alt;
  return dwarf_formref_die (&attribute, target);
}

/* Moves @die to the one that it is an instance or definition of. Returns: whether there is one. */
static bool
move_to_origin (Dwarf_Die *die)
{
  Dwarf_Die origin;

  if (!kiln_die_follow (die, DW_AT_abstract_origin, &origin)
      && !kiln_die_follow (die, DW_AT_specification, &origin))
    return false;
  *die = origin;
  return true;
}

Dwarf_Attribute *
kiln_die_get_attribute (Dwarf_Die *die, unsigned name, Dwarf_Attribute *attribute)
{
  Dwarf_Die current = *die;

  for (int i = 0; !dwarf_attr (&current, name, attribute); i++)
    if (i == MAX_REFERENCES || !move_to_origin (&current))
      return NULL;
  return attribute;
}

const char *
kiln_die_get_name (Dwarf_Die *die)
{
  Dwarf_Attribute attribute;

  return dwarf_formstring (kiln_die_get_attribute (die, DW_AT_name, &attribute));
}

Dwarf_Die
kiln_die_find_declaration (Dwarf_Die *die)
{
  Dwarf_Die current = *die;

  for (int i = 0; i < MAX_REFERENCES && move_to_origin (&current); i++)
    continue;
  return current;
}

const char *
kiln_die_get_mangled_name (Dwarf_Die *die)
{
  Dwarf_Attribute attribute;
  const char *name =
      dwarf_formstring (kiln_die_get_attribute (die, DW_AT_linkage_name, &attribute));

  if (!name)
    name = dwarf_formstring (kiln_die_get_attribute (die, DW_AT_MIPS_linkage_name, &attribute));
  return name && kiln_name_is_mangled (name) ? name : NULL;
}

uint32_t
kiln_die_get_number (Dwarf_Die *die, unsigned name)
{
  Dwarf_Attribute attribute;
  Dwarf_Word number;

  return dwarf_formudata (kiln_die_get_attribute (die, name, &attribute), &number) == 0 ? number
                                                                                        : 0;
}

/* Returns: the offsets of the children of @parent, at least up to the first that is past @target.
 */
static const GArray *
list_children (Dwarf_Die *parent, Dwarf_Off target, GHashTable *cache)
{
  GArray *offsets = g_hash_table_lookup (cache, parent->addr);
  Dwarf_Die child;
  bool more;

  if (!offsets)
    {
      offsets = g_array_new (FALSE, FALSE, sizeof (Dwarf_Off));
      g_hash_table_insert (cache, parent->addr, offsets);
      more = dwarf_child (parent, &child) == 0;
    }
  else if (g_array_index (offsets, Dwarf_Off, offsets->len - 1) > target)
    return offsets;
  else
    more = dwarf_offdie (dwarf_cu_getdwarf (parent->cu),
                         g_array_index (offsets, Dwarf_Off, offsets->len - 1), &child)
           && dwarf_siblingof (&child, &child) == 0;

  for (;; more = dwarf_siblingof (&child, &child) == 0)
    {
      Dwarf_Off offset = more ? dwarf_dieoffset (&child) : NO_MORE_CHILDREN;

      g_array_append_val (offsets, offset);
      if (!more || offset > target)
        return offsets;
    }
}

/* DIEs have no link to their parent, but one lies between its parent and the parent's sibling.
 * Moves @scope to its child that is or holds @target. Returns: whether there is one. */
static bool
descend_towards (Dwarf_Die *scope, Dwarf_Off target, GHashTable *cache)
{
  const GArray *offsets = list_children (scope, target, cache);
  uint32_t low = 0, high = offsets->len;

  while (low < high)
    {
      uint32_t middle = low + (high - low) / 2;

      if (g_array_index (offsets, Dwarf_Off, middle) <= target)
        low = middle + 1;
      else
        high = middle;
    }
  return low > 0
         && dwarf_offdie (dwarf_cu_getdwarf (scope->cu),
                          g_array_index (offsets, Dwarf_Off, low - 1), scope);
}

static char *qualify (Dwarf_Die *die, GHashTable *cache, int depth, Dwarf_Die *parent);

static void
append_scope (GString *text, Dwarf_Die *scope, bool is_call_operator, GHashTable *cache, int depth)
{
  const char *name = kiln_die_get_name (scope);
  g_autofree char *function = NULL;
  Dwarf_Die parent;

  switch (dwarf_tag (scope))
    {
    case DW_TAG_namespace:
    case DW_TAG_module:
      g_string_append_printf (text, "%s::", name ? name : "(anonymous namespace)");
      break;
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
      /* Only its place tells a lambda from the others of its function. */
      if (!name && is_call_operator)
        g_string_append_printf (text,
                                "{lambda:%u:%u}::", kiln_die_get_number (scope, DW_AT_decl_line),
                                kiln_die_get_number (scope, DW_AT_decl_column));
      else
        g_string_append_printf (text, "%s::", name ? name : "{unnamed type}");
      break;
    case DW_TAG_subprogram:
      function = qualify (scope, cache, depth + 1, &parent);
      g_string_printf (text, "%s::", function ? function : "{unnamed}");
      break;
    default:
      break;
    }
}

static char *
qualify (Dwarf_Die *die, GHashTable *cache, int depth, Dwarf_Die *parent)
{
  Dwarf_Die declaration = kiln_die_find_declaration (die), scope;
  const char *name = kiln_die_get_name (die);

  *parent = declaration;
  if (!name || depth > 2 || !dwarf_diecu (&declaration, &scope, NULL, NULL))
    return g_strdup (name);

  GString *text = g_string_new (NULL);
  for (int i = 0; i < MAX_NESTING && descend_towards (&scope, dwarf_dieoffset (&declaration), cache)
                  && scope.addr != declaration.addr;
       i++)
    {
      append_scope (text, &scope, g_str_has_prefix (name, "operator()"), cache, depth);
      *parent = scope;
    }
  g_string_append (text, name);
  return g_string_free (text, FALSE);
}

char *
kiln_die_qualify_name (Dwarf_Die *die, GHashTable *children_cache, Dwarf_Die *parent)
{
  return qualify (die, children_cache, 0, parent);
}
