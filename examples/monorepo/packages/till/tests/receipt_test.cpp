#include <cassert>

#include "packages/till/src/receipt.h"

int main() {
  const long prices[] = {100, 250, -20};
  assert(receipt_total(prices, 3) == 400);
}
