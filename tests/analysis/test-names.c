#include "analysis/kiln-format.h"
#include "analysis/kiln-names.h"
#include "analysis/kiln-namesakes.h"
#include "test-profile.h"

static void
assert_text (char *text, const char *expected)
{
  g_assert_cmpstr (text, ==, expected);
  g_free (text);
}

static void
test_shorten (void)
{
  static const char *const cases[][2] = {
    { "main", "main" },
    { "std::vector<int, std::allocator<int> >::push_back(int const&)", "std::vector::push_back" },
    { "unsigned long ns::f<std::pair<int, int> >(void (*)(int)) const &", "ns::f" },
    { "(anonymous namespace)::run(int)", "run" },
    { "int a::(anonymous namespace)::b<int>(int)", "a::b" },
    { "f(int)::{lambda(int, int)#1}::operator()(int, int) const", "f::{lambda#1}::operator()" },
    { "std::ostream& std::operator<< <char>(std::ostream&, char)", "std::operator<<" },
    { "A<int>::operator<(A<int> const&)", "A::operator<" },
    { "operator new[](unsigned long)", "operator new[]" },
    { "A::operator unsigned int() const", "A::operator unsigned int" },
    { "name[abi:cxx11](int)", "name" },
    { "f(int) [clone .cold]", "f [clone .cold]" },
    { "<alloc::vec::Vec<T> as core::ops::Drop>::drop",
      "<alloc::vec::Vec as core::ops::Drop>::drop" },
    { "core::ptr::drop_in_place::<u8>", "core::ptr::drop_in_place" },
    { "main.(*Server).Serve", "main.(*Server).Serve" },
    { "<lambda> (a.py)", "<lambda> (a.py)" },
    { "f::{lambda:3:14}::operator()", "f::{lambda:3:14}::operator()" },
    { "broken<(", "broken<(" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_text (kiln_name_shorten (cases[i][0]), cases[i][1]);
}

static void
test_labels (void)
{
  static const struct
  {
    KilnLanguage language;
    const char *name, *label, *shortest;
  } cases[] = {
    { KILN_LANGUAGE_NATIVE, "llvm::PassManager<llvm::Module>::run(llvm::Module&)",
      "llvm::PassManager::run", "PassManager::run" },
    { KILN_LANGUAGE_NATIVE, "<alloc::vec::Vec<T> as core::ops::Drop>::drop",
      "alloc::vec::Vec::drop", "Vec::drop" },
    { KILN_LANGUAGE_NATIVE, "<app::Grid<u8>>::fill::<u8>", "app::Grid::fill", "Grid::fill" },
    { KILN_LANGUAGE_NATIVE, "app::io::<impl core::fmt::Debug for app::Grid>::fmt", "app::Grid::fmt",
      "Grid::fmt" },
    { KILN_LANGUAGE_NATIVE, "<T as alloc::string::ToString>::to_string",
      "alloc::string::ToString::to_string", "ToString::to_string" },
    { KILN_LANGUAGE_NATIVE, "app::grid::fill::{closure#1}", "app::grid::fill::{closure:7}",
      "fill::{closure:7}" },
    { KILN_LANGUAGE_NATIVE, "a::f(int)::{lambda(int)#1}::operator()(int) const",
      "a::f::{lambda#1}::operator()", "f::{lambda#1}::operator()" },
    { KILN_LANGUAGE_NATIVE, "net/http.(*Server).Serve", "net/http.(*Server).Serve",
      "(*Server).Serve" },
    { KILN_LANGUAGE_NATIVE, "parse.isra.0", "parse.isra.0", "parse.isra.0" },
    { KILN_LANGUAGE_NATIVE, "libLLVM-14.so.1+0x1230", "libLLVM-14.so.1+0x1230",
      "libLLVM-14.so.1+0x1230" },
    { KILN_LANGUAGE_PYTHON, "main.<locals>.inner", "main.<locals>.inner", "main.<locals>.inner" },
    { KILN_LANGUAGE_JAVASCRIPT, "get size<T>", "get size<T>", "get size<T>" },
    { KILN_LANGUAGE_JAVA, "org.shop.Cart.<init>(int)", "org.shop.Cart.<init>", "Cart.<init>" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      char *label = kiln_function_shorten (
          &(KilnFunction){ cases[i].name, .line = 7, .language = cases[i].language });

      g_assert_cmpstr (label, ==, cases[i].label);
      while (kiln_label_drop_scope (label))
        continue;
      assert_text (label, cases[i].shortest);
    }
}

static void
test_stabilize (void)
{
  assert_text (kiln_name_stabilize ("f.constprop.0.isra.12.cold"), "f");
  assert_text (kiln_name_stabilize ("f(int) [clone .part.0]"), "f(int)");
  assert_text (kiln_name_stabilize ("app::run::h0123456789abcdef"), "app::run");
  assert_text (kiln_name_stabilize ("app::Grid<T>::fill<u8>"), "app::Grid<T>::fill");
  assert_text (kiln_name_stabilize ("main.partition"), "main.partition");
  assert_text (kiln_name_stabilize ("<anonymous> (a.js:12)"), "<anonymous> (a.js)");
  assert_text (kiln_name_stabilize ("f::{lambda:3:14}::operator()"), "f::{lambda}::operator()");
}

static void
test_namesakes (void)
{
  static const char *const cases[][2] = {
    { "f(int)", "(int)" },
    { "f(char, int)", "(char, …" },
    { "g(int, long)", "…, long)" },
    { "g(int, short)", "…, short)" },
    { "box<int>::get()", "<int>" },
    { "at(int) const", "(int) const" },
    { "at(int)", "(int)" },
    { "box<inner::type>::get()", "<inner::type>" },
    { "h(int)", "a.c:3" },
    { "h(long)", "a.c:9" },
    { "long* make<long>()", "→ long*" },
    { "char* make<char>()", "→ char*" },
    { "alone(int)", NULL },
  };
  g_autoptr (GString) text = g_string_new (NULL);
  uint32_t functions[G_N_ELEMENTS (cases)];

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    g_string_append_printf (text, "%s 1\n", cases[i][0]);

  g_autoptr (KilnProfile) profile = test_profile_new (text->str);
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      KilnFunction *row =
          (KilnFunction *) &profile
              ->functions[functions[i] = test_profile_function (profile, cases[i][0])];

      row->file = row->name[0] == 'h' ? "/src/a.c" : NULL;
      row->line = strstr (row->name, "int") ? 3 : 9;
    }

  g_autoptr (GHashTable) namesakes =
      kiln_namesakes_new (profile, functions, sizeof *functions, G_N_ELEMENTS (functions));
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    g_assert_cmpstr (kiln_namesakes_get_hint (namesakes, functions[i]), ==, cases[i][1]);
}

static void
test_find (void)
{
  g_autoptr (KilnProfile) profile =
      test_profile_new ("main;ns::sort<int>(int*);f(int);f(char);init;init@libx;puts@plt 1");
  static const char *const failures[][2] = { { "f", "\n  f(int)\n  f(char)" },
                                             { "init", "\n  init@app\n  init@libx" },
                                             { "SOR", "\n  ns::sort<int>(int*)" } };
  static const char *const sorts[] = { "sort", "ns::sort", "ns::sort<int>", "ns::sort<int>(int*)",
                                       "sort@app.c" };

  for (size_t i = 0; i < G_N_ELEMENTS (sorts); i++)
    g_assert_cmpuint (kiln_function_find (profile, sorts[i], false, NULL), ==, 1);
  g_assert_cmpuint (kiln_function_find (profile, "init@libx", false, NULL), ==, 5);
  g_assert_cmpuint (kiln_function_find (profile, "f#2", false, NULL), ==, 3);
  g_assert_cmpuint (kiln_function_find_again (profile, 5, profile), ==, 5);
  for (size_t i = 0; i < G_N_ELEMENTS (failures); i++)
    {
      g_autoptr (GError) error = NULL;
      g_assert_cmpuint (kiln_function_find (profile, failures[i][0], false, &error), ==, KILN_NONE);
      g_assert_cmpstr (strchr (error->message, '\n'), ==, failures[i][1]);
    }
}

static void
test_format (void)
{
  assert_text (kiln_format_count (1234567), "1,234,567");
  assert_text (kiln_format_cost ((KilnCost){ 1701, 1134000000 }, KILN_UNIT_NANOSECONDS), "1.13 s");
  assert_text (kiln_format_cost ((KilnCost){ 50, 4210000000 }, KILN_UNIT_CYCLES), "4.2 G cycles");
  assert_text (kiln_format_duration (999999999), "1.00 s");
  assert_text (kiln_format_share ((KilnCost){ 4, 4 }, (KilnCost){ 30, 30 }), "13%");
  assert_text (kiln_format_share ((KilnCost){ 1, 1 }, (KilnCost){ 5000, 5000 }), "<0.1%");
  assert_text (kiln_format_share ((KilnCost){ 4999, 4999 }, (KilnCost){ 5000, 5000 }), ">99.9%");
  assert_text (kiln_format_printable ("a\033[2J\xff\n\xe2\x80\xae\xc3\xa9"),
               "a\\x1b[2J\\xff\\x0a\\u202eé");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/names/shorten", test_shorten);
  g_test_add_func ("/names/labels", test_labels);
  g_test_add_func ("/names/stabilize", test_stabilize);
  g_test_add_func ("/names/namesakes", test_namesakes);
  g_test_add_func ("/names/find", test_find);
  g_test_add_func ("/names/format", test_format);
  return g_test_run ();
}
