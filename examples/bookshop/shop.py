"""A bookshop's catalogue, on Neo4j's official driver."""

import os

from neo4j import GraphDatabase


class Shop:
    def __init__(self) -> None:
        credentials = (os.environ["NEO4J_USERNAME"], os.environ["NEO4J_PASSWORD"])
        self.driver = GraphDatabase.driver(os.environ["NEO4J_URI"], auth=credentials)

    def add(self, title: str, price: int) -> None:
        self.driver.execute_query(
            "CREATE (:Book {title: $title, price: $price})", title=title, price=price
        )

    def affordable(self, budget: int) -> list[str]:
        result = self.driver.execute_query(
            "MATCH (b:Book) WHERE b.price <= $budget RETURN b.title", budget=budget
        )
        return sorted(record[0] for record in result.records)
