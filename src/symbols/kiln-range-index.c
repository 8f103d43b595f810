#include "symbols/kiln-range-index.h"

#include "profile/kiln-rows.h"

#define DIGIT_BITS 8
#define N_DIGITS (1u << DIGIT_BITS)
#define FEWEST_FOR_RADIX_SORT 48

void
kiln_range_index_clear (KilnRangeIndex *index)
{
  g_free (index->ranges);
  *index = (KilnRangeIndex){ 0 };
}

void
kiln_range_index_reserve (KilnRangeIndex *index, uint32_t count)
{
  index->ranges = kiln_rows_new (KilnRange, index->capacity = count);
}

void
kiln_range_index_add (KilnRangeIndex *index, uint64_t start, uint64_t end, uint32_t value)
{
  if (start >= end)
    return;
  if (index->count == index->capacity)
    index->ranges =
        kiln_rows_grow (index->ranges, index->count, &index->capacity, sizeof (KilnRange));
  index->ranges[index->count++] = (KilnRange){ start, end, value, KILN_NONE };
}

static void
insertion_sort (KilnRangeIndex *index)
{
  for (uint32_t i = 1; i < index->count; i++)
    {
      KilnRange range = index->ranges[i];
      uint32_t place = i;

      for (; place > 0 && index->ranges[place - 1].start > range.start; place--)
        index->ranges[place] = index->ranges[place - 1];
      index->ranges[place] = range;
    }
}

/* A comparison sort of a large binary's symbols would take longer than reading the recording. */
static void
radix_sort (KilnRangeIndex *index, uint64_t varying_bits)
{
  g_autofree KilnRange *spare = kiln_rows_new (KilnRange, index->capacity = index->count);

  for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS)
    {
      uint32_t next[N_DIGITS + 1] = { 0 };
      KilnRange *from = index->ranges;

      if ((varying_bits >> shift) % N_DIGITS == 0)
        continue;
      for (uint32_t i = 0; i < index->count; i++)
        next[(from[i].start >> shift) % N_DIGITS + 1]++;
      for (uint32_t digit = 0; digit < N_DIGITS; digit++)
        next[digit + 1] += next[digit];
      for (uint32_t i = 0; i < index->count; i++)
        spare[next[(from[i].start >> shift) % N_DIGITS]++] = from[i];
      index->ranges = spare;
      spare = from;
    }
}

void
kiln_range_index_sort (KilnRangeIndex *index)
{
  uint64_t varying_bits = 0;
  bool sorted = true;

  for (uint32_t i = 1; i < index->count; i++)
    {
      varying_bits |= index->ranges[i].start ^ index->ranges[0].start;
      sorted &= index->ranges[i].start >= index->ranges[i - 1].start;
    }
  if (!sorted && index->count < FEWEST_FOR_RADIX_SORT)
    insertion_sort (index);
  else if (!sorted)
    radix_sort (index, varying_bits);

  KilnRange *ranges = index->ranges;
  for (uint32_t i = 0; i < index->count; i++)
    {
      uint32_t open = i - 1;

      while (open != KILN_NONE && ranges[open].end <= ranges[i].start)
        open = ranges[open].enclosing;
      ranges[i].enclosing = open;
    }
}

uint32_t
kiln_range_index_find_below (const KilnRangeIndex *index, uint64_t address, uint32_t limit)
{
  uint32_t low = 0, high = index->count, best = KILN_NONE;

  while (low < high)
    {
      uint32_t middle = low + (high - low) / 2;

      if (index->ranges[middle].start <= address)
        low = middle + 1;
      else
        high = middle;
    }
  for (uint32_t i = low - 1; i != KILN_NONE; i = index->ranges[i].enclosing)
    {
      const KilnRange *range = &index->ranges[i];

      if (address < range->end && range->value < limit
          && (best == KILN_NONE || range->value > best))
        best = range->value;
    }
  return best;
}
