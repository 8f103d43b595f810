/* Holds a source file against what the program says about it. */
#include "analysis/kiln-names.h"
#include "annotate/kiln-source.h"

#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$"
#define LONGEST_BLOCK 2000 /* lines */

static bool
is_word_character (char c)
{
  return c && strchr (WORD_CHARACTERS, c);
}

/* Fortran, Ada and Pascal ignore case. Returns: (nullable): what follows @word in @text. */
static const char *
find_word (const char *text, const char *word)
{
  for (const char *hit = text; *word && (hit = strcasestr (hit, word)); hit++)
    if ((hit == text || !is_word_character (hit[-1])) && !is_word_character (hit[strlen (word)]))
      return hit + strlen (word);
  return NULL;
}

/* Returns: (transfer full): the last word of the name, which its definition has; "" for a lambda.
 */
static char *
get_defined_word (const KilnFunction *function)
{
  g_autofree char *label = kiln_function_shorten (function);
  const char *end = label + strlen (label), *start = end;

  while (start > label && is_word_character (start[-1]))
    start--;
  return g_strdup (g_ascii_isdigit (*start) || strstr (label, "operator") ? "" : start);
}

static uint32_t
measure_indent (const KilnSource *self, uint32_t number, char *first)
{
  g_autofree char *text = kiln_source_get_line (self, number);
  size_t indent = text ? strspn (text, " ") : 0;

  *first = text ? text[indent] : '\0';
  return indent;
}

uint32_t
kiln_source_find_block_end (const KilnSource *self, uint32_t first)
{
  char start;
  uint32_t indent = measure_indent (self, first, &start), last = first;

  for (uint32_t i = first + 1; i <= MIN (kiln_source_count_lines (self), first + LONGEST_BLOCK);
       i++)
    {
      bool is_inside = measure_indent (self, i, &start) > indent;

      if (start && !is_inside && !strchr ("{)#", start))
        return start == '}' ? i : last;
      last = is_inside && start ? i : last;
    }
  return last;
}

/* Returns: the first line after @after where @word follows a keyword or a type, and so is defined.
 */
static uint32_t
find_defining_line (const KilnSource *self, uint32_t after, const char *word, bool is_python)
{
  g_autofree char *escaped = g_regex_escape_string (word, -1);
  g_autofree char *pattern =
      g_strdup_printf (is_python ? "^ *(async +)?(def|class) +%s\\b"
                                 : "^ *(?!return|new|else|throw)([\\w.@]+(<.*>)?(\\[\\])* +|<.*> "
                                   "+)+%s\\b *(\\([^;]*$|\\(.*\\) *\\{|[^;=(]*\\{)",
                       escaped);
  g_autoptr (GRegex) regex = g_regex_new (pattern, 0, 0, NULL);

  for (uint32_t i = after + 1; regex && i <= kiln_source_count_lines (self); i++)
    {
      g_autofree char *text = kiln_source_get_line (self, i);

      if (strstr (text, word) && g_regex_match (regex, text, 0, NULL))
        return i;
    }
  return 0;
}

uint32_t
kiln_source_find_definition (const KilnSource *self, const KilnFunction *function)
{
  bool is_python = function->language == KILN_LANGUAGE_PYTHON;
  g_autofree char *label = g_strndup (function->name, strcspn (function->name, " ("));
  g_auto (GStrv) words = g_strsplit_set (label, ".$", -1);
  uint32_t line = g_str_equal (label, "<symbolizer>");

  /* Each class or function is sought after the one around it. Java's packages are not found. */
  for (char **word = words; *word; word++)
    {
      uint32_t found =
          **word && **word != '<' ? find_defining_line (self, line, *word, is_python) : line;

      if (!found && (is_python || !word[1]))
        return 0;
      line = found ? found : line;
    }
  return line;
}

typedef struct
{
  uint32_t n_in_place, n_moved;
} Definitions;

/* Looks whether the sampled functions of the file stand where they did. A macro or an attribute on
 * the line may define a function without naming it. */
