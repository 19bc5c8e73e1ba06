package dev.keystamp.cdc.internal.db;

import dev.keystamp.spi.follow.Feed;
import dev.keystamp.spi.inspect.Finding;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The followed database. It is for one thread, except for {@link #feedName}, {@link #commitOf} and
 * {@link #heartbeatIn}, which the connector's thread calls.
 */
public interface Server extends AutoCloseable {
  /**
   * What a reader needs.
   *
   * @param settings the connector's
   * @param offset where it is to start, unless the server remembers that
   * @param heartbeats the columns that carry heartbeats, if any do
   */
  record Opening(Map<String, String> settings, Map<String, String> offset, Columns heartbeats) {}

  /** Asks the server whether other sessions see some changes yet. */
  interface Visibility {
    boolean reached() throws SQLException;
  }

  /** Connects to the database of {@code keystamp.follow}. */
  static Server connect(Feed feed) throws SQLException {
    Address address = Address.of(feed.database());
    String name = "keystamp_" + Names.digest(List.of(feed.prefix(), address.database()));
    Sql sql = new Sql(address);
    return address.product() == Address.Product.POSTGRESQL
        ? new Postgres(address, sql, name)
        : new Binlog(address, sql, name);
  }

  /** The name of what the feed keeps in the database. */
  String feedName();

  /** What is wrong with the server's settings and the user's rights. It changes nothing. */
  List<Finding> check() throws SQLException;

  /** Looks tables up. It changes nothing. */
  Tables describe(Set<String> names) throws SQLException;

  /** Looks tables up, and makes the log carry the changes of these tables. */
  Tables prepare(Set<String> names) throws SQLException;

  /** Notes that the log has reported DDL. */
  void forgetDefinitions();

  /** Gets the log ready to be read from a place if it still can be, and otherwise from now. */
  Opening open(String place, Columns read) throws SQLException;

  /** Whether every transaction that is still to show a change of these tables will be read. */
  boolean settled(List<Table> tables) throws SQLException;

  /** Commits a heartbeat, and returns a place before it. */
  String beat(String name) throws SQLException;

  /** The name of the heartbeat that a change is, or an empty name for that of another feed. */
  Optional<String> heartbeatIn(Change change);

  /** Makes {@link Change#commit} from what the connector says of a change's source. */
  long commitOf(Map<String, @Nullable Object> source);

  /** For changes that the log has just delivered. */
  Visibility visibilityOf(List<Change> changes);

  /** What to look at if heartbeats do not come back. */
  String silenceAdvice();

  /** Frees the log that the server keeps for this feed. */
  void release() throws SQLException;

  @Override
  void close() throws SQLException;
}
