#include "test-stacks.h"

KilnProfile *
test_load (const TestWorkspace *workspace, const char *name, const KilnLoadOptions *options)
{
  g_autofree char *path = test_workspace_path (workspace, name);
  g_autoptr (GError) error = NULL;
  const KilnLoadOptions defaults = { 0 };
  KilnProfile *profile = kiln_load (path, options ? options : &defaults, NULL, NULL, NULL, &error);

  g_assert_no_error (error);
  return profile;
}

static void
prepend_frame (GString *text, const KilnProfile *profile, uint32_t function)
{
  g_string_prepend (text, text->len ? ";" : "");
  g_string_prepend (text, profile->functions[function].name);
}

char *
test_describe_stack (const KilnProfile *profile, uint32_t stack, bool with_inlines)
{
  GString *text = g_string_new (NULL);

  for (; stack != KILN_NONE; stack = profile->stacks[stack].parent)
    {
      const KilnAddress *address = &profile->addresses[profile->stacks[stack].address];

      for (uint32_t frame = address->frame; with_inlines && frame != KILN_NONE;
           frame = profile->frames[frame].host)
        prepend_frame (text, profile, profile->frames[frame].function);
      if (!with_inlines)
        prepend_frame (text, profile, address->symbol);
    }
  return g_string_free (text, FALSE);
}

char *
test_describe_samples (const KilnProfile *profile)
{
  GString *text = g_string_new (NULL);

  for (uint32_t i = 0; i < profile->n_samples; i++)
    {
      g_autofree char *stack = test_describe_stack (profile, profile->samples[i].stack, true);
      g_string_append_printf (text, "%s%s", i ? "\n" : "", stack);
    }
  return g_string_free (text, FALSE);
}

void
test_assert_stacks (const KilnProfile *profile, const char *expected)
{
  g_autofree char *actual = test_describe_samples (profile);

  g_assert_cmpstr (actual, ==, expected);
}

uint32_t
test_count_stacks (const KilnProfile *profile, const char *pattern)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, 0, 0, NULL);
  uint32_t count = 0;

  for (uint32_t i = 0; i < profile->n_samples; i++)
    {
      g_autofree char *stack = test_describe_stack (profile, profile->samples[i].stack, true);
      count += g_regex_match (regex, stack, 0, NULL);
    }
  return count;
}

const KilnBinary *
test_find_binary (const KilnProfile *profile, const char *name)
{
  for (uint32_t i = 0; i < profile->n_binaries; i++)
    if (g_str_equal (profile->binaries[i].name, name))
      return &profile->binaries[i];
  g_error ("No binary is called %s", name);
}
