// name: who-knows
MATCH (a:Person)-[:KNOWS]->(b:Person)
WHERE b.name = $name AND a.age >= 18
RETURN a.name
ORDER BY a.name;

// name: birthday
MATCH (p:Person {name: $name})
SET p.age = p.age + 1
RETURN p.age;
