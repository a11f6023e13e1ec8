#!/usr/bin/env python3
"""The example's server with no model: it parses each request, and answers with slices of the products that it has met."""
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "examples/python"))
from item_knn import server


class Instant:
    products = None

    def answer(self, request):
        shoppers, size = request["shoppers"], request["size"]
        self.products = self.products or list(dict.fromkeys(each for one in shoppers for each in one["history"]))
        starts = (shopper["agent_id"] % max(1, len(self.products) - size) for shopper in shoppers)
        return [self.products[start : start + size] for start in starts]


with server(0, Instant) as http:
    print(f"http://127.0.0.1:{http.server_port}/", flush=True)
    http.serve_forever()
