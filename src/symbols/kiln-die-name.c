#include "symbols/kiln-die-name.h"

#include <dwarf.h>

#include "symbols/kiln-demangle.h"

#define MAX_REFERENCES 16
#define MAX_NESTING 64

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

static char *qualify (Dwarf_Die *die, KilnDieScanner *scanner, int depth, Dwarf_Die *parent);

static void
append_scope (
    GString *text, Dwarf_Die *scope, bool is_call_operator, KilnDieScanner *scanner, int depth)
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
      function = qualify (scope, scanner, depth + 1, &parent);
      g_string_printf (text, "%s::", function ? function : "{unnamed}");
      break;
    default:
      break;
    }
}

static char *
qualify (Dwarf_Die *die, KilnDieScanner *scanner, int depth, Dwarf_Die *parent)
{
  Dwarf_Die declaration = kiln_die_find_declaration (die), scope;
  const char *name = kiln_die_get_name (die);

  *parent = declaration;
  if (!name || depth > 2 || !dwarf_diecu (&declaration, &scope, NULL, NULL))
    return g_strdup (name);

  GString *text = g_string_new (NULL);
  for (int i = 0; i < MAX_NESTING && kiln_die_scanner_descend (scanner, &scope, &declaration)
                  && scope.addr != declaration.addr;
       i++)
    {
      append_scope (text, &scope, g_str_has_prefix (name, "operator()"), scanner, depth);
      *parent = scope;
    }
  g_string_append (text, name);
  return g_string_free (text, FALSE);
}

char *
kiln_die_qualify_name (Dwarf_Die *die, KilnDieScanner *scanner, Dwarf_Die *parent)
{
  return qualify (die, scanner, 0, parent);
}
