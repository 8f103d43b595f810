// Sleeps longer than it copies, and copies longer than it computes.
#include <chrono>
#include <string>
#include <unistd.h>
#include <vector>

struct Order
{
  std::string customer;
  std::vector<int> prices;
};

__attribute__ ((noinline)) int
first_price (Order order)
{
  asm("" : : "r"(&order) : "memory");
  return order.prices[0];
}

__attribute__ ((noinline)) int
add_up (const Order &order)
{
  int sum = 0;

  for (int i = 0; i < 10000; i++)
    sum += first_price (order);
  return sum;
}

int
main ()
{
  Order order = { std::string (100, 'x'), { 1, 2, 3 } };
  auto start = std::chrono::steady_clock::now ();
  int sum = 0;

  while (clock () < CLOCKS_PER_SEC / 8)
    sum += add_up (order);

  auto spent = std::chrono::steady_clock::now () - start;
  usleep (std::chrono::duration_cast<std::chrono::microseconds> (spent).count () * 3 / 2);
  return sum == 0;
}
