import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.neo4j.configuration.connectors.ConnectorPortRegister;
import org.neo4j.configuration.connectors.ConnectorType;
import org.neo4j.dbms.api.DatabaseManagementServiceBuilder;
import org.neo4j.kernel.internal.GraphDatabaseAPI;

/** Runs Neo4j in the given home until standard input ends, and prints its URI once it is ready. */
public class Server {
    public static void main(String[] args) throws Exception {
        Path home = Path.of(args[0]);
        Path settings = Files.writeString(home.resolve("neo4j.conf"), """
            dbms.usage_report.enabled=false
            dbms.security.auth_enabled=true
            dbms.security.auth_max_failed_attempts=0
            server.bolt.enabled=true
            server.bolt.listen_address=127.0.0.1:%s
            server.bolt.advertised_address=127.0.0.1:%<s
            server.bolt.tls_level=OPTIONAL
            dbms.ssl.policy.bolt.enabled=true
            dbms.ssl.policy.bolt.base_directory=tls
            dbms.ssl.policy.bolt.client_auth=NONE
            server.memory.pagecache.size=128m
            db.tx_log.preallocate=false
            """.formatted(args[1]));
        var service = new DatabaseManagementServiceBuilder(home).loadPropertiesFromFile(settings).build();
        service.database("system").executeTransactionally(
            "ALTER USER neo4j SET PASSWORD $password CHANGE NOT REQUIRED",
            Map.of("password", System.getenv("NEO4J_PASSWORD")));
        var database = (GraphDatabaseAPI) service.database("neo4j");
        var ports = database.getDependencyResolver().resolveDependency(ConnectorPortRegister.class);
        System.out.println("bolt://127.0.0.1:" + ports.getLocalAddress(ConnectorType.BOLT).getPort());
        System.in.transferTo(OutputStream.nullOutputStream());
        // The data is thrown away, so there is nothing to shut down in order.
        Runtime.getRuntime().halt(0);
    }
}
