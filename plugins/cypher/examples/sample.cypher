MATCH (a:Person)-[:KNOWS]->(b:Person {name: $name})
RETURN a.name ORDER BY a.name;

MATCH (p:Person)
RETURN p.name ORDER BY p.age LIMIT 10;

MATCH (p:Person)
RETURN count(p);
