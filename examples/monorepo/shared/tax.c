#include "tax.h"

long with_tax(long cents, int percent) {
  if (cents <= 0)
    return cents;
  return cents + (cents * percent + 50) / 100;
}
