# One target for each suite. Each writes its reports under artifacts/.
.PHONY: till billing

till:
	rm -rf build/till && mkdir -p build/till artifacts/till
	gcc --coverage -c shared/tax.c -o build/till/tax.o
	g++ --coverage -I. -c packages/till/src/receipt.cpp -o build/till/receipt.o
	g++ --coverage -I. packages/till/tests/receipt_test.cpp build/till/*.o -o build/till/test
	build/till/test
	gcov --json-format build/till/tax.o build/till/receipt.o && mv ./*.gcov.json.gz artifacts/till

billing: export COVERAGE_FILE = $(CURDIR)/build/billing/coverage
billing: export TAX_LIBRARY = $(CURDIR)/build/billing/libtax.so
billing:
	mkdir -p build/billing artifacts/billing
	gcc -shared -fPIC shared/tax.c -o "$$TAX_LIBRARY"
	cd packages/billing && python3 -m coverage run --source=billing -m unittest discover -s tests
	cd packages/billing && python3 -m coverage lcov -o ../../artifacts/billing/lcov.info
