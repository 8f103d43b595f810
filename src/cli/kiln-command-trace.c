#include <inttypes.h>
#include <math.h>

#include "analysis/kiln-format.h"
#include "analysis/kiln-names.h"
#include "annotate/kiln-trace.h"
#include "cli/kiln-cli-code.h"

static void
write_address (KilnJson *json, const char *key, uint64_t address)
{
  g_autofree char *text = g_strdup_printf ("0x%" PRIx64, address);

  kiln_json_text (json, key, text);
}

static double
get_cycles (const KilnBlock *block)
{
  return block->branch && block->branch->cycles ? (double) block->branch->cycles : NAN;
}

static void
write_block (KilnCli *cli, const KilnTrace *trace, const KilnBlock *block)
{
  g_autofree char *flags = kiln_block_format_flags (block);
  KilnJson *json = &cli->json;

  kiln_json_open (json, NULL, '{');
  write_address (json, "start", cli->profile->addresses[block->start].address);
  write_address (json, "end", cli->profile->addresses[block->end].address);
  kiln_json_count (json, "instructions", block->instructions.count);
  kiln_json_number (json, "cycles", get_cycles (block));
  kiln_json_count (json, "total_cycles", block->total_cycles);
  kiln_json_number (json, "ipc", block->ipc);
  kiln_json_text (json, "flags", flags);
  kiln_json_flag (json, "ends_in_branch", block->branch);
  kiln_json_flag (json, "gap", block->gap);
  kiln_json_open (json, "code", '[');
  for (uint32_t i = 0; i < block->instructions.count; i++)
    {
      const KilnTracedInstruction *instruction = &g_array_index (
          trace->instructions, KilnTracedInstruction, block->instructions.first + i);

      kiln_json_open (json, NULL, '{');
      write_address (json, "address", instruction->address);
      kiln_json_text (json, "text", instruction->text);
      kiln_json_close (json, '}');
    }
  kiln_json_close (json, ']');
  kiln_json_close (json, '}');
}

static void
write_json (KilnCli *cli, const KilnTrace *trace, uint32_t number, const KilnSample *sample)
{
  kiln_json_open (&cli->json, NULL, '{');
  kiln_json_count (&cli->json, "sample", number);
  if (sample->time != KILN_NO_TIME)
    kiln_json_count (&cli->json, "time", sample->time);
  kiln_json_open (&cli->json, "blocks", '[');
  for (uint32_t i = 0; i < trace->blocks->len; i++)
    write_block (cli, trace, &g_array_index (trace->blocks, KilnBlock, i));
  kiln_json_close (&cli->json, ']');
  kiln_json_close (&cli->json, '}');
}

static void
put_block (const KilnCli *cli,
           KilnTable *table,
           const KilnTrace *trace,
           const KilnBlock *block,
           uint32_t number)
{
  const KilnAddress *start = &cli->profile->addresses[block->start];
  const KilnFunction *symbol = &cli->profile->functions[start->symbol];
  g_autofree char *flags = kiln_block_format_flags (block);
  uint32_t n_rows = MAX (block->instructions.count, 1);

  for (uint32_t i = 0; i < n_rows; i++)
    {
      const KilnTracedInstruction *instruction =
          block->gap ? NULL
                     : &g_array_index (trace->instructions, KilnTracedInstruction,
                                       block->instructions.first + i);
      g_autofree char *text =
          instruction ? kiln_format_instruction (instruction->text, instruction->target_name)
                      : g_strdup_printf ("⋮ %s", block->gap);
      bool timed = i + 1 == n_rows && !isnan (get_cycles (block));

      kiln_table_put_count (table, number);
      kiln_table_put (table, (KilnCell){ i > 0 && cli->format != KILN_FORMAT_CSV,
                                         .text = symbol->name, .code = symbol });
      kiln_table_put_count (table, instruction ? instruction->address : start->address);
      kiln_table_put_text (table, text);
      kiln_table_put_text (table, i + 1 == n_rows ? flags : NULL);
      if (timed)
        {
          kiln_table_put_count (table, block->branch->cycles);
          kiln_table_put_count (table, block->total_cycles);
          kiln_table_put_number (table, block->ipc);
        }
      for (int j = 0; j < 3 && !timed; j++)
        kiln_table_put_empty (table);
    }
}

