/* The selected stacks in the formats of other tools. Each writer follows the analysis's filters
 * and transforms, but not its percent limit, so that totals stay whole. For @stream, see
 * KilnOutput, which also notices failed writes. */
#pragma once

#include <stdio.h>

#include "analysis/kiln-diff.h"
#include "symbols/kiln-search-paths.h"

/* Stacks weigh their period, or with @by_samples their number of samples. The query's grouping
 * adds a first frame to each. */
void kiln_export_folded (const KilnAnalysis *analysis, bool by_samples, FILE *stream);
/* A profile per thread, in time order. */
void kiln_export_speedscope (const KilnAnalysis *analysis, bool by_samples, FILE *stream);
/* Gzipped, with both weights and thread labels. Binaries are opened again for their lines. */
void kiln_export_pprof (const KilnAnalysis *analysis, const KilnSearchPaths *paths, FILE *stream);

/* A comment for a pull request: the verdict and the greatest changes, or those around @row:
 * (nullable). */
void kiln_export_markdown (const KilnDiff *diff,
                           const KilnDiffRow *row,
                           bool absolute,
                           const KilnSearchPaths *paths,
                           FILE *stream);
