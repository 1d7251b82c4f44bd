// Queries of the kinds that applications have: a shop, a social network, a film catalogue,
// access control, routes and fraud.

// name: friends_of_friends
MATCH (me:Person {id: $id})-[:KNOWS]-(friend:Person)-[:KNOWS]-(other:Person)
WHERE other <> me AND NOT (me)-[:KNOWS]-(other)
RETURN other.name AS name, count(DISTINCT friend) AS mutual
ORDER BY mutual DESC, name
LIMIT 10;

// name: feed
MATCH (me:Person {id: $id})-[:FOLLOWS]->(author:Person)-[:POSTED]->(post:Post)
WHERE post.createdAt >= $since AND coalesce(post.hidden, false) = false
RETURN post.title AS title, author.name AS author
ORDER BY post.createdAt DESC
SKIP $offset LIMIT $size;

// name: search_people
MATCH (p:Person)
WHERE toLower(p.name) CONTAINS toLower($text) OR p.email STARTS WITH $text
RETURN p {.name, .email} AS person;

// name: cast
MATCH (m:Movie {title: $title})
OPTIONAL MATCH (m)<-[r:ACTED_IN|DIRECTED]-(p:Person)
RETURN m.title AS title, collect({name: p.name, job: type(r), roles: r.roles}) AS cast;

// name: co_actors
MATCH (a:Person)-[:ACTED_IN]->(m:Movie)<-[:ACTED_IN]-(b:Person)
WHERE a.name = $name AND m.released >= 1990 AND m.released < 2000
RETURN DISTINCT b.name ORDER BY b.name;

// name: top_rated
MATCH (m:Movie)<-[r:RATED]-(:User)
WITH m, avg(r.stars) AS score, count(r) AS votes
WHERE votes >= 3
RETURN m.title AS title, round(score, 1) AS score
ORDER BY score DESC
LIMIT 5;

// name: bacon_number
MATCH (a:Person {name: $from}), (b:Person {name: $to})
WHERE a <> b
MATCH path = shortestPath((a)-[:ACTED_IN*..6]-(b))
RETURN length(path) / 2 AS degrees;

// name: order_totals
MATCH (c:Customer)-[:PLACED]->(o:Order)-[line:CONTAINS]->(p:Product)
WHERE o.status IN ['paid', 'shipped']
WITH c, o, sum(line.quantity * p.price) AS total
WHERE total > 100
RETURN c.name AS customer, count(o) AS orders, max(total) AS largest;

// name: never_ordered
MATCH (p:Product)
WHERE p.discontinued IS NULL AND NOT EXISTS { (p)<-[:CONTAINS]-(:Order) }
RETURN p.sku AS sku;

// name: stock_level
MATCH (p:Product)-[s:STORED_IN]->(w:Warehouse {region: $region})
RETURN p.sku AS sku,
       CASE WHEN s.units = 0 THEN 'out' WHEN s.units < p.reorderLevel THEN 'low' ELSE 'ok' END AS level;

// name: also_bought
MATCH (:Product {sku: $sku})<-[:CONTAINS]-(o:Order)-[:CONTAINS]->(other:Product)
WITH other, count(o) AS together
ORDER BY together DESC
LIMIT 3
MATCH (other)-[:IN_CATEGORY]->(c:Category)
RETURN other.name AS product, c.name AS category, together;

// name: category_tree
MATCH (root:Category {name: $name})<-[:CHILD_OF*0..3]-(c:Category)<-[:IN_CATEGORY]-(p:Product)
RETURN c.name AS category, count(DISTINCT p) AS products;

// name: may_read
MATCH (u:User {login: $login}), (d:Document {id: $document})
RETURN d.public = true
    OR EXISTS { (u)-[:OWNS]->(d) }
    OR EXISTS { MATCH (u)-[:MEMBER_OF*1..2]->(:Group)-[g:GRANTED]->(d) WHERE 'read' IN g.rights } AS allowed;

// name: contacts
MATCH (e:Employee)-[:WORKS_AT]->(:Company {name: $company})
RETURN e.email AS email
UNION
MATCH (c:Contractor)-[k:CONTRACTED_BY]->(:Company {name: $company})
WHERE k.until IS NULL OR k.until > date('2024-01-01')
RETURN c.email AS email;

// name: chain_of_command
MATCH path = (e:Employee {id: $id})-[:REPORTS_TO*]->(boss:Employee)
WHERE NOT (boss)-[:REPORTS_TO]->()
RETURN [n IN tail(nodes(path)) | n.name] AS managers;

// name: cheap_routes
MATCH route = (a:Airport {code: $from})-[:FLIGHT*1..3]->(b:Airport {code: $to})
WHERE all(f IN relationships(route) WHERE f.seats > 0)
WITH route, reduce(total = 0, f IN relationships(route) | total + f.price) AS price
WHERE price <= $budget
RETURN length(route) AS legs, price ORDER BY price;