static void
print_table (KilnCli *cli, const KilnTrace *trace, uint32_t number, const KilnSample *sample)
{
  g_autofree char *thread = kiln_format_thread (&cli->profile->threads[sample->thread]);
  g_autofree char *name =
      kiln_name_shorten (cli->profile
                             ->functions[kiln_analysis_get_function_at (
                                 cli->analysis, cli->profile->stacks[sample->stack].address)]
                             .name);
  KilnTable *table = kiln_table_new ();

  kiln_table_add_column (table, KILN_COLUMN_ID, "sample", NULL);
  kiln_table_add_column (table, KILN_COLUMN_NAME, "function", _ ("Function"));
  kiln_table_add_column (table, KILN_COLUMN_ADDRESS, "address", _ ("Address"));
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "text", _ ("Assembly"));
  kiln_table_add_column (table, KILN_COLUMN_TEXT, "flags", _ ("Branch"));
  kiln_table_add_column (table, KILN_COLUMN_COUNT, "cycles", _ ("Cycles"));
  kiln_table_add_column (table, KILN_COLUMN_COUNT, "total_cycles", _ ("Total"));
  kiln_table_add_column (table, KILN_COLUMN_NUMBER, "ipc", _ ("IPC"));
  for (uint32_t i = 0; i < trace->blocks->len; i++)
    put_block (cli, table, trace, &g_array_index (trace->blocks, KilnBlock, i), number);
  kiln_cli_print (cli, _ ("Sample %u, in %s, on thread %s"), number, name, thread);
  kiln_cli_print_table (cli, NULL, table, 0);
  kiln_cli_print_gap (cli);
}

bool
kiln_command_trace (KilnCli *cli, GError **error)
{
  g_autofree char *syntax_name = NULL;
  int chosen = G_MININT, max_blocks = 0;
  const GOptionEntry entries[] = {
    { "sample", 0, 0, G_OPTION_ARG_INT, &chosen,
      N_ ("Show only this of the selected samples; 0 is the first"), N_ ("N") },
    { "max-blocks", 0, 0, G_OPTION_ARG_INT, &max_blocks,
      N_ ("Show only the newest blocks of each sample"), N_ ("N") },
    KILN_CLI_SYNTAX_ENTRY (syntax_name),
    G_OPTION_ENTRY_NULL,
  };
  KilnSyntax syntax;
  uint32_t function;

  if (!kiln_cli_parse (cli, entries, KILN_CLI_MAY_HAVE_OPERAND, error)
      || !kiln_cli_parse_syntax (syntax_name, &syntax, error))
    return false;
  if (max_blocks < 0 || (chosen < 0 && chosen != G_MININT))
    return kiln_cli_misused (error, _ ("--sample and --max-blocks cannot be negative."));
  if (!kiln_cli_load_branches (cli, &function, error))
    return false;

  g_autoptr (GArray) samples = kiln_trace_list_samples (cli->analysis, function);
  if (chosen >= (int64_t) samples->len)
    return kiln_cli_misused (
        error,
        ngettext ("There is no sample %d: %u is selected, and the first is 0.",
                  "There is no sample %d: %u are selected, and the first is 0.", samples->len),
        chosen, samples->len);
  if (!kiln_cli_begin (cli, error))
    return false;

  g_autoptr (KilnCodebase) codebase = kiln_codebase_new (cli->profile, &cli->load_options.paths);
  kiln_cli_print_totals (cli);
  if (cli->format == KILN_FORMAT_JSON)
    kiln_json_open (&cli->json, "samples", '[');
  for (uint32_t i = MAX (chosen, 0);
       i < (chosen < 0 ? samples->len : chosen + 1U) && !ferror (cli->output->stream); i++)
    {
      uint32_t sample = g_array_index (samples, uint32_t, i);
      g_autoptr (KilnTrace) trace = kiln_trace_new (codebase, sample, max_blocks, syntax);

      (cli->format == KILN_FORMAT_JSON ? write_json : print_table) (cli, trace, i,
                                                                    &cli->profile->samples[sample]);
    }
  if (cli->format == KILN_FORMAT_JSON)
    kiln_json_close (&cli->json, ']');
  return true;
}
