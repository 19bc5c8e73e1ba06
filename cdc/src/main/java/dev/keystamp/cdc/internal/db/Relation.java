package dev.keystamp.cdc.internal.db;

/** A table or a partition as the log names it. MySQL's schema is its database. */
public record Relation(String schema, String name) {}
