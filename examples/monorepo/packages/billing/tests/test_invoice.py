import unittest

from billing import invoice


class InvoiceTest(unittest.TestCase):
    def test_only_home_sales_are_taxed(self) -> None:
        self.assertEqual([invoice(100, is_export) for is_export in (False, True)], [120, 100])
