#include "analysis/kiln-field-condition.h"

#include <glib/gi18n-lib.h>

#include "analysis/kiln-fields.h"
#include "profile/kiln-rows.h"

#define MAX_TERMS 200

/* A longer spelling comes before its own start. */
typedef enum
{
  EQUAL,
  UNEQUAL,
  AT_MOST,
  AT_LEAST,
  LESS,
  GREATER,
  HAS_BITS,
  MATCHES,
  ALL,
  ANY,
  NOT,
} Operator;

static const char *const spellings[] = { "==", "!=", "<=", ">=", "<", ">", "&", "~", "&&", "||" };

struct _KilnCondition
{
  Operator op;
  KilnCondition *left, *right;
  char *name, *text;
  uint64_t number;
  bool is_number, is_negative;
  uint32_t *places; /* per event */
};

typedef struct
{
  const char *next;
  uint32_t n_terms;
} Parser;

void
kiln_condition_free (KilnCondition *self)
{
  g_clear_pointer (&self->left, kiln_condition_free);
  g_clear_pointer (&self->right, kiln_condition_free);
  g_free (self->name);
  g_free (self->text);
  g_free (self->places);
  g_free (self);
}

static bool
accept (Parser *parser, const char *token)
{
  while (g_ascii_isspace (*parser->next))
    parser->next++;
  if (!g_str_has_prefix (parser->next, token))
    return false;
  parser->next += strlen (token);
  return true;
}

/* Returns: (transfer full) (nullable): a quoted text, or a run of characters that are no operator.
 */
static char *
take_word (Parser *parser)
{
  const char *quote = accept (parser, "\"") ? "\"" : accept (parser, "'") ? "'" : NULL;
  const char *start = parser->next;
  size_t length = strcspn (start, quote ? quote : " \t\n()!=<>&|~");

  parser->next += length;
  return (quote ? accept (parser, quote) : length > 0) ? g_strndup (start, length) : NULL;
}

static KilnCondition *
parse_comparison (Parser *parser)
{
  g_autoptr (KilnCondition) self = g_new0 (KilnCondition, 1);

  if (!(self->name = take_word (parser)))
    return NULL;
  while (self->op < ALL && !accept (parser, spellings[self->op]))
    self->op++;
  if (self->op == ALL || !(self->text = take_word (parser)))
    return NULL;

  const char *digits = self->text + (self->text[0] == '-');
  bool is_hexadecimal = g_str_has_prefix (digits, "0x");
  self->is_number = g_ascii_string_to_unsigned (
      digits + 2 * is_hexadecimal, is_hexadecimal ? 16 : 10, 0, UINT64_MAX, &self->number, NULL);
  self->is_negative = digits > self->text && self->number > 0;
  self->number = self->is_negative ? -self->number : self->number;
  return g_steal_pointer (&self);
}

/* Reads as much as binds at least as tightly as @level, which is ANY, ALL or NOT. */
static KilnCondition *
parse (Parser *parser, Operator level)
{
  g_autoptr (KilnCondition) self = g_new0 (KilnCondition, 1);

  self->op = level;
  if (level != NOT)
    {
      self->left = parse (parser, level == ANY ? ALL : NOT);
      if (!self->left || !accept (parser, spellings[level]))
        return g_steal_pointer (&self->left);
      return (self->right = parse (parser, level)) ? g_steal_pointer (&self) : NULL;
    }
  if (++parser->n_terms > MAX_TERMS)
    return NULL;
  if (accept (parser, "!"))
    return (self->left = parse (parser, NOT)) ? g_steal_pointer (&self) : NULL;
  if (!accept (parser, "("))
    return parse_comparison (parser);
  self->left = parse (parser, ANY);
  return self->left && accept (parser, ")") ? g_steal_pointer (&self->left) : NULL;
}

