package dev.keystamp.examples.boot;

import dev.keystamp.Index;

/** A row of the users table. It need not be {@code Serializable}. */
public record User(long id, String email, String team) {
  static final Index<User, String> BY_TEAM = Index.nonUnique("team", User::team);
}
