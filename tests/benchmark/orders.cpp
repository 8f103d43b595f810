// A workload for the benchmark. "orders ROUNDS" spends its time in inlined library code;
// "orders ROUNDS branching" in recursion whose stacks are nearly all different.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

namespace
{

struct Order
{
  std::string customer;
  double price;
};

__attribute__ ((noinline)) std::string
print_orders (std::mt19937 &random)
{
  std::ostringstream text;
  std::lognormal_distribution<double> price (3, 1);

  for (int i = 0; i < 5000; i++)
    text << "customer-number-" << random () % 700 << ' ' << price (random) << '\n';
  return text.str ();
}

__attribute__ ((noinline)) double
find_best_customer (const std::string &printed)
{
  std::istringstream text (printed);
  std::vector<Order> orders;
  std::unordered_map<std::string, double> totals;
  std::map<double, std::string> ranking;

  for (Order order; text >> order.customer >> order.price;)
    orders.push_back (order);
  std::stable_sort (orders.begin (), orders.end (),
                    [] (const Order &a, const Order &b) { return a.price < b.price; });
  for (const Order &order : orders)
    totals[order.customer] += order.price;
  for (const auto &total : totals)
    ranking[total.second] = total.first;
  return ranking.rbegin ()->first;
}

template <unsigned Side>
__attribute__ ((noinline)) unsigned
split (unsigned depth, unsigned seed)
{
  if (depth == 0)
    return seed * 2654435761U + Side;
  return split<0> (depth - 1, seed + Side) ^ (split<1> (depth - 1, seed * 3) >> 1);
}

void
work (long rounds, bool branching)
{
  std::mt19937 random (rounds);
  double sum = 0;

  for (long round = 0; round < rounds; round++)
    sum += branching ? split<0> (20, random ()) : find_best_customer (print_orders (random));
  std::printf ("%g\n", sum);
}

} // namespace

extern "C" int
run_orders (int argc, char **argv)
{
  long rounds = std::strtol (argv[1], nullptr, 10);
  std::thread helper (work, rounds, argc > 2);

  work (rounds, argc > 2);
  helper.join ();
  return 0;
}
