#pragma once

long receipt_total(const long* prices, int count);