// name: shared_details
MATCH (a:Account)-[:USES]->(d:Device|Card)<-[:USES]-(b:Account)
WHERE a.id < b.id
WITH a, b, collect(d.key) AS shared
WHERE size(shared) > 1
RETURN a.id, b.id, shared;

// name: transfer_rings
MATCH (a:Account)-[t1:SENT]->(b:Account)-[t2:SENT]->(c:Account)-[t3:SENT]->(a)
WHERE t1.at < t2.at < t3.at AND t3.amount >= t1.amount * 0.8
RETURN a.id AS account, t1.amount - t3.amount AS lost;

// name: latest_order
MATCH (c:Customer)
CALL (c) {
  MATCH (c)-[:PLACED]->(o:Order)
  RETURN o ORDER BY o.number DESC LIMIT 1
}
RETURN c.name AS name, o.number AS number, COUNT { (o)-[:CONTAINS]->() } AS lines;

// name: train_stops
MATCH (s:Station {name: $from}) ((:Station)-[l:LINK WHERE l.open]->(:Station)){1,3} (t:Station)
WHERE t.zone <= 2
RETURN DISTINCT t.name AS station;

// name: profile
MATCH (u:User {login: $login})
RETURN u.login AS login,
       [(u)-[:FOLLOWS]->(f:User) WHERE f.active | f.login] AS following,
       size([(u)<-[:FOLLOWS]-(g) | g]) AS followers;

// name: overdue
MATCH (r:Reader)-[loan:BORROWED]->(b:Book)
WHERE loan.returned IS NULL AND loan.since + duration({days: 21}) < date($today)
RETURN r.name AS reader, b.title AS book, duration.inDays(loan.since, date($today)).days - 21 AS late;

// name: tag_cloud
MATCH (a:Article)
WHERE a.status <> 'draft' AND ($author IS NULL OR a.author = $author)
UNWIND a.tags AS tag
RETURN toLower(trim(tag)) AS tag, count(*) AS uses
ORDER BY uses DESC, tag;

// name: register
MERGE (u:User {email: toLower($email)})
ON CREATE SET u.id = randomUUID(), u.name = $name, u.createdAt = datetime(), u.logins = 1
ON MATCH SET u.logins = u.logins + 1
RETURN u.name AS name, u.logins AS logins;

// name: follow
MATCH (a:User {login: $follower}), (b:User {login: $followed})
WHERE a <> b
MERGE (a)-[f:FOLLOWS]->(b)
ON CREATE SET f.since = $now
RETURN count(f) AS follows;

// name: unfollow
MATCH (:User {login: $follower})-[f:FOLLOWS]->(:User {login: $followed})
DELETE f;

// name: place_order
MATCH (c:Customer {id: $customer})
CREATE (c)-[:PLACED]->(o:Order {number: $number, status: 'new'})
WITH o
UNWIND $lines AS line
MATCH (p:Product {sku: line.sku})
WHERE p.stock >= line.quantity
CREATE (o)-[:CONTAINS {quantity: line.quantity}]->(p)
SET p.stock = p.stock - line.quantity;

// name: import_people
UNWIND $rows AS row
MERGE (p:Person {id: row.id})
SET p += row.properties
MERGE (c:City {name: row.city})
MERGE (p)-[:LIVES_IN]->(c);

// name: delete_post
MATCH (:Person {id: $id})-[:POSTED]->(post:Post {id: $post})
OPTIONAL MATCH (post)<-[:REPLY_TO]-(comment:Comment)
DETACH DELETE post, comment;

// name: transfer
MATCH (from:Account {id: $from}), (to:Account {id: $to})
WHERE from.balance >= $amount AND NOT to:Frozen
SET from.balance = from.balance - $amount, to.balance = to.balance + $amount
CREATE (from)-[:SENT {amount: $amount, at: timestamp()}]->(to)
RETURN from.balance AS balance;

// name: retag
MATCH (a:Article {slug: $slug})
OPTIONAL MATCH (a)-[old:TAGGED]->(t:Tag)
WHERE NOT t.name IN $tags
DELETE old
WITH DISTINCT a
FOREACH (name IN $tags | MERGE (tag:Tag {name: name}) MERGE (a)-[:TAGGED]->(tag));

// name: promote
MATCH (c:Customer:Trial)-[:PLACED]->(o:Order {status: 'paid'})
WITH c, count(o) AS orders
WHERE orders > 2
SET c:Gold, c.discount = 0.1
REMOVE c:Trial, c.trialEnds
RETURN c.id AS id;

// name: move_employee
MATCH (e:Employee {id: $id})-[old:WORKS_IN]->(:Department), (d:Department {name: $department})
CREATE (e)-[new:WORKS_IN]->(d)
SET new = properties(old)
DELETE old;

// name: purge_sessions
MATCH (s:Session)
WHERE s.expires < $now AND NOT (s)<-[:PINNED]-(:Admin)
WITH s ORDER BY s.expires LIMIT 20
DETACH DELETE s
RETURN count(*) AS purged;
