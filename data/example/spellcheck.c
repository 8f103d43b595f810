/* A toy spelling checker: the program behind Kiln's example recording.
 *
 * It makes up a dictionary and pages of text, and counts the words that are not in the dictionary.
 * It uses no library, so that the recording holds nothing but this file. It has one fault to find.
 */
#include <stddef.h>
#include <stdint.h>

#define N_ENTRIES 512
#define N_PAGES 8000
#define PAGE_SIZE 8000

/* Keeps a function out of its callers, as if it were in a source file of its own. */
#define CALLED __attribute__ ((noipa))
#define INLINED inline __attribute__ ((always_inline))

typedef struct
{
  uint64_t entries[N_ENTRIES]; /* each at the place that its hash gives */
} Dictionary;

static Dictionary english;
static char page[PAGE_SIZE];
static uint32_t seed = 1;

static INLINED uint32_t
next_random (void)
{
  seed = seed * 1664525 + 1013904223;
  return seed >> 16;
}

static INLINED uint64_t
hash_word (const char *letters, int length)
{
  uint64_t hash = 0;

  for (int i = 0; i < length; i++)
    hash = (hash * 31 + letters[i]) % 1000003;
  return hash;
}

static CALLED void
load_dictionary (void)
{
  for (int i = 0; i < N_ENTRIES; i++)
    english.entries[i] = next_random () * N_ENTRIES + i;
}

static CALLED void
read_page (void)
{
  for (int i = 0; i < PAGE_SIZE; i++)
    {
      uint32_t choice = next_random () % 31;

      page[i] = (char) (choice < 26 ? 'a' + choice : ' ');
    }
}

static CALLED int
find_word (Dictionary dictionary, uint64_t word)
{
  return dictionary.entries[word % N_ENTRIES] == word;
}

static CALLED int
check_page (void)
{
  int mistakes = 0;
  int start = 0;

  for (int end = 0; end < PAGE_SIZE; end++)
    {
      if (page[end] != ' ')
        continue;
      uint64_t word = hash_word (page + start, end - start);
      if (!find_word (english, word))
        mistakes++;
      start = end + 1;
    }
  return mistakes;
}

CALLED int
main (void)
{
  int mistakes = 0;

  load_dictionary ();
  for (int i = 0; i < N_PAGES; i++)
    {
      read_page ();
      mistakes += check_page ();
    }
  return mistakes == 0;
}

/* The compiler calls this to copy a struct. It would come from the C library. */
CALLED void *
memcpy (void *restrict to, const void *restrict from, size_t size)
{
  for (size_t i = 0; i < size / sizeof (uint64_t); i++)
    ((uint64_t *) to)[i] = ((const uint64_t *) from)[i];
  return to;
}

/* What the C library would do on x86-64: call main, and exit with its result. */
__asm__(".text\n"
        ".globl _start\n"
        ".type _start, @function\n"
        "_start:\n"
        "  .cfi_startproc\n"
        "  .cfi_undefined rip\n"
        "  call main\n"
        "  mov %eax, %edi\n"
        "  mov $60, %eax\n"
        "  syscall\n"
        "  .cfi_endproc\n"
        ".size _start, . - _start\n");
