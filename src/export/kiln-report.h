/* What the page for a colleague says beside its flame graph. */
#pragma once

#include "tables/kiln-tables.h"

typedef struct
{
  char *heading;
  KilnTable *table; /* it shows the columns that have a title */
} KilnReportSection;

typedef struct
{
  char *lead;            /* one sentence: the total, or a comparison's verdict */
  GPtrArray *paragraphs; /* the findings, or a comparison's caveats */
  GArray *sections;      /* KilnReportSection */
  KilnTree *inverted;    /* NULL for a comparison */
} KilnReport;

typedef struct
{
  const KilnAnalysis *analysis;
  const KilnDiff *diff; /* (nullable) */
  bool absolute;
  bool with_arguments;
  KilnCodebase *codebase;       /* (nullable): if given, the hottest lines of source are included */
  const KilnSearchPaths *paths; /* (nullable): to the binaries, for a comparison's findings */
} KilnReportOptions;

/* Returns: (transfer full). All its text is translated and printable. */
KilnReport *kiln_report_new (KilnReportOptions options);
void kiln_report_free (KilnReport *report);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnReport, kiln_report_free)
