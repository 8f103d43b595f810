#include "symbols/kiln-die-name.h"

#include <dwarf.h>

#include "symbols/kiln-demangle.h"

#define MAX_REFERENCES 16
#define MAX_NESTING 64

GHashTable *
kiln_die_children_cache_new (void)
{
  return g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
}

Dwarf_Die
kiln_die_find_declaration (Dwarf_Die *die)
{
  Dwarf_Die current = *die, next;
  Dwarf_Attribute attribute;

  for (int i = 0; i < MAX_REFERENCES; i++)
    {
      if (!dwarf_attr (&current, DW_AT_abstract_origin, &attribute)
          && !dwarf_attr (&current, DW_AT_specification, &attribute))
        break;
      if (!dwarf_formref_die (&attribute, &next))
        break;
      current = next;
    }
  return current;
}

const char *
kiln_die_get_mangled_name (Dwarf_Die *die)
{
  Dwarf_Attribute attribute;
  const char *name = dwarf_formstring (dwarf_attr_integrate (die, DW_AT_linkage_name, &attribute));

  if (!name)
    name = dwarf_formstring (dwarf_attr_integrate (die, DW_AT_MIPS_linkage_name, &attribute));
  return name && kiln_name_is_mangled (name) ? name : NULL;
}

/* DIEs have no link to their parent, but one lies between its parent and the parent's sibling.
 * Returns: (nullable): the child of @parent that is or holds @target. */
static Dwarf_Die *
find_child_towards (Dwarf_Die *parent, const Dwarf_Die *target, GHashTable *cache)
{
  GArray *children = g_hash_table_lookup (cache, parent->addr);
  Dwarf_Die child;

  if (!children)
    {
      children = g_array_new (FALSE, FALSE, sizeof (Dwarf_Die));
      for (int status = dwarf_child (parent, &child); status == 0;
           status = dwarf_siblingof (&child, &child))
        g_array_append_val (children, child);
      g_hash_table_insert (cache, parent->addr, children);
    }

  uint32_t low = 0, high = children->len;
  while (low < high)
    {
      uint32_t middle = low + (high - low) / 2;

      if ((const char *) g_array_index (children, Dwarf_Die, middle).addr
          <= (const char *) target->addr)
        low = middle + 1;
      else
        high = middle;
    }
  return low ? &g_array_index (children, Dwarf_Die, low - 1) : NULL;
}

static char *qualify (Dwarf_Die *die, GHashTable *cache, int depth);

static void
append_scope (GString *text, Dwarf_Die *scope, bool is_call_operator, GHashTable *cache, int depth)
{
  const char *name = dwarf_diename (scope);
  g_autofree char *function = NULL;

  switch (dwarf_tag (scope))
    {
    case DW_TAG_namespace:
      g_string_append_printf (text, "%s::", name ? name : "(anonymous namespace)");
      break;
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
      g_string_append_printf (text, "%s::",
                              name               ? name
                              : is_call_operator ? "{lambda}"
                                                 : "{unnamed type}");
      break;
    case DW_TAG_subprogram:
      function = qualify (scope, cache, depth + 1);
      g_string_printf (text, "%s::", function ? function : "{unnamed}");
      break;
    default:
      break;
    }
}

static char *
qualify (Dwarf_Die *die, GHashTable *cache, int depth)
{
  Dwarf_Die declaration = kiln_die_find_declaration (die), unit;
  const char *name = dwarf_diename (die);

  if (!name || depth > 2 || !dwarf_diecu (&declaration, &unit, NULL, NULL))
    return g_strdup (name);

  GString *text = g_string_new (NULL);
  Dwarf_Die *scope = &unit;
  for (int i = 0; i < MAX_NESTING && (scope = find_child_towards (scope, &declaration, cache))
                  && scope->addr != declaration.addr;
       i++)
    append_scope (text, scope, g_str_has_prefix (name, "operator()"), cache, depth);
  g_string_append (text, name);
  return g_string_free (text, FALSE);
}

char *
kiln_die_qualify_name (Dwarf_Die *die, GHashTable *children_cache)
{
  return qualify (die, children_cache, 0);
}
