"""An item-kNN recommender that retrains every round. `python3 item_knn.py` serves it at http://127.0.0.1:8000/."""
import json
import math
import sys
from collections import Counter, defaultdict
from http.server import BaseHTTPRequestHandler, HTTPServer

NEIGHBOURS = 20


class ItemKnn:
    """Two products are alike if the same shoppers bought or opened both."""

    def __init__(self):
        # Dicts serve as ordered sets: feedback that comes twice counts once, and ties fall the same way every time.
        self.products_of = defaultdict(dict)
        self.shoppers_of = defaultdict(dict)
        self.trained_in = None

    def learn(self, shopper, product):
        self.products_of[shopper][product] = self.shoppers_of[product][shopper] = True

    def neighbours(self, product):
        shoppers = self.shoppers_of[product]
        shared = Counter(other for shopper in shoppers for other in self.products_of[shopper] if other != product)
        cosine = {other: n / math.sqrt(len(shoppers) * len(self.shoppers_of[other])) for other, n in shared.items()}
        return Counter(cosine).most_common(NEIGHBOURS)

    def retrain(self):
        self.alike = {product: self.neighbours(product) for product in self.shoppers_of}
        self.popular = sorted(self.shoppers_of, key=lambda product: -len(self.shoppers_of[product]))

    def slate(self, history, size):
        scores = Counter()
        for product in history:
            for other, cosine in self.alike.get(product, ()):
                scores[other] += cosine
        ranked = [product for product, _ in scores.most_common()] + self.popular[: 2 * size]
        return [product for product in dict.fromkeys(ranked) if product not in history][:size]

    def answer(self, request):
        for row in request["feedback"]:
            if row["viewed"]:
                self.learn(row["agent_id"], row["product_id"])
        for shopper in request["shoppers"]:
            for product in shopper["history"]:
                self.learn(shopper["agent_id"], product)
        # All of a round's feedback has come by its first request that has shoppers.
        if request["shoppers"] and self.trained_in != request["round"]:
            self.retrain()
            self.trained_in = request["round"]
        return [self.slate(shopper["history"], request["size"]) for shopper in request["shoppers"]]


def server(port, model=ItemKnn):
    models = defaultdict(model)  # One for each run, or an experiment's seeds would learn from each other.

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = json.dumps({"slates": models[request["run"]].answer(request)}).encode()
            self.send_response(200)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)

        def log_request(self, *_):
            pass

    return HTTPServer(("127.0.0.1", port), Handler)


if __name__ == "__main__":
    with server(int(sys.argv[1]) if sys.argv[1:] else 8000) as http:
        print(f"http://127.0.0.1:{http.server_port}/", flush=True)
        http.serve_forever()