KilnCondition *
kiln_condition_new (const char *text, GError **error)
{
  Parser parser = { text };
  g_autoptr (KilnCondition) self = parse (&parser, ANY);

  if (self && accept (&parser, "") && !*parser.next)
    return g_steal_pointer (&self);
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("“%s” is no condition. Write one like %s"), text,
               "count > 100 && comm ~ \"post*\"");
  return NULL;
}

void
kiln_condition_list_fields (const KilnCondition *self, GPtrArray *names)
{
  if (self->name && !g_str_equal (self->name, "period") && !g_str_equal (self->name, "wait"))
    g_ptr_array_add (names, self->name);
  if (self->left)
    kiln_condition_list_fields (self->left, names);
  if (self->right)
    kiln_condition_list_fields (self->right, names);
}

bool
kiln_condition_check_types (const KilnCondition *self, const GPtrArray *fields, GError **error)
{
  if (!self->name)
    return kiln_condition_check_types (self->left, fields, error)
           && (!self->right || kiln_condition_check_types (self->right, fields, error));

  bool is_text = g_str_equal (self->name, "wait");
  for (uint32_t i = 0; i < fields->len; i++)
    if (g_str_equal (((const KilnField *) fields->pdata[i])->name, self->name))
      is_text = ((const KilnField *) fields->pdata[i])->type == KILN_FIELD_TEXT;
  if (is_text ? self->op <= UNEQUAL || self->op == MATCHES : self->is_number && self->op != MATCHES)
    return true;
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               is_text ? _ ("The field “%s” is text. Compare it with ==, != or ~.")
                       : _ ("The field “%s” is a number. Compare it with a whole number."),
               self->name);
  return false;
}

static bool
test_text (const KilnCondition *self, const char *text)
{
  if (self->op == MATCHES)
    return g_pattern_match_simple (self->text, text);
  return self->op <= UNEQUAL && g_str_equal (self->text, text) == (self->op == EQUAL);
}

static bool
test_number (const KilnCondition *self, uint64_t value, bool is_negative)
{
  int order = is_negative != self->is_negative ? self->is_negative - is_negative
                                               : (value > self->number) - (value < self->number);
  const bool results[] = {
    [EQUAL] = value == self->number,
    [UNEQUAL] = value != self->number,
    [AT_MOST] = order <= 0,
    [AT_LEAST] = order >= 0,
    [LESS] = order<0, [GREATER] = order> 0,
    [HAS_BITS] = (value & self->number) != 0,
    [MATCHES] = false,
  };

  return self->is_number && results[self->op];
}

static bool
test (KilnCondition *self, const KilnProfile *profile, uint32_t index)
{
  if (self->op == NOT)
    return !test (self->left, profile, index);
  if (self->op >= ALL)
    return test (self->left, profile, index) == (self->op == ALL)
               ? test (self->right, profile, index)
               : self->op == ANY;
  if (!self->places)
    self->places = kiln_fields_find (profile, self->name);

  const KilnSample *sample = &profile->samples[index];
  const uint64_t *values = kiln_profile_get_field_values (profile, index);
  uint32_t place = self->places[sample->event];
  if (place == KILN_NONE && g_str_equal (self->name, "wait"))
    return test_text (
        self, kiln_wait_kind_get_name (kiln_profile_get_wait_kind (profile, sample->stack)));
  if (place == KILN_NONE || !values)
    return g_str_equal (self->name, "period") && test_number (self, sample->period, false);

  KilnFieldType type = profile->fields[profile->events[sample->event].fields.first + place].type;
  return type == KILN_FIELD_TEXT
             ? test_text (self, profile->field_texts[values[place]])
             : test_number (self, values[place],
                            type == KILN_FIELD_SIGNED && values[place] > INT64_MAX);
}

bool *
kiln_condition_select (KilnCondition *self, const KilnProfile *profile, const bool *events)
{
  bool *selected = kiln_rows_new (bool, profile->n_samples);

  for (uint32_t i = 0; i < profile->n_samples; i++)
    selected[i] = events[profile->samples[i].event] && test (self, profile, i);
  return selected;
}
