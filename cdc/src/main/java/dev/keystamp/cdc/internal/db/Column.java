package dev.keystamp.cdc.internal.db;

import java.util.UUID;

/**
 * A column of a followed table.
 *
 * @param inOldRows whether the log tells its former value
 */
public record Column(
    String name, Type type, boolean nullable, boolean inOldRows, boolean ignoresCase) {
  /** As much of its type as matters for a key. */
  public enum Type {
    INTEGER,
    DECIMAL,
    TEXT,
    PADDED_TEXT,
    UUID,
    /** MariaDB's. */
    TRIMMED_UUID,
    BOOLEAN,
    DATE,
    BYTES,
    OTHER;

    /** The names are those of the databases' catalogs. */
    static Type named(String name) {
      return switch (name) {
        case "int2", "int4", "int8", "tinyint", "smallint", "mediumint", "int", "bigint" -> INTEGER;
        case "numeric", "decimal" -> DECIMAL;
        case "text", "varchar", "citext", "enum", "tinytext", "mediumtext", "longtext" -> TEXT;
        case "bpchar", "char" -> PADDED_TEXT;
        case "uuid" -> UUID;
        case "bool", "bit(1)" -> BOOLEAN;
        case "date" -> DATE;
        case "bytea", "binary", "varbinary" -> BYTES;
        default -> OTHER;
      };
    }
  }
}
