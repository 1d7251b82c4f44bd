CREATE (tom:Person {name: "Tom", age: 34}),
       (bob:Person {name: "Bob", age: 27}),
       (ellie:Person {name: "Ellie", age: 19}),
       (tom)-[:KNOWS]->(bob),
       (bob)-[:KNOWS]->(ellie)
