#include "test-sampling.h"

void
test_sample_instructions (TestSynthetic *file, const TestWorkspace *workspace, const char *labels)
{
  g_autofree char *text = test_workspace_output (
      workspace,
      "objdump -d --no-show-raw-insn reference | awk '/>:$/ { on = /<(%s)>/ } on && /^ / && "
      "!/nop|xchg|int3/ { print $1 }' | tr -d : | tee addresses",
      labels);

  test_synthetic_begin (file, workspace, NULL, 0);
  test_synthetic_map_program (file, "program");
  for (char *next = text; *next; next++)
    test_synthetic_hit (file, g_ascii_strtoull (next, &next, 16));
}

const KilnFunction *
test_find_function (const KilnProfile *profile, const char *name)
{
  const KilnFunction *found = NULL;
  uint32_t count = 0;

  for (uint32_t i = 0; i < profile->n_functions; i++)
    if (g_str_equal (profile->functions[i].name, name))
      {
        found = &profile->functions[i];
        count++;
      }
  for (uint32_t i = 0; i < profile->n_functions && count != 1; i++)
    g_printerr ("Has: %s\n", profile->functions[i].name);
  if (count != 1)
    g_error ("%u functions are called %s", count, name);
  return found;
}
