"""The shop's own tests. None tries a price that equals the budget."""

import unittest

from shop import Shop


class ShopTest(unittest.TestCase):
    def setUp(self):
        self.shop = Shop()
        self.addCleanup(self.shop.driver.close)
        self.shop.driver.execute_query("MATCH (n) DETACH DELETE n")
        self.shop.add("Emma", 8)
        self.shop.add("Ulysses", 20)

    def test_a_dear_book_is_left_out(self):
        self.assertEqual(self.shop.affordable(10), ["Emma"])