static Definitions
check_definitions (const KilnSource *self, const KilnProfile *profile)
{
  Definitions result = { 0 };

  for (uint32_t i = 0; i < profile->n_functions; i++)
    {
      const KilnFunction *function = &profile->functions[i];

      if (!function->file || !g_str_equal (function->file, self->path))
        continue;
      if (function->language != KILN_LANGUAGE_NATIVE && !function->line)
        {
          result.n_in_place += kiln_source_find_definition (self, function) > 0;
          continue;
        }

      g_autofree char *word = get_defined_word (function);
      g_autofree char *text = kiln_source_get_line (self, function->line);
      if (!text)
        result.n_moved += function->line > 0;
      else if (find_word (text, word)
               || (!*word && function->language != KILN_LANGUAGE_NATIVE && strchr (text, '(')))
        result.n_in_place++;
      else if (function->language == KILN_LANGUAGE_NATIVE && !strpbrk (text, "(#!%")
               && (!g_ascii_isupper (*g_strstrip (text)) || strpbrk (text, G_CSET_a_2_z))
               && find_word (g_bytes_get_data (self->contents, NULL), word))
        result.n_moved++;
    }
  return result;
}

static bool
has_source_name (const char *path)
{
  static const char endings[] =
      " c h cc cpp cxx c++ hh hpp hxx h++ inl inc ipp tcc tpp ixx cppm cu cuh m mm y l s rs go d "
      "zig "
      "swift nim pyx f for f77 f90 f95 f03 f08 adb ads pas pp lpr py js mjs cjs ts java ";
  const char *dot = strrchr (kiln_path_get_file_name (path), '.');
  g_autofree char *word = g_strdup_printf (" %s ", dot ? dot + 1 : "");

  return dot ? strcasestr (endings, word) : strstr (path, "/include/");
}

static bool
has_md5 (GBytes *contents, const uint8_t *expected)
{
  g_autofree char *actual = g_compute_checksum_for_bytes (G_CHECKSUM_MD5, contents);
  g_autofree char *text = kiln_build_id_format (expected, KILN_MD5_SIZE);

  return g_str_equal (actual, text);
}

/* A script is read when it runs, so its date is held against the recording's. */
static bool
is_newer (const KilnSource *self, const KilnProfile *profile, const KilnBinary *binary)
{
  int64_t time = binary->code_time;
  struct stat status;

  if (binary->kind == KILN_BINARY_JIT && profile->recording.path
      && stat (profile->recording.path, &status) == 0)
    time = kiln_timespec_to_ns (status.st_mtim);
  return time != 0 && stat (self->found_path, &status) == 0
         && kiln_timespec_to_ns (status.st_mtim) > time;
}

void
kiln_source_judge (
    KilnSource *self, KilnCodebase *codebase, uint32_t binary, uint64_t address, bool is_packed)
{
  g_autoptr (GRecMutexLocker) locker = kiln_codebase_lock (codebase);
  const KilnProfile *profile = codebase->profile;
  const KilnCode *code = profile->binaries[binary].found == KILN_FOUND_DEBUG_INFO
                             ? kiln_codebase_get_current (codebase, binary)
                             : NULL;
  KilnSourceFacts facts =
      code ? kiln_symbolizer_describe_source (code->symbolizer, address, self->path)
           : (KilnSourceFacts){ 0 };

  if (facts.md5)
    {
      self->is_compiled = has_md5 (self->contents, facts.md5);
      self->state = self->is_compiled ? KILN_SOURCE_FOUND : KILN_SOURCE_CHANGED;
      return;
    }

  Definitions definitions = check_definitions (self, profile);
  bool differs = definitions.n_moved > 0 || facts.last_line > kiln_source_count_lines (self);
  bool is_archive = profile->recording.unpacked_dir;

  self->is_only_newer =
      !differs && !is_archive && is_newer (self, profile, &profile->binaries[binary]);
  self->state = differs || self->is_only_newer ? KILN_SOURCE_CHANGED
                : is_archive && !is_packed     ? KILN_SOURCE_UNVERIFIED
                                               : KILN_SOURCE_FOUND;
  self->is_compiled = self->state == KILN_SOURCE_FOUND && definitions.n_in_place > 0
                      && has_source_name (self->found_path);
}
