#include "analysis/kiln-ownership.h"

#include <fnmatch.h>
#include <glib/gi18n-lib.h>

#include "profile/kiln-profile-private.h"

typedef struct
{
  KilnProfile *original;
  KilnFunction *functions;
} Storage;

static void
storage_free (gpointer data)
{
  kiln_profile_unref (((Storage *) data)->original);
  g_free (((Storage *) data)->functions);
  g_free (data);
}

/* A relative pattern may start at any folder of @path: (nullable). */
static bool
fits_path (const char *pattern, const char *path)
{
  for (; path; path = pattern[0] != '/' && strchr (path, '/') ? strchr (path, '/') + 1 : NULL)
    if (g_str_equal (pattern, path) || fnmatch (pattern, path, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
      return true;
  return false;
}

static bool
fits (const KilnProfile *profile, const KilnFunction *function, const char *rule)
{
  const KilnBinary *binary = &profile->binaries[function->binary];
  /* Claiming a binary does not claim the standard library's templates in it. */
  bool goes_with_binary = rule[0] == '-' || g_str_equal (function->library, binary->name);

  return rule[0] && function->kind != KILN_CODE_UNKNOWN
         && (fits_path (rule + 1, function->library) || fits_path (rule + 1, function->file)
             || (goes_with_binary && fits_path (rule + 1, binary->path)));
}

KilnProfile *
kiln_ownership_apply (const KilnProfile *profile, const char *const *rules)
{
  KilnFunction *functions = NULL;

  for (uint32_t i = 0; rules && *rules && i < profile->n_functions; i++)
    {
      const KilnFunction *function = &profile->functions[i];
      KilnCodeKind kind = function->kind;

      for (const char *const *rule = rules; *rule; rule++)
        if (fits (profile, function, *rule))
          kind = **rule == '+'                        ? KILN_CODE_OWN
                 : function->kind == KILN_CODE_KERNEL ? KILN_CODE_KERNEL
                                                      : KILN_CODE_LIBRARY;
      if (kind != function->kind && !functions)
        functions = g_memdup2 (profile->functions, profile->n_functions * sizeof *functions);
      if (functions)
        functions[i].kind = kind;
    }
  if (!functions)
    return kiln_profile_ref (profile);

  KilnProfile tables = *profile;
  tables.functions = functions;
  return kiln_profile_new (
      &tables, g_memdup2 (&(Storage){ kiln_profile_ref (profile), functions }, sizeof (Storage)),
      storage_free);
}

const char *
kiln_ownership_find_unused (const KilnProfile *profile, const char *const *rules)
{
  for (; rules && *rules; rules++)
    {
      uint32_t i = 0;

      while (i < profile->n_functions && !fits (profile, &profile->functions[i], *rules))
        i++;
      if (i == profile->n_functions)
        return *rules + 1;
    }
  return NULL;
}

void
kiln_ownership_add_rule (GStrv *rules, const char *pattern, bool own)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *rule = g_strconcat (own ? "+" : "-", pattern, NULL);
  g_auto (GStrv) before = *rules;

  for (size_t length = strlen (rule); length > 2 && rule[length - 1] == '/';)
    rule[--length] = '\0';
  for (char **other = before; other && *other; other++)
    if (**other && !g_str_equal (*other + 1, rule + 1))
      g_strv_builder_add (builder, *other);
  g_strv_builder_add (builder, rule);
  *rules = g_strv_builder_end (builder);
}

static gboolean
add_option (const char *option, const char *value, gpointer rules, GError **error)
{
  g_autofree char *here = value[0] == '.' ? g_canonicalize_filename (value, NULL) : NULL;

  /* "./lib" is either a folder here, or how a build with a prefix map spells its sources. */
  kiln_ownership_add_rule (rules, here && g_file_test (here, G_FILE_TEST_EXISTS) ? here : value,
                           g_str_equal (option, "--own"));
  return TRUE;
}

GOptionGroup *
kiln_ownership_get_option_group (GStrv *rules)
{
  static const GOptionEntry entries[] = {
    { "own", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, add_option,
      N_ ("Count this binary, crate, package or source folder as your code"), N_ ("PATTERN") },
    { "not-own", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, add_option,
      N_ ("Count it as a library"), N_ ("PATTERN") },
    { NULL },
  };
  GOptionGroup *group =
      g_option_group_new ("own", _ ("Whose code it is:"),
                          _ ("Show the options that say which code is yours"), rules, NULL);

  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  g_option_group_add_entries (group, entries);
  return group;
}

bool
kiln_profile_has_own_scripts (const KilnProfile *profile)
{
  for (uint32_t i = 0; i < profile->n_functions; i++)
    if (profile->functions[i].kind == KILN_CODE_OWN
        && profile->functions[i].language != KILN_LANGUAGE_NATIVE)
      return true;
  return false;
}
