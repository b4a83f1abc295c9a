#include "receipt.h"

#include "shared/tax.h"

long receipt_total(const long* prices, int count) {
  long total = 0;
  for (int at = 0; at < count; ++at)
    total += with_tax(prices[at], 20);
  return total;
}
