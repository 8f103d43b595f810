#include "explain/kiln-roles.h"

#include "analysis/kiln-names.h"

typedef struct
{
  GPatternSpec *spec;
  uint8_t rule;
} Pattern;

struct _KilnRuleIndex
{
  GHashTable *names[KILN_N_RULE_SCOPES];
  GArray *patterns[KILN_N_RULE_SCOPES];
};

static void
clear_pattern (gpointer pattern)
{
  g_pattern_spec_free (((Pattern *) pattern)->spec);
}

KilnRuleIndex *
kiln_rule_index_new (void)
{
  KilnRuleIndex *self = g_new (KilnRuleIndex, 1);

  for (KilnRuleScope scope = 0; scope < KILN_N_RULE_SCOPES; scope++)
    {
      self->names[scope] = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
      self->patterns[scope] = g_array_new (FALSE, FALSE, sizeof (Pattern));
      g_array_set_clear_func (self->patterns[scope], clear_pattern);
    }
  for (uint8_t i = 1; kiln_rules[i].names; i++)
    {
      g_auto (GStrv) names = g_strsplit (kiln_rules[i].names, " ", -1);

      for (char **name = names; *name; name++)
        if (strpbrk (*name, "*?"))
          g_array_append_vals (self->patterns[kiln_rules[i].scope],
                               &(Pattern){ g_pattern_spec_new (*name), i }, 1);
        else
          g_hash_table_insert (self->names[kiln_rules[i].scope], g_strdup (*name),
                               GUINT_TO_POINTER (i));
    }
  return self;
}

void
kiln_rule_index_free (KilnRuleIndex *self)
{
  for (KilnRuleScope scope = 0; scope < KILN_N_RULE_SCOPES; scope++)
    {
      g_hash_table_unref (self->names[scope]);
      g_array_unref (self->patterns[scope]);
    }
  g_free (self);
}

char *
kiln_function_get_plain_name (const KilnFunction *function)
{
  static const char *const prefixes[] = { "_", "GI_", "libc_", "IO_new_", "IO_" };
  static const char *const variants[] = { "@", "_avx", "_sse", "_ssse", "_evex", "_erms", "_fma" };
  GString *name = g_string_new (NULL);
  g_autofree char *brief = kiln_function_shorten (function);
  const char *start = brief;

  if (function->language != KILN_LANGUAGE_NATIVE || function->unnamed
      || function->kind == KILN_CODE_OWN)
    return g_string_free (g_string_append (name, brief), FALSE);
  if (strstr (brief, "::"))
    {
      g_string_append (name, brief);
      g_string_replace (name, "::__cxx11::", "::", 1);
      g_string_replace (name, "::__1::", "::", 1);
      return g_string_free (name, FALSE);
    }
  for (size_t i = 0; i < G_N_ELEMENTS (prefixes);)
    if (g_str_has_prefix (start, prefixes[i]) && start[strlen (prefixes[i])])
      {
        start += strlen (prefixes[i]);
        i = 0;
      }
    else
      i++;
  g_string_append (name, start);
  for (size_t i = 0; i < G_N_ELEMENTS (variants); i++)
    {
      const char *variant = strstr (name->str + (name->len > 0), variants[i]);

      if (variant)
        g_string_truncate (name, variant - name->str);
    }
  return g_string_free (name, FALSE);
}

/* Returns: what follows the last "::" of @name. */
static const char *
get_last_part (const char *name)
{
  const char *colons = g_strrstr (name, "::");

  return colons ? colons + 2 : name;
}

/* Returns: whether @function, called @name in short, takes a constant of its own class alone. */
static bool
is_copy (const KilnFunction *function, const char *name)
{
  const char *method = get_last_part (name);
  const char *end = g_strrstr (function->name, " const&)"), *start = end;

  if (method == name || !end)
    return false;

  g_autofree char *scope = g_strndup (name, method - 2 - name);
  const char *class = get_last_part (scope);
  if (!g_str_equal (method, class) && !g_str_equal (method, "operator="))
    return false;
  for (int depth = 0; start > function->name && (depth > 0 || *start != '('); start--)
    {
      depth += (*start == '>' || *start == ')') - (*start == '<' || *start == '(');
      if (depth == 0 && *start == ',')
        return false;
    }

  g_autofree char *parameter = g_strndup (start + 1, MAX (end - start - 1, 0));
  g_autofree char *type = kiln_name_shorten (parameter);
  return g_str_equal (get_last_part (type), class);
}

/* Returns: what the table calls a special function of C++; else its short @name. */
static const char *
name_special (const KilnFunction *function, const char *name)
{
  const char *method = get_last_part (name);
  g_autofree char *constructor = g_strconcat (method, "::", method, NULL);

  if (*method == '~')
    return "(destructor)";
  if (is_copy (function, name))
    return "(copy)";
  if (g_str_equal (name, "std::operator+") && strstr (function->name, "basic_string"))
    return "(concatenation)";
  /* One in an anonymous namespace may have no parameters to tell a copy by. */
  if (function->inlined && g_str_has_suffix (function->name, constructor))
    return "(constructor)";
  return name;
}

static uint8_t
find_in_scope (const KilnRuleIndex *self, KilnRuleScope scope, const char *name)
{
  uint8_t rule = GPOINTER_TO_UINT (g_hash_table_lookup (self->names[scope], name));
  const Pattern *patterns = (const Pattern *) self->patterns[scope]->data;
  size_t length = strlen (name);

  for (uint32_t i = 0; i < self->patterns[scope]->len && !rule; i++)
    if (g_pattern_spec_match (patterns[i].spec, length, name, NULL))
      rule = patterns[i].rule;
  return rule;
}

uint8_t
kiln_rule_index_find (const KilnRuleIndex *self, const KilnFunction *function)
{
  bool is_own = function->kind == KILN_CODE_OWN || function->kind == KILN_CODE_JIT;

  if (function->unnamed || function->kind == KILN_CODE_UNKNOWN)
    return 0;

  g_autofree char *name = kiln_function_get_plain_name (function);
  if (function->kind == KILN_CODE_KERNEL)
    return find_in_scope (self, KILN_RULE_KERNEL, name);
  if (function->language != KILN_LANGUAGE_NATIVE)
    return is_own ? 0 : find_in_scope (self, KILN_RULE_SCRIPT, name);

  uint8_t rule = is_own ? 0 : find_in_scope (self, KILN_RULE_LIBRARY, name);
  return rule ? rule : find_in_scope (self, KILN_RULE_ANYWHERE, name_special (function, name));
}
